//! Sculpting by distance fields. A character is a list of layers, from the skin outwards. Each
//! layer's shape, outline, colour, skin weights and morphs are functions of position, so layers
//! that lie on one another move together.

pub mod field;
pub mod shell;
mod skinning;
mod surface_nets;

use glam::Vec3;
use rainshadow_core::codec::{Reader, Writer};
use rayon::prelude::*;

use crate::builtin::cache;
use shell::{Point, Shell};
pub use skinning::{Binding, Weights, add_to};

type Field<T> = Box<dyn Fn(Vec3) -> T + Send + Sync>;

/// Which material a layer has.
#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    Skin,
    Cloth,
    Leather,
}

pub struct Layer {
    pub finish: Finish,
    shape: Field<f32>,
    region: Field<f32>,
    paint: Field<Vec3>,
    dyes: Vec<(Field<f32>, Field<Vec3>)>,
    cell: f32,
    triangles: usize,
    hem: f32,
    overlap: f32,
}

impl Layer {
    /// The surface of `shape`, sampled every `cell` metres and simplified to so many triangles,
    /// or to fewer if some of it is hidden.
    pub fn new(
        finish: Finish,
        cell: f32,
        triangles: usize,
        shape: impl Fn(Vec3) -> f32 + Send + Sync + 'static,
    ) -> Self {
        let (region, paint) = (Box::new(|_| -1.0), Box::new(|_| Vec3::ONE));
        let (shape, dyes) = (Box::new(shape), Vec::new());
        Self { finish, shape, region, paint, dyes, cell, triangles, hem: 0.0, overlap: 0.012 }
    }

    /// Keeps only the part where `region` is negative.
    pub fn cut_to(self, region: impl Fn(Vec3) -> f32 + Send + Sync + 'static) -> Self {
        Self { region: Box::new(region), ..self }
    }

    pub fn hemmed(self, depth: f32) -> Self {
        Self { hem: depth, ..self }
    }

    /// Sets how far what it covers goes on under its edge.
    pub fn overlapping(self, overlap: f32) -> Self {
        Self { overlap, ..self }
    }

    pub fn painted(self, paint: impl Fn(Vec3) -> Vec3 + Send + Sync + 'static) -> Self {
        Self { paint: Box::new(paint), ..self }
    }

    /// Repaints it where `region` is negative. The region must be wider than its triangles.
    pub fn dyed(
        mut self,
        region: impl Fn(Vec3) -> f32 + Send + Sync + 'static,
        paint: impl Fn(Vec3) -> Vec3 + Send + Sync + 'static,
    ) -> Self {
        self.dyes.push((Box::new(region), Box::new(paint)));
        self
    }

    /// The lesser of `nearest` and the distance to its solid.
    fn nearer(&self, p: Vec3, nearest: f32) -> f32 {
        let outline = (self.region)(p);
        if outline < nearest { outline.max((self.shape)(p)).min(nearest) } else { nearest }
    }

    /// Negative where it hides what is under it. A hemmed layer also swallows what barely pokes through.
    fn hiding(&self, p: Vec3) -> f32 {
        let outline = (self.region)(p) + self.overlap;
        if outline > 0.02 { outline } else { outline.max((self.shape)(p) + 0.003 - 0.8 * self.hem) }
    }

    fn mesh(&self, covers: &[&Layer]) -> Shell {
        let mut shell = surface_nets::mesh(&self.shape, &self.region, self.cell);
        shell.clip(&self.region);
        let whole = shell.triangles.len();
        shell.clip(|p| -covers.iter().map(|cover| cover.hiding(p)).fold(1.0, f32::min));
        shell.points.iter_mut().for_each(|point| point.colour = (self.paint)(point.position));
        let in_view = shell.triangles.len() as f32 / whole as f32;
        shell.simplify((self.triangles as f32 * in_view.min(1.0).sqrt()) as usize);
        if self.hem > 0.0 {
            shell.hem(self.hem, |p| (self.region)(p) > -0.3 * self.cell);
        }
        self.dyes.iter().for_each(|(region, paint)| shell.dye(region, paint));
        shell
    }
}

/// The shells of the character `name`, which are cached on disk.
pub fn carve(name: &str, layers: &[&Layer]) -> Vec<Shell> {
    let read = |bytes: &[u8]| {
        let shells = Reader(bytes).each(|from| {
            let points = from.list::<Point>()?;
            let corners = from.indices::<u32>(points.len())?;
            Ok(Shell { points, triangles: corners.as_chunks().0.to_vec() })
        });
        shells.ok().filter(|shells| shells.len() == layers.len())
    };
    let write = || {
        let mut to = Writer::default();
        to.each(&carve_afresh(layers), |to, shell| {
            to.list(&shell.points);
            to.list(shell.triangles.as_flattened());
        });
        to.0
    };
    let bytes = cache::cached(name, *cache::SCULPTORS, |bytes| read(bytes).is_some(), write);
    read(&bytes).unwrap_or_else(|| carve_afresh(layers))
}

/// Meshes each layer without what later ones hide, and bakes occlusion into its colours.
fn carve_afresh(layers: &[&Layer]) -> Vec<Shell> {
    let carve_one = |(index, layer): (usize, &&Layer)| {
        let mut shell = layer.mesh(&layers[index + 1..]);
        for point in &mut shell.points {
            // Light that scatters under skin leaves its hollows red.
            let floor = if layer.finish == Finish::Skin { [0.56, 0.44, 0.4] } else { [0.36; 3] };
            point.colour *= Vec3::from(floor).lerp(Vec3::ONE, openness(point, layers));
            if layer.finish != Finish::Skin {
                point.colour *=
                    1.0 + (0.004 * curvature(&layer.shape, point.position)).clamp(-0.3, 0.08);
            }
        }
        shell
    };
    layers.par_iter().enumerate().map(carve_one).collect()
}

/// Distance field ambient occlusion (Evans): in the open, a step along the normal is as far from
/// everything as it is long.
fn openness(point: &Point, layers: &[&Layer]) -> f32 {
    let steps = [0.006, 0.016, 0.04];
    let clear = steps.map(|step| {
        let p = point.position + point.normal * step;
        layers.iter().fold(step, |nearest, layer| layer.nearer(p, nearest)).max(0.0) / step
    });
    (clear.iter().sum::<f32>() / steps.len() as f32).powi(2)
}

/// The field's Laplacian, in reciprocal metres. Ridges are worn pale by it, and creases darkened.
fn curvature(shape: &Field<f32>, p: Vec3) -> f32 {
    let step = 0.007;
    2.0 * (field::probe(shape, p, step).0 - shape(p)) / (step * step)
}
