//! The weather's clouds as the shaders take them: layers, wind, and where their shadow map lies.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rainshadow_gpu::gpu_struct;
use rainshadow_world::views::environment::CloudLayer;

use super::{CloudInputs, PERIOD};
use crate::frame_data::{Environment, TemporalPhase};
use crate::pass::CloudShadow;

/// How many times faster than near the ground the wind blows at the clouds, and at the cirrus.
const WIND_ALOFT: [f64; 2] = [2.5, 5.0];
/// How fast the noise rises through the clouds, in m/s.
const CHURN_SPEED: f64 = 1.2;
/// In metres. It divides the period.
const SHADOW_SIDE: f64 = 24_000.0;
/// Which texel of each four is marched, frame by frame.
const INTERLEAVE: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]];

gpu_struct! {
    struct CloudLayerUniform = "Layer" in "clouds/density.wgsl" {
        cover: f32,
        base: f32,
        depth: f32,
        density: f32,
    }
}

gpu_struct! {
    pub(super) struct CloudUniform = "Clouds" in "clouds/density.wgsl" {
        stratus: CloudLayerUniform,
        cumulus: CloudLayerUniform,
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
        interleave: Vec2,
        shadow_centre: Vec2,
        pub full_march_weight: f32,
        noise_frame: u32,
        shift: Vec2,
        _padding: Vec2,
    }
}

/// A place in the frame that moves with the wind, in metres within the period.
fn in_wind(environment: &Environment, place: DVec2, wind_aloft: f64) -> DVec2 {
    (place - environment.drift * wind_aloft).rem_euclid(DVec2::splat(1000.0 * f64::from(PERIOD)))
}

pub(crate) fn shadow_projection(environment: &Environment, camera: DVec3) -> CloudShadow {
    /// A lower light is taken to be this high, so that shadows stay within the map.
    const LEAST_RISE: f64 = 0.12;
    let Some([bottom, top]) = environment.cloud_altitudes() else { return CloudShadow::default() };
    let (light, _) = environment.key_light();
    CloudShadow {
        origin: (in_wind(environment, camera.xz(), WIND_ALOFT[0]) / SHADOW_SIDE).as_vec2(),
        slant: (light.xz() / light.y.max(LEAST_RISE)).as_vec2(),
        bottom: bottom as f32,
        top: top as f32,
        scale: (1.0 / SHADOW_SIDE) as f32,
        _padding: 0.0,
    }
}

impl CloudUniform {
    pub fn new(inputs: CloudInputs<'_>) -> Self {
        let CloudInputs { settings, environment, temporal, camera } = inputs;
        let kilometres = |metres: f64| (metres / 1000.0) as f32;
        let altitude = |height: f32| kilometres(environment.land() + f64::from(height));
        let layer = |CloudLayer { cover, base, depth, density }| CloudLayerUniform {
            cover,
            base: altitude(base),
            depth: depth / 1000.0,
            density,
        };
        let [low, high] =
            WIND_ALOFT.map(|wind| (in_wind(environment, camera.xz(), wind) / 1000.0).as_vec2());
        let [bottom, top] = environment.cloud_altitudes().unwrap_or_default().map(kilometres);
        let blown =
            ((environment.drift - temporal.previous.environment.drift) * WIND_ALOFT[0]).as_vec2();
        let (weather, lux) =
            (&environment.weather, environment.key_light().1 * environment.pre_exposure());
        let ground = kilometres(environment.heights[0].midpoint(environment.heights[1]));
        Self {
            stratus: layer(weather.stratus),
            cumulus: layer(weather.cumulus),
            light: weather.skylight * lux as f32,
            erosion: weather.cloud_erosion,
            camera: Vec3::new(low.x, kilometres(camera.y.clamp(-500.0, 1e6)), low.y),
            churn: ((environment.clock * CHURN_SPEED / 1000.0) % f64::from(PERIOD)) as f32,
            blown: Vec3::new(blown.x, 0.0, blown.y),
            steps: settings.cloud_steps as f32,
            cirrus_camera: high,
            cirrus_cover: weather.cirrus_cover,
            cirrus_altitude: altitude(weather.cirrus_altitude),
            bottom,
            top,
            interleave: INTERLEAVE[temporal.frame as usize % INTERLEAVE.len()].into(),
            shadow_centre: low + shadow_projection(environment, camera).slant * (bottom - ground),
            full_march_weight: match temporal.phase {
                TemporalPhase::Cut => 1.0,
                TemporalPhase::Accumulating { index, .. } => 1.0 / (index + 1) as f32,
                _ => 0.0,
            },
            noise_frame: if temporal.phase == TemporalPhase::Live {
                temporal.frame / 4
            } else {
                temporal.frame
            },
            // A still's samples share out each step evenly.
            shift: match temporal.phase {
                TemporalPhase::Accumulating { index, count } => {
                    Vec2::new((index * 3 % count) as f32, 1.0) / count as f32
                }
                _ => Vec2::Y,
            },
            _padding: Vec2::ZERO,
        }
    }
}
