//! Clouds: their shadows, their part in the ambient light, and their picture.

mod noise;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rainshadow_world::Settings;
use rainshadow_world::internal::CloudLayer;
use wgpu::{TextureFormat, TextureView};

pub(crate) use noise::{CloudNoise, DETAIL_SIDE, SHAPE_SIDE};

use crate::atmosphere::CloudShadow;
use crate::canvas::{Canvas, Effect, HDR_FORMAT};
use crate::error::Result;
use crate::gpu::{Gpu, Slot, TextureSpec, bytes_of, colour_target, gpu_struct, layer_view};
use crate::moment::Moment;
use crate::temporal::{Beat, Phase};

/// The kilometres after which the clouds repeat.
pub(crate) const PERIOD: u32 = 48;
/// How many times faster than near the ground the wind blows at the clouds, and at the cirrus.
const WIND_ALOFT: [f64; 2] = [2.5, 5.0];
/// How fast the noise rises through the clouds, in m/s.
const CHURN_SPEED: f64 = 1.2;
/// In metres. It divides the period.
const SHADOW_SIDE: f64 = 24_000.0;
const SHADOW_TEXELS: u32 = 384;
const DOME_TEXELS: u32 = 128;
/// The shadow map and the dome are drawn a band at a time, over this many frames.
const BANDS: u32 = 16;
const TURNS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]];

const DOME: Effect = Effect {
    entry: "dome",
    subject: field_layout,
    ..Effect::new("clouds", "clouds/surroundings.wgsl", &[])
};
const SHADOW: Effect = Effect { entry: "shadow", formats: &[TextureFormat::R8Unorm], ..DOME };
const MARCH: Effect = Effect {
    file: "clouds/picture.wgsl",
    entry: "march",
    slots: &[Slot::Depth, Slot::TextureArray, Slot::TextureArray],
    formats: &[HDR_FORMAT; 2],
    ..DOME
};
const RECONSTRUCT: Effect = Effect { entry: "reconstruct", ..MARCH };

gpu_struct! {
    struct Layer = "Layer" in "clouds/field.wgsl" {
        cover: f32,
        base: f32,
        depth: f32,
        density: f32,
    }
}

gpu_struct! {
    struct CloudUniform = "Clouds" in "clouds/field.wgsl" {
        stratus: Layer,
        cumulus: Layer,
        light: Vec3,
        erosion: f32,
        camera: Vec3,
        churn: f32,
        blown: Vec3,
        steps: f32,
        cirrus_camera: Vec2,
        cirrus_cover: f32,
        cirrus_altitude: f32,
        bottom: f32,
        top: f32,
        turn: Vec2,
        shadow_centre: Vec2,
        whole_share: f32,
        noise_frame: u32,
        shift: Vec2,
        _padding: Vec2,
    }
}

fn field_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    use Slot::{Texture, Uniform, Volume};
    let slots = [Uniform, Texture, Texture, Volume, Volume, Texture];
    gpu.layout("clouds", wgpu::ShaderStages::FRAGMENT, &slots)
}

/// Whether a view has any cloud to draw.
pub(crate) fn are_present(moment: &Moment) -> bool {
    moment.weather.cirrus_cover > 0.0 || moment.cloud_altitudes().is_some()
}

/// A place in the frame that moves with the wind, in metres within the period.
fn in_wind(moment: &Moment, place: DVec2, wind_aloft: f64) -> DVec2 {
    (place - moment.drift * wind_aloft).rem_euclid(DVec2::splat(1000.0 * f64::from(PERIOD)))
}

pub(crate) fn shadow(moment: &Moment, camera: DVec3) -> CloudShadow {
    /// A lower light is taken to be this high, so that shadows stay within the map.
    const LEAST_RISE: f64 = 0.12;
    let Some([bottom, top]) = moment.cloud_altitudes() else { return CloudShadow::default() };
    let (light, _) = moment.key_light();
    CloudShadow {
        origin: (in_wind(moment, camera.xz(), WIND_ALOFT[0]) / SHADOW_SIDE).as_vec2(),
        slant: (light.xz() / light.y.max(LEAST_RISE)).as_vec2(),
        bottom: bottom as f32,
        top: top as f32,
        scale: (1.0 / SHADOW_SIDE) as f32,
        _padding: 0.0,
    }
}

impl CloudUniform {
    fn new(settings: &Settings, moment: &Moment, beat: &Beat, camera: DVec3) -> Self {
        let kilometres = |metres: f64| (metres / 1000.0) as f32;
        let altitude = |height: f32| kilometres(moment.land() + f64::from(height));
        let layer = |CloudLayer { cover, base, depth, density }| Layer {
            cover,
            base: altitude(base),
            depth: depth / 1000.0,
            density,
        };
        let [low, high] =
            WIND_ALOFT.map(|wind| (in_wind(moment, camera.xz(), wind) / 1000.0).as_vec2());
        let [bottom, top] = moment.cloud_altitudes().unwrap_or_default().map(kilometres);
        let blown = ((moment.drift - beat.earlier.moment.drift) * WIND_ALOFT[0]).as_vec2();
        let (weather, lux) = (&moment.weather, moment.key_light().1 * moment.pre_exposure());
        let ground = kilometres(moment.heights[0].midpoint(moment.heights[1]));
        Self {
            stratus: layer(weather.stratus),
            cumulus: layer(weather.cumulus),
            light: weather.skylight * lux as f32,
            erosion: weather.cloud_erosion,
            camera: Vec3::new(low.x, kilometres(camera.y.clamp(-500.0, 1e6)), low.y),
            churn: ((moment.clock * CHURN_SPEED / 1000.0) % f64::from(PERIOD)) as f32,
            blown: Vec3::new(blown.x, 0.0, blown.y),
            steps: settings.cloud_steps as f32,
            cirrus_camera: high,
            cirrus_cover: weather.cirrus_cover,
            cirrus_altitude: altitude(weather.cirrus_altitude),
            bottom,
            top,
            turn: TURNS[beat.frame as usize % TURNS.len()].into(),
            shadow_centre: low + shadow(moment, camera).slant * (bottom - ground),
            whole_share: match beat.phase {
                Phase::Cut => 1.0,
                Phase::Refining { index, .. } => 1.0 / (index + 1) as f32,
                _ => 0.0,
            },
            noise_frame: if beat.phase == Phase::Live { beat.frame / 4 } else { beat.frame },
            // A still's samples share out each step evenly.
            shift: match beat.phase {
                Phase::Refining { index, count } => {
                    Vec2::new((index * 3 % count) as f32, 1.0) / count as f32
                }
                _ => Vec2::Y,
            },
            _padding: Vec2::ZERO,
        }
    }
}

