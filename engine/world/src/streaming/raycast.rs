//! Rays against objects.

use glam::DVec3;
use rainshadow_asset::model::CollisionMesh;
use rainshadow_core::geometry::{Bounds, Ray};
use rainshadow_core::id::ThingId;

use super::index::{HlodNode, UnitId};
use super::{CellContent, CellId, Colliders, Streamer};
use crate::objects::{ObjectId, ObjectInstance};

/// Where a ray met the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// The point on the surface.
    pub position: DVec3,
    /// The surface's unit normal, on the side that the ray came from.
    pub normal: DVec3,
    /// Metres along the ray.
    pub distance: f64,
    /// What it met.
    pub target: Target,
    /// The object that it met. The ground and a proxy have no id.
    pub id: Option<ThingId>,
}

/// What a ray met.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// The ground.
    Terrain,
    /// An object that the host added.
    Object(ObjectId),
    /// An object of the world's files.
    #[non_exhaustive]
    Streamed {
        /// The cell that holds it.
        cell: CellId,
        /// Its name, which may be empty.
        name: String,
    },
    /// The proxy of objects that are not loaded.
    Proxy,
    /// An object of the world's files, met by a [viewer's ray](crate::Viewer::raycast), for which its
    /// cell need not be loaded.
    #[non_exhaustive]
    Stored {
        /// Its name, which may be empty.
        name: String,
    },
}

/// The distance at which a ray enters a box, if it does so within `reach`.
pub(crate) fn crossing(ray: Ray, bounds: Bounds, reach: f64) -> Option<f64> {
    let Bounds { min, max } = bounds.grown(1e-6);
    ray.inside(min, max).map(|(enter, _)| enter).filter(|enter| *enter <= reach)
}

pub(crate) fn hit_object(
    ray: Ray,
    object: &ObjectInstance,
    mesh: &CollisionMesh,
    target: impl FnOnce() -> Target,
) -> Option<Hit> {
    let (distance, normal) = mesh.raycast(object.world_from_model, ray)?;
    Some(Hit {
        position: ray.at(distance),
        normal,
        distance,
        target: target(),
        id: Some(object.id),
    })
}

impl Streamer {
    /// The nearest hit within `reach` on the cells in memory, and elsewhere on the finest proxies.
    ///
    /// Layers follow the first viewer. Only a program that has none gets those of its oldest view.
    pub(crate) fn raycast(&self, colliders: &Colliders, ray: Ray, mut reach: f64) -> Option<Hit> {
        let (index, mut nearest) = (&self.store.index, None);
        let mut visit = |node: &HlodNode| {
            if crossing(ray, node.bounds, reach).is_none() {
                return false;
            }
            let mut children = node.children.clone().map(|child| index.node(child).hlod);
            let is_refined = node.cell.is_none()
                && children.all(|id| self.content(id).is_some() || self.plan.forgone.contains(&id));
            let hlod = self.content(node.hlod).filter(|_| !is_refined);
            let hits = match node.cell.and_then(|id| Some((id, self.content(id)?))) {
                Some((id, cell)) => {
                    let crossed = cell.bvh.select(|bounds| crossing(ray, bounds, reach).is_some());
                    crossed
                        .filter_map(|object| self.hit_in_cell(colliders, ray, id, cell, object))
                        .collect()
                }
                None => Vec::from_iter(hlod.and_then(|hlod| {
                    let proxy = hlod.proxy.as_ref()?;
                    let (distance, normal) = colliders
                        .proxy_mesh(node.hlod, proxy)
                        .raycast(proxy.world_from_collision(), ray)?;
                    Some(Hit {
                        position: ray.at(distance),
                        normal,
                        distance,
                        target: Target::Proxy,
                        id: None,
                    })
                })),
            };
            for hit in hits {
                if hit.distance < reach {
                    (reach, nearest) = (hit.distance, Some(hit));
                }
            }
            hlod.is_none()
        };
        for (tree, is_shown) in index.trees.iter().zip(&self.shown_trees) {
            let viewer = self.viewers.first();
            if viewer
                .map_or(*is_shown, |viewer| tree.condition.holds(&self.layers, viewer.distance))
            {
                index.walk(tree.roots.clone(), &mut visit);
            }
        }
        nearest
    }

    fn hit_in_cell(
        &self,
        colliders: &Colliders,
        ray: Ray,
        id: UnitId,
        cell: &CellContent,
        object: usize,
    ) -> Option<Hit> {
        let model = self.store.index.unit(id).needs[cell.models[object] as usize];
        // If the full mesh is damaged, the one that came with the cell is better than none.
        let coarsest = || Some(self.asset(model)?.model()?.collision_mesh().clone());
        let mesh = colliders.model_mesh(model).ok().or_else(coarsest)?;
        let target =
            || Target::Streamed { cell: CellId(cell.serial), name: cell.names[object].clone() };
        hit_object(ray, &cell.objects[object], &mesh, target)
    }
}
