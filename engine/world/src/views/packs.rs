//! Packs from an address: what supplies their bytes, and how to keep from waiting for those.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::{Area, Bounds};
use rustc_hash::{FxHashMap, FxHashSet};

use super::region::RegionView;
use crate::pack::Pack;
pub use crate::pack::{HEADER_BYTES, PackExtent, RemotePack};
use crate::tasks::Downloads;
pub use crate::tasks::{Spawn, spawn_reading, without_waiting};
use crate::world::World;

/// The side of the squares by which the ground is fetched, in metres.
const SIDE: f64 = 64.0;
/// Fetching starts this many metres before an object comes within the streaming radius.
const LEAD: f64 = 2.0 * SIDE;
/// More squares than this are forgotten, and are then looked at again.
const REMEMBERED: usize = 1 << 16;

/// Reads the header, the index and every entry.
pub fn verify(remote: Arc<dyn RemotePack>) -> Result<()> {
    Pack::from_remote(remote)?.verify()
}

/// Whether the world's pack is from an address that cannot be read for now. What fails meanwhile may be
/// had later.
pub fn is_cut_off(world: &World) -> bool {
    world.colliders.remote().is_some_and(RemotePack::is_cut_off)
}

/// Downloads what physics will read, before a tick that holds the world would have to wait for it.
#[derive(Default)]
pub struct CollisionPrefetch {
    fetched: FxHashSet<IVec2>,
    pending: FxHashMap<IVec2, Downloads>,
    /// Those that have failed once though the server was there. It may only just have come back.
    doubted: FxHashSet<IVec2>,
}

impl CollisionPrefetch {
    /// Whether the heights, cells and full meshes are here around each object that could move near a
    /// viewer. Those around the viewers are fetched too, but not waited for. It never waits itself.
    pub fn is_ready(&mut self, world: &World, viewers: &[DVec3]) -> bool {
        let Some(remote) = world.colliders.remote() else { return true };
        let (radius, mut squares) = (world.streamer().rules.radius, FxHashMap::default());
        let mut want = |place: DVec2, is_needed: bool| {
            let first = (place / SIDE - 0.5).floor().as_ivec2();
            for step in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
                let key = first.saturating_add(step);
                if !self.fetched.contains(&key) {
                    *squares.entry(key).or_insert(false) |= is_needed;
                }
            }
        };
        for viewer in viewers.iter().map(|viewer| viewer.xz()).filter(|at| at.is_finite()) {
            want(viewer, false);
            let around = Area::around(viewer, DVec2::splat(radius + LEAD));
            for (_, object) in world.objects.within(|bounds| bounds.area().touches(around)) {
                let place = object.transform.position.xz();
                want(place, place.distance(viewer) <= radius + SIDE / 2.0);
            }
        }
        if self.fetched.len() > REMEMBERED {
            self.fetched.clear();
        }
        self.doubted.retain(|key| squares.contains_key(key) && !remote.is_cut_off());
        self.pending.retain(|key, _| squares.contains_key(key));
        squares.retain(|key, is_needed| {
            let Some(read) = self.pending.entry(*key).or_default().attempt(|| read(world, *key))
            else {
                return *is_needed;
            };
            self.pending.remove(key);
            // A damaged cell stays so, and the tick reports it. A server may come back.
            let is_done = read.is_ok() || !remote.is_cut_off() && !self.doubted.insert(*key);
            self.fetched.extend(is_done.then_some(*key));
            *is_needed && !is_done
        });
        squares.is_empty()
    }
}

fn read(world: &World, key: IVec2) -> Result<()> {
    let area = Area::between(key.as_dvec2() * SIDE, (key.as_dvec2() + 1.0) * SIDE);
    let region = RegionView::of(world, Bounds::over(area, [-1e9, 1e9]))?;
    if world.terrain.data.heights.is_streamed() {
        region.heights();
    }
    region.stored_objects().map(drop)
}
