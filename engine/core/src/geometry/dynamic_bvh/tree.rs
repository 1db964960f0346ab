//! An implicit four-wide tree in single precision: lane `l` of node `n` holds node `4n + l` of the
//! level below. Queries allow for the rounding.

use glam::{Vec3, Vec4};

use crate::geometry::{Bounds, Ray};

/// It is rebuilt once its surface area has grown by this factor, if enough has moved to pay for that.
const MOST_GROWTH: f64 = 1.6;
/// Single precision errs by less than this share of the largest coordinate.
const ROUNDING: f64 = 2e-6;
/// Three nodes wait for each level, and 32-bit numbers need no more than 16 levels.
const STACK: usize = 49;

/// Four boxes, an axis at a time.
#[derive(Clone, Copy)]
struct WideNode {
    min: [Vec4; 3],
    max: [Vec4; 3],
}

impl WideNode {
    const EMPTY: Self = Self { min: [Vec4::INFINITY; 3], max: [Vec4::NEG_INFINITY; 3] };

    #[inline]
    fn of(boxes: [[Vec3; 2]; 4]) -> Self {
        let [a, b, c, d] = boxes;
        let side = |end: usize| {
            let (a, b, c, d) = (a[end], b[end], c[end], d[end]);
            [
                Vec4::new(a.x, b.x, c.x, d.x),
                Vec4::new(a.y, b.y, c.y, d.y),
                Vec4::new(a.z, b.z, c.z, d.z),
            ]
        };
        Self { min: side(0), max: side(1) }
    }

    #[inline]
    fn merged(&self) -> [Vec3; 2] {
        let ([a, b, c], [d, e, f]) = (self.min, self.max);
        [
            Vec3::new(a.min_element(), b.min_element(), c.min_element()),
            Vec3::new(d.max_element(), e.max_element(), f.max_element()),
        ]
    }

    fn lane(&self, lane: usize) -> Bounds {
        let corner = |axes: [Vec4; 3]| Vec3::from(axes.map(|axis| axis[lane])).as_dvec3();
        Bounds { min: corner(self.min), max: corner(self.max) }
    }

    #[inline]
    fn area(&self) -> f64 {
        let side = |axis: usize| (self.max[axis] - self.min[axis]).max(Vec4::ZERO);
        let (x, y, z) = (side(0), side(1), side(2));
        (x * y + y * z + z * x).element_sum().into()
    }
}

#[derive(Default)]
pub(super) struct WideTree {
    /// The first level's lanes are the boxes themselves, and the last is one node.
    levels: Vec<Vec<WideNode>>,
    /// The number of the box in each of those lanes, and the reverse.
    order: Vec<u32>,
    places: Vec<u32>,
    area: f64,
    area_when_built: f64,
    moves_since_built: usize,
    /// Around it all, and how far a query allows for rounding.
    root: Option<(Bounds, f64)>,
}

impl WideTree {
    /// `moved` are the boxes that have changed, or `None` if any may have.
    pub fn refit(&mut self, boxes: &[Bounds], moved: Option<&[u32]>) {
        // New boxes join at the end, until the next rebuild finds them better neighbours.
        let added = self.order.len() as u32..boxes.len() as u32;
        self.order.extend(added.clone());
        self.places.extend(added);
        let is_taller = self.make_room();
        self.moves_since_built += moved.map_or(boxes.len(), <[_]>::len);
        match moved.filter(|_| !is_taller) {
            Some(moved) => moved.iter().for_each(|index| self.fit_above(boxes, *index)),
            None => self.fit_all(boxes),
        }
        if self.area > MOST_GROWTH * self.area_when_built
            && self.moves_since_built > boxes.len() / 64
        {
            self.rebuild(boxes);
        }
        let top = self.levels.last().map_or(WideNode::EMPTY, |level| level[0]);
        let [min, max] = top.merged().map(Vec3::as_dvec3);
        let slack = 1e-5 + ROUNDING * min.abs().max(max.abs()).max_element();
        self.root = (min.x <= max.x).then(|| (Bounds { min, max }.grown(slack), slack));
    }

    /// Returns whether it has gained a level.
    fn make_room(&mut self) -> bool {
        let (mut count, mut level, before) = (self.order.len(), 0, self.levels.len());
        while count > usize::from(level > 0) {
            count = count.div_ceil(4);
            self.levels.resize(self.levels.len().max(level + 1), Vec::new());
            self.levels[level].resize(count, WideNode::EMPTY);
            level += 1;
        }
        level > before
    }

    #[inline]
    fn fitted(&self, boxes: &[Bounds], level: usize, node: usize) -> WideNode {
        let child = |lane: usize| {
            let found = match level.checked_sub(1) {
                None => self.order.get(4 * node + lane).map(|index| {
                    let Bounds { min, max } = boxes[*index as usize];
                    [min.as_vec3(), max.as_vec3()]
                }),
                Some(below) => self.levels[below].get(4 * node + lane).map(WideNode::merged),
            };
            found.unwrap_or([Vec3::INFINITY, Vec3::NEG_INFINITY])
        };
        WideNode::of([child(0), child(1), child(2), child(3)])
    }

