//! The pipelines that draw plants, each made when first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rainshadow_asset::model::{AlphaMode, is_leaf};
use rainshadow_gpu::{Binding, Gpu, RenderPipeline, RenderPipelineDesc};
use wgpu::ShaderStages;

use super::impostor;
use crate::error::Result;
use crate::mesh::VERTEX_LAYOUT;
use crate::pass::{view_layout, voxeliser_layout, voxeliser_pipeline};
use crate::{depth, gbuffer};

/// Of an entry in the lists that culling makes.
pub(super) const INSTANCE_BYTES: u64 = 12;
const INSTANCE_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: INSTANCE_BYTES,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![5 => Uint32x3],
};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct PlantPipelineKey {
    pub is_depth: bool,
    pub is_impostor: bool,
    pub is_leaf: bool,
    pub discards: bool,
    pub is_voxels: bool,
}

impl PlantPipelineKey {
    pub fn of_impostor(is_depth: bool) -> Self {
        Self { is_depth, is_impostor: true, ..Self::default() }
    }

    pub fn of_voxels() -> Self {
        Self { is_voxels: true, ..Self::default() }
    }

    /// `fades` says whether the species has an impostor to be dithered into.
    pub fn of_mesh(is_depth: bool, alpha: AlphaMode, is_double_sided: bool, fades: bool) -> Self {
        let discards = alpha != AlphaMode::Opaque || fades && !is_depth;
        Self { is_depth, is_leaf: is_leaf(alpha, is_double_sided), discards, ..Self::default() }
    }
}

/// For `foliage/plant.wgsl`.
pub(super) fn plant_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let bindings = [Binding::Uniform, Binding::Storage, Binding::Storage, Binding::Storage];
    gpu.layout("foliage", ShaderStages::VERTEX | ShaderStages::COMPUTE, &bindings)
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
        let (first, formats, test) = if key.is_depth {
            (depth::layout(gpu), &[][..], depth::caster_test())
        } else {
            (view_layout(gpu), &gbuffer::FORMATS[..], depth::test(true))
        };
        let (desc, second) = if key.is_impostor {
            (
                RenderPipelineDesc {
                    buffers: vec![INSTANCE_LAYOUT],
                    ..RenderPipelineDesc::new("foliage/impostor.wgsl", formats)
                }
                .strip(),
                impostor::layout(gpu),
            )
        } else {
            let mut desc = RenderPipelineDesc {
                buffers: vec![VERTEX_LAYOUT, INSTANCE_LAYOUT],
                ..RenderPipelineDesc::new("foliage/mesh.wgsl", formats)
            };
            desc.primitive.cull_mode = (!key.is_leaf).then_some(wgpu::Face::Back);
            desc.fragment = desc.fragment.filter(|_| key.discards || !key.is_depth);
            (desc, material.clone())
        };
        let defines = [("DEPTH", key.is_depth), ("LEAF", key.is_leaf), ("DISCARD", key.discards)];
        let desc = RenderPipelineDesc { depth: Some(test), ..desc }.defining(&defines);
        Ok(entry.insert(gpu.render_pipeline(
            desc,
            &[Some(&first), Some(&second), None, Some(&plant_layout(gpu))],
        )?))
    }
}
