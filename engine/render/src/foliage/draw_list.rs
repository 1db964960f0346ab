//! The indirect draw calls of plants in one pass, whose instance counts the GPU's culling fills in.

use std::sync::Arc;

use glam::{DMat4, DVec3, Vec2, Vec4};
use rainshadow_core::geometry::Frustum;
use rainshadow_gpu::Gpu;

use super::cpu_culling::BlockCuller;
use super::gpu_culling::{GpuCulling, PlantDrawCall, SpeciesBatch};
use super::grass::BLADE_VERTICES;
use super::lod::{ImpostorSize, fixed_distance};
use super::pipelines::{
    BLADE_UNITS, IMPOSTOR_UNITS, LIST_UNIT_BYTES, MESH_UNITS, PlantPipelineKey,
};
use super::strips::batch_indices;
use super::{Foliage, ShadowTarget, bounding_cylinder, has_crown, impostor_key, largest_size};
use crate::depth::SwayZone;
use crate::error::Result;
use crate::frame_data::{Mobility, Viewpoint};
use crate::mesh::GpuSubmesh;

/// What the smallest limit on a storage buffer allows in a frame's lists.
const MAX_LIST_UNITS: u64 = (112 << 20) / LIST_UNIT_BYTES;
/// A plant's own LOD distances lie within this factor of its species'.
const LOD_DISTANCE_SPREAD: f64 = 1.3;

enum PlantGeometry {
    Mesh(Arc<GpuSubmesh>),
    Impostor(wgpu::BindGroup),
    Blades,
}

pub(crate) struct PlantDraw {
    pipeline: wgpu::RenderPipeline,
    geometry: PlantGeometry,
    level: usize,
    call: u32,
    list: u32,
}

/// The draw calls of one pass.
#[derive(Default)]
pub(crate) struct PlantDrawList {
    /// And grass.
    pub meshes: Vec<PlantDraw>,
    pub impostors: Vec<PlantDraw>,
    pub considered: u64,
}

impl Foliage {
    /// Lists what a projection may see: the camera's, or a light's.
    pub fn select(
        &mut self,
        gpu: &Gpu,
        viewpoint: &Viewpoint,
        clip_from_relative: DMat4,
        shadow: Option<ShadowTarget>,
    ) -> Result<PlantDrawList> {
        profiling::function_scope!();
        let (frustum, camera, fixed) = (
            Frustum::new(clip_from_relative),
            viewpoint.camera.position,
            fixed_distance(viewpoint),
        );
        let (species_set, mut list) = (self.species_set.clone(), PlantDrawList::default());
        for (index, species) in species_set.species.iter().enumerate() {
            let (look, reach) = (species.look, self.species_lods[index].reach);
            let [least, largest] = species.scale.map(f64::from);
            let size = largest_size(species);
            if shadow.is_some_and(|shadow| !look.casts_shadow || size < 1.5 * shadow.texel) {
                continue;
            }
            if shadow.is_some_and(|shadow| shadow.is_canopy()) && !has_crown(species) {
                continue;
            }
            let is_moving = shadow.is_some_and(|shadow| shadow.mobility == Mobility::Moving);
            let zone = shadow.and_then(|shadow| shadow.sway).filter(|_| look.sway > 0.0);
            if is_moving && zone.is_none() {
                continue;
            }
            let farthest =
                zone.filter(|_| is_moving).map(|zone| zone.centre.distance(camera) + zone.radius);
            let lod_distances = self.species_lods[index].lod_distances(species, viewpoint, shadow);
            let blades =
                self.species_lods[index].blades(species, viewpoint).filter(|_| shadow.is_none());
            let culler = BlockCuller {
                frustum: &frustum,
                camera,
                fixed,
                reach: farthest.map_or(reach, |farthest| farthest.min(reach)),
                size,
                earliest: lod_distances.map(|distance| distance * least / LOD_DISTANCE_SPREAD),
                latest: lod_distances.map(|distance| distance * largest * LOD_DISTANCE_SPREAD),
                blades,
            };
            let (first_block, batch) = (self.culling.blocks.len(), self.culling.batches.len());
            let room = culler.list(self.cells.of(index), batch as u32, &mut self.culling.blocks);
            let listed = self.culling.blocks[first_block..].iter();
            list.considered += listed.map(|block| u64::from(block.count)).sum::<u64>();
            let units = if blades.is_some() {
                [BLADE_UNITS; 4]
            } else {
                [MESH_UNITS, MESH_UNITS, IMPOSTOR_UNITS, IMPOSTOR_UNITS]
            };
            let room: [u64; 4] =
                std::array::from_fn(|level| u64::from(room[level]) * u64::from(units[level]));
            if room == [0; 4]
                || u64::from(self.culling.listed) + room.iter().sum::<u64>() > MAX_LIST_UNITS
            {
                self.culling.blocks.truncate(first_block);
                continue;
            }
            let (impostor, pixel) =
                (self.species_lods[index].impostor, viewpoint.shown_pixel_size() as f32);
            let has_late_impostors = impostor.is_some() && shadow.is_none();
            if has_late_impostors {
                self.culling.late_blocks = self.culling.blocks.len() as u32;
            }
            let batch = SpeciesBatch {
                planes: frustum.planes(),
                sway_zone: zone.map_or(Vec4::ZERO, |SwayZone { centre, radius }| {
                    (centre - camera).extend(if is_moving { radius } else { -radius }).as_vec4()
                }),
                tint: look.tint,
                sway: if shadow.is_none() || is_moving { look.sway } else { 0.0 },
                cylinder: bounding_cylinder(species),
                reach: reach as f32,
                has_crown_normals: species.model.has_crown_normals.into(),
                lod_distances: DVec3::from(lod_distances).as_vec3(),
                blades: blades.map_or(Vec4::ZERO, |blades| blades.for_gpu()),
                pixel: shadow
                    .map_or(if fixed.is_some() { Vec2::Y } else { Vec2::X } * pixel, |shadow| {
                        Vec2::Y * shadow.texel as f32
                    }),
                ground_colour: if shadow.is_some() { 0.0 } else { look.ground_colour },
                impostor_side: impostor.map_or(0.0, |size| size.side as f32),
                has_late_impostors: has_late_impostors.into(),
                // Tinted, a grey stone looks painted.
                hue_spread: if species.model.has_leaves() || look.is_grass { 1.0 } else { 0.2 },
                // Small plants change one by one, unseen, and so keep the early depth test.
                fade: if impostor.is_some() { 0.14 } else { 1e-9 },
                ..SpeciesBatch::default()
            };
            self.add_draws(gpu, index, batch, room, shadow, &mut list)?;
        }
        // Finer levels are nearer, and hide more.
        list.meshes.sort_by_key(|draw| draw.level);
        list.impostors.sort_by_key(|draw| draw.level);
        Ok(list)
    }

