//! [`Navigation`], which owns all the parts and offers them to a host.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::{Area, COORDINATES};
use rainshadow_physics::internals::check_vector;
use rainshadow_world::World;
use rainshadow_world::effects::DebugShape;
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::objects::ObjectView;

use crate::changes::Watcher;
use crate::coarse::CoarseGraph;
use crate::drawing;
use crate::geometry::SolidPlants;
use crate::links::{Link, LinkId, Links};
use crate::mesh::{MeshRay, Missing, NavMesh, Place, Snap};
use crate::path::Path;
use crate::planner::{
    Goal, PathId, PathRequest, PinnedTiles, Plan, Planner, Surroundings, WORK_PER_TICK,
};
use crate::settings::NavigationSettings;
use crate::tiles::{LEAST_TILES, Reach, Tiles};

/// In metres: of a search for the nearest or a random point, and of a ray.
const MOST_RADIUS: f64 = 200.0;
const LONGEST_RAY: f64 = 10_000.0;
/// More edits than this in a tick are reported as one.
const MOST_CHANGES: usize = 16;

/// How much a [`Navigation`] has done, and what it holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NavigationStats {
    /// In memory.
    pub tiles: usize,
    /// Since the start, with those that were built again.
    pub tiles_built: u64,
    /// How often the geometry of a block of four tiles has been gathered.
    pub geometry_gathered: u64,
    /// Of tiles, geometry and the coarse graph.
    pub bytes: usize,
    /// The most that they have been.
    pub bytes_peak: usize,
    /// From `navigation.budget_mib`.
    pub bytes_budget: usize,
    /// Paths that have been asked for and not yet found.
    pub paths_waiting: usize,
}

/// The navigation mesh of one world, and the searches on it. It costs nothing until it is asked something.
///
/// The queries that take the world build the tiles that they need, and wait for them.
/// [`Self::request_path`] does not wait.
pub struct Navigation {
    /// The world's id, and the edition of its files that the settings and links came from.
    world: (u64, u64),
    tiles: Tiles,
    /// Absent until there is something to keep up to date.
    watcher: Option<Watcher>,
    coarse: CoarseGraph,
    links: Links,
    planner: Planner,
    /// Where ways may have opened or closed, since that was last taken.
    changes: Vec<Area>,
    /// The tiles that were last to be drawn and are not yet there.
    to_draw: Vec<IVec2>,
    bytes_peak: usize,
}

fn check_point(name: &str, point: DVec3) -> Result<()> {
    check_vector(name, point, COORDINATES)
}

impl Navigation {
    /// The world's `[navigation]` and `[[links]]` count if it was opened with [`registry`](crate::registry).
    pub fn new(world: &World) -> Self {
        let mut links = Links::default();
        links.read_files(world);
        Self {
            world: (WorldVersion::of(world).id, world.edition()),
            tiles: Tiles::new(NavigationSettings::of(world)),
            watcher: None,
            coarse: CoarseGraph::new(),
            links,
            planner: Planner::default(),
            changes: Vec::new(),
            to_draw: Vec::new(),
            bytes_peak: 0,
        }
    }

    /// The point of the mesh that is nearest to `point`, if any is within `reach` metres of it, both across
    /// and up or down. `reach` is 200 at most.
    pub fn nearest(&mut self, world: &World, point: DVec3, reach: f64) -> Result<Option<DVec3>> {
        check_point("point", point)?;
        check_range("reach", reach, 0.0..=MOST_RADIUS)?;
        let snap = Snap { across: reach, up_or_down: reach };
        Ok(self.ask(world, |mesh| mesh.nearest(point, snap))?.map(|place| place.position))
    }

    /// The best way between two points, each of which may be some 2 m beside the mesh and 4 m over or under it.
    pub fn find_path(&mut self, world: &World, from: DVec3, to: DVec3) -> Result<Path> {
        self.catch_up(world, true)?;
        let mut plan = Plan::new(self.plain_request(from, to)?, &self.tiles);
        let room = self.tiles.settings().search_budget();
        loop {
            let found = plan.run(&mut self.surroundings(world, Reach::default(), i64::MAX).0);
            if let Some(path) = found.or_else(|| (plan.pinned.bytes > room).then(|| plan.give_up()))
            {
                return Ok(path);
            }
            self.build_some(world)?;
        }
    }

    /// Walks straight from `from` towards `to`, whose Y plays no part, as far as the first wall. It is `None`
    /// if `from` is off the mesh. A ray is 10 km long at most.
    pub fn raycast(&mut self, world: &World, from: DVec3, to: DVec3) -> Result<Option<MeshRay>> {
        check_point("ray's end", to)?;
        let Some(mut place) = self.locate(world, from)? else { return Ok(None) };
        check_range("ray's length", from.xz().distance(to.xz()), 0.0..=LONGEST_RAY)?;
        // A stretch at a time, so that it holds only a few tiles.
        loop {
            let next =
                place.position.xz().move_towards(to.xz(), self.tiles.settings().tile_metres());
            let (end, wall) = self.ask(world, |mesh| mesh.ray(place, next))?;
            if wall.is_some() || next == to.xz() {
                return Ok(Some(MeshRay { end: end.position, wall }));
            }
            place = end;
        }
    }

