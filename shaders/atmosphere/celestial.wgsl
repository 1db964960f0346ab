// What the camera sees of a clear sky: the sky-view LUT, the sun, the moon and procedural stars.

#import rainshadow::atmosphere::air::{SUN_RADIUS, sky_view_lut_uv}
#import rainshadow::atmosphere::sky::{horizon, sky, sky_light, sky_transmittance, sky_view_lut, wrapping_sampler}
#import rainshadow::common::math::PI
#import rainshadow::common::noise::{hash_cell, value_noise}
#import rainshadow::common::view::{pixel_metres, view}

// Each cell of a cube around the sky may hold a star. Their number grows threefold with each
// magnitude, as the real ones' does, but they form no real constellation.
fn star_radiance(direction: vec3f, blur: f32) -> vec3f {
    const CELLS = 40.0;
    const FAINTEST_LUX = 2e-9;
    let size = abs(direction);
    let turned = select(select(direction, direction.zxy, size.y > size.z), direction.yzx, size.x > max(size.y, size.z));
    let place = turned.xy / abs(turned.z) * CELLS;
    let face = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z)) * 2u + u32(turned.z > 0.0);
    let random = hash_cell(vec2i(floor(place)), face);
    let star = normalize(vec3f((floor(place) + 0.25 + 0.5 * random.xy) / CELLS, sign(turned.z)));
    let lux = FAINTEST_LUX * pow(random.z + random.w / 255.0 + 1e-4, -0.83);
    let off = distance(star, turned) / blur;
    let tint = mix(vec3f(1.25, 0.95, 0.7), vec3f(0.8, 1.0, 1.3), random.w);
    return tint * lux * exp(-0.5 * off * off) / (2.0 * PI * blur * blur);
}

// In cd/m². The directions are those of the galaxy's pole and centre.
fn milky_way(direction: vec3f) -> f32 {
    const POLE = vec3f(-0.868, -0.198, 0.456);
    const CENTRE = vec3f(-0.055, -0.873, -0.484);
    let place = vec2f(atan2(dot(direction, cross(POLE, CENTRE)), dot(direction, CENTRE)), dot(direction, POLE));
    let clumps = value_noise(place * 9.0, 1u) + 0.6 * value_noise(place * 23.0, 2u);
    let band = exp(-place.y * place.y * 45.0) * (1.0 + 0.35 * clumps.x);
    let dust = 1.0 - 0.7 * exp(-abs(place.y + 0.025 * clumps.y) * 22.0);
    return 1.6e-3 * band * dust * (1.0 - abs(place.x) / PI);
}

// `offset` is from the disc's centre, in its radii.
fn moon_radiance(offset: vec3f) -> f32 {
    const FULL_CANDELAS = 4000.0;
    // At its true brightness the night's exposure would burn out its shape.
    const BRIGHTEST_EXPOSED = 9.0;
    let depth = sqrt(max(1.0 - dot(offset, offset), 1e-3));
    let normal = offset - sky.air.moon * depth;
    let lit = max(dot(normal, sky.true_sun), 0.0);
    let place = (sky.stars_from_world * vec4f(offset, 0.0)).xyz;
    let seas = smoothstep(-0.3, 0.3, value_noise(vec2f(place.x + place.y, place.z) * 2.5, 3u).x);
    // Lommel and Seeliger's law keeps a full moon as bright at its rim as in its middle.
    let full = min(FULL_CANDELAS * sky.exposure, BRIGHTEST_EXPOSED / sky_light.adaptation);
    return full * 2.0 * lit / (lit + depth) * mix(0.45, 1.0, seas);
}

fn sky_radiance(direction: vec3f) -> vec3f {
    // With less exposure than this, the sky outshines every star.
    const STARRY_EXPOSURE = 0.02;
    let radiance = textureSampleLevel(sky_view_lut, wrapping_sampler, sky_view_lut_uv(direction, horizon()), 0.0).rgb;
    let pixel = min(pixel_metres(1.0), 0.005);
    let from_moon = direction - sky.air.moon;
    let sun = saturate((SUN_RADIUS - distance(direction, sky.air.sun)) / pixel + 0.5);
    let moon = saturate((sky.moon_radius - length(from_moon)) / pixel + 0.5);
    let is_starry = sky.exposure > STARRY_EXPOSURE;
    if direction.y < horizon() || (sun + moon == 0.0 && !is_starry) {
        return radiance;
    }
    var beyond = sun * sky.air.sunlight / (PI * SUN_RADIUS * SUN_RADIUS);
    if moon > 0.0 {
        beyond += moon * moon_radiance(from_moon / max(sky.moon_radius, length(from_moon)));
    } else if is_starry {
        let among_stars = (sky.stars_from_world * vec4f(direction, 0.0)).xyz;
        beyond += (star_radiance(among_stars, 0.5 * pixel) + milky_way(among_stars)) * sky.exposure;
    }
    return radiance + beyond * sky_transmittance(view.altitude, direction.y);
}
