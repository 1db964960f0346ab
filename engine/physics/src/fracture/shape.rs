//! Dressing a piece's faces in the model's attributes, and recognising equal pieces.
//!
//! A piece's faces are put in a canonical order about its centre of mass, and their attributes are
//! rounded into a key. Texture coordinates count only from each face's first corner, so bricks that show
//! different parts of one texture have the same key.

use glam::{DVec3, Vec2, Vec3};
use rainshadow_asset::model::Vertex;
use rainshadow_core::error::Result;

use super::material::PieceMaterial;
use super::recipe::Inner;
use super::solid::{Face, Origin, Solid};
use super::source::{Source, SourceTriangle};
use crate::hull::ConvexHull;
use crate::mass::MassProperties;

/// The mesh, mass and hull of one or more equal pieces. Its origin is its centre of mass.
#[derive(Clone)]
pub struct PieceShape {
    pub(super) vertices: Vec<Vertex>,
    /// Each face takes the next few vertices.
    pub(super) faces: Vec<ShapeFace>,
    pub(super) mass: MassProperties,
    pub(super) hull: ConvexHull,
}

#[derive(Clone, Copy)]
pub struct ShapeFace {
    pub corners: u32,
    pub material: PieceMaterial,
    pub is_inner: bool,
}

impl PieceShape {
    /// With the texture coordinates of the first piece that has this shape.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// For each vertex, the number of its face, and so of its entry in [`super::Piece::uv_offsets`].
    pub fn vertex_faces(&self) -> impl Iterator<Item = usize> {
        let faces = self.faces.iter().enumerate();
        faces.flat_map(|(number, face)| std::iter::repeat_n(number, face.corners as usize))
    }

    /// Each triangle's vertices, anticlockwise from outside, its material, and whether it is inner.
    pub fn triangles(&self) -> impl Iterator<Item = ([u32; 3], PieceMaterial, bool)> {
        let mut next = 0;
        self.faces.iter().flat_map(move |face| {
            let first = next;
            next += face.corners;
            (first + 2..next).map(move |at| ([first, at - 1, at], face.material, face.is_inner))
        })
    }

    /// Each face's material, and whether it is inner.
    pub fn face_looks(&self) -> impl Iterator<Item = (PieceMaterial, bool)> {
        self.faces.iter().map(|face| (face.material, face.is_inner))
    }

    /// Its volume and inertia.
    pub fn mass(&self) -> MassProperties {
        self.mass
    }

    /// Its convex hull.
    pub fn hull(&self) -> &ConvexHull {
        &self.hull
    }

    /// The texture coordinates of each face's first corner.
    pub(super) fn uv_origins(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.faces.iter().scan(0, |next, face| {
            let first = std::mem::replace(next, *next + face.corners as usize);
            Some(self.vertices[first].uvs)
        })
    }
}

pub struct Dressed {
    pub shape: PieceShape,
    pub centre: DVec3,
    /// The same for equal pieces.
    pub key: Vec<i32>,
}

/// `samples` has a triangle of each part, whose material and colour its cuts take by default.
pub fn dress(
    solids: &[Solid],
    inner: Inner,
    source: &Source,
    samples: &[&SourceTriangle],
) -> Result<Dressed> {
    let mass = MassProperties::of(solids.iter().flat_map(Solid::triangles));
    // No round length or share falls on the border between two of these steps.
    let (step, fine) = ((9.713 * source.tolerance) as f32, 1.0 / 8191.3);
    let round = |value: f32, step: f32| (value / step).round() as i32;
    let mut faces = Vec::new();
    for (solid, face) in solids.iter().flat_map(|it| it.faces.iter().map(move |face| (it, face))) {
        let (own, mut vertices) = attributes(solid, face, inner, source, samples[solid.part]);
        for (vertex, point) in vertices.iter_mut().zip(solid.polygon(face)) {
            vertex.position = (point - mass.centre).as_vec3();
        }
        let place = |vertex: &Vertex| vertex.position.to_array().map(|value| round(value, step));
        let first = (0..vertices.len()).min_by_key(|at| place(&vertices[*at])).unwrap_or(0);
        vertices.rotate_left(first);
        let mut key = vec![own.corners as i32, own.is_inner.into()];
        key.extend(own.material.to_words().map(u32::cast_signed));
        key.extend(vertices.iter().flat_map(place));
        for vertex in &vertices {
            let uvs = [0, 1].map(|set| (vertex.uvs[set] - vertices[0].uvs[set]).to_array());
            let directions = vertex.normal.to_array().into_iter().chain(vertex.tangent);
            key.extend(directions.chain(uvs.into_iter().flatten()).map(|value| round(value, fine)));
            key.extend(vertex.colour.map(|channel| i32::from(channel >> 6)));
        }
        faces.push((key, own, vertices));
    }
    faces.sort_by_cached_key(|(key, ..)| key.clone());
    let points = solids.iter().flat_map(|solid| &solid.points).map(|point| point - mass.centre);
    let shape = PieceShape {
        vertices: faces.iter().flat_map(|(_, _, vertices)| vertices).copied().collect(),
        faces: faces.iter().map(|(_, face, _)| *face).collect(),
        mass: MassProperties { centre: DVec3::ZERO, ..mass },
        hull: ConvexHull::new(points)?,
    };
    let key = faces.into_iter().flat_map(|(key, ..)| key).collect();
    Ok(Dressed { shape, centre: mass.centre, key })
}

fn attributes(
    solid: &Solid,
    face: &Face,
    inner: Inner,
    source: &Source,
    sample: &SourceTriangle,
) -> (ShapeFace, Vec<Vertex>) {
    let (points, corners) = (solid.polygon(face).into_iter(), face.corners.len() as u32);
    match face.origin {
        Origin::Outer { triangle, is_back } => {
            let triangle = &source.triangles[triangle as usize];
            let vertices = points.map(|point| {
                let mut vertex = triangle.vertex_at(point);
                if is_back {
                    (vertex.normal, vertex.tangent[3]) = (-vertex.normal, -vertex.tangent[3]);
                }
                vertex
            });
            let material = PieceMaterial::Model(triangle.submesh);
            (ShapeFace { corners, material, is_inner: false }, vertices.collect())
        }
        Origin::Inner(plane) => {
            // A planar projection, upright on any cut that is not level.
            let right = DVec3::Y.cross(plane.normal).try_normalize().unwrap_or(DVec3::X);
            let down = right.cross(plane.normal);
            let colour = inner.material.map_or(sample.vertices[0].colour, |_| [u16::MAX; 4]);
            let vertices = points.map(|point| Vertex {
                normal: plane.normal.as_vec3(),
                uvs: [Vec2::new(point.dot(right) as f32, point.dot(down) as f32) / inner.tile; 2],
                colour,
                ..Vertex::at(Vec3::ZERO)
            });
            let material = inner.material.unwrap_or(PieceMaterial::Model(sample.submesh));
            (ShapeFace { corners, material, is_inner: true }, vertices.collect())
        }
    }
}
