//! Fracture: cutting a model into closed pieces ahead of time, by a recipe.

mod bricks;
mod bytes;
mod cap;
mod clip;
mod contacts;
mod levels;
mod material;
mod parts;
mod recipe;
mod shape;
mod solid;
mod source;
mod steps;
mod voronoi;

use std::collections::BTreeMap;

use glam::{DVec3, Vec2};
use rainshadow_asset::model::{Model, Vertex};
use rainshadow_core::error::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::connections::ConnectionGraph;
use crate::hull::ConvexHull;
use crate::sets::{DisjointSets, grouped};
pub use material::PieceMaterial;
pub use recipe::FractureRecipe;
pub(crate) use recipe::MAX_PIECES;
use shape::Dressed;
pub use shape::PieceShape;
use solid::{Origin, Solid};
use source::{Source, SourceTriangle};

/// Crumbs thinner than this many tolerances are dropped.
const CRUMB: f64 = 4.0;

/// A model in pieces. Lengths are in metres, in the model's axes, with its scale applied.
#[derive(Clone)]
pub struct Fracture {
    shapes: Vec<PieceShape>,
    pieces: Vec<Piece>,
    levels: Vec<Vec<u32>>,
}

/// A shape in its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// Its place in [`Fracture::shapes`].
    pub shape: u32,
    /// Its centre of mass, where its shape's origin goes.
    pub centre: DVec3,
    /// For each face, what to add to both sets of the shape's texture coordinates. It is empty for the
    /// first piece with the shape.
    pub uv_offsets: Vec<[Vec2; 2]>,
    /// In order.
    pub neighbours: Vec<Neighbour>,
}

/// A piece that another touches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its place in [`Fracture::pieces`].
    pub piece: u32,
    /// The area that they share, in m².
    pub area: f64,
}

impl Fracture {
    /// Breaks a model, as it is at `scale`. The result does not depend on the number of threads.
    pub fn new(model: &Model, scale: DVec3, recipe: &FractureRecipe) -> Result<Self> {
        Self::check(model, scale, recipe)?;
        let source = Source::new(model, scale)?;
        let (parts, tolerance) = (parts::parts(&source, recipe.thickness), source.tolerance);
        let samples = Vec::from_iter(parts.iter().map(|part| sample(part, &source)));
        let materials = Vec::from_iter(samples.iter().map(|triangle| triangle.submesh));
        let chunks = steps::run(recipe, parts, &materials, tolerance)?;

        let inners = Vec::from_iter(chunks.iter().map(|chunk| chunk.inner));
        let islands = chunks.into_par_iter().enumerate().flat_map_iter(|(number, chunk)| {
            let islands = chunk.solids.into_iter().flat_map(|it| it.islands(CRUMB * tolerance));
            islands.map(move |island| (number, island))
        });
        let (chunk_of, solids): (Vec<usize>, Vec<Solid>) = islands.unzip();
        if solids.is_empty() {
            return Err(Error::argument("model", "it has no volume, so it cannot be fractured"));
        }
        let contacts = contacts::contacts(&solids, tolerance);
        let mut sets = DisjointSets::new(solids.len());
        for [one, other] in contacts.iter().map(|contact| contact.pair) {
            if chunk_of[one] == chunk_of[other] {
                sets.join(one, other);
            }
        }
        let piece_of = sets.labels();
        let groups = grouped(piece_of.iter().copied().zip(chunk_of.into_iter().zip(solids)));
        if groups.len() > MAX_PIECES {
            return Err(recipe.fault(None, format!("it makes over {MAX_PIECES} pieces")));
        }
        let dress = |group: Vec<(usize, Solid)>| {
            let inner = inners[group[0].0];
            let solids = Vec::from_iter(group.into_iter().map(|(_, solid)| solid));
            shape::dress(&solids, inner, &source, &samples)
        };
        let mut fracture =
            Self::instanced(groups.into_par_iter().map(dress).collect::<Result<_>>()?);

        let mut areas = BTreeMap::<[usize; 2], f64>::new();
        for contact in contacts {
            let [one, other] = contact.pair.map(|solid| piece_of[solid]);
            *areas.entry([one.min(other), one.max(other)]).or_default() += contact.area;
        }
        for (pair, area) in areas.into_iter().filter(|([one, other], _)| one != other) {
            fracture.link(pair, area);
        }
        let volumes = fracture.pieces.iter().map(|piece| fracture.shape_of(piece).mass.volume);
        fracture.levels = levels::levels(&fracture.pieces, volumes.collect(), &recipe.levels);
        Ok(fracture)
    }

