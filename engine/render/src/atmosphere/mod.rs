//! The sky: atmospheric scattering from LUTs (Hillaire 2020), exponential height fog, and the
//! ambient cube that everything is lit by.

mod luts;

use glam::{DVec3, Mat4, Vec3, Vec4};
use rainshadow_gpu::{Binding, Gpu, Recorder, TextureDesc, WorkgroupMemory, gpu_struct};
use rainshadow_world::Settings;
use wgpu::{AddressMode, BufferUsages, TextureView};

pub(crate) use luts::AtmospherePipelines;

use crate::error::Result;
use crate::frame_data::Environment;
use crate::pass::{
    CloudMaps, CloudShadow, FlashLight, HDR_FORMAT, PassEncoder, ScreenPassDesc, sky_layout,
};
use luts::{AtmosphereUniform, SkyLuts};

pub(crate) const AMBIENT: ScreenPassDesc = ScreenPassDesc {
    entry: "ambient",
    formats: &[],
    workgroup_memory: WorkgroupMemory::Undefined,
    ..ScreenPassDesc::new(
        "ambient",
        "atmosphere/ambient.wgsl",
        &[Binding::Texture, Binding::Texture, Binding::WritableStorage],
    )
};
/// Per metre. Froxels hold a factor on the fog, so there has to be some.
const THINNEST_FOG: f32 = 1e-6;
const MOON_RADIUS_METRES: f64 = 1_737_400.0;

pub(crate) const AERIAL_SLICES: u32 = 32;

gpu_struct! {
    struct FogUniform = "Fog" in "atmosphere/sky.wgsl" {
        albedo: Vec3,
        density: f32,
        floor: f32,
        height: f32,
        _padding: [f32; 2],
    }
}

gpu_struct! {
    struct SkyUniform = "Sky" in "atmosphere/sky.wgsl" {
        air: AtmosphereUniform,
        stars_from_world: Mat4,
        fog: FogUniform,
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
    struct SkyLightUniform = "SkyLight" in "atmosphere/sky.wgsl" {
        irradiance: [Vec4; 6],
        fog: Vec3,
        adaptation: f32,
        mean_key_light: Vec3,
        mood: f32,
    }
}

impl FogUniform {
    /// Falling rain and snow thicken it, up to the clouds that they fall from.
    fn new(environment: &Environment) -> Self {
        const FALL_HEIGHT: f32 = 800.0;
        let weather = &environment.weather;
        // Extinction per kilometre grows with a power of the rate (Atlas 1953).
        let falling = 0.07 * weather.rainfall.powf(0.63) + 0.8 * weather.snowfall.powf(0.8);
        let density = weather.fog_density + falling;
        Self {
            albedo: weather.fog_colour,
            density: density / 1000.0,
            floor: environment.land() as f32,
            height: weather.fog_height
                + (FALL_HEIGHT - weather.fog_height) * falling / density.max(1e-9),
            _padding: [0.0; 2],
        }
    }
}

pub(crate) struct SkyInputs<'a> {
    pub atmosphere: &'a AtmospherePipelines,
    pub settings: &'a Settings,
    pub environment: &'a Environment,
    pub camera: DVec3,
    pub cloud_shadow: CloudShadow,
    pub flash: FlashLight,
}

/// One view's sky.
pub(crate) struct Sky {
    luts: SkyLuts,
    uniform: wgpu::Buffer,
    light: wgpu::Buffer,
    samplers: [wgpu::Sampler; 2],
    /// This frame's dome and cloud shadows.
    cloud_maps: [TextureView; 2],
    no_froxels: TextureView,
    /// Without clouds or ambient light, for the passes that make those.
    pub clear_group: wgpu::BindGroup,
    layout: wgpu::BindGroupLayout,
}

