//! Single plants: meeting them with queries, felling them, and taking them out of the ground.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::{Area, Bounds, Ray};
use rainshadow_core::id::ThingId;

use super::time::check_point;
use super::{QueryFilter, World};
use crate::foliage::{FoliagePlacer, Plant, Species};
use crate::objects::{Flags, Object, ObjectId, ObjectInstance, Transform};
use crate::streaming::{Hit, Target, crossing, hit_object, nearest_hit};

/// A query meets plants within this many metres.
pub(super) const PLANT_REACH: f64 = 1000.0;
/// A ray has the plants worked out along this many metres of it at a time.
const STRETCH: f64 = 24.0;

/// A plant as an object, in its place.
fn as_object(plant: &Plant, species: &Species) -> Object {
    let (position, scale) = (plant.position, DVec3::splat(plant.scale));
    let transform = Transform { position, rotation: plant.rotation(), scale };
    Object::new(species.model.source.clone(), transform)
        .flags(Flags::FOLIAGE)
        .tint(species.look.tint.min(Vec3::splat(16.0)))
        .casts_shadow(species.look.casts_shadow)
        .blocks_rain(false)
        .clears_plants(false)
}

impl World {
    /// Takes a plant away for good, and leaves all around it as it is. The plant comes from
    /// [`Self::plants`] or from a query. It fails with [`Error::StaleHandle`] if it no longer grows there.
    pub fn fell_plant(&mut self, plant: &Plant) -> Result<()> {
        self.check_growing(plant)?;
        self.set_felled(plant, true)
    }

    /// Lets a felled plant grow again. It fails with [`Error::StaleHandle`] if it is not felled.
    pub fn restore_plant(&mut self, plant: &Plant) -> Result<()> {
        if !self.felled.contains(&plant.id) {
            return Err(Error::StaleHandle);
        }
        self.set_felled(plant, false)
    }

    /// Fells a plant, and adds an object of its model in its place, which can then be moved or toppled.
    pub fn uproot_plant(&mut self, plant: &Plant) -> Result<ObjectId> {
        self.check_growing(plant)?;
        let id =
            self.add_object(as_object(plant, &self.species_set.species[self.species_of(plant)?]))?;
        self.set_felled(plant, true).map(|()| id)
    }

    fn species_of(&self, plant: &Plant) -> Result<usize> {
        self.species_set.find(&plant.species).map_err(|_| Error::StaleHandle)
    }

    fn check_growing(&self, plant: &Plant) -> Result<()> {
        check_point("plant position", plant.position)?;
        let spot = Area::around(plant.position.xz(), DVec2::splat(1e-3));
        let mut growing = self.placer().place(self.species_of(plant)?, spot).into_iter().flatten();
        growing.any(|other| other.id == plant.id).then_some(()).ok_or(Error::StaleHandle)
    }

    fn set_felled(&mut self, plant: &Plant, is_felled: bool) -> Result<()> {
        let object = as_object(plant, &self.species_set.species[self.species_of(plant)?]);
        self.note_tended(plant.id, object.place(plant.id)?.bounds(), is_felled);
        self.growth.add(Area::around(plant.position.xz(), DVec2::splat(1e-3)));
        Ok(())
    }

    pub(super) fn note_tended(&mut self, id: ThingId, bounds: Bounds, is_felled: bool) {
        self.removals.add(bounds);
        self.tended.insert(id, bounds);
        self.mark_felled(id, is_felled);
    }

    fn mark_felled(&mut self, id: ThingId, is_felled: bool) {
        let gone = Arc::make_mut(&mut self.gone);
        if is_felled {
            gone.insert(id);
            self.felled.insert(id);
        } else if self.felled.remove(&id) {
            gone.remove(&id);
        }
    }

    /// Takes on the files' list of felled plants, in place of the one that they had.
    pub(super) fn file_felled(&mut self, new: BTreeSet<ThingId>) {
        let old = std::mem::take(&mut self.filed_felled);
        old.symmetric_difference(&new).for_each(|id| self.mark_felled(*id, new.contains(id)));
        if old != new {
            // An id does not say where its plant stands.
            self.growth.add(self.terrain.data.heights.area());
        }
        self.filed_felled = new;
    }

    /// Those that `filter` takes, whose boxes touch `bounds`.
    pub(super) fn plants_touching(
        &self,
        placer: &FoliagePlacer,
        bounds: Bounds,
        filter: &QueryFilter,
    ) -> Vec<(Plant, ObjectInstance)> {
        let (least, mut found) = (filter.plants.unwrap_or(f64::INFINITY), Vec::new());
        for (index, species) in self.species_set.species.iter().enumerate() {
            let ([low, top], largest) = (species.model.heights, species.scale[1]);
            // However it leans, no part of it is further than this from its foot.
            let reach = f64::from(top.max(-low).hypot(species.model.radius) * largest);
            let area = bounds.area().grown(reach);
            let is_in_reach = || {
                let ground = self.terrain.data.heights.bounds(area);
                bounds.min.y <= f64::from(ground.high) + reach
            };
            if f64::from(top * largest) < least || !is_in_reach() {
                continue;
            }
            let counts = |at: &Plant| at.scale * f64::from(top) >= least && filter.allows(at.id);
            for plant in placer.place(index, area).into_iter().flatten().filter(counts) {
                let object = as_object(&plant, species).place(plant.id).ok();
                found.extend(object.filter(|at| at.bounds().touches(bounds)).map(|at| (plant, at)));
            }
        }
        found
    }

    pub(super) fn cast_at_plants(&self, ray: Ray, reach: f64, filter: &QueryFilter) -> Option<Hit> {
        profiling::function_scope!();
        let (placer, reach) = (self.placer(), reach.min(PLANT_REACH));
        (0..=(reach / STRETCH) as u32).find_map(|stretch| {
            let start = f64::from(stretch) * STRETCH;
            let end = reach.min(start + STRETCH);
            let bounds = [start, end].map(|at| Bounds::of_point(ray.at(at))).into_iter().collect();
            let crossed = (self.plants_touching(&placer, bounds, filter).into_iter())
                .filter_map(|at| Some((crossing(ray, at.1.bounds(), end)?, at)));
            let Ok(hit) = nearest_hit::<_, Infallible>(crossed, end, |(plant, at), _| {
                Ok(hit_object(ray, &at, at.model.collision_mesh(), || Target::Plant(plant)))
            });
            hit
        })
    }
}
