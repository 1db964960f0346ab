//! The stored form of a fracture, for caches and packs. It refers to the model's materials by number.

use glam::{DMat3, DVec3};
use rainshadow_asset::model::Vertex;
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};
use rainshadow_core::error::{Error, Result};

use super::shape::ShapeFace;
use super::{Fracture, Piece, PieceMaterial, PieceShape};
use crate::header::{framed, unframed};
use crate::hull::ConvexHull;
use crate::mass::MassProperties;

const TAG: [u8; 4] = *b"RSFR";
const VERSION: u32 = 1;
const UNSOUND: &str = "a number in it is out of range";

impl Fracture {
    /// All of it, with a version and a checksum, and not compressed.
    pub fn to_bytes(&self) -> Vec<u8> {
        framed(TAG, VERSION, |to| {
            to.each(&self.shapes, write_shape);
            to.each(self.pieces.iter().enumerate(), |to, (number, piece)| {
                to.put(piece.shape);
                to.put(piece.centre);
                to.list(&piece.uv_offsets);
                let earlier = piece.neighbours.partition_point(|it| (it.piece as usize) < number);
                to.each(&piece.neighbours[..earlier], |to, neighbour| {
                    to.put(neighbour.piece);
                    to.put(neighbour.area);
                });
            });
            to.each(&self.levels, |to, level| to.list(level));
        })
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unframed(bytes, TAG, VERSION, read).map_err(|cause| Error::argument("fracture", cause))
    }
}

fn require(holds: bool, cause: &str) -> Parsed<()> {
    holds.then_some(()).ok_or_else(|| cause.into())
}

fn read(from: &mut Reader<'_>) -> Parsed<Fracture> {
    let mut whole = Fracture { shapes: from.each(read_shape)?, pieces: vec![], levels: vec![] };
    let count = from.get::<u32>()?;
    for number in 0..count as usize {
        let (shape, centre) = (from.get::<u32>()?, from.get::<DVec3>()?);
        let faces = whole.shapes.get(shape as usize).ok_or(STRAY_INDEX)?.faces.len();
        let uv_offsets = from.list()?;
        require(centre.is_finite() && [0, faces].contains(&uv_offsets.len()), UNSOUND)?;
        whole.pieces.push(Piece { shape, centre, uv_offsets, neighbours: Vec::new() });
        let mut least = 0;
        for _ in 0..from.get::<u32>()? {
            let (other, area) = (from.get::<u32>()? as usize, from.get::<f64>()?);
            require((least..number).contains(&other), STRAY_INDEX)?;
            require(area.is_finite() && area > 0.0, UNSOUND)?;
            whole.link([other, number], area);
            least = other + 1;
        }
    }
    whole.levels = from.each(Reader::list)?;
    for level in &whole.levels {
        require(level.len() == count as usize && level.iter().all(|it| *it < count), STRAY_INDEX)?;
    }
    Ok(whole)
}

fn write_shape(to: &mut Writer, shape: &PieceShape) {
    to.list(&shape.vertices);
    to.each(&shape.faces, |to, face| {
        to.put(face.corners);
        to.put(face.material.to_words());
        to.put(u8::from(face.is_inner));
    });
    to.put(shape.mass.volume);
    to.put(shape.mass.inertia);
    to.list(&shape.hull.points);
    to.list(shape.hull.triangles.as_flattened());
}

fn read_shape(from: &mut Reader<'_>) -> Parsed<PieceShape> {
    let vertices = from.list::<Vertex>()?;
    let faces = from.each(|from| {
        let (corners, material) = (from.get()?, PieceMaterial::from_words(from.get()?));
        let material = material.filter(|_| corners >= 3).ok_or(UNSOUND)?;
        Ok(ShapeFace { corners, material, is_inner: from.get::<u8>()? != 0 })
    })?;
    let corners: u64 = faces.iter().map(|face| u64::from(face.corners)).sum();
    require(corners == vertices.len() as u64, STRAY_INDEX)?;
    let (volume, inertia) = (from.get::<f64>()?, from.get::<DMat3>()?);
    let points = from.list::<DVec3>()?;
    let triangles = from.indices::<u32>(points.len())?.as_chunks().0.to_vec();
    require(volume.is_finite() && volume > 0.0 && inertia.is_finite(), UNSOUND)?;
    require(triangles.len() >= 4 && points.iter().all(|point| point.is_finite()), UNSOUND)?;
    require(vertices.iter().all(|vertex| vertex.position.is_finite()), UNSOUND)?;
    let mass = MassProperties { volume, centre: DVec3::ZERO, inertia };
    Ok(PieceShape { vertices, faces, mass, hull: ConvexHull { points, triangles } })
}
