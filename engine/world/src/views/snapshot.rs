//! The still world as another thread reads it: the ground, the water, and the objects and plants that
//! never move.

use std::sync::Arc;

use glam::DVec2;
use rainshadow_asset::model::Model;
use rainshadow_core::error::Result;
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_core::id::ThingId;

use super::region::{Collider, placed_plants, stored_colliders};
use crate::foliage::FoliagePlacer;
use crate::objects::Transform;
use crate::streaming::{Colliders, DataLayer};
use crate::world::World;

/// It shows the world as it was when it was taken. The ground is not copied, so what needs that gives
/// `None` once the terrain has been edited.
#[derive(Clone)]
pub struct WorldSnapshot {
    placer: FoliagePlacer,
    colliders: Arc<Colliders>,
    layers: Arc<Vec<DataLayer>>,
}

/// The ground and the water at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundColumn {
    /// Of the smooth surface, even where there is no ground.
    pub height: f32,
    /// It is false in a hole and beyond the terrain.
    pub is_solid: bool,
    /// The level of still water, which may be under the ground. With none it is minus infinity.
    pub water: f32,
}

impl WorldSnapshot {
    /// It copies nothing large.
    pub fn of(world: &World) -> Self {
        let layers = world.streamer().layers.clone();
        Self { placer: world.placer(), colliders: world.colliders.clone(), layers }
    }

    /// Takes the ground as it is now, and keeps all else.
    pub fn renew_ground(&mut self, world: &World) {
        self.placer.ground = world.terrain.lease();
    }

    /// One for each place. An edit of the terrain waits for this to return.
    pub fn columns(&self, places: impl Iterator<Item = DVec2>) -> Option<Vec<GroundColumn>> {
        self.placer.ground.read(|ground| {
            let column = |place| GroundColumn {
                height: ground.heights.height_at(place),
                is_solid: ground.heights.area().contains(place) && !ground.is_hole(place),
                water: (self.placer.waters.still_at(place))
                    .map_or(f32::NEG_INFINITY, |water| water.level as f32),
            };
            places.map(column).collect()
        })
    }

    /// As [`RegionView::stored_objects`](super::region::RegionView::stored_objects).
    pub fn stored_objects(&self, bounds: Bounds) -> Result<Vec<Collider>> {
        stored_colliders(&self.colliders, self.layers.clone(), &self.placer.gone, bounds)
    }

    /// The model of each species, by its number.
    pub fn species(&self) -> impl Iterator<Item = &Model> {
        self.placer.species_set.species.iter().map(|species| &species.model.source)
    }

    /// Those of one species that are rooted in an area.
    pub fn plants(&self, species: usize, area: Area) -> Option<Vec<(ThingId, Transform)>> {
        placed_plants(&self.placer, species, area)
    }
}
