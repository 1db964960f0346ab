//! The work that a frame hands to the GPU's culling, and the lists and draw calls that come of it.

use glam::{UVec3, Vec2, Vec3, Vec4};
use rainshadow_gpu::{Binding, ComputePipeline, Gpu, GrowableBuffer, Recorder, gpu_struct};
use wgpu::BufferUsages;

use super::pipelines::{INSTANCE_BYTES, plant_layout};
use crate::error::Result;
use crate::virtual_texture::PageTable;

/// Workgroups in a row of the dispatch.
const ROW: u32 = 256;

gpu_struct! {
    pub(super) struct FoliageUniform = "Foliage" in "foliage/plant.wgsl" {
        pub wind: Vec2,
        pub anchor: Vec2,
        pub seconds: Vec2,
        pub altitude: f32,
        pub gusts: f32,
        pub texels_per_metre: f32,
        pub fixed_distance: f32,
        pub blocks: u32,
        pub is_trampled: u32,
        pub trample_corner: Vec2,
    }
}

gpu_struct! {
    pub(super) struct SpeciesBatch = "SpeciesBatch" in "foliage/plant.wgsl" {
        pub planes: [Vec4; 4],
        pub sway_zone: Vec4,
        pub tint: Vec3,
        pub sway: f32,
        pub cylinder: Vec3,
        pub reach: f32,
        pub lists: UVec3,
        pub submeshes: u32,
        pub draws: UVec3,
        pub has_crown_normals: u32,
        pub lod_distances: Vec2,
        pub pixel: Vec2,
        pub ground_colour: f32,
        pub fade: f32,
        pub _padding: [f32; 2],
    }
}

gpu_struct! {
    pub(super) struct GpuPlantBlock = "PlantBlock" in "foliage/plant.wgsl" {
        pub corner: Vec2,
        pub side: f32,
        pub batch: u32,
        pub first: u32,
        pub count: u32,
    }
}

/// An indirect draw's arguments, indexed or not. Culling counts the instances.
pub(super) type IndirectArgs = [u32; 5];

pub(super) struct GpuCulling {
    pub values: FoliageUniform,
    pub batches: Vec<SpeciesBatch>,
    pub blocks: Vec<GpuPlantBlock>,
    pub calls: Vec<IndirectArgs>,
    /// The room that the lists may need, in entries.
    pub listed: u32,
    pipeline: ComputePipeline,
    inputs: wgpu::BindGroupLayout,
    outputs: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    batch_buffer: GrowableBuffer,
    block_buffer: GrowableBuffer,
    pub call_buffer: GrowableBuffer,
    pub lists: GrowableBuffer,
    /// For `foliage/plant.wgsl`, once the frame has been culled.
    pub group: Option<wgpu::BindGroup>,
}

impl GpuCulling {
    pub fn new(gpu: &Gpu, has_pages: bool) -> Result<Self> {
        let bindings = [
            Binding::WritableStorage,
            Binding::WritableStorage,
            Binding::Texture,
            Binding::Sampler,
        ];
        let outputs = gpu.layout("plant lists", wgpu::ShaderStages::COMPUTE, &bindings);
        let (pages, inputs) = (has_pages.then(|| PageTable::layout(gpu)), plant_layout(gpu));
        let entry = if has_pages { "cull_and_colour" } else { "cull" };
        let buffer = |usage| GrowableBuffer::new(gpu, "foliage", BufferUsages::STORAGE | usage);
        Ok(Self {
            values: FoliageUniform::default(),
            batches: Vec::new(),
            blocks: Vec::new(),
            calls: Vec::new(),
            listed: 0,
            pipeline: gpu.compute_pipeline(
                "foliage/cull.wgsl",
                entry,
                &[None, Some(&outputs), pages.as_ref(), Some(&inputs)],
            )?,
            inputs,
            outputs,
            uniform: gpu.uniform::<FoliageUniform>("foliage"),
            sampler: gpu.sampler([wgpu::AddressMode::ClampToEdge; 2], 1),
            batch_buffer: buffer(BufferUsages::empty()),
            block_buffer: buffer(BufferUsages::empty()),
            call_buffer: buffer(BufferUsages::INDIRECT),
            lists: buffer(BufferUsages::VERTEX),
            group: None,
        })
    }

    pub fn begin_frame(&mut self, values: FoliageUniform) {
        self.batches.clear();
        self.blocks.clear();
        self.calls.clear();
        (self.values, self.listed, self.group) = (values, 0, None);
    }

    pub fn record(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        plants: &wgpu::Buffer,
        trample_map: &wgpu::TextureView,
        pages: Option<&wgpu::BindGroup>,
    ) {
        let blocks = self.blocks.len() as u32;
        if blocks == 0 {
            return;
        }
        gpu.write(&self.uniform, &FoliageUniform { blocks, ..self.values });
        self.batch_buffer.write(gpu, &self.batches);
        self.block_buffer.write(gpu, &self.blocks);
        self.call_buffer.write(gpu, &self.calls);
        self.lists.reserve(gpu, u64::from(self.listed) * INSTANCE_BYTES);
        let group = gpu.bind_cached(
            &self.inputs,
            &[&self.uniform, &self.batch_buffer.buffer, &self.block_buffer.buffer, plants],
        );
        let outputs = gpu.bind_cached(
            &self.outputs,
            &[&self.lists.buffer, &self.call_buffer.buffer, trample_map, &self.sampler],
        );
        let groups = [None, Some(&outputs), pages, Some(self.group.insert(group))];
        recorder.sparse_compute_pass(
            "foliage",
            &self.pipeline,
            groups,
            [blocks.min(ROW), blocks.div_ceil(ROW)],
        );
    }
}
