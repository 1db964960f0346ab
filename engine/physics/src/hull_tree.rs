//! A bounding volume hierarchy (BVH) over convex parts, by which a few hulls stand in for many.
//!
//! Merging goes from the top down. One hull is put round the chosen parts under a node, and is taken
//! if it has little empty space. Otherwise the node's two children are tried.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::Bounds;

use crate::hull::ConvexHull;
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
        tree.build(0..tree.parts.len() as u32);
        for (part, rank) in tree.order.iter().zip(0..) {
            tree.ranks[*part as usize] = rank;
        }
        tree
    }

    /// Splits where the two sides' boxes hold the least volume, which tells walls apart.
    fn build(&mut self, ranks: Range<u32>) -> u32 {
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
                (best_split(&Vec::from_iter(order.iter().map(bounds))), axis)
            });
            let ((_, cut), axis) =
                splits.into_iter().min_by(|a, b| a.0.0.total_cmp(&b.0.0)).unwrap_or_default();
            sort(order, axis);
            let middle = ranks.start + cut as u32;
            self.nodes[number].children =
                Some([self.build(ranks.start..middle), self.build(middle..ranks.end)]);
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

    /// Hulls round these parts, each with at most `1 + error` times the volume of its parts' own.
    /// A new hull takes its number of points from `effort`. Without that, only ready ones are used.
    pub(crate) fn merge(&self, parts: &[u32], error: f64, effort: &mut usize) -> Vec<Arc<Convex>> {
        let mut merged = Vec::new();
        self.descend(ROOT, &self.ranks_of(parts), &mut |node, ranks| {
            let own = |rank: &u32| self.parts[self.order[*rank as usize] as usize].hull_volume;
            let allowed = (1.0 + error + 1e-6) * ranks.iter().map(own).sum::<f64>();
            let hull = match self.ready(node, ranks)[..] {
                [only] => Some(only.clone()),
                ref several => enclose_within(several, allowed, effort),
            };
            hull.filter(|hull| hull.hull_volume <= allowed).map(|hull| merged.push(hull)).is_some()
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

/// The cost of the best place to cut a row of boxes, and that place.
fn best_split(boxes: &[Bounds]) -> (f64, usize) {
    let grow = |all: &mut Bounds, next: &Bounds| {
        *all = all.union(*next);
        // The margin makes a long, thin box cost more than a stout one.
        Some((all.size() + 0.02 * all.size().max_element()).element_product())
    };
    let before = Vec::from_iter(boxes.iter().scan(Bounds::EMPTY, grow));
    let after = Vec::from_iter(boxes.iter().rev().scan(Bounds::EMPTY, grow));
    let count = boxes.len();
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

fn enclose_within(parts: &[&Arc<Convex>], allowed: f64, effort: &mut usize) -> Option<Arc<Convex>> {
    /// What an attempt costs however few points it has.
    const OVERHEAD: usize = 40;
    *effort = effort.checked_sub(OVERHEAD)?;
    // The hull of a few extreme points lies within the whole one, and most attempts fail on that.
    let diagonals = (0..8)
        .map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 })));
    let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let points = corners(parts);
    let inner = ConvexHull::new(extremes(&points, diagonals.chain(axes)));
    if inner.is_ok_and(|inner| inner.mass().volume > allowed) {
        return None;
    }
    *effort = effort.checked_sub(points.len())?;
    enclose(parts)
}

/// A few hulls round `hulls`. Each has at most `1 + error` times the volume of those within it.
pub fn merge_hulls(hulls: &[ConvexHull], error: f64) -> Result<Vec<ConvexHull>> {
    check_range("error", error, 0.0..=1e6)?;
    let parts = hulls.iter().map(|hull| Arc::new(Convex::new(hull.clone(), 0.0)));
    let (tree, all) = (HullTree::new(parts.collect()), Vec::from_iter(0..hulls.len() as u32));
    let mut effort = usize::MAX;
    Ok(tree.merge(&all, error, &mut effort).iter().map(|merged| merged.hull.clone()).collect())
}