/// The two layers of `clouds/picture.wgsl`'s `Texel`.
struct Picture {
    array: TextureView,
    layers: [TextureView; 2],
}

impl Picture {
    fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let array = gpu.texture_view(
            "clouds",
            TextureSpec { layers: 2, ..TextureSpec::target(size, HDR_FORMAT) },
        );
        Self { layers: [0, 1].map(|layer| layer_view(array.texture(), layer, 0)), array }
    }
}

/// One view's clouds.
pub(crate) struct Clouds {
    uniform: wgpu::Buffer,
    field: wgpu::BindGroup,
    dome: TextureView,
    shadow: TextureView,
    fresh: Picture,
    /// This frame's, then the last one's.
    pictures: [Picture; 2],
    /// Whether the last frame had volumes.
    drawn: Option<bool>,
    is_whole: bool,
    pub bytes: u64,
}

impl Clouds {
    pub fn new(
        gpu: &Gpu,
        settings: &Settings,
        size: [u32; 2],
        noise: &CloudNoise,
        scattering: &TextureView,
    ) -> Self {
        let size = size.map(|side| side.div_ceil(settings.cloud_pixel));
        let uniform = gpu.uniform::<CloudUniform>("clouds");
        let [coverage, curves, shape, detail] = &noise.textures;
        let [dome, shadow] =
            [(DOME, DOME_TEXELS), (SHADOW, SHADOW_TEXELS)].map(|(effect, side)| {
                gpu.texture_view(effect.entry, TextureSpec::target([side; 2], effect.formats[0]))
            });
        let fresh = Picture::new(gpu, size.map(|side| side.div_ceil(2)));
        Self {
            bytes: noise.textures.iter().chain([&dome, &shadow, &fresh.array]).map(bytes_of).sum(),
            field: gpu
                .bind(&field_layout(gpu), &[&uniform, coverage, curves, shape, detail, scattering]),
            uniform,
            dome,
            shadow,
            fresh,
            pictures: [(); 2].map(|()| Picture::new(gpu, size)),
            drawn: None,
            is_whole: true,
        }
    }

    /// Draws the dome and the shadow map, and returns them.
    pub fn surround(
        &mut self,
        canvas: &mut Canvas<'_>,
        settings: &Settings,
        (moment, beat): (&Moment, &Beat),
        camera: DVec3,
    ) -> Result<[&TextureView; 2]> {
        let has_volumes = moment.cloud_altitudes().is_some();
        let is_new = self.drawn.replace(has_volumes) != Some(has_volumes);
        let mut uniform = CloudUniform::new(settings, moment, beat, camera);
        uniform.whole_share = if is_new { 1.0 } else { uniform.whole_share };
        self.is_whole = uniform.whole_share > 0.0;
        canvas.gpu.write(&self.uniform, &uniform);

        // The dome holds pre-exposed light, so its bands must not lag far behind a changing exposure.
        let exposure_change = moment.pre_exposure() / beat.earlier.moment.pre_exposure();
        let is_stale = is_new || beat.starts_afresh();
        let is_dome_stale = is_stale || (exposure_change - 1.0).abs() > 0.002;
        if is_stale || beat.phase == Phase::Live {
            let gbuffer = std::mem::replace(&mut canvas.subject, self.field.clone());
            let maps = [(DOME, &self.dome, is_dome_stale), (SHADOW, &self.shadow, is_stale)];
            for (effect, map, is_stale) in maps.into_iter().take(1 + usize::from(has_volumes)) {
                let mut pass = canvas.begin(&effect, &[colour_target(map, is_stale)], None, &[])?;
                let side = map.texture().width();
                if !is_stale {
                    pass.set_scissor_rect(0, beat.frame % BANDS * side / BANDS, side, side / BANDS);
                }
                pass.draw(0..3, 0..1);
            }
            canvas.subject = gbuffer;
        }
        Ok([&self.dome, &self.shadow])
    }

    /// Draws them as the camera sees them, for `clouds/composite.wgsl`.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        beat: &Beat,
        depth: &TextureView,
    ) -> Result<TextureView> {
        if beat.phase != Phase::Final {
            self.pictures.swap(0, 1);
            let gbuffer = std::mem::replace(&mut canvas.subject, self.field.clone());
            let [now, before] = &self.pictures;
            if !self.is_whole {
                canvas.draw(
                    &MARCH,
                    &self.fresh.layers.each_ref(),
                    &[depth, &before.array, &before.array],
                )?;
            }
            canvas.draw(
                &RECONSTRUCT,
                &now.layers.each_ref(),
                &[depth, &before.array, &self.fresh.array],
            )?;
            canvas.subject = gbuffer;
        }
        Ok(self.pictures[0].array.clone())
    }
}
