//! The sky's tables (Hillaire 2020). Each is rebuilt only when its inputs change.

use glam::{Vec3, Vec4};
use rainshadow_world::Sun;
use wgpu::{ShaderStages, TextureFormat, TextureUsages, TextureViewDimension};

use crate::error::Result;
use crate::gpu::{ComputePipeline, Gpu, Recorder, Slot, TextureSpec, gpu_struct};

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
const SUNLIGHT_SIZE: [u32; 2] = [256, 64];
const SCATTERING_SIZE: [u32; 2] = [32, 32];
const SKY_SIZE: [u32; 2] = [96, 128];
const AERIAL_SIZE: [u32; 2] = [32, 48];
const AERIAL_SLICES: u32 = 32;
const WORKGROUP_SIDE: u32 = 8;
/// The view's tables follow the camera's altitude in steps of this many metres.
const ALTITUDE_STEP: f64 = 4.0;

gpu_struct! {
    struct SkyInputs = "SkyInputs" in "atmosphere/sky.wgsl" {
        sun: Vec3,
        camera_altitude: f32,
        land_altitude: f32,
        terrain_altitude: f32,
        _padding: [f32; 2],
    }
}

gpu_struct! {
    struct SkyLight = "SkyLight" in "atmosphere/sky.wgsl" {
        irradiance: [Vec4; 6],
        exposure: f32,
        _padding: [f32; 3],
    }
}

/// The passes, in the order of `atmosphere/tables.wgsl`.
pub(crate) struct Atmosphere {
    inputs_layout: wgpu::BindGroupLayout,
    passes: Vec<(ComputePipeline, wgpu::BindGroupLayout)>,
}

/// One view's tables.
pub(crate) struct Sky {
    inputs: wgpu::Buffer,
    /// For each pass: what it reads, what it writes, and its workgroups.
    steps: [([wgpu::BindGroup; 2], [u32; 2]); 5],
    /// What the tables were last made from, and by which version of the shader.
    made: Option<(SkyInputs, u64)>,
    /// For `atmosphere/sky.wgsl`.
    pub group: wgpu::BindGroup,
}

impl Sky {
    pub fn forget(&mut self) {
        self.made = None;
    }
}

impl Atmosphere {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let slots = [
            Slot::Uniform,
            Slot::Uniform,
            Slot::Sampler,
            Slot::Texture,
            Slot::Texture,
            Slot::Volume,
        ];
        gpu.layout("sky", ShaderStages::FRAGMENT, &slots)
    }

    pub fn new(gpu: &Gpu) -> Result<Self> {
        let inputs_layout = gpu.layout(
            "sky inputs",
            ShaderStages::COMPUTE,
            &[Slot::Uniform, Slot::Sampler, Slot::Texture, Slot::Texture],
        );
        let [table, volume] = [TextureViewDimension::D2, TextureViewDimension::D3]
            .map(|dimension| Slot::WritableImage(dimension, FORMAT));
        let pass = |(entry_point, output)| {
            let output = gpu.layout("sky table", ShaderStages::COMPUTE, &[output]);
            Ok((
                gpu.compute_pipeline(
                    "atmosphere/tables.wgsl",
                    entry_point,
                    &[Some(&inputs_layout), Some(&output)],
                )?,
                output,
            ))
        };
        let passes = [
            ("sunlight", table),
            ("scattering", table),
            ("ambient", Slot::WritableStorage),
            ("sky", table),
            ("aerial", volume),
        ];
        Ok(Self { passes: passes.into_iter().map(pass).collect::<Result<_>>()?, inputs_layout })
    }

    pub fn create_sky(&self, gpu: &Gpu) -> Sky {
        let spec = |size| TextureSpec::new(size, FORMAT, TextureUsages::STORAGE_BINDING);
        let [sunlight, scattering, sky, unlit] = [SUNLIGHT_SIZE, SCATTERING_SIZE, SKY_SIZE, [1, 1]]
            .map(|size| gpu.texture_view("sky table", spec(size)));
        let aerial = gpu.texture_view(
            "aerial perspective",
            TextureSpec {
                layers: AERIAL_SLICES,
                dimension: wgpu::TextureDimension::D3,
                ..spec(AERIAL_SIZE)
            },
        );
        let light = gpu.buffer(
            "sky light",
            size_of::<SkyLight>() as u64,
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM,
        );
        let (inputs, sampler) =
            (gpu.uniform::<SkyInputs>("sky"), gpu.sampler([wgpu::AddressMode::ClampToEdge; 2], 1));

        let reading = |sunlight, scattering| {
            gpu.bind(&self.inputs_layout, &[&inputs, &sampler, sunlight, scattering])
        };
        let both = reading(&sunlight, &scattering);
        let step = |pass: usize, input, output, size: [u32; 2]| {
            (
                [input, gpu.bind(&self.passes[pass].1, &[output])],
                size.map(|side| side.div_ceil(WORKGROUP_SIDE)),
            )
        };
        let steps = [
            step(0, reading(&unlit, &unlit), &sunlight, SUNLIGHT_SIZE),
            step(1, reading(&sunlight, &unlit), &scattering, SCATTERING_SIZE),
            step(2, both.clone(), &light, [1, 1]),
            step(3, both.clone(), &sky, SKY_SIZE),
            step(4, both, &aerial, AERIAL_SIZE),
        ];
        let group =
            gpu.bind(&Self::layout(gpu), &[&inputs, &light, &sampler, &sunlight, &sky, &aerial]);
        Sky { inputs, steps, made: None, group }
    }

    /// `heights` are the terrain's lowest and highest.
    pub fn record(
        &self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        sky: &mut Sky,
        sun: Sun,
        camera_altitude: f64,
        heights: [f64; 2],
    ) {
        let land = heights[0].clamp(0.0, 9000.0);
        let kilometres =
            |altitude: f64| (altitude.clamp(land + ALTITUDE_STEP, 99_000.0) / 1000.0) as f32;
        let inputs = SkyInputs {
            sun: sun.direction().as_vec3(),
            camera_altitude: kilometres((camera_altitude / ALTITUDE_STEP).round() * ALTITUDE_STEP),
            land_altitude: (land / 1000.0) as f32,
            terrain_altitude: kilometres(land + (heights[1] - land).min(9000.0) / 4.0),
            ..Default::default()
        };
        let version = self.passes.iter().map(|(pipeline, _)| pipeline.version()).sum();
        let first_step =
            match sky.made.replace((inputs, version)).filter(|(_, old)| *old == version) {
                Some((old, _)) if old == inputs => return,
                Some((old, _))
                    if SkyInputs { camera_altitude: inputs.camera_altitude, ..old } == inputs =>
                {
                    3
                }
                Some(_) => 2,
                None => 0,
            };
        gpu.write(&sky.inputs, &inputs);
        for ((pipeline, _), (groups, workgroups)) in
            self.passes.iter().zip(&sky.steps).skip(first_step)
        {
            recorder.compute_pass("sky", pipeline, &groups.each_ref(), *workgroups);
        }
    }
}
