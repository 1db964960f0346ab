//! The probes' passes: connecting nodes to probes, tracing a slice of those, and gathering their light.

use glam::{DVec3, IVec3, Vec2, Vec3};
use rainshadow_gpu::{Bindable, Binding, Gpu, WorkgroupMemory, gpu_struct};
use wgpu::{Buffer, BufferUsages, TextureView};

use super::lattice::{CELL_NODES, CELLS, CellBox, MAX_CASCADES};
use super::upkeep::MAX_REGIONS;
use crate::depth::CascadedShadowMaps;
use crate::error::Result;
use crate::frame_data::{TemporalFrame, TemporalPhase};
use crate::pass::{PassEncoder, ScreenPassDesc};

const fn compute(file: &'static str, entry: &'static str) -> ScreenPassDesc {
    use Binding::{ComparisonSampler, DepthArray, Storage, Uniform, WritableStorage as Writable};
    let bindings =
        &[Uniform, DepthArray, ComparisonSampler, Uniform, Storage, Writable, Writable, Writable];
    ScreenPassDesc {
        entry,
        formats: &[],
        workgroup_memory: WorkgroupMemory::Undefined,
        ..ScreenPassDesc::new("probes", file, bindings)
    }
}

const SURVEY: ScreenPassDesc = compute("gi/connect.wgsl", "survey");
const CONNECT: ScreenPassDesc = compute("gi/connect.wgsl", "connect");
const SCHEDULE: ScreenPassDesc = compute("gi/schedule.wgsl", "schedule");
const TRACE_DIRECT: ScreenPassDesc = compute("gi/trace.wgsl", "trace_direct");
const TRACE_LIGHT: ScreenPassDesc = compute("gi/trace.wgsl", "trace_light");
const GATHER: ScreenPassDesc = ScreenPassDesc::new(
    "indirect light",
    "gi/gather.wgsl",
    &[Binding::Uniform, Binding::Storage, Binding::Storage, Binding::Storage],
);
pub(crate) const PASSES: [ScreenPassDesc; 6] =
    [SURVEY, CONNECT, SCHEDULE, TRACE_DIRECT, TRACE_LIGHT, GATHER];

/// Of `survey` and `schedule`.
const WORKGROUP: u32 = 64;
const CASCADE_PROBES: u32 = CELLS.pow(3) as u32;
/// The arguments of an indirect dispatch of nothing, padded, for each of the two lists.
const EMPTY_QUEUES: [[u32; 4]; 2] = [[0, 1, 1, 0]; 2];

gpu_struct! {
    struct LatticeUniform = "Lattice" in "gi/volume.wgsl" {
        corner: Vec3,
        spacing: f32,
        first: IVec3,
        _padding: u32,
    }
}

gpu_struct! {
    struct CellRange = "CellRange" in "gi/volume.wgsl" {
        first: IVec3,
        cascade: u32,
        size: IVec3,
        _padding: u32,
    }
}

gpu_struct! {
    struct ClipmapUniform = "Clipmap" in "gi/volume.wgsl" {
        cascades: [LatticeUniform; MAX_CASCADES],
        ranges: [CellRange; MAX_REGIONS],
        count: u32,
        frame: u32,
        starts_afresh: u32,
        _padding: u32,
    }
}

gpu_struct! {
    struct GpuProbe = "Probe" in "gi/volume.wgsl" {
        faces: [[u32; 2]; 6],
        direct: [[u32; 2]; 6],
        key: u32,
        contents: u32,
        cover: Vec2,
    }
}

pub(crate) struct ProbeInputs<'a> {
    pub camera: DVec3,
    pub temporal: &'a TemporalFrame,
    pub shadows: &'a CascadedShadowMaps,
}

pub(super) struct Probes {
    pub uniform: Buffer,
    pub links: Buffer,
    pub reachable: Buffer,
    pub probes: Buffer,
    queues: Buffer,
    /// A dispatch cannot take its arguments from a buffer that it may write.
    arguments: Buffer,
}

