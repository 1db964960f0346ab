// The clouds as the camera sees them, in a picture of reduced size. Each frame marches one texel in
// four, and carries the others over from the last frame.

#import rainshadow::atmosphere::haze::haze_before
#import rainshadow::atmosphere::sky::sky_sampler
#import rainshadow::clouds::field::clouds
#import rainshadow::clouds::march::{CLOUD_REACH, Found, Ray, cloud_ray, march_volumes, mean_distance, meet_cirrus, past_neighbours, stack}
#import rainshadow::common::math::{fullscreen_position, storable}
#import rainshadow::common::noise::{hash_cell, pixel_noise}
#import rainshadow::common::resample::sample_sharply
#import rainshadow::common::view::{earlier_pixel, linear_depth, view, view_direction}

@group(3) @binding(0) var scene_depth: texture_depth_2d;
// Each has the two layers of a `Texel`.
@group(3) @binding(1) var history: texture_2d_array<f32>;
@group(3) @binding(2) var fresh: texture_2d_array<f32>;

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
fn limit_of(texel: vec2f, ray: Ray) -> f32 {
    var depth = 1.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let pixel = (texel + vec2f(vec2u(corner & 1u, corner >> 1u)) * 1.9 - 0.45) * texel_size();
        depth = min(depth, textureLoad(scene_depth, vec2u(clamp(pixel, vec2f(0.0), view.size - 1.0)), 0));
    }
    let distance = linear_depth(max(depth, 1e-9)) / (1000.0 * dot(ray.direction, view.forward));
    return select(min(distance, CLOUD_REACH), CLOUD_REACH, distance < select(ray.to_cirrus, ray.span.x, ray.span.y > 0.0));
}

fn in_haze(found: Found, direction: vec3f) -> Found {
    var hazy = found;
    if found.through < 1.0 {
        let haze = haze_before(direction, direction * 1000.0 * mean_distance(found));
        // Under a low sun, the air before a cloud lies partly in the shadow of others.
        let sunlit = mix(1.0, past_neighbours(max(clouds.camera.y, clouds.cumulus.base)), 0.65 * sqrt(haze.a));
        hazy.light = found.light * haze.a + haze.rgb * sunlit * (1.0 - found.through);
    }
    return hazy;
}

fn march_texel(texel: vec2f, ray: Ray, limit: f32) -> Texel {
    // A still has too few samples to average out the lattice of `pixel_noise`.
    let is_still = clouds.shift.y < 1.0;
    let noise = select(pixel_noise(texel, clouds.noise_frame), hash_cell(vec2i(texel), clouds.noise_frame).x, is_still);
    let volumes = in_haze(march_volumes(ray, limit, clouds.steps, clouds.shift.x + clouds.shift.y * noise), ray.direction);
    let found = stack(ray, volumes, in_haze(meet_cirrus(ray, limit), ray.direction));
    let mean = select(min(limit, max(ray.span.x, 5.0)), mean_distance(found), found.through < 0.999);
    return Texel(vec4f(storable(found.light), found.through), vec4f(found.first, max(found.last, found.first), limit, mean));
}

fn misses(ray: Ray) -> bool {
    return ray.span.y < 0.0 && ray.to_cirrus < 0.0;
}

fn no_cloud() -> Texel {
    return Texel(vec4f(0.0, 0.0, 0.0, 1.0), vec4f(CLOUD_REACH));
}

@fragment
fn march(@builtin(position) position: vec4f) -> Texel {
    let texel = floor(position.xy) * 2.0 + clouds.turn;
    let ray = ray_through(texel);
    if misses(ray) {
        return no_cloud();
    }
    return march_texel(texel, ray, limit_of(texel, ray));
}

@fragment
fn reconstruct(@builtin(position) position: vec4f) -> Texel {
    const FRESH_SHARE = 0.25;
    let texel = floor(position.xy);
    let ray = ray_through(texel);
    if misses(ray) {
        return no_cloud();
    }
    let limit = limit_of(texel, ray);
    if clouds.whole_share == 0.0 {
        let last = vec2i(textureDimensions(fresh)) - 1;
        let among_fresh = vec2i(texel - clouds.turn) >> vec2u(1u);
        let distances = textureLoad(fresh, clamp(among_fresh, vec2i(0), last), 1, 0);
        let place = earlier_pixel(ray.direction * 1000.0 * distances.w - clouds.blown) / texel_size();
        let uv = place / vec2f(textureDimensions(history));
        let old_distances = textureSampleLevel(history, sky_sampler, uv, 1, 0.0);
        let limits = min(vec2f(old_distances.z, limit), vec2f(CLOUD_REACH));
        if all(uv == saturate(uv)) && abs(limits.x - limits.y) < 0.25 * limits.y {
            // The history may stray only a little from the four fresh texels around it.
            let own = textureLoad(fresh, clamp(among_fresh, vec2i(0), last), 0, 0);
            var low = own;
            var high = own;
            for (var corner = 1; corner < 4; corner++) {
                let other = textureLoad(fresh, clamp(among_fresh + vec2i(corner & 1, corner >> 1u), vec2i(0), last), 0, 0);
                low = min(low, other);
                high = max(high, other);
            }
            let slack = high - low + 0.15 * vec4f(high.rgb, 1.0);
            let old = sample_sharply(history, sky_sampler, place) * vec4f(vec3f(view.history_gain), 1.0);
            let share = FRESH_SHARE * f32(all(vec2f(among_fresh) * 2.0 + clouds.turn == texel));
            let light = mix(clamp(old, low - slack, high + slack), own, share);
            return Texel(vec4f(storable(light.rgb), saturate(light.a)), vec4f(mix(old_distances, distances, share).xy, limit, mix(old_distances.w, distances.w, share)));
        }
    }
    // What has just come into view has no history, so it is marched now.
    let marched = march_texel(texel, ray, limit);
    if clouds.whole_share == 0.0 || clouds.whole_share == 1.0 {
        return marched;
    }
    let old = textureLoad(history, vec2u(texel), 1, 0);
    return Texel(mix(textureLoad(history, vec2u(texel), 0, 0), marched.light, clouds.whole_share), mix(old, marched.distances, clouds.whole_share));
}
