//! The `[[objects]]` tables.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec3};
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::id::ThingId;

use super::characters;
use crate::keys::{self, things::LATER_OBJECT};
use crate::objects::{EMISSIONS, Flags, Object, ObjectInstance, TINTS, Transform};
use crate::registry::{ReadContext, Registry, pose};

pub(crate) const FLAGS: [(&str, Flags); 5] = [
    ("moving", Flags::MOVING),
    ("dry", Flags::DRY),
    ("foliage", Flags::FOLIAGE),
    ("host-a", Flags::HOST_A),
    ("host-b", Flags::HOST_B),
];

/// An object's table, under the change that a save may have made to it.
#[derive(Clone, Copy)]
pub(super) struct ObjectKeys<'t, 'a> {
    pub own: &'t Table<'a>,
    pub change: Option<&'t Table<'a>>,
    pub registry: &'t Registry,
}

impl<'t, 'a> ObjectKeys<'t, 'a> {
    fn holder(self, key: &str) -> &'t Table<'a> {
        self.change.filter(|change| change.get(key).is_some()).unwrap_or(self.own)
    }

    pub fn get(self, key: &str) -> Option<Field<'a>> {
        let is_hosts =
            || keys::has(LATER_OBJECT, key) && self.registry.claims(Some("objects"), key);
        let changed = self.change.and_then(|change| change.get(key));
        changed.or_else(|| self.own.get(key).filter(|_| !is_hosts()))
    }

    fn read<T>(self, key: &str, read: impl FnOnce(&Field<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    pub fn flag(self, key: &str, usual: bool) -> Result<bool> {
        Ok(self.read(key, Field::boolean)?.unwrap_or(usual))
    }

    /// An empty name is no joint, by which a change can take one away.
    pub fn joint(self) -> Result<Option<(&'a str, Field<'a>)>> {
        Ok(self
            .read("joint", |field| Ok((field.text()?, field.clone())))?
            .filter(|(name, _)| !name.is_empty()))
    }

    pub fn is_removed(self) -> Result<bool> {
        Ok(self.change.map(|at| at.read("removed", Field::boolean)).transpose()?
            == Some(Some(true)))
    }
}

/// Fails if a thing with a parent is also placed by the ground.
pub(super) fn check_child(table: &Table<'_>) -> Result<()> {
    if table.read("above_ground", Field::boolean)? == Some(true) {
        let cause = "a thing with a `parent` is placed relative to that, not to the ground";
        return Err(table.require("above_ground")?.error(cause));
    }
    Ok(())
}

/// A child's pose is left relative to its parent.
pub(super) fn read(
    id: ThingId,
    keys: ObjectKeys<'_, '_>,
    is_child: bool,
    context: &mut ReadContext<'_>,
) -> Result<ObjectInstance> {
    // A change that gives it a parent may leave its position as its own table has it.
    let placed = keys.holder("position");
    if is_child && std::ptr::eq(placed, keys.holder("parent")) {
        check_child(placed)?;
    }
    let position = context.position(placed)?;
    let transform = pose(position, keys.get("rotation"), keys.get("scale"))?;
    let flags = (keys.get("flags").iter().flat_map(Field::one_or_more))
        .try_fold(Flags::NONE, |all, flag| flag.choice(&FLAGS).map(|flag| all | flag))?;
    let object = bare_object(keys, transform, context)?
        .flags(flags)
        .casts_shadow(keys.flag("casts_shadow", true)?)
        .blocks_rain(keys.flag("blocks_rain", true)?)
        .clears_plants(keys.flag("clears_plants", true)?)
        .ground_blend(keys.own.number("ground_blend", 0.0..=1000.0)?.unwrap_or(0.0))
        .tint(keys.read("tint", |field| linear(field, TINTS))?.unwrap_or(Vec3::ONE))
        .emission(keys.read("emission", |field| linear(field, EMISSIONS))?.unwrap_or_default());
    object.place(id).map_err(|error| keys.change.unwrap_or(keys.own).error(error))
}

/// With its model, or its cloth, and whatever animates it.
fn bare_object(
    keys: ObjectKeys<'_, '_>,
    transform: Transform,
    context: &mut ReadContext<'_>,
) -> Result<Object> {
    // A change that gives it a new model says all that there is to say of that model.
    let change = keys.change.filter(|change| change.get("model").is_some());
    let get = |key: &str| match (change, key) {
        (Some(change), _) => change.get(key),
        (None, "animation.from") => keys.own.get("animation")?.peek("from"),
        (None, _) => keys.get(key),
    };
    if let Some(cloth) = get("cloth") {
        let mut others =
            ["model"].into_iter().chain(characters::KEYS).filter(|key| *key != "cloth");
        return match others.find_map(get) {
            Some(other) => {
                Err(other.error("`cloth` stands in place of a model; a model wears `garments`"))
            }
            None => Ok(Object::of_character(characters::read_cloth(&cloth, context)?, transform)),
        };
    }
    let named = keys.holder("model").require("model")?;
    let model = context.model(&named)?;
    Ok(match characters::read(get, (&model, &named), context)? {
        Some(character) => Object::of_character(character, transform),
        None => Object::new(model, transform),
    })
}

/// An sRGB colour, or one or three linear numbers.
fn linear(field: &Field<'_>, range: RangeInclusive<f64>) -> Result<Vec3> {
    Ok(match field.text() {
        Ok(_) => field.colour()?.map(srgb_to_linear).into(),
        Err(_) if field.is_number() => Vec3::splat(field.number(range)? as f32),
        Err(_) => DVec3::from(field.numbers(range)?).as_vec3(),
    })
}
