//! One model at one place.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::{Bounds, COORDINATES};
use rainshadow_core::id::ThingId;

use super::{Flags, ObjectKey};
use crate::terrain::ExclusionZone;

/// Plants keep at most this many of an object's longest side away from it.
const CLEARANCE_PER_SIZE: f64 = 4.0;

/// Names an object in the world that it was added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId {
    pub(crate) world: u64,
    pub(crate) key: ObjectKey,
    pub(crate) thing: ThingId,
}

impl From<ObjectId> for ThingId {
    fn from(handle: ObjectId) -> Self {
        handle.thing
    }
}

/// Scales a model, then turns it, then puts its origin at a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Where the model's origin goes.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Along the model's own axes. A negative scale mirrors it.
    pub scale: DVec3,
}

impl Transform {
    /// Neither scaled nor turned.
    pub fn at(x: f64, y: f64, z: f64) -> Self {
        Self { position: DVec3::new(x, y, z), rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// Sets the rotation.
    #[must_use]
    pub fn with_rotation(self, rotation: DQuat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the scale.
    #[must_use]
    pub fn with_scale(self, scale: DVec3) -> Self {
        Self { scale, ..self }
    }
}

/// A model to be added to a world.
#[derive(Clone, Debug)]
#[must_use]
pub struct Object {
    model: Model,
    transform: Transform,
    flags: Flags,
    casts_shadow: bool,
    blocks_rain: bool,
    clears_plants: bool,
    ground_blend: f64,
}

impl Object {
    /// An object with no flags that casts a shadow.
    pub fn new(model: Model, transform: Transform) -> Self {
        Self {
            model,
            transform,
            flags: Flags::NONE,
            casts_shadow: true,
            blocks_rain: true,
            clears_plants: true,
            ground_blend: 0.0,
        }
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

    pub(crate) fn place(self, id: ThingId) -> Result<ObjectInstance> {
        let Transform { position, rotation, scale } = self.transform;
        for axis in 0..3 {
            check_range("object position", position[axis], COORDINATES)?;
            check_range("object scale, without its sign", scale[axis].abs(), 1e-9..=1e9)?;
        }
        if !rotation.is_normalized() {
            return Err(Error::argument("object rotation", "not a unit quaternion"));
        }
        check_range("object ground blend", self.ground_blend, 0.0..=1000.0)?;
        let world_from_model = DAffine3::from_scale_rotation_translation(scale, rotation, position);
        let [min, max] = self.model.bounds();
        let half_size = DMat3::abs(&world_from_model.matrix3) * (max - min) / 2.0;
        check_range("object size", 2.0 * half_size.max_element(), 0.0..=1e7)?;
        // Simplifying takes time, which is better spent here than in a frame.
        self.model.data().submeshes.iter().for_each(|submesh| _ = submesh.lods());
        Ok(ObjectInstance {
            id,
            model: self.model,
            world_from_model,
            centre: world_from_model.transform_point3(min.midpoint(max)),
            half_size,
            largest_scale: scale.abs().max_element(),
            flags: self.flags,
            casts_shadow: self.casts_shadow,
            blocks_rain: self.blocks_rain,
            clears_plants: self.clears_plants && !self.flags.contains(Flags::MOVING),
            ground_blend: self.ground_blend as f32,
            transform: self.transform,
        })
    }
}

/// A checked object, as the renderer wants it.
pub struct ObjectInstance {
    pub id: ThingId,
    pub model: Model,
    pub world_from_model: DAffine3,
    /// Of its box in the world.
    pub centre: DVec3,
    pub half_size: DVec3,
    pub largest_scale: f64,
    pub flags: Flags,
    pub casts_shadow: bool,
    pub blocks_rain: bool,
    pub(crate) clears_plants: bool,
    pub ground_blend: f32,
    pub(crate) transform: Transform,
}

impl ObjectInstance {
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.half_size)
    }

    /// Its footprint, if plants keep off it.
    pub(crate) fn exclusion_zone(&self) -> Option<ExclusionZone> {
        let ([min, max], axes) = (self.model.bounds(), self.world_from_model.matrix3);
        let heading = axes.x_axis.xz().normalize_or(axes.z_axis.xz().normalize_or(DVec2::X));
        let reach = |side: DVec2| {
            (axes.transpose() * DVec3::new(side.x, 0.0, side.y)).abs().dot(max - min) / 2.0
        };
        let half_size = DVec2::new(reach(heading), reach(heading.perp()));
        self.clears_plants.then_some(ExclusionZone {
            centre: self.centre.xz(),
            heading,
            half_size,
            heights: [self.bounds().min.y, self.bounds().max.y],
            // A crate or a pole makes no clearing in a forest.
            reach: CLEARANCE_PER_SIZE * 2.0 * half_size.max_element(),
        })
    }

    pub(crate) fn moved(&self, transform: Transform) -> Result<Self> {
        let Self { flags, casts_shadow, blocks_rain, clears_plants, .. } = *self;
        let (model, ground_blend) = (self.model.clone(), self.ground_blend.into());
        Object { model, transform, flags, casts_shadow, blocks_rain, clears_plants, ground_blend }
            .place(self.id)
    }
}
