//! A garment fitted to one set of morph weights: its anchors, rest lengths and colliders.

use glam::{Affine3A, Vec3A};
use rainshadow_asset::rig::Influences;

use super::bending::{Hinge, Hinges};
use super::distance::{Links, Response};
use super::hull::Hull;
use super::strain::StrainLimit;
use crate::cloth::Garment;
use crate::cloth::body::{BodySurface, blended, inverse_or_identity, morphed};
use crate::cloth::build::ClothLevel;
use crate::surface::{Edge, Surface};

/// In m/s².
pub const GRAVITY: f32 = 9.81;
/// Real cloth buckles into wrinkles that are finer than the mesh. Edges that would not shorten
/// would lock instead, and it would hang like paper. Stretches are over-relaxed, to converge faster.
const EDGE: Response = Response { stretch: 1.25, compression: 0.1 };
const TETHER: Response = Response { stretch: 1.0, compression: 0.0 };
/// Peirce's bending length at a map value of 1, in metres. Its cube is rigidity over weight.
const BENDING_LENGTH: f32 = 0.15;
/// Particles keep this share of an edge from a collider, so that a corner of the body cannot reach
/// through the middle of a triangle.
const MARGIN: f32 = 0.4;

pub struct Fit {
    pub morph_weights: Vec<f32>,
    pub levels: Vec<FittedLevel>,
    pub hulls: Vec<Hull>,
}

/// Where skinning puts a particle, in the pose of the body's binding.
pub struct Anchor {
    influences: Influences,
    position: Vec3A,
    outward: Vec3A,
}

impl Anchor {
    #[inline]
    pub fn posed(&self, palette: &[Affine3A]) -> Vec3A {
        let parts = self.influences.iter();
        parts.map(|(bone, weight)| palette[bone].transform_point3a(self.position) * weight).sum()
    }

    /// By its heaviest bone alone.
    #[inline]
    pub fn outward(&self, palette: &[Affine3A]) -> Vec3A {
        (palette[self.bone()].matrix3 * self.outward).normalize_or_zero()
    }

    pub fn bone(&self) -> usize {
        self.influences.bones[0].into()
    }
}

pub struct FittedLevel {
    pub anchors: Vec<Anchor>,
    pub pins: Vec<usize>,
    pub free: Vec<usize>,
    /// The particles that have a maximum distance or a backstop, each with its value.
    pub leashed: Vec<(usize, f32)>,
    pub backstopped: Vec<(usize, f32)>,
    edges: Links<false>,
    pinned_edges: Links<true>,
    tethers: Links<true>,
    pub strain: StrainLimit,
    pub hinges: Hinges,
    /// How far particles keep from colliders: at most, and each.
    pub margin: f32,
    pub margins: Vec<f32>,
}

impl Fit {
    /// None until the garment is built.
    pub fn new(garment: &Garment, morph_weights: Vec<f32>) -> Option<Self> {
        profiling::function_scope!();
        let levels = garment.built()?.levels.iter();
        let levels = levels.map(|level| FittedLevel::new(garment, level, &morph_weights)).collect();
        let mut hulls = Vec::new();
        if let Some(twin) = &garment.0.body {
            let warn = |cause: &String| log::warn!("cannot fit a garment to its body: {cause}");
            let body = BodySurface::read(twin, &garment.0.rest).inspect_err(warn).ok()?;
            let positions = morphed(&body.surface.positions, &body.deltas, &morph_weights);
            hulls = Hull::fit_all(&body, &positions, &garment.0.rest);
        }
        Some(Self { morph_weights, levels, hulls })
    }
}

impl FittedLevel {
    /// One pass over all that resists stretching.
    pub fn hold_lengths(&self, positions: &mut [Vec3A]) {
        self.tethers.solve(positions);
        self.pinned_edges.solve(positions);
        self.edges.solve(positions);
    }

    fn new(garment: &Garment, level: &ClothLevel, morph_weights: &[f32]) -> Self {
        let ClothLevel { surface: designed, particles, .. } = level;
        let positions = morphed(&designed.positions, &level.deltas, morph_weights);
        let shape = Surface { positions, triangles: designed.triangles.clone() };
        let anchors = particles.iter().zip(&shape.positions).map(|(particle, position)| {
            let unpose = inverse_or_identity(blended(&particle.influences, &garment.0.rest));
            Anchor {
                influences: particle.influences,
                position: unpose.transform_point3(*position).into(),
                outward: unpose.transform_vector3(particle.outward).into(),
            }
        });

        let is_free = Vec::from_iter(particles.iter().map(|particle| !particle.maps.is_pinned()));
        let (free, pins): (Vec<_>, _) = (0..particles.len()).partition(|at| is_free[*at]);
        let unlimited = garment.maps().free;
        let limited = |limit: &dyn Fn(usize) -> f32| {
            free.iter().map(|at| (*at, limit(*at))).filter(|(_, at)| *at < unlimited).collect()
        };

        let edges = shape.edges();
        let links = |free_ends: [bool; 2]| {
            let ends = edges
                .iter()
                .map(|&Edge { ends: [a, b], .. }| if is_free[b] { [a, b] } else { [b, a] });
            let is_wanted = |ends: &[usize; 2]| ends.map(|end| is_free[end]) == free_ends;
            Vec::from_iter(ends.filter(is_wanted).map(|ends| (ends, shape.length(ends))))
                .into_iter()
        };
        let hinges = edges.iter().filter_map(|&Edge { ends: [a, b], wings }| {
            let [(_, c), (_, d)] = wings?;
            let bending = particles[a].maps.bending.midpoint(particles[b].maps.bending);
            let rigidity = GRAVITY * (BENDING_LENGTH * bending).powi(3);
            let corners = [a, b, c, d].map(|at| shape.positions[at].into());
            Hinge::new([a, b, c, d], corners, rigidity).filter(|_| bending > 0.01)
        });
        let tethers = level.tethers.iter().map(|tether| {
            let ends = [tether.pin as usize, tether.particle as usize];
            let growth = shape.length(ends) / designed.length(ends);
            (ends, tether.length * if growth.is_finite() { growth } else { 1.0 })
        });
        let spacing =
            edges.iter().map(|at| shape.length(at.ends)).sum::<f32>() / edges.len() as f32;
        let margin = garment.0.recipe.fabric.thickness + MARGIN * spacing;
        Self {
            anchors: anchors.collect(),
            leashed: limited(&|at| particles[at].maps.max_distance),
            backstopped: limited(&|at| particles[at].maps.backstop),
            edges: Links::new(links([true, true]), EDGE),
            pinned_edges: Links::new(links([false, true]), EDGE),
            tethers: Links::new(tethers, TETHER),
            strain: StrainLimit::new(
                &Vec::from_iter(links([false, true]).chain(links([true, true]))),
                &Vec::from_iter(links([false, false])),
                &is_free,
            ),
            hinges: Hinges::new(hinges, &is_free),
            margin,
            // More would only hold a particle at the end of its leash, and crease the cloth there.
            margins: particles.iter().map(|at| margin.min(at.maps.max_distance / 4.0)).collect(),
            pins,
            free,
        }
    }
}
