// Haze: the aerial perspective (Hillaire 2020) and exponential height fog between the camera and a
// point, and the froxels' correction to them. Haze is the in-scattered light, with the transmittance in alpha.

#import rainshadow::atmosphere::air::{AERIAL_REACH, sky_view_lut_uv}
#import rainshadow::atmosphere::froxel_grid::{FROXEL_REACH, FROXEL_SLICES, metres_to_slice}
#import rainshadow::atmosphere::sky::{aerial_perspective_lut, froxels, sky, sky_light, sky_sampler, wrapping_sampler}
#import rainshadow::common::math::henyey_greenstein
#import rainshadow::common::view::{clip_to_pixel, view}

const FLASH_COLOUR: vec3f = vec3f(0.86, 0.9, 1.15);

fn aerial_perspective(direction: vec3f, metres: f32) -> vec4f {
    let slices = #{AERIAL_SLICES}.0;
    // Slices lie at squares, but haze grows evenly with distance, so blend by the distance.
    let squared = min(metres / (1000.0 * AERIAL_REACH), 1.0) * (slices - 1.0) * (slices - 1.0);
    let nearer = floor(sqrt(squared));
    let slice = nearer + (squared - nearer * nearer) / (2.0 * nearer + 1.0);
    return textureSampleLevel(aerial_perspective_lut, wrapping_sampler, vec3f(sky_view_lut_uv(direction, 0.0), (slice + 0.5) / slices), 0.0);
}

// The optical depth of the fog straight above an altitude.
fn fog_optical_depth(altitude: f32) -> f32 {
    return sky.fog.density * sky.fog.height * exp(min(sky.fog.floor - altitude, 0.0) / sky.fog.height);
}

// What thick fog scatters of the sun or the moon.
fn fog_glow(direction: vec3f) -> vec3f {
    return 0.5 * sky.fog.albedo * sky_light.mean_key_light * henyey_greenstein(dot(direction, sky.key), 0.5);
}

// The same of a flash of lightning.
fn fog_flash(direction: vec3f) -> vec3f {
    return FLASH_COLOUR * 0.035 * sky.flash.glow * (0.1 + henyey_greenstein(dot(direction, normalize(sky.flash.origin + 1e-6)), 0.7)) / sky_light.adaptation;
}

// The optical depth along a ray. The density falls exponentially with height, so it has a closed form.
fn fog_path(direction: vec3f, metres: f32) -> f32 {
    let start = max(view.altitude - sky.fog.floor, 0.0) / sky.fog.height;
    let end = max(start + direction.y * metres / sky.fog.height, 0.0);
    let climb = max(abs(end - start), 1e-2);
    return sky.fog.density * metres * exp(-min(start, end)) * (1.0 - exp(-climb)) / climb;
}

fn fog_of_depth(direction: vec3f, optical_depth: f32) -> vec4f {
    let through = exp(-optical_depth);
    return vec4f((sky_light.fog + fog_glow(direction)) * (1.0 - through), through);
}

fn height_fog(direction: vec3f, metres: f32) -> vec4f {
    return fog_of_depth(direction, fog_path(direction, metres));
}

// Below the horizon, the sky shows level land.
fn metres_to_land(direction: vec3f) -> f32 {
    return max(view.altitude - sky.fog.floor, 2.0) / max(-direction.y, 1e-9);
}

fn sky_fog(direction: vec3f) -> vec4f {
    const FOG_REACH = 60000.0;
    return height_fog(direction, min(metres_to_land(direction), FOG_REACH) * f32(view.is_orthographic == 0u));
}

// As if nothing shaded or sheltered the air.
fn open_haze(direction: vec3f, metres: f32) -> vec4f {
    let fog = height_fog(direction, metres);
    return aerial_perspective(direction, metres) * fog.a + vec4f(fog.rgb, 0.0);
}

fn has_froxels() -> bool {
    return view.has_froxels != 0u;
}

// `slice` is whole at a texel's start, and `part` is 0 or 1. Without froxels every value is 1.
fn sample_froxels(direction: vec3f, slice: f32, part: f32) -> vec4f {
    if !has_froxels() {
        return vec4f(1.0);
    }
    let uv = clip_to_pixel(view.clip_from_relative * vec4f(direction, 0.0)) / view.size;
    return textureSampleLevel(froxels, sky_sampler, vec3f(uv, 0.5 * (part + clamp(slice, 0.5, FROXEL_SLICES - 0.5) / FROXEL_SLICES)), 0.0);
}

// The factors on the light of the open haze, and on the optical depth of its fog. A texel holds those at
// its slice's far end. They are read half a slice short, so that a lamp just behind a surface adds little.
fn froxel_factors(direction: vec3f, metres: f32) -> vec4f {
    return sample_froxels(direction, metres_to_slice(metres) - 1.0, 0.0);
}

// The share of the sky's light at a point in the air, for what is not in the G-buffer.
fn sky_share(position: vec3f) -> f32 {
    return sample_froxels(position, metres_to_slice(length(position)), 1.0).x;
}

// An orthographic picture is a map, and how far off its camera stands means nothing.
fn haze_along(direction: vec3f, position: vec3f) -> vec4f {
    let metres = select(length(position), 0.0, view.is_orthographic != 0u);
    let factors = froxel_factors(direction, metres);
    let optical_depth = fog_path(direction, metres);
    let fog = fog_of_depth(direction, optical_depth);
    let air = aerial_perspective(direction, metres);
    return vec4f((air.rgb * fog.a + fog.rgb) * factors.rgb, air.a * exp(-optical_depth * factors.a));
}

// What the froxels add to the light of something that was drawn with the open haze: the sky, or a cloud.
fn haze_correction(direction: vec3f, metres: f32) -> vec3f {
    let within = min(min(metres, metres_to_land(direction)), FROXEL_REACH);
    return open_haze(direction, within).rgb * (froxel_factors(direction, within).rgb - 1.0);
}
