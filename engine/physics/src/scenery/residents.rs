//! The colliders of the objects that are always in memory and that no body carries. Each has one while
//! it touches a tile. One that moves gets a kinematic body, so that it pushes and carries.

use std::sync::Arc;

use rainshadow_world::views::objects::ObjectInstance;
use rainshadow_world::{ThingId, Transform};
use rapier3d_f64::prelude::{ColliderHandle, RigidBodyBuilder, RigidBodyHandle};
use rustc_hash::FxHashMap;

use super::tiles::Tiles;
use crate::body::Matter;
use crate::shapes::{PlacedShape, pose_of};
use crate::solver::Solver;

/// What an object collides as, in place of its mesh.
#[derive(Clone)]
pub struct Substitute {
    /// In the object's axes, with its scale applied. With none, it does not collide.
    pub shape: Option<PlacedShape>,
    /// What events and queries call it.
    pub thing: ThingId,
    pub matter: Matter,
}

struct Follower {
    collider: ColliderHandle,
    mover: Option<RigidBodyHandle>,
    transform: Transform,
    /// The address of its model, and its count of jumps.
    edition: (usize, u32),
}

#[derive(Default)]
pub struct Residents {
    followers: FxHashMap<ThingId, Follower>,
    pub substitutes: FxHashMap<ThingId, Substitute>,
}

impl Residents {
    pub fn has(&self, id: ThingId) -> bool {
        self.followers.contains_key(&id)
    }

    /// Brings an object's collider up to date, or makes it.
    pub fn follow(&mut self, solver: &mut Solver, tiles: &mut Tiles, object: &ObjectInstance) {
        let transform = object.transform;
        let edition = (Arc::as_ptr(object.model.data()) as usize, object.jumps);
        let mut from = None;
        if let Some(old) = self.followers.get_mut(&object.id)
            && (old.edition, old.transform.scale) == (edition, transform.scale)
        {
            if old.transform == transform {
                return;
            }
            // What is moved once is only edited, and shoves nothing aside.
            from = object.is_awake.then(|| pose_of(old.transform));
            if let Some(mover) = old.mover.filter(|_| object.is_awake) {
                old.transform = transform;
                return solver.rapier.bodies[mover].set_next_kinematic_position(pose_of(transform));
            }
        }
        self.forget(solver, object.id);
        let Substitute { shape, thing, matter } =
            self.substitutes.get(&object.id).cloned().unwrap_or_else(|| {
                let is_cloth =
                    object.character.as_ref().is_some_and(|character| character.is_cloth);
                let shape = (!is_cloth).then(|| {
                    tiles.shapes.of_object(object.model.collision_mesh(), transform.scale)
                });
                Substitute { shape: shape.flatten(), thing: object.id, matter: Matter::SCENERY }
            });
        let Some(shape) = shape else { return };
        let mover = from.map(|from| {
            let mut body = RigidBodyBuilder::kinematic_position_based().pose(from).build();
            body.set_next_kinematic_position(pose_of(transform));
            solver.rapier.insert_body(body)
        });
        let shape = if mover.is_some() { shape } else { shape.moved(pose_of(transform)) };
        let collider = solver.add_fixture(&shape, Some(thing), matter, mover);
        self.followers.insert(object.id, Follower { collider, mover, transform, edition });
    }

    pub fn forget(&mut self, solver: &mut Solver, id: ThingId) {
        self.followers.remove(&id).into_iter().for_each(|old| old.remove(solver));
    }
}

impl Follower {
    fn remove(self, solver: &mut Solver) {
        solver.rapier.remove_collider(self.collider);
        self.mover.into_iter().for_each(|mover| solver.remove_body(mover));
    }
}
