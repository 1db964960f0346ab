// The ray march of SSR, across the depth buffer. Depth is linear along a line of the picture, so
// the ray is marched there (McGuire and Mara 2014).

#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{clip_to_pixel, linear_depth, view}
#import rainshadow::gbuffer::read::load_depth

const STEPS: f32 = 14.0;
const BINARY_SEARCH_STEPS: i32 = 4;

fn project_to_screen(position: vec3f) -> vec3f {
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    return vec3f(clip_to_pixel(clip), clip.z / clip.w);
}

// Past the picture's sides, the scene is taken to go on as it is at the edge.
fn clamp_to_screen(place: vec3f) -> vec2f {
    return clamp(place.xy, vec2f(0.5), view.size - 0.5);
}

// The pixel that the ray meets, and how far to trust it: 0 for a miss.
fn trace_screen_ray(pixel: vec2f, position: vec3f, direction: vec3f) -> vec3f {
    let depth = dot(position, view.forward);
    // It goes as good as for ever, or most of the way to the camera's plane.
    let metres = min(1e5, 0.9 * depth / max(-dot(direction, view.forward), 1e-9));
    let start = project_to_screen(position);
    var path = project_to_screen(position + direction * metres) - start;
    path *= saturate(select(start.y - 0.5, view.size.y - 0.5 - start.y, path.y > 0.0) / max(abs(path.y), 1e-6));
    path *= min(view.size.x / max(abs(path.x), 1e-6), 1.0);
    if length(path.xy) < 3.0 {
        return vec3f(0.0);
    }

    var passed = vec3f(0.0);
    var before = 2.0 / length(path.xy);
    for (var step = 0.25 + 0.75 * interleaved_gradient_noise(pixel, view.noise_frame); step < STEPS + 1.0; step += 1.0) {
        var after = max(pow(min(step / STEPS, 1.0), 1.5), before);
        let next = after;
        if load_depth(clamp_to_screen(start + path * after)) > max(start.z + path.z * after, 0.0) {
            for (var halving = 0; halving < BINARY_SEARCH_STEPS; halving++) {
                let middle = (before + after) / 2.0;
                let is_behind = load_depth(clamp_to_screen(start + path * middle)) > start.z + path.z * middle;
                before = select(middle, before, is_behind);
                after = select(after, middle, is_behind);
            }
            let hit = clamp_to_screen(start + path * after);
            let beyond = linear_depth(max(start.z + path.z * before, 1e-9)) / linear_depth(max(load_depth(hit), 1e-9));
            let confidence = saturate(14.0 * min(hit.y, view.size.y - hit.y) / view.size.y);
            if beyond < 1.08 {
                return vec3f(hit, confidence);
            }
            // A ray that was well behind the surface all along may only have passed it. If it then
            // meets nothing else, what it passed is still a better guess than the sky.
            passed = select(vec3f(hit, confidence * saturate(2.5 - beyond)), passed, passed.z > 0.0);
        }
        before = next;
    }
    return passed;
}
