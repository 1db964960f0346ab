//! A plant's model, with a simpler version for the middle distance.

use std::collections::HashMap;

use glam::{Vec3, Vec3Swizzles};

use crate::objects::{Alpha, Model, ModelData, Part};

/// A part in at least this many separate pieces is leaves or blades.
const LEAFY_PIECES: usize = 9;
/// The error allowed in the simple version of any other part, as a share of the model's size.
const SIMPLE_ERROR: f32 = 0.009;

#[derive(Clone)]
pub struct PlantModel {
    /// The full parts, and then a simple one for each.
    pub both: Model,
    /// Around the Y axis.
    pub radius: f32,
    /// The least and the greatest Y.
    pub heights: [f32; 2],
    /// Its leaves' normals point out of the crown, and hold for both their sides.
    pub has_crown_normals: bool,
}

impl PlantModel {
    pub(crate) fn new(model: &Model, has_crown_normals: bool) -> Self {
        let (parts, bounds) = (&model.0.parts, model.0.bounds);
        let vertices = parts.iter().flat_map(|part| &part.vertices);
        let radius = vertices.map(|vertex| vertex.position.xz().length()).fold(1e-3, f32::max);
        let error = SIMPLE_ERROR * (bounds[1] - bounds[0]).max_element();
        let full =
            parts.iter().map(|part| part.with_mesh(part.vertices.clone(), part.indices.clone()));
        let mut parts: Vec<_> =
            full.chain(parts.iter().map(|part| simplify(part, error))).collect();
        // Plants are many and unsorted, so what would be blended is cut out.
        for part in parts.iter_mut().filter(|part| part.finish.alpha == Alpha::Blend) {
            part.finish.alpha = Alpha::Mask(0.5 * part.finish.colour.w);
        }
        let heights = [bounds[0].y, bounds[1].y.max(bounds[0].y + 1e-3)];
        Self { both: Model(ModelData { parts, bounds }.into()), radius, heights, has_crown_normals }
    }

    /// The greater of its height and its width.
    pub fn size(&self) -> f32 {
        (self.heights[1] - self.heights[0]).max(2.0 * self.radius)
    }

    pub(crate) fn has_leaves(&self) -> bool {
        self.both.0.parts.iter().any(|part| is_leaf(part.finish.alpha, part.finish.is_double_sided))
    }
}

pub fn is_leaf(alpha: Alpha, is_double_sided: bool) -> bool {
    alpha != Alpha::Opaque || is_double_sided
}

fn simplify(part: &Part, error: f32) -> Part {
    let pieces = pieces(part);
    if is_leaf(part.finish.alpha, part.finish.is_double_sided) && pieces.len() >= LEAFY_PIECES {
        return thin(part, &pieces);
    }
    // Twigs may vanish, as leaves hide them.
    let lod = part.collapsed().into_iter().rfind(|lod| lod.error <= error);
    part.with_mesh(
        part.vertices.clone(),
        lod.map_or_else(|| part.indices.clone(), |lod| lod.indices),
    )
}

/// The indices of each set of triangles that share vertices.
fn pieces(part: &Part) -> Vec<Vec<u32>> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents = Vec::from_iter(0..part.vertices.len() as u32);
    for triangle in part.indices.chunks(3) {
        for corner in &triangle[1..] {
            let joined = root(&mut parents, *corner);
            parents[joined as usize] = root(&mut parents, triangle[0]);
        }
    }
    let (mut pieces, mut numbers) = (Vec::<Vec<u32>>::new(), HashMap::new());
    for triangle in part.indices.chunks(3) {
        let number = *numbers.entry(root(&mut parents, triangle[0])).or_insert(pieces.len());
        pieces.resize(pieces.len().max(number + 1), Vec::new());
        pieces[number].extend(triangle);
    }
    pieces
}

/// A piece's centre, the way along it, and its width as a share of its length.
fn measure(part: &Part, piece: &[u32]) -> (Vec3, Vec3, f32) {
    let positions = || piece.iter().map(|index| part.vertices[*index as usize].position);
    let centre = positions().sum::<Vec3>() / piece.len() as f32;
    let offsets = || positions().map(|position| position - centre);
    let along = offsets().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    let axis = along.normalize_or(Vec3::Y);
    let width = offsets().map(|offset| offset.reject_from(axis).length()).fold(0.0, f32::max);
    (centre, axis, width / along.length())
}

/// Drops some leaves and enlarges the rest, so that the crown stays as dense (Cook et al. 2007).
fn thin(part: &Part, pieces: &[Vec<u32>]) -> Part {
    // A blade grows only wider, so that the plant keeps its height.
    let are_blades = measure(part, &pieces[0]).2 < 0.3;
    let (stride, [lengthwise, across]) = if are_blades { (3, [1.0, 2.0]) } else { (2, [1.3; 2]) };
    let (mut vertices, kept) = (part.vertices.clone(), pieces.iter().step_by(stride));
    for piece in kept.clone() {
        let (centre, axis, _) = measure(part, piece);
        for index in piece.iter().map(|index| *index as usize) {
            let offset = part.vertices[index].position - centre;
            vertices[index].position =
                centre + offset.project_onto(axis) * lengthwise + offset.reject_from(axis) * across;
        }
    }
    part.with_mesh(vertices, kept.flatten().copied().collect())
}
