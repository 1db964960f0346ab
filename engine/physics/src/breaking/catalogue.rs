//! Which objects can break. The files are asked only about those that something is about to strike, so
//! an unbroken object costs what a plain one does.

use std::collections::VecDeque;
use std::sync::Arc;

use rainshadow_core::error::Result;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::region::RegionView;
use rainshadow_world::{ThingId, World};
use rustc_hash::FxHashMap;

use super::file::FiledFracture;
use super::ruin::Intact;
use super::source::{Breakable, PendingPrefab, Prefabs};
use crate::body::check_size;
use crate::footing::GAP;
use crate::shapes::pose_of;
use crate::solver::Solver;

const REMEMBERED: usize = 16_384;
const WARNINGS: usize = 64;

#[derive(Default)]
pub struct Catalogue {
    /// What the host has said, which overrides the files.
    pub given: FxHashMap<ThingId, Option<Arc<Breakable>>>,
    filed: FxHashMap<ThingId, Option<Arc<Breakable>>>,
    prefabs: Prefabs,
    /// On a server, the objects whose pieces have been asked for since it was last emptied.
    pub threatened: Option<Vec<ThingId>>,
    /// The latest of those, which are not listed again.
    warned_of: VecDeque<ThingId>,
}

impl Catalogue {
    /// `near` is a box that the object touches.
    pub fn find(
        &mut self,
        world: &World,
        id: ThingId,
        near: Bounds,
    ) -> Result<Option<Arc<Breakable>>> {
        if let Some(known) = self.given.get(&id).or(self.filed.get(&id)) {
            return Ok(known.clone());
        }
        if self.filed.len() >= REMEMBERED {
            self.forget_files();
        }
        let filed = world.object_data::<FiledFracture>(id, near)?;
        let breakable = filed.map(|filed| filed.breakable(world).map(Arc::new)).transpose()?;
        self.filed.insert(id, breakable.clone());
        Ok(breakable)
    }

    pub fn forget_files(&mut self) {
        self.filed.clear();
    }

    /// Starts to get an object's pieces ready, if it can break.
    pub fn request(
        &mut self,
        world: &World,
        solver: &Solver,
        id: ThingId,
        near: Bounds,
    ) -> Result<Option<(Intact, PendingPrefab)>> {
        let Some(breakable) = self.find(world, id, near)? else { return Ok(None) };
        let Ok(object) = world.object_id(id) else { return Ok(None) };
        let (transform, breakable) = (world.object_pose(object)?, Breakable::clone(&breakable));
        let model = world.object_model(object)?;
        if let Err(error) = check_size(&model, transform.scale) {
            log::warn!("the object {id} is too large to break: {error}");
            self.given.insert(id, None);
            return Ok(None);
        }
        if let Some(threatened) = self.threatened.as_mut().filter(|_| !self.warned_of.contains(&id))
        {
            threatened.push(id);
            self.warned_of.push_front(id);
            self.warned_of.truncate(WARNINGS);
        }
        let pending =
            self.prefabs.request(&model, transform.scale, &breakable.recipe, world.built_results());
        let (pose, scale, body) = (pose_of(transform), transform.scale, solver.carrier(id));
        Ok(Some((Intact { object, breakable, pose, scale, body }, pending)))
    }

    /// The objects in a box that can break and are whole, in order, each with its own box.
    pub fn within(&mut self, world: &World, bounds: Bounds) -> Result<Vec<(ThingId, Bounds)>> {
        let stored = RegionView::of(world, bounds)?
            .stored_objects()?
            .into_iter()
            .map(|at| (at.id, at.bounds));
        let held = ObjectView::of(world).added().within(|other| other.touches(bounds));
        let mut found = Vec::new();
        for (id, own) in stored.chain(held.map(|(_, at)| (at.id, at.bounds()))) {
            found.extend(self.find(world, id, own)?.map(|_| (id, own)));
        }
        found.sort_unstable_by_key(|(id, _)| *id);
        Ok(found)
    }
}

/// Whether a corner of an object's mesh is on or under the terrain. That saves cutting it to find out.
pub fn is_on_terrain(world: &World, id: ThingId) -> Result<bool> {
    let (object, terrain) = (world.object_id(id)?, world.terrain());
    let (model, at) = (world.object_model(object)?, world.object_pose(object)?);
    let vertices = model.data().submeshes.iter().flat_map(|submesh| &submesh.vertices);
    let mut corners = vertices.map(|vertex| pose_of(at) * (vertex.position.as_dvec3() * at.scale));
    Ok(corners
        .any(|at| at.y <= terrain.height_at(at.x, at.z) + GAP && !terrain.is_hole(at.x, at.z)))
}
