//! The scenery: all that bodies collide with and that no force moves. It is kept only round what needs
//! it, and follows the world's logs of changes.

mod bookmarks;
mod ground;
mod meshes;
mod residents;
mod tiles;

use glam::{DVec2, DVec3};
use rainshadow_core::change_log::ChangeLog;
use rainshadow_core::error::Result;
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::views::objects::{ObjectInstance, ObjectView};
use rainshadow_world::views::terrain::{ChangeKind, TerrainView};
use rainshadow_world::{Model, ThingId, World};

use crate::dormancy::{Dormancy, Reach};
use crate::shapes::PlacedShape;
use crate::solver::Solver;
pub use bookmarks::{Bookmarks, EVERYWHERE, PLANT_CLEARANCE};
pub use meshes::plant_surface;
use residents::Residents;
pub use residents::Substitute;
use tiles::{LAYERS, Layer, Tiles};
pub use tiles::{column_over, crosses_seam};

/// A place where something that held other things up may have gone.
#[derive(Clone, Copy)]
pub struct Upheaval {
    pub bounds: Bounds,
    /// What went, unless it was the ground or is not known.
    pub thing: Option<ThingId>,
}

pub struct Scenery {
    tiles: Tiles,
    residents: Residents,
    read: Bookmarks,
    /// Those since they were last taken.
    pub upheavals: Vec<Upheaval>,
}

fn areas_since<T>(
    log: &ChangeLog<T>,
    revision: u64,
    area: impl Fn(&T) -> Option<Area>,
) -> Vec<Area> {
    log.since(revision)
        .map_or_else(|| vec![EVERYWHERE], |changes| changes.filter_map(area).collect())
}

impl Scenery {
    pub fn new(world: &World) -> Self {
        let (tiles, residents, upheavals) = Default::default();
        Self { tiles, residents, read: Bookmarks::of(world), upheavals }
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.count()
    }

    /// It is `None` in a hole, beyond the terrain, and where there is no tile.
    pub fn ground_at(&self, position: DVec2) -> Option<f64> {
        self.tiles.ground_at(position)
    }

    /// Makes sure that everything in an area collides, from now and for a few seconds. Returns the area
    /// of the tiles that it lies in.
    pub fn ensure(&mut self, solver: &mut Solver, world: &World, area: Area) -> Result<Area> {
        for made in self.tiles.ensure(solver, world, area)? {
            let near = ObjectView::of(world).added().within(|bounds| bounds.area().touches(made));
            let mut near = Vec::from_iter(near);
            // The hierarchy's shape depends on who has asked it what.
            near.sort_unstable_by_key(|(_, object)| object.id);
            near.into_iter().for_each(|(_, object)| self.follow_object(solver, world, object));
        }
        Ok(tiles::cover(area))
    }

    /// Catches up with edits to the ground, the cells and the plants.
    pub fn follow_edits(&mut self, solver: &mut Solver, world: &World) -> Result<()> {
        let old = std::mem::replace(&mut self.read, Bookmarks::of(world));
        if old == self.read {
            return Ok(());
        }
        if self.read.is_all_new_since(&old) {
            return LAYERS
                .into_iter()
                .try_for_each(|layer| self.tiles.refresh(solver, world, &[EVERYWHERE], layer));
        }
        let (edits, removals) =
            (TerrainView::of(world).changes(), ObjectView::of(world).removals());
        let ground = areas_since(edits, old.terrain, |edit| {
            (edit.kind == ChangeKind::Heights).then_some(edit.area)
        });
        let objects = areas_since(removals, old.removals, |bounds| Some(bounds.area()));
        let plants = areas_since(FoliageView::of(world).changes(), old.growth, |area| {
            Some(area.grown(PLANT_CLEARANCE))
        });
        let upheaval = |area: &Area| Upheaval { bounds: column_over(*area), thing: None };
        self.upheavals.extend(ground.iter().chain(&objects).map(upheaval));
        self.tiles.refresh(solver, world, &ground, Layer::Ground)?;
        self.tiles.refresh(solver, world, &plants, Layer::Plants)?;
        self.tiles.refresh(solver, world, &objects, Layer::Objects)
    }

    /// For an object that is always in memory, and has come or changed.
    pub fn follow_object(&mut self, solver: &mut Solver, world: &World, object: &ObjectInstance) {
        if self.tiles.touches(object.bounds().area()) && !is_carried(solver, world, object.id) {
            self.residents.follow(solver, &mut self.tiles, object);
        } else if self.residents.has(object.id) {
            self.residents.forget(solver, object.id);
        }
    }

    /// Those of one thing become one.
    pub fn note_upheaval(&mut self, upheaval: Upheaval) {
        match self
            .upheavals
            .last_mut()
            .filter(|last| last.thing.is_some() && last.thing == upheaval.thing)
        {
            Some(last) => last.bounds = last.bounds.union(upheaval.bounds),
            None => self.upheavals.push(upheaval),
        }
    }

    /// For one that has gone or is hidden.
    pub fn forget_object(&mut self, solver: &mut Solver, id: ThingId) {
        self.residents.forget(solver, id);
    }

    /// Has an object collide as something other than its mesh, or with `None` as that again. It takes
    /// effect when the object is next followed.
    pub fn substitute(&mut self, solver: &mut Solver, id: ThingId, substitute: Option<Substitute>) {
        self.residents.forget(solver, id);
        solver.note(|log| log.redefined.push(id));
        match substitute {
            Some(substitute) => self.residents.substitutes.insert(id, substitute),
            None => self.residents.substitutes.remove(&id),
        };
    }

    pub fn substitute_of(&self, id: ThingId) -> Option<&Substitute> {
        self.residents.substitutes.get(&id)
    }

    /// What events and queries call an object.
    pub fn name_of(&self, id: ThingId) -> ThingId {
        self.residents.substitutes.get(&id).map_or(id, |substitute| substitute.thing)
    }

    /// What an object of this model would collide as.
    pub fn shape_of(&mut self, model: &Model, scale: DVec3) -> Option<PlacedShape> {
        self.tiles.shapes.of_object(model.collision_mesh(), scale)
    }

    /// Ends a tick. One tile that nothing uses goes, and sleepers that are out of reach go before it.
    pub fn release(
        &mut self,
        solver: &mut Solver,
        world: &World,
        dormancy: &mut Dormancy,
        reach: Reach<'_>,
    ) {
        let Some(area) = self.tiles.next_idle() else { return };
        let around = column_over(area.grown(1.0));
        if !solver.has_body_in(around) {
            self.tiles.release_idle(solver);
            let near = ObjectView::of(world).added().within(|bounds| bounds.area().touches(area));
            let beyond = near.filter(|(_, object)| !self.tiles.touches(object.bounds().area()));
            let mut ids = Vec::from_iter(beyond.map(|(_, object)| object.id));
            ids.sort_unstable();
            ids.into_iter().for_each(|id| self.residents.forget(solver, id));
        } else if reach.has_left(area) {
            let sleepers = solver.bodies_in(around).collect();
            dormancy.leave(solver, sleepers, reach);
        }
    }
}

/// Whether a body carries an object or one of its ancestors. It would push its own body about.
fn is_carried(solver: &Solver, world: &World, id: ThingId) -> bool {
    let mut line =
        std::iter::successors(world.object_id(id).ok(), |own| world.object_parent(*own).ok()?);
    line.any(|object| solver.carrier(object.into()).is_some())
}
