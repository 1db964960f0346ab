//! The shape of a mesh decal.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rainshadow_core::error::{Error, Result};

use crate::model::{Model, Submesh, Vertex};

pub const MAX_MESH_TRIANGLES: usize = 2_000_000;

/// Triangles for a mesh decal. The ground is at Y = 0, and whatever lies below it is buried.
/// A decal stretches the mesh's extent in X and Z to its own size. Clones share their data.
#[derive(Clone, Debug)]
pub struct Mesh(pub(crate) Arc<MeshData>);

/// Scaled so that X and Z each span −0.5 to 0.5, and Y by the mean of their two scales.
#[derive(Debug)]
pub struct MeshData {
    /// Position, normal and texture coordinates.
    pub vertices: Vec<[f32; 8]>,
    pub indices: Vec<u32>,
    /// The largest Y.
    pub top: f32,
    /// The extent in X and Z before scaling.
    pub footprint: Vec2,
}

// For the engine's other crates.
#[doc(hidden)]
impl Mesh {
    pub fn from_data(data: MeshData) -> Self {
        Self(data.into())
    }

    pub fn data(&self) -> &Arc<MeshData> {
        &self.0
    }

    /// The model that [`Self::from_model`] would make it from.
    pub fn to_model(&self) -> Model {
        let MeshData { vertices, indices, footprint, .. } = &*self.0;
        let extent = Vec3::new(footprint.x, footprint.element_sum() / 2.0, footprint.y);
        let vertex = |all: &[f32; 8]| Vertex {
            normal: (Vec3::from_slice(&all[3..]) / extent).normalize_or(Vec3::Y),
            uvs: [Vec2::from_slice(&all[6..]), Vec2::ZERO],
            ..Vertex::at(Vec3::from_slice(all) * extent)
        };
        let vertices = Vec::from_iter(vertices.iter().map(vertex));
        let positions = || vertices.iter().map(|vertex| vertex.position);
        let bounds =
            [Vec3::min, Vec3::max].map(|pick| positions().reduce(pick).unwrap_or_default());
        let (material, centre, lods) = Default::default();
        let submesh = Submesh { material, vertices, indices: indices.clone(), centre, lods };
        Model::from_submeshes(vec![submesh], bounds)
    }

    /// A model's normals and texture coordinates are used only if it has them.
    pub fn from_model(model: &Model) -> std::result::Result<Self, String> {
        let (mut vertices, mut indices) = (Vec::<Vertex>::new(), Vec::new());
        for submesh in &model.0.submeshes {
            indices.extend(submesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend(&submesh.vertices);
        }
        let positions = Vec::from_iter(vertices.iter().map(|vertex| vertex.position));
        let normals = Some(Vec::from_iter(vertices.iter().map(|vertex| vertex.normal)))
            .filter(|all| !all.contains(&Vec3::ZERO));
        let uvs = Some(Vec::from_iter(vertices.iter().map(|vertex| vertex.uvs[0])))
            .filter(|all| all.iter().any(|uv| *uv != Vec2::ZERO));
        Self::with_attributes(&positions, normals.as_deref(), uvs.as_deref(), &indices)
    }
}

impl Mesh {
    /// A smooth mesh whose material is projected from above. Three `indices` make a triangle,
    /// anticlockwise from outside.
    pub fn new(positions: &[Vec3], indices: &[u32]) -> Result<Self> {
        Self::with_attributes(positions, None, None, indices)
            .map_err(|e| Error::argument("mesh", e))
    }

    fn with_attributes(
        positions: &[Vec3],
        normals: Option<&[Vec3]>,
        uvs: Option<&[Vec2]>,
        indices: &[u32],
    ) -> std::result::Result<Self, String> {
        if indices.is_empty()
            || !indices.len().is_multiple_of(3)
            || indices.len() > 3 * MAX_MESH_TRIANGLES
        {
            return Err(format!(
                "{} indices do not make 1 to {MAX_MESH_TRIANGLES} triangles",
                indices.len()
            ));
        }
        if let Some(index) = indices.iter().find(|index| **index as usize >= positions.len()) {
            return Err(format!("index {index} is beyond the {} vertices", positions.len()));
        }
        if !positions.iter().all(|position| position.is_finite()) {
            return Err("a position is not finite".into());
        }
        let min = positions.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let max = positions.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
        let footprint = (max - min).xz();
        if footprint.min_element() <= 0.0 || max.y < 0.0 {
            return Err(
                "nothing of it shows from above: it has no area, or lies below Y = 0".into()
            );
        }
        let extent = Vec3::new(footprint.x, footprint.element_sum() / 2.0, footprint.y);
        let centre = min.midpoint(max).with_y(0.0);
        let normals = normals.map_or_else(|| smooth_normals(positions, indices), <[_]>::to_vec);
        let vertex = |(index, position): (usize, &Vec3)| {
            let position = (position - centre) / extent;
            let normal = (normals[index] * extent).normalize_or(Vec3::Y);
            let uv = uvs.map_or(position.xz() + 0.5, |uvs| uvs[index]);
            [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y]
        };
        let vertices = positions.iter().enumerate().map(vertex).collect();
        Ok(Self(Arc::new(MeshData {
            vertices,
            indices: indices.to_vec(),
            top: max.y / extent.y,
            footprint,
        })))
    }
}

fn smooth_normals(positions: &[Vec3], indices: &[u32]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; positions.len()];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        triangle.iter().for_each(|index| normals[*index as usize] += (b - a).cross(c - a));
    }
    normals
}
