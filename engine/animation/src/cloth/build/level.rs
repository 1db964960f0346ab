//! One level of a garment's simulation mesh, in the shape in which it was designed.

use glam::{Vec3, Vec3A};
use rainshadow_asset::rig::{Influences, MorphDelta};
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};

use super::GarmentSource;
use super::geodesic::Geodesics;
use crate::cloth::frames::FrameStencils;
use crate::cloth::recipe::MapValues;
use crate::surface::{Surface, SurfaceIndex, SurfacePoint};

/// The most pins that tethers are tied to, as each takes a pass over the mesh.
const MAX_TETHER_PINS: usize = 96;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct ClothParticle {
    pub influences: Influences,
    /// The normal on the side away from the body.
    pub outward: Vec3,
    pub maps: MapValues,
}

/// A long-range attachment (Kim, Chentanez and Müller 2012): a particle may lie no farther from a
/// pin than it does along the cloth.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Tether {
    pub pin: u32,
    pub particle: u32,
    pub length: f32,
}

pub struct ClothLevel {
    pub surface: Surface,
    pub particles: Vec<ClothParticle>,
    pub deltas: Vec<MorphDelta>,
    pub tethers: Vec<Tether>,
    /// Where its particles lie on the finest level, and the finest's on it. The finest has neither.
    on_finest: Vec<SurfacePoint>,
    of_finest: Vec<SurfacePoint>,
    pub stencils: FrameStencils,
}

impl ClothLevel {
    pub fn new(surface: Surface, source: &GarmentSource, finest: Option<&Self>) -> Self {
        let stencils = FrameStencils::new(&surface);
        let (welded, maps) = (&source.welded, source.maps());
        let index = SurfaceIndex::new(&welded.surface);
        let (mut particles, mut deltas) = (Vec::new(), Vec::new());
        for (number, position) in surface.positions.iter().copied().enumerate() {
            let colour = index.nearest(&welded.surface, position).sample(&welded.colours);
            let normal =
                Vec3::from(stencils.normal(number, |at| Vec3A::from(surface.positions[at])));
            let taken = source.transferred(position);
            let away = if source.transfer.is_some() { taken.gap } else { Vec3::Z };
            deltas
                .extend(taken.deltas.iter().map(|at| MorphDelta { vertex: number as u32, ..*at }));
            particles.push(ClothParticle {
                influences: taken.influences,
                outward: normal * normal.dot(away).signum(),
                maps: maps.at(position, colour),
            });
        }
        for pin in source.pegged(&surface) {
            particles[pin].maps.max_distance = 0.0;
        }
        let rings = surface.rings();
        // A piece that nothing holds would fall for ever, so it is left to skinning.
        for piece in islands(&rings, |_| true) {
            if piece.iter().all(|at| particles[*at].maps.max_distance >= maps.free) {
                piece.iter().for_each(|at| particles[*at].maps.max_distance = 0.0);
            }
        }
        let tethers = tethers(&surface, &rings, |at| particles[at].maps.is_pinned());
        let (on_finest, of_finest) = finest.map_or_else(Default::default, |finest| {
            (bind(&surface.positions, &finest.surface), bind(&finest.surface.positions, &surface))
        });
        Self { surface, particles, deltas, tethers, on_finest, of_finest, stencils }
    }

    /// Values for its particles, from those for the finest level's.
    pub fn sample_finest(&self, values: &[Vec3A]) -> Vec<Vec3A> {
        resampled(values, &self.on_finest)
    }

    /// The reverse.
    pub fn spread_to_finest(&self, values: &[Vec3A]) -> Vec<Vec3A> {
        resampled(values, &self.of_finest)
    }

