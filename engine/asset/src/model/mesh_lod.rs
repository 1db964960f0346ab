//! A submesh's levels of detail (LODs), by meshopt's quadric edge collapse.

use meshopt::{SimplifyOptions, VertexDataAdapter};
use rainshadow_core::built::BuildKey;

use super::{AlphaMode, MeshLod, Submesh, Vertex, shared_levels};

/// The error allowed in the first simplified level, and in the last, as shares of a model's size.
const FIRST_ERROR: f32 = 0.0005;
const LAST_ERROR: f32 = 0.2;
/// A level is kept only if it has at most this share of the triangles of the one before.
const WORTHWHILE: f32 = 0.7;
/// The share of its area that a surface may lose just by being smoothed.
const HARMLESS_LOSS: f32 = 0.15;

impl Submesh {
    /// Ever coarser versions, on the same vertices. They are made when first asked for.
    pub fn lods(&self) -> &[MeshLod] {
        self.lods.get_or_init(|| self.shared("mesh levels", Self::simplify))
    }

    /// Levels made by collapsing edges, however much of the surface that removes.
    pub fn collapsed(&self) -> Vec<MeshLod> {
        self.shared("collapsed mesh levels", Self::collapse)
    }

    fn shared(&self, what: &str, make: fn(&Self) -> Vec<MeshLod>) -> Vec<MeshLod> {
        let key = || {
            BuildKey::of([
                what.as_bytes(),
                include_bytes!("mesh_lod.rs"),
                bytemuck::cast_slice(&self.vertices),
                bytemuck::cast_slice(&self.indices),
                &[u8::from(self.material.alpha == AlphaMode::Opaque)],
            ])
        };
        let make = || make(self).into_iter().map(|lod| (lod.error, vec![lod.indices])).collect();
        let levels = shared_levels(&[[self.vertices.len(), self.indices.len()]], key, make);
        let lod = |(error, mut meshes): (_, Vec<_>)| MeshLod { error, indices: meshes.remove(0) };
        levels.into_iter().map(lod).filter(|lod| !lod.indices.is_empty()).collect()
    }

    fn simplify(&self) -> Vec<MeshLod> {
        // Planks, slats and leaves each vanish within a small error, but all together they show.
        let (whole, size) = (self.area(&self.indices), meshopt::simplify_scale(&self.adapter()));
        let lost = |indices: &[u32]| 1.0 - self.area(indices) / whole;
        let mut lods = self.collapse();
        let kept = lods.iter().take_while(|lod| lost(&lod.indices) <= HARMLESS_LOSS).count();
        lods.truncate(kept);
        // Clustering joins them into one surface instead. It would garble a cut-out.
        for allowed in
            errors().filter(|error| *error > 0.01 && self.material.alpha == AlphaMode::Opaque)
        {
            let (finer, least) =
                lods.last().map_or((&self.indices, 0.0), |lod| (&lod.indices, lod.error));
            let indices =
                meshopt::simplify_sloppy(&self.indices, &self.adapter(), 0, allowed, None);
            if allowed * size > least && is_worthwhile(&indices, finer) && lost(&indices) < 0.5 {
                lods.push(MeshLod { error: allowed * size, indices });
            }
        }
        lods
    }

    fn collapse(&self) -> Vec<MeshLod> {
        let (vertices, mut lods) = (self.adapter(), Vec::<MeshLod>::new());
        let size = meshopt::simplify_scale(&vertices);
        for allowed in errors() {
            let (finer, error_so_far) =
                lods.last().map_or((&self.indices, 0.0), |lod| (&lod.indices, lod.error));
            // From far enough, seams in normals and texture no longer matter.
            let options =
                if allowed > 0.01 { SimplifyOptions::Permissive } else { SimplifyOptions::None };
            let mut error = 0.0;
            let indices =
                meshopt::simplify(finer, &vertices, 0, allowed, options, Some(&mut error));
            if is_worthwhile(&indices, finer) {
                // Even a level that keeps the shape loses what the lost vertices held.
                lods.push(MeshLod {
                    error: error_so_far + error.max(allowed / 2.0) * size,
                    indices,
                });
            }
        }
        lods
    }

    pub(super) fn area(&self, indices: &[u32]) -> f32 {
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position.as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        indices.as_chunks().0.iter().map(area).sum::<f64>() as f32
    }

    fn adapter(&self) -> VertexDataAdapter<'_> {
        VertexDataAdapter::new(bytemuck::cast_slice(&self.vertices), size_of::<Vertex>(), 0)
            .expect("the stride is the vertex's size")
    }
}

fn errors() -> impl Iterator<Item = f32> {
    std::iter::successors(Some(FIRST_ERROR), |error| {
        Some(error * 2.0).filter(|error| *error <= LAST_ERROR)
    })
}

fn is_worthwhile(indices: &[u32], finer: &[u32]) -> bool {
    !indices.is_empty() && indices.len() as f32 <= WORTHWHILE * finer.len() as f32
}
