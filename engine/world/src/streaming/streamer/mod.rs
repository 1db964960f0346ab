//! Bringing what is in memory towards the plan, without ever passing the budget.

mod adoption;
mod events;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use rainshadow_core::change_log::ChangeLog;
use rustc_hash::FxHashMap;

use super::assets::Asset;
use super::index::{CellIndex, HlodTree, UnitId, UnitKind};
use super::loader::{Arrival, Background, Job, Loader};
use super::plan::{StreamingPlan, plan};
use super::sources::{PrefetchRequest, StreamingCamera, StreamingSource};
use super::store::{Backing, Payload};
use super::taken::TakenObjects;
use super::{CellContent, CellId, CellStore, DataLayer, StreamingRules, StreamingStats};
use crate::registry::Registry;
use crate::tasks::without_waiting;
use crate::terrain::{Change, ChangeKind, Terrain};

/// More would only delay what a change of course asks for.
const MAX_READS: usize = 32;
/// A failed read waits a second, then twice as long each time, for up to this many doublings.
const MAX_BACKOFF: u32 = 6;

pub(super) struct Slot {
    /// Absent while it is being read.
    pub payload: Option<Payload>,
    /// How many other slots need it.
    users: u32,
    pub unwanted_since: Option<Duration>,
    /// Its content is here, and its tree is shown.
    pub is_shown: bool,
}

pub(super) struct Failure {
    attempts: u32,
    retry_at: Duration,
    /// Until the host has been told.
    message: Option<String>,
}

pub(crate) struct Streamer {
    pub(crate) store: Arc<CellStore>,
    pub(crate) rules: StreamingRules,
    pub(crate) layers: Arc<Vec<DataLayer>>,
    pub(crate) registry: Arc<Registry>,
    pub(super) loader: Box<dyn Loader>,
    pub(super) slots: FxHashMap<UnitId, Slot>,
    pub(crate) taken: TakenObjects,
    pub(super) failures: BTreeMap<UnitId, Failure>,
    pub(super) plan: StreamingPlan,
    /// For each tree, whether it shows for anyone.
    pub(super) active_trees: Vec<bool>,
    /// The same for the oldest view, if there is one. Views share the ground's pages, so decals can
    /// follow the distance of only one.
    pub(super) shown_trees: Vec<bool>,
    /// LODs of textures that have come or gone since the last update.
    retextured: Vec<UnitId>,
    /// A renderer has been updating it since the last advance, and is likely to again.
    is_being_drawn: bool,
    reads_under_way: usize,
    clock: Duration,

    pub(super) viewers: Vec<StreamingSource>,
    /// Each lasts as long as its view, if that keeps drawing. The time is when it last did.
    cameras: Vec<(Weak<()>, StreamingCamera, Duration)>,
    prefetches: Vec<Weak<PrefetchRequest>>,
    reported: BTreeSet<CellId>,
    has_told_of_limit: bool,
    /// Where decals have come and gone.
    pub changes: ChangeLog<Change, 1024>,
    /// Rises when the world's files are read again.
    pub edition: u64,
    /// The time spent in updates since the renderer last took it.
    pub spent: Duration,
    pub stats: StreamingStats,
}

impl Streamer {
    pub(crate) fn new(
        store: Arc<CellStore>,
        rules: StreamingRules,
        layers: Vec<DataLayer>,
        registry: Arc<Registry>,
    ) -> Self {
        Self {
            active_trees: vec![false; store.index.trees.len()],
            shown_trees: vec![false; store.index.trees.len()],
            retextured: Vec::new(),
            is_being_drawn: false,
            stats: StreamingStats { bytes_budget: rules.budget, ..Default::default() },
            store,
            rules,
            layers: layers.into(),
            registry,
            loader: Box::new(Background::new()),
            slots: FxHashMap::default(),
            taken: TakenObjects::default(),
            failures: BTreeMap::new(),
            plan: StreamingPlan::default(),
            reads_under_way: 0,
            clock: Duration::ZERO,
            viewers: Vec::new(),
            cameras: Vec::new(),
            prefetches: Vec::new(),
            reported: BTreeSet::new(),
            has_told_of_limit: false,
            changes: ChangeLog::default(),
            edition: 0,
            spent: Duration::ZERO,
        }
    }

    pub(crate) fn empty() -> Self {
        let rules = StreamingRules::default();
        let store = CellStore::new(CellIndex::new(rules.grid), Backing::Memory(Vec::new()));
        Self::new(store.into(), rules, Vec::new(), Arc::default())
    }

    pub fn frame_time(&self) -> Duration {
        self.rules.frame_time
    }

