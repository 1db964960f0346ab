//! The work that a frame hands to the GPU's culling, and the lists and draw calls that come of it.

use glam::{UVec3, Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use super::pipelines::{LISTED_BYTES, field_layout};
use crate::error::Result;
use crate::gpu::{ComputePipeline, Gpu, GrowingBuffer, Recorder, Slot, gpu_struct};
use crate::virtual_texture::PageTable;

/// Workgroups in a row of the dispatch.
const ROW: u32 = 256;

gpu_struct! {
    pub(super) struct Field = "Field" in "foliage/plant.wgsl" {
        pub wind: Vec2,
        pub anchor: Vec2,
        pub seconds: Vec2,
        pub altitude: f32,
        pub gusts: f32,
        pub texels_per_metre: f32,
        pub fixed_distance: f32,
        pub blocks: u32,
        pub _padding: u32,
    }
}

gpu_struct! {
    pub(super) struct Batch = "Batch" in "foliage/plant.wgsl" {
        pub planes: [Vec4; 4],
        pub tint: Vec3,
        pub sway: f32,
        pub shape: Vec3,
        pub reach: f32,
        pub lists: UVec3,
        pub parts: u32,
        pub draws: UVec3,
        pub has_crown_normals: u32,
        pub switches: Vec2,
        pub pixel: Vec2,
        pub ground_colour: f32,
        pub fade: f32,
        pub _padding: [f32; 2],
    }
}

gpu_struct! {
    pub(super) struct GpuBlock = "Block" in "foliage/plant.wgsl" {
        pub corner: Vec2,
        pub side: f32,
        pub batch: u32,
        pub first: u32,
        pub count: u32,
    }
}

/// An indirect draw's arguments, indexed or not. Culling counts the instances.
pub(super) type Call = [u32; 5];

pub(super) struct Culling {
    pub field: Field,
    pub batches: Vec<Batch>,
    pub blocks: Vec<GpuBlock>,
    pub calls: Vec<Call>,
    /// The room that the lists may need, in entries.
    pub listed: u32,
    pipeline: ComputePipeline,
    inputs: wgpu::BindGroupLayout,
    outputs: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    batch_buffer: GrowingBuffer,
    block_buffer: GrowingBuffer,
    pub call_buffer: GrowingBuffer,
    pub lists: GrowingBuffer,
    /// For `foliage/plant.wgsl`, once the frame has been culled.
    pub group: Option<wgpu::BindGroup>,
}

impl Culling {
    pub fn new(gpu: &Gpu, has_pages: bool) -> Result<Self> {
        let outputs =
            gpu.layout("plant lists", wgpu::ShaderStages::COMPUTE, &[Slot::WritableStorage; 2]);
        let (pages, field) = (has_pages.then(|| PageTable::layout(gpu)), field_layout(gpu));
        let entry = if has_pages { "cull_and_colour" } else { "cull" };
        let buffer = |usage| GrowingBuffer::new(gpu, "foliage", BufferUsages::STORAGE | usage);
        Ok(Self {
            field: Field::default(),
            batches: Vec::new(),
            blocks: Vec::new(),
            calls: Vec::new(),
            listed: 0,
            pipeline: gpu.compute_pipeline(
                "foliage/cull.wgsl",
                entry,
                &[None, Some(&outputs), pages.as_ref(), Some(&field)],
            )?,
            inputs: field,
            outputs,
            uniform: gpu.uniform::<Field>("foliage"),
            batch_buffer: buffer(BufferUsages::empty()),
            block_buffer: buffer(BufferUsages::empty()),
            call_buffer: buffer(BufferUsages::INDIRECT),
            lists: buffer(BufferUsages::VERTEX),
            group: None,
        })
    }

    pub fn begin_frame(&mut self, field: Field) {
        self.batches.clear();
        self.blocks.clear();
        self.calls.clear();
        (self.field, self.listed, self.group) = (field, 0, None);
    }

    pub fn record(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        plants: &wgpu::Buffer,
        pages: Option<&wgpu::BindGroup>,
    ) {
        let blocks = self.blocks.len() as u32;
        if blocks == 0 {
            return;
        }
        gpu.write(&self.uniform, &Field { blocks, ..self.field });
        self.batch_buffer.write(gpu, &self.batches);
        self.block_buffer.write(gpu, &self.blocks);
        self.call_buffer.write(gpu, &self.calls);
        self.lists.reserve(gpu, u64::from(self.listed) * LISTED_BYTES);
        let group = gpu.bind_again(
            &self.inputs,
            &[&self.uniform, &self.batch_buffer.buffer, &self.block_buffer.buffer, plants],
        );
        let outputs =
            gpu.bind_again(&self.outputs, &[&self.lists.buffer, &self.call_buffer.buffer]);
        let groups = [None, Some(&outputs), pages, Some(self.group.insert(group))];
        recorder.sparse_compute_pass(
            "foliage",
            &self.pipeline,
            groups,
            [blocks.min(ROW), blocks.div_ceil(ROW)],
        );
    }
}
