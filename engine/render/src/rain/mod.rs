//! Rain and snow: wet surfaces in the G-buffer (after Lagarde 2013), stateless particles, and the
//! occlusion maps that keep both from under roofs.

mod occlusion;
mod particles;

use glam::{DVec3, Mat4, Vec2, Vec3};
use rainshadow_gpu::{Bindable, Binding, Gpu, TextureDesc, colour_target, gpu_struct, layer_view};
use wgpu::{BufferUsages, TextureFormat, TextureView};

pub(crate) use occlusion::CANOPY_METRES;
pub(crate) use particles::{MAX_LAYER_PARTICLES, PARTICLE_LAYERS};

use crate::depth::{DepthMapView, DepthSteps};
use crate::error::Result;
use crate::frame_data::{Casters, Environment};
use crate::gbuffer::{self, GBuffer};
use crate::pass::{PassEncoder, ScreenPassDesc};
use occlusion::{OcclusionInputs, RainOcclusion};
use particles::ParticleLayer;

/// The metres and the seconds after which every pattern repeats.
pub(crate) const PERIOD: u32 = 256;
pub(crate) const RIPPLE_FRAMES: u32 = 16;
/// Along a side of the grid around the camera.
pub(crate) const SPLASH_CELLS: u32 = 80;
const PATTERN_TEXELS: u32 = 128;

/// Those of `rain/occlusion.wgsl`, and then for what falls the lamps' shadows.
const BINDINGS: &[Binding] = &[
    Binding::Storage,
    Binding::DepthArray,
    Binding::DepthArray,
    Binding::ComparisonSampler,
    Binding::TextureArray,
    Binding::DepthArray,
];
const PATTERNS: ScreenPassDesc = ScreenPassDesc {
    formats: &[TextureFormat::Rgba8Unorm],
    ..ScreenPassDesc::new("rain", "rain/patterns.wgsl", &[])
};
const SURFACES: ScreenPassDesc = ScreenPassDesc {
    formats: gbuffer::FORMATS.split_at(3).0,
    ..ScreenPassDesc::new("rain", "rain/wetness.wgsl", BINDINGS.split_at(5).0)
};
const FALLING: ScreenPassDesc = ScreenPassDesc {
    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
    depth: Some(false),
    ..ScreenPassDesc::new("particles", "rain/particles.wgsl", BINDINGS)
};
const SPLASHES: ScreenPassDesc = ScreenPassDesc { file: "rain/splashes.wgsl", ..FALLING };
pub(crate) const PASSES: [ScreenPassDesc; 4] = [PATTERNS, SURFACES, FALLING, SPLASHES];

gpu_struct! {
    struct RainUniform = "Rain" in "rain/occlusion.wgsl" {
        near_from_relative: Mat4,
        far_from_relative: Mat4,
        canopy_from_relative: Mat4,
        particle_layers: [ParticleLayer; PARTICLE_LAYERS],
        through_near: Vec3,
        rainfall: f32,
        anchor: Vec3,
        seconds: f32,
        wetness: f32,
        puddles: f32,
        flow: f32,
        snow: f32,
        texels: Vec2,
        level: f32,
        _padding: f32,
    }
}

pub(crate) fn lies_on_surfaces(environment: &Environment) -> bool {
    environment.weather.wetness + environment.weather.snow > 0.0
}

pub(crate) fn falls(environment: &Environment) -> bool {
    environment.weather.rainfall + environment.weather.snowfall + environment.weather.dust > 0.0
}

/// The clock in seconds, within the period of the ripples and other patterns.
pub(crate) fn wrapped_clock(environment: &Environment) -> f32 {
    (environment.clock % f64::from(PERIOD)) as f32
}

pub(crate) struct RainInputs<'a> {
    pub environment: &'a Environment,
    pub camera: DVec3,
    /// Under the camera.
    pub ground_height: f64,
    /// Around the world.
    pub bounds: [DVec3; 2],
    pub casters: Casters<'a>,
    /// Changes whenever the crowns of plants may have.
    pub canopy_version: u64,
}

/// One view's rain.
pub(crate) struct Rain {
    occlusion: RainOcclusion,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    patterns: TextureView,
    /// The version of the shader that baked them.
    patterns_version: Option<u64>,
    counts: [u32; PARTICLE_LAYERS],
    has_splashes: bool,
    near_from_relative: Mat4,
}

