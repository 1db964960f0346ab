//! The coarse graph, which long paths are planned on: A* over squares of 16 m, and then cutting corners.
//! The mesh is searched only along the route that it gives, a leg at a time.

mod costs;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

use glam::{DVec2, IVec2};
use rainshadow_core::geometry::Area;
use rainshadow_physics::internals::column_over;
use rainshadow_world::World;
use rainshadow_world::views::region::RegionView;
use rustc_hash::FxHashMap;

use crate::changes::LEAST_ROAD;
use crate::mesh::on_segment;
use crate::settings::{NavigationSettings, keys_between};
pub use costs::SQUARE;
use costs::{SquareCosts, middle_of, square_at};

/// A search ends after so many squares, which are 100 km².
const MOST_SQUARES: usize = 400_000;
const KEPT_ROUTES: usize = 64;
/// Those who start and end within this many metres of each other share a route.
const SHARED_WITHIN: f64 = 32.0;
/// Working out a block counts as this many steps.
const SURVEY_WORK: i64 = 1000;
/// A square where the mesh turned out to have no way costs this many times more.
const SHUNNED: f64 = 100.0;

#[derive(Debug, PartialEq)]
pub struct Route {
    /// At most a square apart.
    pub points: Vec<DVec2>,
    goal: DVec2,
    /// If not, it ends as near to the goal as it can.
    pub is_whole: bool,
    shunned: Vec<DVec2>,
}

/// How far along a route someone has come.
#[derive(Clone, Debug, PartialEq)]
pub struct Onward {
    pub route: Arc<Route>,
    pub index: usize,
}

/// The least that a metre between two places can cost, if the way is no more than half as long again.
pub fn least_rate(world: &World, settings: &NavigationSettings, from: DVec2, to: DVec2) -> f64 {
    let around = column_over(Area::between(from, to).grown(0.5 * from.distance(to)));
    let has_road =
        RegionView::of(world, around).is_ok_and(|region| !region.roads(LEAST_ROAD).is_empty());
    if has_road { settings.road_cost } else { 1.0 }
}

struct RouteSearch {
    ends: [DVec2; 2],
    shunned: Vec<DVec2>,
    rate: f64,
    open: BinaryHeap<(Reverse<u64>, [i32; 2])>,
    /// The cost up to each square, the one before it, and whether it has been expanded.
    seen: FxHashMap<IVec2, (f32, IVec2, bool)>,
    nearest: IVec2,
}

pub struct CoarseGraph {
    pub costs: SquareCosts,
    /// The latest first.
    routes: VecDeque<Arc<Route>>,
    /// One at a time, as the next is as a rule the same.
    search: Option<RouteSearch>,
}

impl CoarseGraph {
    pub fn new() -> Self {
        Self { costs: SquareCosts::new(), routes: VecDeque::new(), search: None }
    }

    pub fn forget(&mut self, area: Area) {
        self.costs.forget(area);
        self.routes.clear();
    }

    /// It keeps off the squares of `shunned` if it can. It is `None` if the `work` runs out first.
    pub fn route(
        &mut self,
        (world, settings): (&World, &NavigationSettings),
        [from, to]: [DVec2; 2],
        shunned: &[DVec2],
        work: &mut i64,
    ) -> Option<Arc<Route>> {
        loop {
            let serves = |route: &&Arc<Route>| {
                route.points[0].distance(from).max(route.goal.distance(to)) <= SHARED_WITHIN
                    && route.shunned == shunned
            };
            if let Some(route) = self.routes.iter().find(serves) {
                return Some(route.clone());
            }
            let search = self.search.get_or_insert_with(|| RouteSearch {
                ends: [from, to],
                shunned: shunned.into(),
                // A little over the truth, which saves far more squares than it costs metres.
                rate: 1.1 * least_rate(world, settings, from, to),
                open: [(Reverse(0), square_at(from).into())].into(),
                seen: FxHashMap::from_iter([(square_at(from), (0.0, square_at(from), false))]),
                nearest: square_at(from),
            });
            let route = search.run((world, settings), &mut self.costs, work)?;
            self.search = None;
            self.routes.truncate(KEPT_ROUTES - 1);
            self.routes.push_front(route.into());
        }
    }
}

