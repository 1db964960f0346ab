//! Choosing the units that should be in memory.
//!
//! It starts from each tree's coarsest proxies and refines the nearest node first, for as long as
//! the budget lasts. Whatever it cannot afford is still covered by a coarser proxy.
//!
//! Before that the nearest cells take up to half the budget, and the very nearest most of it. Under a
//! small budget, the proxies on the way down to them would otherwise leave nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::Streamer;
use super::atlas::{Atlas, Kind, Node, Unit, UnitId};
use super::interest::Interest;
use crate::bounds::Bounds;

/// A layer's content is loaded from this many times outside its range of distances.
const LAYER_LEAD: f64 = 1.25;
/// A tier serves while its error is within this many pixels.
const TIER_PIXELS: f64 = 0.7;

#[derive(Default)]
pub(super) struct Plan {
    /// The most urgent first, and each after the assets that it needs.
    pub order: Vec<UnitId>,
    pub wanted: FxHashSet<UnitId>,
    /// Proxies that are done without, as their parent hides a cell that is too near to give up.
    pub forgone: FxHashSet<UnitId>,
    /// Something that is wanted does not fit.
    pub is_limited: bool,
    bytes: u64,
    objects: u64,
}

impl Plan {
    fn with_room(units: usize) -> Self {
        let wanted = FxHashSet::with_capacity_and_hasher(units, Default::default());
        Self { order: Vec::with_capacity(units), wanted, ..Self::default() }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    /// With the interests that want more than its proxy.
    Refine { node: u32, interests: Vec<usize> },
    /// From this coarsest tier to that one, or as near as fits.
    Sharpen { asset: UnitId, tier: UnitId },
}

struct Planner<'a> {
    streamer: &'a Streamer,
    atlas: &'a Atlas,
    interests: &'a [Interest],
    /// With nobody drawing, proxies are of no use.
    is_drawn: bool,
    /// It is taking the nearest cells, ahead of all else.
    is_first_pass: bool,
    /// The nodes above the cells that were taken first, by tree, level and place.
    promised: FxHashSet<(u32, u32, IVec2)>,
    /// By centimetres from the nearest interest.
    queue: BinaryHeap<Reverse<(i64, Step)>>,
    /// A cell has not fitted, so none that is further may take its room.
    is_full: bool,
    plan: Plan,
}

pub(super) fn plan(streamer: &Streamer, interests: &[Interest]) -> Plan {
    let atlas = &streamer.catalogue.atlas;
    let planner = |interests| Planner {
        streamer,
        atlas,
        interests,
        is_drawn: false,
        is_first_pass: false,
        promised: FxHashSet::default(),
        queue: BinaryHeap::new(),
        is_full: false,
        plan: Plan::with_room(streamer.plan.order.len()),
    };
    if interests.iter().all(|interest| interest.sight.is_none()) {
        return planner(interests).run();
    }
    if !streamer.plan.is_limited {
        // While everything fits, the order of taking it makes no difference.
        let plan = Planner { is_drawn: true, ..planner(interests) }.run();
        if !plan.is_limited {
            return plan;
        }
    }
    let rings = Vec::from_iter(interests.iter().map(|interest| interest.ring()));
    let plan = Planner { is_first_pass: true, ..planner(&rings) }.run();
    let cells =
        plan.order.iter().filter_map(|id| atlas.unit(*id).node).map(|node| atlas.node(node));
    let line = |cell: &Node| {
        let Node { tree, place, .. } = *cell;
        let top = atlas.node(atlas.trees[tree as usize].roots.start).level;
        (0..=top).map(move |level| (tree, level, place >> level))
    };
    Planner { is_drawn: true, promised: cells.flat_map(line).collect(), plan, ..planner(interests) }
        .run()
}

