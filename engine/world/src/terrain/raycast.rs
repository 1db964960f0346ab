//! Where a ray meets the ground.

use glam::{DVec3, UVec2, Vec3Swizzles};
use rainshadow_core::geometry::Ray;

use super::Terrain;

/// Steps per heightmap cell with which a ray looks for a crossing.
const STEPS_PER_CELL: f64 = 8.0;
const STEPS_WITH_RELIEF: f64 = 24.0;

/// Where a ray met the ground.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RayHit {
    /// The point on the ground.
    pub position: DVec3,
    /// The ground's normal there.
    pub normal: DVec3,
    /// Metres along the ray.
    pub distance: f64,
}

impl Terrain {
    /// The first point at which a ray enters the ground from above. It passes through holes.
    pub fn raycast(&self, origin: DVec3, direction: DVec3) -> Option<RayHit> {
        let ray =
            Ray { origin, direction: direction.try_normalize().filter(|_| origin.is_finite())? };
        self.cast(ray, f64::INFINITY)
    }

    /// The ray's direction is a unit.
    pub(crate) fn cast(&self, ray: Ray, reach: f64) -> Option<RayHit> {
        let top = self.data.heights.pyramid.levels.len() - 1;
        let distance = self.cast_in_node(ray, reach, top, UVec2::ZERO).filter(|at| *at <= reach)?;
        let position = ray.at(distance);
        Some(RayHit { position, normal: self.normal_at(position.x, position.z), distance })
    }

    fn cast_in_node(&self, ray: Ray, reach: f64, level: usize, node: UVec2) -> Option<f64> {
        let heights = &self.data.heights;
        let nodes = &heights.pyramid.levels[level];
        let bounds = node
            .cmplt(nodes.count)
            .all()
            .then(|| heights.with_room_for_relief(nodes.node(node)))?;
        let side = heights.spacing() * f64::from(heights.pyramid.leaf_cells << level);
        let (min, max) = (node.as_dvec2() * side, ((node + 1).as_dvec2() * side).min(self.size()));
        let (enter, leave) = ray.inside(
            DVec3::new(min.x, f64::from(bounds.low) - 0.1, min.y),
            DVec3::new(max.x, f64::from(bounds.high) + 0.1, max.y),
        )?;
        if enter > reach {
            return None;
        }
        if level == 0 {
            return self.march(ray, enter, leave);
        }
        // A ray meets at most one of the middle two children, so their order does not matter.
        let nearest = UVec2::new((ray.direction.x < 0.0).into(), (ray.direction.z < 0.0).into());
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].into_iter().find_map(|child| {
            self.cast_in_node(ray, reach, level - 1, node * 2 + (child ^ nearest))
        })
    }

    fn march(&self, ray: Ray, enter: f64, leave: f64) -> Option<f64> {
        let is_above = |distance| {
            let point = ray.at(distance);
            point.y >= self.height_at(point.x, point.z)
        };
        let cells = (ray.direction.xz() / self.data.heights.spacing()).length() * (leave - enter);
        let per_cell =
            if self.data.heights.relief() > 0.0 { STEPS_WITH_RELIEF } else { STEPS_PER_CELL };
        let steps = (cells * per_cell).ceil().max(1.0);
        let mut previous = (enter, is_above(enter));
        for step in 1..=steps as u32 {
            let distance = enter + (leave - enter) * f64::from(step) / steps;
            let next = (distance, is_above(distance));
            if previous.1 && !next.1 {
                let (mut above, mut below) = (previous.0, distance);
                for _ in 0..32 {
                    let middle = above.midpoint(below);
                    *(if is_above(middle) { &mut above } else { &mut below }) = middle;
                }
                let point = ray.at(above);
                if !self.is_hole(point.x, point.z) {
                    return Some(above);
                }
            }
            previous = next;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::heightfield::tests::rough;
    use rainshadow_core::math::Random;

    #[test]
    fn a_cast_finds_what_small_steps_find() {
        let (mut hits, mut grazes) = (0, 0);
        for seed in 0..300 {
            let (terrain, mut random) =
                (Terrain::new(rough(seed), Vec::new(), None), Random::new(seed));
            let mut point = |y| {
                let size = terrain.size();
                DVec3::new(f64::from(random.unit()) * size.x, y, f64::from(random.unit()) * size.y)
            };
            let (origin, target) = (point(12.0), point(-9.0));
            let direction = (target - origin).normalize();
            let stepped = (0..).map(|step| f64::from(step) * 0.01).find(|distance| {
                let point = origin + direction * *distance;
                point.y < terrain.height_at(point.x, point.z)
            });
            let hit = terrain.raycast(origin, direction).unwrap();
            assert!(
                (hit.position.y - terrain.height_at(hit.position.x, hit.position.z)).abs() < 1e-3
            );
            *(if (hit.distance - stepped.unwrap()).abs() < 0.02 {
                &mut hits
            } else {
                &mut grazes
            }) += 1;
        }
        // A ray can clip a crest between two of its steps.
        assert!(grazes <= 9, "{hits} agree, {grazes} do not");
    }

    #[test]
    fn rays_that_miss_or_make_no_sense_hit_nothing() {
        let terrain = Terrain::new(rough(1), Vec::new(), None);
        let above = DVec3::new(1.0, 20.0, 1.0);
        assert!(terrain.raycast(above, DVec3::NEG_Y).is_some());
        for direction in [DVec3::Y, DVec3::X, DVec3::ZERO, DVec3::NAN] {
            assert!(terrain.raycast(above, direction).is_none());
        }
        assert!(terrain.raycast(DVec3::NAN, DVec3::NEG_Y).is_none());
    }
}
