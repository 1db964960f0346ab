//! The funnel that a search carries from portal to portal, so that it knows the length of the straightened
//! path while it looks for it, as Polyanya does (Cui, Harabor and Grastien, 2017).
//!
//! A* between the middles of edges can be out by a tenth on large polygons, and then takes the wrong side
//! of an obstacle. This keeps only the nearest corner on each side, so it can be a little short, but is small.

use glam::DVec2;

use crate::mesh::on_segment;

#[derive(Clone, Copy)]
pub struct Funnel {
    /// The last corner that every path through the portal bends at, and the cost of getting there.
    apex: DVec2,
    cost: f64,
    /// What hems the view from there, on the left and on the right.
    sides: [DVec2; 2],
    pub portal: [DVec2; 2],
}

/// Positive for the left side, and negative for the right.
pub const OUTWARD: [f64; 2] = [1.0, -1.0];

impl Funnel {
    pub fn at(point: DVec2, cost: f64) -> Self {
        Self::bent(point, cost, [point; 2])
    }

    /// One that starts afresh from a point of a portal.
    pub fn bent(point: DVec2, cost: f64, portal: [DVec2; 2]) -> Self {
        Self { apex: point, cost, sides: [point; 2], portal }
    }

    fn is_beyond(&self, side: usize, point: DVec2) -> bool {
        OUTWARD[side] * (self.sides[side] - self.apex).perp_dot(point - self.apex) > 1e-9
    }

    /// Goes on to the next portal, over ground that costs `rate` a metre.
    pub fn through(mut self, portal: [DVec2; 2], rate: f64) -> Self {
        for _ in 0..3 {
            let Some(side) = (0..2).find(|side| self.is_beyond(*side, portal[1 - side])) else {
                break;
            };
            self.cost += rate * self.apex.distance(self.sides[side]);
            (self.apex, self.sides) = (self.sides[side], self.portal);
        }
        let tightened = |side: usize| {
            if self.is_beyond(side, portal[side]) { self.sides[side] } else { portal[side] }
        };
        Self { sides: [0, 1].map(tightened), portal, ..self }
    }

    /// The last corner on the way to a point, and the cost up to that corner.
    fn root(&self, point: DVec2, rate: f64) -> (DVec2, f64) {
        let side = (0..2).find(|side| self.is_beyond(*side, point));
        let root = side.map_or(self.apex, |side| self.sides[side]);
        (root, self.cost + rate * self.apex.distance(root))
    }

    /// The point of the portal that the best way to `goal` goes through, and the cost up to there.
    pub fn towards(&self, goal: DVec2, rate: f64) -> (DVec2, f64) {
        let (root, _) = self.root(crossing(self.portal, self.apex, goal), rate);
        let point = crossing(self.portal, root, goal);
        let (root, cost) = self.root(point, rate);
        (point, cost + rate * root.distance(point))
    }
}

/// The point of a segment with the least sum of distances to two others.
fn crossing([left, right]: [DVec2; 2], from: DVec2, to: DVec2) -> DVec2 {
    let [near, far] = [from, to].map(|point| (right - left).perp_dot(point - left).abs());
    let share = if near + far > 1e-12 { near / (near + far) } else { 0.0 };
    on_segment([left, right], from.lerp(to, share))
}
