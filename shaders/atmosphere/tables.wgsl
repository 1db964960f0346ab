// Fills the sky's tables. Each entry point reads only those above it.

#import rainshadow::atmosphere::air::{
    AERIAL_REACH, AIR_DEPTH, GROUND_RADIUS, LAND_ALBEDO, SOLAR_ILLUMINANCE, SkyInputs, SkyLight, distance_to_shell,
    horizon_rise, medium_at, mie_phase, rayleigh_phase, sun_table_uv, unspread, view_table_direction,
}
#import rainshadow::common::math::{PI, luminance}

@group(0) @binding(0) var<uniform> inputs: SkyInputs;
@group(0) @binding(1) var table_sampler: sampler;
@group(0) @binding(2) var sunlight_table: texture_2d<f32>;
@group(0) @binding(3) var scattering_table: texture_2d<f32>;
// Each entry point writes one of these.
@group(1) @binding(0) var table: texture_storage_2d<rgba16float, write>;
@group(1) @binding(0) var volume: texture_storage_3d<rgba16float, write>;
@group(1) @binding(0) var<storage, read_write> light: SkyLight;

fn table_uv(texel: vec2u, size: vec2u) -> vec2f {
    return (vec2f(texel) + 0.5) / vec2f(size);
}

// Evenly spread over the sphere.
fn spiral_direction(index: u32, count: u32) -> vec3f {
    let rise = 1.0 - (2.0 * f32(index) + 1.0) / f32(count);
    let angle = f32(index) * PI * (3.0 - sqrt(5.0));
    return vec3f(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - rise * rise) + vec3f(0.0, rise, 0.0);
}

// The share of the sun's light that reaches an altitude.
@compute @workgroup_size(8, 8)
fn sunlight(@builtin(global_invocation_id) id: vec3u) {
    const STEPS = 48.0;
    const SUN_RADIUS = 0.00466;
    let uv = table_uv(id.xy, textureDimensions(table));
    let altitude = uv.y * uv.y * AIR_DEPTH;
    let horizon = horizon_rise(altitude);
    let rise = max(unspread(uv.x), horizon);
    let span = distance_to_shell(altitude, rise, AIR_DEPTH);
    let radius = GROUND_RADIUS + altitude;
    var depth = vec3f(0.0);
    for (var step = 0.5; step < STEPS; step += 1.0) {
        let along = span * (step / STEPS) * (step / STEPS);
        let there = sqrt(radius * radius + along * (along + 2.0 * radius * rise)) - GROUND_RADIUS;
        depth += medium_at(there).extinction * 2.0 * step * span / (STEPS * STEPS);
    }
    let risen = saturate((unspread(uv.x) - horizon) / (2.0 * SUN_RADIUS) + 0.5);
    textureStore(table, id.xy, vec4f(exp(-depth) * risen, 1.0));
}

struct Path {
    radiance: vec3f,
    transmittance: vec3f,
    // The share of light from all around that the path would scatter towards its start.
    rescattered: vec3f,
}

fn empty_path() -> Path {
    return Path(vec3f(0.0), vec3f(1.0), vec3f(0.0));
}

// Adds the air between two distances along a ray. Each lookup is in kilolux.
fn extend(path: Path, altitude: f32, direction: vec3f, sun: vec3f, near: f32, far: f32, phases: vec2f) -> Path {
    let position = vec3f(0.0, GROUND_RADIUS + altitude, 0.0) + direction * (near + far) / 2.0;
    let there = length(position) - GROUND_RADIUS;
    let uv = sun_table_uv(there, dot(normalize(position), sun));
    let direct = SOLAR_ILLUMINANCE * textureSampleLevel(sunlight_table, table_sampler, uv, 0.0).rgb;
    let multiple = textureSampleLevel(scattering_table, table_sampler, uv, 0.0).rgb;
    let air = medium_at(there);
    let source = direct * (air.rayleigh * phases.x + air.mie * phases.y) + multiple * (air.rayleigh + air.mie);
    let through = exp(-air.extinction * (far - near));
    let reach = path.transmittance * (1.0 - through) / max(air.extinction, vec3f(1e-12));
    return Path(path.radiance + source * reach, path.transmittance * through, path.rescattered + (air.rayleigh + air.mie) * reach);
}

fn phases_towards(direction: vec3f, sun: vec3f) -> vec2f {
    return vec2f(rayleigh_phase(dot(direction, sun)), mie_phase(dot(direction, sun)));
}

// Follows a ray to space, or to land at the altitude `land`.
fn trace(altitude: f32, land: f32, direction: vec3f, sun: vec3f, phases: vec2f, steps: f32) -> Path {
    let to_land = distance_to_shell(altitude, direction.y, land);
    let span = select(distance_to_shell(altitude, direction.y, AIR_DEPTH), to_land, to_land >= 0.0);
    var path = empty_path();
    for (var step = 0.0; step < steps; step += 1.0) {
        let ends = vec2f(step, step + 1.0) / steps;
        path = extend(path, altitude, direction, sun, span * ends.x * ends.x, span * ends.y * ends.y, phases);
    }
    if to_land >= 0.0 {
        let uv = sun_table_uv(land, sun.y);
        let direct = SOLAR_ILLUMINANCE * textureSampleLevel(sunlight_table, table_sampler, uv, 0.0).rgb * max(sun.y, 0.0);
        let diffuse = textureSampleLevel(scattering_table, table_sampler, uv, 0.0).rgb;
        path.radiance += path.transmittance * LAND_ALBEDO * (direct / PI + diffuse);
    }
    return path;
}

