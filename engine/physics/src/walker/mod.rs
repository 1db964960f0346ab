//! The character controller: kinematic capsules that move by collide and slide, among the exact shapes.

mod controls;
mod obstacles;
mod slide;
mod step;

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, Vec3Swizzles};
use rainshadow_core::error::{Error, Result};
use rainshadow_world::{ObjectId, ThingId, World};
use rapier3d_f64::prelude::SharedShape;

use crate::body::Matter;
use crate::queries::Cast;
use crate::scenery::{Scenery, Substitute};
use crate::shapes::{PlacedShape, transform_of};
use crate::solver::Solver;
pub use controls::{Support, Walker, WalkerInput, WalkerState};
use obstacles::SKIN;
use step::{Shove, WalkerStep};

const MOST_WALKERS: usize = 10_000;
/// What is put under the terrain is in a cellar if it has a floor within this many metres.
const DEEPEST_CELLAR: f64 = 50.0;

/// Names a walker in a [`Physics`](crate::Physics).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WalkerId(u64);

pub struct LiveWalker {
    pub walker: Walker,
    pub state: WalkerState,
    pub input: WalkerInput,
    /// Its position at the tick before.
    pub previous: DVec3,
    /// It steps when a player's input comes, and not with the tick.
    is_driven: bool,
}

#[derive(Default)]
pub struct Walkers {
    all: BTreeMap<WalkerId, LiveWalker>,
    added: u64,
}

/// What walkers move among.
pub struct Surroundings<'a> {
    pub solver: &'a mut Solver,
    pub scenery: &'a mut Scenery,
}

impl Walkers {
    pub fn get(&self, id: WalkerId) -> Result<&LiveWalker> {
        self.all.get(&id).ok_or_else(removed)
    }

    pub fn set_input(&mut self, id: WalkerId, input: WalkerInput) -> Result<()> {
        input.check()?;
        let own = &mut self.all.get_mut(&id).ok_or_else(removed)?.input;
        // Several frames may pass between two ticks.
        *own = input.jumping(input.jumps || own.jumps);
        Ok(())
    }

    pub fn add(
        &mut self,
        world: &mut World,
        mut around: Surroundings<'_>,
        walker: Walker,
        feet: DVec3,
    ) -> Result<WalkerId> {
        walker.check()?;
        if self.all.len() >= MOST_WALKERS {
            return Err(Error::argument("walker", format!("there are at most {MOST_WALKERS}")));
        }
        let mut state = around.stand(world, &walker, feet)?;
        if let Some(object) = walker.object {
            let is_taken = self.all.values().any(|other| other.walker.object == Some(object));
            if is_taken
                || world.object_parent(object)?.is_some()
                || around.solver.carrier(object.into()).is_some()
            {
                return Err(Error::argument(
                    "walker",
                    "its object has a parent, a dynamic body or another walker",
                ));
            }
            let ahead = world.object_pose(object)?.rotation * DVec3::Z;
            state.yaw = ahead.x.atan2(ahead.z);
            around.scenery.substitute(
                around.solver,
                object.into(),
                Some(substitute(&walker, object)),
            );
        }
        place_object(world, &walker, &state, World::teleport_object)?;
        self.added += 1;
        self.all.insert(
            WalkerId(self.added),
            LiveWalker {
                walker,
                state,
                input: WalkerInput::default(),
                previous: state.position,
                is_driven: false,
            },
        );
        Ok(WalkerId(self.added))
    }

    /// Returns the object that it carried.
    pub fn remove(&mut self, around: Surroundings<'_>, id: WalkerId) -> Result<Option<ObjectId>> {
        let object = self.all.remove(&id).ok_or_else(removed)?.walker.object;
        object
            .into_iter()
            .for_each(|object| around.scenery.substitute(around.solver, object.into(), None));
        Ok(object)
    }

    pub fn set_state(&mut self, world: &mut World, id: WalkerId, state: WalkerState) -> Result<()> {
        state.check()?;
        let own = self.all.get_mut(&id).ok_or_else(removed)?;
        place_object(world, &own.walker, &state, World::teleport_object)?;
        (own.state, own.previous) = (state, state.position);
        Ok(())
    }

    /// Once the bodies and the platforms have moved.
    pub fn step(
        &mut self,
        world: &mut World,
        mut around: Surroundings<'_>,
        seconds: f64,
    ) -> Result<()> {
        profiling::function_scope!();
        let mut undriven = self.all.values_mut().filter(|own| !own.is_driven);
        undriven.try_for_each(|own| own.step(world, &mut around, seconds))
    }

    /// Steps one now, and leaves it out of every later [`Self::step`].
    pub fn drive(
        &mut self,
        world: &mut World,
        mut around: Surroundings<'_>,
        id: WalkerId,
        (input, seconds): (WalkerInput, f64),
    ) -> Result<WalkerState> {
        let own = self.all.get_mut(&id).ok_or_else(removed)?;
        (own.input, own.is_driven) = (input, true);
        own.step(world, &mut around, seconds).map(|()| own.state)
    }
}