    /// A point within `radius` metres, up to 200, that can be walked to from `from` without a link. All
    /// are as likely, and one `seed` gives one point. It is `None` if `from` is off the mesh.
    pub fn random_point(
        &mut self,
        world: &World,
        from: DVec3,
        radius: f64,
        seed: u64,
    ) -> Result<Option<DVec3>> {
        check_range("radius", radius, 0.0..=MOST_RADIUS)?;
        let Some(place) = self.locate(world, from)? else { return Ok(None) };
        Ok(Some(self.ask(world, |mesh| mesh.random_point(place, radius, seed))?.position))
    }

    /// Asks for what [`Self::find_path`] gives, without waiting. Each [`Self::update`] does a slice of the search.
    pub fn request_path(&mut self, from: DVec3, to: DVec3) -> Result<PathId> {
        Ok(self.planner.request(self.plain_request(from, to)?))
    }

    /// A path that was asked for, once it has been found. It is kept until it is taken or cancelled.
    pub fn take_path(&mut self, id: PathId) -> Option<Path> {
        self.planner.take(id)
    }

    /// Forgets a path that was asked for.
    pub fn cancel_path(&mut self, id: PathId) {
        self.planner.cancel(id);
    }

    /// Call it once a tick, unless a simulation does. It follows the world's edits, takes in the tiles that are due,
    /// and goes on with the searches. Those keep within the streaming radius of `viewers`, if there are any.
    pub fn update(&mut self, world: &World, viewers: &[DVec3]) -> Result<()> {
        profiling::function_scope!();
        viewers.iter().try_for_each(|viewer| check_point("viewer", *viewer))?;
        self.catch_up(world, self.tiles.has_work() || self.planner.waiting() > 0)?;
        if self.watcher.is_some() {
            self.to_draw.retain(|key| self.tiles.tile(*key).is_err());
            self.to_draw.iter().for_each(|key| self.tiles.want(*key, u8::MAX));
            self.tiles.update(world);
            let reach = Reach { viewers, radius: ObjectView::of(world).streaming_radius() };
            let (mut around, planner) = self.surroundings(world, reach, WORK_PER_TICK);
            planner.run(&mut around);
            self.bytes_peak = self.stats().bytes_peak;
        }
        Ok(())
    }

