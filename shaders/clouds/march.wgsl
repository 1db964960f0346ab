// Ray marching through volumetric clouds, with empty-space skipping. Lengths are kilometres.

#import rainshadow::atmosphere::air::{GROUND_RADIUS, distance_to_shell, intersect_shell, multiple_scattered_light}
#import rainshadow::atmosphere::sky::{sky, sky_sampler, sky_transmittance, wrapping_sampler}
#import rainshadow::clouds::density::{
    BaseShape, COVERAGE_SIDE, base_shape, clouds, coarse_extinction, coverage_map, fine_extinction,
    multiple_scattering_lut,
}
#import rainshadow::common::math::{PI, henyey_greenstein}

const CLOUD_REACH: f32 = 200.0;
const SKIPS_EMPTY_SPACE: bool = true;
// Empty space is crossed this many steps at a time, until the base shape's mass comes within the margin.
const STRIDE: f32 = 3.0;
const STRIDE_MARGIN: f32 = -0.1;
const OPAQUE: f32 = 0.02;

struct Ray {
    origin: vec3f,
    direction: vec3f,
    // Where it is between the clouds' bottom and top, and where it meets the cirrus. Negative if never.
    span: vec2f,
    to_cirrus: f32,
}

struct MarchResult {
    light: vec3f,
    transmittance: f32,
    // The distances to the first and the last cloud, and their sum weighted by what each hides.
    first: f32,
    last: f32,
    weighted: f32,
}

fn cloud_ray(origin: vec3f, direction: vec3f) -> Ray {
    let meets_land = distance_to_shell(origin.y, direction.y, min(sky.air.land_altitude, origin.y - 0.001)) > 0.0;
    let bottom = intersect_shell(origin.y, direction.y, clouds.bottom);
    let top = intersect_shell(origin.y, direction.y, clouds.top);
    let span = vec2f(select(max(top.x, 0.0), bottom.y, origin.y < clouds.bottom), min(select(top.y, bottom.x, meets_land), CLOUD_REACH));
    let has_cirrus = clouds.cirrus_cover > 0.0 && !(meets_land && origin.y < clouds.cirrus_altitude);
    return Ray(
        origin,
        direction,
        select(vec2f(-1.0), span, span.y > span.x && clouds.top > clouds.bottom),
        select(-1.0, distance_to_shell(origin.y, direction.y, clouds.cirrus_altitude), has_cirrus),
    );
}

// The ground falls away under a straight ray.
fn point_on(ray: Ray, distance: f32) -> vec3f {
    let offset = ray.direction * distance;
    return ray.origin + offset + vec3f(0.0, dot(offset.xz, offset.xz) / (2.0 * GROUND_RADIUS), 0.0);
}

fn up_at(ray: Ray, distance: f32) -> vec3f {
    return normalize(ray.direction * distance + vec3f(0.0, GROUND_RADIUS, 0.0));
}

// The optical depth of a stratus deck above an altitude.
fn stratus_optical_depth(altitude: f32) -> f32 {
    let deck = clouds.stratus;
    return deck.cover * deck.cover * deck.cover * deck.density * clamp(deck.base + 0.8 * deck.depth - altitude, 0.0, 0.7 * deck.depth);
}

// A low sun has to come past other clouds, far beyond the reach of any sample.
fn neighbour_shadow(altitude: f32) -> f32 {
    let below_tops = saturate(1.0 - (altitude - clouds.cumulus.base) / clouds.cumulus.depth);
    return exp(-clouds.cumulus.cover * clouds.cumulus.cover * below_tops * max(0.5 / max(sky.key.y, 0.05) - 1.0, 0.0));
}

// Four samples that grow apart, and then whatever deck is left above them.
fn light_optical_depth(point: vec3f, noise: f32) -> f32 {
    var step = 0.06;
    let near = point + sky.key * step * (0.3 + 0.4 * noise);
    var depth = fine_extinction(near, base_shape(near)) * step;
    var reached = step;
    for (var index = 0; index < 3; index++) {
        step *= 2.4;
        depth += coarse_extinction(point + sky.key * (reached + step * (0.3 + 0.4 * noise))) * step;
        reached += step;
    }
    return depth + stratus_optical_depth(point.y + reached * max(sky.key.y, 0.0)) / max(sky.key.y, 0.08);
}

// The radiance of cloud for each unit of illuminance, `depth` deep from the light. The first two
// terms are light scattered once and a few times (Wrenninge et al. 2013), which lines the edges with
// silver. The last has lost its direction, and fades as slowly as diffusion does.
fn scattering_octaves(depth: f32, phases: vec2f, body: BaseShape) -> f32 {
    // Near the surface, most of that light has leaked out.
    let held = mix(0.6, 1.0, saturate(body.mass * 3.0 + depth * 0.15)) * mix(0.75, 1.0, saturate(2.0 * body.height));
    return phases.x * exp(-depth) + phases.y * exp(-0.3 * depth) + held * (0.09 * exp(-0.4 * depth) + 0.075 / (1.0 + 0.16 * depth));
}

