//! Flattening a scene into a model.

use std::collections::HashMap;

use glam::{DMat3, DMat4, Vec3};

use super::{AlphaMode, Model, PbrMaterial, Submesh, Vertex};

/// With each instance counted. They take 64 bytes each.
pub const MAX_VERTICES: usize = 30_000_000;
pub const MAX_TRIANGLES: usize = 2 * MAX_VERTICES;
/// Keeps a submesh's vertices, and its indices with all their levels, within the smallest limit on buffers.
const SUBMESH_VERTICES: usize = 3_000_000;
const SUBMESH_INDICES: usize = 15_000_000;
/// Blended primitives stay apart so that they can be sorted, until there are this many submeshes.
const SORTED_SUBMESHES: usize = 256;

pub struct Triangles {
    pub vertices: Vec<Vertex>,
    pub corners: Vec<[u32; 3]>,
}

#[derive(Default)]
pub struct ModelBuilder {
    submeshes: Vec<Submesh>,
    /// The submesh that each material is adding to.
    open: HashMap<Option<usize>, usize>,
    size: MeshSize,
}

/// A running total, which fails once it is more than a model may have.
#[derive(Default)]
pub struct MeshSize {
    vertices: usize,
    triangles: usize,
}

impl MeshSize {
    pub fn add(&mut self, triangles: &Triangles) -> Result<(), String> {
        self.vertices += triangles.vertices.len();
        self.triangles += triangles.corners.len();
        if self.vertices > MAX_VERTICES || self.triangles > MAX_TRIANGLES {
            return Err(format!(
                "the scene has more than {MAX_VERTICES} vertices or {MAX_TRIANGLES} triangles"
            ));
        }
        Ok(())
    }
}

/// What moves a vertex by `transform`, and −1 if that mirrors it or otherwise 1.
pub fn placement(transform: DMat4) -> (impl Fn(Vertex) -> Vertex, f64) {
    let linear = DMat3::from_mat4(transform);
    let handedness = linear.determinant().signum();
    // The cofactors turn normals, and unlike the inverse they exist for a flattened node.
    let cofactors = DMat3::from_cols(
        linear.y_axis.cross(linear.z_axis),
        linear.z_axis.cross(linear.x_axis),
        linear.x_axis.cross(linear.y_axis),
    );
    let place = move |vertex: Vertex| Vertex {
        position: transform.transform_point3(vertex.position.as_dvec3()).as_vec3(),
        normal: (cofactors * vertex.normal.as_dvec3() * handedness).normalize_or_zero().as_vec3(),
        tangent: (linear * Vec3::from_slice(&vertex.tangent).as_dvec3())
            .normalize_or_zero()
            .as_vec3()
            .extend(vertex.tangent[3] * handedness as f32)
            .into(),
        ..vertex
    };
    (place, handedness)
}

impl ModelBuilder {
    /// `key` is the same for primitives with the same material.
    pub fn add(
        &mut self,
        key: Option<usize>,
        material: &PbrMaterial,
        triangles: &Triangles,
        transform: DMat4,
    ) -> Result<(), String> {
        self.size.add(triangles)?;
        if material.alpha == AlphaMode::Blend && self.submeshes.len() < SORTED_SUBMESHES {
            self.open.remove(&key);
        }
        let (place, handedness) = placement(transform);

        // For each vertex: the submesh that it was last put in, and its index there.
        let mut placed = vec![(usize::MAX, 0); triangles.vertices.len()];
        for [a, b, c] in triangles.corners.iter().copied() {
            let index = self.submesh_with_room(key, material);
            let submesh = &mut self.submeshes[index];
            for corner in
                if handedness < 0.0 { [a, c, b] } else { [a, b, c] }.map(|corner| corner as usize)
            {
                if placed[corner].0 != index {
                    placed[corner] = (index, submesh.vertices.len() as u32);
                    submesh.vertices.push(place(triangles.vertices[corner]));
                }
                submesh.indices.push(placed[corner].1);
            }
        }
        Ok(())
    }

    fn submesh_with_room(&mut self, key: Option<usize>, material: &PbrMaterial) -> usize {
        let has_room = |index: &usize| {
            self.submeshes[*index].vertices.len() < SUBMESH_VERTICES
                && self.submeshes[*index].indices.len() < SUBMESH_INDICES
        };
        self.open.get(&key).copied().filter(has_room).unwrap_or_else(|| {
            self.open.insert(key, self.submeshes.len());
            self.submeshes.push(Submesh {
                material: material.clone(),
                vertices: Vec::new(),
                indices: Vec::new(),
                centre: Vec3::ZERO,
                lods: Default::default(),
            });
            self.submeshes.len() - 1
        })
    }

    pub fn finish(mut self) -> Result<Model, String> {
        if self.submeshes.is_empty() {
            return Err("its scene has no triangles".into());
        }
        let mut bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];
        for submesh in &mut self.submeshes {
            if !submesh
                .vertices
                .iter()
                .all(|vertex| vertex.position.abs().cmplt(Vec3::splat(1e12)).all())
            {
                return Err("a position is not finite, or is beyond 10¹²".into());
            }
            let [min, max] = submesh
                .vertices
                .iter()
                .fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], v| {
                    [min.min(v.position), max.max(v.position)]
                });
            (submesh.centre, bounds) =
                (min.midpoint(max), [bounds[0].min(min), bounds[1].max(max)]);
            weld(submesh);
        }
        Ok(Model::from_submeshes(self.submeshes, bounds))
    }
}

/// Joins equal vertices, as a mesh whose triangles share none cannot be simplified.
fn weld(submesh: &mut Submesh) {
    let (mut index_of, mut vertices) = (HashMap::new(), Vec::new());
    let renumber = |vertex: &Vertex| {
        *index_of.entry(bytemuck::cast::<_, [u32; 16]>(*vertex)).or_insert_with(|| {
            vertices.push(*vertex);
            vertices.len() as u32 - 1
        })
    };
    let renumbered: Vec<_> = submesh.vertices.iter().map(renumber).collect();
    submesh.indices.iter_mut().for_each(|index| *index = renumbered[*index as usize]);
    submesh.vertices = vertices;
}
