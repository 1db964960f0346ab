//! Objects, changes to them, and lights.

use std::sync::Arc;

use glam::{EulerRot, Vec3};
use rainshadow_asset::texture::linear_to_srgb;
use rainshadow_core::error::Result;
use toml_edit::{Array, Item, Table, value};

use super::{SavedAssets, numbers};
use crate::file::objects::FLAGS;
use crate::lights::PunctualLight;
use crate::objects::{Flags, ObjectInstance, Transform};

/// All of an object that a host can change.
pub(crate) struct ObjectState<'a> {
    pub object: &'a ObjectInstance,
    /// Relative to its parent, if it has one.
    pub transform: Transform,
    pub is_visible: bool,
    /// As the file will refer to it.
    pub parent: Option<String>,
    /// The one of its parent's that `transform` is relative to.
    pub joint: Option<&'a str>,
    /// The objects' time.
    pub seconds: f64,
}

/// Through their shortest decimals, so that 0.1 is not written as 0.10000000149011612.
fn colour(colour: Vec3) -> Item {
    numbers(colour.to_array().map(|part| part.to_string().parse().unwrap_or(part.into())))
}

/// The keys in which `now` differs from `was`, which for `None` is an object that has no keys.
pub(crate) fn change(
    now: &ObjectState<'_>,
    was: Option<&ObjectState<'_>>,
    assets: &mut SavedAssets<'_>,
) -> Result<Table> {
    let (mut table, object) = (Table::new(), now.object);
    let has_same_model =
        |was: &&ObjectState<'_>| Arc::ptr_eq(was.object.model.data(), object.model.data());
    // An object that has been given an animator has its model's skinned twin, which the same file gives.
    let alike = was.filter(|was| has_same_model(was) || was.object.model.is_twin(&object.model));
    if alike.is_none() && object.character.as_ref().is_none_or(|character| !character.is_cloth) {
        table["model"] = value(assets.model(&object.model)?);
    }
    if let Some(character) = &object.character {
        let before = alike.and_then(|was| was.object.character.as_deref());
        super::characters::change(&mut table, (character, before), now.seconds, assets)?;
    }
    if now.joint != was.and_then(|was| was.joint) {
        table["joint"] = value(now.joint.unwrap_or_default());
    }
    let has_new_parent = now.parent.as_ref() != was.and_then(|was| was.parent.as_ref());
    if has_new_parent {
        table["parent"] = value(now.parent.clone().unwrap_or_default());
    }
    let before = was.map_or(Transform::at(0.0, 0.0, 0.0), |was| was.transform);
    let Transform { position, rotation, scale } = now.transform;
    if position != before.position || has_new_parent {
        table["position"] = numbers(position.to_array());
    }
    if rotation != before.rotation {
        let (heading, pitch, roll) = rotation.normalize().to_euler(EulerRot::YXZ);
        table["rotation"] = numbers([-heading, pitch, -roll].map(f64::to_degrees));
    }
    if scale != before.scale {
        table["scale"] = numbers(scale.to_array());
    }
    if object.flags != was.map_or(Flags::NONE, |was| was.object.flags) {
        let set = FLAGS.iter().filter(|(_, flag)| object.flags.contains(*flag));
        table["flags"] = value(Array::from_iter(set.map(|(name, _)| *name)));
    }
    if object.tint != was.map_or(Vec3::ONE, |was| was.object.tint) {
        table["tint"] = colour(object.tint);
    }
    if object.emission != was.map_or(Vec3::ZERO, |was| was.object.emission) {
        table["emission"] = colour(object.emission);
    }
    if now.is_visible != was.is_none_or(|was| was.is_visible) {
        table["visible"] = value(now.is_visible);
    }
    Ok(table)
}

pub(crate) fn object(
    name: Option<&str>,
    state: &ObjectState<'_>,
    assets: &mut SavedAssets<'_>,
) -> Result<Table> {
    let mut table = Table::from_iter(name.map(|name| ("name", name)));
    table.extend(change(state, None, assets)?);
    let ObjectInstance { casts_shadow, blocks_rain, clears_plants, ground_blend, .. } =
        *state.object;
    let duties = [
        ("casts_shadow", casts_shadow),
        ("blocks_rain", blocks_rain),
        ("clears_plants", clears_plants),
    ];
    table.extend(duties.into_iter().filter(|(_, does)| !does));
    table.extend((ground_blend != 0.0).then_some(("ground_blend", f64::from(ground_blend))));
    Ok(table)
}

pub(crate) fn light(light: &PunctualLight, parent: Option<String>) -> Table {
    let mut table = Table::from_iter(parent.map(|parent| ("parent", parent)));
    let [red, green, blue] = light.colour.to_array().map(linear_to_srgb);
    table["position"] = numbers(light.position.to_array());
    table["intensity"] = value(light.candelas);
    table["colour"] = value(format!("#{red:02x}{green:02x}{blue:02x}"));
    table["range"] = value(light.range);
    if let Some((axis, angles)) = light.cone {
        table["direction"] = numbers(axis.to_array());
        table["angle"] = numbers(angles);
    }
    table.extend((!light.casts_shadows).then_some(("shadows", false)));
    table
}
