//! Buoyancy and drag. Each hull is cut by the plane that fits the waves round its body, and the water
//! pushes up through the centre of what is under that (Archimedes).
//!
//! A thin, light plank is a very stiff spring, so the force is that of an implicit Euler step. That
//! damps it, and leaves its draught as it is.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::World;
use rainshadow_world::views::water::{WaterView, Waves};
use rapier3d_f64::prelude::RigidBodyHandle;
use rustc_hash::FxHashMap;

use crate::event::PhysicsEvent;
use crate::solver::{BodyState, Kinematics, Solver};

/// In kg/m³.
pub const WATER_DENSITY: f64 = 1000.0;
/// No wave is higher than this above its water's level, in metres.
const HIGHEST_CREST: f64 = 20.0;
/// The share of its speed that the displaced water takes each second, by the waves that it makes.
const WAVE_DRAG: f64 = 1.5;
/// The drag coefficient of a blunt body.
const FORM_DRAG: f64 = 1.0;
/// Entering the water more slowly makes no splash, in m/s.
const SPLASH_SPEED: f64 = 0.5;

/// The water round a place.
#[derive(Clone, Copy)]
pub struct WaterPlane {
    pub point: DVec3,
    pub up: DVec3,
    pub flow: DVec3,
}

/// The world's water at one tick, with each body's waves worked out once.
pub struct WaterSampler<'a> {
    world: &'a World,
    waves: FxHashMap<usize, Waves<'a>>,
}

impl<'a> WaterSampler<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, waves: FxHashMap::default() }
    }

    /// The surface over a ball, unless the ball is clear of any. Waves shorter than it average out.
    pub fn plane(&mut self, centre: DVec3, radius: f64) -> Option<WaterPlane> {
        let (water, terrain) = (WaterView::of(self.world), self.world.terrain());
        let still = water
            .still_at(centre.xz())
            .filter(|at| centre.y - radius < at.level + HIGHEST_CREST)?;
        let waves = self.waves.entry(still.body).or_insert_with(|| water.waves(still.body));
        // The metre is for a river's fall across the ball. Most bodies near the sea are well above it.
        if centre.y - radius > still.level + waves.reach() + 1.0 {
            return None;
        }
        let corners = [DVec2::X, DVec2::new(-0.5, 0.866), DVec2::new(-0.5, -0.866)].map(|out| {
            let place = centre.xz() + out * 0.5 * radius;
            // A river's surface slopes.
            let level =
                water.still_at(place).filter(|at| at.body == still.body).unwrap_or(still).level;
            place.extend(waves.surface(level, place)).xzy()
        });
        let [a, b, c] = corners;
        let point = (a + b + c) / 3.0;
        let is_on_land =
            centre.xz().cmpge(DVec2::ZERO).all() && centre.xz().cmple(terrain.size()).all();
        let is_dry = centre.y - radius > point.y
            || (is_on_land
                && !terrain.is_hole(centre.x, centre.z)
                && terrain.height_at(centre.x, centre.z) > point.y);
        let (up, flow) =
            ((c - a).cross(b - a).normalize_or(DVec3::Y), still.flow.extend(0.0).xzy());
        (!is_dry).then_some(WaterPlane { point, up, flow })
    }
}

/// Sets the water's force on each body that is awake, for the coming step.
pub fn float_bodies(solver: &mut Solver, world: &World, seconds: f64) {
    profiling::function_scope!();
    let (mut water, has_water) =
        (WaterSampler::new(world), !WaterView::of(world).bodies().is_empty());
    let may_be_wet = |handle: &RigidBodyHandle| has_water || solver.state(*handle).is_wet;
    for handle in Vec::from_iter(solver.awake().filter(may_be_wet)) {
        let (motion, state) = (solver.motion(handle), solver.state(handle));
        let plane = water.plane(motion.centre, state.reach);
        let wet = plane.and_then(|plane| Some((plane, displaced(state, &motion, plane)?)));
        let (thing, radius) = (state.thing, state.reach);
        let was_wet = std::mem::replace(&mut solver.state_mut(handle).is_wet, wet.is_some());
        if was_wet {
            solver.rapier.bodies[handle].reset_forces(false);
            solver.rapier.bodies[handle].reset_torques(false);
        }
        let Some((plane, wet)) = wet else { continue };
        let speed = (motion.velocity - plane.flow).length();
        if !was_wet && motion.velocity.y < -SPLASH_SPEED {
            let position = wet.centre.with_y(plane.point.y);
            solver.events.push(PhysicsEvent::Splash { thing, position, speed, radius });
        }
        push(solver, handle, plane.flow, &wet, seconds);
    }
}

struct Displaced {
    volume: f64,
    centre: DVec3,
    /// About how much of the surface it cuts, in m².
    waterplane: f64,
}

fn displaced(state: &BodyState, motion: &Kinematics, plane: WaterPlane) -> Option<Displaced> {
    let (point, up) = (
        motion.pose.inverse_transform_point(plane.point),
        motion.pose.rotation.inverse() * plane.up,
    );
    let (mut volume, mut moment, mut waterplane) = (0.0, DVec3::ZERO, 0.0);
    for part in &state.form.hulls {
        let heights = part.hull.points().iter().map(|corner| (corner - point).dot(up));
        let [low, high] =
            heights.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)]);
        let Some(under) = (low < 0.0).then(|| part.hull.submerged(point, up)).flatten() else {
            continue;
        };
        let own = under.volume * part.volume / part.hull_volume;
        (volume, moment) = (volume + own, moment + under.centre * own);
        waterplane += if high > 0.0 { part.volume / (high - low) } else { 0.0 };
    }
    (volume > 0.0).then(|| Displaced {
        volume,
        centre: motion.pose * (moment / volume),
        waterplane,
    })
}

fn push(solver: &mut Solver, handle: RigidBodyHandle, flow: DVec3, wet: &Displaced, seconds: f64) {
    let (gravity, motion, state) =
        (solver.rapier.gravity, solver.motion(handle), solver.state(handle));
    let (mass, relative) = (state.form.mass, motion.velocity - flow);
    let lift = -gravity * WATER_DENSITY * wet.volume;
    // Rates, a second. The stiffness of the surface acts as more drag in an implicit step.
    let form = 0.5 * FORM_DRAG * relative.length() * wet.volume.powf(2.0 / 3.0);
    let drag = WATER_DENSITY * (WAVE_DRAG * wet.volume + form) / mass.kilograms;
    let stiffness = gravity.length() * WATER_DENSITY * wet.waterplane / mass.kilograms;
    let kept = |rate: f64| 1.0 / (1.0 + rate * seconds);
    let (along, bobbing) = (kept(drag), kept(drag + stiffness * seconds));

    let free = relative + (lift / mass.kilograms + gravity) * seconds;
    let next = free * DVec3::new(along, bobbing, along);
    let force = ((next - relative) / seconds - gravity) * mass.kilograms;
    let turn = glam::DMat3::from_quat(motion.pose.rotation);
    let momentum = turn * mass.inertia * turn.transpose() * motion.spin;
    let torque =
        (wet.centre - motion.centre).cross(lift) * bobbing + momentum * (bobbing - 1.0) / seconds;
    // What the water holds up does not sleep, or it would hang still among the waves.
    let is_afloat = WATER_DENSITY * wet.volume > 0.95 * mass.kilograms;
    let body = &mut solver.rapier.bodies[handle];
    body.add_force(force, is_afloat);
    body.add_torque(torque, false);
}