impl Probes {
    pub fn new(gpu: &Gpu, cascades: usize) -> Self {
        let probes = cascades * CASCADE_PROBES as usize;
        let nodes = probes * CELL_NODES.pow(3) as usize;
        let queues = size_of_val(&EMPTY_QUEUES) + 2 * 4 * MAX_CASCADES * CASCADE_PROBES as usize;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = |label, bytes: usize| gpu.buffer(label, bytes as u64, usage);
        Self {
            uniform: gpu.uniform::<ClipmapUniform>("probe clipmap"),
            links: buffer("voxel links", 3 * 4 * nodes),
            reachable: buffer("reachable probes", 4 * nodes),
            probes: buffer("probes", size_of::<GpuProbe>() * probes),
            queues: buffer("probe queues", queues),
            arguments: gpu.buffer_with("probe dispatches", &EMPTY_QUEUES, BufferUsages::INDIRECT),
        }
    }

    /// `windows` are the cascades, and `regions` what has been voxelised in this frame.
    pub fn update(
        &self,
        encoder: &mut PassEncoder<'_>,
        [windows, regions]: [&[CellBox]; 2],
        inputs: ProbeInputs<'_>,
    ) -> Result<()> {
        let ProbeInputs { camera, temporal, shadows } = inputs;
        let mut uniform = ClipmapUniform {
            count: windows.len() as u32,
            frame: temporal.frame,
            starts_afresh: temporal.starts_afresh().into(),
            ..ClipmapUniform::default()
        };
        for (lattice, window) in uniform.cascades.iter_mut().zip(windows) {
            lattice.corner = (window.bounds().min - camera).as_vec3();
            (lattice.spacing, lattice.first) = (window.spacing() as f32, window.min * CELL_NODES);
        }
        for (range, region) in uniform.ranges.iter_mut().zip(regions) {
            (range.first, range.size) = (region.min, region.size());
            range.cascade = region.cascade as u32;
        }
        encoder.gpu.write(&self.uniform, &uniform);

        let own: &[&dyn Bindable] = &[
            &shadows.uniform,
            &shadows.maps.array,
            &shadows.sampler,
            &self.uniform,
            &self.links,
            &self.reachable,
            &self.probes,
            &self.queues,
        ];
        let cells = regions.iter().map(|region| (region.size() + 1).element_product() as u32);
        if let Some(cells) = cells.max() {
            let (groups, regions) = (cells.div_ceil(WORKGROUP), regions.len() as u32);
            encoder.begin_compute(&SURVEY, own)?.dispatch_workgroups(groups, regions, 1);
            encoder.begin_compute(&CONNECT, own)?.dispatch_workgroups(cells, regions, 1);
        }
        // All the samples of a still have the same light.
        if temporal.phase != TemporalPhase::Live && !temporal.starts_afresh() {
            return Ok(());
        }
        encoder.gpu.write(&self.queues, &EMPTY_QUEUES);
        let groups = uniform.count * CASCADE_PROBES / WORKGROUP;
        encoder.begin_compute(&SCHEDULE, own)?.dispatch_workgroups(groups, 1, 1);
        let (queues, arguments) = (&self.queues, &self.arguments);
        encoder.recorder.encoder.copy_buffer_to_buffer(queues, 0, arguments, 0, arguments.size());
        for (pass, offset) in [(TRACE_DIRECT, 0), (TRACE_LIGHT, arguments.size() / 2)] {
            encoder.begin_compute(&pass, own)?.dispatch_workgroups_indirect(arguments, offset);
        }
        Ok(())
    }

    pub fn gather(&self, encoder: &mut PassEncoder<'_>, target: &TextureView) -> Result<()> {
        encoder.draw(
            &GATHER,
            &[target],
            &[&self.uniform, &self.links, &self.reachable, &self.probes],
        )
    }
}
