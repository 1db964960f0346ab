//! Batches: the table's objects, grouped by the model and the pipelines that they are drawn with.

use std::sync::Arc;

use glam::Vec3;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::Model;
use rainshadow_world::views::objects::ObjectInstance;
use rustc_hash::FxHashMap;

use crate::frame_data::Roles;
use crate::mesh::GpuSubmesh;

/// What an object's pipelines depend on, besides its model.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ObjectVariant {
    pub is_mirrored: bool,
    pub blends_into_ground: bool,
    pub emits: bool,
    pub fades: bool,
    pub is_tattooed: bool,
}

impl ObjectVariant {
    #[inline]
    pub fn of(object: &ObjectInstance) -> Self {
        Self {
            is_mirrored: object.world_from_model.matrix3.determinant() < 0.0,
            blends_into_ground: object.ground_blend > 0.0,
            emits: object.emission != Vec3::ZERO,
            fades: false,
            is_tattooed: false,
        }
    }
}

/// It covers all of a batch's members, and for a while those that have left or moved on.
#[derive(Clone, Copy)]
pub(super) struct BatchExtent {
    pub bounds: Bounds,
    pub roles: Roles,
    pub largest_scale: f64,
}

impl BatchExtent {
    pub const NONE: Self = Self { bounds: Bounds::EMPTY, roles: Roles::NONE, largest_scale: 0.0 };

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            roles: self.roles | other.roles,
            largest_scale: if other.largest_scale > self.largest_scale {
                other.largest_scale
            } else {
                self.largest_scale
            },
        }
    }
}

pub(super) struct Batch {
    pub model: Model,
    pub submeshes: Vec<Arc<GpuSubmesh>>,
    pub variant: ObjectVariant,
    /// Their slots.
    pub members: Vec<u32>,
    pub extent: BatchExtent,
    /// Since its extent was last exact.
    pub changes: usize,
}

impl Batch {
    #[inline]
    pub fn extend(&mut self, member: BatchExtent) {
        (self.extent, self.changes) = (self.extent.union(member), self.changes + 1);
    }

    #[inline]
    pub fn suits(&self, object: &ObjectInstance) -> bool {
        Arc::ptr_eq(self.model.data(), object.model.data())
            && self.variant == ObjectVariant::of(object)
    }
}

/// Each keeps its number for as long as it has members.
#[derive(Default)]
pub(super) struct Batches {
    pub by_number: Vec<Option<Batch>>,
    numbers: FxHashMap<(usize, ObjectVariant), u32>,
    free: Vec<u32>,
}

fn key(model: &Model, variant: ObjectVariant) -> (usize, ObjectVariant) {
    (Arc::as_ptr(model.data()).addr(), variant)
}

impl Batches {
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Batch)> {
        self.by_number
            .iter()
            .enumerate()
            .filter_map(|(number, batch)| Some((number, batch.as_ref()?)))
    }

    #[inline]
    pub fn get_mut(&mut self, number: u32) -> Option<&mut Batch> {
        self.by_number.get_mut(number as usize)?.as_mut()
    }

    /// Adds a member, and returns the batch's number and the member's place in it.
    pub fn join(
        &mut self,
        slot: u32,
        object: &ObjectInstance,
        submeshes: &[Arc<GpuSubmesh>],
    ) -> [u32; 2] {
        let variant = ObjectVariant::of(object);
        let number = *self.numbers.entry(key(&object.model, variant)).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.by_number.push(None);
                self.by_number.len() as u32 - 1
            })
        });
        let batch = self.by_number[number as usize].get_or_insert_with(|| Batch {
            model: object.model.clone(),
            submeshes: submeshes.into(),
            variant,
            members: Vec::new(),
            extent: BatchExtent::NONE,
            changes: 0,
        });
        batch.members.push(slot);
        [number, batch.members.len() as u32 - 1]
    }

    /// Removes a member, and returns the slot of the one that has taken its place.
    pub fn leave(&mut self, [number, place]: [u32; 2]) -> Option<u32> {
        let batch = self.by_number[number as usize].as_mut()?;
        batch.members.swap_remove(place as usize);
        batch.changes += 1;
        let successor = batch.members.get(place as usize).copied();
        if batch.members.is_empty() {
            self.numbers.remove(&key(&batch.model, batch.variant));
            self.by_number[number as usize] = None;
            self.free.push(number);
        }
        successor
    }
}
