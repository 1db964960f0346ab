// Fills the atmosphere's lookup tables (Hillaire 2020): transmittance, multiple scattering, sky
// view and aerial perspective. Each entry point reads only those above it.

#import rainshadow::atmosphere::air::{
    AERIAL_REACH, AIR_DEPTH, Atmosphere, GROUND_RADIUS, SUN_RADIUS, distance_to_shell, horizon_cosine, lut_unwarp,
    medium_at, multiple_scattered_light, rayleigh_phase, sky_view_lut_direction, transmittance_lut_altitude,
    transmittance_lut_uv,
}
#import rainshadow::common::math::{PI, clamp_to_half, henyey_greenstein, luminance, spiral_direction}
#import rainshadow::common::normals::unpack_hemi_octahedral

const HAZE_ASYMMETRY: f32 = 0.72;
const UP: vec3f = vec3f(0.0, 1.0, 0.0);

@group(0) @binding(0) var<uniform> air: Atmosphere;
@group(0) @binding(1) var lut_sampler: sampler;
@group(0) @binding(2) var transmittance_lut: texture_2d<f32>;
@group(0) @binding(3) var multiple_scattering_lut: texture_2d<f32>;
// Each entry point writes one of these.
@group(1) @binding(0) var lut: texture_storage_2d<rgba16float, write>;
@group(1) @binding(0) var volume: texture_storage_3d<rgba16float, write>;

fn texel_uv(texel: vec2u, size: vec2u) -> vec2f {
    return (vec2f(texel) + 0.5) / vec2f(size);
}

// The share of the sun's light that reaches an altitude.
@compute @workgroup_size(8, 8)
fn transmittance(@builtin(global_invocation_id) id: vec3u) {
    const STEPS = 48.0;
    let uv = texel_uv(id.xy, textureDimensions(lut));
    let altitude = transmittance_lut_altitude(uv.y);
    let horizon = horizon_cosine(altitude);
    let rise = max(lut_unwarp(uv.x), horizon);
    let span = distance_to_shell(altitude, rise, AIR_DEPTH);
    let radius = GROUND_RADIUS + altitude;
    var depth = vec3f(0.0);
    for (var step = 0.5; step < STEPS; step += 1.0) {
        let along = span * (step / STEPS) * (step / STEPS);
        let there = sqrt(radius * radius + along * (along + 2.0 * radius * rise)) - GROUND_RADIUS;
        depth += medium_at(there).extinction * 2.0 * step * span / (STEPS * STEPS);
    }
    let risen = saturate((lut_unwarp(uv.x) - horizon) / (2.0 * SUN_RADIUS) + 0.5);
    textureStore(lut, id.xy, vec4f(exp(-depth) * risen, 1.0));
}

fn transmittance_to(light: vec3f, altitude: f32, up: vec3f) -> vec3f {
    return textureSampleLevel(transmittance_lut, lut_sampler, transmittance_lut_uv(altitude, dot(up, light)), 0.0).rgb;
}

// Where the middle of a step lies.
struct MarchSample {
    up: vec3f,
    altitude: f32,
}

fn sample_along(altitude: f32, direction: vec3f, step: vec2f) -> MarchSample {
    let position = UP * (GROUND_RADIUS + altitude) + direction * (step.x + step.y) / 2.0;
    return MarchSample(normalize(position), length(position) - GROUND_RADIUS);
}

// The ends of a step, as shares of its ray. They grow, as the near air matters most.
fn step_ends(step: f32, steps: f32) -> vec2f {
    let ends = vec2f(step, step + 1.0) / steps;
    return ends * ends;
}

// Light that has been scattered more than once, taken to come evenly from all around, so that the
// further bounces form a geometric series. It is for a light of unit illuminance.
@compute @workgroup_size(8, 8)
fn multiple_scattering(@builtin(global_invocation_id) id: vec3u) {
    const DIRECTIONS = 48u;
    const STEPS = 16.0;
    const LAND_ALBEDO = 0.1;
    let uv = texel_uv(id.xy, textureDimensions(lut));
    let altitude = transmittance_lut_altitude(uv.y);
    let land = min(altitude - 0.01, 0.0);
    let sun_rise = lut_unwarp(uv.x);
    let sun = vec3f(sqrt(1.0 - sun_rise * sun_rise), sun_rise, 0.0);
    let of_land = LAND_ALBEDO * transmittance_to(sun, land, UP) * max(sun_rise, 0.0) / PI;
    var once = vec3f(0.0);
    var again = vec3f(0.0);
    for (var index = 0u; index < DIRECTIONS; index++) {
        let direction = spiral_direction(index, DIRECTIONS);
        let to_land = distance_to_shell(altitude, direction.y, land);
        let span = select(distance_to_shell(altitude, direction.y, AIR_DEPTH), to_land, to_land >= 0.0);
        var throughput = vec3f(1.0);
        for (var step = 0.0; step < STEPS; step += 1.0) {
            let ends = span * step_ends(step, STEPS);
            let place = sample_along(altitude, direction, ends);
            let medium = medium_at(place.altitude);
            let through = exp(-medium.extinction * (ends.y - ends.x));
            let scattered = throughput * (1.0 - through) * (medium.rayleigh + medium.mie) / max(medium.extinction, vec3f(1e-12));
            once += scattered * transmittance_to(sun, place.altitude, place.up) / (4.0 * PI);
            again += scattered;
            throughput *= through;
        }
        once += throughput * of_land * f32(to_land >= 0.0);
    }
    textureStore(lut, id.xy, vec4f(log2(max(once / (f32(DIRECTIONS) - again), vec3f(1e-11))), 1.0));
}

