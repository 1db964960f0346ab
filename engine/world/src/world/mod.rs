//! The world: what is drawn, and every way to edit it.

mod animation;
mod brush;
mod characters;
mod cloth;
mod curves;
mod debris;
mod decals;
mod editing;
mod effects;
mod export;
mod felling;
mod flights;
mod inspect;
mod lights;
mod objects;
mod open;
mod overlaps;
mod packing;
mod plants;
mod query;
mod rays;
mod reload;
mod replicas;
mod residents;
mod saving;
mod stand_ins;
mod streamed_objects;
mod streaming;
mod summary;
mod time;
mod viewer;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use glam::{DVec2, DVec3};
use rainshadow_core::change_log::ChangeLog;
use rainshadow_core::clock::Clock;
use rainshadow_core::error::{Error, Result, check_range, unknown};
use rainshadow_core::geometry::{Area, Bounds, COORDINATES};
use rainshadow_core::id::{AddedIds, ThingId};
use rustc_hash::FxHashSet;
use slotmap::SlotMap;

use crate::camera::{Camera, Shot};
use crate::decals::{DecalKey, DecalSet, Spline};
use crate::earthworks::Earthworks;
use crate::effects::Effects;
use crate::file::{OpenOptions, Shots};
use crate::foliage::{SpeciesSet, Stroke};
use crate::lights::{HeldLight, LightKey};
use crate::objects::{DebrisPool, ObjectInstance, ObjectSet};
use crate::pack::{BuiltResults, Imagery};
use crate::registry::{Section, SectionValue};
use crate::settings::Settings;
use crate::sky::{CelestialState, Sky};
use crate::streaming::{Colliders, Footprints, LayerCondition, Residents, Streamer};
use crate::terrain::{Change, ChangeKind, Terrain, TerrainData, ZoneTree};
use crate::water::{WaterBodies, WaterSurface, Waves};
use crate::weather::WeatherSim;
use animation::AnimationState;
use brush::History;
use cloth::Outfits;
use reload::Provenance;
use time::FrameBlend;

pub use editing::{EditableWorld, Reading, Rereader};
pub use export::{Export, Exported};
pub use inspect::{FileInfo, FileKind};
pub use overlaps::Overlap;
pub use query::QueryFilter;
pub use rays::RayOutcome;
pub use replicas::HeldObject;
pub use summary::WorldSummary;
pub use viewer::Viewer;

/// A terrain with its decals, objects and sky. A renderer follows edits by itself, and bakes again only the
/// ground that they touch.
pub struct World {
    /// Different for every world in the process.
    pub(crate) id: u64,
    /// Rises when the terrain is replaced by a newer version of its files.
    pub(crate) terrain_edition: u64,
    /// Rises when anything is.
    edition: u64,
    pub(crate) seed: u64,
    pub(crate) terrain: Terrain,
    pub(crate) imagery: Option<Arc<Imagery>>,
    pub(crate) changes: ChangeLog<Change>,
    pub(crate) objects: ObjectSet,
    animation: AnimationState,
    pub(crate) outfits: Outfits,
    /// The names of those of them that have one.
    names: BTreeMap<ThingId, String>,
    /// Those of them that the files keep in memory, as the files have them.
    residents: Residents,
    /// Those of them that were taken out of their cells, as the cells had them.
    originals: BTreeMap<ThingId, ObjectInstance>,
    /// Those of them that belong to data layers.
    layered: BTreeMap<ThingId, LayerCondition>,
    /// Those of them that stand in for parts of another.
    stand_ins: FxHashSet<ThingId>,
    /// The objects that have been taken out of their cells, and the plants that have been felled.
    pub(crate) gone: Arc<FxHashSet<ThingId>>,
    /// The plants among them, and those of these that the files name.
    felled: BTreeSet<ThingId>,
    filed_felled: BTreeSet<ThingId>,
    /// The plants that the host has felled or let grow again, with their boxes.
    tended: BTreeMap<ThingId, Bounds>,
    /// Their boxes, as they went or came back.
    pub(crate) removals: ChangeLog<Bounds>,
    pub(crate) lights: SlotMap<LightKey, HeldLight>,
    lights_revision: u64,
    pub(crate) effects: Effects,
    pub(crate) debris: DebrisPool,
    added_ids: AddedIds,
    pub(crate) clock: Clock,
    pub(crate) blend: FrameBlend,
    /// Where the last advance put them.
    viewers: Vec<DVec3>,
    pub(crate) weather: WeatherSim,
    pub(crate) species_set: Arc<SpeciesSet>,
    /// Where plants may have changed.
    pub(crate) growth: ChangeLog<Area>,
    strokes: Arc<Vec<Stroke>>,
    history: History,
    exclusions: Mutex<ZoneTree>,
    pub(crate) waters: Arc<WaterBodies>,
    /// The level ground under buildings.
    pads: Earthworks,
    /// Splines, scatter rules, and the decals that the host has added.
    decals: DecalSet,
    /// The host's, for saving. A spline's entry no longer has its points.
    added_decals: BTreeMap<ThingId, (DecalKey, Option<Spline>)>,
    /// Behind a lock, as renderers tell it what they see while they only borrow the world.
    streamer: Mutex<Streamer>,
    footprints: Arc<Footprints>,
    pub(crate) colliders: Arc<Colliders>,
    provenance: Provenance,
    sky: Sky,
    /// The values of the registered top-level keys.
    sections: Vec<SectionValue>,
    built: BuiltResults,
    settings: Settings,
}

