//! A bounding volume hierarchy (BVH) over convex parts, by which a few hulls stand in for many.
//!
//! Merging goes from the top down. One hull is put round the chosen parts under a node, and is taken
//! if it has little empty space. Otherwise the node's two children are tried.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat3, DVec3};
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::Bounds;

use crate::hull::ConvexHull;
use crate::mass::outer;
use crate::shapes::{Convex, extremes};

const ROOT: u32 = 0;

struct HullNode {
    /// Its parts' places in the tree's order.
    ranks: Range<u32>,
    children: Option<[u32; 2]>,
    /// Round all its parts. A leaf always has it.
    whole: Option<Arc<Convex>>,
}

/// Convex parts, numbered as they were given, under a binary tree.
pub struct HullTree {
    parts: Vec<Arc<Convex>>,
    /// The part at each rank, and the rank of each part.
    order: Vec<u32>,
    ranks: Vec<u32>,
    nodes: Vec<HullNode>,
}

impl HullTree {
    pub(crate) fn new(parts: Vec<Arc<Convex>>) -> Self {
        let order = Vec::from_iter(0..parts.len() as u32);
        let mut tree = Self { ranks: order.clone(), order, nodes: Vec::new(), parts };
        let spreads = Vec::from_iter(tree.parts.iter().map(|part| Spread::of(part)));
        tree.build(0..tree.parts.len() as u32, &spreads);
        for (part, rank) in tree.order.iter().zip(0..) {
            tree.ranks[*part as usize] = rank;
        }
        tree
    }

    /// Splits where the two sides take up the least volume, which tells walls apart.
    fn build(&mut self, ranks: Range<u32>, spreads: &[Spread]) -> u32 {
        let number = self.nodes.len();
        let (parts, order) =
            (&self.parts, &mut self.order[ranks.start as usize..ranks.end as usize]);
        let whole = (order.len() == 1).then(|| parts[order[0] as usize].clone());
        self.nodes.push(HullNode { ranks: ranks.clone(), children: None, whole });
        if order.len() > 1 {
            let bounds = |part: &u32| parts[*part as usize].bounds;
            let sort = |order: &mut [u32], axis: usize| {
                order.sort_by(|a, b| bounds(a).centre()[axis].total_cmp(&bounds(b).centre()[axis]));
            };
            let splits = [0, 1, 2].map(|axis| {
                sort(order, axis);
                (
                    best_split(&Vec::from_iter(order.iter().map(|part| spreads[*part as usize]))),
                    axis,
                )
            });
            let ((_, cut), axis) =
                splits.into_iter().min_by(|a, b| a.0.0.total_cmp(&b.0.0)).unwrap_or_default();
            sort(order, axis);
            let middle = ranks.start + cut as u32;
            self.nodes[number].children = Some([
                self.build(ranks.start..middle, spreads),
                self.build(middle..ranks.end, spreads),
            ]);
        }
        number as u32
    }

    /// Works out the hull round each node ahead of time, so that merging pays only for broken edges.
    pub(crate) fn with_node_hulls(mut self) -> Self {
        // Children come after their parents.
        for number in (0..self.nodes.len()).rev() {
            if let Some(children) = self.nodes[number].children {
                let halves = Vec::from_iter(
                    children.iter().flat_map(|child| &self.nodes[*child as usize].whole),
                );
                self.nodes[number].whole = (halves.len() == 2).then(|| enclose(&halves)).flatten();
            }
        }
        self
    }