    pub fn write(&self, to: &mut Writer) {
        to.list(&self.surface.positions);
        to.list(&self.surface.triangles);
        to.list(&self.particles);
        to.list(&self.deltas);
        to.list(&self.tethers);
        to.list(&self.on_finest);
        to.list(&self.of_finest);
    }

    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let surface = Surface { positions: from.list()?, triangles: from.list()? };
        let count = surface.positions.len();
        if surface.triangles.as_flattened().iter().any(|corner| *corner as usize >= count) {
            return Err(STRAY_INDEX.into());
        }
        Ok(Self {
            particles: from.list()?,
            deltas: from.list()?,
            tethers: from.list()?,
            on_finest: from.list()?,
            of_finest: from.list()?,
            stencils: FrameStencils::new(&surface),
            surface,
        })
    }

    /// Whether the points lie between its particles.
    pub fn holds(&self, points: &[SurfacePoint]) -> bool {
        let mut corners = points.iter().flat_map(|point| point.corners);
        corners.all(|corner| (corner as usize) < self.particles.len())
    }

    /// Whether it names only particles that it and the `finest` level have. The finest follows none.
    pub fn follows(&self, finest: Option<&Self>) -> bool {
        let count = self.particles.len();
        let ends = self.tethers.iter().flat_map(|tether| [tether.pin, tether.particle]);
        let mut named = ends.chain(self.deltas.iter().map(|delta| delta.vertex));
        let lengths = finest.map_or([0; 2], |finest| [count, finest.particles.len()]);
        count == self.surface.positions.len()
            && named.all(|particle| (particle as usize) < count)
            && [self.on_finest.len(), self.of_finest.len()] == lengths
            && self.holds(&self.of_finest)
            && finest.is_none_or(|finest| finest.holds(&self.on_finest))
    }
}

fn resampled(values: &[Vec3A], points: &[SurfacePoint]) -> Vec<Vec3A> {
    if points.is_empty() {
        values.to_vec()
    } else {
        points.iter().map(|at| at.sample(values)).collect()
    }
}

pub fn bind(points: &[Vec3], surface: &Surface) -> Vec<SurfacePoint> {
    let index = SurfaceIndex::new(surface);
    points.iter().map(|point| index.nearest(surface, *point)).collect()
}

/// The connected groups of the vertices that are `included`.
fn islands(rings: &[Vec<usize>], included: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let mut is_left = Vec::from_iter((0..rings.len()).map(included));
    let mut islands = Vec::new();
    for first in 0..rings.len() {
        let (mut island, mut waiting) = (Vec::new(), vec![first]);
        while let Some(vertex) = waiting.pop() {
            if std::mem::take(&mut is_left[vertex]) {
                island.push(vertex);
                waiting.extend(&rings[vertex]);
            }
        }
        islands.extend(Some(island).filter(|island| !island.is_empty()));
    }
    islands
}

/// Ties each free particle to the nearest pin in each of its two nearest islands of pins.
fn tethers(
    surface: &Surface,
    rings: &[Vec<usize>],
    is_pinned: impl Fn(usize) -> bool,
) -> Vec<Tether> {
    let mut shores = islands(rings, &is_pinned);
    for island in &mut shores {
        island.retain(|pin| rings[*pin].iter().any(|other| !is_pinned(*other)));
    }
    let stride = shores.iter().map(Vec::len).sum::<usize>().div_ceil(MAX_TETHER_PINS);
    let geodesics = Geodesics::new(surface);
    let mut nearest = vec![[(f32::INFINITY, 0); 2]; rings.len()];
    for shore in shores.iter().filter(|shore| !shore.is_empty()) {
        let mut best = vec![(f32::INFINITY, 0); rings.len()];
        for pin in shore.iter().copied().step_by(stride) {
            let found = best.iter_mut().zip(geodesics.distances(&[pin]));
            found.filter(|(best, to)| *to < best.0).for_each(|(best, to)| *best = (to, pin));
        }
        for ([first, second], found) in nearest.iter_mut().zip(best) {
            if found.0 < second.0 {
                [*first, *second] =
                    if found.0 < first.0 { [found, *first] } else { [*first, found] };
            }
        }
    }
    let free = nearest.into_iter().enumerate().filter(|(particle, _)| !is_pinned(*particle));
    let tethers = free.flat_map(|(particle, pins)| {
        pins.map(|(length, pin)| Tether { pin: pin as u32, particle: particle as u32, length })
    });
    tethers.filter(|tether| tether.length.is_finite()).collect()
}
