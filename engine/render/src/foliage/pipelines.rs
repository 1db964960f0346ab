//! The pipelines that draw plants, each made when first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rainshadow_asset::model::{AlphaMode, PbrMaterial, is_leaf};
use rainshadow_gpu::{Binding, Gpu, RenderPipeline, RenderPipelineDesc};
use wgpu::ShaderStages;

use super::impostor;
use super::strips::STRIP_LAYOUT;
use crate::depth::CasterTarget;
use crate::error::Result;
use crate::mesh::VERTEX_LAYOUT;
use crate::pass::{view_layout, voxeliser_layout, voxeliser_pipeline};
use crate::{depth, gbuffer};

/// The lists that culling makes are counted in these.
pub(super) const LIST_UNIT_BYTES: u64 = 16;
/// The units of an entry there.
pub(super) const MESH_UNITS: u32 = 4;
pub(super) const BLADE_UNITS: u32 = 2;
pub(super) const IMPOSTOR_UNITS: u32 = 1;
/// For `foliage/instance.wgsl`.
const INSTANCE_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: MESH_UNITS as u64 * LIST_UNIT_BYTES,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![5 => Float32x4, 6 => Snorm16x4, 7 => Snorm16x4, 8 => Snorm16x4, 9 => Snorm16x4, 10 => Unorm16x4, 11 => Snorm16x4],
};
/// Those of `foliage/plant.wgsl`, and then the lists.
pub(super) const PLANT_BINDINGS: [Binding; 5] =
    [Binding::Uniform, Binding::Storage, Binding::Storage, Binding::Storage, Binding::Storage];

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct PlantPipelineKey {
    /// The depth map that it draws into, in place of the G-buffer.
    pub map: Option<CasterTarget>,
    pub is_impostor: bool,
    pub has_relief: bool,
    pub is_grass: bool,
    pub is_leaf: bool,
    pub discards: bool,
    /// Besides its colour's.
    pub has_maps: bool,
    pub is_voxels: bool,
}

impl PlantPipelineKey {
    pub fn of_impostor(map: Option<CasterTarget>, has_relief: bool) -> Self {
        Self { map, is_impostor: true, has_relief, ..Self::default() }
    }

    pub fn of_grass() -> Self {
        Self { is_grass: true, ..Self::default() }
    }

    pub fn of_voxels() -> Self {
        Self { is_voxels: true, ..Self::default() }
    }

    /// `fades` says whether the species has an impostor to be dithered into.
    pub fn of_mesh(map: Option<CasterTarget>, material: &PbrMaterial, fades: bool) -> Self {
        let other_maps = [&material.metal_rough_map, &material.normal_map, &material.occlusion_map];
        Self {
            map,
            is_leaf: is_leaf(material.alpha, material.is_double_sided),
            discards: material.alpha != AlphaMode::Opaque || fades && map.is_none(),
            has_maps: map.is_none() && other_maps.iter().any(|other| other.is_some()),
            ..Self::default()
        }
    }
}

pub(super) fn plant_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout("foliage", ShaderStages::VERTEX, &PLANT_BINDINGS)
}

#[derive(Default)]
pub(super) struct PlantPipelines(HashMap<PlantPipelineKey, RenderPipeline>);

impl PlantPipelines {
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        material: &wgpu::BindGroupLayout,
        key: PlantPipelineKey,
    ) -> Result<&RenderPipeline> {
        let entry = match self.0.entry(key) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        if key.is_voxels {
            let desc =
                voxeliser_pipeline("gi/voxelise_plants.wgsl", &[VERTEX_LAYOUT, INSTANCE_LAYOUT]);
            let groups =
                [Some(&voxeliser_layout(gpu)), Some(material), None, Some(&plant_layout(gpu))];
            return Ok(entry.insert(gpu.render_pipeline(desc, &groups)?));
        }
        let is_depth = key.map.is_some();
        let (first, formats) = if is_depth {
            (depth::layout(gpu), &[][..])
        } else {
            (view_layout(gpu), &gbuffer::FORMATS[..])
        };
        let strips = |file| RenderPipelineDesc {
            buffers: vec![STRIP_LAYOUT],
            ..RenderPipelineDesc::new(file, formats)
        };
        let (desc, second) = if key.is_grass {
            (strips("foliage/grass.wgsl"), None)
        } else if key.is_impostor {
            (strips("foliage/impostor.wgsl"), Some(impostor::layout(gpu)))
        } else {
            let mut desc = RenderPipelineDesc {
                buffers: vec![VERTEX_LAYOUT, INSTANCE_LAYOUT],
                ..RenderPipelineDesc::new("foliage/mesh.wgsl", formats)
            };
            desc.primitive.cull_mode = (!key.is_leaf).then_some(wgpu::Face::Back);
            desc.fragment = desc.fragment.filter(|_| key.discards || !is_depth);
            (desc, Some(material.clone()))
        };
        let defines = [
            ("DEPTH", is_depth),
            ("LEAF", key.is_leaf),
            ("DISCARD", key.discards),
            ("MAPS", key.has_maps),
            ("RELIEF", key.has_relief),
        ];
        let desc = match key.map {
            Some(target) => target.adapt(gpu, desc),
            None => RenderPipelineDesc { depth: Some(depth::test(true)), ..desc },
        };
        let desc = desc.defining(&defines);
        Ok(entry.insert(gpu.render_pipeline(
            desc,
            &[Some(&first), second.as_ref(), None, Some(&plant_layout(gpu))],
        )?))
    }
}