impl Planner<'_> {
    fn run(mut self) -> Plan {
        let (atlas, interests, mut roots) = (self.atlas, self.interests, Vec::new());
        for tree in &atlas.trees {
            let shows_for = |index: &usize| {
                [1.0, LAYER_LEAD, LAYER_LEAD.recip()].iter().any(|lead| {
                    tree.condition.holds(&self.streamer.layers, interests[*index].distance * lead)
                })
            };
            let interested: Vec<_> = (0..interests.len()).filter(shows_for).collect();
            for root in tree.roots.clone() {
                let gap = self.gap(atlas.node(root), &interested);
                roots.extend(gap.map(|gap| (gap as i64, root, interested.clone())));
            }
        }
        roots.sort_unstable();
        for (_, root, interested) in roots {
            self.open(atlas.node(root), root..root + 1, &interested);
        }
        while let Some(Reverse((_, step))) = self.queue.pop() {
            match step {
                Step::Refine { node, interests } => self.refine(atlas.node(node), &interests),
                Step::Sharpen { asset, tier } => self.sharpen(asset, tier),
            }
        }
        self.plan
    }

    fn gap(&self, node: &Node, interests: &[usize]) -> Option<f64> {
        interests.iter().map(|index| self.interests[*index].gap(node.bounds)).reduce(f64::min)
    }

    /// How much nearer a unit counts for being held already.
    fn slack(&self, unit: UnitId) -> f64 {
        self.streamer.rules.margin * f64::from(self.streamer.slots.contains_key(&unit))
    }

    fn push(&mut self, metres: f64, step: Step) {
        self.queue.push(Reverse(((metres * 100.0) as i64, step)));
    }

    fn consider(&mut self, index: u32, interests: &[usize]) {
        let (node, rules) = (self.atlas.node(index), &self.streamer.rules);
        self.consider_tiers(node, node.summary, interests);
        let slack = match node.cell {
            Some(cell) => self.slack(cell),
            None if self.is_drawn => self.slack(self.atlas.node(node.children.start).summary),
            None => rules.margin,
        };
        let wants_more = |index: &usize| self.interests[*index].wants_more_than(node, rules, slack);
        let interests: Vec<_> = interests.iter().copied().filter(wants_more).collect();
        if let Some(gap) = self.gap(node, &interests) {
            self.push(gap - slack, Step::Refine { node: index, interests });
        }
    }

    fn refine(&mut self, node: &Node, interests: &[usize]) {
        let Some(cell) = node.cell else {
            return self.open(node, node.children.clone(), interests);
        };
        if self.is_full && !self.plan.wanted.contains(&cell) || !self.streamer.is_readable(cell) {
            return;
        }
        if self.take(&[cell]) {
            self.consider_tiers(node, cell, interests);
        } else {
            // One that could never fit does not hold up the rest.
            let (rules, unit) = (&self.streamer.rules, self.atlas.unit(cell));
            let assets: u64 = unit.needs.iter().map(|need| self.atlas.unit(*need).bytes).sum();
            self.is_full =
                unit.bytes + assets <= rules.budget && u64::from(unit.objects) <= rules.max_objects;
        }
    }

    /// Finer tiers come after the cells of the ring.
    fn consider_tiers(&mut self, node: &Node, unit: UnitId, interests: &[usize]) {
        let is_due = !self.is_first_pass && self.plan.wanted.contains(&unit);
        let Some(content) = self.streamer.content(unit).filter(|_| is_due) else { return };
        for ((bounds, scale), asset) in content.uses.iter().zip(&self.atlas.unit(unit).needs) {
            let bounds = &match self.atlas.unit(*asset) {
                Unit { finer: None, .. } => continue,
                Unit { kind: Kind::Model, .. } => *bounds,
                _ if self.is_drawn => {
                    Bounds::over(bounds.area(), [node.bounds.min.y, node.bounds.max.y])
                }
                _ => continue,
            };
            let near = || interests.iter().map(|index| &self.interests[*index]);
            let tolerance = |slack| {
                let counted = near().filter(|interest| interest.sight.is_some() == self.is_drawn);
                let pixels = counted.map(|interest| interest.pixel_at(*bounds, slack));
                TIER_PIXELS * pixels.fold(f64::INFINITY, f64::min)
            };
            let serves = |tier: &UnitId| {
                let unit = self.atlas.unit(*tier);
                unit.finer.is_none_or(|finer| {
                    f64::from(unit.error) * scale <= tolerance(self.slack(finer))
                })
            };
            let tier = self.atlas.tiers(*asset).find(serves);
            if let Some(tier) = tier.filter(|tier| tier != asset) {
                let gap = near().map(|interest| interest.gap(*bounds)).fold(f64::MAX, f64::min);
                let metres = self.streamer.rules.radius + gap - self.slack(tier);
                self.push(metres, Step::Sharpen { asset: *asset, tier });
            }
        }
    }

    fn sharpen(&mut self, asset: UnitId, wanted: UnitId) {
        let tiers: Vec<_> = self.atlas.tiers(asset).collect();
        let mut is_fine_enough = false;
        // From the finest down: one that is planned already serves, if it is no coarser.
        for tier in tiers.into_iter().rev() {
            is_fine_enough |= tier == wanted;
            if self.plan.wanted.contains(&tier)
                || is_fine_enough && self.streamer.is_readable(tier) && self.take(&[tier])
            {
                return;
            }
        }
    }

    /// Takes the summaries of `nodes`, which replace `above` or are that root, and considers each.
    fn open(&mut self, above: &Node, nodes: std::ops::Range<u32>, interests: &[usize]) {
        let summaries = nodes.clone().map(|index| self.atlas.node(index).summary);
        let summaries =
            Vec::from_iter(summaries.filter(|id| self.is_drawn && self.streamer.is_readable(*id)));
        if !self.take(&summaries) {
            if !self.promised.contains(&(above.tree, above.level, above.place)) {
                return;
            }
            for summary in summaries {
                if !self.take(&[summary]) {
                    self.plan.forgone.insert(summary);
                }
            }
        }
        nodes.for_each(|node| self.consider(node, interests));
    }

    /// Takes all of `units` with their assets, or none if they do not fit.
    fn take(&mut self, units: &[UnitId]) -> bool {
        let (plan, rules) = (&mut self.plan, &self.streamer.rules);
        let (count, mut bytes, mut objects) = (plan.order.len(), plan.bytes, plan.objects);
        for id in units.iter().flat_map(|id| self.atlas.unit(*id).needs.iter().chain([id])) {
            if plan.wanted.insert(*id) {
                plan.order.push(*id);
                bytes += self.atlas.unit(*id).bytes;
                objects += u64::from(self.atlas.unit(*id).objects);
            }
        }
        let eighths = match (self.is_first_pass, count) {
            (false, _) => 8,
            (true, 0) => 7,
            (true, _) => 4,
        };
        let fits = bytes <= rules.budget * eighths / 8 && objects <= rules.max_objects;
        if fits {
            (plan.bytes, plan.objects) = (bytes, objects);
        } else {
            plan.is_limited |= !self.is_first_pass;
            plan.order.drain(count..).for_each(|id| _ = plan.wanted.remove(&id));
        }
        fits
    }
}
