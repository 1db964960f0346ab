//! Rain, snow and dust, in layers of particles that share a size and a velocity.

use glam::{DVec3, Vec3, Vec3Swizzles};
use rainshadow_gpu::gpu_struct;

use super::PERIOD;
use crate::frame_data::Environment;

/// Four sizes of raindrop, snow and dust.
pub(crate) const PARTICLE_LAYERS: usize = 6;
/// The most particles in one.
pub(crate) const MAX_LAYER_PARTICLES: u32 = 1 << 16;
/// Diameters in mm, with their terminal speeds in m/s (Gunn and Kinzer 1949).
const DROPS: [(f32, f64); 4] = [(0.5, 2.06), (1.0, 4.03), (2.0, 6.49), (3.0, 8.06)];

gpu_struct! {
    pub(super) struct ParticleLayer = "ParticleLayer" in "rain/occlusion.wgsl" {
        offset: Vec3,
        width: f32,
        velocity: Vec3,
        opacity: f32,
        albedo: Vec3,
        flutter: f32,
    }
}

/// Each layer, with how many of its particles show.
pub(super) fn particle_layers(
    environment: &Environment,
    camera: DVec3,
) -> [(ParticleLayer, u32); PARTICLE_LAYERS] {
    /// Near the ground, where they are seen, the wind is weaker than at the 10 m that it is given for.
    const WIND_SHARE: f64 = 0.7;
    let weather = &environment.weather;
    // Gusts push everything to and fro, by a distance whose rate of change is known.
    let gust = 0.25 * f64::from(weather.gusts) * weather.wind.as_dvec2().perp();
    let blown = (environment.drift + gust * environment.clock.sin()) * WIND_SHARE;
    let wind = (weather.wind.as_dvec2() + gust * environment.clock.cos()) * WIND_SHARE;
    // It all starts within the clouds, and dust stays as low as its haze.
    let cloud = if weather.cumulus.cover > weather.stratus.cover {
        weather.cumulus
    } else {
        weather.stratus
    };
    let height = (camera.y - environment.land()).max(0.0) as f32;
    let below_cloud = (1.0 - 2.0 * (height - cloud.base) / cloud.depth).clamp(0.0, 1.0);
    let layer = |fall_speed: f64, count: f32, look: ParticleLayer| {
        let travelled = blown.extend(-fall_speed * environment.clock).xzy();
        let offset = (travelled - camera).rem_euclid(DVec3::splat(PERIOD.into())).as_vec3();
        let velocity = wind.extend(-fall_speed).xzy().as_vec3();
        (ParticleLayer { offset, velocity, ..look }, (count as u32).min(MAX_LAYER_PARTICLES))
    };
    let look = |width, opacity, albedo, flutter| ParticleLayer {
        width,
        opacity,
        albedo,
        flutter,
        ..ParticleLayer::default()
    };
    let [drizzle, small, middling, large] = DROPS.map(|(diameter, speed)| {
        // The share of the water's surface that lies in drops of this size (Marshall and Palmer 1948).
        let slope = 4.1 * weather.rainfall.max(1e-6).powf(-0.21);
        let amount = diameter.powi(3) * (-slope * diameter).exp() * weather.rainfall.min(1.0);
        // Each is drawn wider than it is, as it stands for many.
        layer(
            speed,
            190_000.0 * amount * below_cloud,
            look(0.002 + 0.0012 * diameter, 0.2, Vec3::ONE, 0.0),
        )
    });
    let snow = layer(
        1.0,
        22_000.0 * weather.snowfall.sqrt() * below_cloud,
        look(0.014, 0.9, Vec3::splat(1.15), 0.25),
    );
    let dust = layer(
        0.1,
        20_000.0 * weather.dust * (-height / weather.fog_height).exp(),
        look(0.006, 0.3, weather.fog_colour * 0.6, 0.3),
    );
    [drizzle, small, middling, large, snow, dust]
}