impl Rain {
    pub fn new(gpu: &Gpu) -> Self {
        let patterns = TextureDesc::target([PATTERN_TEXELS; 2], PATTERNS.formats[0]);
        Self {
            occlusion: RainOcclusion::new(gpu),
            uniform: gpu.buffer(
                "rain",
                size_of::<RainUniform>() as u64,
                BufferUsages::STORAGE | BufferUsages::COPY_DST,
            ),
            sampler: gpu.comparison_sampler(),
            patterns: gpu
                .texture_view("rain patterns", TextureDesc { layers: RIPPLE_FRAMES, ..patterns }),
            patterns_version: None,
            counts: [0; _],
            has_splashes: false,
            near_from_relative: Mat4::ZERO,
        }
    }

    /// Uploads this frame's rain, and adds the steps that its occlusion maps need.
    pub fn prepare(&mut self, gpu: &Gpu, inputs: RainInputs<'_>, steps: &mut DepthSteps) {
        profiling::function_scope!();
        /// From higher than this many metres, the ground's shelter matters more than the air's.
        const HIGHEST_CENTRE: f64 = 12.0;
        let RainInputs { environment, camera, ground_height, bounds, casters, canopy_version } =
            inputs;
        let centre = camera.with_y(camera.y.min(ground_height + HIGHEST_CENTRE));
        let inputs = OcclusionInputs { environment, centre, bounds, casters, canopy_version };
        let [near, far, canopy] = self.occlusion.update(gpu, inputs, steps);
        let (weather, particle_layers) =
            (&environment.weather, particles::particle_layers(environment, camera));
        (self.counts, self.has_splashes) =
            (particle_layers.map(|(_, count)| count), weather.rainfall > 0.0);
        self.near_from_relative = near.map_from_relative(camera);
        let uniform = RainUniform {
            near_from_relative: self.near_from_relative,
            far_from_relative: far.map_from_relative(camera),
            canopy_from_relative: canopy.map_from_relative(camera),
            particle_layers: particle_layers.map(|(layer, _)| layer),
            through_near: near.through().as_vec3(),
            rainfall: weather.rainfall,
            anchor: camera.rem_euclid(DVec3::splat(PERIOD.into())).as_vec3(),
            seconds: wrapped_clock(environment),
            wetness: weather.wetness,
            puddles: weather.puddles,
            flow: weather.flow,
            snow: weather.snow,
            texels: Vec2::new(near.texel as f32, far.texel as f32),
            level: (centre.y.floor() - camera.y) as f32,
            _padding: 0.0,
        };
        gpu.write(&self.uniform, &uniform);
    }

    /// The near maps, for other passes that must know where rain reaches.
    pub fn near_occlusion(&self) -> DepthMapView<'_> {
        DepthMapView {
            map_from_relative: self.near_from_relative,
            array: &self.occlusion.near.array,
        }
    }

    fn resources(&self) -> [&dyn Bindable; 5] {
        let RainOcclusion { near, far, .. } = &self.occlusion;
        [&self.uniform, &near.array, &far.array, &self.sampler, &self.patterns]
    }

    /// The passes that follow read the rewritten G-buffer.
    pub fn wet_surfaces(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        gbuffer: &mut GBuffer,
    ) -> Result<()> {
        let version = encoder.version(&PATTERNS)?;
        if self.patterns_version.replace(version) != Some(version) {
            for frame in 0..RIPPLE_FRAMES {
                let target = layer_view(self.patterns.texture(), frame, 0);
                encoder.draw_numbered(&PATTERNS, &[&target], &[], frame)?;
            }
        }
        let (targets, group) = gbuffer.rewritten(encoder.gpu);
        encoder.draw(&SURFACES, &targets.each_ref(), &self.resources())?;
        encoder.gbuffer_group = group.clone();
        Ok(())
    }

    pub fn draw_falling(
        &self,
        encoder: &mut PassEncoder<'_>,
        gbuffer: &GBuffer,
        lamp_shadows: &TextureView,
        picture: &TextureView,
    ) -> Result<()> {
        let resources = [&self.resources()[..], &[lamp_shadows]].concat();
        let targets = [colour_target(picture, false)];
        if self.has_splashes {
            encoder
                .begin(&SPLASHES, &targets, gbuffer.depth_test(), &resources)?
                .draw(0..4, 0..SPLASH_CELLS.pow(2));
        }
        let mut pass = encoder.begin(&FALLING, &targets, gbuffer.depth_test(), &resources)?;
        for (layer, count) in (0..).zip(self.counts) {
            pass.draw(0..4, layer * MAX_LAYER_PARTICLES..layer * MAX_LAYER_PARTICLES + count);
        }
        Ok(())
    }
}
