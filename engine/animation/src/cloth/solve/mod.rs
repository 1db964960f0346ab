//! Simulating one wearer's cloth.
//!
//! It is solved in the model's own space, so it is as exact far from the world's origin as near it.
//! The cloth feels the wearer's turning and changes of speed up to a limit, and is carried along
//! by the rest. A teleport is then only a move of which it feels nothing.

mod air;
mod bending;
mod contacts;
mod distance;
mod fit;
mod hull;
mod lanes;
mod leaders;
mod particles;
mod strain;

use glam::{Affine3A, DAffine3, DVec3, Mat3A, Quat, Vec3, Vec3A};

use super::Garment;
use super::body::inverse_or_identity;
use super::build::ClothLevel;
use air::Air;
pub use fit::Fit;
use fit::GRAVITY;
use particles::{Particles, Stride};

const LONGEST_STRIDE: f32 = 1.0 / 59.0;
/// Of a longer step, only this many seconds are simulated.
const LONGEST_STEP: f32 = 0.1;
/// The most that the cloth feels, in m/s² and radians a second.
const TOP_ACCELERATION: f32 = 40.0;
const TOP_TURNING: f32 = 10.0;
/// A wearer that is faster than this has jumped, and no wind is stronger. In m/s.
const TOP_WEARER_SPEED: f32 = 100.0;
/// A pose that changes faster than this, in m/s, is given more time, so that no limb tunnels.
const TOP_LIMB_SPEED: f32 = 14.0;
/// How much water soaked cloth holds, for its own weight.
const SOAKED_WEIGHT: f32 = 2.0;

/// What a cloth is told at each step.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct ClothInputs<'a> {
    pub seconds: f32,
    /// The body's, at the step's end. A garment with no body needs none.
    pub palette: &'a [Affine3A],
    pub morph_weights: &'a [f32],
    pub world_from_model: DAffine3,
    /// Whether the wearer was put here and did not travel.
    pub has_jumped: bool,
    /// In m/s, in the world's axes.
    pub wind: Vec3,
    /// From 0 to 1.
    pub rain: f32,
    /// To the nearest viewer, in metres.
    pub distance: f32,
    /// The world's Y under it.
    pub ground: Option<f64>,
}

pub struct ClothSolver {
    pub level: usize,
    pub particles: Particles,
    /// These three are as the last step left them.
    palette: Vec<Affine3A>,
    world_from_model: DAffine3,
    /// In the world. It is unknown until the wearer has been seen twice.
    velocity: Option<Vec3A>,
    /// The way that the wind has come.
    drift: DVec3,
}

impl ClothSolver {
    /// It starts as it was designed, round the body at rest, and the first step moves the limbs
    /// from there. Skinned to a pose in mid-stride, it might start with a leg through it.
    pub fn new(garment: &Garment, fit: &Fit, level: usize, inputs: &ClothInputs<'_>) -> Self {
        let (fitted, rest) = (&fit.levels[level], &garment.0.rest);
        let carrier = fitted.anchors[fitted.pins.first().copied().unwrap_or(0)].bone();
        let carried = inputs.palette[carrier] * inverse_or_identity(rest[carrier]);
        let palette = Vec::from_iter(rest.iter().map(|bone| carried * *bone));
        let (mut particles, world_from_model) =
            (Particles::at_rest(fitted, &palette), inputs.world_from_model);
        particles.nudge();
        Self { level, particles, palette, world_from_model, velocity: None, drift: DVec3::ZERO }
    }

    /// From each particle's anchor.
    pub fn offsets(&self) -> Vec<Vec3A> {
        let Particles { positions, anchors, .. } = &self.particles;
        positions.iter().zip(anchors).map(|(position, anchor)| position - anchor).collect()
    }

    /// Carries on with another level or another fit, in the same shape and at the same speed.
    pub fn change_to(&mut self, level: usize, fit: &Fit, levels: &[ClothLevel]) {
        let moved = |values: &[Vec3A]| match level == self.level {
            true => values.to_vec(),
            false => levels[level].sample_finest(&levels[self.level].spread_to_finest(values)),
        };
        let (offsets, velocities) = (moved(&self.offsets()), moved(&self.particles.velocities));
        self.particles =
            Particles { velocities, ..Particles::at_rest(&fit.levels[level], &self.palette) };
        self.particles.positions.iter_mut().zip(offsets).for_each(|(at, offset)| *at += offset);
        self.particles.relax(&fit.levels[level], self.metres());
        self.level = level;
    }

