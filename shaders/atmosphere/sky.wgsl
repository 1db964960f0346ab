// The light of the sun, the moon and the sky. Lengths are metres, and light is pre-exposed.

#import rainshadow::atmosphere::air::{Atmosphere, horizon_cosine, transmittance_lut_uv}
#import rainshadow::common::normals::pack_hemi_octahedral
#import rainshadow::common::view::view

struct Fog {
    albedo: vec3f,
    // Per metre, at the altitude `floor`. It thins by e with every `height` above.
    density: f32,
    floor: f32,
    height: f32,
}

struct CloudShadow {
    // The map's coordinates at the camera.
    origin: vec2f,
    // Metres towards the light for each metre up.
    slant: vec2f,
    // The altitudes between which the clouds lie.
    bottom: f32,
    top: f32,
    // The map's coordinates per metre, or 0 if there is none.
    scale: f32,
}

struct Flash {
    towards: vec3f,
    // The illuminance near the camera, after exposure.
    light: f32,
    // Where it lights the cloud, relative to the camera.
    origin: vec3f,
    glow: f32,
}

struct Sky {
    air: Atmosphere,
    stars_from_world: mat4x4f,
    fog: Fog,
    cloud_shadow: CloudShadow,
    flash: Flash,
    // Towards the light that casts shadows: the sun, or by night the moon.
    key: vec3f,
    // From cd/m² to the units of the HDR targets.
    exposure: f32,
    key_light: vec3f,
    // In radians.
    moon_radius: f32,
    // Towards the sun that lights the moon.
    true_sun: vec3f,
    // What the user has set in place of `SkyLight::adaptation`, or 0.
    fixed_adaptation: f32,
}

struct SkyLight {
    // On surfaces that face +X, -X, +Y, -Y, +Z and -Z.
    irradiance: array<vec4f, 6>,
    // The radiance of thick fog.
    fog: vec3f,
    // From pre-exposed light to exposed, by an incident-light meter.
    adaptation: f32,
    // The key light's illuminance, on average under the clouds.
    mean_key_light: vec3f,
    // How bright a picture should be in this light: 1 at noon.
    mood: f32,
}

@group(2) @binding(0) var<uniform> sky: Sky;
@group(2) @binding(1) var<uniform> sky_light: SkyLight;
@group(2) @binding(2) var sky_sampler: sampler;
@group(2) @binding(3) var wrapping_sampler: sampler;
@group(2) @binding(4) var transmittance_lut: texture_2d<f32>;
@group(2) @binding(5) var sky_view_lut: texture_2d<f32>;
@group(2) @binding(6) var aerial_perspective_lut: texture_3d<f32>;
// The upper half of the sky as the terrain sees it, clouds included.
@group(2) @binding(7) var dome: texture_2d<f32>;
@group(2) @binding(8) var cloud_shadow_map: texture_2d<f32>;
// What `fog/froxels.wgsl` wrote. Until that has run, it is a blank.
@group(2) @binding(9) var froxels: texture_3d<f32>;

// The share of light from space that reaches an altitude along a ray whose Y is `rise`.
fn sky_transmittance(altitude: f32, rise: f32) -> vec3f {
    return textureSampleLevel(transmittance_lut, sky_sampler, transmittance_lut_uv(altitude / 1000.0, rise), 0.0).rgb;
}

// On a surface that faces it, under a clear sky.
fn key_light(altitude: f32) -> vec3f {
    return sky.key_light * sky_transmittance(altitude, sky.key.y);
}

// The share of the key light that the clouds let through to a point.
fn cloud_shadow_at(position: vec3f) -> f32 {
    let shadow = sky.cloud_shadow;
    if shadow.scale == 0.0 {
        return 1.0;
    }
    let altitude = view.altitude + position.y;
    let uv = shadow.origin + (position.xz + shadow.slant * (shadow.bottom - altitude)) * shadow.scale;
    return mix(textureSampleLevel(cloud_shadow_map, wrapping_sampler, uv, 0.0).r, 1.0, above_clouds(altitude));
}

fn above_clouds(altitude: f32) -> f32 {
    return smoothstep(0.4, 1.0, (altitude - sky.cloud_shadow.bottom) / max(sky.cloud_shadow.top - sky.cloud_shadow.bottom, 1.0));
}

// From the sky and the land, as an ambient cube (Mitchell et al. 2006).
fn sky_irradiance(normal: vec3f) -> vec3f {
    let x = select(sky_light.irradiance[0], sky_light.irradiance[1], normal.x < 0.0);
    let y = select(sky_light.irradiance[2], sky_light.irradiance[3], normal.y < 0.0);
    let z = select(sky_light.irradiance[4], sky_light.irradiance[5], normal.z < 0.0);
    return mat3x3f(x.rgb, y.rgb, z.rgb) * (normal * normal);
}

fn dome_radiance(direction: vec3f) -> vec3f {
    return textureSampleLevel(dome, sky_sampler, pack_hemi_octahedral(direction), 0.0).rgb;
}

fn horizon() -> f32 {
    return horizon_cosine(sky.air.camera_altitude - sky.air.land_altitude);
}
