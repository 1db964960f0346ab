//! Queries that flood the polygons round a place.

use glam::{DVec2, Vec3Swizzles};
use rainshadow_core::math::Random;
use rustc_hash::FxHashSet;

use super::{Missing, NavMesh, Place, PolygonId, on_segment};

/// So many points may fall outside the circle before the place itself is given.
const MOST_DRAWS: usize = 256;

pub fn is_shut_in(mesh: &impl NavMesh, place: Place, radius: f64) -> Result<bool, Missing> {
    let (mut seen, mut open) = (FxHashSet::from_iter([place.polygon]), vec![place.polygon]);
    let mut missing = Ok(true);
    while let Some(polygon) = open.pop() {
        for (edge, [corner, _]) in mesh.tile(polygon.tile)?.outline(polygon.index).enumerate() {
            if corner.distance(place.position.xz()) > radius {
                return Ok(false);
            }
            // A way out may yet be found without that tile.
            let crossed = mesh.portals(polygon, edge, |portal| {
                open.extend(seen.insert(portal.to).then_some(portal.to));
            });
            missing = missing.and(crossed.map(|()| true));
        }
    }
    missing
}

pub fn random_point(
    mesh: &impl NavMesh,
    from: Place,
    radius: f64,
    seed: u64,
) -> Result<Place, Missing> {
    let centre = from.position.xz();
    let (mut seen, mut open) = (FxHashSet::from_iter([from.polygon]), vec![from.polygon]);
    // Each is the part of a polygon's box that is in the circle's, with the sum of the areas so far.
    let (mut boxes, mut total): (Vec<(f64, PolygonId, [DVec2; 2])>, _) = (Vec::new(), 0.0);
    while let Some(polygon) = open.pop() {
        let tile = mesh.tile(polygon.tile)?;
        let extent = tile.extent(polygon.index);
        let [min, max] =
            [extent.min, extent.max].map(|at| at.clamp(centre - radius, centre + radius));
        total += (max - min).element_product();
        boxes.push((total, polygon, [min, max]));
        let is_near = |ends| on_segment(ends, centre).distance(centre) < radius;
        for (edge, _) in tile.outline(polygon.index).enumerate().filter(|(_, ends)| is_near(*ends))
        {
            mesh.portals(polygon, edge, |portal| {
                open.extend((is_near(portal.ends) && seen.insert(portal.to)).then_some(portal.to));
            })?;
        }
    }
    // Rejection sampling, so that every square metre is as likely as any other.
    let mut random = Random::new(seed);
    for _ in 0..MOST_DRAWS {
        let [lot, x, z] = [(); 3].map(|()| f64::from(random.unit()));
        let chosen = boxes.partition_point(|(sum, ..)| *sum < lot * total).min(boxes.len() - 1);
        let (_, polygon, [min, max]) = boxes[chosen];
        let (tile, point) = (mesh.tile(polygon.tile)?, min + (max - min) * DVec2::new(x, z));
        if point.distance(centre) <= radius && tile.closest(polygon.index, point) == point {
            return Ok(tile.place(polygon.index, point, f64::NAN));
        }
    }
    Ok(from)
}
