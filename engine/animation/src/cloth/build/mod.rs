//! The slow part of making a garment: its simulation meshes, and the model that they drive.

mod cache;
mod geodesic;
mod level;
mod remesh;
mod source;
mod transfer;
mod weld;

use bytemuck::cast_slice;
use glam::{Mat3A, Vec3A};
use rainshadow_asset::model::{Model, Submesh};
use rainshadow_asset::rig::{Influences, Rig, RiggedMesh};
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};
use rainshadow_core::fs::cache_folder;

use super::body::plain_skeleton;
use crate::skinned;
use crate::surface::SurfacePoint;
pub use level::ClothLevel;
pub use source::GarmentSource;
use source::MAX_PARTICLES;
pub use weld::colour_of;

pub struct BuiltGarment {
    /// The finest first.
    pub levels: Vec<ClothLevel>,
    /// Its bones are the particles of the finest level.
    pub model: Model,
    /// The inverse of each of those particles' frames, as they were designed.
    pub unframes: Vec<Mat3A>,
}

impl BuiltGarment {
    /// `shown` are the source's submeshes, perhaps in other colours.
    pub fn new(source: &GarmentSource, shown: &[Submesh]) -> Parsed<Self> {
        profiling::function_scope!();
        let (levels, bindings) = read_levels(&cached_levels(source)?, source)?;
        let meshes = shown.iter().zip(bindings).map(|(submesh, points)| RiggedMesh {
            material: submesh.material.clone(),
            vertices: submesh.vertices.clone(),
            indices: submesh.indices.clone(),
            influences: (points.iter())
                .map(|point| Influences::new(point.iter().map(|(at, weight)| (at as u16, weight))))
                .collect(),
            deltas: Vec::new(),
        });
        let ClothLevel { surface, stencils, .. } = &levels[0];
        let count = surface.positions.len();
        let rig =
            Rig { skeleton: plain_skeleton(count), clips: Vec::new(), meshes: meshes.collect() };
        let unframes = (0..count)
            .map(|particle| stencils.frame(particle, |at| Vec3A::from(surface.positions[at])))
            .map(|frame| frame.transpose())
            .collect();
        Ok(Self { model: skinned::build(rig), unframes, levels })
    }
}

fn cached_levels(source: &GarmentSource) -> Parsed<Vec<u8>> {
    let GarmentSource { mesh, recipe, welded, transfer } = source;
    let mut inputs: Vec<&[u8]> = vec![recipe.path().as_os_str().as_encoded_bytes()];
    inputs
        .extend(mesh.data().submeshes.iter().map(|submesh| cast_slice::<_, u8>(&submesh.vertices)));
    if let Some(transfer) = transfer {
        inputs.extend(transfer.inputs());
    }
    let name = cache::hash(&inputs);
    inputs.extend([
        recipe.text().as_bytes(),
        cast_slice(&welded.surface.positions),
        cast_slice(&welded.surface.triangles),
        transfer.as_ref().map_or(&[], |transfer| cast_slice(&transfer.heirs)),
    ]);
    // The recipe's path is only in the name, as it differs between machines.
    let (folder, inputs) = (cache_folder().join("garments"), &inputs[1..]);
    let is_sound = |bytes: &[u8]| read_levels(bytes, source).is_ok();
    cache::cached(&folder, name, inputs, is_sound, || build_levels(source))
}

/// What [`build_levels`] wrote, perhaps on another machine.
fn read_levels(
    bytes: &[u8],
    source: &GarmentSource,
) -> Parsed<(Vec<ClothLevel>, Vec<Vec<SurfacePoint>>)> {
    let mut from = Reader(bytes);
    let levels = from.each(ClothLevel::read)?;
    let bindings = from.each(Reader::list::<SurfacePoint>)?;
    let finest = levels.first().ok_or("it has no level")?;
    let vertices = source.mesh.data().submeshes.iter().map(|submesh| submesh.vertices.len());
    let is_sound = levels.len() == source.recipe.spacings.len().max(1)
        && levels.iter().enumerate().all(|(at, level)| level.follows((at > 0).then_some(finest)))
        && bindings.iter().map(Vec::len).eq(vertices)
        && bindings.iter().all(|points| finest.holds(points));
    if is_sound { Ok((levels, bindings)) } else { Err(STRAY_INDEX.into()) }
}

/// The levels, and where each submesh's vertices lie on the finest.
fn build_levels(source: &GarmentSource) -> Parsed<Vec<u8>> {
    let welded = &source.welded.surface;
    let mut levels = Vec::new();
    for (spacing, _) in &source.recipe.spacings {
        let surface =
            remesh::remesh(welded, *spacing, 4 * welded.positions.len() + 64 * MAX_PARTICLES)
                .filter(|made| {
                    made.positions.len() <= 2 * MAX_PARTICLES && !made.triangles.is_empty()
                })
                .ok_or_else(|| format!("its mesh cannot be remeshed at a spacing of {spacing}"))?;
        levels.push(ClothLevel::new(surface, source, levels.first()));
    }
    if levels.is_empty() {
        levels.push(ClothLevel::new(welded.clone(), source, None));
    }
    let mut to = Writer::default();
    to.each(&levels, |to, level| level.write(to));
    to.each(&source.mesh.data().submeshes, |to, submesh| {
        let positions = Vec::from_iter(submesh.vertices.iter().map(|vertex| vertex.position));
        to.list(&level::bind(&positions, &levels[0].surface));
    });
    Ok(to.0)
}
