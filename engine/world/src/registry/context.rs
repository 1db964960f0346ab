//! What a reader may ask of the world that is being opened.

use std::collections::HashMap;

use glam::{DQuat, DVec3, EulerRot};
use rainshadow_asset::model::Model;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{Field, Table};

use crate::assets::AssetCache;
use crate::objects::Transform;
use crate::terrain::Terrain;
use crate::weather::WeatherCatalogue;

/// The world as far as it has been read. A file that is read through it goes into a pack, and is
/// followed by live editing.
pub struct ReadContext<'a> {
    pub(crate) assets: &'a mut AssetCache,
    pub(crate) terrain: &'a Terrain,
    pub(crate) weathers: &'a WeatherCatalogue,
    /// The models of buildings and bridges, by name.
    pub(crate) generated: &'a HashMap<String, Model>,
    pub(crate) seed: u64,
    pub(crate) layers: &'a [&'a str],
}

impl ReadContext<'_> {
    /// The ground, with its roads, rivers and brush strokes.
    pub fn terrain(&self) -> &Terrain {
        self.terrain
    }

    /// The world's `seed`.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The place that a table's `position` or `lonlat`, and its `above_ground`, give, as for an object.
    pub fn position(&self, table: &Table<'_>) -> Result<DVec3> {
        let given = crate::lonlat::point(table, ["position", "lonlat"], 0.0, &self.terrain.data)?;
        let is_above_ground =
            given.is_none() && table.read("above_ground", Field::boolean)? == Some(true);
        let base = if is_above_ground { self.terrain.height_at(0.0, 0.0) } else { 0.0 };
        Ok(given.unwrap_or(DVec3::Y * base))
    }

    /// The same with its `rotation` and `scale`.
    pub fn transform(&self, table: &Table<'_>) -> Result<Transform> {
        pose(self.position(table)?, table.get("rotation"), table.get("scale"))
    }

    /// The name of the data layer that a field names, once it is known to be one.
    pub fn layer(&self, field: &Field<'_>) -> Result<String> {
        let name = field.text()?;
        let is_known = self.layers.contains(&name);
        is_known
            .then(|| name.into())
            .ok_or_else(|| field.error(unknown("layer", name, self.layers)))
    }

    /// The bytes of the file that a field names.
    pub fn file(&mut self, field: &Field<'_>) -> Result<Vec<u8>> {
        self.assets.bytes(field)
    }

    /// The model that a field names: a file, or `builtin:NAME`.
    pub fn model(&mut self, field: &Field<'_>) -> Result<Model> {
        self.generated.get(field.text()?).cloned().map_or_else(|| self.assets.model(field), Ok)
    }

    /// The image that a field names.
    pub fn texture(&mut self, field: &Field<'_>) -> Result<Texture> {
        self.assets.texture(field, &field.file_name()?, None)
    }
}

pub(crate) fn pose(
    position: DVec3,
    rotation: Option<Field<'_>>,
    scale: Option<Field<'_>>,
) -> Result<Transform> {
    let one_or_three = |field: Option<Field<'_>>, usual, spread: fn(f64) -> [f64; 3]| match field {
        Some(field) if field.is_number() => field.number(-1e9..=1e9).map(spread),
        Some(field) => field.numbers(-1e9..=1e9),
        None => Ok(spread(usual)),
    };
    let scale = one_or_three(scale, 1.0, |all| [all; 3])?.into();
    let [heading, pitch, roll] =
        one_or_three(rotation, 0.0, |heading| [heading, 0.0, 0.0])?.map(f64::to_radians);
    let rotation = DQuat::from_euler(EulerRot::YXZ, -heading, pitch, -roll);
    Ok(Transform { position, rotation, scale })
}