    pub(crate) fn parts(&self) -> &[Arc<Convex>] {
        &self.parts
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let root = self.nodes[ROOT as usize].whole.as_ref();
        root.map_or_else(|| self.parts.iter().map(|part| part.bounds).collect(), |root| root.bounds)
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn parts_under(&self, node: u32) -> &[u32] {
        let ranks = &self.nodes[node as usize].ranks;
        &self.order[ranks.start as usize..ranks.end as usize]
    }

    fn ranks_of(&self, parts: &[u32]) -> Vec<u32> {
        let mut ranks = Vec::from_iter(parts.iter().map(|part| self.ranks[*part as usize]));
        ranks.sort_unstable();
        ranks
    }

    /// The fewest nodes that hold just these parts, none with more than `most`.
    pub(crate) fn cover(&self, parts: &[u32], most: usize) -> Vec<u32> {
        let mut nodes = Vec::new();
        self.descend(ROOT, &self.ranks_of(parts), &mut |node, ranks| {
            let fits = ranks.len() == self.parts_under(node).len() && ranks.len() <= most;
            nodes.extend(fits.then_some(node));
            fits
        });
        nodes
    }

    /// Offers `take` each node that has some of `ranks`, and looks no further under those that it takes.
    fn descend(&self, node: u32, ranks: &[u32], take: &mut dyn FnMut(u32, &[u32]) -> bool) {
        if ranks.is_empty() {
            return;
        }
        let Some([left, right]) = self.nodes[node as usize].children else {
            take(node, ranks);
            return;
        };
        let middle = self.nodes[right as usize].ranks.start;
        let (before, after) = ranks.split_at(ranks.partition_point(|rank| *rank < middle));
        if before.is_empty() || after.is_empty() || !take(node, ranks) {
            self.descend(left, before, take);
            self.descend(right, after, take);
        }
    }

    /// Hulls round these parts. The empty space in each, spread over its surface, is no deeper than
    /// `error` times the diagonal of the box round them all.
    ///
    /// A new hull takes its number of points from `effort`. Without that, only ready ones are used.
    pub(crate) fn merge(&self, parts: &[u32], error: f64, effort: &mut usize) -> Vec<Arc<Convex>> {
        let whole = Bounds::from_iter(parts.iter().map(|part| self.parts[*part as usize].bounds));
        let (depth, mut merged) = (error * whole.size().length(), Vec::new());
        self.descend(ROOT, &self.ranks_of(parts), &mut |node, ranks| {
            let own = |rank: &u32| self.parts[self.order[*rank as usize] as usize].hull_volume;
            let filled = (1.0 + 1e-6) * ranks.iter().map(own).sum::<f64>();
            let is_close = |hull: &ConvexHull, volume| volume - filled <= depth * hull.area();
            let hull = match self.ready(node, ranks)[..] {
                [only] => Some(only.clone()),
                ref several => enclose_within(several, is_close, effort),
            };
            hull.filter(|own| ranks.len() == 1 || is_close(&own.hull, own.hull_volume))
                .map(|own| merged.push(own))
                .is_some()
        });
        merged
    }

    /// The fewest ready hulls that are round just `ranks`.
    fn ready(&self, node: u32, ranks: &[u32]) -> Vec<&Arc<Convex>> {
        let mut hulls = Vec::new();
        self.descend(node, ranks, &mut |node, ranks| {
            let node = &self.nodes[node as usize];
            let whole = node.whole.as_ref().filter(|_| ranks.len() == node.ranks.len());
            whole.map(|whole| hulls.push(whole)).is_some()
        });
        hulls
    }
}

/// The first and second moments of some corners, from which follows the ellipsoid that they fill.
#[derive(Clone, Copy)]
struct Spread {
    count: f64,
    sum: DVec3,
    products: DMat3,
}

impl Spread {
    const NONE: Self = Self { count: 0.0, sum: DVec3::ZERO, products: DMat3::ZERO };

    fn of(part: &Convex) -> Self {
        let corner = |at: &DVec3| Self { count: 1.0, sum: *at, products: outer(*at) };
        part.hull.points().iter().map(corner).fold(Self::NONE, Self::with)
    }

    fn with(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            products: self.products + other.products,
        }
    }

    /// Unlike a box's, it is small for a flat roof at any pitch.
    fn volume(self) -> f64 {
        let covariance = self.products / self.count - outer(self.sum / self.count);
        // The margin makes a long, thin shape cost more than a stout one.
        let margin = 1e-4 * (covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z);
        (covariance + DMat3::IDENTITY * margin).determinant().max(0.0).sqrt()
    }
}

/// The cost of the best place to cut a row of parts, and that place.
fn best_split(row: &[Spread]) -> (f64, usize) {
    let grow = |all: &mut Spread, next: &Spread| {
        *all = all.with(*next);
        Some(all.volume())
    };
    let before = Vec::from_iter(row.iter().scan(Spread::NONE, grow));
    let after = Vec::from_iter(row.iter().rev().scan(Spread::NONE, grow));
    let count = row.len();
    let cost = |cut: usize| {
        let imbalance = (2 * cut).abs_diff(count) as f64 / count as f64;
        ((before[cut - 1] + after[count - cut - 1]) * (1.0 + 0.2 * imbalance), cut)
    };
    // Each side gets a share, which bounds the tree's depth.
    let least = (count / 16).max(1);
    (least..=count - least).map(cost).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}

fn corners(parts: &[&Arc<Convex>]) -> Vec<DVec3> {
    parts.iter().flat_map(|part| part.hull.points()).copied().collect()
}

fn enclose(parts: &[&Arc<Convex>]) -> Option<Arc<Convex>> {
    let hull = ConvexHull::new(corners(parts)).ok()?;
    Some(Convex::new(hull, parts.iter().map(|part| part.volume).sum()).into())
}

fn enclose_within(
    parts: &[&Arc<Convex>],
    is_close: impl Fn(&ConvexHull, f64) -> bool,
    effort: &mut usize,
) -> Option<Arc<Convex>> {
    /// What an attempt costs however few points it has.
    const OVERHEAD: usize = 40;
    *effort = effort.checked_sub(OVERHEAD)?;
    // The hull of a few extreme points lies within the whole one, and most attempts fail on that.
    let diagonals = (0..8)
        .map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 })));
    let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let points = corners(parts);
    let inner = ConvexHull::new(extremes(&points, diagonals.chain(axes)));
    if inner.is_ok_and(|inner| !is_close(&inner, inner.mass().volume)) {
        return None;
    }
    *effort = effort.checked_sub(points.len())?;
    enclose(parts)
}

/// A few hulls round `hulls`. The mean gap within each is at most `error` times the size of them all.
pub fn merge_hulls(hulls: &[ConvexHull], error: f64) -> Result<Vec<ConvexHull>> {
    check_range("error", error, 0.0..=1e6)?;
    let parts = hulls.iter().map(|hull| Arc::new(Convex::new(hull.clone(), 0.0)));
    let (tree, all) = (HullTree::new(parts.collect()), Vec::from_iter(0..hulls.len() as u32));
    let mut effort = usize::MAX;
    Ok(tree.merge(&all, error, &mut effort).iter().map(|merged| merged.hull.clone()).collect())
}
