// Rayleigh and Mie scattering and ozone in clear air (Hillaire 2020), and the parameterisation of
// its LUTs. Lengths are kilometres. `sky/air.rs` describes the same air.

#import rainshadow::common::math::PI

const GROUND_RADIUS: f32 = 6360.0;
const AIR_DEPTH: f32 = 100.0;
// The lowest that the LUTs reach, below sea level.
const LOWEST_ALTITUDE: f32 = -0.5;
const AERIAL_REACH: f32 = 250.0;
const SUN_RADIUS: f32 = 0.00466;

// All that the LUTs depend on. Light is pre-exposed, so that half precision serves day and night.
struct Atmosphere {
    sun: vec3f,
    camera_altitude: f32,
    moon: vec3f,
    // Of the land beyond the terrain.
    land_altitude: f32,
    // Illuminance above the air.
    sunlight: vec3f,
    // From which the terrain sees the sky that lights it.
    terrain_altitude: f32,
    moonlight: vec3f,
    // The base of the clouds.
    deck_altitude: f32,
    land_albedo: vec3f,
    // The share of the air below the clouds that lies in their shadow.
    overcast: f32,
    // The radiance of airglow and faint stars.
    night_glow: vec3f,
    // The share of light that diffuses through the clouds.
    deck_transmittance: f32,
}

struct Medium {
    rayleigh: vec3f,
    mie: f32,
    extinction: vec3f,
}

fn medium_at(altitude: f32) -> Medium {
    let rayleigh = vec3f(5.802e-3, 13.558e-3, 33.1e-3) * exp(-max(altitude, LOWEST_ALTITUDE) / 8.0);
    // Fourteen times the paper's, whose air is clearer than a summer day's.
    let mie = 62.0e-3 * exp(-max(altitude, LOWEST_ALTITUDE) / 1.2);
    // The paper's red is 680 nm. A display's is nearer to ozone's peak, and without that twilight is purple.
    let ozone = vec3f(1.7e-3, 1.881e-3, 0.085e-3) * max(1.0 - abs(altitude - 25.0) / 15.0, 0.0);
    return Medium(rayleigh, 0.9 * mie, rayleigh + mie + ozone);
}

fn rayleigh_phase(cosine: f32) -> f32 {
    return 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
}

// The distances from `altitude`, along a line whose Y is `rise`, at which it enters and leaves the
// sphere at `shell`. Both are negative if it misses.
fn intersect_shell(altitude: f32, rise: f32, shell: f32) -> vec2f {
    let b = (GROUND_RADIUS + altitude) * rise;
    let discriminant = b * b + (shell - altitude) * (2.0 * GROUND_RADIUS + shell + altitude);
    return select(vec2f(-1.0), vec2f(-1.0, 1.0) * sqrt(max(discriminant, 0.0)) - b, discriminant >= 0.0);
}

// Negative if the shell does not lie ahead.
fn distance_to_shell(altitude: f32, rise: f32, shell: f32) -> f32 {
    let crossings = intersect_shell(altitude, rise, shell);
    return select(crossings.x, crossings.y, shell > altitude);
}

// The Y of the direction to the horizon of land `height` below.
fn horizon_cosine(height: f32) -> f32 {
    return -sqrt(max(height, 0.0) * (2.0 * GROUND_RADIUS + height)) / (GROUND_RADIUS + height);
}

// Maps -1..1 to 0..1 with most of the room near zero, where the sky changes fastest.
fn lut_warp(value: f32) -> f32 {
    return 0.5 + 0.5 * sign(value) * sqrt(abs(value));
}

fn lut_unwarp(place: f32) -> f32 {
    return (2.0 * place - 1.0) * abs(2.0 * place - 1.0);
}

// The LUTs of transmittance and of multiple scattering, by the sun's Y and the altitude.
fn transmittance_lut_uv(altitude: f32, sun_rise: f32) -> vec2f {
    return vec2f(lut_warp(sun_rise), sqrt(saturate((altitude - LOWEST_ALTITUDE) / AIR_DEPTH)));
}

fn transmittance_lut_altitude(v: f32) -> f32 {
    return v * v * AIR_DEPTH + LOWEST_ALTITUDE;
}

// The mean radiance from all around, of sun and moon. The LUT holds logarithms, since twilight
// fades by orders of magnitude from one texel to the next.
fn multiple_scattered_light(air: Atmosphere, table: texture_2d<f32>, clamping: sampler, altitude: f32, up: vec3f) -> vec3f {
    let of_sun = textureSampleLevel(table, clamping, transmittance_lut_uv(altitude, dot(up, air.sun)), 0.0).rgb;
    let of_moon = textureSampleLevel(table, clamping, transmittance_lut_uv(altitude, dot(up, air.moon)), 0.0).rgb;
    return air.sunlight * exp2(of_sun) + air.moonlight * exp2(of_moon) + 0.5 * air.night_glow;
}

// The sky-view and aerial perspective LUTs, by the way round a diamond, which needs no arctangent, and the Y above
// `horizon`. U wraps.
fn sky_view_lut_uv(direction: vec3f, horizon: f32) -> vec2f {
    let quarter = 0.25 - 0.25 * direction.x / max(abs(direction.x) + abs(direction.z), 1e-9);
    let above = (direction.y - horizon) / select(1.0 + horizon, 1.0 - horizon, direction.y > horizon);
    return vec2f(select(quarter, 1.0 - quarter, direction.z < 0.0), clamp(lut_warp(above), 0.016, 0.984));
}

fn sky_view_lut_direction(uv: vec2f, horizon: f32) -> vec3f {
    let x = abs(4.0 * uv.x - 2.0) - 1.0;
    let above = lut_unwarp(uv.y);
    let rise = horizon + above * select(1.0 + horizon, 1.0 - horizon, above > 0.0);
    let level = normalize(vec2f(x, (1.0 - abs(x)) * sign(0.5 - uv.x))) * sqrt(max(1.0 - rise * rise, 0.0));
    return vec3f(level.x, rise, level.y);
}
