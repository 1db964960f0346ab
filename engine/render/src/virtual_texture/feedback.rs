//! The feedback pass: reading back which pages a frame asked for, without waiting for it.

use glam::IVec2;
use rainshadow_gpu::{Binding, ComputePipeline, Gpu, ReadbackRing, Recorder};

use super::geometry::PageGeometry;
use super::plan::PageRequest;
use crate::error::Result;

/// A 4K picture makes about 8,000 different requests.
pub(crate) const FEEDBACK_BUCKETS: u32 = 16_384;
/// Pixels along the side of the tile that one thread walks.
pub(crate) const FEEDBACK_TILE: u32 = 8;
const WORKGROUP_SIDE: u32 = 8;

pub(crate) struct FeedbackPass {
    layout: wgpu::BindGroupLayout,
    pipeline: ComputePipeline,
}

impl FeedbackPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let layout = gpu.layout(
            "page feedback",
            wgpu::ShaderStages::COMPUTE,
            &[Binding::UintTexture, Binding::WritableStorage],
        );
        Ok(Self {
            pipeline: gpu.compute_pipeline(
                "virtual_texture/feedback.wgsl",
                "gather",
                &[Some(&layout)],
            )?,
            layout,
        })
    }
}

pub(crate) struct FeedbackReport {
    /// As given to [`FeedbackBuffer::record`].
    pub epoch: u64,
    pub requests: Vec<PageRequest>,
    /// The share of the asking pixels that had their mip.
    pub sharp_share: f32,
}

pub(crate) struct FeedbackBuffer {
    buckets: wgpu::Buffer,
    /// Tagged with the epoch and the table's focus.
    readback: ReadbackRing<(u64, IVec2)>,
}

impl FeedbackBuffer {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::COPY_SRC
            | wgpu::BufferUsages::COPY_DST;
        Self {
            buckets: gpu.buffer("page feedback", u64::from(FEEDBACK_BUCKETS + 1) * 8, usage),
            readback: ReadbackRing::default(),
        }
    }

    /// Gathers the requests in an `R32Uint` target that was drawn with the table at `focus`.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        pass: &FeedbackPass,
        requests: &wgpu::TextureView,
        focus: IVec2,
        epoch: u64,
    ) {
        if self.readback.has_room() {
            let size = [requests.texture().width(), requests.texture().height()];
            let group = gpu.bind_cached(&pass.layout, &[requests, &self.buckets]);
            recorder.encoder.clear_buffer(&self.buckets, 0, None);
            recorder.compute_pass(
                "feedback",
                &pass.pipeline,
                &[&group],
                size.map(|side| side.div_ceil(FEEDBACK_TILE * WORKGROUP_SIDE)),
            );
            self.readback.request(gpu, &mut recorder.encoder, &self.buckets, (epoch, focus));
        }
    }

    /// The newest report, if one has arrived since the last call.
    pub fn take(&mut self, geometry: &PageGeometry) -> Option<FeedbackReport> {
        self.readback.take_latest(|(epoch, focus), buckets: &[[u32; 2]]| {
            let (hashed, [_, sharp]) =
                (&buckets[..FEEDBACK_BUCKETS as usize], buckets[FEEDBACK_BUCKETS as usize]);
            let used = hashed.iter().filter(|[bits, _]| *bits != 0);
            let requests: Vec<_> = used
                .filter_map(|[bits, pixels]| PageRequest::unpack(geometry, focus, *bits, *pixels))
                .collect();
            let asking: u32 = requests.iter().map(|request| request.pixels).sum();
            FeedbackReport {
                epoch,
                requests,
                sharp_share: if asking == 0 {
                    1.0
                } else {
                    (sharp as f32 / asking as f32).min(1.0)
                },
            }
        })
    }
}
