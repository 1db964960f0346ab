//! Following a world's files as they are saved.
//!
//! Another thread opens the world again, decoding only the files that changed. This one then takes
//! from it just the sections that differ, so the rest stays loaded and the host's edits stay too.

use std::collections::BTreeMap;
use std::mem::swap;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use rainshadow_core::error::Result;
use rainshadow_core::geometry::Area;
use rustc_hash::FxHashMap;

use super::World;
use super::open::{OpenRequest, SectionHashes};
use crate::assets::FileVersions;
use crate::decals::DecalKey;
use crate::file::WorldSource;
use crate::streaming::{Streamer, UnitId};
use crate::tasks::spawn_io;
use crate::weather::WeatherCurve;

/// What a world was made from.
#[derive(Default)]
pub(super) struct Provenance {
    source: WorldSource,
    /// Absent if it was not opened from a file.
    pub(super) request: Option<OpenRequest>,
    /// The same wherever it came from, for an editor that gives it a file.
    pub(super) origin: Option<OpenRequest>,
    /// Its main file's, if that cannot be read again.
    pub(super) text: Option<String>,
    pub(super) overrides: Vec<String>,
    pub(super) versions: FileVersions,
    pub(super) hashes: SectionHashes,
    /// Which of the splines and scatter rules came from the files.
    rules: Vec<DecalKey>,
    units: FxHashMap<u64, UnitId>,
    /// From [`World::load_weather`].
    weathers: BTreeMap<PathBuf, FileVersions>,
    /// Edited and not yet saved, each with its weather's name.
    pub(super) curves: Vec<(String, WeatherCurve)>,
    pub(super) reading: Option<JoinHandle<(Result<World>, FileVersions)>>,
}

impl Provenance {
    pub fn new(
        source: WorldSource,
        request: Option<OpenRequest>,
        versions: FileVersions,
        hashes: SectionHashes,
    ) -> Self {
        Self { source, request, versions, hashes, ..Self::default() }
    }

    /// Keeps what a world that starts afresh cannot learn from its files.
    pub(super) fn take_over(&mut self, older: &mut Self) {
        swap(&mut self.source, &mut older.source);
        swap(&mut self.weathers, &mut older.weathers);
        swap(&mut self.curves, &mut older.curves);
    }

    pub(super) fn named_files(&self) -> impl Iterator<Item = &Path> {
        self.versions.0.keys().map(PathBuf::as_path)
    }

    pub(super) fn overrides(&self) -> &[String] {
        &self.overrides
    }

    pub(super) fn of(self, world: &World) -> Self {
        let rules = world.decals.rule_keys().collect();
        Self { rules, units: world.streamer().store.fingerprints(), ..self }
    }

    /// `names` are the weather and its ancestors, which lie beside it.
    pub(super) fn watch_weather<'a>(&mut self, path: &Path, names: impl Iterator<Item = &'a str>) {
        let ancestors = names.skip(1).map(|name| path.with_file_name(format!("{name}.toml")));
        self.weathers.insert(path.into(), FileVersions::of(ancestors.chain([path.into()])));
    }
}

impl World {
    /// Where it came from.
    pub fn source(&self) -> &WorldSource {
        &self.provenance.source
    }

