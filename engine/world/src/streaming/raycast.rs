//! Rays against objects.

use std::convert::Infallible;
use std::sync::Arc;

use glam::DVec3;
use rainshadow_asset::model::{CollisionMesh, Model};
use rainshadow_core::geometry::{Bounds, Ray};
use rainshadow_core::id::ThingId;

use super::assets::Asset;
use super::index::{HlodNode, UnitId};
use super::{CellContent, CellId, Colliders, Streamer};
use crate::objects::{ObjectId, ObjectInstance};
use crate::plant::Plant;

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
    /// The object or plant that it met. The ground and a proxy have no id.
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
    /// An object of the world's files, met by a query for gameplay, for which its cell need not be
    /// loaded.
    #[non_exhaustive]
    Stored {
        /// Its name, which may be empty.
        name: String,
    },
    /// A plant, which only a [filter](crate::QueryFilter::plants) that asks for them meets.
    Plant(Plant),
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

/// The nearest hit within `reach` among candidates, each with the distance at which the ray enters its
/// box. They are tried from near to far, so that nothing behind a hit is read.
pub(crate) fn nearest_hit<T, E>(
    candidates: impl IntoIterator<Item = (f64, T)>,
    mut reach: f64,
    mut test: impl FnMut(T, f64) -> Result<Option<Hit>, E>,
) -> Result<Option<Hit>, E> {
    let (mut candidates, mut nearest) = (Vec::from_iter(candidates), None);
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (enter, candidate) in candidates {
        if enter > reach {
            break;
        }
        if let Some(hit) = test(candidate, reach)?.filter(|hit| hit.distance <= reach) {
            (reach, nearest) = (hit.distance, Some(hit));
        }
    }
    Ok(nearest)
}

/// A loaded cell or proxy whose box a ray crosses.
struct Crossed {
    content: Arc<CellContent>,
    /// Where the ray enters the box.
    distance: f64,
    /// A cell's models at the LOD that came with it. A proxy has none.
    models: Option<Vec<(UnitId, Option<Model>)>>,
}

/// What a ray may meet of what is loaded. It holds no lock, since the narrow phase may read a pack.
pub(crate) struct RayCandidates(Vec<Crossed>);

impl Streamer {
    /// The broad phase: the cells in memory within `reach`, and elsewhere the finest proxies.
    ///
    /// Layers follow the first viewer. Only a program that has none gets those of its oldest view.
    pub(crate) fn ray_candidates(&mut self, ray: Ray, reach: f64) -> RayCandidates {
        self.leave_out_taken();
        let (index, mut found) = (&self.store.index, Vec::new());
        let mut visit = |node: &HlodNode| {
            let Some(distance) = crossing(ray, node.bounds, reach) else { return false };
            let mut children = node.children.clone().map(|child| index.node(child).hlod);
            let is_refined = node.cell.is_none()
                && children.all(|id| self.content(id).is_some() || self.plan.forgone.contains(&id));
            let hlod = self.content(node.hlod).filter(|_| !is_refined);
            if let Some((unit, cell)) = node.cell.and_then(|id| Some((id, self.content(id)?))) {
                let needs = index.unit(unit).needs.iter();
                let models = needs.map(|id| (*id, self.asset(*id).and_then(Asset::model).cloned()));
                found.push(Crossed {
                    content: self.taken.shown(unit, cell).clone(),
                    distance,
                    models: Some(models.collect()),
                });
            } else if let Some(hlod) = hlod {
                found.push(Crossed {
                    content: self.taken.shown(node.hlod, hlod).clone(),
                    distance,
                    models: None,
                });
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
        RayCandidates(found)
    }
}

impl RayCandidates {
    /// The narrow phase.
    pub fn nearest_hit(self, colliders: &Colliders, ray: Ray, reach: f64) -> Option<Hit> {
        let all = self.0.iter().map(|crossed| (crossed.distance, crossed));
        let Ok(hit) = nearest_hit(all, reach, |crossed, reach| match &crossed.models {
            Some(models) => hit_cell(colliders, ray, reach, &crossed.content, models),
            None => Ok(hit_proxy(colliders, ray, crossed)),
        });
        hit
    }
}

fn hit_cell(
    colliders: &Colliders,
    ray: Ray,
    reach: f64,
    cell: &CellContent,
    models: &[(UnitId, Option<Model>)],
) -> Result<Option<Hit>, Infallible> {
    let crossed = (cell.bvh.select(|bounds| crossing(ray, bounds, reach).is_some()))
        .filter_map(|index| Some((crossing(ray, cell.objects[index].bounds(), reach)?, index)));
    nearest_hit(crossed, reach, |index, _| {
        let (model, loaded) = &models[cell.models[index] as usize];
        // If the full mesh is damaged, the one that came with the cell is better than none.
        let coarsest = || Some(loaded.as_ref()?.collision_mesh().clone());
        let mesh = colliders.model_mesh(*model).ok().or_else(coarsest);
        let target = || Target::Streamed { cell: cell.id, name: cell.names[index].clone() };
        Ok(mesh.and_then(|mesh| hit_object(ray, &cell.objects[index], &mesh, target)))
    })
}

fn hit_proxy(colliders: &Colliders, ray: Ray, hlod: &Crossed) -> Option<Hit> {
    let proxy = hlod.content.proxy.as_ref()?;
    let (distance, normal) = colliders
        .proxy_mesh(hlod.content.serial, proxy)
        .raycast(proxy.world_from_collision(), ray)?;
    Some(Hit { position: ray.at(distance), normal, distance, target: Target::Proxy, id: None })
}
