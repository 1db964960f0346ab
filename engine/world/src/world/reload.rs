//! Following a world's files as they are saved.
//!
//! Another thread opens the world again, decoding only the files that changed. This one then takes
//! from it just the sections that differ, so the rest stays loaded and the host's edits stay too.

use std::collections::BTreeMap;
use std::mem::swap;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use rustc_hash::FxHashMap;

use super::{Scene, World};
use crate::area::Area;
use crate::decals::{DecalId, DecalKey};
use crate::error::Result;
use crate::file::{Recipe, Sections, Stamps};
use crate::pack::RUNTIME;
use crate::streaming::{Streamer, UnitId};
use crate::weather::WeatherCurve;

/// Where a world came from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum WorldSource {
    /// Text that was handed to [`OpenOptions::parse`](crate::OpenOptions::parse), with its folder.
    Text(PathBuf),
    /// A world file.
    File(PathBuf),
    /// A pack.
    Pack(PathBuf),
    /// A bare heightmap.
    Heightmap(PathBuf),
    /// [`World::built_in`].
    #[default]
    BuiltIn,
}

impl WorldSource {
    /// Where its paths start from.
    pub(crate) fn folder(&self) -> &Path {
        match self {
            Self::Text(folder) => folder,
            Self::File(path) | Self::Pack(path) | Self::Heightmap(path) => {
                path.parent().unwrap_or(path)
            }
            Self::BuiltIn => Path::new(""),
        }
    }
}

/// What a world was made from.
#[derive(Default)]
pub(crate) struct Origin {
    source: WorldSource,
    /// Absent if it was not opened from a file.
    recipe: Option<Recipe>,
    stamps: Stamps,
    sections: Sections,
    /// Which of the splines and scatter rules came from the files.
    rules: Vec<DecalKey>,
    units: FxHashMap<u64, UnitId>,
    /// From [`World::load_weather`].
    weathers: BTreeMap<PathBuf, Stamps>,
    /// Edited and not yet saved, each with its weather's name.
    pub(super) curves: Vec<(String, WeatherCurve)>,
    reading: Option<JoinHandle<(Result<World>, Stamps)>>,
}

impl Origin {
    pub fn new(
        source: WorldSource,
        recipe: Option<Recipe>,
        stamps: Stamps,
        sections: Sections,
    ) -> Self {
        Self { source, recipe, stamps, sections, ..Self::default() }
    }

    pub(super) fn overrides(&self) -> &[String] {
        self.recipe.as_ref().map_or(&[], Recipe::overrides)
    }

    pub(super) fn of(self, scene: &Scene) -> Self {
        let rules = scene.decals.rule_keys().to_vec();
        Self { rules, units: scene.streamer().catalogue.fingerprints(), ..self }
    }

    /// `names` are the weather and its ancestors, which lie beside it.
    pub(super) fn watch_weather<'a>(&mut self, path: &Path, names: impl Iterator<Item = &'a str>) {
        let ancestors = names.skip(1).map(|name| path.with_file_name(format!("{name}.toml")));
        self.weathers.insert(path.into(), Stamps::of(ancestors.chain([path.into()])));
    }
}

impl World {
    /// Where it came from.
    pub fn source(&self) -> &WorldSource {
        &self.0.origin.source
    }

    /// Takes in whatever has been saved to the world's files. Call it a few times a second: it
    /// checks their dates, reads them on another thread, and returns true from the call in which
    /// the world changes. A broken save is one error, and leaves the world as it was.
    ///
    /// What the host has added or dabbed stays, but its other edits of heights and ground layers go
    /// if the terrain changes. New [`Self::settings`] take a new renderer.
    pub fn reload(&mut self) -> Result<bool> {
        let origin = &mut self.0.origin;
        if let Some(reading) = origin.reading.take_if(|reading| reading.is_finished()) {
            let (world, stamps) =
                reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // It may have stopped at a file that the last good world does not name.
            origin.stamps.extend(stamps);
            self.adopt(world?.0);
            return Ok(true);
        }
        if let (None, Some(recipe)) = (&origin.reading, &origin.recipe)
            && origin.stamps.refresh()
        {
            let recipe = recipe.clone();
            origin.reading = Some(std::thread::spawn(move || recipe.open()));
        }
        let changed =
            origin.weathers.iter_mut().find_map(|(path, at)| at.refresh().then(|| path.clone()));
        changed.map_or(Ok(false), |path| self.load_weather(path).map(|_| true))
    }