    /// It never waits.
    pub fn update(&mut self, terrain: &Terrain) {
        profiling::function_scope!();
        let begun = Instant::now();
        // Taking one costs a few pointers, and there are at most `MAX_READS`.
        while let Some(arrival) = self.loader.take(false) {
            self.admit(arrival);
        }
        let sources = without_waiting(|| self.sources(terrain));
        self.plan = plan(self, &sources);
        for (index, HlodTree { condition, .. }) in self.store.index.trees.iter().enumerate() {
            let holds = |distance| condition.holds(&self.layers, distance);
            self.active_trees[index] = sources.iter().any(|source| holds(source.distance));
            self.shown_trees[index] = self
                .cameras
                .first()
                .map_or(self.active_trees[index], |(_, camera, _)| holds(camera.distance));
        }

        let mut freed = Vec::new();
        let mut spare = self.age(&mut freed);
        self.start_reads(&mut spare, &mut freed);
        self.loader.flush();
        if !freed.is_empty() {
            self.loader.free(freed);
        }
        self.log_decals();
        self.leave_out_taken();
        self.stats.is_limited = self.plan.is_limited;
        if self.plan.is_limited && !std::mem::replace(&mut self.has_told_of_limit, true) {
            log::info!("the limits of `[streaming]` are reached, so some things are drawn coarser");
        }
        self.stats.failed = self.failures.len() as u64;
        self.stats.is_settled = self.plan.order.iter().all(|id| self.payload(*id).is_some());
        for request in self.prefetches().filter(|request| !request.is_ready.load(Ordering::Relaxed))
        {
            let own = plan(self, &[without_waiting(|| self.source_of(&request, terrain))]).order;
            let is_here =
                |id: &UnitId| self.payload(*id).is_some() || !self.plan.wanted.contains(id);
            let is_loaded = own.iter().all(is_here);
            request.is_loaded.store(is_loaded, Ordering::Relaxed);
            request.is_ready.store(is_loaded && self.cameras.is_empty(), Ordering::Relaxed);
        }
        self.spent += begun.elapsed();
    }

    /// Updates until nothing that is wanted is missing.
    pub fn wait(&mut self, terrain: &Terrain) {
        let spent = self.spent;
        self.update(terrain);
        while !self.stats.is_settled {
            while self.reads_under_way > 0
                && let Some(arrival) = self.loader.take(true)
            {
                self.admit(arrival);
            }
            self.update(terrain);
        }
        self.spent = spent;
    }

    fn admit(&mut self, (id, outcome): Arrival) {
        self.reads_under_way -= 1;
        match outcome {
            Ok(payload) => {
                self.failures.remove(&id);
                self.fill(id, payload);
            }
            Err(error) => {
                self.remove(id);
                let failure = self.failures.entry(id).or_insert_with(|| {
                    let message = format!("{error}; it holds {}", self.store.index.describe(id));
                    // A server that has gone is one warning, and not one for each cell.
                    if !self.store.is_cut_off() {
                        log::warn!("{message}");
                    }
                    Failure { attempts: 0, retry_at: Duration::ZERO, message: Some(message) }
                });
                let wait = Duration::from_secs(1 << failure.attempts.min(MAX_BACKOFF));
                (failure.retry_at, failure.attempts) = (self.clock + wait, failure.attempts + 1);
            }
        }
    }

    /// Frees what has been unwanted for long enough. Returns the rest of it, the oldest last.
    fn age(&mut self, freed: &mut Vec<Payload>) -> Vec<UnitId> {
        let mut spare = Vec::new();
        for (id, slot) in &mut self.slots {
            slot.unwanted_since =
                slot.unwanted_since.or(Some(self.clock)).filter(|_| !self.plan.wanted.contains(id));
            if let (Some(since), Some(_), 0) = (slot.unwanted_since, &slot.payload, slot.users) {
                spare.push((since, *id));
            }
        }
        spare.sort_unstable_by(|a, b| b.cmp(a));
        while let Some((_, id)) = spare.pop_if(|(since, _)| self.clock - *since >= self.rules.delay)
        {
            freed.extend(self.remove(id));
        }
        spare.into_iter().map(|(_, id)| id).collect()
    }

