//! Asking what is in memory: along a ray, over some ground, or cell by cell.

use std::sync::Arc;

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;

use super::assets::Asset;
use super::atlas::{Node, UnitId};
use super::{CellId, Content, Grid, Streamer};
use crate::area::Area;
use crate::bounds::{Bounds, Ray};
use crate::objects::{Model, ObjectId, Placed};
use crate::texture::Texture;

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
}

/// One cell, for a map of them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellSummary {
    /// X and Z.
    pub centre: glam::DVec2,
    /// Metres to the centres of its neighbours.
    pub size: f64,
    /// How it is shown.
    pub state: CellState,
}

/// How a cell is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellState {
    /// Its layers are off.
    Hidden = 1,
    /// It is part of a block's proxy, or not shown at all.
    Merged,
    /// Its own proxy stands in for it.
    Proxy,
    /// It is no longer wanted, and waits out the delay.
    Leaving,
    /// It is in memory.
    Loaded,
    /// It is wanted, and has not arrived.
    Loading,
    /// It could not be read.
    Damaged,
}

/// The nearest of `triangles` that the ray meets.
fn hit_triangles(
    ray: Ray,
    triangles: impl Iterator<Item = [DVec3; 3]>,
) -> Option<(f64, [DVec3; 3])> {
    let met = triangles.filter_map(|triangle| Some((ray.meets(triangle)?, triangle)));
    met.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn hit(ray: Ray, (distance, [a, b, c]): (f64, [DVec3; 3]), target: Target) -> Hit {
    let normal = (b - a).cross(c - a).normalize_or(DVec3::Y);
    let normal = normal * -normal.dot(ray.direction).signum();
    Hit { position: ray.at(distance), normal, distance, target }
}

pub(crate) fn hit_object(
    ray: Ray,
    object: &Placed,
    model: &Model,
    target: impl FnOnce() -> Target,
) -> Option<Hit> {
    let bounds = object.bounds();
    ray.inside(bounds.min - 1e-6, bounds.max + 1e-6)?;
    let triangles = model.0.parts.iter().flat_map(|part| {
        let corner = |index: u32| {
            let position = part.vertices[index as usize].position;
            object.world_from_model.transform_point3(position.as_dvec3())
        };
        part.indices.as_chunks::<3>().0.iter().map(move |triangle| triangle.map(corner))
    });
    hit_triangles(ray, triangles).map(|met| hit(ray, met, target()))
}

impl Streamer {
    fn walk_shown<'a>(&'a self, mut visit: impl FnMut(&'a Node) -> bool) {
        let atlas = &self.catalogue.atlas;
        for (tree, _) in atlas.trees.iter().zip(&self.shown_trees).filter(|(_, is_on)| **is_on) {
            atlas.walk(tree.roots.clone(), &mut visit);
        }
    }

    /// The cells and summaries with decals that may show in `area` at texels of `texel` metres. With
    /// them come the finer tiers of their textures, by the address of the coarsest.
    pub(crate) fn with_decals(
        &self,
        area: Area,
        texel: f64,
    ) -> (Vec<Arc<Content>>, FxHashMap<usize, Texture>) {
        let (atlas, area) = (&self.catalogue.atlas, area.grown(2.0 * texel));
        let (mut found, mut sharper) = (Vec::new(), FxHashMap::default());
        self.walk_shown(|node| {
            let is_near = atlas.decals > 0 && node.bounds.area().touches(area);
            for id in [node.summary].into_iter().chain(node.cell).filter(|_| is_near) {
                let Some(content) = self.content(id).filter(|at| at.change.is_some()) else {
                    continue;
                };
                let uses = atlas.unit(id).needs.iter().zip(&content.uses);
                for (need, _) in uses.filter(|(_, (bounds, _))| bounds.area().touches(area)) {
                    let mut tiers = atlas.tiers(*need).filter_map(|tier| self.asset(tier));
                    if let (Some(coarsest), Some(Asset::Texture(finest))) =
                        (tiers.next(), tiers.last())
                    {
                        sharper.insert(coarsest.address(), finest.clone());
                    }
                }
                found.push(content.clone());
            }
            // All decals below a node are within its error.
            is_near && f64::from(node.error) > texel
        });
        (found, sharper)
    }

    /// The nearest hit within `reach`, on the finest version in memory of each place.
    pub(crate) fn raycast(&self, ray: Ray, mut reach: f64) -> Option<Hit> {
        let (atlas, mut nearest) = (&self.catalogue.atlas, None);
        let crosses = |bounds: Bounds, reach: f64| {
            ray.inside(bounds.min - 1e-6, bounds.max + 1e-6).is_some_and(|(enter, _)| enter < reach)
        };
        self.walk_shown(|node| {
            if !crosses(node.bounds, reach) {
                return false;
            }
            let mut children = node.children.clone().map(|child| atlas.node(child).summary);
            let is_refined = node.cell.is_none()
                && children.all(|id| self.content(id).is_some() || self.plan.forgone.contains(&id));
            let summary = self.content(node.summary).filter(|_| !is_refined);
            let hits = match node.cell.and_then(|id| Some((id, self.content(id)?))) {
                Some((id, cell)) => {
                    let crossed = cell.bvh.select(|bounds| crosses(bounds, reach));
                    crossed.filter_map(|index| self.hit_in_cell(ray, id, cell, index)).collect()
                }
                None => Vec::from_iter(summary.and_then(|summary| {
                    let faces = summary.proxy.as_ref()?.faces().map(|face| face.corners);
                    hit_triangles(ray, faces).map(|met| hit(ray, met, Target::Proxy))
                })),
            };
            for hit in hits {
                if hit.distance < reach {
                    (reach, nearest) = (hit.distance, Some(hit));
                }
            }
            summary.is_none()
        });
        nearest
    }

    fn hit_in_cell(&self, ray: Ray, id: UnitId, cell: &Content, index: usize) -> Option<Hit> {
        let atlas = &self.catalogue.atlas;
        let tiers = atlas.tiers(atlas.unit(id).needs[cell.models[index] as usize]);
        let model = tiers.filter_map(|tier| self.asset(tier)?.model()).last()?;
        let target =
            || Target::Streamed { cell: CellId(cell.serial), name: cell.names[index].clone() };
        hit_object(ray, &cell.objects[index], model, target)
    }

    pub fn grid(&self) -> Grid {
        self.catalogue.atlas.grid
    }

    /// A cell comes once for each combination of layers that it holds.
    pub fn cell_states(&self) -> impl Iterator<Item = (IVec2, CellState)> {
        self.catalogue.atlas.nodes.iter().filter_map(|node| {
            let cell = node.cell?;
            let state = match self.slots.get(&cell) {
                _ if !self.shown_trees[node.tree as usize] => CellState::Hidden,
                _ if self.failures_of(cell).next().is_some() => CellState::Damaged,
                Some(slot) if slot.unwanted_since.is_some() => CellState::Leaving,
                Some(slot) if slot.payload.is_some() => CellState::Loaded,
                _ if self.plan.wanted.contains(&cell) => CellState::Loading,
                _ if self.content(node.summary).is_some() => CellState::Proxy,
                _ => CellState::Merged,
            };
            Some((node.place, state))
        })
    }
}
