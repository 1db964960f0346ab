// Reading the sky's tables. Lengths are metres, and light is in kilolux and kcd/m².

#import rainshadow::atmosphere::air::{
    AERIAL_REACH, SOLAR_ILLUMINANCE, SkyInputs, SkyLight, horizon_rise, sun_table_uv, view_table_uv,
}
#import rainshadow::common::math::PI

@group(2) @binding(0) var<uniform> sky: SkyInputs;
@group(2) @binding(1) var<uniform> sky_light: SkyLight;
@group(2) @binding(2) var sky_sampler: sampler;
@group(2) @binding(3) var sunlight_table: texture_2d<f32>;
@group(2) @binding(4) var sky_table: texture_2d<f32>;
@group(2) @binding(5) var aerial_table: texture_3d<f32>;

// On a surface that faces the sun.
fn sunlight(altitude: f32) -> vec3f {
    let uv = sun_table_uv(altitude / 1000.0, sky.sun.y);
    return SOLAR_ILLUMINANCE * textureSampleLevel(sunlight_table, sky_sampler, uv, 0.0).rgb;
}

// From the sky and the land, as an ambient cube (Mitchell et al. 2006).
fn skylight(normal: vec3f) -> vec3f {
    let x = select(sky_light.irradiance[0], sky_light.irradiance[1], normal.x < 0.0);
    let y = select(sky_light.irradiance[2], sky_light.irradiance[3], normal.y < 0.0);
    let z = select(sky_light.irradiance[4], sky_light.irradiance[5], normal.z < 0.0);
    return mat3x3f(x.rgb, y.rgb, z.rgb) * (normal * normal);
}

fn horizon() -> f32 {
    return horizon_rise(sky.camera_altitude - sky.land_altitude);
}

fn sunless_sky(direction: vec3f) -> vec3f {
    return textureSampleLevel(sky_table, sky_sampler, view_table_uv(direction, sky.sun, horizon()), 0.0).rgb;
}

fn sky_radiance(direction: vec3f) -> vec3f {
    const SUN_RADIUS = 0.00466;
    var radiance = sunless_sky(direction);
    let from_sun = distance(direction, sky.sun) / SUN_RADIUS;
    if from_sun < 1.1 && direction.y > horizon() {
        let disc = 1.0 - smoothstep(0.9, 1.1, from_sun);
        radiance += disc * sunlight(sky.camera_altitude * 1000.0) / (PI * SUN_RADIUS * SUN_RADIUS);
    }
    return radiance;
}

// The light of `metres` of air, and in alpha the share that it lets through.
fn air_between(direction: vec3f, metres: f32) -> vec4f {
    let slices = f32(textureDimensions(aerial_table).z);
    // Slices lie at squares, but haze grows evenly with distance, so blend by the distance.
    let squared = min(metres / (1000.0 * AERIAL_REACH), 1.0) * (slices - 1.0) * (slices - 1.0);
    let nearer = floor(sqrt(squared));
    let slice = nearer + (squared - nearer * nearer) / (2.0 * nearer + 1.0);
    let place = vec3f(view_table_uv(direction, sky.sun, 0.0), (slice + 0.5) / slices);
    return textureSampleLevel(aerial_table, sky_sampler, place, 0.0);
}

fn through_air(radiance: vec3f, direction: vec3f, metres: f32) -> vec3f {
    let air = air_between(direction, metres);
    return radiance * air.a + air.rgb;
}
