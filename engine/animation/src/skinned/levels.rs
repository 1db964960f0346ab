//! Mesh levels for a skinned model, by meshopt's quadric edge collapse with attributes (Hoppe 1999).
//!
//! By its shape alone, a straight arm needs no vertices at its elbow. So the skin weights and the morph
//! targets count as attributes, and a level keeps the vertices where they change.
//!
//! Quadrics measure distances from planes, so a paw or an ear can slide up along its own sides for almost
//! nothing. Each level is therefore measured against the one before, and made again with its lost tips locked.

use std::f32::consts::SQRT_2;

use bytemuck::cast_slice;
use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rainshadow_asset::model::{IndexLevels, Vertex, shared_levels};
use rainshadow_asset::rig::RiggedMesh;
use rainshadow_core::built::BuildKey;

use crate::blend::mix;
use crate::surface::{Surface, SurfaceIndex};

/// The error allowed in the first simplified level, as a share of the model's size. It grows by √2 with each.
const FIRST_ERROR: f32 = 1.0 / 1024.0;
const TRIES: i32 = 17;
/// From this share on, seams may close and small parts may go.
const SEAMLESS_ERROR: f32 = 1.0 / 200.0;
/// A level is kept only if it has at most this share of the triangles of the one before.
const WORTHWHILE: f32 = 0.8;
/// A morph that moves a vertex by this share of the model's size counts as much as another bone would.
const MORPH_UNIT: f32 = 0.1;

/// A vertex is lost if it lies this many times the allowed error from a level's surface.
const LOST: f32 = 2.0;
/// How often a level is made again. A lock that saves one part may move the loss to another.
const RETRIES: usize = 6;
/// A level with more vertices than this is fine enough to keep its tips, and slow to search.
const MOST_PROBES: usize = 4096;

/// Faces are known by their shading more than by their outline.
const NORMAL_WEIGHT: f32 = 0.4;

/// A change of 1 in any of these, over some distance, counts as an error of that distance.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Attributes {
    /// Weights and deltas are too many to list. Their sums, with random signs, change wherever they do.
    /// The squares of the weights count too, as a bent joint is curved even where its weights are linear.
    bones: [Vec3; 2],
    morphs: Vec3,
    normal: Vec3,
    colour: Vec3,
    uv: Vec2,
}

pub(super) struct MeshLevel {
    pub indices: Vec<u32>,
    /// How many it uses.
    pub vertices: u32,
}

pub(super) struct MeshLevels {
    /// In the model's units. The first is 0.
    pub errors: Vec<f32>,
    pub by_mesh: Vec<Vec<MeshLevel>>,
}

fn signs(seed: u32) -> [Vec3; 2] {
    let bits = mix(1, seed.into());
    [0, 3].map(|first| Vec3::from([0, 1, 2].map(|bit| (bits >> (first + bit) & 1) as f32 - 0.5)))
}

fn attributes(mesh: &RiggedMesh, size: f32) -> Vec<Attributes> {
    let is_textured = mesh.material.maps().iter().any(|(map, _)| map.is_some());
    let of = |(vertex, influences): (&Vertex, &rainshadow_asset::rig::Influences)| Attributes {
        bones: [1, 2].map(|power| {
            influences
                .iter()
                .map(|(bone, weight)| signs(bone as u32)[power as usize - 1] * weight.powi(power))
                .sum()
        }),
        morphs: Vec3::ZERO,
        normal: vertex.normal * NORMAL_WEIGHT,
        colour: Vec3::from(
            [0, 1, 2].map(|channel| (f32::from(vertex.colour[channel]) / 65_535.0).sqrt()),
        ),
        uv: vertex.uvs[0] * f32::from(is_textured),
    };
    let mut all = Vec::from_iter(mesh.vertices.iter().zip(&mesh.influences).map(of));
    for delta in &mesh.deltas {
        all[delta.vertex as usize].morphs +=
            delta.position * signs(delta.morph)[0] * (2.0 / (MORPH_UNIT * size));
    }
    all
}

/// Returns the indices and their error. A mesh that would vanish stays as it is.
fn simplify(
    mesh: &RiggedMesh,
    attributes: &[Attributes],
    finer: &[u32],
    allowed: f32,
    size: f32,
) -> (Vec<u32>, f32) {
    const WEIGHTS: [f32; size_of::<Attributes>() / 4] = [1.0; _];
    let vertices = VertexDataAdapter::new(cast_slice(&mesh.vertices), size_of::<Vertex>(), 0)
        .expect("the stride is the vertex's size");
    let mut options = SimplifyOptions::ErrorAbsolute;
    options.set(
        SimplifyOptions::Permissive | SimplifyOptions::Prune,
        allowed >= SEAMLESS_ERROR * size,
    );
    let collapse = |locks: &[bool], options| {
        let mut error = 0.0;
        let indices = meshopt::simplify_with_attributes_and_locks(
            finer,
            &vertices,
            cast_slice(attributes),
            &WEIGHTS,
            size_of::<Attributes>(),
            locks,
            0,
            allowed,
            options,
            Some(&mut error),
        );
        if indices.is_empty() { (finer.into(), 0.0) } else { (indices, error) }
    };
    let mut locks = vec![false; mesh.vertices.len()];
    let mut level = collapse(&locks, options);
    for _ in 0..RETRIES {
        let tips = lost_tips(mesh, [finer, &level.0], LOST * allowed);
        if tips.iter().all(|tip| locks[*tip]) {
            break;
        }
        // A lone vertex would still vanish with its triangles, and pruning heeds no lock.
        let triangle_at = |tip| finer.chunks(3).find(|corners| corners.contains(&(tip as u32)));
        tips.into_iter()
            .filter_map(triangle_at)
            .flatten()
            .for_each(|at| locks[*at as usize] = true);
        level = collapse(&locks, options - SimplifyOptions::Prune);
    }
    level
}

