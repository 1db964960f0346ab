//! The tiles that are in memory: which are wanted, which are out of date, and which go to keep to the budget.

mod builders;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, IVec2, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Area;
use rainshadow_world::World;
use rainshadow_world::views::packs::is_cut_off;
use rustc_hash::FxHashMap;

use crate::build::TileInputs;
use crate::changes::{Edit, Extent};
use crate::geometry::{GeometryCache, SolidPlants};
use crate::mesh::{Missing, NavMesh, Tile};
use crate::settings::NavigationSettings;
use builders::Builders;

/// However small the budget, so many stay: enough for any one query.
pub const LEAST_TILES: usize = 9;

/// Where agents may go: as far from some viewer as cells are loaded. It goes by distance and not by what
/// has arrived, so it does not depend on the speed of the disk.
#[derive(Clone, Copy, Default)]
pub struct Reach<'a> {
    /// With none, it is everywhere.
    pub viewers: &'a [DVec3],
    pub radius: f64,
}

impl Reach<'_> {
    /// From the nearest viewer, seen from above. With none it is 0.
    pub fn distance_to(self, area: Area) -> f64 {
        self.viewers
            .iter()
            .map(|viewer| area.distance_to(viewer.xz()))
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    pub fn holds(self, area: Area) -> bool {
        self.distance_to(area) <= self.radius
    }
}

struct HeldTile {
    tile: Arc<Tile>,
    /// By the clock. Agents on any thread set it, all to the same value.
    used: AtomicU64,
    /// The count of edits when its inputs were taken.
    revision: u64,
    is_stale: bool,
}

pub struct Tiles {
    settings: NavigationSettings,
    held: FxHashMap<IVec2, HeldTile>,
    /// Each with its urgency and its turn. Whoever still needs one asks again in every tick.
    wanted: FxHashMap<IVec2, (u8, usize)>,
    builders: Builders,
    /// Those that are empty because the world's server was away.
    lost: Vec<IVec2>,
    pub(crate) geometry: GeometryCache,
    pub(crate) plants: Arc<SolidPlants>,
    clock: u64,
    /// Rises with every edit.
    pub(crate) revision: u64,
    pub(crate) bytes: usize,
    pub(crate) built: u64,
}

impl NavMesh for Tiles {
    fn settings(&self) -> &NavigationSettings {
        &self.settings
    }

    /// One that is out of date serves until its successor comes.
    #[inline]
    fn tile(&self, key: IVec2) -> std::result::Result<&Tile, Missing> {
        self.touch(key).map(|held| &*held.tile).ok_or(Missing(key))
    }
}

impl Tiles {
    pub(crate) fn new(settings: NavigationSettings) -> Self {
        let (held, wanted, builders, plants) = Default::default();
        let geometry = GeometryCache::new();
        Self {
            lost: Vec::new(),
            settings,
            held,
            wanted,
            builders,
            geometry,
            plants,
            clock: 0,
            revision: 0,
            bytes: 0,
            built: 0,
        }
    }

    #[inline]
    fn touch(&self, key: IVec2) -> Option<&HeldTile> {
        let held = self.held.get(&key)?;
        if held.used.load(Ordering::Relaxed) != self.clock {
            held.used.store(self.clock, Ordering::Relaxed);
        }
        Some(held)
    }

    /// A tile that has all the edits up to `revision`. Later ones are not waited for, as they may never end.
    pub(crate) fn current(&self, key: IVec2, revision: u64) -> Option<&Arc<Tile>> {
        self.touch(key)
            .filter(|held| !held.is_stale || held.revision >= revision)
            .map(|held| &held.tile)
    }

    pub(crate) fn count(&self) -> usize {
        self.held.len()
    }

    /// How many threads may be building tiles.
    pub fn busy_threads(&self) -> usize {
        self.builders.threads()
    }

    pub(crate) fn has_work(&self) -> bool {
        !(self.wanted.is_empty() && self.builders.is_idle())
    }

    /// Asks for a tile, unless it is there and up to date. The least `urgency` comes first.
    pub fn want(&mut self, key: IVec2, urgency: u8) {
        if self.current(key, u64::MAX).is_none() && !self.builders.has(key) {
            let turn = self.wanted.len();
            let own = self.wanted.entry(key).or_insert((urgency, turn));
            own.0 = own.0.min(urgency);
        }
    }