impl Sky {
    pub fn new(gpu: &Gpu, atmosphere: &AtmospherePipelines) -> Self {
        let samplers =
            [AddressMode::ClampToEdge, AddressMode::Repeat].map(|mode| gpu.sampler([mode; 2], 1));
        let luts = atmosphere.create_luts(gpu, &samplers[0]);
        let (uniform, layout) = (gpu.uniform::<SkyUniform>("sky"), sky_layout(gpu));
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM;
        let [light, unlit] =
            [(); 2].map(|()| gpu.buffer("sky light", size_of::<SkyLightUniform>() as u64, usage));
        let desc = TextureDesc::volume([1, 1, 2], HDR_FORMAT, wgpu::TextureUsages::empty());
        let no_froxels = gpu.texture_view("no froxels", desc);
        let cloud_maps = [luts.views[2].clone(), gpu.blank.clone()];
        let clear = [&cloud_maps[0], &cloud_maps[1], &no_froxels];
        let clear_group = bind(gpu, &layout, [&uniform, &unlit], &samplers, &luts, clear);
        Self { luts, uniform, light, samplers, cloud_maps, no_froxels, clear_group, layout }
    }

    pub fn invalidate(&mut self) {
        self.luts.made = None;
    }

    pub fn multiple_scattering_lut(&self) -> &TextureView {
        &self.luts.views[1]
    }

    /// Uploads the sky's uniform, and rebuilds the LUTs that are out of date.
    pub fn update(&mut self, gpu: &Gpu, recorder: &mut Recorder, inputs: SkyInputs<'_>) {
        profiling::function_scope!();
        let SkyInputs { atmosphere, settings, environment, camera, cloud_shadow, flash } = inputs;
        // A reflected-light meter, whose constant is 12.5, puts 2^EV ÷ 8 cd/m² at middle grey.
        let fixed_exposure = settings.exposure.map_or(0.0, |value| 0.18 * 8.0 / value.exp2());
        let (exposure, (key, key_lux)) = (environment.pre_exposure(), environment.key_light());
        let Environment { celestial, weather, .. } = environment;
        let (air, fog) =
            (AtmosphereUniform::new(environment, camera.y), FogUniform::new(environment));
        let density = match (settings.fog, settings.volumetric_fog) {
            (false, _) => 0.0,
            (true, false) => fog.density,
            (true, true) => fog.density.max(THINNEST_FOG),
        };
        let veil = 1.0 - 0.35 * weather.cirrus_cover.powi(2);
        let uniform = SkyUniform {
            air,
            stars_from_world: Mat4::from_mat3(celestial.world_from_stars.transpose().as_mat3()),
            fog: FogUniform { density, ..fog },
            cloud_shadow,
            flash,
            key: key.as_vec3(),
            exposure: exposure as f32,
            key_light: weather.sunlight * veil * (key_lux * exposure) as f32,
            moon_radius: (MOON_RADIUS_METRES / celestial.moon.distance) as f32,
            true_sun: celestial.true_sun.as_vec3(),
            fixed_adaptation: (fixed_exposure / exposure) as f32,
        };
        gpu.write(&self.uniform, &uniform);
        atmosphere.record(gpu, recorder, &mut self.luts, air);
    }

    /// Sums the ambient light, and hands the finished sky to the passes that follow.
    pub fn finish(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        clouds: Option<CloudMaps<'_>>,
    ) -> Result<()> {
        let gpu = encoder.gpu;
        let maps = clouds.unwrap_or(CloudMaps { dome: &self.luts.views[2], shadow: &gpu.blank });
        encoder.dispatch(&AMBIENT, &[maps.dome, maps.shadow, &self.light])?;
        self.cloud_maps = [maps.dome.clone(), maps.shadow.clone()];
        self.add_froxels(encoder, &self.no_froxels);
        Ok(())
    }

    /// From here on, haze is corrected by what `fog/froxels.wgsl` has found.
    pub fn add_froxels(&self, encoder: &mut PassEncoder<'_>, froxels: &TextureView) {
        let (buffers, [dome, shadow]) = ([&self.uniform, &self.light], &self.cloud_maps);
        let maps = [dome, shadow, froxels];
        encoder.sky_group =
            bind(encoder.gpu, &self.layout, buffers, &self.samplers, &self.luts, maps);
    }
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    [uniform, light]: [&wgpu::Buffer; 2],
    [clamping, wrapping]: &[wgpu::Sampler; 2],
    SkyLuts { views: [transmittance, _, _, sky, aerial], .. }: &SkyLuts,
    [dome, cloud_shadow, froxels]: [&TextureView; 3],
) -> wgpu::BindGroup {
    gpu.bind_cached(
        layout,
        &[
            uniform,
            light,
            clamping,
            wrapping,
            transmittance,
            sky,
            aerial,
            dome,
            cloud_shadow,
            froxels,
        ],
    )
}
