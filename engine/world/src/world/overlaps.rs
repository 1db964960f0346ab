//! What touches a sphere or a box.

use glam::{DQuat, DVec3};
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::Volume;
use rainshadow_core::id::ThingId;

use super::felling::PLANT_REACH;
use super::{QueryFilter, World};
use crate::objects::ObjectInstance;
use crate::streaming::{StoredQuery, Target};

/// An object or a plant that touches a volume.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// Its id.
    pub id: ThingId,
    /// What it is.
    pub target: Target,
}

impl World {
    /// What `filter` takes that has a triangle within a sphere, in the order of their ids. A model is its
    /// surface, so a sphere that lies wholly inside a closed one does not touch it.
    ///
    /// The answer is the same whatever is loaded, so in a pack it may wait for the disk. With plants,
    /// the volume may be 1,000 m across.
    pub fn overlap_sphere(
        &self,
        centre: DVec3,
        radius: f64,
        filter: &QueryFilter,
    ) -> Result<Vec<Overlap>> {
        self.overlaps(&Volume::sphere(centre, radius).checked()?, filter)
    }

    /// The same for a box, whose sides are `size` before it is turned about its centre.
    pub fn overlap_box(
        &self,
        centre: DVec3,
        size: DVec3,
        rotation: DQuat,
        filter: &QueryFilter,
    ) -> Result<Vec<Overlap>> {
        self.overlaps(&Volume::cuboid(centre, size, rotation).checked()?, filter)
    }

    fn overlaps(&self, volume: &Volume, filter: &QueryFilter) -> Result<Vec<Overlap>> {
        profiling::function_scope!();
        filter.check()?;
        let (bounds, mut found) = (volume.bounds(), Vec::new());
        if filter.plants.is_some() {
            check_range(
                "width of a query for plants",
                bounds.size().max_element(),
                0.0..=PLANT_REACH,
            )?;
            for (plant, object) in self.plants_touching(&self.placer(), bounds, filter) {
                if object.model.collision_mesh().touches(object.world_from_model, volume) {
                    found.push(Overlap { id: plant.id, target: Target::Plant(plant) });
                }
            }
        }
        if filter.objects {
            for (slot, object) in self.objects.within(|other| other.touches(bounds)) {
                if filter.takes(object)
                    && object.model.collision_mesh().touches(object.world_from_model, volume)
                {
                    found
                        .push(Overlap { id: object.id, target: Target::Object(self.handle(slot)) });
                }
            }
            let takes = &|at: &ObjectInstance| filter.takes(at) && !self.gone.contains(&at.id);
            let (layers, distance) = (self.streamer().layers.clone(), self.layer_distance());
            let query = StoredQuery { layers, distance, takes };
            self.colliders.for_each_in(&query, bounds, |object, name, mesh| {
                if mesh.touches(object.world_from_model, volume) {
                    found.push(Overlap {
                        id: object.id,
                        target: Target::Stored { name: name.into() },
                    });
                }
            })?;
        }
        found.sort_by_key(|overlap| overlap.id);
        Ok(found)
    }
}