    /// `wetness` is from 0 to 1, and `rate` is in substeps a second.
    pub fn step(
        &mut self,
        (garment, fit): (&Garment, &Fit),
        inputs: &ClothInputs<'_>,
        wetness: f32,
        rate: f32,
    ) {
        let Some(built) = garment.built() else { return };
        let DAffine3 { matrix3, translation: origin } = inputs.world_from_model;
        let world_from_model = Mat3A::from(matrix3.as_mat3());
        let velocity = self.follow(inputs, world_from_model);
        let metres = self.metres();

        let travel = fit.hulls.iter().map(|hull| hull.travel([&self.palette, inputs.palette]));
        let seconds = inputs.seconds.max(travel.fold(0.0, f32::max) * metres / TOP_LIMB_SPEED);
        let seconds = seconds.min(LONGEST_STEP);
        let strides = (seconds / LONGEST_STRIDE).ceil() as u32;
        let seconds = seconds / strides as f32;

        let wind = Vec3A::from(inputs.wind).clamp_length_max(TOP_WEARER_SPEED);
        let density = garment.0.recipe.fabric.density * (1.0 + SOAKED_WEIGHT * wetness);
        let ground = inputs.ground.filter(|height| height.is_finite()).map(|height| {
            let up = world_from_model.row(1);
            (up.normalize(), (height - origin.y) as f32 / up.length())
        });
        for left in (1..=strides).rev() {
            self.drift += (wind * seconds).as_dvec3();
            let palette = towards(&self.palette, inputs.palette, &garment.0.pivots, left);
            self.particles.advance(&Stride {
                seconds,
                substeps: (seconds * rate - 0.01).ceil().max(1.0) as u32,
                level: &fit.levels[self.level],
                stencils: &built.levels[self.level].stencils,
                hulls: &fit.hulls,
                palettes: [&self.palette, &palette],
                gravity: world_from_model.inverse().y_axis * -GRAVITY,
                air: &Air::new(world_from_model, wind - velocity, origin - self.drift, density),
                ground,
                metres,
            });
            self.palette = palette;
        }
    }

    /// In one of the model's units.
    fn metres(&self) -> f32 {
        self.world_from_model.matrix3.determinant().abs().cbrt() as f32
    }

    /// Moves into the model's new space, and returns its velocity through the world.
    fn follow(&mut self, inputs: &ClothInputs<'_>, world_from_model: Mat3A) -> Vec3A {
        let was = std::mem::replace(&mut self.world_from_model, inputs.world_from_model);
        let shift = (inputs.world_from_model.translation - was.translation).as_vec3a();
        let velocity = shift / inputs.seconds;
        if inputs.has_jumped || velocity.length() > TOP_WEARER_SPEED {
            return self.velocity.take().unwrap_or_default();
        }
        let (model_from_world, seconds) =
            (world_from_model.inverse(), inputs.seconds.min(LONGEST_STEP));
        let gained = velocity - self.velocity.replace(velocity).unwrap_or(velocity);
        let gained = model_from_world * gained.clamp_length_max(TOP_ACCELERATION * seconds);

        let new_from_old = model_from_world * Mat3A::from(was.matrix3.as_mat3());
        let (_, turn, _) = Affine3A::from_mat3(new_from_old.into()).to_scale_rotation_translation();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let felt = turn.to_scaled_axis().clamp_length_max(TOP_TURNING * seconds);
        let turn = Affine3A::from_quat(Quat::from_scaled_axis(felt));
        self.particles.change_space(turn.matrix3, gained);
        self.palette.iter_mut().for_each(|bone| *bone = turn * *bone);
        velocity
    }
}

/// The palette after the first of so many equal moves. Each bone turns about its pivot, by a
/// normalised blend of its axes.
fn towards(from: &[Affine3A], to: &[Affine3A], pivots: &[Vec3], moves: u32) -> Vec<Affine3A> {
    if moves == 1 {
        return to.to_vec();
    }
    let share = (moves as f32).recip();
    let bones = from.iter().zip(to).zip(pivots).map(|((from, to), pivot)| {
        let axis = |number: usize| {
            let [from, to] = [from, to].map(|bone| bone.matrix3.col(number));
            from.lerp(to, share).normalize_or_zero()
                * (from.length() * (1.0 - share) + to.length() * share)
        };
        let matrix3 = Mat3A::from_cols(axis(0), axis(1), axis(2));
        let joint = from.transform_point3(*pivot).lerp(to.transform_point3(*pivot), share);
        Affine3A { matrix3, translation: (joint - matrix3 * *pivot).into() }
    });
    bones.collect()
}
