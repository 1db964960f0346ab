//! Extended position-based dynamics with small steps (Macklin and others 2019): many substeps of one
//! iteration each, which stretch far less than one step of as many iterations.

use glam::{Affine3A, Mat3A, Vec3A};

use super::air::{Air, AirDrag};
use super::contacts::Contacts;
use super::fit::FittedLevel;
use super::hull::Hull;
use crate::cloth::frames::FrameStencils;

/// Of a particle past its wearer, in m/s.
const TOP_SPEED: f32 = 25.0;
/// The share of its speed that the cloth loses within itself in a second.
const DAMPING: f32 = 0.5;

const RELAXING_PASSES: usize = 48;
const RELAXING_SECONDS: f32 = 0.01;
/// A slow spin about no axis that a model would favour, in radians a second.
const NUDGE: Vec3A = Vec3A::new(0.05, 0.03, 0.02);

/// A span of time that is short enough for one set of normals, gusts and contacts. All is in the
/// model's space, which moves steadily and does not turn for as long as it lasts.
pub struct Stride<'a> {
    pub seconds: f32,
    pub substeps: u32,
    pub level: &'a FittedLevel,
    pub stencils: &'a FrameStencils,
    pub hulls: &'a [Hull],
    /// At its start and at its end.
    pub palettes: [&'a [Affine3A]; 2],
    pub gravity: Vec3A,
    pub air: &'a Air,
    /// Its unit normal, and its height along that.
    pub ground: Option<(Vec3A, f32)>,
    /// In one of the model's units.
    pub metres: f32,
}

/// Gravity, drag and damping as one affine map, from a particle's move in a substep to its next.
struct Flight {
    push: Vec3A,
    kept: Vec3A,
    normal: Vec3A,
}

impl Flight {
    #[inline]
    fn new(&AirDrag { flow, friction, normal }: &AirDrag, gravity: Vec3A, substep: f32) -> Self {
        let gained = gravity * substep + flow * friction + normal * normal.dot(flow);
        let kept = Vec3A::splat((1.0 - DAMPING * substep) * (1.0 - friction));
        Self { push: gained * substep, kept, normal }
    }

    #[inline]
    fn next_move(&self, last: Vec3A) -> Vec3A {
        last * self.kept + self.push - self.normal * self.normal.dot_into_vec(last)
    }
}

pub struct Particles {
    pub positions: Vec<Vec3A>,
    pub velocities: Vec<Vec3A>,
    /// Where skinning puts each.
    pub anchors: Vec<Vec3A>,
    /// How many have been taken.
    pub substeps: usize,
}

impl Particles {
    pub fn at_rest(level: &FittedLevel, palette: &[Affine3A]) -> Self {
        let anchors = Vec::from_iter(level.anchors.iter().map(|anchor| anchor.posed(palette)));
        Self {
            positions: anchors.clone(),
            velocities: vec![Vec3A::ZERO; anchors.len()],
            anchors,
            substeps: 0,
        }
    }

    /// A sheet that is quite flat would otherwise collapse within its plane, and never buckle.
    pub fn nudge(&mut self) {
        let centre = self.positions.iter().sum::<Vec3A>() / self.positions.len() as f32;
        for (velocity, position) in self.velocities.iter_mut().zip(&self.positions) {
            *velocity += NUDGE.cross(position - centre);
        }
    }

    /// Brings it near to new rest lengths, without the speed that a step would gain by doing so.
    pub fn relax(&mut self, level: &FittedLevel, metres: f32) {
        level.pins.iter().for_each(|at| self.positions[*at] = self.anchors[*at]);
        for turn in 0..RELAXING_PASSES {
            level.hinges.solve(&mut self.positions, turn, RELAXING_SECONDS, metres);
            level.hold_lengths(&mut self.positions);
        }
    }

    /// Into a space that has turned and sped up.
    pub fn change_space(&mut self, turn: Mat3A, velocity_gained: Vec3A) {
        self.positions.iter_mut().chain(&mut self.anchors).for_each(|at| *at = turn * *at);
        self.velocities.iter_mut().for_each(|at| *at = turn * *at - velocity_gained);
    }

    pub fn advance(&mut self, stride: &Stride<'_>) {
        let Stride { level, palettes: [_, palette], metres, .. } = *stride;
        let substep = stride.seconds / stride.substeps as f32;
        let targets = Vec::from_iter(level.anchors.iter().map(|anchor| anchor.posed(palette)));
        let inwards = Vec::from_iter(
            level.backstopped.iter().map(|at| -level.anchors[at.0].outward(palette)),
        );
        let flights = Vec::from_iter((0..targets.len()).map(|at| {
            let normal = stride.stencils.normal(at, |other| self.positions[other]);
            let drag = stride.air.drag(self.positions[at], self.velocities[at], normal, substep);
            Flight::new(&drag, stride.gravity, substep)
        }));
        let contacts = Contacts::find(self, stride);

        let Self { positions, velocities, anchors, substeps } = self;
        // Within the stride, velocities are implied by where the particles were a substep ago.
        let earlier = positions.iter().zip(&*velocities).map(|(at, speed)| at - speed * substep);
        let mut previous = Vec::from_iter(earlier);
        for done in 1..=stride.substeps {
            let progress = done as f32 / stride.substeps as f32;
            let anchor = |at: usize| anchors[at].lerp(targets[at], progress);

            for ((position, was), flight) in positions.iter_mut().zip(&mut previous).zip(&flights) {
                *position += flight.next_move(*position - std::mem::replace(was, *position));
            }
            level.pins.iter().for_each(|at| positions[*at] = anchor(*at));

            *substeps = substeps.wrapping_add(1);
            level.hinges.solve(positions, *substeps, substep, metres);
            level.hold_lengths(positions);
            if done == stride.substeps {
                level.strain.apply(positions, &mut previous);
            }

            // What comes last wins: the body over the backstop, and the recipe's leash over all.
            for (&(at, depth), inward) in level.backstopped.iter().zip(&inwards) {
                let excess = inward.dot_into_vec(positions[at] - anchor(at)) - depth;
                positions[at] -= inward * excess.max(Vec3A::ZERO);
            }
            if let Some((up, height)) = stride.ground {
                let floor = Vec3A::splat(height + 0.5 * level.margin);
                for at in &level.free {
                    let depth = floor - up.dot_into_vec(positions[*at]);
                    positions[*at] += up * depth.max(Vec3A::ZERO);
                }
            }
            contacts.solve(positions, progress);
            for &(at, limit) in &level.leashed {
                keep_inside(&mut positions[at], anchor(at), limit);
            }
        }
        let top_speed = Vec3A::splat(TOP_SPEED / metres);
        let speeds = positions.iter().zip(previous).map(|(at, was)| (at - was) * substep.recip());
        *velocities = speeds.map(|speed| speed.max(-top_speed).min(top_speed)).collect();
        *anchors = targets;
    }
}

#[inline]
fn keep_inside(position: &mut Vec3A, centre: Vec3A, radius: f32) {
    if position.distance_squared(centre) > radius * radius {
        *position = centre + (*position - centre).normalize_or_zero() * radius;
    }
}