    fn adopt(&mut self, mut newer: Scene) {
        let (before, after) = (self.0.origin.sections, newer.origin.sections);
        let has_new_ground =
            before.ground != after.ground || !self.0.history.keeps_ground(&newer.history);
        if has_new_ground {
            self.adopt_ground(&mut newer);
        }
        if has_new_ground || before.rules != after.rules {
            self.adopt_rules(&newer);
        }
        let has_new_flora = has_new_ground || before.flora != after.flora;
        if has_new_flora {
            swap(&mut self.0.flora, &mut newer.flora);
        }
        if has_new_flora || !self.0.history.knows(&newer.history) {
            self.adopt_history(&newer.history, has_new_ground);
        }
        if has_new_ground || (before.weather, before.sky) != (after.weather, after.sky) {
            self.adopt_weather(&mut newer, before.sky == after.sky);
        }
        self.adopt_cells(&mut newer, before.layers == after.layers);

        let (scene, origin) = (&mut self.0, std::mem::take(&mut newer.origin));
        swap(&mut scene.shots, &mut newer.shots);
        swap(&mut scene.settings, &mut newer.settings);
        let Origin { recipe, stamps, sections, units, .. } = origin;
        scene.origin =
            Origin { recipe, stamps, sections, units, ..std::mem::take(&mut scene.origin) };
        RUNTIME.spawn_blocking(move || drop(newer));
    }

    fn adopt_ground(&mut self, newer: &mut Scene) {
        let scene = &mut self.0;
        swap(&mut scene.terrain, &mut newer.terrain);
        swap(&mut scene.imagery, &mut newer.imagery);
        swap(&mut scene.waters, &mut newer.waters);
        (scene.seed, scene.ground_edition) = (newer.seed, scene.ground_edition + 1);
        let beds = scene.decals.road_beds().map(|bed| bed.area()).reduce(Area::union);
        beds.into_iter().for_each(|area| self.level(area));
    }

    fn adopt_rules(&mut self, newer: &Scene) {
        for key in std::mem::take(&mut self.0.origin.rules) {
            self.remove_decal(DecalId { world: self.0.id, key }).expect("no host has its handle");
        }
        for entry in newer.origin.rules.iter().filter_map(|key| newer.decals.get(*key)) {
            let id = self.insert(entry.clone());
            self.0.origin.rules.push(id.key);
        }
    }

    fn adopt_weather(&mut self, newer: &mut Scene, keeps_state: bool) {
        let state = self.save_weather();
        swap(&mut self.0.weather, &mut newer.weather);
        swap(&mut self.0.sky, &mut newer.sky);
        for path in Vec::from_iter(self.0.origin.weathers.keys().cloned()) {
            if let Err(error) = self.load_weather(path) {
                log::warn!("{error}");
            }
        }
        self.reapply_curves();
        if keeps_state && let Err(error) = self.restore_weather(&state) {
            log::warn!("the weather starts afresh: {error}");
        }
    }

    fn adopt_cells(&mut self, newer: &mut Scene, keeps_switches: bool) {
        let mut built = Vec::new();
        for [own, other] in [[&self.0, &*newer], [newer, &self.0]] {
            let changed = own
                .origin
                .units
                .iter()
                .filter(|(print, _)| !other.origin.units.contains_key(print));
            let streamer = own.streamer();
            built.extend(changed.filter_map(|(_, id)| streamer.catalogue.built_area(*id)));
        }
        built.into_iter().for_each(|area| self.0.growth.add(area));
        swap(&mut self.0.footprints, &mut newer.footprints);

        let mut streamer = self.0.streamer();
        let mut fresh = std::mem::replace(&mut *newer.streamer(), Streamer::empty());
        if keeps_switches {
            fresh.layers.clone_from(&streamer.layers);
        }
        streamer.adopt(fresh, &newer.origin.units);
        streamer.update(&self.0.terrain);
    }
}
