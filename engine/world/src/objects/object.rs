//! An object as the host describes it, and its handle.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_animation::{Animator, Garment};
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::id::ThingId;

use super::instance::Placement;
use super::{Flags, ObjectInstance, Transform};
use crate::characters::Character;

pub(crate) const TINTS: RangeInclusive<f64> = 0.0..=16.0;
/// In cd/m². The sun's disc has a little over this.
pub(crate) const EMISSIONS: RangeInclusive<f64> = 0.0..=1e9;

pub(crate) fn check_colour(name: &str, colour: Vec3, range: RangeInclusive<f64>) -> Result<()> {
    colour.to_array().into_iter().try_for_each(|part| check_range(name, part.into(), range.clone()))
}

/// Names an object in one world: one that was added, or from [`World::object_id`](crate::World::object_id)
/// one of the world's files.
#[derive(Clone, Copy, Debug)]
pub struct ObjectId {
    pub(crate) world: u64,
    pub(crate) thing: ThingId,
    /// Where to look first.
    pub(crate) slot: u32,
}

impl PartialEq for ObjectId {
    fn eq(&self, other: &Self) -> bool {
        (self.world, self.thing) == (other.world, other.thing)
    }
}

impl Eq for ObjectId {}

impl Hash for ObjectId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.world, self.thing).hash(state);
    }
}

impl From<ObjectId> for ThingId {
    fn from(handle: ObjectId) -> Self {
        handle.thing
    }
}

/// A model to be added to a world.
#[derive(Clone, Debug)]
#[must_use]
pub struct Object {
    model: Model,
    pub(crate) character: Option<Character>,
    pub(crate) transform: Transform,
    flags: Flags,
    casts_shadow: bool,
    blocks_rain: bool,
    clears_plants: bool,
    ground_blend: f64,
    tint: Vec3,
    emission: Vec3,
    pub(crate) is_visible: bool,
    pub(crate) parent: Option<ObjectId>,
    pub(crate) name: String,
}

impl Object {
    /// An object with no flags that casts a shadow.
    pub fn new(model: Model, transform: Transform) -> Self {
        Self {
            model,
            character: None,
            transform,
            flags: Flags::NONE,
            casts_shadow: true,
            blocks_rain: true,
            clears_plants: true,
            ground_blend: 0.0,
            tint: Vec3::ONE,
            emission: Vec3::ZERO,
            is_visible: true,
            parent: None,
            name: String::new(),
        }
    }

    /// An object that an animator moves, from that animator's present time on. It is drawn with
    /// [`Flags::MOVING`], and plants do not keep off it.
    pub fn animated(animator: Animator, transform: Transform) -> Self {
        Self::of_character(Character::new(animator), transform)
    }

    /// An object that is nothing but cloth, such as a flag. It fails if the garment was made for a body.
    pub fn cloth(garment: Garment, transform: Transform) -> Result<Self> {
        Ok(Self::of_character(Character::of_cloth(garment)?, transform))
    }

    pub(crate) fn of_character(character: Character, transform: Transform) -> Self {
        Self::new(character.model().clone(), transform).with_character(character)
    }

    pub(crate) fn with_character(self, character: Character) -> Self {
        Self { model: character.model().clone(), character: Some(character), ..self }
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    /// Sets the flags that its pixels carry in the G-buffer.
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Sets whether it casts a shadow.
    pub fn casts_shadow(self, casts_shadow: bool) -> Self {
        Self { casts_shadow, ..self }
    }

    /// Sets whether it keeps rain and snow off what is under it, as it does unless told.
    pub fn blocks_rain(self, blocks_rain: bool) -> Self {
        Self { blocks_rain, ..self }
    }

    /// Sets whether plants keep off its footprint, as they do unless it is [`Flags::MOVING`].
    pub fn clears_plants(self, clears_plants: bool) -> Self {
        Self { clears_plants, ..self }
    }

    /// Fades its surface into the ground's over the lowest `metres` above the terrain.
    pub fn ground_blend(self, metres: f64) -> Self {
        Self { ground_blend: metres, ..self }
    }

    /// Sets the linear factors, from 0 to 16, by which its base colour is multiplied.
    pub fn tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }

    /// Sets the light that its whole surface adds, as linear cd/m². It lights nothing else.
    pub fn emission(self, emission: Vec3) -> Self {
        Self { emission, ..self }
    }

    /// Sets whether it shows. A hidden object is not drawn or hit, and nor are its children.
    pub fn visible(self, is_visible: bool) -> Self {
        Self { is_visible, ..self }
    }

    /// Makes it a child, whose transform is relative to its parent's.
    pub fn parent(self, parent: ObjectId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Names it, for reports and for the world file that it may be [saved](crate::World::save) in.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Takes its transform as its pose in the world.
    pub(crate) fn place(self, id: ThingId) -> Result<ObjectInstance> {
        let bounds = self
            .character
            .as_ref()
            .map_or_else(|| self.model.bounds(), |character| character.bounds);
        let placement = Placement::of(bounds, self.transform)?;
        check_range("object ground blend", self.ground_blend, 0.0..=1000.0)?;
        check_colour("object tint", self.tint, TINTS)?;
        check_colour("object emission", self.emission, EMISSIONS)?;
        let mut instance = ObjectInstance {
            id,
            model: self.model,
            character: self.character.map(Into::into),
            world_from_model: DAffine3::IDENTITY,
            centre: DVec3::ZERO,
            half_size: DVec3::ZERO,
            largest_scale: 0.0,
            flags: self.flags,
            casts_shadow: self.casts_shadow,
            blocks_rain: self.blocks_rain,
            clears_plants: self.clears_plants,
            is_agent: false,
            is_stand_in: false,
            ground_blend: self.ground_blend as f32,
            tint: self.tint,
            emission: self.emission,
            is_awake: false,
            jumps: 0,
            transform: self.transform,
            previous: None,
            is_interpolated: false,
        };
        instance.put(&placement);
        Ok(instance)
    }
}
