//! Following what the host has done to the objects that are always in memory.

use rainshadow_core::error::Result;
use rainshadow_core::geometry::Bounds;
use rainshadow_world::views::objects::{ObjectInstance, ObjectView};
use rainshadow_world::{Flags, ThingId, World};
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};

use super::Physics;
use crate::scenery::Upheaval;
use crate::shapes::pose_of;
use crate::solver::Kinematics;

#[derive(Clone, Copy)]
struct SlotOccupant {
    id: ThingId,
    /// What events call it.
    name: ThingId,
    /// Its box, if it stood still and so may have held something up.
    still: Option<Bounds>,
}

/// Who was in each slot of the world's set of objects. The world's log tells only which have changed.
#[derive(Default)]
pub struct Occupants {
    slots: Vec<Option<SlotOccupant>>,
    revision: u64,
}

impl Occupants {
    /// Skips the changes since the last catching up, which are the solver's own moves.
    pub fn pass_over(&mut self, world: &World) {
        self.revision =
            if self.revision == 0 { 0 } else { ObjectView::of(world).added().revision() };
    }
}

impl Physics {
    /// With nothing to collide, a world's movers cost nothing here.
    fn is_idle(&self) -> bool {
        self.scenery.tile_count() == 0
            && self.solver.body_count() == 0
            && self.breaking.ruins.is_empty()
            && self.building.parts.is_empty()
    }

    pub(super) fn catch_up(&mut self, world: &World) -> Result<()> {
        profiling::function_scope!();
        let set = ObjectView::of(world).added();
        if self.is_idle() {
            // Every object then counts as new, once there is something to collide.
            self.occupants = Occupants::default();
        } else {
            self.occupants.slots.resize(set.slots(), None);
            let since = std::mem::replace(&mut self.occupants.revision, set.revision());
            // The outcomes are gathered, so that one object's fault keeps no other from being followed.
            let outcomes = set.changed_since(since).map(|slot| self.follow_slot(world, slot));
            Vec::from_iter(outcomes.filter(Result::is_err)).into_iter().collect::<Result<()>>()?;
        }
        self.scenery.follow_edits(&mut self.solver, world)
    }

    fn follow_slot(&mut self, world: &World, slot: u32) -> Result<()> {
        let set = ObjectView::of(world).added();
        let (old, object) = (self.occupants.slots[slot as usize].take(), set.at(slot));
        let is_still = |at: &&ObjectInstance| {
            !at.is_awake
                && !at.flags.contains(Flags::MOVING)
                && self.solver.carrier(at.id).is_none()
        };
        let mut new = object.map(|at| SlotOccupant {
            id: at.id,
            name: self.scenery.name_of(at.id),
            still: Some(at).filter(is_still).map(ObjectInstance::bounds),
        });
        if let Some(old) = old {
            if let Some(bounds) = old
                .still
                .filter(|_| new.is_none_or(|new| (new.id, new.still) != (old.id, old.still)))
            {
                self.scenery.note_upheaval(Upheaval { bounds, thing: Some(old.name) });
            }
            if new.is_none_or(|new| new.id != old.id) {
                let now = set.slot_of(old.id);
                if now.is_none_or(|now| now == slot) {
                    self.lose(old.id, now.is_some())?;
                }
                new = new.or((now == Some(slot)).then_some(SlotOccupant { still: None, ..old }));
            }
        }
        self.occupants.slots[slot as usize] = new;
        object.map_or(Ok(()), |object| self.follow_object(world, object))
    }

    /// For an object that is gone, or only hidden.
    fn lose(&mut self, id: ThingId, is_hidden: bool) -> Result<()> {
        self.scenery.forget_object(&mut self.solver, id);
        let carrier = self.solver.carrier(id);
        if is_hidden || !(self.bodies.contains_key(&id) || self.building.has(id)) {
            let own = carrier.filter(|body| {
                !self.building.has(id) || self.solver.state(*body).riders.len() == 1
            });
            own.into_iter()
                .for_each(|body| self.solver.set_presence(body, |state| state.is_hidden = true));
            return Ok(());
        }
        self.subscribed.remove(&id);
        self.breaking.catalogue.given.remove(&id);
        self.drop_body(id);
        if self.building.has(id) { self.building.remove(id) } else { Ok(()) }
    }

    pub(super) fn follow_object(&mut self, world: &World, object: &ObjectInstance) -> Result<()> {
        self.refit_body(object)?;
        match self.solver.carrier(object.id) {
            Some(body) => self.follow_rider(body, object),
            None => self.scenery.follow_object(&mut self.solver, world, object),
        }
        Ok(())
    }

    /// A body goes where the host has put an object that it carries, and is at rest there.
    fn follow_rider(&mut self, body: RigidBodyHandle, object: &ObjectInstance) {
        self.scenery.forget_object(&mut self.solver, object.id);
        self.solver.set_presence(body, |state| state.is_hidden = false);
        let (state, now) = (self.solver.state(body), pose_of(object.transform));
        let Some(rider) =
            state.riders.iter().find(|rider| ThingId::from(rider.object) == object.id)
        else {
            return;
        };
        if !is_same(state.shown * rider.local, now) {
            let pose = now * rider.local.inverse();
            let state = self.solver.state_mut(body);
            (state.shown, state.is_above_ground) = (pose, None);
            self.dormancy.recall(&mut self.solver, body);
            self.solver.set_motion(body, Kinematics::at_rest(pose));
        }
    }
}

pub fn is_same(one: Pose, other: Pose) -> bool {
    one.translation.abs_diff_eq(other.translation, 1e-6)
        && one.rotation.normalize().dot(other.rotation).abs() > 1.0 - 1e-12
}
