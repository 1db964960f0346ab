//! The compute passes: each particle's flight, and then a merge sort by rank, from far to near.

use glam::Vec2;
use rainshadow_gpu::{Binding, ComputePipeline, Gpu, GrowableBuffer, WorkgroupMemory, gpu_struct};
use wgpu::{BindGroupLayout, BufferUsages, ShaderStages};

use super::PASS_NAME;
use super::runs::ParticleRuns;
use crate::error::Result;
use crate::frame_data::Environment;
use crate::pass::{PassEncoder, view_layout};

/// The particles that a workgroup sorts among themselves.
const BLOCK: u32 = 128;
/// Of a `Particle` in `particles/particle.wgsl`.
const PARTICLE_BYTES: u64 = 80;
/// The seconds after which the shader's gusts repeat.
const GUST_PERIOD: f64 = 1024.0;

gpu_struct! {
    struct ParticleSimUniform = "Simulation" in "particles/simulate.wgsl" {
        wind: Vec2,
        gusts: f32,
        seconds: f32,
        runs: u32,
        particles: u32,
    }
}

pub(super) struct ParticleSim {
    layout: BindGroupLayout,
    pipelines: [ComputePipeline; 2],
    uniform: wgpu::Buffer,
    /// Runs, particles, sort keys, and the order in which to draw.
    buffers: [GrowableBuffer; 4],
}

impl ParticleSim {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        use Binding::{Storage, Uniform, WritableStorage};
        let bindings = [Uniform, Storage, WritableStorage, WritableStorage, WritableStorage];
        let layout = gpu.layout(PASS_NAME, ShaderStages::COMPUTE, &bindings);
        let groups = [Some(&view_layout(gpu)), Some(&layout)];
        let pipeline = |entry| {
            gpu.compute_pipeline_with(
                "particles/simulate.wgsl",
                entry,
                &groups,
                WorkgroupMemory::Undefined,
            )
        };
        Ok(Self {
            pipelines: [pipeline("simulate")?, pipeline("merge")?],
            layout,
            uniform: gpu.uniform::<ParticleSimUniform>(PASS_NAME),
            buffers: [(); 4].map(|()| GrowableBuffer::new(gpu, PASS_NAME, BufferUsages::STORAGE)),
        })
    }

    /// Returns the particles, and their indices in the order in which to draw them.
    pub fn run(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        births: &ParticleRuns,
        environment: &Environment,
    ) -> [&wgpu::Buffer; 2] {
        let (gpu, [runs, particles, keys, order]) = (encoder.gpu, &mut self.buffers);
        let uniform = ParticleSimUniform {
            wind: environment.weather.wind,
            gusts: environment.weather.gusts,
            seconds: (environment.clock % GUST_PERIOD) as f32,
            runs: births.runs.len() as u32,
            particles: births.particles,
        };
        gpu.write(&self.uniform, &uniform);
        runs.write(gpu, &births.runs);
        let blocks = births.particles.div_ceil(BLOCK);
        for (buffer, bytes) in [(&mut *particles, PARTICLE_BYTES), (keys, 4), (order, 4)] {
            buffer.reserve(gpu, u64::from(blocks * BLOCK) * bytes);
        }
        let [runs, particles, keys, order] =
            self.buffers.each_ref().map(|growable| &growable.buffer);
        let own = gpu.bind_cached(&self.layout, &[&self.uniform, runs, particles, keys, order]);
        for pipeline in &self.pipelines {
            encoder.recorder.compute_pass(
                PASS_NAME,
                pipeline,
                &[&encoder.view_group, &own],
                [blocks, 1],
            );
        }
        [particles, order]
    }
}
