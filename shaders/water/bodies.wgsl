// The bodies of water in view, and their Gerstner waves. Positions are relative to the camera.

#import rainshadow::atmosphere::sky::{sky, sky_irradiance, sky_light}
#import rainshadow::common::math::PI

const SHORTEST_SWELL: f32 = #{SHORTEST_SWELL}.0;

struct Water {
    rain_map_from_relative: mat4x4f,
    // The wake map's coordinates are this, plus X and Z times the scale.
    wake_origin: vec2f,
    wake_scale: f32,
    wake_level: f32,
    // The camera's place, and the clock, which wraps at the rain's period.
    anchor: vec2f,
    seconds: f32,
    rainfall: f32,
    // The body that the camera is under, or -1.
    around_camera: i32,
    // The Y of its surface there.
    overhead: f32,
}

struct Body {
    // It lies within `radius` of this rectangle. A river's radius is negative.
    bounds: vec4f,
    colour: vec3f,
    level: f32,
    // Per metre.
    extinction: vec3f,
    radius: f32,
    // Its mesh is finest within this many metres of the camera.
    core: f32,
    first_wave: u32,
    wave_count: u32,
    // The root of the sum of its waves' squared amplitudes.
    wave_height: f32,
}

struct Wave {
    // Along its way, in radians a metre.
    vector: vec2f,
    amplitude: f32,
    // At the camera.
    phase: f32,
}

// A river's cross-section.
struct Section {
    centre: vec3f,
    half_width: f32,
    right: vec2f,
    flow: f32,
    // When the water that is here now set out, in seconds.
    departure: f32,
    body: u32,
}

struct WaterOutput {
    @location(0) colour: vec4f,
    // For `common/water_layer.wgsl`.
    @location(1) layer: vec4u,
}

// Water has no ambient occlusion, so the rain's near maps take that binding.
@group(3) @binding(3) var rain_occlusion_maps: texture_depth_2d_array;
@group(3) @binding(6) var<uniform> water: Water;
@group(3) @binding(7) var<storage> bodies: array<Body>;
// Each body's go from the longest to the shortest.
@group(3) @binding(8) var<storage> waves: array<Wave>;
@group(3) @binding(9) var<storage> sections: array<Section>;
// The picture before any water.
@group(3) @binding(10) var scene_colour: texture_2d<f32>;
@group(3) @binding(11) var wake_map: texture_2d<f32>;

// The light that endless water scatters upwards, where the share `sunlit` of the key light reaches it.
fn deep_radiance(body: Body, sunlit: f32) -> vec3f {
    return body.colour * (sky_irradiance(vec3f(0.0, 1.0, 0.0)) + sunlit * sky_light.mean_key_light * max(sky.key.y, 0.0)) / PI;
}

// From below, the sky is squeezed into a cone, and outside it the surface mirrors the deep.
fn snell_window(direction: vec3f, normal: vec3f) -> f32 {
    const WATER_INDEX = 1.33;
    return saturate(2.5 * dot(refract(direction, -normal, WATER_INDEX), normal));
}

// Gerstner's: the water goes round in circles, which sharpens the crests. A wave fades out where the
// mesh's `spacing` is too coarse for it. `water/waves.rs` sums the same ones.
fn gerstner_displacement(body: Body, rest: vec2f, spacing: f32) -> vec3f {
    var moved = vec3f(0.0);
    for (var index = body.first_wave; index < body.first_wave + body.wave_count; index++) {
        let wave = waves[index];
        let number = length(wave.vector);
        let share = saturate(PI / (number * spacing) - 1.5);
        if share == 0.0 || number * SHORTEST_SWELL > 2.0 * PI {
            break;
        }
        let angle = dot(wave.vector, rest) + wave.phase;
        moved += share * wave.amplitude * vec3f(-sin(angle) * wave.vector / number, cos(angle)).xzy;
    }
    return moved;
}

struct WaveSlopes {
    slope: vec2f,
    // The variance of the slopes that are too fine for the pixel.
    lost: f32,
    // How much the surface is squeezed together. Crests break where it is high.
    squeeze: f32,
}

// `bend` shifts the short waves from place to place, so that their sum shows no lattice, and
// `gust` scales them.
fn gerstner_slopes(body: Body, rest: vec2f, footprint: f32, bend: vec4f, gust: f32) -> WaveSlopes {
    var sum = WaveSlopes(vec2f(0.0), 0.0, 0.0);
    for (var index = body.first_wave; index < body.first_wave + body.wave_count; index++) {
        let wave = waves[index];
        let number = length(wave.vector);
        let is_short = number * SHORTEST_SWELL > 2.0 * PI;
        let amplitude = wave.amplitude * select(1.0, gust * (1.0 + 0.6 * bend[(index / 4u) % 4u]), is_short);
        let steepness = amplitude * number;
        let share = saturate(2.5 / (number * footprint) - 0.5);
        sum.lost += 0.5 * steepness * steepness * (1.0 - share * share);
        if share > 0.0 {
            let shift = select(0.0, 4.0 * bend[index % 4u], is_short);
            let angle = dot(wave.vector, rest) + wave.phase + shift;
            sum.slope -= share * amplitude * sin(angle) * wave.vector;
            sum.squeeze += share * steepness * cos(angle);
        }
    }
    return sum;
}
