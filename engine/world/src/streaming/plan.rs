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
use rainshadow_core::geometry::Bounds;
use rustc_hash::FxHashSet;

use super::Streamer;
use super::index::{CellIndex, HlodNode, Unit, UnitId, UnitKind};
use super::sources::StreamingSource;

/// A layer's content is loaded from this many times outside its range of distances.
const LAYER_LEAD: f64 = 1.25;
/// An LOD serves while its error is within this many pixels.
const LOD_PIXELS: f64 = 0.7;

#[derive(Default)]
pub(super) struct StreamingPlan {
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

impl StreamingPlan {
    fn with_room(units: usize) -> Self {
        let wanted = FxHashSet::with_capacity_and_hasher(units, Default::default());
        Self { order: Vec::with_capacity(units), wanted, ..Self::default() }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    /// With the sources that want more than its proxy.
    Refine { node: u32, sources: Vec<usize> },
    /// From this coarsest LOD to that one, or as near as fits.
    Sharpen { asset: UnitId, lod: UnitId },
}

struct Planner<'a> {
    streamer: &'a Streamer,
    index: &'a CellIndex,
    sources: &'a [StreamingSource],
    /// With nobody drawing, proxies are of no use.
    is_drawn: bool,
    /// It is taking the nearest cells, ahead of all else.
    is_first_pass: bool,
    /// The nodes above the cells that were taken first, by tree, level and place.
    promised: FxHashSet<(u32, u32, IVec2)>,
    /// By centimetres from the nearest source.
    queue: BinaryHeap<Reverse<(i64, Step)>>,
    /// A cell has not fitted, so none that is further may take its room.
    is_full: bool,
    plan: StreamingPlan,
}

pub(super) fn plan(streamer: &Streamer, sources: &[StreamingSource]) -> StreamingPlan {
    let index = &streamer.store.index;
    let planner = |sources| Planner {
        streamer,
        index,
        sources,
        is_drawn: false,
        is_first_pass: false,
        promised: FxHashSet::default(),
        queue: BinaryHeap::new(),
        is_full: false,
        plan: StreamingPlan::with_room(streamer.plan.order.len()),
    };
    if sources.iter().all(|source| source.camera.is_none()) {
        return planner(sources).run();
    }
    if !streamer.plan.is_limited {
        // While everything fits, the order of taking it makes no difference.
        let plan = Planner { is_drawn: true, ..planner(sources) }.run();
        if !plan.is_limited {
            return plan;
        }
    }
    let rings = Vec::from_iter(sources.iter().map(|source| source.ring()));
    let plan = Planner { is_first_pass: true, ..planner(&rings) }.run();
    let cells =
        plan.order.iter().filter_map(|id| index.unit(*id).node).map(|node| index.node(node));
    let line = |cell: &HlodNode| {
        let HlodNode { tree, place, .. } = *cell;
        let top = index.node(index.trees[tree as usize].roots.start).level;
        (0..=top).map(move |level| (tree, level, place >> level))
    };
    Planner { is_drawn: true, promised: cells.flat_map(line).collect(), plan, ..planner(sources) }
        .run()
}

impl Planner<'_> {
    fn run(mut self) -> StreamingPlan {
        let (index, sources, mut roots) = (self.index, self.sources, Vec::new());
        for tree in &index.trees {
            let shows_for = |index: &usize| {
                [1.0, LAYER_LEAD, LAYER_LEAD.recip()].iter().any(|lead| {
                    tree.condition.holds(&self.streamer.layers, sources[*index].distance * lead)
                })
            };
            let interested: Vec<_> = (0..sources.len()).filter(shows_for).collect();
            for root in tree.roots.clone() {
                let gap = self.gap(index.node(root), &interested);
                roots.extend(gap.map(|gap| (gap as i64, root, interested.clone())));
            }
        }
        roots.sort_unstable();
        for (_, root, interested) in roots {
            self.open(index.node(root), root..root + 1, &interested);
        }
        while let Some(Reverse((_, step))) = self.queue.pop() {
            match step {
                Step::Refine { node, sources } => self.refine(index.node(node), &sources),
                Step::Sharpen { asset, lod } => self.sharpen(asset, lod),
            }
        }
        self.plan
    }

    fn gap(&self, node: &HlodNode, sources: &[usize]) -> Option<f64> {
        sources.iter().map(|index| self.sources[*index].gap(node.bounds)).reduce(f64::min)
    }

    /// How much nearer a unit counts for being held already.
    fn slack(&self, unit: UnitId) -> f64 {
        self.streamer.rules.margin * f64::from(self.streamer.slots.contains_key(&unit))
    }

    fn push(&mut self, metres: f64, step: Step) {
        self.queue.push(Reverse(((metres * 100.0) as i64, step)));
    }