    fn fit_above(&mut self, boxes: &[Bounds], index: u32) {
        let mut node = self.places[index as usize] as usize;
        for level in 0..self.levels.len() {
            node /= 4;
            let fitted = self.fitted(boxes, level, node);
            self.area += fitted.area() - self.levels[level][node].area();
            self.levels[level][node] = fitted;
        }
    }

    fn fit_all(&mut self, boxes: &[Bounds]) {
        self.area = 0.0;
        for level in 0..self.levels.len() {
            for node in 0..self.levels[level].len() {
                let fitted = self.fitted(boxes, level, node);
                self.area += fitted.area();
                self.levels[level][node] = fitted;
            }
        }
    }

    fn rebuild(&mut self, boxes: &[Bounds]) {
        let (mut items, empty): (Vec<_>, Vec<_>) = (self.order.iter())
            .map(|index| (boxes[*index as usize].centre().as_vec3(), *index))
            .partition(|(centre, _)| centre.is_finite());
        split(&mut items);
        self.order = items.into_iter().chain(empty).map(|(_, index)| index).collect();
        (0..).zip(&self.order).for_each(|(place, index)| self.places[*index as usize] = place);
        self.fit_all(boxes);
        (self.area_when_built, self.moves_since_built) = (self.area, 0);
    }

    pub fn select<'a>(
        &'a self,
        boxes: &'a [Bounds],
        test: impl Fn(Bounds) -> bool,
    ) -> impl Iterator<Item = u32> {
        // Each is a level, and a place among its lanes.
        let lanes = |level, node: usize| (4 * node..4 * node + 4).rev().map(move |at| (level, at));
        let mut waiting = Vec::new();
        waiting.extend(self.root.iter().flat_map(|_| lanes(self.levels.len() - 1, 0)));
        let slack = self.root.map_or(0.0, |(_, slack)| slack);
        std::iter::from_fn(move || {
            loop {
                let (level, place) = waiting.pop()?;
                let bounds = self.levels[level][place / 4].lane(place % 4);
                if bounds.min.x > bounds.max.x {
                    continue;
                }
                if level == 0 && test(boxes[self.order[place] as usize]) {
                    return Some(self.order[place]);
                }
                if level > 0 && test(bounds.grown(slack)) {
                    waiting.extend(lanes(level - 1, place));
                }
            }
        })
    }

    pub fn cast(&self, ray: Ray, reach: f64, mut visit: impl FnMut(u32) -> f64) {
        let Some((root, slack)) = self.root else { return };
        // Single precision is enough once the ray starts at the tree's own box.
        let Some((start, _)) = ray.inside(root.min, root.max) else { return };
        let left = |reach: f64| ((reach - start + slack) as f32).min(f32::MAX);
        let inverse = ray.direction.as_vec3().recip().clamp(Vec3::splat(-1e20), Vec3::splat(1e20));
        let [near, far] = [1.0, -1.0]
            .map(|side| (ray.at(start) + side * slack * inverse.signum().as_dvec3()).as_vec3());

        let (mut waiting, mut count) = ([(0.0f32, 0u32, 0u32); STACK], 1);
        waiting[0].1 = self.levels.len() as u32;
        let mut reach = left(reach);
        while count > 0 {
            count -= 1;
            let (distance, above, place) = waiting[count];
            if distance > reach {
                continue;
            }
            let Some(level) = above.checked_sub(1) else {
                reach = left(visit(self.order[place as usize]));
                continue;
            };
            let WideNode { min, max } = &self.levels[level as usize][place as usize];
            let (mut enter, mut leave) = (Vec4::ZERO, Vec4::splat(reach));
            for axis in 0..3 {
                let (first, last) = if inverse[axis] < 0.0 { (max, min) } else { (min, max) };
                enter = enter.max((first[axis] - near[axis]) * inverse[axis]);
                leave = leave.min((last[axis] - far[axis]) * inverse[axis]);
            }
            let (mut crossed, bottom) = (enter.cmple(leave).bitmask(), count);
            while crossed != 0 {
                let lane = crossed.trailing_zeros();
                crossed &= crossed - 1;
                // An insertion sort, which leaves the nearest on top.
                let (distance, mut at) = (enter[lane as usize], count);
                while at > bottom && waiting[at - 1].0 < distance {
                    waiting[at] = waiting[at - 1];
                    at -= 1;
                }
                waiting[at] = (distance, level, 4 * place + lane);
                count += 1;
            }
        }
    }
}

/// Orders the items so that each aligned run, of a power of two, lies close together.
fn split(items: &mut [(Vec3, u32)]) {
    if items.len() <= 4 {
        return;
    }
    let (min, max) = (items.iter())
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), (at, _)| {
            (min.min(*at), max.max(*at))
        });
    let (axis, middle) = ((max - min).max_position(), items.len().next_power_of_two() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(middle);
    split(low);
    split(high);
}