    /// `room` is the most units that each level may list.
    fn add_draws(
        &mut self,
        gpu: &Gpu,
        index: usize,
        mut batch: SpeciesBatch,
        room: [u64; 4],
        shadow: Option<ShadowTarget>,
        list: &mut PlantDrawList,
    ) -> Result<()> {
        let (species, impostor) =
            (&self.species_set.species[index], self.species_lods[index].impostor);
        let map = shadow.and_then(|shadow| shadow.map);
        let is_voxels = shadow.is_some() && map.is_none();
        let is_grass = batch.blades.x > 0.0;
        let submeshes = self.models.submeshes(gpu, &species.model.both)?.to_vec();
        batch.submeshes = submeshes.len() as u32 / 2;
        for (level, room) in room.into_iter().enumerate().filter(|(_, room)| *room > 0) {
            let first = self.culling.listed;
            (batch.lists[level], batch.draws[level]) = (first, self.culling.calls.len() as u32);
            self.culling.listed += room as u32;
            let mut add =
                |key, geometry, strip_vertices, draws: &mut Vec<PlantDraw>| -> Result<()> {
                    let indices = match &geometry {
                        PlantGeometry::Mesh(submesh) => {
                            submesh.bound_indices(&submesh.lods[0].indices)
                        }
                        _ => batch_indices(strip_vertices),
                    };
                    let pipeline = self.pipelines.prepare(gpu, self.models.layout(), key)?.get();
                    let call = self.culling.calls.len() as u32;
                    draws.push(PlantDraw { pipeline, geometry, level, call, list: first });
                    self.culling.calls.push(PlantDrawCall {
                        indices: indices.len() as u32,
                        first_index: indices.start,
                        list: first,
                        strip_vertices,
                        ..PlantDrawCall::default()
                    });
                    Ok(())
                };
            if is_grass {
                let (key, vertices) = (PlantPipelineKey::of_grass(), BLADE_VERTICES[level]);
                add(key, PlantGeometry::Blades, vertices, &mut list.meshes)?;
            } else if let (Some(ImpostorSize { side, .. }), 2..) = (impostor, level) {
                let group = self.impostors[&impostor_key(species, side)].group.clone();
                let key = PlantPipelineKey::of_impostor(map, level == 2);
                add(key, PlantGeometry::Impostor(group), 4, &mut list.impostors)?;
            } else {
                let all = submeshes.iter().zip(&species.model.both.data().submeshes);
                let count = submeshes.len() / 2;
                for (submesh, source) in all.skip(level * count).take(count) {
                    let key = if is_voxels {
                        PlantPipelineKey::of_voxels()
                    } else {
                        PlantPipelineKey::of_mesh(map, &source.material, impostor.is_some())
                    };
                    add(key, PlantGeometry::Mesh(submesh.clone()), 0, &mut list.meshes)?;
                }
            }
        }
        self.culling.batches.push(batch);
        Ok(())
    }

    /// It binds groups 1 and 3.
    pub fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        draws: impl Iterator<Item = &'a PlantDraw>,
    ) {
        let GpuCulling { group, lists, call_buffer, strip_indices, .. } = &self.culling;
        for PlantDraw { pipeline, geometry, call, list, .. } in draws {
            pass.set_pipeline(pipeline);
            if let PlantGeometry::Blades = geometry {
                // Grass has no group 1. Vulkan then wants the later groups bound again, and wgpu 30
                // does not do that by itself.
                pass.set_bind_group(3, None, &[]);
            }
            pass.set_bind_group(3, group.as_ref(), &[]);
            let call = u64::from(*call) * size_of::<PlantDrawCall>() as u64;
            if let PlantGeometry::Impostor(group) = geometry {
                pass.set_bind_group(1, group, &[]);
            }
            if let PlantGeometry::Mesh(submesh) = geometry {
                submesh.bind(pass);
                pass.set_vertex_buffer(1, lists.buffer.slice(u64::from(*list) * LIST_UNIT_BYTES..));
            } else {
                let strips = call + std::mem::offset_of!(PlantDrawCall, strips) as u64;
                pass.set_index_buffer(strip_indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.set_vertex_buffer(0, call_buffer.buffer.slice(strips..));
            }
            pass.draw_indexed_indirect(&call_buffer.buffer, call);
        }
    }
}