    /// Rises each time that [`Self::reload`] takes in a newer version of the world file.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    /// The files that it was read from, so that a program can keep from writing over them. Some may be
    /// folders that it listed, or files that it looked for and did not find.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let all = [&self.provenance.versions].into_iter().chain(self.provenance.weathers.values());
        all.flat_map(|versions| versions.0.keys()).map(PathBuf::as_path)
    }

    /// Takes in whatever has been saved to the world's files. Call it a few times a second: it
    /// checks their dates, reads them on another thread, and returns true from the call in which
    /// the world changes. A broken save is one error, and leaves the world as it was.
    ///
    /// What the host has added or dabbed stays, but its other edits of heights and ground layers go
    /// if the terrain changes. New [`Self::settings`] have to be handed to the renderer.
    pub fn reload(&mut self) -> Result<bool> {
        let provenance = &mut self.provenance;
        if let Some(reading) = provenance.reading.take_if(|reading| reading.is_finished()) {
            let (world, versions) =
                reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // It may have stopped at a file that the last good world does not name.
            provenance.versions.extend(versions);
            self.adopt(world?);
            return Ok(true);
        }
        if let (None, Some(request)) = (&provenance.reading, &provenance.request)
            && provenance.versions.refresh()
        {
            let request = request.clone();
            provenance.reading = Some(std::thread::spawn(move || request.open()));
        }
        self.reload_weathers()
    }

    pub(super) fn reload_weathers(&mut self) -> Result<bool> {
        let changed = self
            .provenance
            .weathers
            .iter_mut()
            .find_map(|(path, at)| at.refresh().then(|| path.clone()));
        changed.map_or(Ok(false), |path| self.load_weather(path).map(|_| true))
    }

    pub(super) fn reload_own_weathers(&mut self) {
        for path in Vec::from_iter(self.provenance.weathers.keys().cloned()) {
            if let Err(error) = self.load_weather(path) {
                log::warn!("{error}");
            }
        }
    }

    pub(super) fn adopt(&mut self, mut newer: World) {
        let (before, after) = (self.provenance.hashes, newer.provenance.hashes);
        let has_new_ground =
            before.ground != after.ground || !self.history.keeps_ground(&newer.history);
        if has_new_ground {
            self.adopt_ground(&mut newer);
        }
        if has_new_ground || before.rules != after.rules {
            self.adopt_rules(&newer);
        }
        let has_new_species = has_new_ground || before.species_set != after.species_set;
        if has_new_species {
            swap(&mut self.species_set, &mut newer.species_set);
        }
        if has_new_species || !self.history.knows(&newer.history) {
            self.adopt_history(&newer.history, has_new_ground);
        }
        if has_new_ground || (before.weather, before.sky) != (after.weather, after.sky) {
            self.adopt_weather(&mut newer, before.sky == after.sky);
        }
        self.adopt_cells(&mut newer, before.layers == after.layers);

        self.file_felled(std::mem::take(&mut newer.filed_felled));
        self.edition += 1;

        let provenance = std::mem::take(&mut newer.provenance);
        swap(&mut self.sections, &mut newer.sections);
        swap(&mut self.built, &mut newer.built);
        swap(&mut self.settings, &mut newer.settings);
        let Provenance { request, origin, versions, hashes, units, .. } = provenance;
        self.provenance = Provenance {
            request,
            origin,
            versions,
            hashes,
            units,
            ..std::mem::take(&mut self.provenance)
        };
        spawn_io(move || drop(newer));
    }

    fn adopt_ground(&mut self, newer: &mut World) {
        swap(&mut self.terrain, &mut newer.terrain);
        swap(&mut self.imagery, &mut newer.imagery);
        swap(&mut self.waters, &mut newer.waters);
        swap(&mut self.pads, &mut newer.pads);
        (self.seed, self.terrain_edition) = (newer.seed, self.terrain_edition + 1);
        let beds = self.decals.road_beds().map(|bed| bed.area()).reduce(Area::union);
        beds.into_iter().for_each(|area| self.level(area));
    }

    fn adopt_rules(&mut self, newer: &World) {
        let new = newer.provenance.rules.iter().filter_map(|key| newer.decals.get(*key).cloned());
        let old = std::mem::take(&mut self.provenance.rules);
        self.provenance.rules = self.swap_decals(old, new.collect());
    }

    fn adopt_weather(&mut self, newer: &mut World, keeps_state: bool) {
        let clock = self.clock;
        swap(&mut self.weather, &mut newer.weather);
        swap(&mut self.sky, &mut newer.sky);
        self.clock = newer.clock;
        self.reload_own_weathers();
        self.reapply_curves();
        if keeps_state {
            match self.weather.take_over(&newer.weather, clock) {
                Ok(()) => self.clock = clock,
                Err(cause) => log::warn!("the weather starts afresh: {cause}"),
            }
        }
        self.weather.place_viewers(self.clock, &self.viewers);
    }

    fn adopt_cells(&mut self, newer: &mut World, keeps_switches: bool) {
        let mut built = Vec::new();
        for [own, other] in [[&*self, &*newer], [newer, self]] {
            let changed = own
                .provenance
                .units
                .iter()
                .filter(|(print, _)| !other.provenance.units.contains_key(print));
            let streamer = own.streamer();
            built.extend(changed.filter_map(|(_, id)| streamer.store.built_area(*id)));
        }
        built.into_iter().for_each(|area| self.growth.add(area));
        swap(&mut self.footprints, &mut newer.footprints);
        swap(&mut self.colliders, &mut newer.colliders);

        let mut streamer = self.streamer();
        let mut fresh = std::mem::replace(&mut *newer.streamer(), Streamer::empty());
        if keeps_switches {
            fresh.layers.clone_from(&streamer.layers);
        }
        streamer.adopt(fresh, &newer.provenance.units);
        drop(streamer);
        // Conditions count the layers, which may have changed, so none is tried until all are new.
        let layered = std::mem::take(&mut self.layered);
        let residents = std::mem::take(&mut newer.residents);
        let conditions = layered
            .into_keys()
            .filter_map(|id| Some((id, residents.find(id)?.residence.condition.clone())));
        self.layered = conditions.collect();
        if let Err(error) = self.settle(residents) {
            log::warn!("{error}");
        }
        self.take_from_new_cells();
        self.follow_layers();
        self.streamer().update(&self.terrain);
    }
}