    fn start_reads(&mut self, spare: &mut Vec<UnitId>, freed: &mut Vec<Payload>) {
        let store = self.store.clone();
        for index in 0..self.plan.order.len() {
            let id = self.plan.order[index];
            if self.slots.contains_key(&id) {
                continue;
            }
            let asset = |need: &UnitId| self.asset(*need).cloned();
            let Some(needs) = store.index.unit(id).needs.iter().map(asset).collect() else {
                continue;
            };
            while !self.has_room_for(id) {
                let Some(victim) = spare.pop() else { return };
                freed.extend(self.remove(victim));
            }
            if self.reads_under_way == MAX_READS {
                return;
            }
            self.reserve(id);
            (self.reads_under_way, self.stats.reads) =
                (self.reads_under_way + 1, self.stats.reads + 1);
            let (store, registry) = (store.clone(), self.registry.clone());
            self.loader.start(Job { store, registry, unit: id, needs });
        }
    }

    fn has_room_for(&self, id: UnitId) -> bool {
        let unit = self.store.index.unit(id);
        self.stats.bytes + unit.bytes <= self.rules.budget
            && self.stats.objects_resident + u64::from(unit.objects) <= self.rules.max_objects
    }

    fn reserve(&mut self, id: UnitId) {
        let unit = self.store.index.unit(id);
        for need in &unit.needs {
            self.slots.entry(*need).and_modify(|slot| slot.users += 1);
        }
        self.slots
            .insert(id, Slot { payload: None, users: 0, unwanted_since: None, is_shown: false });
        self.stats.bytes += unit.bytes;
        self.stats.bytes_peak = self.stats.bytes_peak.max(self.stats.bytes);
        self.stats.objects_resident += u64::from(unit.objects);
    }

    fn fill(&mut self, id: UnitId, payload: Payload) {
        self.slots.entry(id).and_modify(|slot| slot.payload = Some(payload));
        self.count(id, 1);
    }

    fn remove(&mut self, id: UnitId) -> Option<Payload> {
        let (slot, unit) = (self.slots.remove(&id)?, self.store.index.unit(id));
        for need in &unit.needs {
            self.slots.entry(*need).and_modify(|slot| slot.users -= 1);
        }
        self.stats.bytes -= unit.bytes;
        self.stats.objects_resident -= u64::from(unit.objects);
        let payload = slot.payload?;
        self.count(id, -1);
        if let (Payload::Content(content), true) = (&payload, slot.is_shown) {
            content.change.into_iter().for_each(|change| self.changes.add(change));
        }
        Some(payload)
    }

    fn count(&mut self, id: UnitId, step: i64) {
        self.taken.is_stale = true;
        let count = match self.store.index.unit(id).kind {
            UnitKind::Cell => &mut self.stats.cells_resident,
            UnitKind::Hlod => &mut self.stats.proxies_resident,
            UnitKind::Texture => return self.retextured.push(id),
            _ => return,
        };
        *count = count.saturating_add_signed(step);
    }

    /// Logs the ground whose decals have come, gone or changed their textures.
    fn log_decals(&mut self) {
        let (index, retextured) = (&self.store.index, std::mem::take(&mut self.retextured));
        for (id, slot) in &mut self.slots {
            let unit = index.unit(*id);
            let (Some(Payload::Content(content)), Some(node)) = (&slot.payload, unit.node) else {
                continue;
            };
            let is_shown = self.shown_trees[index.node(node).tree as usize];
            if std::mem::replace(&mut slot.is_shown, is_shown) != is_shown {
                content.change.into_iter().for_each(|change| self.changes.add(change));
            } else if is_shown && !retextured.is_empty() {
                for (need, (bounds, size)) in unit.needs.iter().zip(&content.uses) {
                    if index.lods(*need).any(|lod| retextured.contains(&lod)) {
                        let kind = ChangeKind::Decal { size: *size };
                        self.changes.add(Change { area: bounds.area(), kind });
                    }
                }
            }
        }
    }

    /// Neither it nor what it needs is waiting out a failure.
    pub(super) fn is_readable(&self, id: UnitId) -> bool {
        self.failures_of(id).all(|failure| failure.retry_at <= self.clock)
    }

    pub(super) fn failures_of(&self, id: UnitId) -> impl Iterator<Item = &Failure> {
        let needs =
            if self.failures.is_empty() { &[][..] } else { &self.store.index.unit(id).needs };
        needs.iter().copied().chain([id]).filter_map(|id| self.failures.get(&id))
    }

    pub(super) fn payload(&self, id: UnitId) -> Option<&Payload> {
        self.slots.get(&id)?.payload.as_ref()
    }

    pub(super) fn content(&self, id: UnitId) -> Option<&Arc<CellContent>> {
        if let Payload::Content(content) = self.payload(id)? { Some(content) } else { None }
    }

    pub(super) fn asset(&self, id: UnitId) -> Option<&Asset> {
        if let Payload::Asset(asset) = self.payload(id)? { Some(asset) } else { None }
    }
}
