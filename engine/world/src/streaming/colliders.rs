//! The stored objects as gameplay meets them, at full detail.
//!
//! What the streamer holds depends on views, budgets and the speed of the disk. So this reads the
//! store for itself, when it is asked, and keeps what it has read in LRU caches.

use std::convert::Infallible;
use std::sync::Arc;

use rainshadow_asset::model::CollisionMesh;
use rainshadow_core::codec::STRAY_INDEX;
use rainshadow_core::error::Result;
use rainshadow_core::geometry::{Bounds, Bvh, Ray};
use rainshadow_core::id::ThingId;
use rainshadow_core::lru::LruCache;

use super::assets::Asset;
use super::content::{StoredObject, read_bare_columns, read_bare_objects};
use super::directory::Directory;
use super::index::{HlodNode, UnitId};
use super::raycast::{crossing, hit_object, nearest_hit};
use super::{CellStore, DataLayer, Hit, Proxy, Target};
use crate::objects::ObjectInstance;
use crate::pack::RemotePack;
use crate::registry::{Columns, Registry};

const CELL_BYTES: usize = 32 << 20;
const DATA_BYTES: usize = 32 << 20;
const MESH_BYTES: usize = 128 << 20;
/// An object's name and its share of the hierarchy, in bytes.
const OBJECT_EXTRA: usize = 144;

pub(crate) struct Colliders {
    pub(super) store: Arc<CellStore>,
    pub(super) directory: Directory,
    pub(super) cells: LruCache<UnitId, BareCell>,
    data: LruCache<UnitId, Columns>,
    /// An unpacked world's models hold their own.
    meshes: LruCache<MeshKey, CollisionMesh>,
}

/// Which stored objects count.
pub(crate) struct StoredQuery<'a> {
    pub layers: Arc<Vec<DataLayer>>,
    /// The layers are as they show from this high above the ground.
    pub distance: f64,
    pub takes: &'a dyn Fn(&ObjectInstance) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MeshKey {
    /// A pack's, by its finest LOD.
    Model(UnitId),
    /// By the serial of its content.
    Proxy(u64),
}

pub(super) struct BareCell {
    pub objects: Vec<StoredObject>,
    bvh: Bvh,
}

impl Colliders {
    pub fn new(store: Arc<CellStore>) -> Self {
        Self {
            store,
            directory: Directory::default(),
            cells: LruCache::new(CELL_BYTES),
            data: LruCache::new(DATA_BYTES),
            meshes: LruCache::new(MESH_BYTES),
        }
    }

    /// What supplies the world's pack, if that is from an address.
    pub fn remote(&self) -> Option<&dyn RemotePack> {
        self.store.remote()
    }

    /// The nearest hit within `reach`. A cell that `may_read` is false of is passed over, and is told
    /// where the ray enters it.
    pub fn raycast(
        &self,
        query: &StoredQuery<'_>,
        ray: Ray,
        reach: f64,
        mut may_read: impl FnMut(UnitId, f64) -> bool,
    ) -> Result<Option<Hit>> {
        let cells = self.cells_where(query, |bounds| crossing(ray, bounds, reach).is_some());
        let cells = cells.into_iter().filter_map(|(id, bounds)| {
            crossing(ray, bounds, reach).map(|enter| (enter, (id, enter)))
        });
        nearest_hit(cells, reach, |(id, enter), reach| {
            if !may_read(id, enter) {
                return Ok(None);
            }
            let cell = self.cell(id)?;
            let crossed = (cell.bvh.select(|bounds| crossing(ray, bounds, reach).is_some()))
                .map(|index| &cell.objects[index])
                .filter(|stored| (query.takes)(&stored.object))
                .filter_map(|stored| Some((crossing(ray, stored.object.bounds(), reach)?, stored)));
            nearest_hit(crossed, reach, |stored, _| {
                let target = || Target::Stored { name: stored.name.clone() };
                Ok(hit_object(ray, &stored.object, &*self.mesh_of(id, stored)?, target))
            })
        })
    }

    /// Shows `visit` each object whose box touches `bounds`, with its name and its mesh.
    pub fn for_each_in(
        &self,
        query: &StoredQuery<'_>,
        bounds: Bounds,
        mut visit: impl FnMut(&ObjectInstance, &str, Arc<CollisionMesh>),
    ) -> Result<()> {
        self.visit_in(query, bounds, |cell, stored| {
            self.mesh_of(cell, stored).map(|mesh| visit(&stored.object, &stored.name, mesh))
        })
    }

