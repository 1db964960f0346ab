// Haze: the aerial perspective (Hillaire 2020) and exponential height fog between the camera and a
// point. Each function returns the in-scattered light, and in alpha the transmittance.

#import rainshadow::atmosphere::air::{AERIAL_REACH, sky_view_lut_uv}
#import rainshadow::atmosphere::sky::{aerial_perspective_lut, sky, sky_light, wrapping_sampler}
#import rainshadow::common::math::henyey_greenstein
#import rainshadow::common::view::view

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

fn fog_radiance(direction: vec3f) -> vec3f {
    return sky_light.fog + 0.5 * sky.fog.albedo * sky_light.mean_key_light * henyey_greenstein(dot(direction, sky.key), 0.5);
}

// The density falls exponentially with height, so its integral along a ray has a closed form.
fn height_fog(direction: vec3f, metres: f32) -> vec4f {
    let start = max(view.altitude - sky.fog.floor, 0.0) / sky.fog.height;
    let end = max(start + direction.y * metres / sky.fog.height, 0.0);
    let climb = max(abs(end - start), 1e-2);
    let through = exp(-sky.fog.density * metres * exp(-min(start, end)) * (1.0 - exp(-climb)) / climb);
    return vec4f(fog_radiance(direction) * (1.0 - through), through);
}

fn sky_fog(direction: vec3f) -> vec4f {
    const FOG_REACH = 60000.0;
    let to_land = max(view.altitude - sky.fog.floor, 2.0) / max(-direction.y, 1e-9);
    return height_fog(direction, min(to_land, FOG_REACH) * f32(view.is_orthographic == 0u));
}

// An orthographic picture is a map, and how far off its camera stands means nothing.
fn haze_along(direction: vec3f, position: vec3f) -> vec4f {
    let metres = select(length(position), 0.0, view.is_orthographic != 0u);
    let fog = height_fog(direction, metres);
    return aerial_perspective(direction, metres) * fog.a + vec4f(fog.rgb, 0.0);
}
