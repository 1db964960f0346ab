//! Walking: the keys steer a character controller, and the camera rides at its eyes.

use rainshadow::glam::{DQuat, DVec3};
use rainshadow::{Camera, World};
use rainshadow_physics::{Cast, Physics, Walker, WalkerId, WalkerInput, WalkerState};
use rainshadow_sim::Simulation;

use crate::Result;
use crate::flight::FlyCamera;

/// In metres, above the feet.
const EYE_HEIGHT: f64 = 1.65;
/// In m/s, without Shift and with it.
const WALKING_SPEEDS: [f64; 2] = [2.0, 6.0];
const SWIMMING_SPEEDS: [f64; 2] = [1.2, 2.2];
/// A walker takes a stair in one tick, so the eyes follow at this rate a second, and lag by at most
/// this many metres.
const EYE_RATE: f64 = 14.0;
const EYE_LAG: f64 = 0.5;
/// How far below the camera a floor is looked for, in metres.
const LONGEST_DROP: f64 = 1000.0;

#[derive(Default)]
pub struct Walking {
    /// The user's wishes. They are acted on when no tick is running.
    pub is_wanted: bool,
    pub wants_to_jump: bool,
    walker: Option<WalkerId>,
    /// The simulation's ticks at the latest call.
    ticks: u64,
}

impl Walking {
    /// Moves the camera to where the ticks have put the walker, and tells that what the keys ask.
    pub fn follow(
        &mut self,
        simulation: &mut Simulation,
        world: &mut World,
        flight: &mut FlyCamera,
        seconds: f64,
    ) -> Result<()> {
        let ticks = simulation.ticks() - std::mem::replace(&mut self.ticks, simulation.ticks());
        let physics = simulation.physics_mut();
        self.wants_to_jump &= self.is_wanted;
        let walker = match (self.is_wanted, self.walker) {
            (true, Some(walker)) => walker,
            (true, None) => {
                let added = land(physics, world, flight.camera.position);
                *self.walker.insert(added.inspect_err(|_| self.is_wanted = false)?)
            }
            (false, _) => {
                return Ok(self
                    .walker
                    .take()
                    .map_or(Ok(()), |it| physics.remove_walker(world, it))?);
            }
        };
        let (state, feet) =
            (physics.walker_state(walker)?, physics.drawn_walker_position(world, walker)?);
        Self::carry(&mut flight.camera, feet, state.turn * ticks as f64, seconds);
        Ok(physics.set_walker_input(walker, self.input(flight, &state))?)
    }

    pub fn eyes_above(feet: DVec3) -> DVec3 {
        feet + DVec3::Y * EYE_HEIGHT
    }

    /// `turn` is how far the walker's platform has turned it, in radians.
    pub fn carry(camera: &mut Camera, feet: DVec3, turn: f64, seconds: f64) {
        let eyes = Self::eyes_above(feet);
        let lag =
            (camera.position.y - eyes.y).clamp(-EYE_LAG, EYE_LAG) * (-EYE_RATE * seconds).exp();
        camera.position = eyes + DVec3::Y * lag;
        camera.orientation = DQuat::from_rotation_y(turn) * camera.orientation;
    }

    /// On land it goes ahead however far down it looks. In water it goes where it looks.
    pub fn input(&mut self, flight: &FlyCamera, state: &WalkerState) -> WalkerInput {
        let (keys, right) = (flight.steering(), flight.camera.orientation * DVec3::X);
        let (heading, speeds) = if state.is_swimming {
            (flight.heading(), SWIMMING_SPEEDS)
        } else {
            ((right * keys.x + right.cross(DVec3::Y) * keys.z).normalize_or_zero(), WALKING_SPEEDS)
        };
        let velocity = heading * speeds[usize::from(flight.is_sprinting())];
        WalkerInput::moving(velocity).jumping(std::mem::take(&mut self.wants_to_jump))
    }
}

/// Adds a walker on the first floor or water under a point.
fn land(physics: &mut Physics, world: &mut World, above: DVec3) -> Result<WalkerId> {
    let hit = physics.cast(world, &Cast::ray(above, above - DVec3::Y * LONGEST_DROP))?;
    let floor = hit.map_or(world.terrain().height_at(above.x, above.z), |hit| hit.position.y);
    let afloat = world.water_at(above.x, above.z).map(|water| water.height - EYE_HEIGHT);
    let feet = above.with_y(afloat.map_or(floor, |afloat| afloat.max(floor)));
    Ok(physics.add_walker(world, Walker::new(), feet)?)
}