    pub(crate) fn spoil(&mut self, Edit { area, extent }: &Edit) {
        let (settings, reach) = (self.settings, area.grown(self.settings.border_metres()));
        let touches = |key| settings.tile_area(key).touches(reach);
        self.revision += 1;
        if (reach.max - reach.min).max_element() < 4.0 * settings.tile_metres() {
            settings
                .tiles_in(reach)
                .for_each(|key| _ = self.held.entry(key).and_modify(|at| at.is_stale = true));
        } else {
            self.held.iter_mut().for_each(|(key, held)| held.is_stale |= touches(*key));
        }
        self.builders.spoil(touches, *extent == Extent::Ground);
        if *extent >= Extent::Geometry {
            self.geometry.forget(&settings, *area);
        }
    }

    /// Once a tick: takes in the tiles that are due, and starts on those that are wanted most.
    pub(crate) fn update(&mut self, world: &World) {
        if !self.lost.is_empty() && !is_cut_off(world) {
            for key in self.lost.drain(..) {
                self.held.entry(key).and_modify(|held| held.is_stale = true);
            }
        }
        let in_use =
            |held: &HeldTile| held.is_stale && held.used.load(Ordering::Relaxed) == self.clock;
        let stale = Vec::from_iter(self.held.iter().filter(|at| in_use(at.1)).map(|(key, _)| *key));
        stale.into_iter().for_each(|key| self.want(key, 0));
        self.clock += 1;
        if let Err(error) = self.take_in(world, self.clock) {
            log::warn!("{error}; nobody will walk there");
        }
        let wanted = BTreeMap::from_iter(self.wanted.drain().map(|(key, rank)| (rank, key)));
        for key in wanted.into_values().take(self.builders.room()) {
            self.start(world, key);
        }
    }

    /// Waits for the tiles that the next [`Self::update`] will take in.
    pub(crate) fn wait(&mut self) {
        self.builders.wait(self.clock + 1);
    }

    /// Builds those that are wanted most, several at once, and waits for them.
    pub(crate) fn build_wanted(&mut self, world: &World, most: usize) -> Result<()> {
        self.clock += 1;
        let wanted = BTreeMap::from_iter(self.wanted.drain().map(|(key, rank)| (rank, key)));
        for batch in Vec::from_iter(wanted.into_values().take(most)).chunks(builders::MOST_JOBS) {
            batch.iter().for_each(|key| self.start(world, *key));
            self.take_in(world, u64::MAX)?;
        }
        self.take_in(world, u64::MAX)
    }

    fn start(&mut self, world: &World, key: IVec2) {
        if self.current(key, u64::MAX).is_none() && !self.builders.has(key) {
            let shared = (self.geometry.for_tile(key), self.plants.clone());
            self.builders.start(
                TileInputs::new(world, &self.settings, key, shared),
                self.clock,
                self.revision,
            );
        }
    }

    /// One that fails is kept as an empty tile, and the first error is returned.
    fn take_in(&mut self, world: &World, until: u64) -> Result<()> {
        let mut outcome = Ok(());
        while let Some((job, built)) = self.builders.finish(world, until) {
            let (key, [tiles, geometry, _]) = (job.inputs.key, self.settings.shares());
            let tile = built.unwrap_or_else(|error| {
                outcome = std::mem::replace(&mut outcome, Ok(())).and(Err(error));
                self.lost.extend(is_cut_off(world).then_some(key));
                Tile::empty(&self.settings, key)
            });
            self.geometry.count(&job.inputs.chunk, geometry);
            self.remove(key);
            self.make_room(tiles.saturating_sub(tile.bytes()));
            (self.bytes, self.built) = (self.bytes + tile.bytes(), self.built + 1);
            let (used, revision, is_stale) = (self.clock.into(), job.revision, job.is_stale);
            self.held.insert(key, HeldTile { tile: tile.into(), used, revision, is_stale });
        }
        outcome
    }

    fn remove(&mut self, key: IVec2) {
        self.bytes -= self.held.remove(&key).map_or(0, |old| old.tile.bytes());
    }

    /// Drops the least recently used, but none that a search holds.
    fn make_room(&mut self, most_bytes: usize) {
        while self.bytes > most_bytes && self.held.len() >= LEAST_TILES {
            let free = self.held.iter().filter(|(_, held)| Arc::strong_count(&held.tile) == 1);
            let ages = free.map(|(key, held)| (held.used.load(Ordering::Relaxed), key.to_array()));
            let Some((_, oldest)) = ages.min() else { return };
            self.remove(oldest.into());
        }
    }
}
