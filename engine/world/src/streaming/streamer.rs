//! Bringing what is in memory towards the plan, without ever passing the budget.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::assets::Asset;
use super::atlas::{Atlas, Kind, UnitId};
use super::interest::{Interest, Sight, Visit};
use super::loader::{Arrival, Background, Job, Loader};
use super::plan::{Plan, plan};
use super::store::{Payload, Store};
use super::{
    Catalogue, Cell, CellEvent, CellId, Content, DataLayer, Decoders, Rules, StreamingStats,
};
use crate::changes::{Change, ChangeLog};
use crate::terrain::Terrain;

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
    /// Its content is here and its layers are on.
    pub is_active: bool,
}

pub(super) struct Failure {
    attempts: u32,
    retry_at: Duration,
    /// Until the host has been told.
    message: Option<String>,
}

pub struct Streamer {
    pub(crate) catalogue: Arc<Catalogue>,
    pub(crate) rules: Rules,
    pub(crate) layers: Vec<DataLayer>,
    kinds: Arc<Decoders>,
    pub(super) loader: Box<dyn Loader>,
    pub(super) slots: BTreeMap<UnitId, Slot>,
    pub(super) failures: BTreeMap<UnitId, Failure>,
    pub(super) plan: Plan,
    /// For each tree, whether it shows for anyone.
    pub(super) active_trees: Vec<bool>,
    reads_under_way: usize,
    clock: Duration,
    viewers: Vec<Interest>,
    /// Each lasts as long as its view, if that keeps drawing. The time is when it last did.
    sights: Vec<(Weak<()>, Sight, Duration)>,
    visits: Vec<Weak<Visit>>,
    told: BTreeSet<CellId>,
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
        catalogue: Arc<Catalogue>,
        rules: Rules,
        layers: Vec<DataLayer>,
        kinds: Arc<Decoders>,
    ) -> Self {
        Self {
            active_trees: vec![false; catalogue.atlas.trees.len()],
            stats: StreamingStats { bytes_budget: rules.budget, ..Default::default() },
            catalogue,
            rules,
            layers,
            kinds,
            loader: Box::new(Background::new()),
            slots: BTreeMap::new(),
            failures: BTreeMap::new(),
            plan: Plan::default(),
            reads_under_way: 0,
            clock: Duration::ZERO,
            viewers: Vec::new(),
            sights: Vec::new(),
            visits: Vec::new(),
            told: BTreeSet::new(),
            has_told_of_limit: false,
            changes: ChangeLog::default(),
            edition: 0,
            spent: Duration::ZERO,
        }
    }

    pub(crate) fn empty() -> Self {
        let rules = Rules::default();
        let catalogue =
            Catalogue { atlas: Atlas::new(rules.grid), store: Store::Memory(Vec::new()) };
        Self::new(catalogue.into(), rules, Vec::new(), Arc::default())
    }

    pub(crate) fn advance(&mut self, step: Duration, viewers: &[DVec3], terrain: &Terrain) {
        self.clock += step;
        let viewer = |(index, position): (usize, &DVec3)| {
            let before = self.viewers.get(index).map_or(*position, |viewer| viewer.position);
            let velocity = (position - before) / step.as_secs_f64().max(1e-9);
            Interest::viewer(*position, velocity, &self.rules, terrain)
        };
        self.viewers = viewers.iter().enumerate().map(viewer).collect();
        self.update(terrain);
    }

    /// Says what the view with this `identity` sees now.
    pub fn look(&mut self, identity: &Arc<()>, sight: Sight) {
        let identity = Arc::downgrade(identity);
        self.sights.retain(|(other, ..)| !other.ptr_eq(&identity));
        self.sights.push((identity, sight, self.clock));
    }

    pub(crate) fn add_visit(&mut self, visit: &Arc<Visit>) {
        self.visits.push(Arc::downgrade(visit));
    }

    pub fn visits(&self) -> impl Iterator<Item = Arc<Visit>> {
        self.visits.iter().filter_map(Weak::upgrade)
    }

    pub fn frame_time(&self) -> Duration {
        self.rules.frame_time
    }

    /// It never waits.
    pub fn update(&mut self, terrain: &Terrain) {
        let begun = Instant::now();
        // Taking one costs a few pointers, and there are at most `MAX_READS`.
        while let Some(arrival) = self.loader.take(false) {
            self.admit(arrival);
        }
        let interests = self.interests(terrain);
        self.plan = plan(self, &interests);
        for (tree, is_active) in self.catalogue.atlas.trees.iter().zip(&mut self.active_trees) {
            *is_active = interests.iter().any(|at| tree.condition.holds(&self.layers, at.distance));
        }

        let mut freed = Vec::new();
        let mut spare = self.age(&mut freed);
        self.start_reads(&mut spare, &mut freed, begun + self.rules.frame_time / 2);
        if !freed.is_empty() {
            self.loader.free(freed);
        }
        self.activate();
        self.stats.is_limited = self.plan.is_limited;
        if self.plan.is_limited && !std::mem::replace(&mut self.has_told_of_limit, true) {
            log::info!("the limits of `[streaming]` are reached, so some things are drawn coarser");
        }
        self.stats.failed = self.failures.len() as u64;
        self.stats.is_settled = self.plan.order.iter().all(|id| self.payload(*id).is_some());
        for visit in self.visits() {
            let is_settled = self.stats.is_settled;
            visit.is_loaded.fetch_or(is_settled, Ordering::Relaxed);
            visit.is_ready.fetch_or(is_settled && self.sights.is_empty(), Ordering::Relaxed);
        }
        self.spent += begun.elapsed();
    }

    /// Updates until nothing that is wanted is missing.
    pub fn wait(&mut self, terrain: &Terrain) {
        let spent = self.spent;
        self.update(terrain);
        while !self.stats.is_settled {
            if let Some(arrival) =
                (self.reads_under_way > 0).then(|| self.loader.take(true)).flatten()
            {
                self.admit(arrival);
            }
            self.update(terrain);
        }
        self.spent = spent;
    }

    fn interests(&mut self, terrain: &Terrain) -> Vec<Interest> {
        let patience = self.rules.delay.max(Duration::from_secs(1));
        self.sights.retain(|(view, _, at)| view.strong_count() > 0 && self.clock - *at <= patience);
        self.visits.retain(|visit| visit.strong_count() > 0);
        let visit = |visit: Arc<Visit>| match self.sights.last() {
            Some((_, Sight { camera, size, .. }, _)) => {
                Interest::seeing(Sight::new(&visit.camera(camera), *size, terrain))
            }
            None => Interest::viewer(visit.position, DVec3::ZERO, &self.rules, terrain),
        };
        let sights = self.sights.iter().map(|(_, sight, _)| Interest::seeing(*sight));
        // A viewer that a camera has a better distance for must not switch layers by its own.
        let viewers = self.viewers.iter().map(|viewer| {
            let own =
                self.sights.iter().find(|(_, sight, _)| sight.camera.position == viewer.position);
            let mut viewer = *viewer;
            viewer.distance = own.map_or(viewer.distance, |(_, sight, _)| sight.distance);
            viewer
        });
        viewers.chain(sights).chain(self.visits().map(visit)).collect()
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
                    let message =
                        format!("{error}; it holds {}", self.catalogue.atlas.describe(id));
                    log::warn!("{message}");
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

    fn start_reads(
        &mut self,
        spare: &mut Vec<UnitId>,
        freed: &mut Vec<Payload>,
        deadline: Instant,
    ) {
        let catalogue = self.catalogue.clone();
        for index in 0..self.plan.order.len() {
            let id = self.plan.order[index];
            if self.slots.contains_key(&id) {
                continue;
            }
            let asset = |need: &UnitId| self.asset(*need).cloned();
            let Some(needs) = catalogue.atlas.unit(id).needs.iter().map(asset).collect() else {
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
            let (catalogue, kinds) = (catalogue.clone(), self.kinds.clone());
            self.loader.start(Job { catalogue, kinds, unit: id, needs });
            if Instant::now() > deadline {
                return;
            }
        }
    }

    fn has_room_for(&self, id: UnitId) -> bool {
        let unit = self.catalogue.atlas.unit(id);
        self.stats.bytes + unit.bytes <= self.rules.budget
            && self.stats.objects_resident + u64::from(unit.objects) <= self.rules.max_objects
    }

    fn reserve(&mut self, id: UnitId) {
        let unit = self.catalogue.atlas.unit(id);
        for need in &unit.needs {
            self.slots.entry(*need).and_modify(|slot| slot.users += 1);
        }
        self.slots
            .insert(id, Slot { payload: None, users: 0, unwanted_since: None, is_active: false });
        self.stats.bytes += unit.bytes;
        self.stats.bytes_peak = self.stats.bytes_peak.max(self.stats.bytes);
        self.stats.objects_resident += u64::from(unit.objects);
    }

    fn fill(&mut self, id: UnitId, payload: Payload) {
        self.slots.entry(id).and_modify(|slot| slot.payload = Some(payload));
        self.count(id, 1);
    }

    fn remove(&mut self, id: UnitId) -> Option<Payload> {
        let (slot, unit) = (self.slots.remove(&id)?, self.catalogue.atlas.unit(id));
        for need in &unit.needs {
            self.slots.entry(*need).and_modify(|slot| slot.users -= 1);
        }
        self.stats.bytes -= unit.bytes;
        self.stats.objects_resident -= u64::from(unit.objects);
        let payload = slot.payload?;
        self.count(id, -1);
        if let (Payload::Content(content), true) = (&payload, slot.is_active) {
            content.change.into_iter().for_each(|change| self.changes.add(change));
        }
        Some(payload)
    }

    fn count(&mut self, id: UnitId, step: i64) {
        let count = match self.catalogue.atlas.unit(id).kind {
            Kind::Cell => &mut self.stats.cells_resident,
            Kind::Summary => &mut self.stats.proxies_resident,
            _ => return,
        };
        *count = count.saturating_add_signed(step);
    }

    fn activate(&mut self) {
        let atlas = &self.catalogue.atlas;
        for (id, slot) in &mut self.slots {
            if let (Some(Payload::Content(content)), Some(node)) =
                (&slot.payload, atlas.unit(*id).node)
            {
                let is_active = self.active_trees[atlas.node(node).tree as usize];
                if std::mem::replace(&mut slot.is_active, is_active) != is_active {
                    content.change.into_iter().for_each(|change| self.changes.add(change));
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
            if self.failures.is_empty() { &[][..] } else { &self.catalogue.atlas.unit(id).needs };
        needs.iter().copied().chain([id]).filter_map(|id| self.failures.get(&id))
    }

    pub(super) fn payload(&self, id: UnitId) -> Option<&Payload> {
        self.slots.get(&id)?.payload.as_ref()
    }

    pub(super) fn content(&self, id: UnitId) -> Option<&Arc<Content>> {
        if let Payload::Content(content) = self.payload(id)? { Some(content) } else { None }
    }

    pub(super) fn asset(&self, id: UnitId) -> Option<&Asset> {
        if let Payload::Asset(asset) = self.payload(id)? { Some(asset) } else { None }
    }

    /// The difference from what the host was last told, so nothing piles up if it never asks.
    pub(crate) fn events(&mut self) -> Vec<CellEvent> {
        let atlas = &self.catalogue.atlas;
        let cell = |(id, slot): (&UnitId, &Slot)| {
            let node = atlas.node(atlas.unit(*id).node?);
            let content = self.content(*id).filter(|_| slot.is_active && node.cell == Some(*id))?;
            Some(Cell { place: node.place.into(), content: content.clone() })
        };
        let cells: Vec<_> = self.slots.iter().filter_map(cell).collect();
        let told = std::mem::replace(&mut self.told, cells.iter().map(Cell::id).collect());
        let failed = self.failures.values_mut().filter_map(|failure| failure.message.take());
        (told.difference(&self.told).copied().map(CellEvent::Unloaded))
            .chain(
                cells.into_iter().filter(|cell| !told.contains(&cell.id())).map(CellEvent::Loaded),
            )
            .chain(failed.map(|message| CellEvent::Failed { message }))
            .collect()
    }

    /// Goes on with a newer version of the world, keeping every unit that is the same in both.
    /// `prints` are the newer one's units by their fingerprints.
    pub(crate) fn adopt(&mut self, newer: Self, prints: &FxHashMap<u64, UnitId>) {
        let mut old = std::mem::replace(self, newer);
        (self.clock, self.edition) = (old.clock, old.edition + 1);
        (self.stats.reads, self.stats.bytes_peak) = (old.stats.reads, old.stats.bytes_peak);
        self.changes = std::mem::take(&mut old.changes);
        let mut freed = Vec::new();
        // Assets have the lowest numbers, so they come before their users.
        for (id, Slot { payload, is_active, .. }) in old.slots {
            let Some(payload) = payload else { continue };
            let is_usable = |id: &UnitId| {
                let needs = &self.catalogue.atlas.unit(*id).needs;
                self.has_room_for(*id) && needs.iter().all(|need| self.asset(*need).is_some())
            };
            let print = old.catalogue.fingerprint(id);
            if let Some(id) = print.and_then(|print| prints.get(&print)).copied().filter(is_usable)
            {
                self.reserve(id);
                self.fill(id, payload);
                self.slots.entry(id).and_modify(|slot| slot.is_active = is_active);
                continue;
            }
            if let (Payload::Content(content), true) = (&payload, is_active) {
                content.change.into_iter().for_each(|change| self.changes.add(change));
            }
            freed.push(payload);
        }
        self.loader.free(freed);
        (self.viewers, self.sights, self.visits, self.told) =
            (old.viewers, old.sights, old.visits, old.told);
    }
}