    /// Adds a link. Each end must be within about two radii of the mesh, or it is never taken.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        self.links.add(link).inspect(|_| self.note_change(link.area()))
    }

    /// Removes a link.
    pub fn remove_link(&mut self, id: LinkId) -> Result<()> {
        self.links.remove(id).map(|link| self.note_change(link.area()))
    }

    /// Opens or shuts a link, as a door is unlocked or locked.
    pub fn set_link_open(&mut self, id: LinkId, is_open: bool) -> Result<()> {
        self.links.set_open(id, is_open).map(|link| self.note_change(link.area()))
    }

    /// The outlines of the polygons and the links within `radius` metres of a place, up to 200, for
    /// [`World::set_debug_layer`]. If it `waits` it builds the tiles first. If not, they come as it is called again.
    pub fn outlines(
        &mut self,
        world: &World,
        centre: DVec3,
        radius: f64,
        waits: bool,
    ) -> Result<Vec<DebugShape>> {
        check_point("centre", centre)?;
        check_range("radius", radius, 0.0..=MOST_RADIUS)?;
        self.catch_up(world, true)?;
        let (settings, around) =
            (*self.tiles.settings(), Area::around(centre.xz(), DVec2::splat(radius)));
        let distance = |key| settings.tile_area(key).distance_to(centre.xz());
        let mut keys =
            Vec::from_iter(settings.tiles_in(around).filter(|key| distance(*key) <= radius));
        keys.sort_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        keys.iter().for_each(|key| self.tiles.want(*key, u8::MAX));
        self.to_draw.clone_from(&keys);
        if waits {
            self.build_wanted(world, usize::MAX)?;
        }
        let tiles = keys.iter().filter_map(|key| self.tiles.tile(*key).ok());
        let links = self.links.iter().filter(|(link, _)| link.area().touches(around));
        Ok(drawing::outlines(tiles, links))
    }

    /// Its counts.
    pub fn stats(&self) -> NavigationStats {
        let bytes = self.tiles.bytes + self.tiles.geometry.bytes + self.coarse.costs.bytes();
        NavigationStats {
            tiles: self.tiles.count(),
            tiles_built: self.tiles.built,
            geometry_gathered: self.tiles.geometry.gathered,
            bytes,
            bytes_peak: self.bytes_peak.max(bytes),
            bytes_budget: self.tiles.settings().budget,
            paths_waiting: self.planner.waiting(),
        }
    }

    fn plain_request(&self, from: DVec3, to: DVec3) -> Result<PathRequest> {
        check_point("path's start", from)?;
        check_point("path's goal", to)?;
        let snap = Snap::usual(self.tiles.settings());
        let goal = Goal::At { point: to, snap, offset: DVec2::ZERO };
        Ok(PathRequest { from, snap, goal, is_whole: true, urgency: 0, onward: None })
    }

    fn surroundings<'a>(
        &'a mut self,
        world: &'a World,
        reach: Reach<'a>,
        work: i64,
    ) -> (Surroundings<'a>, &'a mut Planner) {
        let Self { tiles, coarse, links, planner, .. } = self;
        (Surroundings { world, tiles, coarse, links, reach, work }, planner)
    }

    fn locate(&mut self, world: &World, point: DVec3) -> Result<Option<Place>> {
        check_point("start", point)?;
        self.ask(world, |mesh| mesh.nearest(point, Snap::usual(mesh.settings())))
    }

    /// Runs a query again and again, until it has all the tiles that it needs.
    fn ask<T>(
        &mut self,
        world: &World,
        query: impl Fn(&PinnedTiles) -> std::result::Result<T, Missing>,
    ) -> Result<T> {
        self.catch_up(world, true)?;
        let mut pinned = PinnedTiles::new(&self.tiles);
        loop {
            match query(&pinned) {
                Ok(answer) => return Ok(answer),
                Err(Missing(key)) if pinned.pin(&self.tiles, key) => {}
                Err(Missing(key)) => {
                    self.tiles.want(key, 0);
                    self.build_some(world)?;
                }
            }
        }
    }

    fn note_change(&mut self, area: Area) {
        match &mut self.changes[..] {
            [.., last] if last.touches(area) => *last = last.union(area),
            all if all.len() == MOST_CHANGES => all[0] = all[0].union(area),
            _ => self.changes.push(area),
        }
    }

    /// Reads the files if they have changed, and the logs if anything has been built or `is_needed`.
    fn catch_up(&mut self, world: &World, is_needed: bool) -> Result<()> {
        if WorldVersion::of(world).id != self.world.0 {
            return Err(Error::argument("world", "the navigation is another's"));
        }
        let is_new = std::mem::replace(&mut self.world.1, world.edition()) != world.edition();
        let settings = NavigationSettings::of(world);
        if is_new {
            self.links.read_files(world);
        }
        if settings != *self.tiles.settings() {
            self.planner.restart();
            let counts = (self.tiles.built, self.tiles.geometry.gathered);
            self.tiles = Tiles::new(settings);
            (self.tiles.built, self.tiles.geometry.gathered, self.bytes_peak) =
                (counts.0, counts.1, 0);
        }
        if self.watcher.as_ref().map_or(is_needed, |_| is_new) {
            self.tiles.plants = SolidPlants::of(world).into();
            self.watcher.get_or_insert_with(|| Watcher::new(world, &settings));
        }
        let has_plants = !self.tiles.plants.is_empty();
        let edits =
            self.watcher.as_mut().map(|watcher| watcher.edits(world, &settings, has_plants));
        for edit in edits.iter().flatten() {
            self.tiles.spoil(edit);
            self.note_change(edit.area);
        }
        let areas = edits.iter().flatten().map(|edit| edit.area);
        areas.reduce(Area::union).into_iter().for_each(|all| self.coarse.forget(all));
        Ok(())
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Navigation {
    pub fn tiles(&self) -> &Tiles {
        &self.tiles
    }

    pub fn tiles_mut(&mut self) -> &mut Tiles {
        &mut self.tiles
    }

    pub fn request(&mut self, request: PathRequest) -> PathId {
        self.planner.request(request)
    }

    pub fn is_link_open(&self, id: LinkId) -> bool {
        self.links.is_open(id)
    }

    /// The slots of the objects that are in no tile and that agents go round, as of the last update.
    pub fn obstacles(&self) -> impl Iterator<Item = u32> {
        self.watcher.iter().flat_map(|watcher| watcher.obstacles.iter().copied())
    }

    /// Where ways may have opened or closed since the last call.
    pub fn take_changes(&mut self) -> Vec<Area> {
        std::mem::take(&mut self.changes)
    }

    /// Waits for the tiles that the next update will take in. It needs no world, so a frame can be drawn meanwhile.
    pub fn wait_for_tiles(&mut self) {
        self.tiles.wait();
    }

    /// Builds as many of the wanted tiles as are sure to stay in memory together, and waits for them.
    pub fn build_some(&mut self, world: &World) -> Result<()> {
        self.build_wanted(world, LEAST_TILES - 1)
    }

    fn build_wanted(&mut self, world: &World, most: usize) -> Result<()> {
        self.catch_up(world, true)?;
        let built = self.tiles.build_wanted(world, most);
        self.bytes_peak = self.stats().bytes_peak;
        built
    }
}

impl std::fmt::Debug for Navigation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Navigation").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
