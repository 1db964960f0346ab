//! The batches that a frame hands to the GPU's culling, and the indirect draws that come of them.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec4};
use rainshadow_asset::model::AlphaMode;
use rainshadow_gpu::{
    Binding, ComputePipeline, Gpu, GrowableBuffer, ReadbackRing, Recorder, gpu_struct,
};
use wgpu::BufferUsages;

use super::batches::{Batch, Batches};
use super::culling::CullView;
use super::instance::LISTED_BYTES;
use super::placement::WORKGROUP;
use crate::error::Result;
use crate::frame_data::Roles;
use crate::mesh::GpuSubmesh;

/// A batch with fewer members is tested more cheaply than a draw call is made for each of its LODs.
const LEAST_MEMBERS: usize = 32;
/// The entries that the smallest limit on a storage buffer allows in a frame's lists.
const MOST_LISTED: usize = (96 << 20) / LISTED_BYTES as usize;
const NOT_CULLED_HERE: u32 = u32::MAX;

gpu_struct! {
    struct GpuCullPass = "CullPass" in "objects/cull.wgsl" {
        planes: [Vec4; 4],
        tolerance: Vec3,
        role: u32,
        first_range: u32,
        is_counted: u32,
        _padding: [u32; 2],
    }
}

gpu_struct! {
    struct GpuBatch = "ObjectBatch" in "objects/cull.wgsl" {
        centre: Vec3,
        number: u32,
        half_size: Vec3,
        _padding: u32,
    }
}

gpu_struct! {
    struct IndirectDraw = "IndirectDraw" in "objects/cull.wgsl" {
        indices: u32,
        instances: u32,
        first_index: u32,
        base_vertex: u32,
        first_instance: u32,
        list: u32,
        errors: Vec2,
    }
}

/// In bytes: where a draw's arguments lie, and where its list begins.
#[derive(Clone, Copy)]
pub(super) struct IndirectCall {
    pub arguments: u64,
    pub list: u64,
}

/// What the GPU's culling let through for one view, a few frames ago.
#[derive(Default)]
pub(crate) struct CulledCounts {
    readback: ReadbackRing<()>,
    /// Whether this frame's triangles and draw calls have a share on the GPU.
    pub is_in_use: bool,
    /// That share, once one has come back.
    pub latest: Option<(u64, u32)>,
}

pub(super) struct ObjectCulling {
    passes: Vec<GpuCullPass>,
    /// By their number in the table.
    batches: Vec<GpuBatch>,
    /// How many of those are culled here.
    culled: usize,
    draw_ranges: Vec<UVec2>,
    draws: Vec<IndirectDraw>,
    /// The room that the lists may need, in entries.
    listed: usize,
    pipeline: ComputePipeline,
    layout: wgpu::BindGroupLayout,
    /// For the passes, the batches and the ranges.
    inputs: [GrowableBuffer; 3],
    pub draw_buffer: GrowableBuffer,
    pub lists: GrowableBuffer,
    counts: wgpu::Buffer,
}