impl World {
    pub(crate) fn celestial_state(&self, clock: Clock) -> CelestialState {
        self.sky.at(clock.hours())
    }

    /// Rises with every edit.
    pub(crate) fn revision(&self) -> u64 {
        self.changes.revision()
            + self.objects.revision()
            + self.lights_revision
            + self.effects.revision()
            + self.debris.set.revision()
            + self.growth.revision()
            + self.removals.revision()
            + self.blend.revision
    }

    /// Opens a world file, a pack or a bare heightmap. [`OpenOptions`] gives more control.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::new().open(path)
    }

    /// The built-in world. The first call on a machine generates it; later ones read a cache.
    pub fn built_in() -> Result<Self> {
        OpenOptions::new().built_in()
    }

    pub(crate) fn new(
        seed: u64,
        terrain: Terrain,
        sky: Sky,
        clock: Clock,
        weather: WeatherSim,
        settings: Settings,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let streamer = Streamer::empty();
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            terrain_edition: 0,
            seed,
            terrain,
            imagery: None,
            changes: ChangeLog::default(),
            objects: ObjectSet::default(),
            animation: AnimationState::default(),
            outfits: Outfits::default(),
            layered: BTreeMap::new(),
            stand_ins: FxHashSet::default(),
            names: BTreeMap::new(),
            residents: Residents::default(),
            originals: BTreeMap::new(),
            felled: BTreeSet::new(),
            filed_felled: BTreeSet::new(),
            tended: BTreeMap::new(),
            added_decals: BTreeMap::new(),
            edition: 0,
            gone: Arc::default(),
            removals: ChangeLog::default(),
            blend: FrameBlend::default(),
            lights: SlotMap::default(),
            lights_revision: 0,
            effects: Effects::default(),
            debris: DebrisPool::default(),
            added_ids: AddedIds::default(),
            clock,
            viewers: Vec::new(),
            weather,
            species_set: Arc::default(),
            growth: ChangeLog::default(),
            strokes: Arc::default(),
            history: History::default(),
            exclusions: Mutex::default(),
            waters: Arc::default(),
            pads: Earthworks::default(),
            decals: DecalSet::default(),
            footprints: Footprints::new(streamer.store.clone()).into(),
            colliders: Colliders::new(streamer.store.clone()).into(),
            streamer: streamer.into(),
            provenance: Provenance::default(),
            sky,
            sections: Vec::new(),
            built: BuiltResults::default(),
            settings,
        }
    }

    pub(crate) fn with_nature(mut self, waters: WaterBodies, species_set: SpeciesSet) -> Self {
        let carved = waters.beds.area();
        (self.waters, self.species_set) = (waters.into(), species_set.into());
        carved.into_iter().for_each(|area| self.level(area));
        self
    }

    pub(crate) fn with_pads(mut self, pads: Earthworks) -> Self {
        self.pads = pads;
        self.pads.area().into_iter().for_each(|area| self.level(area));
        self
    }

    pub(crate) fn with_cells(mut self, streamer: Streamer) -> Self {
        self.footprints = Footprints::new(streamer.store.clone()).into();
        self.colliders = Colliders::new(streamer.store.clone()).into();
        self.streamer = streamer.into();
        self
    }

    /// The ground's shape.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The water at a place, as it is drawn near the camera. It is `None` where the ground is dry.
    pub fn water_at(&self, x: f64, z: f64) -> Option<WaterSurface> {
        let (position, ground) = (DVec2::new(x, z), &self.terrain.data);
        let still = self.waters.still_at(position)?;
        let surface = self.waters.surface_at(position, still, &self.waves(still.body));
        let has_ground = ground.heights.area().contains(position) && !ground.is_hole(position);
        (!has_ground || surface.height > self.terrain().height_at(x, z)).then_some(surface)
    }

    /// Those of one body of water, at the latest tick and in the first viewer's wind.
    pub(crate) fn waves(&self, body: usize) -> Waves<'_> {
        let wind = self.weather.first().conditions(&self.weather.climate, self.clock).wind;
        let (clock, ground) = (self.clock().as_secs_f64(), &self.terrain.data.heights);
        self.waters.waves(body, wind.as_dvec2(), clock, ground)
    }

    /// The least and greatest corner of a box around the terrain and every object.
    pub fn bounds(&self) -> [DVec3; 2] {
        let (size, [low, high]) = (self.terrain().size(), self.terrain().height_range());
        let ground = Bounds { min: DVec3::Y * low, max: DVec3::new(size.x, high, size.y) };
        let Bounds { min, max } = self.object_bounds().into_iter().fold(ground, Bounds::union);
        [min, max]
    }

    /// The world file's `[render]` table, to hand to a renderer.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The world file's shots, in its order.
    pub fn shots(&self) -> &[Shot] {
        self.section().map_or(&[], |Shots(shots)| shots)
    }

    /// The value of a [registered](crate::registry) top-level key, if the world has that key.
    pub fn section<T: Section>(&self) -> Option<&T> {
        self.sections.iter().find_map(|value| value.downcast_ref())
    }

    /// What [was built](crate::registry::ReadContext::pack_built) for its pack.
    #[doc(hidden)]
    pub fn built_results(&self) -> &BuiltResults {
        &self.built
    }

    /// Takes on the time and weather of a shot, and returns its camera.
    pub fn apply_shot(&mut self, name: &str) -> Result<Camera> {
        let Some(shot) = self.shots().iter().find(|shot| shot.name == name) else {
            let names: Vec<_> = self.shots().iter().map(|shot| shot.name.as_str()).collect();
            return Err(Error::argument("shot", unknown("shot", name, &names)));
        };
        let Shot { camera, time, weather, seconds, .. } = shot.clone();
        if let Some(time) = time {
            self.set_time(time);
        }
        if let Some(weather) = weather {
            self.set_weather(&weather, std::time::Duration::ZERO)?;
        }
        seconds.map_or(Ok(()), |age| self.restart_weather(age))?;
        Ok(camera)
    }

    /// The first shot's camera, or one that looks over the terrain to its highest ground.
    pub fn default_camera(&self) -> Camera {
        if let Some(shot) = self.shots().first() {
            return shot.camera;
        }
        self.terrain().overview()
    }

    /// Replaces each heightmap sample within `radius` of `centre` by `edit(position, height)`.
    /// Splines that level the ground keep their own height. On an error nothing changes.
    pub fn edit_heights(
        &mut self,
        centre: DVec2,
        radius: f64,
        mut edit: impl FnMut(DVec2, f64) -> f64,
    ) -> Result<()> {
        self.reshape(centre, radius, |_, position, height| edit(position, height))
    }

    fn reshape(
        &mut self,
        centre: DVec2,
        radius: f64,
        edit: impl FnMut(&TerrainData, DVec2, f64) -> f64,
    ) -> Result<()> {
        check_brush(centre, radius)?;
        let area = Area::around(centre, DVec2::splat(radius));
        self.terrain.edit().edit_heights(centre, radius, edit)?;
        self.level(area);
        self.heights_changed(area);
        Ok(())
    }

    /// Paints the named layer over whatever shows within `radius` of `centre`, ignoring its rules.
    /// The brush has `opacity` (0 to 1) over its inner half and fades to nothing at its rim.
    pub fn paint_layer(
        &mut self,
        name: &str,
        centre: DVec2,
        radius: f64,
        opacity: f32,
    ) -> Result<()> {
        check_brush(centre, radius)?;
        check_range("opacity", opacity.into(), 0.0..=1.0)?;
        let area = self.terrain.edit().paint(name, centre, radius, opacity, None)?;
        self.masks_changed(area);
        Ok(())
    }

    fn masks_changed(&mut self, area: Area) {
        self.changes.add(Change { area, kind: ChangeKind::Masks });
        self.growth.add(area);
    }

    fn level(&mut self, area: Area) {
        self.terrain.edit().level(
            area,
            self.decals
                .road_beds_near(area)
                .chain(self.waters.beds.near(area))
                .chain(self.pads.near(area)),
        );
    }

    fn heights_changed(&mut self, area: Area) {
        // A sample bends the surface for two cells around it, and scattered decals follow the slope.
        let area = area.grown(2.0 * self.terrain.data.heights.spacing().max_element());
        self.changes.add(Change { area, kind: ChangeKind::Heights });
        self.growth.add(area);
        if let Some(size) = self.decals.largest_scattered() {
            self.changes.add(Change { area: area.grown(size), kind: ChangeKind::Decal { size } });
        }
    }
}

fn check_brush(centre: DVec2, radius: f64) -> Result<()> {
    check_range("brush centre", centre.x, COORDINATES)?;
    check_range("brush centre", centre.y, COORDINATES)?;
    check_range("brush radius", radius, 0.001..=1e7)
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("World")
            .field("size", &self.terrain().size())
            .finish_non_exhaustive()
    }
}