    fn consider(&mut self, index: u32, sources: &[usize]) {
        let (node, rules) = (self.index.node(index), &self.streamer.rules);
        self.consider_lods(node, node.hlod, sources);
        let slack = match node.cell {
            Some(cell) => self.slack(cell),
            None if self.is_drawn => self.slack(self.index.node(node.children.start).hlod),
            None => rules.margin,
        };
        let wants_more = |index: &usize| self.sources[*index].wants_more_than(node, rules, slack);
        let sources: Vec<_> = sources.iter().copied().filter(wants_more).collect();
        if let Some(gap) = self.gap(node, &sources) {
            self.push(gap - slack, Step::Refine { node: index, sources });
        }
    }

    fn refine(&mut self, node: &HlodNode, sources: &[usize]) {
        let Some(cell) = node.cell else {
            return self.open(node, node.children.clone(), sources);
        };
        if self.is_full && !self.plan.wanted.contains(&cell) || !self.streamer.is_readable(cell) {
            return;
        }
        if self.take(&[cell]) {
            self.consider_lods(node, cell, sources);
        } else {
            // One that could never fit does not hold up the rest.
            let (rules, unit) = (&self.streamer.rules, self.index.unit(cell));
            let assets: u64 = unit.needs.iter().map(|need| self.index.unit(*need).bytes).sum();
            self.is_full =
                unit.bytes + assets <= rules.budget && u64::from(unit.objects) <= rules.max_objects;
        }
    }

    /// Finer LODs come after the cells of the ring.
    fn consider_lods(&mut self, node: &HlodNode, unit: UnitId, sources: &[usize]) {
        let is_due = !self.is_first_pass && self.plan.wanted.contains(&unit);
        let Some(content) = self.streamer.content(unit).filter(|_| is_due) else { return };
        for ((bounds, scale), asset) in content.uses.iter().zip(&self.index.unit(unit).needs) {
            let bounds = &match self.index.unit(*asset) {
                Unit { finer: None, .. } => continue,
                Unit { kind: UnitKind::Model, .. } => *bounds,
                _ if self.is_drawn => {
                    Bounds::over(bounds.area(), [node.bounds.min.y, node.bounds.max.y])
                }
                _ => continue,
            };
            let near = || sources.iter().map(|index| &self.sources[*index]);
            let tolerance = |slack| {
                let counted = near().filter(|source| source.camera.is_some() == self.is_drawn);
                let pixels = counted.map(|source| source.pixel_at(*bounds, slack));
                LOD_PIXELS * pixels.fold(f64::INFINITY, f64::min)
            };
            let serves = |lod: &UnitId| {
                let unit = self.index.unit(*lod);
                unit.finer.is_none_or(|finer| {
                    f64::from(unit.error) * scale <= tolerance(self.slack(finer))
                })
            };
            let lod = self.index.lods(*asset).find(serves);
            if let Some(lod) = lod.filter(|lod| lod != asset) {
                let gap = near().map(|source| source.gap(*bounds)).fold(f64::MAX, f64::min);
                let metres = self.streamer.rules.radius + gap - self.slack(lod);
                self.push(metres, Step::Sharpen { asset: *asset, lod });
            }
        }
    }

    fn sharpen(&mut self, asset: UnitId, wanted: UnitId) {
        let lods: Vec<_> = self.index.lods(asset).collect();
        let mut is_fine_enough = false;
        // From the finest down: one that is planned already serves, if it is no coarser.
        for lod in lods.into_iter().rev() {
            is_fine_enough |= lod == wanted;
            if self.plan.wanted.contains(&lod)
                || is_fine_enough && self.streamer.is_readable(lod) && self.take(&[lod])
            {
                return;
            }
        }
    }

    /// Takes the HLODs of `nodes`, which replace `above` or are that root, and considers each.
    fn open(&mut self, above: &HlodNode, nodes: std::ops::Range<u32>, sources: &[usize]) {
        let hlods = nodes.clone().map(|index| self.index.node(index).hlod);
        let hlods =
            Vec::from_iter(hlods.filter(|id| self.is_drawn && self.streamer.is_readable(*id)));
        if !self.take(&hlods) {
            if !self.promised.contains(&(above.tree, above.level, above.place)) {
                return;
            }
            for hlod in hlods {
                if !self.take(&[hlod]) {
                    self.plan.forgone.insert(hlod);
                }
            }
        }
        nodes.for_each(|node| self.consider(node, sources));
    }

    /// Takes all of `units` with their assets, or none if they do not fit.
    fn take(&mut self, units: &[UnitId]) -> bool {
        let (plan, rules) = (&mut self.plan, &self.streamer.rules);
        let (count, mut bytes, mut objects) = (plan.order.len(), plan.bytes, plan.objects);
        for id in units.iter().flat_map(|id| self.index.unit(*id).needs.iter().chain([id])) {
            if plan.wanted.insert(*id) {
                plan.order.push(*id);
                bytes += self.index.unit(*id).bytes;
                objects += u64::from(self.index.unit(*id).objects);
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