// Steps grow with distance, on a lattice that skipping does not move. `noise` shifts it.
fn march_volumes(ray: Ray, limit: f32, steps: f32, noise: f32) -> MarchResult {
    const NEAR = 1.5;
    var result = MarchResult(vec3f(0.0), 1.0, limit, 0.0, 0.0);
    let end = min(ray.span.y, limit);
    if end <= ray.span.x {
        return result;
    }
    // A short span needs fewer steps, but never so few that a stride could clear a whole deck.
    let doublings = max(log2((ray.span.y + NEAR) / (ray.span.x + NEAR)), 1e-4);
    let growth = clamp(1.6, doublings, 6.0 * doublings) / steps;
    let count = log2((end + NEAR) / (ray.span.x + NEAR)) / growth;
    let cosine = dot(ray.direction, sky.key);
    let phases = vec2f(0.55 * henyey_greenstein(cosine, 0.82) + 0.45 * henyey_greenstein(cosine, -0.2), 0.6 * henyey_greenstein(cosine, 0.45));
    // The key light's share and the sky's, to be coloured once at the end.
    var lit = vec2f(0.0);
    var altitude = 0.0;
    var index = noise;
    var fine_until = select(count, 0.0, SKIPS_EMPTY_SPACE);
    var done = -1.0;
    while index < count + STRIDE - 1.0 && result.transmittance > OPAQUE {
        let distance = (ray.span.x + NEAR) * exp2(growth * min(index, count)) - NEAR;
        let point = point_on(ray, distance);
        let body = base_shape(point);
        if body.mass > STRIDE_MARGIN {
            let was_striding = index > fine_until;
            fine_until = max(fine_until, index + 1.5);
            if was_striding && index > done + 1.5 {
                index = max(max(index - STRIDE, done) + 1.0, noise);
                done = index - 1.0;
                continue;
            }
        }
        if body.mass > 0.0 && index < count {
            let extinction = fine_extinction(point, body);
            if extinction > 0.0 {
                let hidden = result.transmittance * (1.0 - exp(-extinction * (distance + NEAR) * growth * log(2.0)));
                let open = mix(0.4, 1.1, body.height) / (1.0 + 0.04 * stratus_optical_depth(point.y));
                lit += hidden * vec2f(scattering_octaves(light_optical_depth(point, noise), phases, body) * neighbour_shadow(point.y), open);
                altitude += hidden * point.y;
                result = MarchResult(result.light, result.transmittance - hidden, min(result.first, distance), distance, result.weighted + hidden * distance);
            }
        }
        done = index;
        index += select(STRIDE, 1.0, index + 1.0 <= fine_until);
    }
    let hidden = 1.0 - result.transmittance;
    if hidden > 0.0 {
        let up = up_at(ray, result.weighted / hidden);
        let direct = clouds.light * sky_transmittance(1000.0 * altitude / hidden, dot(up, sky.key));
        let ambient = 1.1 * multiple_scattered_light(sky.air, multiple_scattering_lut, sky_sampler, altitude / hidden, up);
        // The little that would come through is made up, so that not even the sun shows.
        let transmittance = saturate((result.transmittance - OPAQUE) / (1.0 - OPAQUE));
        let gain = (1.0 - transmittance) / hidden;
        result = MarchResult((lit.x * direct + lit.y * ambient) * gain, transmittance, result.first, result.last, result.weighted * gain);
    }
    return result;
}

// A sheet of ice, thin enough for light to be scattered once.
fn sample_cirrus(ray: Ray, limit: f32) -> MarchResult {
    let distance = ray.to_cirrus;
    if distance <= 0.0 || distance > limit {
        return MarchResult(vec3f(0.0), 1.0, limit, 0.0, 0.0);
    }
    let place = (clouds.cirrus_camera + ray.direction.xz * distance) / COVERAGE_SIDE;
    let broad = textureSampleLevel(coverage_map, wrapping_sampler, place, 0.0);
    let fine = textureSampleLevel(coverage_map, wrapping_sampler, vec2f(2.0 * place.x + place.y, 3.0 * place.y - place.x), 0.0);
    let mass = max(0.75 * broad.z + 0.3 * broad.w + 0.45 * fine.w - 1.0 + 0.75 * clouds.cirrus_cover, 0.0);
    let up = up_at(ray, distance);
    let depth = 2.5 * mass * mass * saturate(8.0 * clouds.cirrus_cover) * inverseSqrt(max(abs(dot(ray.direction, up)), 0.1));
    // Far off, the texture would be seen to repeat.
    let hidden = (1.0 - exp(-depth)) * (1.0 - smoothstep(0.1, 0.55, distance / CLOUD_REACH));
    var radiance = multiple_scattered_light(sky.air, multiple_scattering_lut, sky_sampler, clouds.cirrus_altitude, up);
    for (var body = 0; body < 2; body++) {
        let light = select(sky.air.sun, sky.air.moon, body == 1);
        let arriving = select(sky.air.sunlight, sky.air.moonlight, body == 1) * sky_transmittance(1000.0 * clouds.cirrus_altitude, dot(up, light));
        radiance += arriving * (0.5 * henyey_greenstein(dot(ray.direction, light), 0.75) + 0.4 / PI);
    }
    return MarchResult(radiance * hidden, 1.0 - hidden, select(limit, distance, hidden > 0.0), distance * f32(hidden > 0.0), distance * hidden);
}

fn mean_distance(result: MarchResult) -> f32 {
    return result.weighted / max(1.0 - result.transmittance, 1e-6);
}

// Both of a ray's findings as one.
fn combine_layers(ray: Ray, volumes: MarchResult, cirrus: MarchResult) -> MarchResult {
    let reaches = select(vec2f(1.0, volumes.transmittance), vec2f(cirrus.transmittance, 1.0), ray.origin.y > clouds.cirrus_altitude);
    return MarchResult(
        volumes.light * reaches.x + cirrus.light * reaches.y,
        volumes.transmittance * cirrus.transmittance,
        min(volumes.first, cirrus.first),
        max(volumes.last * f32(reaches.x > 0.0), cirrus.last * f32(reaches.y > 0.0)),
        volumes.weighted * reaches.x + cirrus.weighted * reaches.y,
    );
}
