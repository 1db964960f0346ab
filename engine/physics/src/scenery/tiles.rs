//! The tiles of ground, stored objects and trunks. A tile is made the moment that something needs it,
//! so nothing can be put where collision is not yet, and it goes once nothing has used it for a while.

use std::collections::VecDeque;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_world::views::region::RegionView;
use rainshadow_world::{ThingId, Transform, World};
use rapier3d_f64::prelude::ColliderHandle;
use rustc_hash::FxHashMap;

use super::ground::GroundPatch;
use super::meshes::MeshShapes;
use crate::body::Matter;
use crate::shapes::{PlacedShape, pose_of};
use crate::solver::Solver;

/// In metres.
const SIDE: f64 = 32.0;
/// A tile stays for this many ticks after its last use.
const LINGER: u64 = 180;

/// What of a tile is out of date.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Ground,
    Objects,
    Plants,
}

pub const LAYERS: [Layer; 3] = [Layer::Ground, Layer::Objects, Layer::Plants];

#[derive(Default)]
struct Tile {
    ground: Option<(GroundPatch, ColliderHandle)>,
    objects: Vec<ThingId>,
    plants: Vec<ThingId>,
    last_used: u64,
}

/// An object or a plant. One that reaches into several tiles is there once.
struct Fixture {
    collider: Option<ColliderHandle>,
    /// Its pose, and the address of its mesh.
    identity: (Transform, usize),
    tiles: u32,
}

#[derive(Default)]
pub struct Tiles {
    tiles: FxHashMap<IVec2, Tile>,
    /// The order in which they are looked at for release.
    turns: VecDeque<IVec2>,
    fixtures: FxHashMap<ThingId, Fixture>,
    pub shapes: MeshShapes,
    tick: u64,
}

fn key_at(position: DVec2) -> IVec2 {
    (position / SIDE).floor().as_ivec2()
}

fn area_of(key: IVec2) -> Area {
    Area::between(key.as_dvec2() * SIDE, (key + 1).as_dvec2() * SIDE)
}

fn keys_in(area: Area) -> impl Iterator<Item = IVec2> {
    let (first, last) = (key_at(area.min), key_at(area.max));
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}

/// The whole tiles that an area lies in, less their far edges, which are the next ones'.
pub fn cover(area: Area) -> Area {
    Area { min: area_of(key_at(area.min)).min, max: area_of(key_at(area.max)).max - 1e-6 }
}

pub fn crosses_seam(area: Area) -> bool {
    key_at(area.min) != key_at(area.max)
}

/// From far below the ground to far above it.
pub fn column_over(area: Area) -> Bounds {
    Bounds::over(area, [-1e9, 1e9])
}

impl Tiles {
    pub fn count(&self) -> usize {
        self.tiles.len()
    }

    /// Those that are there and touch an area, which may be vast.
    fn loaded_in(&self, area: Area) -> impl Iterator<Item = IVec2> {
        let is_small = ((area.max - area.min) / SIDE + 2.0).element_product()
            < self.tiles.len().max(16) as f64;
        let looked_up = is_small.then(|| keys_in(area).filter(|key| self.tiles.contains_key(key)));
        let searched = (!is_small)
            .then(|| self.turns.iter().copied().filter(move |key| area_of(*key).touches(area)));
        looked_up.into_iter().flatten().chain(searched.into_iter().flatten())
    }

    pub fn touches(&self, area: Area) -> bool {
        self.loaded_in(area).next().is_some()
    }

    /// It is `None` in a hole, beyond the terrain, and where no tile is.
    pub fn ground_at(&self, position: DVec2) -> Option<f64> {
        self.tiles.get(&key_at(position))?.ground.as_ref()?.0.height(position)
    }

    /// Makes the tiles that an area lacks, and returns their areas.
    pub fn ensure(&mut self, solver: &mut Solver, world: &World, area: Area) -> Result<Vec<Area>> {
        let mut made = Vec::new();
        for key in keys_in(area) {
            let tile = self.tiles.entry(key).or_insert_with(|| {
                made.push(key);
                Tile::default()
            });
            tile.last_used = self.tick;
        }
        self.turns.extend(&made);
        // A cell that cannot be read leaves no tile without its ground.
        let all = made.iter().flat_map(|key| LAYERS.map(|layer| (*key, layer)));
        let outcomes = Vec::from_iter(all.map(|(key, layer)| self.fill(solver, world, key, layer)));
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(made.into_iter().map(area_of).collect())
    }

    pub fn refresh(
        &mut self,
        solver: &mut Solver,
        world: &World,
        stale: &[Area],
        layer: Layer,
    ) -> Result<()> {
        let mut keys = Vec::from_iter(stale.iter().flat_map(|area| self.loaded_in(*area)));
        keys.sort_unstable_by_key(IVec2::to_array);
        keys.dedup();
        keys.into_iter().try_for_each(|key| self.fill(solver, world, key, layer))
    }

