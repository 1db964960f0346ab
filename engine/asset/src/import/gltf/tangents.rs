//! MikkTSpace tangents, against which normal maps are baked.
//!
//! A vertex that gets none keeps a tangent of zero, and the shader finds one for each pixel.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::Vec3;

use crate::model::{TextureMap, Triangles, Vertex};

/// A denser mesh would take many seconds, and its triangles are too small to show the difference.
const MAX_TRIANGLES: usize = 1_000_000;
/// The algorithm recurses through the triangles around a vertex, and compares each with each.
const MAX_FAN: u32 = 256;

struct TangentMesh<'a> {
    triangles: &'a Triangles,
    map: &'a TextureMap,
    /// The triangles that get tangents.
    faces: Vec<usize>,
    /// For each corner of every triangle.
    tangents: Vec<[[f32; 4]; 3]>,
}

/// Does nothing to triangles that have tangents, or have no normals. Otherwise it returns, for each
/// new vertex, the old one that it was made from.
pub(super) fn generate(triangles: &mut Triangles, map: &TextureMap) -> Option<Vec<u32>> {
    let has_tangents = triangles.vertices.iter().any(|vertex| vertex.tangent[3] != 0.0);
    if has_tangents || triangles.corners.len() > MAX_TRIANGLES {
        return None;
    }
    let tangents = vec![[[0.0; 4]; 3]; triangles.corners.len()];
    let mut surface = TangentMesh { triangles, map, faces: Vec::new(), tangents };
    surface.faces = surface.sound_faces();
    if surface.faces.is_empty() || bevy_mikktspace::generate_tangents(&mut surface).is_err() {
        return None;
    }

    // A vertex is split where its corners disagree, as along the seam of a mirrored texture.
    let (tangents, mut vertices, mut index_of) = (surface.tangents, Vec::new(), HashMap::new());
    let mut origins = Vec::new();
    for (corner, tangent) in
        triangles.corners.as_flattened_mut().iter_mut().zip(tangents.as_flattened())
    {
        *corner = *index_of.entry((*corner, tangent.map(f32::to_bits))).or_insert_with(|| {
            vertices.push(Vertex { tangent: *tangent, ..triangles.vertices[*corner as usize] });
            origins.push(*corner);
            vertices.len() as u32 - 1
        });
    }
    triangles.vertices = vertices;
    Some(origins)
}

impl TangentMesh<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.triangles.vertices[self.triangles.corners[self.faces[face]][corner] as usize]
    }

    /// With V up the image, as the shader's bitangent is.
    fn uv(&self, vertex: &Vertex) -> [f32; 2] {
        let uv = self.map.transform.transform_point2(vertex.uvs[self.map.uv_set]);
        [uv.x, 1.0 - uv.y]
    }

    /// The triangles that have area and normals, and are not part of a huge fan.
    fn sound_faces(&self) -> Vec<usize> {
        let Triangles { vertices, corners } = self.triangles;
        let mut first_like = HashMap::new();
        let weld = |(index, vertex): (usize, &Vertex)| {
            let [u, v] = self.uv(vertex);
            let values = [vertex.position, vertex.normal, Vec3::new(u, v, 0.0)];
            let is_sound =
                values.iter().all(|value| value.is_finite()) && vertex.normal != Vec3::ZERO;
            // Adding zero makes −0 the same as 0.
            let key = values.map(|value| (value + 0.0).to_array().map(f32::to_bits));
            is_sound.then(|| *first_like.entry(key).or_insert(index))
        };
        let welded = Vec::from_iter(vertices.iter().enumerate().map(weld));
        let mut fans = vec![0; vertices.len()];
        for index in corners.as_flattened().iter().filter_map(|corner| welded[*corner as usize]) {
            fans[index] += 1;
        }
        let is_sound = |face: &usize| {
            let corners = corners[*face].map(|corner| corner as usize);
            let [a, b, c] = corners.map(|corner| vertices[corner].position);
            (a != b && b != c && c != a)
                && corners
                    .iter()
                    .all(|corner| welded[*corner].is_some_and(|index| fans[index] <= MAX_FAN))
        };
        (0..corners.len()).filter(is_sound).collect()
    }
}

impl Geometry for TangentMesh<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal.normalize_or_zero().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uv(self.vertex(face, corner))
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| space.tangent_encoded());
        let tangent = tangent.filter(|tangent| Vec3::from_slice(tangent).is_normalized());
        self.tangents[self.faces[face]][corner] = tangent.unwrap_or_default();
    }
}
