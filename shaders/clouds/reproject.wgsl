// The clouds as the camera sees them, at a reduced size, with temporal reprojection. Each frame
// marches one texel in four, and carries the others over from the last frame.

#import rainshadow::atmosphere::aerial_perspective::{has_froxels, open_haze}
#import rainshadow::atmosphere::froxel_grid::FROXEL_REACH
#import rainshadow::atmosphere::sky::sky_sampler
#import rainshadow::clouds::density::clouds
#import rainshadow::clouds::march::{CLOUD_REACH, MarchResult, Ray, cloud_ray, combine_layers, march_volumes, mean_distance, neighbour_shadow, sample_cirrus}
#import rainshadow::common::math::{clamp_to_half, fullscreen_position}
#import rainshadow::common::noise::{hash_cell, interleaved_gradient_noise}
#import rainshadow::common::resample::sample_catmull_rom
#import rainshadow::common::view::{linear_depth, previous_pixel, view, view_direction}

@group(3) @binding(0) var scene_depth: texture_depth_2d;
// Each has the two layers of a `Texel`.
@group(3) @binding(1) var history: texture_2d_array<f32>;
@group(3) @binding(2) var marched_texels: texture_2d_array<f32>;

struct Texel {
    // Light, and the share of what is behind that comes through.
    @location(0) light: vec4f,
    // Kilometres to the first cloud, to the last, to where the march had to stop, and to the mean.
    @location(1) distances: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// The picture's pixels in a texel.
fn texel_size() -> vec2f {
    return view.size / vec2f(textureDimensions(history));
}

fn ray_through(texel: vec2f) -> Ray {
    return cloud_ray(clouds.camera, view_direction((texel + 0.5) * texel_size()));
}

// The march stops at the farthest surface in and around the texel, so every pixel that samples it
// finds all the cloud that it needs, and ridges get no halo. Whatever stands before the clouds is
// ignored, so the history behind it stays whole.
fn march_limit(texel: vec2f, ray: Ray) -> f32 {
    var depth = 1.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let pixel = (texel + vec2f(vec2u(corner & 1u, corner >> 1u)) * 1.9 - 0.45) * texel_size();
        depth = min(depth, textureLoad(scene_depth, vec2u(clamp(pixel, vec2f(0.0), view.size - 1.0)), 0));
    }
    let distance = linear_depth(max(depth, 1e-9)) / (1000.0 * dot(ray.direction, view.forward));
    return select(min(distance, CLOUD_REACH), CLOUD_REACH, distance < select(ray.to_cirrus, ray.span.x, ray.span.y > 0.0));
}

fn apply_haze(result: MarchResult, direction: vec3f) -> MarchResult {
    var hazy = result;
    if result.transmittance < 1.0 {
        let haze = open_haze(direction, 1000.0 * mean_distance(result));
        // Under a low sun, the air before a cloud lies partly in the shadow of others.
        let sunlit = mix(1.0, neighbour_shadow(max(clouds.camera.y, clouds.cumulus.base)), 0.65 * sqrt(haze.a));
        // The froxels shade the haze within their reach. Shaded twice, it would come to less than nothing.
        var near = vec3f(0.0);
        if has_froxels() {
            near = open_haze(direction, min(1000.0 * mean_distance(result), FROXEL_REACH)).rgb;
        }
        hazy.light = result.light * haze.a + mix(near, haze.rgb, sunlit) * (1.0 - result.transmittance);
    }
    return hazy;
}

fn march_texel(texel: vec2f, ray: Ray, limit: f32) -> Texel {
    // A still has too few samples to average out the lattice of `interleaved_gradient_noise`.
    let is_still = clouds.shift.y < 1.0;
    let noise = select(interleaved_gradient_noise(texel, clouds.noise_frame), hash_cell(vec2i(texel), clouds.noise_frame).x, is_still);
    let volumes = apply_haze(march_volumes(ray, limit, clouds.steps, clouds.shift.x + clouds.shift.y * noise), ray.direction);
    let result = combine_layers(ray, volumes, apply_haze(sample_cirrus(ray, limit), ray.direction));
    let mean = select(min(limit, max(ray.span.x, 5.0)), mean_distance(result), result.transmittance < 0.999);
    return Texel(vec4f(clamp_to_half(result.light), result.transmittance), vec4f(result.first, max(result.last, result.first), limit, mean));
}

fn misses(ray: Ray) -> bool {
    return ray.span.y < 0.0 && ray.to_cirrus < 0.0;
}

fn no_cloud() -> Texel {
    return Texel(vec4f(0.0, 0.0, 0.0, 1.0), vec4f(CLOUD_REACH));
}

@fragment
fn march(@builtin(position) position: vec4f) -> Texel {
    let texel = floor(position.xy) * 2.0 + clouds.interleave;
    let ray = ray_through(texel);
    if misses(ray) {
        return no_cloud();
    }
    return march_texel(texel, ray, march_limit(texel, ray));
}

@fragment
fn reconstruct(@builtin(position) position: vec4f) -> Texel {
    const MARCHED_SHARE = 0.25;
    let texel = floor(position.xy);
    let ray = ray_through(texel);
    if misses(ray) {
        return no_cloud();
    }
    let limit = march_limit(texel, ray);
    if clouds.full_march_weight == 0.0 {
        let last = vec2i(textureDimensions(marched_texels)) - 1;
        let among_marched = vec2i(texel - clouds.interleave) >> vec2u(1u);
        let distances = textureLoad(marched_texels, clamp(among_marched, vec2i(0), last), 1, 0);
        let place = previous_pixel(ray.direction * 1000.0 * distances.w - clouds.blown) / texel_size();
        let uv = place / vec2f(textureDimensions(history));
        let old_distances = textureSampleLevel(history, sky_sampler, uv, 1, 0.0);
        let limits = min(vec2f(old_distances.z, limit), vec2f(CLOUD_REACH));
        if all(uv == saturate(uv)) && abs(limits.x - limits.y) < 0.25 * limits.y {
            // The history may stray only a little from the four marched texels around it.
            let own = textureLoad(marched_texels, clamp(among_marched, vec2i(0), last), 0, 0);
            var low = own;
            var high = own;
            for (var corner = 1; corner < 4; corner++) {
                let other = textureLoad(marched_texels, clamp(among_marched + vec2i(corner & 1, corner >> 1u), vec2i(0), last), 0, 0);
                low = min(low, other);
                high = max(high, other);
            }
            let slack = high - low + 0.15 * vec4f(high.rgb, 1.0);
            let old = sample_catmull_rom(history, sky_sampler, place, vec2f(textureDimensions(history))) * vec4f(vec3f(view.history_exposure_ratio), 1.0);
            let share = MARCHED_SHARE * f32(all(vec2f(among_marched) * 2.0 + clouds.interleave == texel));
            let light = mix(clamp(old, low - slack, high + slack), own, share);
            return Texel(vec4f(clamp_to_half(light.rgb), saturate(light.a)), vec4f(mix(old_distances, distances, share).xy, limit, mix(old_distances.w, distances.w, share)));
        }
    }
    // What has just come into view has no history, so it is marched now.
    let marched = march_texel(texel, ray, limit);
    if clouds.full_march_weight == 0.0 || clouds.full_march_weight == 1.0 {
        return marched;
    }
    let old = textureLoad(history, vec2u(texel), 1, 0);
    return Texel(mix(textureLoad(history, vec2u(texel), 0, 0), marched.light, clouds.full_march_weight), mix(old, marched.distances, clouds.full_march_weight));
}