impl LiveWalker {
    fn step(
        &mut self,
        world: &mut World,
        around: &mut Surroundings<'_>,
        seconds: f64,
    ) -> Result<()> {
        let input = self.input;
        self.input.jumps = false;
        if let Some(object) = self.walker.object {
            match world.object_pose(object).map(|pose| pose.position) {
                Err(_) => {
                    around.scenery.substitute(around.solver, object.into(), None);
                    self.walker.object = None;
                }
                // It waits for as long as its object is a ragdoll.
                Ok(position) if around.solver.carrier(object.into()).is_some() => {
                    self.previous = self.state.position;
                    self.state =
                        WalkerState { position, yaw: self.state.yaw, ..WalkerState::default() };
                    return Ok(());
                }
                Ok(position) if position != self.state.position => {
                    let ahead = world.object_pose(object)?.rotation * DVec3::Z;
                    self.state = WalkerState {
                        yaw: ahead.x.atan2(ahead.z),
                        ..around.stand(world, &self.walker, position)?
                    };
                }
                Ok(_) => {}
            }
        }
        self.previous = self.state.position;
        let (state, shoves) = around.advance(world, &self.walker, self.state, input, seconds)?;
        self.state = state;
        push(around.solver, &shoves, self.walker.strength * seconds);
        place_object(world, &self.walker, &state, World::move_object)
    }
}

impl Surroundings<'_> {
    /// It makes the collision that the step needs, and changes nothing else.
    pub fn advance(
        &mut self,
        world: &World,
        walker: &Walker,
        mut state: WalkerState,
        input: WalkerInput,
        seconds: f64,
    ) -> Result<(WalkerState, Vec<Shove>)> {
        state.check()?;
        input.check()?;
        self.scenery.ensure(
            self.solver,
            world,
            step::reach_of(walker, &state, input, seconds).area(),
        )?;
        // Ground that is raised through it takes it up.
        if let Some(support) = state.support.as_mut().filter(|support| support.thing.is_none()) {
            let rise = self
                .scenery
                .ground_at(support.position.xz())
                .map_or(0.0, |height| height - support.position.y);
            if rise > walker.radius / 2.0 {
                (state.position.y, support.position.y) =
                    (state.position.y + rise, support.position.y + rise);
            }
        }
        let ignored = &family(world, walker);
        Ok(WalkerStep { walker, world, solver: self.solver, ignored, seconds }.run(state, input))
    }

    /// The state of one that has just been put at a place.
    pub fn stand(
        &mut self,
        world: &World,
        walker: &Walker,
        mut position: DVec3,
    ) -> Result<WalkerState> {
        let state = WalkerState { position, ..WalkerState::default() };
        state.check()?;
        self.scenery.ensure(
            self.solver,
            world,
            step::reach_of(walker, &state, WalkerInput::default(), 0.0).area(),
        )?;
        if let Some(ground) =
            self.scenery.ground_at(position.xz()).filter(|ground| *ground > position.y)
        {
            let from = position + DVec3::Y * SKIN;
            let down = family(world, walker)
                .into_iter()
                .fold(Cast::ray(from, from - DVec3::Y * DEEPEST_CELLAR), Cast::ignore);
            let floor = self.solver.cast(&down, [0.0, DEEPEST_CELLAR], |_| ());
            if floor.is_none() || ground < position.y + walker.height {
                position.y = ground;
            }
        }
        let ignored = &family(world, walker);
        Ok(WalkerStep { walker, world, solver: self.solver, ignored, seconds: 0.0 }
            .settle(position))
    }
}

fn removed() -> Error {
    Error::argument("walker", "it has been removed")
}

/// Its object, with all that that holds.
fn family(world: &World, walker: &Walker) -> Vec<ThingId> {
    let (mut all, mut next) = (Vec::from_iter(walker.object), 0);
    while let Some(object) = all.get(next) {
        all.extend(world.object_children(*object).unwrap_or_default());
        next += 1;
    }
    all.into_iter().map(ThingId::from).collect()
}

/// Nothing can move this capsule, so it is slippery and clear of the feet. Otherwise it would pin a raft.
fn substitute(walker: &Walker, object: ObjectId) -> Substitute {
    let radius = walker.radius - 4.0 * SKIN;
    let top = walker.height - walker.radius;
    upright_capsule(object, radius, [(0.15 * walker.height + radius).min(top - SKIN), top])
}

/// `ends` are the heights of the middles of its caps.
pub fn upright_capsule(object: ObjectId, radius: f64, ends: [f64; 2]) -> Substitute {
    let ends = ends.map(|height| DVec3::Y * height);
    let shape = PlacedShape::at(DVec3::ZERO, SharedShape::capsule(ends[0], ends[1], radius));
    Substitute {
        shape: Some(shape),
        thing: object.into(),
        matter: Matter { friction: 0.0, ..Matter::USUAL },
    }
}

fn place_object(
    world: &mut World,
    walker: &Walker,
    state: &WalkerState,
    put: fn(&mut World, ObjectId, rainshadow_world::Transform) -> Result<()>,
) -> Result<()> {
    let Some((object, now)) =
        walker.object.and_then(|object| Some((object, world.object_pose(object).ok()?)))
    else {
        return Ok(());
    };
    let pose =
        rapier3d_f64::prelude::Pose::from_parts(state.position, DQuat::from_rotation_y(state.yaw));
    put(world, object, transform_of(pose, now.scale))
}

/// Brings each body up to the walker's speed, with `most` N·s in all.
fn push(solver: &mut Solver, shoves: &[Shove], mut most: f64) {
    for &Shove { body, position, direction, speed } in shoves {
        let (motion, kilograms) = (solver.motion(body), solver.state(body).form.mass.kilograms);
        let impulse = ((speed - motion.velocity_at(position).dot(direction)) * kilograms).min(most);
        if impulse > 0.0 {
            most -= impulse;
            // At the height of its centre, so that it slides and turns but is not tipped over.
            solver.push(body, direction * impulse, position.with_y(motion.centre.y));
        }
    }
}