    fn fill(&mut self, solver: &mut Solver, world: &World, key: IVec2, layer: Layer) -> Result<()> {
        profiling::function_scope!();
        let (region, mut listed) = (RegionView::of(world, column_over(area_of(key)))?, Vec::new());
        match layer {
            Layer::Ground => self.lay_ground(solver, world, key),
            Layer::Objects => {
                for object in region.stored_objects()? {
                    let identity =
                        (object.transform, std::sync::Arc::as_ptr(&object.mesh) as usize);
                    let shape = |shapes: &mut MeshShapes| {
                        shapes.of_object(&object.mesh, object.transform.scale)
                    };
                    self.hold(solver, object.id, identity, shape);
                    listed.push(object.id);
                }
            }
            Layer::Plants => {
                // A boulder that is rooted in the next tile may reach into this one.
                let region = RegionView::of(world, column_over(area_of(key).grown(4.0)))?;
                for (id, transform, model) in
                    region.plants(|model| self.shapes.is_solid_plant(model))
                {
                    let identity = (transform, std::sync::Arc::as_ptr(model.data()) as usize);
                    self.hold(solver, id, identity, |shapes| {
                        shapes.of_plant(model, transform.scale.x)
                    });
                    listed.push(id);
                }
            }
        }
        let tile = self.tiles.entry(key).or_default();
        let old = match layer {
            Layer::Ground => listed,
            Layer::Objects => std::mem::replace(&mut tile.objects, listed),
            Layer::Plants => std::mem::replace(&mut tile.plants, listed),
        };
        old.into_iter().for_each(|id| self.let_go(solver, id));
        Ok(())
    }

    fn lay_ground(&mut self, solver: &mut Solver, world: &World, key: IVec2) {
        let (patch, tile) = (
            GroundPatch::sample(world.terrain(), area_of(key)),
            self.tiles.entry(key).or_default(),
        );
        if tile.ground.as_ref().map(|(old, _)| old) == patch.as_ref() {
            return;
        }
        if let Some((old, collider)) = tile.ground.take() {
            solver.rapier.remove_collider(collider);
            patch.iter().for_each(|new| lift_buried(solver, area_of(key), [&old, new]));
        }
        tile.ground = patch.map(|patch| {
            let collider = solver.add_fixture(&patch.shape(), None, Matter::SCENERY, None);
            (patch, collider)
        });
    }

    fn hold(
        &mut self,
        solver: &mut Solver,
        id: ThingId,
        identity: (Transform, usize),
        shape: impl FnOnce(&mut MeshShapes) -> Option<PlacedShape>,
    ) {
        let fixture =
            self.fixtures.entry(id).or_insert(Fixture { collider: None, identity, tiles: 0 });
        if fixture.tiles == 0 || fixture.identity != identity {
            fixture.collider.into_iter().for_each(|old| _ = solver.rapier.remove_collider(old));
            let shape = shape(&mut self.shapes).map(|shape| shape.moved(pose_of(identity.0)));
            fixture.collider =
                shape.map(|shape| solver.add_fixture(&shape, Some(id), Matter::SCENERY, None));
        }
        (fixture.identity, fixture.tiles) = (identity, fixture.tiles + 1);
    }

    fn let_go(&mut self, solver: &mut Solver, id: ThingId) {
        let Some(fixture) = self.fixtures.get_mut(&id) else { return };
        fixture.tiles -= 1;
        if fixture.tiles == 0 {
            fixture.collider.into_iter().for_each(|old| _ = solver.rapier.remove_collider(old));
            self.fixtures.remove(&id);
        }
    }

    /// Ends a tick, and gives the area of the next tile in turn if nothing has used it of late.
    pub fn next_idle(&mut self) -> Option<Area> {
        self.tick += 1;
        let key = self.turns.pop_front()?;
        self.turns.push_back(key);
        (self.tiles[&key].last_used + LINGER < self.tick).then(|| area_of(key))
    }

    /// Releases the tile that [`Self::next_idle`] last gave.
    pub fn release_idle(&mut self, solver: &mut Solver) {
        let Some(tile) = self.turns.pop_back().and_then(|key| self.tiles.remove(&key)) else {
            return;
        };
        tile.ground
            .into_iter()
            .for_each(|(_, collider)| _ = solver.rapier.remove_collider(collider));
        tile.objects.into_iter().chain(tile.plants).for_each(|id| self.let_go(solver, id));
        self.shapes.trim();
    }
}

/// Ground that is raised through a body takes the body up with it.
fn lift_buried(solver: &mut Solver, area: Area, [old, new]: [&GroundPatch; 2]) {
    for body in Vec::from_iter(solver.bodies_in(column_over(area))) {
        let mut motion = solver.motion(body);
        if let (Some(was), Some(now)) =
            (old.height(motion.centre.xz()), new.height(motion.centre.xz()))
        {
            let lowest = solver.bounds(body).min.y;
            let rise = DVec3::Y * (now - was.max(lowest));
            if motion.centre.y >= was && rise.y > 0.0 {
                motion.pose.translation += rise;
                motion.centre += rise;
                solver.set_motion(body, motion);
            }
        }
    }
}
