//! One chip of debris: a particle with a size. It casts a ray along its way, bounces and slides, and
//! floats by the share of its thickness that is under water. It reads the world, and changes nothing.

use glam::{DQuat, DVec3};
use rainshadow_core::geometry::Bounds;
use rainshadow_world::{Terrain, Transform};
use rapier3d_f64::prelude::{Collider, QueryFilter, Ray};

use crate::floating::{WATER_DENSITY, WaterPlane};
use crate::solver::{Solver, thing_of};

const RESTITUTION: f64 = 0.3;
const FRICTION: f64 = 0.7;
/// Closing more slowly than this, in m/s, it settles and does not bounce.
const SETTLING_SPEED: f64 = 0.8;
/// Rates, a second: of drag in air and in water, and at which it comes to lie flat.
const AIR_DRAG: f64 = 0.25;
const WATER_DRAG: f64 = 8.0;
const SETTLING: f64 = 12.0;
/// It shrinks to nothing over this many seconds.
pub const FADE: f64 = 1.5;

pub struct Chip {
    pub position: DVec3,
    pub velocity: DVec3,
    pub rotation: DQuat,
    pub spin: DVec3,
    /// Its sides, of which Y is the least.
    pub size: DVec3,
    pub density: f64,
    pub seconds_left: f64,
    /// Round it, as last seen.
    pub water: Option<WaterPlane>,
}

/// What a chip meets.
#[derive(Clone, Copy)]
pub struct ChipScene<'a> {
    pub solver: &'a Solver,
    pub terrain: &'a Terrain,
    pub seconds: f64,
}

impl Chip {
    pub fn transform(&self) -> Transform {
        let (DVec3 { x, y, z }, share) =
            (self.position, (self.seconds_left / FADE).clamp(0.01, 1.0));
        Transform::at(x, y, z).with_rotation(self.rotation).with_scale(self.size * share)
    }

    pub fn step(&mut self, scene: ChipScene<'_>) {
        let (gravity, seconds, before) =
            (scene.solver.rapier.gravity, scene.seconds, self.velocity);
        self.velocity = (self.velocity + gravity * seconds) / (1.0 + AIR_DRAG * seconds);
        let is_wet = self.float(gravity.length(), seconds);
        let start = self.position;
        self.fly(
            scene,
            if is_wet { self.velocity } else { before.midpoint(self.velocity) } * seconds,
        );
        self.land(scene, start);
        self.rotation = (DQuat::from_scaled_axis(self.spin * seconds) * self.rotation).normalize();
        self.seconds_left -= seconds;
    }

    /// Archimedes' force on a slab, taken implicitly as it is a stiff spring. Returns whether it is wet.
    fn float(&mut self, gravity: f64, seconds: f64) -> bool {
        let Some(WaterPlane { point, up, flow }) = self.water else { return false };
        let under = 0.5 + (point - self.position).dot(up) / self.size.y;
        if under <= 0.0 {
            return false;
        }
        let lift = gravity * WATER_DENSITY / self.density;
        let stiffness = if under < 1.0 { lift / self.size.y } else { 0.0 };
        let free = self.velocity - flow + DVec3::Y * lift * under.min(1.0) * seconds;
        self.velocity =
            flow + free / (1.0 + (WATER_DRAG + DVec3::Y * stiffness * seconds) * seconds);
        self.lie_flat(up, seconds / 4.0);
        true
    }

    /// Among the objects and bodies that the solver has. Their merged shapes are close enough.
    fn fly(&mut self, ChipScene { solver, seconds, .. }: ChipScene<'_>, motion: DVec3) {
        let (direction, length) = (motion.normalize_or(DVec3::NEG_Y), motion.length());
        let is_thing = |_, collider: &Collider| thing_of(collider).is_some();
        let pipeline =
            solver.rapier.query_pipeline_with_filter(QueryFilter::default().predicate(&is_thing));
        let (ray, clearance) = (Ray::new(self.position, direction), self.size.y / 2.0);
        let Some((collider, hit)) =
            pipeline.cast_ray_and_get_normal(&ray, length + clearance, true)
        else {
            self.position += motion;
            return;
        };
        let body = solver.rapier.colliders[collider].parent();
        let surface =
            body.map_or(DVec3::ZERO, |body| solver.motion(body).velocity_at(self.position));
        if hit.time_of_impact > 0.0 {
            self.position += direction * (hit.time_of_impact - clearance).max(0.0);
            let normal = hit.normal.normalize_or(-direction);
            self.bounce(
                if normal.dot(direction) > 0.0 { -normal } else { normal },
                surface,
                seconds,
            );
            // What carries it moves it too.
            self.position += surface * seconds;
        } else {
            // It was born within this, and flies on out of it, or it has been run into, and is knocked ahead.
            if let Some(ahead) =
                surface.try_normalize().filter(|_| surface.length() > self.velocity.length())
            {
                self.bounce(
                    (ahead + 0.3 * DVec3::Y).normalize(),
                    surface * (1.0 + RESTITUTION),
                    seconds,
                );
            }
            self.position += self.velocity * seconds;
        }
    }

    /// The terrain needs no tile. A chip that was already well under it is in a cellar.
    fn land(&mut self, ChipScene { terrain, seconds, .. }: ChipScene<'_>, start: DVec3) {
        let DVec3 { x, z, .. } = self.position;
        let floor = terrain.height_at(x, z) + self.size.y / 2.0;
        let ground = Bounds {
            min: DVec3::MIN.with_x(0.0).with_z(0.0),
            max: DVec3::new(terrain.size().x, floor, terrain.size().y),
        };
        if ground.touches(Bounds::of_point(self.position))
            && !terrain.is_hole(x, z)
            && start.y > terrain.height_at(start.x, start.z) - 0.5
        {
            self.position.y = floor;
            self.bounce(terrain.normal_at(x, z), DVec3::ZERO, seconds);
        }
    }

    /// With Coulomb's friction, against a surface that has this velocity.
    fn bounce(&mut self, normal: DVec3, surface: DVec3, seconds: f64) {
        let relative = self.velocity - surface;
        let closing = (-relative.dot(normal)).max(0.0);
        let impulse = closing * if closing > SETTLING_SPEED { 1.0 + RESTITUTION } else { 1.0 };
        let sliding = relative.reject_from_normalized(normal);
        self.velocity += normal * impulse - sliding.clamp_length_max(FRICTION * impulse);
        if closing > SETTLING_SPEED {
            self.spin = self.spin.midpoint(normal.cross(sliding) / self.size.x);
        } else {
            self.lie_flat(normal, seconds);
        }
    }

    fn lie_flat(&mut self, normal: DVec3, seconds: f64) {
        let (own, share) = (self.rotation * DVec3::Y, 1.0 - (-SETTLING * seconds).exp());
        let flat = DQuat::from_rotation_arc(own * own.dot(normal).signum(), normal) * self.rotation;
        (self.rotation, self.spin) = (self.rotation.slerp(flat, share), self.spin * (1.0 - share));
    }
}
