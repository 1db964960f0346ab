//! Rays through the whole world.

use glam::DVec3;
use rainshadow_core::geometry::Ray;

use super::World;
use crate::streaming::{Hit, Target, hit_object};
use crate::terrain::RayHit;

impl World {
    /// The first ground or loaded object that a ray meets. An object is met at full detail, whatever
    /// is drawn of it, and data layers are as the first viewer has them. Objects that are not loaded
    /// answer through their proxy, if that is loaded. Plants and water are passed through. In a pack,
    /// the first ray to reach a model waits for the disk.
    ///
    /// Views load cells too, so this reaches whatever is in the picture, as picking needs. For
    /// gameplay use [`Viewer::raycast`](crate::Viewer::raycast), which no view can change.
    pub fn raycast(&self, origin: DVec3, direction: DVec3) -> Option<Hit> {
        let ray =
            Ray { origin, direction: direction.try_normalize().filter(|_| origin.is_finite())? };
        let unstreamed = self.raycast_unstreamed(ray, f64::INFINITY);
        let reach = unstreamed.as_ref().map_or(f64::INFINITY, |hit| hit.distance);
        let candidates = self.streamer().ray_candidates(ray, reach);
        candidates.nearest_hit(&self.colliders, ray, reach).or(unstreamed)
    }

    /// Against what is always in memory: the ground, and the objects that the host added.
    pub(super) fn raycast_unstreamed(&self, ray: Ray, reach: f64) -> Option<Hit> {
        profiling::function_scope!();
        let ground = self.terrain.raycast(ray.origin, ray.direction).map(|hit| {
            let RayHit { position, normal, distance } = hit;
            Hit { position, normal, distance, target: Target::Terrain, id: None }
        });
        let reach = ground.as_ref().map_or(reach, |hit| hit.distance.min(reach));
        let (mut nearest, mut reach) = (ground.filter(|hit| hit.distance <= reach), reach);
        self.objects.cast(ray, reach, |slot, object| {
            let target = || Target::Object(self.handle(slot));
            let hit = hit_object(ray, object, object.model.collision_mesh(), target);
            if let Some(hit) = hit.filter(|hit| hit.distance <= reach) {
                (reach, nearest) = (hit.distance, Some(hit));
            }
            reach
        });
        nearest
    }
}
