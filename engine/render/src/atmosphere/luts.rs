//! The atmosphere's lookup tables (Hillaire 2020): transmittance, multiple scattering, sky view and
//! aerial perspective, and a dome for ambient light. Each is rebuilt only when its inputs change.

use glam::Vec3;
use rainshadow_gpu::{Binding, ComputePipeline, Gpu, Recorder, TextureDesc, gpu_struct};
use wgpu::{ShaderStages, TextureFormat, TextureUsages, TextureViewDimension};

use crate::error::Result;
use crate::frame_data::{Environment, SOLAR_LUX, STARLIGHT_LUX};

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Each pass's entry point and the size of its LUT, in the order of `atmosphere/luts.wgsl`.
const LUTS: [(&str, [u32; 3]); 5] = [
    ("transmittance", [256, 64, 1]),
    ("multiple_scattering", [64, 32, 1]),
    ("dome", [64, 64, 1]),
    ("sky_view", [128, 112, 1]),
    ("aerial_perspective", [48, 40, super::AERIAL_SLICES]),
];
const WORKGROUP_SIDE: u32 = 8;
/// The view's LUTs follow the camera's altitude in steps of this many metres.
const ALTITUDE_STEP: f64 = 4.0;

gpu_struct! {
    pub(super) struct AtmosphereUniform = "Atmosphere" in "atmosphere/sky.wgsl" {
        sun: Vec3,
        camera_altitude: f32,
        moon: Vec3,
        land_altitude: f32,
        sunlight: Vec3,
        terrain_altitude: f32,
        moonlight: Vec3,
        deck_altitude: f32,
        land_albedo: Vec3,
        overcast: f32,
        night_glow: Vec3,
        deck_transmittance: f32,
    }
}

impl AtmosphereUniform {
    pub fn new(environment: &Environment, camera_altitude: f64) -> Self {
        const MEADOW_ALBEDO: Vec3 = Vec3::new(0.105, 0.13, 0.045);
        const SNOW_ALBEDO: Vec3 = Vec3::splat(0.75);
        let (Environment { celestial, weather, heights, .. }, land) =
            (environment, environment.land());
        let kilometres =
            |altitude: f64| (altitude.clamp(land + ALTITUDE_STEP, 99_000.0) / 1000.0) as f32;
        let exposed = |lux: f64| weather.skylight * (lux * environment.pre_exposure()) as f32;
        // A layer counts by its cover, so that nothing jumps as one appears.
        let (stratus, cumulus) = (weather.stratus, weather.cumulus);
        let shares = Vec3::new(stratus.cover.powi(2), 0.8 * cumulus.cover.powi(2), 1e-9);
        let mean = |of_stratus: f32, of_cumulus: f32, of_none: f32| {
            shares.dot(Vec3::new(of_stratus, of_cumulus, of_none)) / shares.element_sum()
        };
        let deck = land + f64::from(mean(stratus.base, cumulus.base, 9000.0));
        let optical_depth = (stratus.cover * stratus.density * stratus.depth
            + 0.3 * shares.y * cumulus.density * cumulus.depth)
            / 1000.0;
        let terrain = (land + (heights[1] - land).min(9000.0) / 4.0).min(deck - 300.0);
        Self {
            sun: celestial.sun.direction().as_vec3(),
            camera_altitude: kilometres((camera_altitude / ALTITUDE_STEP).round() * ALTITUDE_STEP),
            moon: celestial.moon.direction().as_vec3(),
            land_altitude: (land / 1000.0) as f32,
            sunlight: exposed(SOLAR_LUX),
            terrain_altitude: kilometres(terrain),
            moonlight: exposed(celestial.moon_lux),
            deck_altitude: kilometres(deck),
            land_albedo: (MEADOW_ALBEDO * (1.0 - 0.5 * weather.wetness))
                .lerp(SNOW_ALBEDO, weather.snow),
            overcast: 1.0 - (1.0 - shares.x) * (1.0 - shares.y),
            night_glow: exposed(STARLIGHT_LUX / std::f64::consts::PI),
            // The two-stream estimate for droplets that scatter mostly forward.
            deck_transmittance: 0.8 / (1.0 + 0.11 * optical_depth),
        }
    }
}

pub(crate) struct AtmospherePipelines {
    inputs_layout: wgpu::BindGroupLayout,
    passes: Vec<(ComputePipeline, wgpu::BindGroupLayout)>,
}

/// One view's LUTs.
pub(super) struct SkyLuts {
    air: wgpu::Buffer,
    pub views: [wgpu::TextureView; 5],
    /// For each pass: what it reads and what it writes.
    groups: [[wgpu::BindGroup; 2]; 5],
    /// What they were last made from, and by which version of the shader.
    pub made: Option<(AtmosphereUniform, u64)>,
}

impl AtmospherePipelines {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        use TextureViewDimension::{D2, D3};
        let inputs_layout = gpu.layout(
            "sky inputs",
            ShaderStages::COMPUTE,
            &[Binding::Uniform, Binding::Sampler, Binding::Texture, Binding::Texture],
        );
        let pass = |(entry_point, [.., depth]): (_, [u32; 3])| {
            let output = Binding::StorageTexture(if depth > 1 { D3 } else { D2 }, FORMAT);
            let output = gpu.layout("sky table", ShaderStages::COMPUTE, &[output]);
            let groups = [Some(&inputs_layout), Some(&output)];
            Ok((gpu.compute_pipeline("atmosphere/luts.wgsl", entry_point, &groups)?, output))
        };
        Ok(Self { passes: LUTS.into_iter().map(pass).collect::<Result<_>>()?, inputs_layout })
    }

    pub(super) fn create_luts(&self, gpu: &Gpu, sampler: &wgpu::Sampler) -> SkyLuts {
        let views = LUTS.map(|(name, size)| {
            gpu.texture_view(
                name,
                TextureDesc::volume(size, FORMAT, TextureUsages::STORAGE_BINDING),
            )
        });
        let air = gpu.uniform::<AtmosphereUniform>("air");
        let groups = std::array::from_fn(|pass| {
            let [transmittance, scattering] =
                [0, 1].map(|table| if table < pass { &views[table] } else { &gpu.blank });
            [
                gpu.bind(&self.inputs_layout, &[&air, sampler, transmittance, scattering]),
                gpu.bind(&self.passes[pass].1, &[&views[pass]]),
            ]
        });
        SkyLuts { air, views, groups, made: None }
    }

    pub(super) fn record(
        &self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        luts: &mut SkyLuts,
        air: AtmosphereUniform,
    ) {
        let version = self.passes.iter().map(|(pipeline, _)| pipeline.version()).sum();
        let first = match luts.made.replace((air, version)).filter(|(_, old)| *old == version) {
            Some((old, _)) if old == air => return,
            Some((old, _))
                if AtmosphereUniform { camera_altitude: air.camera_altitude, ..old } == air =>
            {
                3
            }
            Some(_) => 2,
            None => 0,
        };
        gpu.write(&luts.air, &air);
        for (pass, (_, [width, height, _])) in LUTS.into_iter().enumerate().skip(first) {
            let workgroups = [width, height].map(|side| side.div_ceil(WORKGROUP_SIDE));
            let groups = luts.groups[pass].each_ref();
            recorder.compute_pass("sky", &self.passes[pass].0, &groups, workgroups);
        }
    }
}
