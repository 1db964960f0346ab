//! Sculpting by distance fields. A character is a list of pieces, from the skin outwards. Each
//! piece's shape, outline, colour, skin weights and morphs are functions of position, so layers
//! that lie on one another move together.

pub mod field;
pub mod shell;
mod skinning;
mod surface_nets;

use glam::Vec3;
use rayon::prelude::*;

use shell::{Point, Shell};
pub use skinning::{Binding, Weights, add_to};

type Field<T> = Box<dyn Fn(Vec3) -> T + Send + Sync>;

/// Which material a piece has.
#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    Skin,
    Cloth,
    Leather,
}

pub struct Piece {
    pub finish: Finish,
    shape: Field<f32>,
    region: Field<f32>,
    paint: Field<Vec3>,
    cell: f32,
    triangles: usize,
    hem: f32,
    overlap: f32,
}

impl Piece {
    /// The surface of `shape`, sampled every `cell` metres and simplified to so many triangles.
    pub fn new(
        finish: Finish,
        cell: f32,
        triangles: usize,
        shape: impl Fn(Vec3) -> f32 + Send + Sync + 'static,
    ) -> Self {
        let (region, paint) = (Box::new(|_| -1.0), Box::new(|_| Vec3::ONE));
        let shape = Box::new(shape);
        Self { finish, shape, region, paint, cell, triangles, hem: 0.0, overlap: 0.012 }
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

    /// The lesser of `nearest` and the distance to its solid, with its outline drawn in by `inset`.
    fn nearer(&self, p: Vec3, inset: f32, nearest: f32) -> f32 {
        let outline = (self.region)(p) + inset;
        if outline < nearest { outline.max((self.shape)(p)).min(nearest) } else { nearest }
    }

    fn mesh(&self, covers: &[&Piece]) -> Shell {
        let mut shell = surface_nets::mesh(&self.shape, &self.region, self.cell);
        shell.clip(&self.region);
        shell.clip(|p| {
            let nearer = |nearest, cover: &&Piece| cover.nearer(p, cover.overlap, nearest);
            -covers.iter().fold(self.cell, nearer) - 0.003
        });
        shell.points.iter_mut().for_each(|point| point.colour = (self.paint)(point.position));
        shell.simplify(self.triangles);
        if self.hem > 0.0 {
            shell.hem(self.hem, |p| (self.region)(p) > -0.3 * self.cell);
        }
        shell
    }
}

/// Meshes each piece without what later ones hide, and bakes occlusion into its colours.
pub fn carve(pieces: &[&Piece]) -> Vec<Shell> {
    let carve_one = |(index, piece): (usize, &&Piece)| {
        let mut shell = piece.mesh(&pieces[index + 1..]);
        for point in &mut shell.points {
            // Light that scatters under skin leaves its hollows red.
            let floor = if piece.finish == Finish::Skin { [0.42, 0.3, 0.27] } else { [0.33; 3] };
            point.colour *= Vec3::from(floor).lerp(Vec3::ONE, openness(point, pieces));
        }
        shell
    };
    pieces.par_iter().enumerate().map(carve_one).collect()
}

/// Distance field ambient occlusion (Evans): in the open, a step along the normal is as far from
/// everything as it is long.
fn openness(point: &Point, pieces: &[&Piece]) -> f32 {
    let steps = [0.006, 0.016, 0.04];
    let clear = steps.map(|step| {
        let p = point.position + point.normal * step;
        pieces.iter().fold(step, |nearest, piece| piece.nearer(p, 0.0, nearest)).max(0.0) / step
    });
    clear.iter().sum::<f32>() / steps.len() as f32
}
