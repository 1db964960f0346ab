//! Starting and ending ragdolls.

use std::time::Duration;

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_world::{ObjectId, ThingId, World};

use super::Physics;
use crate::body::{VELOCITIES, check_vector};

impl Physics {
    /// Lets a character go limp, from its present pose and motion, with `velocity` added in m/s. Any
    /// model with a rig will do. It cannot have a parent or a dynamic body, and its walker waits.
    ///
    /// The object then moves and turns with its trunk, which is the body that is pushed or joined.
    pub fn start_ragdoll(
        &mut self,
        world: &mut World,
        object: ObjectId,
        velocity: DVec3,
    ) -> Result<()> {
        self.check(world)?;
        check_vector("velocity", velocity, VELOCITIES)?;
        self.follow_ragdolls(world)?;
        let id = ThingId::from(object);
        if self.solver.carrier(id).is_some()
            || self.building.has(id)
            || world.object_parent(object)?.is_some()
        {
            return Err(Error::argument(
                "ragdoll",
                "the object is one already, or has a parent or a dynamic body",
            ));
        }
        self.ragdolls.start(world, &mut self.solver, object, velocity)?;
        self.follow_family(world, object)
    }

    /// Ends a ragdoll. Its object stands upright where it lay, and goes back to its clips over `fade`.
    pub fn end_ragdoll(
        &mut self,
        world: &mut World,
        object: ObjectId,
        fade: Duration,
    ) -> Result<()> {
        self.check(world)?;
        self.follow_ragdolls(world)?;
        self.ragdolls.end(world, &mut self.solver, object, fade)?;
        self.follow_family(world, object)
    }

    /// Whether an object was a ragdoll at the latest tick, or has become one since.
    pub fn is_ragdoll(&self, object: impl Into<ThingId>) -> bool {
        self.ragdolls.has(object.into())
    }

    pub(super) fn follow_ragdolls(&mut self, world: &mut World) -> Result<()> {
        self.catch_up(world)?;
        self.ragdolls.follow(world, &mut self.solver, &mut self.dormancy);
        Ok(())
    }
}
