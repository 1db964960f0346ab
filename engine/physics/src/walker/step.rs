//! One step of a walker: from a state and an input to the next state. It changes nothing, so a client
//! can run it again for each input that its server has yet to answer.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Bounds;
use rainshadow_world::{ThingId, World};
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};

use super::controls::{Support, Walker, WalkerInput, WalkerState};
use super::obstacles::{Obstacles, SKIN, Touch};
use super::slide::{Slider, along_walls};
use crate::solver::Solver;

/// How fast it takes on the velocity that it wants, in m/s²: on the ground, and in the air.
const GRIP: f64 = 30.0;
const AIR_CONTROL: f64 = 4.0;
/// In m/s.
const TERMINAL_SPEED: f64 = 55.0;
/// In radians a second.
const TURN_RATE: f64 = 10.0;
/// The share of its height that is under water as it floats. Its eyes are just clear.
const DRAUGHT: f64 = 0.8;
/// Within this share of its height from that depth, it is at the surface.
const AT_SURFACE: f64 = 0.1;
/// The share of its speed that water takes at that depth.
const WADING: f64 = 0.5;
/// Rates, a second: at which it takes on the water's velocity, and at which it nears the surface.
const WATER_DRAG: f64 = 4.0;
const BOBBING: f64 = 8.0;
/// The fastest that it floats up from the deep, in m/s.
const RISE: f64 = 1.5;
/// A platform is looked for within this many metres of where it was stood on.
const PLATFORM_REACH: f64 = 1.0;

/// A dynamic body that a walker has walked into.
pub struct Shove {
    pub body: RigidBodyHandle,
    pub position: DVec3,
    /// Level, and into the body.
    pub direction: DVec3,
    /// The speed along that at which the walker wants to go.
    pub speed: f64,
}

/// A walker in the world, once all else has moved.
pub struct WalkerStep<'a> {
    pub walker: &'a Walker,
    pub world: &'a World,
    pub solver: &'a Solver,
    /// What it carries.
    pub ignored: &'a [ThingId],
    pub seconds: f64,
}

/// The water in which a walker is.
#[derive(Clone, Copy, Default)]
struct Immersion {
    /// How far it is under the depth at which it floats.
    excess: f64,
    /// From 0 with dry feet to 1 at that depth.
    share: f64,
    flow: DVec3,
}

/// All that a step may touch, before any platform has carried it.
pub fn reach_of(walker: &Walker, state: &WalkerState, input: WalkerInput, seconds: f64) -> Bounds {
    let travel = (state.velocity.length()
        + input.velocity.length()
        + TERMINAL_SPEED.min(GRIP * seconds + 10.0))
        * seconds;
    let sideways = walker.radius + travel + PLATFORM_REACH;
    let half_size = DVec3::new(sideways, sideways + walker.height / 2.0 + walker.step, sideways);
    Bounds::around(state.position + DVec3::Y * walker.height / 2.0, half_size)
}

