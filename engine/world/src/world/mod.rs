//! The world: what is drawn, and every way to edit it.

mod brush;
mod curves;
mod lights;
mod plants;
mod reload;
mod streaming;
mod time;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use glam::{DVec2, DVec3};
use rstar::RTree;
use slotmap::SlotMap;

use crate::area::Area;
use crate::bounds::Bounds;
use crate::camera::{COORDINATES, Camera, Shot};
use crate::changes::{ChangeKind, ChangeLog};
use crate::decals::{Decal, DecalId, DecalSet, Entry, Piece, Scatter, Spline};
use crate::error::{Error, Result, check_range, unknown};
use crate::file::OpenOptions;
use crate::foliage::{Clearing, Flora, Stroke};
use crate::lights::{Lamp, LightKey};
use crate::material::Material;
use crate::objects::{Object, ObjectId, ObjectSet, Placed, Transform};
use crate::pack::Imagery;
use crate::settings::Settings;
use crate::sky::{Heavens, Sky};
use crate::streaming::{Footprints, Streamer};
use crate::terrain::{Ground, Terrain};
use crate::texture::{Texture, texture_address};
use crate::water::{WaterSurface, Waters};
use crate::weather::Course;
use brush::History;
pub(crate) use reload::Origin;
pub use reload::WorldSource;

/// A terrain with its decals, objects and sky. A renderer follows edits by itself, and bakes again only the
/// ground that they touch.
pub struct World(Scene);

pub struct Scene {
    /// Different for every world in the process.
    pub id: u64,
    /// Rises when the terrain is replaced by a newer version of its files.
    pub ground_edition: u64,
    pub seed: u64,
    pub terrain: Terrain,
    pub imagery: Option<Arc<Imagery>>,
    pub changes: ChangeLog,
    pub objects: ObjectSet,
    pub lights: SlotMap<LightKey, Lamp>,
    lights_revision: u64,
    pub weather: Course,
    pub flora: Arc<Flora>,
    /// Where plants may have changed.
    pub growth: ChangeLog<Area>,
    strokes: Arc<Vec<Stroke>>,
    history: History,
    clearings: OnceLock<Arc<RTree<Clearing>>>,
    pub waters: Arc<Waters>,
    /// Splines, scatter rules, and the decals that the host has added.
    decals: DecalSet,
    /// Behind a lock, as renderers tell it what they see while they only borrow the world.
    streamer: Mutex<Streamer>,
    footprints: Arc<Footprints>,
    origin: Origin,
    sky: Sky,
    shots: Vec<Shot>,
    settings: Settings,
}

pub fn scene(world: &World) -> &Scene {
    &world.0
}

impl Scene {
    pub fn heavens(&self) -> Heavens {
        self.sky.at(self.weather.hours())
    }

    /// Rises with every edit.
    pub fn revision(&self) -> u64 {
        self.changes.revision()
            + self.objects.revision()
            + self.lights_revision
            + self.growth.revision()
    }

    pub fn decal_count(&self) -> usize {
        self.decals.count() + self.streamer().catalogue.atlas.decals as usize
    }

    pub(crate) fn object_count(&self) -> u64 {
        self.objects.iter().len() as u64 + self.streamer().catalogue.atlas.objects()
    }

    /// A box around every object, loaded or not.
    pub fn object_bounds(&self) -> Option<Bounds> {
        let stored = self.streamer().catalogue.atlas.bounds;
        Some(stored.union(self.objects.bounds())).filter(|bounds| *bounds != Bounds::EMPTY)
    }