    /// Finds the faults that need no cutting.
    pub(crate) fn check(model: &Model, scale: DVec3, recipe: &FractureRecipe) -> Result<()> {
        recipe.check_materials(model.data().submeshes.len())?;
        Source::check(model, scale)
    }

    fn instanced(dressed: Vec<Dressed>) -> Self {
        let (mut shapes, mut pieces) = (Vec::<PieceShape>::new(), Vec::new());
        let mut numbers = FxHashMap::default();
        for Dressed { shape: own, centre, key } in dressed {
            let shape = *numbers.entry(key).or_insert(shapes.len() as u32);
            let mut uv_offsets = Vec::new();
            if let Some(shared) = shapes.get(shape as usize) {
                let origins = own.uv_origins().zip(shared.uv_origins());
                uv_offsets.extend(origins.map(|(to, from)| [to[0] - from[0], to[1] - from[1]]));
            } else {
                shapes.push(own);
            }
            pieces.push(Piece { shape, centre, uv_offsets, neighbours: Vec::new() });
        }
        Self { shapes, pieces, levels: Vec::new() }
    }

    fn link(&mut self, [one, other]: [usize; 2], area: f64) {
        self.pieces[one].neighbours.push(Neighbour { piece: other as u32, area });
        self.pieces[other].neighbours.push(Neighbour { piece: one as u32, area });
    }

    /// Its distinct shapes.
    pub fn shapes(&self) -> &[PieceShape] {
        &self.shapes
    }

    /// A piece's place in this list is its number.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// For each level of clusters, the coarsest first, the cluster of each piece.
    pub fn levels(&self) -> &[Vec<u32>] {
        &self.levels
    }

    /// The shape of one of its own pieces.
    pub fn shape_of(&self, piece: &Piece) -> &PieceShape {
        &self.shapes[piece.shape as usize]
    }

    /// A piece's hull, in its place.
    pub fn hull_of(&self, piece: &Piece) -> ConvexHull {
        self.shape_of(piece).hull.moved(piece.centre)
    }

    /// A piece's vertices, in their places and with their own texture coordinates.
    pub fn vertices_of(&self, piece: &Piece) -> Vec<Vertex> {
        let shape = self.shape_of(piece);
        let place = |(vertex, face): (&Vertex, usize)| {
            let offsets = piece.uv_offsets.get(face).copied().unwrap_or_default();
            let uvs = [0, 1].map(|set| vertex.uvs[set] + offsets[set]);
            Vertex { position: vertex.position + piece.centre.as_vec3(), uvs, ..*vertex }
        };
        shape.vertices.iter().zip(shape.vertex_faces()).map(place).collect()
    }

    /// A graph of its pieces, in which those that reach down to the height `ground` are anchors.
    pub fn connections(&self, ground: f64) -> ConnectionGraph {
        self.connections_by(|number| {
            let piece = &self.pieces[number];
            let mut corners = self.shape_of(piece).hull.points.iter();
            corners.any(|corner| corner.y + piece.centre.y <= ground + 1e-3)
        })
    }

    pub(crate) fn connections_by(&self, is_anchor: impl Fn(usize) -> bool) -> ConnectionGraph {
        let links = |piece: &Piece| piece.neighbours.iter().map(|other| other.piece).collect();
        ConnectionGraph::of(
            self.pieces.iter().enumerate().map(|(number, piece)| (is_anchor(number), links(piece))),
        )
    }
}

/// One of the triangles that a part was made from.
fn sample<'a>(part: &Solid, source: &'a Source) -> &'a SourceTriangle {
    let first = part.faces.iter().find_map(|face| match face.origin {
        Origin::Outer { triangle, .. } => Some(triangle),
        Origin::Inner(_) => None,
    });
    &source.triangles[first.unwrap_or(0) as usize]
}