impl RouteSearch {
    fn run(
        &mut self,
        (world, settings): (&World, &NavigationSettings),
        costs: &mut SquareCosts,
        work: &mut i64,
    ) -> Option<Route> {
        let [start, goal] = self.ends.map(square_at);
        let shunned = Vec::from_iter(self.shunned.iter().map(|at| square_at(*at)));
        let rate_of = |costs: &mut SquareCosts, square: IVec2| {
            let own = costs.rate(world, settings, square);
            // Whoever stands in a square knows better.
            let own = if square == start || square == goal { own.min(4.0) } else { own };
            if shunned.contains(&square) { SHUNNED * own } else { own }
        };
        while self.nearest != goal && self.seen.len() < MOST_SQUARES && !self.open.is_empty() {
            if *work <= 0 {
                return None;
            }
            let surveyed = costs.surveyed;
            self.expand(|square| rate_of(costs, square));
            *work -= 1 + SURVEY_WORK * (costs.surveyed - surveyed) as i64;
        }
        let line =
            std::iter::successors(Some(self.nearest), |at| (*at != start).then(|| self.seen[at].1));
        let mut line = Vec::from_iter(line.map(|at| (middle_of(at), f64::from(self.seen[&at].0))));
        line.reverse();
        let is_whole = self.nearest == goal;
        line[0].0 = self.ends[0];
        if let [_, .., last] = &mut line[..]
            && is_whole
        {
            last.0 = self.ends[1];
        }
        let mut points = vec![self.ends[0]];
        cut_corners(&line, &mut |square| rate_of(costs, square), &mut points);
        Some(Route { points, goal: self.ends[1], is_whole, shunned: self.shunned.clone() })
    }

    fn expand(&mut self, mut rate_of: impl FnMut(IVec2) -> f64) {
        let Some(square) = self.open.pop().map(|(_, square)| IVec2::from(square)) else { return };
        let Some((cost, _, is_done @ false)) = self.seen.get_mut(&square) else { return };
        *is_done = true;
        let (cost, goal) = (f64::from(*cost), middle_of(square_at(self.ends[1])));
        if middle_of(square).distance(goal) < middle_of(self.nearest).distance(goal) {
            self.nearest = square;
        }
        let around: [f64; 9] = std::array::from_fn(|at| {
            rate_of(square - 1 + IVec2::new(at as i32 % 3, at as i32 / 3))
        });
        let rate_at = |step: IVec2| around[(4 + 3 * step.y + step.x) as usize];
        for step in keys_between(IVec2::NEG_ONE, IVec2::ONE).filter(|step| *step != IVec2::ZERO) {
            // A diagonal does not slip between two squares that are worse.
            let beside = rate_at(step.with_x(0)).min(rate_at(step.with_y(0)));
            let beside = if step.x * step.y != 0 && beside > 2.0 { beside } else { 0.0 };
            let rate = rate_at(IVec2::ZERO).midpoint(rate_at(step)).max(beside);
            let (next, total) = (square + step, cost + rate * SQUARE * step.as_dvec2().length());
            let is_better =
                |(known, _, is_done): &(f32, IVec2, bool)| !is_done && (total as f32) < *known;
            if total.is_finite() && self.seen.get(&next).is_none_or(is_better) {
                self.seen.insert(next, (total as f32, square, false));
                let estimate = total + self.rate * middle_of(next).distance(goal);
                self.open.push((Reverse((estimate * 1e3) as u64), next.into()));
            }
        }
    }
}

/// Adds the points after the first of a line, each given with the cost up to it. It goes straight wherever
/// that costs no more, and otherwise splits at the furthest bend.
fn cut_corners(
    line: &[(DVec2, f64)],
    rate_of: &mut impl FnMut(IVec2) -> f64,
    points: &mut Vec<DVec2>,
) {
    let [(from, before), inner @ .., (to, after)] = line else { return };
    let along = |spacing: f64| {
        let steps = (from.distance(*to) / spacing).ceil().max(1.0);
        (1..=steps as u32).map(move |step| from.lerp(*to, f64::from(step) / steps))
    };
    let (mut left, count) = (1.01 * (after - before), along(SQUARE / 4.0).count());
    let is_cheap = along(SQUARE / 4.0).all(|at| {
        left -= rate_of(square_at(at)) * from.distance(*to) / count as f64;
        left >= 0.0
    });
    let offsets = inner.iter().map(|(at, _)| on_segment([*from, *to], *at).distance(*at));
    match offsets.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((index, offset)) if !is_cheap && offset > 0.01 => {
            cut_corners(&line[..=index + 1], rate_of, points);
            cut_corners(&line[index + 1..], rate_of, points);
        }
        _ => points.extend(along(SQUARE)),
    }
}
