//! The funnel that a search carries from portal to portal (Lee and Preparata, 1984), so that it knows the
//! length of the straightened path while it looks for it.
//!
//! A* between the middles of edges can be out by a tenth on large polygons, and then takes the wrong side of an
//! obstacle. All the funnels of a search share one tree of shortest paths, so each is just three numbers.

use glam::DVec2;

use crate::mesh::on_segment;

/// Positive for the left side, and negative for the right.
pub const OUTWARD: [f64; 2] = [1.0, -1.0];

/// Corners lie on a grid, so three are often in line. This allows for rounding, in m².
pub const IN_LINE: f64 = 1e-6;

/// A point, with the cost of the best way to it and the point where that last bends.
#[derive(Clone, Copy)]
struct Bend {
    point: DVec2,
    cost: f64,
    parent: usize,
}

/// The ways to a portal's left and right end, which part at `apex`.
#[derive(Clone, Copy)]
pub struct Funnel {
    apex: usize,
    ends: [usize; 2],
}

#[derive(Default)]
pub struct Funnels(Vec<Bend>);

impl Funnels {
    fn add(&mut self, point: DVec2, parent: usize, rate: f64) -> usize {
        let from = self.0[parent];
        if from.point == point {
            return parent;
        }
        self.0.push(Bend { point, cost: from.cost + rate * from.point.distance(point), parent });
        self.0.len() - 1
    }

    /// One that starts afresh at a point.
    pub fn start(&mut self, point: DVec2, cost: f64) -> Funnel {
        let apex = self.0.len();
        self.0.push(Bend { point, cost, parent: apex });
        Funnel { apex, ends: [apex; 2] }
    }

    pub fn portal(&self, funnel: Funnel) -> [DVec2; 2] {
        funnel.ends.map(|end| self.0[end].point)
    }

    /// Of the portal's ends.
    pub fn costs(&self, funnel: Funnel) -> [f64; 2] {
        funnel.ends.map(|end| self.0[end].cost)
    }

    /// Where the way to a point beyond the portal last bends, and which side of the funnel that is on.
    fn root(&self, funnel: Funnel, point: DVec2) -> (usize, Option<usize>) {
        for (side, mut at) in funnel.ends.into_iter().enumerate() {
            while at != funnel.apex && self.0[at].parent != at {
                let (own, before) = (self.0[at], self.0[self.0[at].parent].point);
                if own.point == point
                    || OUTWARD[side] * (own.point - before).perp_dot(point - before) > IN_LINE
                {
                    return (at, Some(side));
                }
                at = own.parent;
            }
        }
        (funnel.apex, None)
    }

    /// Goes on to the next portal, over ground that costs `rate` a metre.
    pub fn through(&mut self, funnel: Funnel, portal: [DVec2; 2], rate: f64) -> Funnel {
        let roots = portal.map(|end| self.root(funnel, end));
        let crossed = (0..2).find(|side| roots[*side].1 == Some(1 - side));
        let ends = [0, 1].map(|side| self.add(portal[side], roots[side].0, rate));
        Funnel { apex: crossed.map_or(funnel.apex, |side| roots[side].0), ends }
    }

    /// The point of the portal that the best way to `goal` goes through, and the cost up to there.
    pub fn towards(&self, funnel: Funnel, goal: DVec2, rate: f64) -> (DVec2, f64) {
        let (portal, mut root) = (self.portal(funnel), self.0[funnel.apex]);
        let mut point = root.point;
        // The point depends on the root and the root on the point, but they soon agree.
        for _ in 0..2 {
            point = crossing(portal, root.point, goal);
            root = self.0[self.root(funnel, point).0];
        }
        (point, root.cost + rate * root.point.distance(point))
    }
}

/// The point of a segment with the least sum of distances to two others.
fn crossing([left, right]: [DVec2; 2], from: DVec2, to: DVec2) -> DVec2 {
    let [near, far] = [from, to].map(|point| (right - left).perp_dot(point - left).abs());
    let share = if near + far > 1e-12 { near / (near + far) } else { 0.0 };
    on_segment([left, right], from.lerp(to, share))
}