impl WalkerStep<'_> {
    pub fn run(&self, mut state: WalkerState, input: WalkerInput) -> (WalkerState, Vec<Shove>) {
        let reach = reach_of(self.walker, &state, input, self.seconds);
        let mut obstacles = Obstacles::within(self.solver, reach, self.walker, self.ignored);
        let carried = self.ride(&mut state, &mut obstacles) / self.seconds;
        state.position = self.slider(&obstacles).recover(state.position);
        // Loose things that it cannot get clear of, as under a heap of planks, do not hold it fast.
        let caught =
            Vec::from_iter(obstacles.overlaps(state.position).filter(|(gap, _)| *gap < 0.0));
        for (_, touch) in caught.into_iter().rev() {
            if self.dynamic_body(&obstacles, touch).is_some() {
                obstacles.all.remove(touch.obstacle);
            }
        }

        let (slider, water) = (self.slider(&obstacles), self.immersion(state.position));
        let was_supported = state.support.is_some();
        // It stands until it would float, and swims until it is well out of the water.
        let margin = AT_SURFACE * self.walker.height;
        state.is_swimming = match state.is_swimming {
            true => water.excess > -2.0 * margin,
            false => water.excess > 0.0 && state.velocity.y < RISE,
        };
        let is_afloat = state.is_swimming && water.excess.abs() < margin;
        let jumps = input.jumps && (is_afloat || (was_supported && !state.is_swimming));
        if jumps || state.is_swimming {
            state.support = None;
            state.velocity += carried;
        }
        if jumps {
            (state.velocity.y, state.is_swimming) =
                (carried.y.max(0.0) + self.launch_speed(self.walker.jump), false);
        }
        let walls = match state.support {
            Some(support) => self.walk(&slider, &mut state, input, (support, water), carried),
            None if state.is_swimming => self.swim(&slider, &mut state, input, water),
            None => self.fall(&slider, &mut state, input),
        };
        self.face(&mut state, input);
        let shove = |wall: Touch| {
            let (body, direction) =
                (self.dynamic_body(&obstacles, wall)?, -wall.normal.with_y(0.0).try_normalize()?);
            let is_underfoot = self.walker.can_stand_on(wall.normal);
            let speed = (input.velocity + carried).dot(direction);
            (!is_underfoot).then_some(Shove { body, position: wall.position, direction, speed })
        };
        (state, walls.into_iter().filter_map(shove).collect())
    }

    /// The state of one that is put at a place: clear of what is there, and standing if it can.
    pub fn settle(&self, position: DVec3) -> WalkerState {
        let state = WalkerState { position, ..WalkerState::default() };
        let reach = reach_of(self.walker, &state, WalkerInput::default(), 0.0);
        let obstacles = Obstacles::within(self.solver, reach, self.walker, self.ignored);
        let slider = self.slider(&obstacles);
        let clear = slider.recover(position);
        let (position, support) = slider.land(clear, 4.0 * SKIN).unzip();
        WalkerState { position: position.unwrap_or(clear), support, ..state }
    }

    fn slider<'b>(&'b self, obstacles: &'b Obstacles) -> Slider<'b> {
        Slider { walker: self.walker, obstacles }
    }

    fn gravity(&self) -> f64 {
        (-self.solver.rapier.gravity.y).max(0.0)
    }

    fn launch_speed(&self, height: f64) -> f64 {
        (2.0 * self.gravity() * height).sqrt()
    }

    fn dynamic_body(&self, obstacles: &Obstacles, touch: Touch) -> Option<RigidBodyHandle> {
        obstacles.all[touch.obstacle].body.filter(|body| self.solver.get(*body).is_some())
    }

    fn immersion(&self, feet: DVec3) -> Immersion {
        let draught = DRAUGHT * self.walker.height;
        let dry = Immersion { excess: -draught, ..Immersion::default() };
        self.world.water_at(feet.x, feet.z).map_or(dry, |water| {
            let depth = water.height - feet.y;
            Immersion {
                excess: depth - draught,
                share: (depth / draught).clamp(0.0, 1.0),
                flow: water.flow.extend(0.0).xzy(),
            }
        })
    }

    /// Moves it as the latest step moved what it stands on, and returns that motion.
    fn ride(&self, state: &mut WalkerState, obstacles: &mut Obstacles) -> DVec3 {
        state.turn = 0.0;
        let Some(support) = &mut state.support else { return DVec3::ZERO };
        let Some((body, motion)) = self.platform(support, obstacles) else { return DVec3::ZERO };
        let carried = motion * state.position - state.position;
        let platform = Vec::from_iter(obstacles.all.extract_if(.., |own| own.body == Some(body)));
        state.position = self.slider(obstacles).fly(state.position, carried).feet;
        obstacles.all.extend(platform);
        support.position = motion * support.position;
        state.turn = motion.rotation.to_scaled_axis().y;
        state.velocity = DQuat::from_rotation_y(state.turn) * state.velocity;
        carried
    }

    /// The body that it stands on, if any, with that one's motion in the latest step.
    fn platform(
        &self,
        support: &Support,
        obstacles: &Obstacles,
    ) -> Option<(RigidBodyHandle, Pose)> {
        // The pieces of one object share an id, so take the one that the place underfoot has stayed on.
        let thing = support.thing?;
        let candidates = obstacles.all.iter().filter(|own| own.thing == Some(thing)).map(|own| {
            let motion = own.body.map_or(Pose::IDENTITY, |body| self.motion_of(body));
            (own.shape.distance_to(motion * support.position), own.body, motion)
        });
        let (_, body, motion) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((body?, motion))
    }

    /// What takes a body's points from where they were to where they are.
    fn motion_of(&self, body: RigidBodyHandle) -> Pose {
        let now = self.solver.motion(body);
        if let Some(state) = self.solver.get(body) {
            return now.pose * state.before.pose.inverse();
        }
        let turn = DQuat::from_scaled_axis(now.spin * self.seconds);
        Pose::from_parts(now.centre - turn * (now.centre - now.velocity * self.seconds), turn)
    }

    fn walk(
        &self,
        slider: &Slider<'_>,
        state: &mut WalkerState,
        input: WalkerInput,
        (support, water): (Support, Immersion),
        carried: DVec3,
    ) -> Vec<Touch> {
        // The current tugs at the body more than at the legs.
        let wanted =
            input.velocity * (1.0 - WADING * water.share) + water.flow * water.share.powi(4);
        state.velocity =
            state.velocity.with_y(0.0).move_towards(wanted.with_y(0.0), GRIP * self.seconds);
        let motion = state.velocity * self.seconds;
        let slid = slider.walk(state.position, motion, support.position.y);
        // It keeps leaning on what may give way.
        let firm =
            slid.walls.iter().filter(|wall| self.dynamic_body(slider.obstacles, **wall).is_none());
        state.velocity = along_walls(state.velocity, &Vec::from_iter(firm.copied())).with_y(0.0);
        let downhill = motion.length() * self.walker.slope.to_radians().tan();
        let landed = slider.land(slid.feet, self.walker.step + downhill + SKIN);
        (state.position, state.support) =
            (landed.map_or(slid.feet, |(feet, _)| feet), landed.map(|(_, support)| support));
        if landed.is_none() {
            state.velocity += carried;
        }
        slid.walls
    }

    fn fall(&self, slider: &Slider<'_>, state: &mut WalkerState, input: WalkerInput) -> Vec<Touch> {
        let (before, wanted) = (state.velocity, input.velocity.with_y(0.0));
        // It can steer and speed up to what it wants, but keeps what a platform or a jump gave it.
        let direction = wanted.normalize_or_zero();
        let lacking =
            (wanted.length() - before.dot(direction)).clamp(0.0, AIR_CONTROL * self.seconds);
        state.velocity += direction * lacking;
        state.velocity.y = (before.y - self.gravity() * self.seconds).max(-TERMINAL_SPEED);
        // The mean of the two velocities makes the arc exact.
        let slid = slider.fly(state.position, before.midpoint(state.velocity) * self.seconds);
        let is_coming_down = state.velocity.y <= 0.0
            || slid.walls.iter().any(|wall| self.walker.can_stand_on(wall.normal));
        let landed = is_coming_down
            .then(|| slider.land(slid.feet, 2.0 * SKIN))
            .flatten()
            .or_else(|| wedged(slider, state, slid.feet, &slid.walls));
        (state.position, state.support) =
            (landed.map_or(slid.feet, |(feet, _)| feet), landed.map(|(_, support)| support));
        state.velocity = match landed {
            Some((feet, support)) => {
                let carried = self
                    .platform(&support, slider.obstacles)
                    .map_or(feet, |(_, motion)| motion * feet)
                    - feet;
                (state.velocity - carried / self.seconds).with_y(0.0)
            }
            None => along_walls(state.velocity, &slid.walls),
        };
        slid.walls
    }

    fn swim(
        &self,
        slider: &Slider<'_>,
        state: &mut WalkerState,
        input: WalkerInput,
        water: Immersion,
    ) -> Vec<Touch> {
        let nearing = |rate: f64| 1.0 - (-rate * self.seconds).exp();
        let to_surface = water.excess * nearing(BOBBING) / self.seconds;
        let upwards = match input.velocity.y {
            dive @ ..0.0 => (dive * (1.0 - WADING)).min(to_surface),
            rise => to_surface.min(RISE.max(rise * (1.0 - WADING))),
        };
        let wanted = (input.velocity * (1.0 - WADING) + water.flow).with_y(upwards);
        // It follows the waves closely, but a plunge is only slowed.
        let is_thrown = state.velocity.y < -2.0 * RISE;
        let rates =
            DVec3::new(WATER_DRAG, if is_thrown { WATER_DRAG } else { 4.0 * BOBBING }, WATER_DRAG);
        state.velocity += (wanted - state.velocity) * rates.map(nearing);
        let slid = slider.fly(state.position, state.velocity * self.seconds);
        (state.position, state.velocity) = (slid.feet, along_walls(state.velocity, &slid.walls));
        let landed = slider
            .land(slid.feet, 2.0 * SKIN)
            .filter(|(feet, _)| self.immersion(*feet).excess < 0.0);
        let is_at_bank = slid.walls.iter().any(|wall| wall.normal.dot(input.velocity) < 0.0);
        if let Some((feet, support)) = landed {
            (state.position, state.support, state.is_swimming) = (feet, Some(support), false);
        } else if is_at_bank && water.excess.abs() < AT_SURFACE * self.walker.height {
            // It heaves itself out on to whatever is within a step of the surface.
            let surface = slid.feet.y + water.excess + DRAUGHT * self.walker.height;
            let climb =
                slider.walk(slid.feet, input.velocity.with_y(0.0) * self.seconds, surface).feet.y
                    - slid.feet.y;
            if climb > self.walker.step {
                (state.velocity.y, state.is_swimming) =
                    (self.launch_speed(climb + self.walker.radius), false);
            }
        }
        slid.walls
    }

    fn face(&self, state: &mut WalkerState, input: WalkerInput) {
        let wrapped = |angle: f64| (angle + PI).rem_euclid(TAU) - PI;
        state.yaw = wrapped(state.yaw + state.turn);
        if let Some(ahead) = input.facing.unwrap_or(input.velocity.xz()).try_normalize() {
            let most = TURN_RATE * self.seconds;
            state.yaw =
                wrapped(state.yaw + wrapped(ahead.x.atan2(ahead.y) - state.yaw).clamp(-most, most));
        }
    }
}

/// Between two steep faces it can fall no further, so it counts as standing and can jump out.
fn wedged(
    slider: &Slider<'_>,
    state: &WalkerState,
    feet: DVec3,
    walls: &[Touch],
) -> Option<(DVec3, Support)> {
    let wall = walls
        .first()
        .filter(|_| state.velocity.y < 0.0 && along_walls(DVec3::NEG_Y, walls).y > -1e-3)?;
    Some((
        feet,
        Support {
            thing: slider.obstacles.all[wall.obstacle].thing,
            position: wall.position,
            normal: DVec3::Y,
        },
    ))
}