/// Of the `finer` vertices that lie over `reach` from the `coarser` surface, the farthest of each cluster.
fn lost_tips(mesh: &RiggedMesh, [finer, coarser]: [&[u32]; 2], reach: f32) -> Vec<usize> {
    let mut used = Vec::from_iter(finer.iter().map(|index| *index as usize));
    used.sort_unstable();
    used.dedup();
    if used.len() > MOST_PROBES || coarser.is_empty() {
        return Vec::new();
    }
    let positions = mesh.vertices.iter().map(|vertex| vertex.position).collect();
    let surface = Surface { positions, triangles: coarser.as_chunks().0.into() };
    let (index, positions) = (SurfaceIndex::new(&surface), &surface.positions);
    let gap = |at: Vec3| index.nearest(&surface, at).sample(positions).distance(at);
    let gaps = used.into_iter().map(|vertex| (gap(positions[vertex]), vertex));
    let mut lost = Vec::from_iter(gaps.filter(|(gap, _)| *gap > reach));
    lost.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut tips = Vec::<usize>::new();
    for (_, vertex) in lost {
        if tips.iter().all(|tip| positions[*tip].distance(positions[vertex]) > reach) {
            tips.push(vertex);
        }
    }
    tips
}

impl MeshLevels {
    /// It also sorts each mesh's vertices, with their weights and deltas, by the last level to use them.
    pub fn new(meshes: &mut [RiggedMesh]) -> Self {
        let positions =
            || meshes.iter().flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.position);
        let [min, max] =
            [Vec3::min, Vec3::max].map(|pick| positions().reduce(pick).unwrap_or_default());
        let size = (max - min).max_element().max(f32::MIN_POSITIVE);
        let attributes = Vec::from_iter(meshes.iter().map(|mesh| attributes(mesh, size)));
        let key = || {
            let inputs = meshes.iter().zip(&attributes).flat_map(|(mesh, attributes)| {
                [cast_slice(&mesh.vertices), cast_slice(&mesh.indices), cast_slice(attributes)]
            });
            let code = [&include_bytes!("levels.rs")[..], include_bytes!("../surface.rs")];
            BuildKey::of(code.into_iter().chain(inputs))
        };
        let counts = Vec::from_iter(meshes.iter().map(|at| [at.vertices.len(), at.indices.len()]));
        let mut levels = shared_levels(&counts, key, || coarser_levels(meshes, &attributes, size));
        levels.insert(0, (0.0, meshes.iter().map(|mesh| mesh.indices.clone()).collect()));
        let of_mesh = |(at, mesh)| {
            sort_vertices(
                mesh,
                Vec::from_iter(
                    levels
                        .iter_mut()
                        .map(|(_, all): &mut (_, Vec<_>)| std::mem::take(&mut all[at])),
                ),
            )
        };
        let by_mesh = meshes.iter_mut().enumerate().map(of_mesh).collect();
        Self { errors: levels.into_iter().map(|(error, _)| error).collect(), by_mesh }
    }
}

/// All but the full meshes.
fn coarser_levels(meshes: &[RiggedMesh], attributes: &[Vec<Attributes>], size: f32) -> IndexLevels {
    let mut levels = vec![(0.0, Vec::from_iter(meshes.iter().map(|mesh| mesh.indices.clone())))];
    for allowed in (0..TRIES).map(|step| FIRST_ERROR * size * SQRT_2.powi(step)) {
        let (so_far, finer) = &levels[levels.len() - 1];
        let coarser = |at: usize| simplify(&meshes[at], &attributes[at], &finer[at], allowed, size);
        let (coarser, errors): (Vec<_>, Vec<_>) = (0..meshes.len()).map(coarser).unzip();
        let count = |level: &[Vec<u32>]| level.iter().map(Vec::len).sum::<usize>() as f32;
        if count(&coarser) < WORTHWHILE * count(finer) {
            // The errors of successive levels are independent, so their squares add.
            let error = errors.into_iter().fold(allowed / 2.0, f32::max).hypot(*so_far);
            levels.push((error, coarser));
        }
    }
    levels.split_off(1)
}

fn sort_vertices(mesh: &mut RiggedMesh, levels: Vec<Vec<u32>>) -> Vec<MeshLevel> {
    let (mut order, mut places) = (Vec::new(), vec![u32::MAX; mesh.vertices.len()]);
    let renumber = |indices: Vec<u32>| {
        let mut indices = meshopt::optimize_vertex_cache(&indices, places.len());
        for index in &mut indices {
            if places[*index as usize] == u32::MAX {
                places[*index as usize] = order.len() as u32;
                order.push(*index as usize);
            }
            *index = places[*index as usize];
        }
        MeshLevel { indices, vertices: order.len() as u32 }
    };
    let mut levels = Vec::from_iter(levels.into_iter().rev().map(renumber));
    levels.reverse();
    mesh.vertices = order.iter().map(|old| mesh.vertices[*old]).collect();
    mesh.influences = order.iter().map(|old| mesh.influences[*old]).collect();
    mesh.deltas.iter_mut().for_each(|delta| delta.vertex = places[delta.vertex as usize]);
    mesh.deltas.sort_by_key(|delta| (delta.vertex, delta.morph));
    levels
}
