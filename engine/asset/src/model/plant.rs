//! A plant's model, with a simpler version for the middle distance.

use std::collections::HashMap;

use glam::{Vec3, Vec3Swizzles};

use super::crown::Crown;
use crate::model::{AlphaMode, Model, Submesh};

/// A submesh in at least this many separate pieces is leaves or blades.
const LEAFY_PIECES: usize = 9;
/// The error allowed in the simple version of any other submesh, as a share of the model's size.
const SIMPLE_ERROR: f32 = 0.009;

#[derive(Clone)]
pub struct PlantModel {
    /// The full submeshes, and then a simple one for each. In place of a tangent, each vertex has the
    /// openness of the crown there: over all directions d, the means of T·d and of T, where T is the share of
    /// light that gets in.
    pub both: Model,
    /// What it was made from, for rays and for a plant that is taken out of the ground.
    pub source: Model,
    /// Around the Y axis.
    pub radius: f32,
    /// The least and the greatest Y.
    pub heights: [f32; 2],
    /// Its leaves' normals point out of the crown, and hold for both their sides.
    pub has_crown_normals: bool,
}

impl PlantModel {
    pub fn new(model: &Model, has_crown_normals: bool) -> Self {
        let (submeshes, bounds) = (&model.0.submeshes, model.0.bounds);
        let vertices = submeshes.iter().flat_map(|submesh| &submesh.vertices);
        let radius = vertices.map(|vertex| vertex.position.xz().length()).fold(1e-3, f32::max);
        let error = SIMPLE_ERROR * (bounds[1] - bounds[0]).max_element();
        let full = submeshes
            .iter()
            .map(|submesh| submesh.with_mesh(submesh.vertices.clone(), submesh.indices.clone()));
        let mut submeshes: Vec<_> =
            full.chain(submeshes.iter().map(|submesh| simplify(submesh, error))).collect();
        // Plants emit nothing, so an unlit one would be black.
        for Submesh { material, .. } in &mut submeshes {
            if let Some(lit) = material.relit() {
                *material = lit;
            }
        }
        // Plants are many and unsorted, so what would be blended is cut out.
        for submesh in
            submeshes.iter_mut().filter(|submesh| submesh.material.alpha == AlphaMode::Blend)
        {
            submesh.material.alpha = AlphaMode::Mask(0.5 * submesh.material.colour.w);
        }
        let crown = Crown::new(&submeshes[..submeshes.len() / 2], bounds);
        for vertex in submeshes.iter_mut().flat_map(|submesh| &mut submesh.vertices) {
            vertex.tangent = crown.openness(vertex.position).into();
        }
        let heights = [bounds[0].y, bounds[1].y.max(bounds[0].y + 1e-3)];
        let (both, source) = (Model::from_submeshes(submeshes, bounds), model.clone());
        Self { both, source, radius, heights, has_crown_normals }
    }

    /// The greater of its height and its width.
    pub fn size(&self) -> f32 {
        (self.heights[1] - self.heights[0]).max(2.0 * self.radius)
    }

    pub fn has_leaves(&self) -> bool {
        self.both
            .0
            .submeshes
            .iter()
            .any(|submesh| is_leaf(submesh.material.alpha, submesh.material.is_double_sided))
    }
}

pub fn is_leaf(alpha: AlphaMode, is_double_sided: bool) -> bool {
    alpha != AlphaMode::Opaque || is_double_sided
}

fn simplify(submesh: &Submesh, error: f32) -> Submesh {
    let pieces = pieces(submesh);
    if is_leaf(submesh.material.alpha, submesh.material.is_double_sided)
        && pieces.len() >= LEAFY_PIECES
    {
        return thin(submesh, &pieces);
    }
    // Twigs may vanish, as leaves hide them.
    let lod = submesh.collapsed().into_iter().rfind(|lod| lod.error <= error);
    submesh.with_mesh(
        submesh.vertices.clone(),
        lod.map_or_else(|| submesh.indices.clone(), |lod| lod.indices),
    )
}

/// The indices of each set of triangles that share vertices.
fn pieces(submesh: &Submesh) -> Vec<Vec<u32>> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents = Vec::from_iter(0..submesh.vertices.len() as u32);
    for triangle in submesh.indices.chunks(3) {
        for corner in &triangle[1..] {
            let joined = root(&mut parents, *corner);
            parents[joined as usize] = root(&mut parents, triangle[0]);
        }
    }
    let (mut pieces, mut numbers) = (Vec::<Vec<u32>>::new(), HashMap::new());
    for triangle in submesh.indices.chunks(3) {
        let number = *numbers.entry(root(&mut parents, triangle[0])).or_insert(pieces.len());
        pieces.resize(pieces.len().max(number + 1), Vec::new());
        pieces[number].extend(triangle);
    }
    pieces
}

/// A piece's centre, the way along it, and its width as a share of its length.
fn measure(submesh: &Submesh, piece: &[u32]) -> (Vec3, Vec3, f32) {
    let positions = || piece.iter().map(|index| submesh.vertices[*index as usize].position);
    let centre = positions().sum::<Vec3>() / piece.len() as f32;
    let offsets = || positions().map(|position| position - centre);
    let along = offsets().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    let axis = along.normalize_or(Vec3::Y);
    let width = offsets().map(|offset| offset.reject_from(axis).length()).fold(0.0, f32::max);
    (centre, axis, width / along.length())
}

/// Drops some leaves and enlarges the rest, so that the crown stays as dense (Cook et al. 2007).
fn thin(submesh: &Submesh, pieces: &[Vec<u32>]) -> Submesh {
    // A blade grows only wider, so that the plant keeps its height.
    let are_blades = measure(submesh, &pieces[0]).2 < 0.3;
    let (stride, [lengthwise, across]) = if are_blades { (3, [1.0, 2.0]) } else { (2, [1.3; 2]) };
    let (mut vertices, kept) = (submesh.vertices.clone(), pieces.iter().step_by(stride));
    for piece in kept.clone() {
        let (centre, axis, _) = measure(submesh, piece);
        for index in piece.iter().map(|index| *index as usize) {
            let offset = submesh.vertices[index].position - centre;
            vertices[index].position =
                centre + offset.project_onto(axis) * lengthwise + offset.reject_from(axis) * across;
        }
    }
    submesh.with_mesh(vertices, kept.flatten().copied().collect())
}