    /// Just their boxes, for which no mesh is read.
    pub fn bounds_in(&self, query: &StoredQuery<'_>, bounds: Bounds) -> Result<Vec<Bounds>> {
        let mut found = Vec::new();
        self.visit_in(query, bounds, |_, stored| {
            found.push(stored.object.bounds());
            Ok(())
        })?;
        Ok(found)
    }

    fn visit_in(
        &self,
        query: &StoredQuery<'_>,
        bounds: Bounds,
        mut visit: impl FnMut(UnitId, &StoredObject) -> Result<()>,
    ) -> Result<()> {
        let touches = |other: Bounds| other.touches(bounds);
        for (id, _) in self.cells_where(query, touches) {
            let cell = self.cell(id)?;
            let near = cell.bvh.select(touches).map(|index| &cell.objects[index]);
            for stored in near.filter(|stored| (query.takes)(&stored.object)) {
                visit(id, stored)?;
            }
        }
        Ok(())
    }

    /// The registered value of an object that touches `near`, in whatever data layers it is.
    pub fn data<T: Clone + 'static>(
        &self,
        id: ThingId,
        near: Bounds,
        registry: &Registry,
    ) -> Result<Option<T>> {
        let (store, mut cells) = (&self.store, Vec::new());
        for tree in &store.index.trees {
            store.index.walk(tree.roots.clone(), &mut |node: &HlodNode| {
                cells.extend(node.cell.filter(|_| node.bounds.touches(near)));
                node.bounds.touches(near)
            });
        }
        for cell in cells {
            let columns = self.data.get_or_make(cell, || {
                let columns =
                    store.parse(cell, |from| read_bare_columns(from, store.layout(cell), registry));
                columns.map(|columns| (columns, store.index.unit(cell).bytes as usize))
            })?;
            if let Some(value) = columns.value_of::<T>(id) {
                return Ok(Some(value.clone()));
            }
        }
        Ok(None)
    }

    /// The full mesh of the model of which the unit `model` is an LOD.
    pub(super) fn model_mesh(&self, model: UnitId) -> Result<Arc<CollisionMesh>> {
        if let Some(Asset::Model(whole)) = self.store.whole_asset(model) {
            return Ok(whole.collision_mesh().clone());
        }
        self.meshes.get_or_make(MeshKey::Model(self.store.index.finest(model)), || {
            Ok(with_cost(CollisionMesh::of(self.store.whole_model(model)?.data())))
        })
    }

    pub(super) fn proxy_mesh(&self, serial: u64, proxy: &Proxy) -> Arc<CollisionMesh> {
        let Ok(mesh) = self.meshes.get_or_make::<Infallible>(MeshKey::Proxy(serial), || {
            Ok(with_cost(proxy.collision_mesh()))
        });
        mesh
    }

    fn mesh_of(&self, cell: UnitId, stored: &StoredObject) -> Result<Arc<CollisionMesh>> {
        let model = self.store.index.unit(cell).needs.get(stored.model as usize);
        self.model_mesh(*model.ok_or_else(|| self.store.fault(cell, STRAY_INDEX))?)
    }

    /// The cells with objects whose boxes pass `test`, which must also pass any box around one.
    fn cells_where(
        &self,
        StoredQuery { layers, distance, .. }: &StoredQuery<'_>,
        test: impl Fn(Bounds) -> bool,
    ) -> Vec<(UnitId, Bounds)> {
        let (index, mut found) = (&self.store.index, Vec::new());
        for tree in index.trees.iter().filter(|tree| tree.condition.holds(layers, *distance)) {
            index.walk(tree.roots.clone(), &mut |node: &HlodNode| {
                let passes = test(node.bounds);
                let cell = node.cell.filter(|cell| passes && index.unit(*cell).objects > 0);
                found.extend(cell.map(|cell| (cell, node.bounds)));
                passes
            });
        }
        found
    }

    pub(super) fn cell(&self, id: UnitId) -> Result<Arc<BareCell>> {
        self.cells.get_or_make(id, || {
            let objects =
                self.store.parse(id, |from| read_bare_objects(from, self.store.layout(id)))?;
            let bytes = objects.len() * (size_of::<StoredObject>() + OBJECT_EXTRA);
            let bvh = Bvh::new(objects.iter().map(|stored| stored.object.bounds()));
            Ok((BareCell { objects, bvh }, bytes))
        })
    }
}

fn with_cost(mesh: CollisionMesh) -> (CollisionMesh, usize) {
    let bytes = mesh.bytes();
    (mesh, bytes)
}