    /// Hands `take` the decals that show in `area` at texels of `texel` metres, in the order they
    /// are drawn.
    pub fn decals_in<T>(
        &self,
        area: Area,
        texel: f64,
        take: impl FnOnce(Vec<Piece<'_>>) -> T,
    ) -> T {
        let (cells, sharper) = self.streamer().with_decals(area, texel);
        let sets = cells.iter().map(|cell| &cell.decals).chain([&self.decals]);
        let heights = &self.terrain.0.heights;
        let mut pieces =
            Vec::from_iter(sets.flat_map(|set| set.pieces_in(area, texel, heights, self.seed)));
        pieces.sort_by_key(|piece| (piece.group, piece.sequence));
        if sharper.is_empty() {
            return take(pieces);
        }
        let finest = |texture: &Texture| sharper.get(&texture_address(texture)).cloned();
        let materials =
            Vec::from_iter(pieces.iter().map(|piece| Material(piece.material.0.replacing(finest))));
        take(
            pieces
                .iter()
                .zip(&materials)
                .map(|(piece, material)| Piece { material, ..*piece })
                .collect(),
        )
    }
}

impl World {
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
        weather: Course,
        settings: Settings,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let streamer = Streamer::empty();
        Self(Scene {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            ground_edition: 0,
            seed,
            terrain,
            imagery: None,
            changes: ChangeLog::default(),
            objects: ObjectSet::default(),
            lights: SlotMap::default(),
            lights_revision: 0,
            weather,
            flora: Arc::default(),
            growth: ChangeLog::default(),
            strokes: Arc::default(),
            history: History::default(),
            clearings: OnceLock::new(),
            waters: Arc::default(),
            decals: DecalSet::default(),
            footprints: Footprints::new(streamer.catalogue.clone()).into(),
            streamer: streamer.into(),
            origin: Origin::default(),
            sky,
            shots: Vec::new(),
            settings,
        })
    }

    pub(crate) fn with_nature(mut self, waters: Waters, flora: Flora) -> Self {
        let carved = waters.beds.iter().map(|bed| bed.area()).reduce(Area::union);
        (self.0.waters, self.0.flora) = (waters.into(), flora.into());
        carved.into_iter().for_each(|area| self.level(area));
        self
    }

    pub(crate) fn with_cells(mut self, streamer: Streamer) -> Self {
        self.0.footprints = Footprints::new(streamer.catalogue.clone()).into();
        self.0.streamer = streamer.into();
        self
    }

    pub(crate) fn finish(
        mut self,
        shots: Vec<Shot>,
        imagery: Option<Imagery>,
        origin: Origin,
    ) -> Self {
        (self.0.shots, self.0.imagery) = (shots, imagery.map(Arc::new));
        self.0.origin = origin.of(&self.0);
        self
    }

    /// The ground's shape.
    pub fn terrain(&self) -> &Terrain {
        &self.0.terrain
    }

    /// The water at a place, as it is drawn near the camera. It is `None` where the ground is dry.
    pub fn water_at(&self, x: f64, z: f64) -> Option<WaterSurface> {
        let (position, ground) = (DVec2::new(x, z), &self.0.terrain.0);
        let wind = self.0.weather.conditions().wind.as_dvec2();
        let surface = self.0.waters.surface_at(position, wind, self.clock().as_secs_f64())?;
        let has_ground = ground.heights.area().contains(position) && !ground.is_hole(position);
        (!has_ground || surface.height > self.terrain().height_at(x, z)).then_some(surface)
    }

    /// The least and greatest corner of a box around the terrain and every object.
    pub fn bounds(&self) -> [DVec3; 2] {
        let (size, [low, high]) = (self.terrain().size(), self.terrain().height_range());
        let ground = Bounds { min: DVec3::Y * low, max: DVec3::new(size.x, high, size.y) };
        let Bounds { min, max } = self.0.object_bounds().into_iter().fold(ground, Bounds::union);
        [min, max]
    }

    /// The world file's `[render]` table, to hand to a renderer.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The world file's shots, in its order.
    pub fn shots(&self) -> &[Shot] {
        &self.0.shots
    }