// Light that has been scattered more than once, taken to come evenly from all around, so that the
// further bounces form a geometric series.
@compute @workgroup_size(8, 8)
fn scattering(@builtin(global_invocation_id) id: vec3u) {
    const DIRECTIONS = 48u;
    let uv = table_uv(id.xy, textureDimensions(table));
    let sun_rise = unspread(uv.x);
    let sun = vec3f(sqrt(1.0 - sun_rise * sun_rise), sun_rise, 0.0);
    var once = vec3f(0.0);
    var again = vec3f(0.0);
    for (var index = 0u; index < DIRECTIONS; index++) {
        let path = trace(uv.y * uv.y * AIR_DEPTH, 0.0, spiral_direction(index, DIRECTIONS), sun, vec2f(0.25 / PI), 16.0);
        once += path.radiance / f32(DIRECTIONS);
        again += path.rescattered / f32(DIRECTIONS);
    }
    textureStore(table, id.xy, vec4f(once / (1.0 - again), 1.0));
}

fn sun_along_x() -> vec3f {
    return vec3f(length(inputs.sun.xz), inputs.sun.y, 0.0);
}

@compute @workgroup_size(8, 8)
fn sky(@builtin(global_invocation_id) id: vec3u) {
    let horizon = horizon_rise(inputs.camera_altitude - inputs.land_altitude);
    let direction = view_table_direction(table_uv(id.xy, textureDimensions(table)), horizon);
    let sun = sun_along_x();
    let path = trace(inputs.camera_altitude, inputs.land_altitude, direction, sun, phases_towards(direction, sun), 24.0);
    textureStore(table, id.xy, vec4f(path.radiance, 1.0));
}

// Aerial perspective. It is laid out around the camera, not in its frustum, so turning is free.
@compute @workgroup_size(8, 8)
fn aerial(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(volume);
    let direction = view_table_direction(table_uv(id.xy, size.xy), 0.0);
    let sun = sun_along_x();
    var path = empty_path();
    for (var slice = 0u; slice < size.z; slice++) {
        textureStore(volume, vec3u(id.xy, slice), vec4f(path.radiance, luminance(path.transmittance)));
        let ends = vec2f(f32(slice), f32(slice + 1u)) / f32(size.z - 1u);
        let span = ends * ends * AERIAL_REACH;
        path = extend(path, inputs.camera_altitude, direction, sun, span.x, span.y, phases_towards(direction, sun));
    }
}

const AMBIENT_DIRECTIONS = 256u;
var<workgroup> radiances: array<vec3f, AMBIENT_DIRECTIONS>;

// Exposes as an incident-light meter would, so that what is in view plays no part. The eye adapts
// only partly, and dusk stays darker than noon.
fn exposure_for(sky_kilolux: f32) -> f32 {
    const NOON_KILOLUX = 100.0;
    const NOON_EXPOSURE = 0.055;
    const ADAPTATION = 0.85;
    let uv = sun_table_uv(inputs.terrain_altitude, inputs.sun.y);
    let sun = SOLAR_ILLUMINANCE * luminance(textureSampleLevel(sunlight_table, table_sampler, uv, 0.0).rgb);
    let metered = sky_kilolux + sun * mix(0.25, 0.9, saturate(inputs.sun.y));
    return NOON_EXPOSURE * pow(NOON_KILOLUX / max(metered, 0.002), ADAPTATION);
}

@compute @workgroup_size(AMBIENT_DIRECTIONS)
fn ambient(@builtin(local_invocation_index) index: u32) {
    let direction = spiral_direction(index, AMBIENT_DIRECTIONS);
    let phases = phases_towards(direction, inputs.sun);
    radiances[index] = trace(inputs.terrain_altitude, inputs.land_altitude, direction, inputs.sun, phases, 20.0).radiance;
    workgroupBarrier();
    if index < 6u {
        let normal = vec3f(vec3u(index / 2u) == vec3u(0u, 1u, 2u)) * select(1.0, -1.0, index % 2u == 1u);
        var sum = vec3f(0.0);
        for (var other = 0u; other < AMBIENT_DIRECTIONS; other++) {
            sum += radiances[other] * max(dot(spiral_direction(other, AMBIENT_DIRECTIONS), normal), 0.0);
        }
        let irradiance = sum * 4.0 * PI / f32(AMBIENT_DIRECTIONS);
        light.irradiance[index] = vec4f(irradiance, 0.0);
        if normal.y > 0.0 {
            light.exposure = exposure_for(luminance(irradiance));
        }
    }
}
