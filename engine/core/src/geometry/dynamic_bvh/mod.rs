//! A four-wide bounding volume hierarchy (BVH) over boxes that move. Moving one only writes it down.
//! The next query refits the tree, and rebuilds it by median splits once its surface area has grown.

mod tree;

use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Bounds, Ray};
use tree::WideTree;

/// Numbered boxes, any of which may be [`Bounds::EMPTY`]. No answer depends on the tree's shape,
/// though the order of the answers does.
#[derive(Default)]
pub struct DynamicBvh {
    boxes: Vec<Bounds>,
    around: OnceLock<Bounds>,
    /// The tree is here while it fits the boxes, and otherwise in `stale`.
    fitted: OnceLock<WideTree>,
    stale: Mutex<WideTree>,
    /// The boxes that have changed since it last fitted. It stops growing once all are best refitted.
    moved: Vec<u32>,
}

impl DynamicBvh {
    #[inline]
    pub fn set(&mut self, index: u32, bounds: Bounds) {
        if index as usize >= self.boxes.len() {
            self.boxes.resize(index as usize + 1, Bounds::EMPTY);
        }
        let before = std::mem::replace(&mut self.boxes[index as usize], bounds);
        if before == bounds {
            return;
        }
        if let Some(around) = self.around.get_mut() {
            if before.min.cmpgt(around.min).all() && before.max.cmplt(around.max).all() {
                *around = around.union(bounds);
            } else {
                self.around.take();
            }
        }
        if let Some(tree) = self.fitted.take() {
            self.stale = tree.into();
            self.moved.clear();
        }
        if self.moved.len() < self.most_moved() {
            self.moved.push(index);
        } else {
            // A list that has overflowed stays so, however many boxes are added.
            self.moved[0] = u32::MAX;
        }
    }

    /// The least box around them all.
    pub fn bounds(&self) -> Bounds {
        *self.around.get_or_init(|| self.boxes.iter().copied().collect())
    }

    /// The boxes that pass `test`, which must also pass any box around one of them.
    pub fn select(&self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = u32> {
        self.tree().select(&self.boxes, test)
    }

    /// Shows `visit` the boxes that a ray enters within `reach`, with some that it nearly does, and
    /// the nearer first as a rule. `visit` returns the reach that is left. The ray's direction is a unit.
    pub fn cast(&self, ray: Ray, reach: f64, visit: impl FnMut(u32) -> f64) {
        self.tree().cast(ray, reach, visit);
    }

    #[inline]
    fn most_moved(&self) -> usize {
        self.boxes.len() / 16 + 1
    }

    fn tree(&self) -> &WideTree {
        self.fitted.get_or_init(|| {
            let mut stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
            let moved = Some(&self.moved[..]).filter(|moved| moved.first() != Some(&u32::MAX));
            stale.refit(&self.boxes, moved);
            std::mem::take(&mut stale)
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::math::Random;

    #[test]
    fn queries_find_what_trying_every_box_finds() {
        for (seed, offset) in [(1, 0.0), (2, 6e4), (3, -9e6)] {
            let (mut random, mut bvh, mut hits) = (Random::new(seed), DynamicBvh::default(), 0);
            let mut all = Vec::new();
            let vector = |random: &mut Random| DVec3::from([(); 3].map(|()| random.unit().into()));
            for round in 0..300 {
                for _ in 0..[1, 3, 400][random.bits() as usize % 3] {
                    let index = random.bits() as usize % (3 * round + 1);
                    let centre = offset + 100.0 * vector(&mut random);
                    let bounds = Bounds::around(centre, 4.0 * vector(&mut random));
                    all.resize(all.len().max(index + 1), Bounds::EMPTY);
                    all[index] = if random.unit() < 0.1 { Bounds::EMPTY } else { bounds };
                    bvh.set(index as u32, all[index]);
                }
                assert_eq!(bvh.bounds(), all.iter().copied().collect());
                let passing = |test: &dyn Fn(Bounds) -> bool| {
                    let passes = |bounds| bounds != Bounds::EMPTY && test(bounds);
                    Vec::from_iter((0..all.len() as u32).filter(|at| passes(all[*at as usize])))
                };

                let origin = offset + 100.0 * vector(&mut random);
                let touches = |other: Bounds| other.touches(Bounds::of_point(origin).grown(15.0));
                let mut found = Vec::from_iter(bvh.select(touches));
                found.sort_unstable();
                assert_eq!(found, passing(&touches));

                let slanted = (vector(&mut random) - 0.5).normalize();
                let direction = [slanted, DVec3::NEG_Y, DVec3::X][round % 3];
                let ray = Ray { origin: origin - 1e5 * direction, direction };
                let enter = |at: Bounds| ray.inside(at.min, at.max).map(|(enter, _)| enter);
                let crossed = passing(&|bounds| enter(bounds).is_some());
                let nearest = crossed.iter().filter_map(|at| enter(all[*at as usize]));
                let mut reach = f64::INFINITY;
                bvh.cast(ray, reach, |at| {
                    reach = enter(all[at as usize]).map_or(reach, |enter| enter.min(reach));
                    reach
                });
                assert_eq!(reach, nearest.fold(f64::INFINITY, f64::min));
                hits += crossed.len();
            }
            assert!(hits > 50, "{hits}");
        }
    }
}
