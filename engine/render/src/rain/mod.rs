//! Rain and snow: on surfaces, in the air, and the shelter from both.

mod shelter;
mod swarms;

use glam::{DVec3, Mat4, Vec2, Vec3};
use wgpu::{BufferUsages, TextureFormat, TextureView};

pub(crate) use shelter::Shelter;
pub(crate) use swarms::{SWARM_LIMIT, SWARMS};

use crate::canvas::{Canvas, Effect};
use crate::depth::DepthProjection;
use crate::error::Result;
use crate::gbuffer::{self, GBuffer};
use crate::gpu::{Bindable, Gpu, Slot, TextureSpec, colour_target, gpu_struct, layer_view};
use crate::moment::Moment;
use swarms::Swarm;

/// The metres and the seconds after which every pattern repeats.
pub(crate) const PERIOD: u32 = 256;
pub(crate) const RIPPLE_FRAMES: u32 = 16;
/// Along a side of the grid around the camera.
pub(crate) const SPLASH_CELLS: u32 = 80;
const PATTERN_TEXELS: u32 = 128;

const SLOTS: &[Slot] = &[
    Slot::Storage,
    Slot::DepthArray,
    Slot::DepthArray,
    Slot::ComparisonSampler,
    Slot::TextureArray,
];
const PATTERNS: Effect = Effect {
    formats: &[TextureFormat::Rgba8Unorm],
    ..Effect::new("rain", "rain/patterns.wgsl", &[])
};
const SURFACES: Effect = Effect {
    formats: gbuffer::FORMATS.split_at(3).0,
    ..Effect::new("rain", "rain/surfaces.wgsl", SLOTS)
};
const FALLING: Effect = Effect {
    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
    depth: Some(false),
    ..Effect::new("particles", "rain/falling.wgsl", SLOTS)
};
const SPLASHES: Effect = Effect { file: "rain/splashes.wgsl", ..FALLING };

gpu_struct! {
    struct RainUniform = "Rain" in "rain/shelter.wgsl" {
        near_from_relative: Mat4,
        far_from_relative: Mat4,
        swarms: [Swarm; SWARMS],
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

pub(crate) fn lies_on_surfaces(moment: &Moment) -> bool {
    moment.weather.wetness + moment.weather.snow > 0.0
}

pub(crate) fn falls(moment: &Moment) -> bool {
    moment.weather.rainfall + moment.weather.snowfall + moment.weather.dust > 0.0
}

/// One view's rain.
pub(crate) struct Rain {
    pub shelter: Shelter,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    patterns: TextureView,
    /// The version of the shader that baked them.
    patterns_version: Option<u64>,
    counts: [u32; SWARMS],
    has_splashes: bool,
    near_from_relative: Mat4,
}

impl Rain {
    pub fn new(gpu: &Gpu) -> Self {
        let patterns = TextureSpec::target([PATTERN_TEXELS; 2], PATTERNS.formats[0]);
        Self {
            shelter: Shelter::new(gpu),
            uniform: gpu.buffer(
                "rain",
                size_of::<RainUniform>() as u64,
                BufferUsages::STORAGE | BufferUsages::COPY_DST,
            ),
            sampler: gpu.comparison_sampler(),
            patterns: gpu
                .texture_view("rain patterns", TextureSpec { layers: RIPPLE_FRAMES, ..patterns }),
            patterns_version: None,
            counts: [0; _],
            has_splashes: false,
            near_from_relative: Mat4::ZERO,
        }
    }

    /// `centre` is that of the shelter maps, whose projections are `[near, far]`.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        moment: &Moment,
        [camera, centre]: [DVec3; 2],
        [near, far]: [DepthProjection; 2],
    ) {
        let (weather, swarms) = (&moment.weather, swarms::swarms(moment, camera));
        (self.counts, self.has_splashes) = (swarms.map(|(_, count)| count), weather.rainfall > 0.0);
        self.near_from_relative = near.map_from_relative(camera);
        let uniform = RainUniform {
            near_from_relative: self.near_from_relative,
            far_from_relative: far.map_from_relative(camera),
            swarms: swarms.map(|(swarm, _)| swarm),
            through_near: near.through().as_vec3(),
            rainfall: weather.rainfall,
            anchor: camera.rem_euclid(DVec3::splat(PERIOD.into())).as_vec3(),
            seconds: (moment.clock % f64::from(PERIOD)) as f32,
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

    /// The near maps, with the way to their coordinates from the camera's.
    pub fn near_shelter(&self) -> (Mat4, &TextureView) {
        (self.near_from_relative, &self.shelter.maps[0].array)
    }

    fn inputs(&self) -> [&dyn Bindable; 5] {
        let [near, far] = &self.shelter.maps;
        [&self.uniform, &near.array, &far.array, &self.sampler, &self.patterns]
    }

    /// The passes that follow read the rewritten G-buffer.
    pub fn wet_surfaces(&mut self, canvas: &mut Canvas<'_>, gbuffer: &mut GBuffer) -> Result<()> {
        let version = canvas.version(&PATTERNS)?;
        if self.patterns_version.replace(version) != Some(version) {
            for frame in 0..RIPPLE_FRAMES {
                let target = layer_view(self.patterns.texture(), frame, 0);
                canvas.draw_numbered(&PATTERNS, &[&target], &[], frame)?;
            }
        }
        let (targets, group) = gbuffer.second(canvas.gpu);
        canvas.draw(&SURFACES, &targets.each_ref(), &self.inputs())?;
        canvas.subject = group.clone();
        Ok(())
    }

    pub fn draw_falling(
        &self,
        canvas: &mut Canvas<'_>,
        gbuffer: &GBuffer,
        picture: &TextureView,
    ) -> Result<()> {
        let targets = [colour_target(picture, false)];
        if self.has_splashes {
            canvas
                .begin(&SPLASHES, &targets, gbuffer.depth_test(), &self.inputs())?
                .draw(0..4, 0..SPLASH_CELLS.pow(2));
        }
        let mut pass = canvas.begin(&FALLING, &targets, gbuffer.depth_test(), &self.inputs())?;
        for (swarm, count) in (0..).zip(self.counts) {
            pass.draw(0..4, swarm * SWARM_LIMIT..swarm * SWARM_LIMIT + count);
        }
        Ok(())
    }
}
