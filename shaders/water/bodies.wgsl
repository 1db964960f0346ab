// The bodies of water in view. Positions are relative to the camera.

#import rainshadow::atmosphere::sky::{sky, sky_irradiance, sky_light}
#import rainshadow::common::math::PI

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
    // The wind's heading, which shrinks to nothing in a calm.
    downwind: vec2f,
    // The camera's place among the finest nodes of the bed's map, and those nodes per metre.
    bed_origin: vec2f,
    bed_scale: vec2f,
    // In m/s.
    wind_speed: f32,
    // Those after this many only add to the roughness.
    cascade_count: u32,
}

struct Body {
    // It lies within `radius` of this rectangle. A river's radius is negative.
    bounds: vec4f,
    colour: vec3f,
    level: f32,
    // Per metre.
    extinction: vec3f,
    radius: f32,
    // The standard deviation of the height in the cascades that move the surface, in metres.
    swell: vec3f,
    // From trough to crest, or 0 if the surface does not move.
    surf_height: f32,
    // The same as `swell`, for the other cascades.
    ripples: vec3f,
    // How many waves have come in.
    surf_count: f32,
    // Its mesh is finest within this many metres of the camera.
    core: f32,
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