impl ObjectCulling {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let bindings = [&[Binding::Storage; 4][..], &[Binding::WritableStorage; 3]].concat();
        let layout = gpu.layout("object culling", wgpu::ShaderStages::COMPUTE, &bindings);
        let buffer =
            |usage| GrowableBuffer::new(gpu, "object culling", BufferUsages::STORAGE | usage);
        let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Self {
            passes: Vec::new(),
            batches: Vec::new(),
            culled: 0,
            draw_ranges: Vec::new(),
            draws: Vec::new(),
            listed: 0,
            pipeline: gpu.compute_pipeline("objects/cull.wgsl", "cull", &[Some(&layout)])?,
            layout,
            inputs: [(); 3].map(|()| buffer(BufferUsages::empty())),
            draw_buffer: buffer(BufferUsages::INDIRECT),
            lists: buffer(BufferUsages::VERTEX),
            counts: gpu.buffer("object counts", 8, BufferUsages::STORAGE | copies),
        })
    }

    /// Chooses the batches that are culled here.
    pub fn begin_frame(&mut self, batches: &Batches) {
        self.passes.clear();
        self.draw_ranges.clear();
        self.draws.clear();
        (self.culled, self.listed) = (0, 0);
        self.batches.clear();
        self.batches.resize(
            batches.by_number.len(),
            GpuBatch { number: NOT_CULLED_HERE, ..GpuBatch::default() },
        );
        // Blended surfaces have to be sorted.
        let is_blended =
            |batch: &Batch| batch.submeshes.iter().any(|submesh| submesh.alpha == AlphaMode::Blend);
        for (index, batch) in batches.iter().filter(|(_, batch)| {
            batch.members.len() >= LEAST_MEMBERS
                && !is_blended(batch)
                && batch.model.skin().is_none()
        }) {
            let [min, max] = batch.model.bounds().map(|corner| corner.as_vec3());
            let (centre, half_size) = (min.midpoint(max), (max - min) / 2.0);
            self.batches[index] =
                GpuBatch { centre, number: self.culled as u32, half_size, _padding: 0 };
            self.culled += 1;
        }
    }

    /// Begins a pass, which lasts until the next is begun.
    pub fn begin_pass(&mut self, view: &CullView<'_>, Roles(role): Roles) {
        self.drop_empty_pass();
        self.passes.push(GpuCullPass {
            planes: view.planes(),
            tolerance: view.tolerance_terms().as_vec3(),
            role,
            first_range: self.draw_ranges.len() as u32,
            is_counted: (role == Roles::PICTURE.0).into(),
            _padding: [0; 2],
        });
        self.draw_ranges.resize(self.draw_ranges.len() + self.culled, UVec2::ZERO);
    }

    fn drop_empty_pass(&mut self) {
        let ranges = &self.draw_ranges;
        let is_empty = |pass: &mut GpuCullPass| {
            ranges[pass.first_range as usize..].iter().all(|range| range.x == range.y)
        };
        if let Some(pass) = self.passes.pop_if(is_empty) {
            self.draw_ranges.truncate(pass.first_range as usize);
        }
    }

    /// Takes on a batch for the present pass, or returns false. `draw` is called for each LOD of each
    /// submesh that may be needed where an error of `least_error` in the model's units would not show.
    pub fn add_batch<'a>(
        &mut self,
        (index, batch): (usize, &'a Batch),
        least_error: f32,
        mut draw: impl FnMut(&'a Arc<GpuSubmesh>, IndirectCall),
    ) -> bool {
        let most_draws: usize = batch.submeshes.iter().map(|submesh| submesh.lods.len()).sum();
        let (number, room) = (self.batches[index].number, batch.members.len());
        if number == NOT_CULLED_HERE || self.listed + most_draws * room > MOST_LISTED {
            return false;
        }
        let first = self.draws.len() as u32;
        for submesh in &batch.submeshes {
            for (indices, errors) in
                lod_spans(submesh).filter(|(_, errors)| errors.y > errors.x.max(least_error))
            {
                let arguments = size_of_val(&self.draws[..]) as u64;
                draw(submesh, IndirectCall { arguments, list: self.listed as u64 * LISTED_BYTES });
                let (indices, first_index, list) =
                    (indices.len() as u32, indices.start, self.listed as u32);
                self.draws.push(IndirectDraw {
                    indices,
                    first_index,
                    list,
                    errors,
                    ..IndirectDraw::default()
                });
                self.listed += room;
            }
        }
        let range = self.draw_ranges.len() - self.culled + number as usize;
        self.draw_ranges[range] = UVec2::new(first, self.draws.len() as u32);
        true
    }

    /// `instances` are the view's, for the table's `slots`.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        (instances, slots): (&wgpu::Buffer, usize),
        counts: &mut CulledCounts,
    ) {
        self.drop_empty_pass();
        counts.is_in_use = self.passes.first().is_some_and(|pass| pass.is_counted != 0);
        if counts.is_in_use {
            let arrived =
                counts.readback.take_latest(|(), counts: &[u32]| (counts[0].into(), counts[1]));
            counts.latest = arrived.or(counts.latest);
        } else {
            *counts = CulledCounts::default();
        }
        if self.passes.is_empty() {
            return;
        }
        let [passes, batches, ranges] = &mut self.inputs;
        passes.write(gpu, &self.passes);
        batches.write(gpu, &self.batches);
        ranges.write(gpu, &self.draw_ranges);
        self.draw_buffer.write(gpu, &self.draws);
        self.lists.reserve(gpu, self.listed as u64 * LISTED_BYTES);
        recorder.encoder.clear_buffer(&self.counts, 0, None);
        let (draws, lists) = (&self.draw_buffer.buffer, &self.lists.buffer);
        let group = gpu.bind_cached(
            &self.layout,
            &[
                &passes.buffer,
                &batches.buffer,
                &ranges.buffer,
                instances,
                draws,
                lists,
                &self.counts,
            ],
        );
        let workgroups = [(slots as u32).div_ceil(WORKGROUP), self.passes.len() as u32];
        recorder.compute_pass("objects", &self.pipeline, &[&group], workgroups);
        if counts.is_in_use {
            counts.readback.request(gpu, &mut recorder.encoder, &self.counts, ());
        }
    }
}

/// Each LOD's indices, with the span of allowed errors within which it is the coarsest that serves.
fn lod_spans(submesh: &GpuSubmesh) -> impl Iterator<Item = (Range<u32>, Vec2)> {
    submesh.lods.iter().enumerate().map(|(level, lod)| {
        let coarser = submesh.lods[level + 1..].iter().map(|lod| lod.error);
        (
            submesh.bound_indices(&lod.indices),
            Vec2::new(lod.error, coarser.fold(f32::MAX, f32::min)),
        )
    })
}
