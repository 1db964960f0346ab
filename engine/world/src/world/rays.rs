//! Rays through the whole world.

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Ray;

use super::time::check_point;
use super::{QueryFilter, World};
use crate::objects::ObjectInstance;
use crate::streaming::{Hit, StoredQuery, Target, hit_object};
use crate::tasks::without_waiting;
use crate::terrain::RayHit;

/// What became of a ray.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RayOutcome {
    /// The first thing that it met.
    pub hit: Option<Hit>,
    /// The distance at which, before any hit, it entered a cell whose objects are not loaded. From
    /// there on it may have passed through something.
    pub unloaded: Option<f64>,
}

pub(super) fn checked_ray(origin: DVec3, direction: DVec3, reach: f64) -> Result<Ray> {
    check_point("origin", origin)?;
    let direction = (direction.try_normalize())
        .ok_or_else(|| Error::argument("direction", "it is zero or not finite"))?;
    if reach.is_nan() || reach < 0.0 {
        return Err(Error::argument("reach", format!("{reach} is not a distance")));
    }
    Ok(Ray { origin, direction })
}

impl World {
    /// The first ground or loaded object that a ray meets. An object is met at full detail, whatever
    /// is drawn of it, and data layers are as the first viewer has them. Objects that are not loaded
    /// answer through their proxy, if that is loaded. Plants and water are passed through. In a pack,
    /// the first ray to reach a model waits for the disk. It never waits for the network, and meets
    /// coarser meshes and ground until the full ones have arrived.
    ///
    /// Views load cells too, so this reaches whatever is in the picture, as picking needs. For
    /// gameplay use [`Viewer::raycast`](crate::Viewer::raycast), which no view can change.
    pub fn raycast(&self, origin: DVec3, direction: DVec3) -> Option<Hit> {
        let ray =
            Ray { origin, direction: direction.try_normalize().filter(|_| origin.is_finite())? };
        without_waiting(|| self.pick(ray))
    }

    fn pick(&self, ray: Ray) -> Option<Hit> {
        let unstreamed = self.raycast_unstreamed(ray, f64::INFINITY, &QueryFilter::new());
        let reach = unstreamed.as_ref().map_or(f64::INFINITY, |hit| hit.distance);
        let candidates = self.streamer().ray_candidates(ray, reach);
        candidates.nearest_hit(&self.colliders, ray, reach).or(unstreamed)
    }

    /// The first thing that `filter` takes within `reach` metres along a ray, at full detail and at the
    /// latest tick. Data layers are as the first viewer has them, and water is passed through.
    ///
    /// Plants count within the first 1,000 m. The first ray to reach a model in a pack, or a large one
    /// that is still being prepared, waits for it.
    pub fn cast_ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        reach: f64,
        filter: &QueryFilter,
    ) -> Result<RayOutcome> {
        filter.check()?;
        self.cast(checked_ray(origin, direction, reach)?, reach, filter, self.layer_distance())
    }

    /// Layers are as they show from `distance` above the ground.
    pub(super) fn cast(
        &self,
        ray: Ray,
        reach: f64,
        filter: &QueryFilter,
        distance: f64,
    ) -> Result<RayOutcome> {
        let left = |hit: &Option<Hit>| hit.as_ref().map_or(reach, |hit| hit.distance);
        let (mut hit, mut unloaded) = (self.raycast_unstreamed(ray, reach, filter), None);
        if filter.objects {
            let takes = &|at: &ObjectInstance| filter.takes(at) && !self.gone.contains(&at.id);
            let query = StoredQuery { layers: self.streamer().layers.clone(), distance, takes };
            let may_read = |cell, enter| {
                let may = filter.reads_cells || self.streamer().is_loaded(cell);
                unloaded = unloaded.or((!may).then_some(enter));
                may
            };
            hit = self.colliders.raycast(&query, ray, left(&hit), may_read)?.or(hit);
        }
        if filter.plants.is_some() {
            hit = self.cast_at_plants(ray, left(&hit), filter).or(hit);
        }
        Ok(RayOutcome { unloaded: unloaded.filter(|enter| *enter < left(&hit)), hit })
    }

    /// Against what is always in memory: the ground, and the objects that lie in no cell.
    fn raycast_unstreamed(&self, ray: Ray, reach: f64, filter: &QueryFilter) -> Option<Hit> {
        profiling::function_scope!();
        let (mut nearest, mut reach) = (None, reach);
        if filter.objects {
            self.objects.cast(ray, reach, |slot, object| {
                let target = || Target::Object(self.handle(slot));
                // Of two that are as near, the same one wins whatever the tree's shape.
                let wins = |hit: &Hit| {
                    let order = |hit: &Hit| (hit.distance, hit.id);
                    nearest.as_ref().map_or(hit.distance <= reach, |at| order(hit) < order(at))
                };
                if filter.takes(object)
                    && let Some(hit) =
                        hit_object(ray, object, object.model.collision_mesh(), target)
                    && wins(&hit)
                {
                    (reach, nearest) = (hit.distance, Some(hit));
                }
                reach
            });
        }
        let ground = filter.terrain.then(|| self.terrain.cast(ray, reach)).flatten();
        let ground = ground.filter(|hit| nearest.is_none() || hit.distance < reach).map(|hit| {
            let RayHit { position, normal, distance } = hit;
            Hit { position, normal, distance, target: Target::Terrain, id: None }
        });
        ground.or(nearest)
    }
}
