//! One model at one place, checked.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles};
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::Bounds;
use rainshadow_core::id::ThingId;

use super::{Flags, Transform};
use crate::characters::Character;
use crate::terrain::ExclusionZone;

/// Plants keep at most this many of an object's longest side away from it.
const CLEARANCE_PER_SIZE: f64 = 4.0;
/// In metres.
const LONGEST_SIDE: f64 = 1e7;

/// A checked object, as the renderer wants it.
#[derive(Clone)]
pub struct ObjectInstance {
    pub id: ThingId,
    /// If it is animated, its skinned twin.
    pub model: Model,
    pub character: Option<Arc<Character>>,
    /// At the latest tick.
    pub world_from_model: DAffine3,
    /// Of its box in the world.
    pub centre: DVec3,
    pub half_size: DVec3,
    pub largest_scale: f64,
    pub flags: Flags,
    pub casts_shadow: bool,
    pub blocks_rain: bool,
    pub(crate) clears_plants: bool,
    /// It shows an agent, so it is in no navigation mesh even while it stands still.
    pub is_agent: bool,
    /// It takes the place of a part of another, as the piece of a broken one does.
    pub is_stand_in: bool,
    pub ground_blend: f32,
    /// Linear factors on its base colour.
    pub tint: Vec3,
    /// Added light, as linear cd/m².
    pub emission: Vec3,
    /// It is on the move, so nothing that is kept should hold it.
    pub is_awake: bool,
    /// Rises when it is teleported, which is no motion.
    pub jumps: u32,
    /// In the world, even if it has a parent.
    pub transform: Transform,
    /// Its pose at the tick before, which counts while `is_interpolated`. Boxed, as most never move.
    pub(super) previous: Option<Box<Transform>>,
    pub(super) is_interpolated: bool,
}

/// What follows from a model's box and its pose.
pub(super) struct Placement {
    pub transform: Transform,
    world_from_model: DAffine3,
    centre: DVec3,
    half_size: DVec3,
}

impl Placement {
    #[inline(always)]
    pub fn of([min, max]: [DVec3; 2], transform: Transform) -> Result<Self> {
        transform.check()?;
        let world_from_model = transform.matrix();
        let half_size = world_from_model.matrix3.abs() * ((max - min) * 0.5);
        if !half_size.cmple(DVec3::splat(LONGEST_SIDE / 2.0)).all() {
            check_range("object size", 2.0 * half_size.max_element(), 0.0..=LONGEST_SIDE)?;
        }
        let centre = world_from_model.transform_point3(min.midpoint(max));
        Ok(Self { transform, world_from_model, centre, half_size })
    }
}

impl ObjectInstance {
    /// Around its model, in every pose and with all that it wears.
    #[inline]
    pub fn model_bounds(&self) -> [DVec3; 2] {
        self.character.as_ref().map_or_else(|| self.model.bounds(), |character| character.bounds)
    }

    /// Its box at the latest tick.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.half_size)
    }

    /// Where a frame draws it, `blend` of the way from the tick before to the latest. Only one that is
    /// awake and moved in the latest tick is anywhere but at [`Self::world_from_model`].
    #[inline]
    pub fn drawn(&self, blend: f64) -> DAffine3 {
        match &self.previous {
            Some(previous) if self.is_interpolated && blend < 1.0 => {
                previous.towards(&self.transform, blend).matrix()
            }
            _ => self.world_from_model,
        }
    }

    pub(crate) fn drawn_transform(&self, blend: f64) -> Transform {
        let previous = self.previous.as_ref().filter(|_| self.is_interpolated && blend < 1.0);
        previous.map_or(self.transform, |previous| previous.towards(&self.transform, blend))
    }

    /// How far its origin has moved in the latest tick, if it is awake.
    pub(crate) fn stride(&self) -> DVec3 {
        let previous = self.previous.as_ref().filter(|_| self.is_interpolated);
        previous.map_or(DVec3::ZERO, |previous| self.transform.position - previous.position)
    }

    /// Whether a file would describe the two alike.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let look = |at: &Self| (at.flags, at.tint, at.emission, at.ground_blend, at.transform);
        let duties = |at: &Self| [at.casts_shadow, at.blocks_rain, at.clears_plants];
        let is_same_character = match (&self.character, &other.character) {
            (Some(own), Some(other)) => own.likeness(other) == [true; 3],
            (own, other) => own.is_none() && other.is_none(),
        };
        Arc::ptr_eq(self.model.data(), other.model.data())
            && is_same_character
            && (look(self), duties(self)) == (look(other), duties(other))
    }

    #[inline(always)]
    pub(super) fn put(&mut self, placement: &Placement) {
        self.transform = placement.transform;
        self.world_from_model = placement.world_from_model;
        (self.centre, self.half_size) = (placement.centre, placement.half_size);
        self.largest_scale = placement.transform.scale.abs().max_element();
    }

    /// With the character's model, in a box that allows for what it wears.
    pub(crate) fn with_character(mut self, character: Character) -> Result<Self> {
        self.put(&Placement::of(character.bounds, self.transform)?);
        Ok(Self { model: character.model().clone(), character: Some(character.into()), ..self })
    }

    /// Fails if a model with these `bounds` could not stand at `transform`.
    pub(crate) fn check_pose(bounds: [DVec3; 2], transform: Transform) -> Result<()> {
        Placement::of(bounds, transform).map(drop)
    }

    /// Its footprint, if plants keep off it.
    #[inline]
    pub(crate) fn exclusion_zone(&self) -> Option<ExclusionZone> {
        let stands =
            !self.is_awake && self.character.is_none() && !self.flags.contains(Flags::MOVING);
        (stands && self.clears_plants).then(|| self.footprint())
    }

    fn footprint(&self) -> ExclusionZone {
        let ([min, max], axes) = (self.model.bounds(), self.world_from_model.matrix3);
        let heading = axes.x_axis.xz().normalize_or(axes.z_axis.xz().normalize_or(DVec2::X));
        let reach = |side: DVec2| {
            (axes.transpose() * DVec3::new(side.x, 0.0, side.y)).abs().dot(max - min) / 2.0
        };
        let half_size = DVec2::new(reach(heading), reach(heading.perp()));
        ExclusionZone {
            centre: self.centre.xz(),
            heading,
            half_size,
            heights: [self.bounds().min.y, self.bounds().max.y],
            // A crate or a pole makes no clearing in a forest.
            reach: CLEARANCE_PER_SIZE * 2.0 * half_size.max_element(),
        }
    }
}
