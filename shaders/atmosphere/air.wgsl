// Clear air, after Hillaire 2020, and the layout of the tables that hold its light.
// Lengths are kilometres. `sky/air.rs` describes the same air.

#import rainshadow::common::math::PI

const GROUND_RADIUS: f32 = 6360.0;
const AIR_DEPTH: f32 = 100.0;
// Kilolux. The tables hold kcd/m², which keeps noon within half precision.
const SOLAR_ILLUMINANCE: f32 = 128.0;
// Of the land beyond the terrain, which also lights the air and the undersides of things.
const LAND_ALBEDO: vec3f = vec3f(0.105, 0.13, 0.045);
const AERIAL_REACH: f32 = 250.0;

struct SkyInputs {
    sun: vec3f,
    camera_altitude: f32,
    // Of the land beyond the terrain.
    land_altitude: f32,
    // At which the terrain's ambient light is measured.
    terrain_altitude: f32,
}

struct SkyLight {
    // kilolux on surfaces that face +X, -X, +Y, -Y, +Z and -Z.
    irradiance: array<vec4f, 6>,
    // From kcd/m² to the units of the HDR target.
    exposure: f32,
}

struct Medium {
    rayleigh: vec3f,
    mie: f32,
    extinction: vec3f,
}

fn medium_at(altitude: f32) -> Medium {
    let rayleigh = vec3f(5.802e-3, 13.558e-3, 33.1e-3) * exp(-max(altitude, -0.5) / 8.0);
    // Fourteen times the paper's, whose air is clearer than a summer day's.
    let mie = 62.0e-3 * exp(-max(altitude, -0.5) / 1.2);
    let ozone = vec3f(0.650e-3, 1.881e-3, 0.085e-3) * max(1.0 - abs(altitude - 25.0) / 15.0, 0.0);
    return Medium(rayleigh, 0.9 * mie, rayleigh + mie + ozone);
}

fn rayleigh_phase(cosine: f32) -> f32 {
    return 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
}

// Henyey and Greenstein's.
fn mie_phase(cosine: f32) -> f32 {
    const G = 0.72;
    return (1.0 - G * G) / (4.0 * PI * pow(1.0 + G * G - 2.0 * G * cosine, 1.5));
}

// The distance from `altitude`, along a ray whose Y is `rise`, to the shell at `shell`; negative
// if there is none ahead.
fn distance_to_shell(altitude: f32, rise: f32, shell: f32) -> f32 {
    let b = (GROUND_RADIUS + altitude) * rise;
    let discriminant = b * b + (shell - altitude) * (2.0 * GROUND_RADIUS + shell + altitude);
    let root = sqrt(max(discriminant, 0.0));
    return select(-1.0, select(-b - root, -b + root, shell > altitude), discriminant >= 0.0);
}

// The Y of the direction to the horizon of land `height` below.
fn horizon_rise(height: f32) -> f32 {
    return -sqrt(max(height, 0.0) * (2.0 * GROUND_RADIUS + height)) / (GROUND_RADIUS + height);
}

// Maps -1..1 to 0..1 with most of the room near zero, where the sky changes fastest.
fn spread(value: f32) -> f32 {
    return 0.5 + 0.5 * sign(value) * sqrt(abs(value));
}

fn unspread(place: f32) -> f32 {
    return (2.0 * place - 1.0) * abs(2.0 * place - 1.0);
}

// The tables of sunlight and of multiple scattering, by the sun's Y and the altitude.
fn sun_table_uv(altitude: f32, sun_rise: f32) -> vec2f {
    return vec2f(spread(sun_rise), sqrt(saturate(altitude / AIR_DEPTH)));
}

// The tables of the view, by the angle from the sun's azimuth and the Y above `horizon`.
fn view_table_uv(direction: vec3f, sun: vec3f, horizon: f32) -> vec2f {
    let cosine = dot(direction.xz, sun.xz) * inverseSqrt(max(dot(direction.xz, direction.xz) * dot(sun.xz, sun.xz), 1e-12));
    let above = (direction.y - horizon) / select(1.0 + horizon, 1.0 - horizon, direction.y > horizon);
    return vec2f(sqrt(saturate(0.5 - 0.5 * cosine)), spread(above));
}

// The inverse, with the sun's azimuth along +X.
fn view_table_direction(uv: vec2f, horizon: f32) -> vec3f {
    let cosine = 1.0 - 2.0 * uv.x * uv.x;
    let above = unspread(uv.y);
    let rise = horizon + above * select(1.0 + horizon, 1.0 - horizon, above > 0.0);
    let level = sqrt(max(1.0 - rise * rise, 0.0));
    return vec3f(cosine * level, rise, sqrt(max(1.0 - cosine * cosine, 0.0)) * level);
}
