//! The work that a frame hands to the GPU's culling, and the lists and draw calls that come of it.

use glam::{UVec4, Vec2, Vec3, Vec4};
use rainshadow_gpu::{
    Bindable, Binding, ComputePipeline, Gpu, GrowableBuffer, Recorder, gpu_struct,
};
use wgpu::BufferUsages;

use super::pipelines::{LIST_UNIT_BYTES, PLANT_BINDINGS, plant_layout};
use super::strips;
use crate::depth::DepthPyramid;
use crate::error::Result;
use crate::virtual_texture::PageTable;

/// Workgroups in a row of the dispatch.
const ROW: u32 = 256;

gpu_struct! {
    pub(super) struct FoliageUniform = "Foliage" in "foliage/plant.wgsl" {
        pub drift: Vec4,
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
        pub _padding: [f32; 2],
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
        pub lists: UVec4,
        pub draws: UVec4,
        pub blades: Vec4,
        pub lod_distances: Vec3,
        pub submeshes: u32,
        pub pixel: Vec2,
        pub ground_colour: f32,
        pub fade: f32,
        pub has_crown_normals: u32,
        pub impostor_side: f32,
        pub has_late_impostors: u32,
        pub hue_spread: f32,
    }
}

gpu_struct! {
    pub(super) struct GpuPlantBlock = "PlantBlock" in "foliage/plant.wgsl" {
        pub corner: Vec2,
        pub side: f32,
        pub batch: u32,
        pub first: u32,
        pub count: u32,
        pub levels: u32,
        pub _padding: u32,
    }
}

/// An indexed indirect draw. Culling counts its instances and its strips.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct PlantDrawCall {
    pub indices: u32,
    pub instances: u32,
    pub first_index: u32,
    pub offsets: [u32; 2],
    /// These three are for `foliage/strips.wgsl`.
    pub strips: u32,
    pub list: u32,
    pub strip_vertices: u32,
}

pub(super) struct GpuCulling {
    pub values: FoliageUniform,
    pub batches: Vec<SpeciesBatch>,
    pub blocks: Vec<GpuPlantBlock>,
    pub calls: Vec<PlantDrawCall>,
    /// The room that the lists may need, in their units.
    pub listed: u32,
    /// How many of the first blocks the late pass looks at.
    pub late_blocks: u32,
    pipeline: ComputePipeline,
    late_pipeline: ComputePipeline,
    /// The groups of outputs and inputs, once the frame has been culled.
    bound: Option<[wgpu::BindGroup; 2]>,
    inputs: wgpu::BindGroupLayout,
    outputs: wgpu::BindGroupLayout,
    for_draws: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    batch_buffer: GrowableBuffer,
    block_buffer: GrowableBuffer,
    pub call_buffer: GrowableBuffer,
    pub lists: GrowableBuffer,
    pub strip_indices: wgpu::Buffer,
    /// For `foliage/plant.wgsl` and `foliage/strips.wgsl`, once the frame has been culled.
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
        let inputs = gpu.layout("plants", wgpu::ShaderStages::COMPUTE, &PLANT_BINDINGS[..4]);
        let pages = has_pages.then(|| PageTable::layout(gpu));
        let pipeline = |entry, first| {
            let groups = [first, Some(&outputs), pages.as_ref(), Some(&inputs)];
            let defines = Vec::from_iter(has_pages.then_some("PAGES"));
            gpu.compute_pipeline_defining("foliage/cull.wgsl", entry, defines, &groups)
        };
        let occlusion = DepthPyramid::occlusion_layout(gpu);
        let buffer = |usage| GrowableBuffer::new(gpu, "foliage", BufferUsages::STORAGE | usage);
        Ok(Self {
            values: FoliageUniform::default(),
            batches: Vec::new(),
            blocks: Vec::new(),
            calls: Vec::new(),
            listed: 0,
            late_blocks: 0,
            pipeline: pipeline("cull", None)?,
            late_pipeline: pipeline("cull_late", Some(&occlusion))?,
            bound: None,
            inputs,
            outputs,
            for_draws: plant_layout(gpu),
            strip_indices: strips::index_buffer(gpu),
            uniform: gpu.uniform::<FoliageUniform>("foliage"),
            sampler: gpu.sampler([wgpu::AddressMode::ClampToEdge; 2], 1),
            batch_buffer: buffer(BufferUsages::empty()),
            block_buffer: buffer(BufferUsages::empty()),
            call_buffer: buffer(BufferUsages::INDIRECT | BufferUsages::VERTEX),
            lists: buffer(BufferUsages::VERTEX),
            group: None,
        })
    }

    pub fn begin_frame(&mut self, values: FoliageUniform) {
        self.batches.clear();
        self.blocks.clear();
        self.calls.clear();
        (self.values, self.listed, self.late_blocks) = (values, 0, 0);
        (self.group, self.bound) = (None, None);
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
        self.lists.reserve(gpu, u64::from(self.listed) * LIST_UNIT_BYTES);
        let (batches, lists) = (&self.batch_buffer.buffer, &self.lists.buffer);
        let buffers: [&dyn Bindable; 5] =
            [&self.uniform, batches, &self.block_buffer.buffer, plants, lists];
        let inputs = gpu.bind_cached(&self.inputs, &buffers[..4]);
        self.group = Some(gpu.bind_cached(&self.for_draws, &buffers));
        let outputs = gpu.bind_cached(
            &self.outputs,
            &[&self.lists.buffer, &self.call_buffer.buffer, trample_map, &self.sampler],
        );
        let groups = [None, Some(&outputs), pages, Some(&inputs)];
        recorder.sparse_compute_pass("foliage", &self.pipeline, groups, workgroups(blocks));
        self.bound = Some([outputs, inputs]);
    }

    pub fn record_late(
        &self,
        recorder: &mut Recorder,
        occlusion: &wgpu::BindGroup,
        pages: Option<&wgpu::BindGroup>,
    ) {
        let Some([outputs, inputs]) = &self.bound else { return };
        let groups = [Some(occlusion), Some(outputs), pages, Some(inputs)];
        let workgroups = workgroups(self.late_blocks);
        recorder.sparse_compute_pass("foliage", &self.late_pipeline, groups, workgroups);
    }
}

fn workgroups(blocks: u32) -> [u32; 2] {
    [blocks.min(ROW), blocks.div_ceil(ROW)]
}