// The light that falls on level ground from above, under a clear sky.
fn clear_irradiance(altitude: f32) -> vec3f {
    return air.sunlight * transmittance_to(air.sun, altitude, UP) * max(air.sun.y, 0.0)
        + air.moonlight * transmittance_to(air.moon, altitude, UP) * max(air.moon.y, 0.0)
        + PI * multiple_scattered_light(air, multiple_scattering_lut, lut_sampler, altitude, UP);
}

struct Path {
    radiance: vec3f,
    transmittance: vec3f,
    // What the clouds let through, which lights the air below them in place of the sun.
    overcast_light: vec3f,
}

fn empty_path() -> Path {
    return Path(vec3f(0.0), vec3f(1.0), clear_irradiance(air.deck_altitude) * air.deck_transmittance / PI);
}

// Adds the air between two distances along a ray.
fn integrate_segment(path: Path, altitude: f32, direction: vec3f, ends: vec2f) -> Path {
    let place = sample_along(altitude, direction, ends);
    let medium = medium_at(place.altitude);
    var source = multiple_scattered_light(air, multiple_scattering_lut, lut_sampler, place.altitude, place.up) * (medium.rayleigh + medium.mie);
    for (var body = 0; body < 2; body++) {
        let light = select(air.sun, air.moon, body == 1);
        let cosine = dot(direction, light);
        source += select(air.sunlight, air.moonlight, body == 1) * transmittance_to(light, place.altitude, place.up)
            * (medium.rayleigh * rayleigh_phase(cosine) + medium.mie * henyey_greenstein(cosine, HAZE_ASYMMETRY));
    }
    let shade = air.overcast * saturate((air.deck_altitude - place.altitude) / 0.6 + 1.0);
    source = mix(source, 0.7 * path.overcast_light * (medium.rayleigh + medium.mie), shade);
    let through = exp(-medium.extinction * (ends.y - ends.x));
    let reach = path.transmittance * (1.0 - through) / max(medium.extinction, vec3f(1e-12));
    return Path(path.radiance + source * reach, path.transmittance * through, path.overcast_light);
}

// Follows a ray to space, or to the land beyond the terrain.
fn march_sky(altitude: f32, direction: vec3f) -> vec4f {
    const STEPS = 24.0;
    let to_land = distance_to_shell(altitude, direction.y, air.land_altitude);
    let span = select(distance_to_shell(altitude, direction.y, AIR_DEPTH), to_land, to_land >= 0.0);
    var path = empty_path();
    for (var step = 0.0; step < STEPS; step += 1.0) {
        path = integrate_segment(path, altitude, direction, span * step_ends(step, STEPS));
    }
    let land = air.land_albedo * mix(clear_irradiance(air.land_altitude) / PI, path.overcast_light, air.overcast);
    return vec4f(clamp_to_half(path.radiance + path.transmittance * select(air.night_glow, land, to_land >= 0.0)), 1.0);
}

// The upper half of the sky as the terrain sees it, without clouds.
@compute @workgroup_size(8, 8)
fn dome(@builtin(global_invocation_id) id: vec3u) {
    let direction = unpack_hemi_octahedral(texel_uv(id.xy, textureDimensions(lut)));
    textureStore(lut, id.xy, march_sky(air.terrain_altitude, direction));
}

@compute @workgroup_size(8, 8)
fn sky_view(@builtin(global_invocation_id) id: vec3u) {
    let horizon = horizon_cosine(air.camera_altitude - air.land_altitude);
    textureStore(lut, id.xy, march_sky(air.camera_altitude, sky_view_lut_direction(texel_uv(id.xy, textureDimensions(lut)), horizon)));
}

// Aerial perspective. It is laid out around the camera, not in its frustum, so turning is free.
@compute @workgroup_size(8, 8)
fn aerial_perspective(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(volume);
    let direction = sky_view_lut_direction(texel_uv(id.xy, size.xy), 0.0);
    var path = empty_path();
    for (var slice = 0u; slice < size.z; slice++) {
        textureStore(volume, vec3u(id.xy, slice), vec4f(clamp_to_half(path.radiance), luminance(path.transmittance)));
        path = integrate_segment(path, air.camera_altitude, direction, AERIAL_REACH * step_ends(f32(slice), f32(size.z - 1u)));
    }
}