    /// Takes on the time and weather of a shot, and returns its camera.
    pub fn apply_shot(&mut self, name: &str) -> Result<Camera> {
        let Some(shot) = self.0.shots.iter().find(|shot| shot.name == name) else {
            let names: Vec<_> = self.0.shots.iter().map(|shot| shot.name.as_str()).collect();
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
        if let Some(shot) = self.0.shots.first() {
            return shot.camera;
        }
        self.terrain().overview()
    }

    /// Adds a flat or mesh decal.
    pub fn add_decal(&mut self, decal: Decal) -> Result<DecalId> {
        Ok(self.insert(decal.into_entry()?))
    }

    /// Adds a road, track or marking.
    pub fn add_spline(&mut self, spline: Spline) -> Result<DecalId> {
        Ok(self.insert(spline.into_entry(&self.0.terrain.0)?))
    }

    /// Adds a rule that scatters decals over the terrain.
    pub fn add_scatter(&mut self, scatter: Scatter) -> Result<DecalId> {
        Ok(self.insert(scatter.into_entry(self.terrain().size())?))
    }

    /// Moves a flat or mesh decal's centre to `position` and turns it to `rotation`. It keeps its
    /// place in the order. To move a spline or a scatter rule, remove it and add it again.
    pub fn move_decal(&mut self, id: DecalId, position: DVec2, rotation: f64) -> Result<()> {
        let moved = self.entry(id)?.moved(position, rotation)?;
        let before = self.0.decals.replace(id.key, moved.clone());
        self.decal_changed(&before);
        self.decal_changed(&moved);
        Ok(())
    }

    /// Removes a decal, spline or scatter rule. Ground that a spline levelled springs back.
    pub fn remove_decal(&mut self, id: DecalId) -> Result<()> {
        self.entry(id)?;
        let entry = self.0.decals.remove(id.key);
        self.decal_changed(&entry);
        Ok(())
    }

    /// Adds an object, which is not streamed. The first with each model makes that model's levels of detail.
    pub fn add_object(&mut self, object: Object) -> Result<ObjectId> {
        let placed = object.place()?;
        self.0.clearings_changed(footprint(&placed));
        Ok(ObjectId { world: self.0.id, key: self.0.objects.edit().insert(placed) })
    }

    /// Where an object is.
    pub fn object_transform(&self, id: ObjectId) -> Result<Transform> {
        Ok(self.object(id)?.transform)
    }

    /// Moves, turns and scales an object.
    pub fn move_object(&mut self, id: ObjectId, transform: Transform) -> Result<()> {
        let moved = self.object(id)?.moved(transform)?;
        let areas = [footprint(self.object(id)?), footprint(&moved)];
        self.0.clearings_changed(areas.into_iter().flatten());
        self.0.objects.edit()[id.key] = moved;
        Ok(())
    }

    /// Removes an object.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<()> {
        self.0.clearings_changed(footprint(self.object(id)?));
        self.0.objects.edit().remove(id.key);
        Ok(())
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
        edit: impl FnMut(&Ground, DVec2, f64) -> f64,
    ) -> Result<()> {
        check_brush(centre, radius)?;
        let area = Area::around(centre, DVec2::splat(radius));
        self.0.terrain.edit().edit_heights(centre, radius, edit)?;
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
        let area = self.0.terrain.edit().paint(name, centre, radius, opacity, None)?;
        self.masks_changed(area);
        Ok(())
    }

    fn masks_changed(&mut self, area: Area) {
        self.0.changes.push(area, ChangeKind::Masks);
        self.0.growth.add(area);
    }

    fn object(&self, id: ObjectId) -> Result<&Placed> {
        self.0.objects.get(id.key).filter(|_| id.world == self.0.id).ok_or(Error::StaleHandle)
    }

    fn entry(&self, id: DecalId) -> Result<&Entry> {
        self.0.decals.get(id.key).filter(|_| id.world == self.0.id).ok_or(Error::StaleHandle)
    }

    fn insert(&mut self, entry: Entry) -> DecalId {
        let key = self.0.decals.insert(entry.clone());
        self.decal_changed(&entry);
        DecalId { world: self.0.id, key }
    }

    fn decal_changed(&mut self, entry: &Entry) {
        for area in entry.areas() {
            self.0.changes.push(area, ChangeKind::Decal { size: entry.size() });
        }
        self.0.clearings_changed(entry.clearings().iter().map(Clearing::area));
        let levelled: Vec<_> = entry.levelled_areas().collect();
        if let Some(whole) = levelled.iter().copied().reduce(Area::union) {
            self.level(whole);
            levelled.into_iter().for_each(|area| self.heights_changed(area));
        }
    }

    fn level(&mut self, area: Area) {
        self.0.terrain.edit().level(area, self.0.decals.road_beds().chain(&self.0.waters.beds));
    }

    fn heights_changed(&mut self, area: Area) {
        // A sample bends the surface for two cells around it, and scattered decals follow the slope.
        let area = area.grown(2.0 * self.0.terrain.0.heights.spacing().max_element());
        self.0.changes.push(area, ChangeKind::Heights);
        self.0.growth.add(area);
        if let Some(size) = self.0.decals.largest_scattered() {
            self.0.changes.push(area.grown(size), ChangeKind::Decal { size });
        }
    }
}

fn footprint(object: &Placed) -> Option<Area> {
    Clearing::under(object).map(|clearing| clearing.area())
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
