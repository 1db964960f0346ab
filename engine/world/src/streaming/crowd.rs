//! A cell's animated objects, packed closely. A frame reads thousands of them, and would otherwise spend
//! most of its time waiting for memory.

use glam::{DVec3, Mat3, Vec3};
use rainshadow_animation::Cadence;
use rainshadow_core::id::ThingId;

use crate::objects::{Flags, ObjectInstance};

/// All that a frame needs of one whose pose is already known.
pub struct CrowdEntry {
    pub id: ThingId,
    pub origin: DVec3,
    pub axes: Mat3,
    /// Of its box, from its origin.
    pub centre: Vec3,
    pub half_size: Vec3,
    pub units_per_metre: f32,
    pub tint: Vec3,
    pub emission: Vec3,
    pub flags: Flags,
    pub casts_shadow: bool,
    pub blocks_rain: bool,
    pub has_feet: bool,
    /// By the objects' time.
    pub cadence: Cadence,
}

impl CrowdEntry {
    pub(super) fn of(object: &ObjectInstance) -> Self {
        let ObjectInstance { id, tint, emission, flags, casts_shadow, blocks_rain, .. } = *object;
        let (origin, character) =
            (object.world_from_model.translation, object.character.as_deref());
        let plain = character.filter(|character| !character.is_dressed() && character.epoch == 0.0);
        Self {
            id,
            origin,
            axes: object.world_from_model.matrix3.as_mat3(),
            centre: (object.centre - origin).as_vec3(),
            half_size: object.half_size.as_vec3(),
            units_per_metre: (object.largest_scale as f32).recip(),
            tint,
            emission,
            flags,
            casts_shadow,
            blocks_rain,
            has_feet: character.is_some_and(|character| character.animator.feet().len() > 0),
            cadence: plain.map_or_else(Cadence::default, |character| character.animator.cadence()),
        }
    }
}
