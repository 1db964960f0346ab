//! The pipelines that draw plants, each made when first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wgpu::ShaderStages;

use super::impostor;
use crate::error::Result;
use crate::gpu::{Gpu, RenderPipeline, RenderSpec, Slot};
use crate::objects::VERTEX_LAYOUT;
use crate::view::View;
use crate::{depth, gbuffer};

/// Of an entry in the lists that culling makes.
pub(super) const LISTED_BYTES: u64 = 8;
const LISTED: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: LISTED_BYTES,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![5 => Uint32x2],
};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub is_depth: bool,
    pub is_impostor: bool,
    pub is_leaf: bool,
    pub discards: bool,
}

/// For `foliage/plant.wgsl`.
pub(super) fn field_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let slots = [Slot::Uniform, Slot::Storage, Slot::Storage, Slot::Storage];
    gpu.layout("foliage", ShaderStages::VERTEX | ShaderStages::COMPUTE, &slots)
}

#[derive(Default)]
pub(super) struct Pipelines(HashMap<Key, RenderPipeline>);

impl Pipelines {
    pub fn get(
        &mut self,
        gpu: &Gpu,
        finish: &wgpu::BindGroupLayout,
        key: Key,
    ) -> Result<wgpu::RenderPipeline> {
        let entry = match self.0.entry(key) {
            Entry::Occupied(entry) => return Ok(entry.get().get()),
            Entry::Vacant(entry) => entry,
        };
        let (first, formats, test) = if key.is_depth {
            (depth::layout(gpu), &[][..], depth::caster_test())
        } else {
            (View::layout(gpu), &gbuffer::FORMATS[..], depth::test(true))
        };
        let (spec, second) = if key.is_impostor {
            (
                RenderSpec {
                    buffers: vec![LISTED],
                    ..RenderSpec::new("foliage/impostor.wgsl", formats)
                }
                .strip(),
                impostor::layout(gpu),
            )
        } else {
            let mut spec = RenderSpec {
                buffers: vec![VERTEX_LAYOUT, LISTED],
                ..RenderSpec::new("foliage/mesh.wgsl", formats)
            };
            spec.primitive.cull_mode = (!key.is_leaf).then_some(wgpu::Face::Back);
            spec.fragment = spec.fragment.filter(|_| key.discards || !key.is_depth);
            (spec, finish.clone())
        };
        let defines = [("DEPTH", key.is_depth), ("LEAF", key.is_leaf), ("DISCARD", key.discards)];
        let spec = RenderSpec { depth: Some(test), ..spec }.defining(&defines);
        Ok(entry
            .insert(gpu.render_pipeline(
                spec,
                &[Some(&first), Some(&second), None, Some(&field_layout(gpu))],
            )?)
            .get())
    }
}
