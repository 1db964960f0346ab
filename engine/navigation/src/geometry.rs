//! What tiles are built from, gathered lazily and kept in a least-recently-used (LRU) cache.
//!
//! The unit is a chunk of 2 by 2 tiles with their border. It holds all that never moves, and is gathered by
//! the first builder that needs it, while any others wait. Objects that are always in memory change
//! too often for that, so each build reads those afresh.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, DVec3, IVec2, Vec3};
use lru::LruCache;
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Area;
use rainshadow_physics::internals::column_over;
use rainshadow_world::World;
use rainshadow_world::views::snapshot::{GroundColumn, WorldSnapshot};

use crate::settings::{NavigationSettings, keys_between};

/// The ground is sampled at every so many corners of columns.
pub const GROUND_STRIDE: i32 = 2;
/// A plant that is rooted this many metres away may reach in.
const PLANT_REACH: f64 = 4.0;
/// In metres. A lower stone is walked over as if it were not there.
const LEAST_PLANT: f64 = 0.3;

/// The surface of what is solid of each species, and the height of that.
#[derive(Default)]
pub struct SolidPlants(Vec<(Vec<[DVec3; 3]>, f64)>);

impl SolidPlants {
    pub fn of(world: &World) -> Self {
        let solid = |model| {
            let surface = rainshadow_physics::internals::plant_surface(model);
            let top = surface.as_flattened().iter().fold(0.0, |top, corner| corner.y.max(top));
            (surface, top)
        };
        Self(WorldSnapshot::of(world).species().map(solid).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|(surface, _)| surface.is_empty())
    }
}

pub struct Chunk {
    /// Its first corner, in columns.
    pub first: IVec2,
    /// The same in metres, with a Y of 0.
    pub origin: DVec3,
    /// Samples of the ground along each side.
    side: i32,
    ground: Box<[GroundColumn]>,
    /// Of stored objects and of plants, relative to `origin`.
    pub triangles: Box<[[Vec3; 3]]>,
}

fn chunk_of(tile: IVec2) -> IVec2 {
    tile.div_euclid(IVec2::splat(2))
}

fn chunk_area(settings: &NavigationSettings, key: IVec2) -> Area {
    let tiles = settings.tile_area(2 * key).union(settings.tile_area(2 * key + 1));
    tiles.grown(settings.border_metres())
}

impl Chunk {
    /// It is `None` if the ground has been edited since the snapshot.
    fn gather(
        settings: &NavigationSettings,
        key: IVec2,
        snapshot: &WorldSnapshot,
        plants: &SolidPlants,
    ) -> Result<Option<Self>> {
        profiling::function_scope!();
        let (tile, border) = (i32::from(settings.tile), i32::from(settings.border()));
        let (first, side) = (2 * key * tile - border, 2 * (tile + border) / GROUND_STRIDE + 1);
        let place = |at: IVec2| (first + at * GROUND_STRIDE).as_dvec2() * settings.cell[0];
        let places = keys_between(IVec2::ZERO, IVec2::splat(side - 1)).map(place);
        let Some(ground) = snapshot.columns(places) else { return Ok(None) };

        let (area, DVec2 { x, y: z }) = (chunk_area(settings, key), place(IVec2::ZERO));
        let (origin, mut triangles) = (DVec3::new(x, 0.0, z), Vec::new());
        let mut add =
            |corners: [DVec3; 3]| triangles.push(corners.map(|at| (at - origin).as_vec3()));
        for object in snapshot.stored_objects(column_over(area))? {
            let own = object.mesh.triangles_in(object.world_from_mesh, column_over(area));
            own.into_iter().for_each(&mut add);
        }
        for (species, (surface, top)) in plants.0.iter().enumerate().filter(|at| at.1.1 > 0.0) {
            let Some(placed) = snapshot.plants(species, area.grown(PLANT_REACH)) else {
                return Ok(None);
            };
            for (_, pose) in placed.into_iter().filter(|at| at.1.scale.y * top >= LEAST_PLANT) {
                let put = |at: DVec3| pose.position + pose.rotation * (pose.scale * at);
                surface.iter().for_each(|corners| add(corners.map(put)));
            }
        }
        Ok(Some(Self { first, origin, side, ground: ground.into(), triangles: triangles.into() }))
    }

    /// `at` counts samples from its first corner.
    #[inline]
    pub fn ground(&self, at: IVec2) -> GroundColumn {
        self.ground[(at.y * self.side + at.x) as usize]
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.ground[..]) + size_of_val(&self.triangles[..])
    }
}

/// A chunk that may not have been gathered yet.
pub struct LazyChunk {
    key: IVec2,
    chunk: Mutex<Option<Arc<Chunk>>>,
}

impl LazyChunk {
    /// Gathers it, unless another builder has or is about to.
    pub fn get(
        &self,
        settings: &NavigationSettings,
        snapshot: &WorldSnapshot,
        plants: &SolidPlants,
    ) -> Result<Option<Arc<Chunk>>> {
        let mut held = self.chunk.lock().unwrap_or_else(PoisonError::into_inner);
        if held.is_none() {
            *held = Chunk::gather(settings, self.key, snapshot, plants)?.map(Arc::new);
        }
        Ok(held.clone())
    }
}

pub struct GeometryCache {
    /// Each with its bytes, which are 0 until a tile has been built from it.
    chunks: LruCache<IVec2, (Arc<LazyChunk>, usize)>,
    pub bytes: usize,
    /// How many chunks have been gathered and counted.
    pub gathered: u64,
}

impl GeometryCache {
    pub fn new() -> Self {
        Self { chunks: LruCache::unbounded(), bytes: 0, gathered: 0 }
    }

    pub fn for_tile(&mut self, tile: IVec2) -> Arc<LazyChunk> {
        let key = chunk_of(tile);
        let make = || (Arc::new(LazyChunk { key, chunk: Mutex::default() }), 0);
        self.chunks.get_or_insert(key, make).0.clone()
    }

    /// Counts a chunk that a tile has been built from, and drops the oldest until all fit `budget`.
    pub fn count(&mut self, lazy: &Arc<LazyChunk>, budget: usize) {
        if let Some((held, bytes @ 0)) = self.chunks.peek_mut(&lazy.key)
            && Arc::ptr_eq(held, lazy)
        {
            let chunk = lazy.chunk.lock().unwrap_or_else(PoisonError::into_inner);
            *bytes = chunk.as_ref().map_or(0, |chunk| chunk.bytes());
            (self.bytes, self.gathered) = (self.bytes + *bytes, self.gathered + 1);
        }
        while self.bytes > budget {
            self.bytes -= self.chunks.pop_lru().map_or(self.bytes, |(_, (_, bytes))| bytes);
        }
    }

    pub fn forget(&mut self, settings: &NavigationSettings, area: Area) {
        let keys = self.chunks.iter().map(|(key, _)| *key);
        for key in Vec::from_iter(keys.filter(|key| chunk_area(settings, *key).touches(area))) {
            self.bytes -= self.chunks.pop(&key).map_or(0, |(_, bytes)| bytes);
        }
    }
}
