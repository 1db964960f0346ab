//! What a reader may ask of the world that is being opened.

use std::any::Any;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DQuat, DVec3, EulerRot};
use rainshadow_asset::model::Model;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_core::fields::{Field, Table};

use crate::assets::AssetCache;
use crate::objects::Transform;
use crate::pack::{BuildKey, BuiltResults};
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
    pub(crate) object: Option<(Model, Transform)>,
    pub(crate) built: BuiltResults,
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

    /// The name of the weather that a field names, once it is known to be one.
    pub fn weather(&self, field: &Field<'_>) -> Result<String> {
        let name = field.text()?;
        self.weathers.find(name).map(|_| name.into()).map_err(|cause| field.error(cause))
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

// For the engine's other crates.
#[doc(hidden)]
impl ReadContext<'_> {
    /// The model and the pose of the object whose components are being read, with any `[[changes]]`.
    /// A child's pose is relative to its parent.
    pub fn object(&self) -> Option<&(Model, Transform)> {
        self.object.as_ref()
    }

    /// What `make` gave when it was first asked for by this `name`, for work that many things share.
    pub fn once<T: Any + Clone + Send + Sync>(
        &mut self,
        name: String,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.assets.once(name, |_| make())
    }

    /// What `parse` makes of the text and the path of the file that a field names, which is read once.
    pub fn parsed_file<T: Any + Clone + Send + Sync>(
        &mut self,
        field: &Field<'_>,
        parse: impl FnOnce(&str, &Path) -> Result<T>,
    ) -> Result<T> {
        let name = &field.file_name()?;
        self.assets.once(name.clone(), |assets| {
            let text = assets.source.read_text(name);
            text.and_then(|text| parse(&text, &assets.source.path(name)))
                .map_err(|error| field.error(error))
        })
    }

    pub fn is_packing(&self) -> bool {
        self.assets.source.builds.borrow().is_some()
    }

    /// The built results that the world has so far.
    pub fn built_results(&self) -> &BuiltResults {
        &self.built
    }

    /// Keeps a few bytes once, for all the things that store only their `key`. They go into a pack too.
    pub fn share(&mut self, field: &Field<'_>, key: BuildKey, bytes: &[u8]) {
        if !self.built.shared.contains_key(&key) {
            let own = bytes.to_vec();
            Arc::make_mut(&mut self.built.shared).insert(key, own.clone());
            self.pack_built(field, key, || Ok(own));
        }
    }

    /// If the world is being packed, has the pack hold what `build` makes, once for each `key`. An
    /// error in that is reported at `field`. [`World::built_results`](crate::World::built_results) reads it.
    pub fn pack_built(
        &mut self,
        field: &Field<'_>,
        key: BuildKey,
        build: impl FnOnce() -> Result<Vec<u8>> + 'static,
    ) {
        let Some(builds) = &mut *self.assets.source.builds.borrow_mut() else { return };
        builds.0.entry(key).or_insert_with(|| {
            let mut place = field.error("");
            Box::new(|| {
                build().map_err(move |error| {
                    if let Error::File { cause, .. } | Error::Argument { cause, .. } = &mut place {
                        cause.push_str(&error.to_string());
                    }
                    place
                })
            })
        });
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
