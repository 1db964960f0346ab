//! The sky: its tables, and the light that everything takes from it.

mod tables;

use glam::{DVec3, Mat4, Vec2, Vec3, Vec4};
use rainshadow_world::Settings;
use wgpu::{AddressMode, BufferUsages, ShaderStages, TextureView};

pub(crate) use tables::Atmosphere;

use crate::canvas::{Canvas, Effect};
use crate::error::Result;
use crate::gpu::{Gpu, Recorder, Slot, gpu_struct};
use crate::moment::Moment;
use tables::{Air, Tables};

const AMBIENT: Effect = Effect {
    entry: "ambient",
    formats: &[],
    ..Effect::new(
        "ambient",
        "atmosphere/ambient.wgsl",
        &[Slot::Texture, Slot::Texture, Slot::WritableStorage],
    )
};
const MOON_RADIUS_METRES: f64 = 1_737_400.0;

pub(crate) const AERIAL_SLICES: u32 = 32;

gpu_struct! {
    struct Fog = "Fog" in "atmosphere/sky.wgsl" {
        albedo: Vec3,
        density: f32,
        floor: f32,
        height: f32,
        _padding: [f32; 2],
    }
}

gpu_struct! {
    pub(crate) struct CloudShadow = "CloudShadow" in "atmosphere/sky.wgsl" {
        pub origin: Vec2,
        pub slant: Vec2,
        pub bottom: f32,
        pub top: f32,
        pub scale: f32,
        pub _padding: f32,
    }
}

gpu_struct! {
    pub(crate) struct FlashLight = "Flash" in "atmosphere/sky.wgsl" {
        pub towards: Vec3,
        pub light: f32,
        pub origin: Vec3,
        pub glow: f32,
    }
}

gpu_struct! {
    struct SkyUniform = "Sky" in "atmosphere/sky.wgsl" {
        air: Air,
        stars_from_world: Mat4,
        fog: Fog,
        cloud_shadow: CloudShadow,
        flash: FlashLight,
        key: Vec3,
        exposure: f32,
        key_light: Vec3,
        moon_radius: f32,
        true_sun: Vec3,
        fixed_adaptation: f32,
    }
}

gpu_struct! {
    struct SkyLight = "SkyLight" in "atmosphere/sky.wgsl" {
        irradiance: [Vec4; 6],
        fog: Vec3,
        adaptation: f32,
        mean_key_light: Vec3,
        mood: f32,
    }
}

impl Fog {
    /// Falling rain and snow thicken it, up to the clouds that they fall from.
    fn new(moment: &Moment) -> Self {
        const FALL_HEIGHT: f32 = 800.0;
        let weather = &moment.weather;
        // Extinction per kilometre grows with a power of the rate (Atlas 1953).
        let falling = 0.07 * weather.rainfall.powf(0.63) + 0.8 * weather.snowfall.powf(0.8);
        let density = weather.fog_density + falling;
        Self {
            albedo: weather.fog_colour,
            density: density / 1000.0,
            floor: moment.land() as f32,
            height: weather.fog_height
                + (FALL_HEIGHT - weather.fog_height) * falling / density.max(1e-9),
            _padding: [0.0; 2],
        }
    }
}

/// One view's sky.
pub(crate) struct Sky {
    tables: Tables,
    uniform: wgpu::Buffer,
    light: wgpu::Buffer,
    samplers: [wgpu::Sampler; 2],
    /// Without clouds or ambient light, for the passes that make those.
    pub clear_group: wgpu::BindGroup,
    layout: wgpu::BindGroupLayout,
}

impl Sky {
    /// For `atmosphere/sky.wgsl`.
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        use Slot::{Sampler, Texture, Uniform, Volume};
        let slots =
            [Uniform, Uniform, Sampler, Sampler, Texture, Texture, Volume, Texture, Texture];
        gpu.layout("sky", ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE, &slots)
    }

    pub fn new(gpu: &Gpu, atmosphere: &Atmosphere) -> Self {
        let samplers =
            [AddressMode::ClampToEdge, AddressMode::Repeat].map(|mode| gpu.sampler([mode; 2], 1));
        let tables = atmosphere.create_tables(gpu, &samplers[0]);
        let (uniform, layout) = (gpu.uniform::<SkyUniform>("sky"), Self::layout(gpu));
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM;
        let [light, unlit] =
            [(); 2].map(|()| gpu.buffer("sky light", size_of::<SkyLight>() as u64, usage));
        let clear = [&tables.views[2], &gpu.blank];
        let clear_group = bind(gpu, &layout, [&uniform, &unlit], &samplers, &tables, clear);
        Self { tables, uniform, light, samplers, clear_group, layout }
    }

    pub fn forget(&mut self) {
        self.tables.made = None;
    }

    pub fn scattering_table(&self) -> &TextureView {
        &self.tables.views[1]
    }

    pub fn update(
        &mut self,
        (gpu, recorder, atmosphere): (&Gpu, &mut Recorder, &Atmosphere),
        settings: &Settings,
        moment: &Moment,
        camera: DVec3,
        (cloud_shadow, flash): (CloudShadow, FlashLight),
    ) {
        // A reflected-light meter, whose constant is 12.5, puts 2^EV ÷ 8 cd/m² at middle grey.
        let fixed_exposure = settings.exposure.map_or(0.0, |value| 0.18 * 8.0 / value.exp2());
        let (exposure, (key, key_lux)) = (moment.pre_exposure(), moment.key_light());
        let Moment { heavens, weather, .. } = moment;
        let (air, fog) = (Air::new(moment, camera.y), Fog::new(moment));
        let veil = 1.0 - 0.35 * weather.cirrus_cover.powi(2);
        let uniform = SkyUniform {
            air,
            stars_from_world: Mat4::from_mat3(heavens.world_from_stars.transpose().as_mat3()),
            fog: if settings.fog { fog } else { Fog { density: 0.0, ..fog } },
            cloud_shadow,
            flash,
            key: key.as_vec3(),
            exposure: exposure as f32,
            key_light: weather.sunlight * veil * (key_lux * exposure) as f32,
            moon_radius: (MOON_RADIUS_METRES / heavens.moon.distance) as f32,
            true_sun: heavens.true_sun.as_vec3(),
            fixed_adaptation: (fixed_exposure / exposure) as f32,
        };
        gpu.write(&self.uniform, &uniform);
        atmosphere.record(gpu, recorder, &mut self.tables, air);
    }

    /// Sums the ambient light, and hands the finished sky to the passes that follow. `clouds` are
    /// the dome with them in it, and their shadow map.
    pub fn finish(&self, canvas: &mut Canvas<'_>, clouds: Option<[&TextureView; 2]>) -> Result<()> {
        let gpu = canvas.gpu;
        let maps = clouds.unwrap_or([&self.tables.views[2], &gpu.blank]);
        canvas.dispatch(&AMBIENT, &[maps[0], maps[1], &self.light])?;
        let buffers = [&self.uniform, &self.light];
        canvas.sky = bind(gpu, &self.layout, buffers, &self.samplers, &self.tables, maps);
        Ok(())
    }
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    [uniform, light]: [&wgpu::Buffer; 2],
    [clamping, wrapping]: &[wgpu::Sampler; 2],
    Tables { views: [sunlight, _, _, sky, aerial], .. }: &Tables,
    [dome, cloud_shadow]: [&TextureView; 2],
) -> wgpu::BindGroup {
    gpu.bind_again(
        layout,
        &[uniform, light, clamping, wrapping, sunlight, sky, aerial, dome, cloud_shadow],
    )
}
