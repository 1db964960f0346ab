// Following a ray across the depth buffer. Depth is linear along a line of the picture, so the ray
// is marched there (McGuire and Mara 2014).

#import rainshadow::common::noise::pixel_noise
#import rainshadow::common::view::{linear_depth, pixel_of, view}
#import rainshadow::gbuffer::read::load_depth

const STEPS: f32 = 14.0;
const HALVINGS: i32 = 4;

fn in_picture(position: vec3f) -> vec3f {
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    return vec3f(pixel_of(clip), clip.z / clip.w);
}

// The pixel that the ray meets, and how far to trust it: 0 for a miss.
fn trace_picture(pixel: vec2f, position: vec3f, direction: vec3f) -> vec3f {
    let depth = dot(position, view.forward);
    // It goes as good as for ever, or most of the way to the camera's plane.
    let metres = min(1e5, 0.9 * depth / max(-dot(direction, view.forward), 1e-9));
    let start = in_picture(position);
    var path = in_picture(position + direction * metres) - start;
    let to_edge = (select(vec2f(0.5), view.size - 0.5, path.xy > vec2f(0.0)) - start.xy) / select(path.xy, vec2f(-1e-6), abs(path.xy) < vec2f(1e-6));
    path *= saturate(min(to_edge.x, to_edge.y));
    if length(path.xy) < 3.0 {
        return vec3f(0.0);
    }

    var before = 2.0 / length(path.xy);
    for (var step = 0.25 + 0.75 * pixel_noise(pixel, view.noise_frame); step < STEPS + 1.0; step += 1.0) {
        var after = max(pow(min(step / STEPS, 1.0), 1.5), before);
        let next = after;
        if load_depth((start + path * after).xy) > max(start.z + path.z * after, 0.0) {
            for (var halving = 0; halving < HALVINGS; halving++) {
                let middle = (before + after) / 2.0;
                let is_behind = load_depth((start + path * middle).xy) > start.z + path.z * middle;
                before = select(middle, before, is_behind);
                after = select(after, middle, is_behind);
            }
            let hit = start + path * after;
            let surface = linear_depth(max(load_depth(hit.xy), 1e-9));
            // A ray that had been well behind the surface all along has only passed it.
            if linear_depth(max(start.z + path.z * before, 1e-9)) < 1.08 * surface + 0.1 {
                let margin = min(hit.xy, view.size - hit.xy) / view.size;
                return vec3f(hit.xy, saturate(min(margin.x * 60.0, margin.y * 14.0)));
            }
        }
        before = next;
    }
    return vec3f(0.0);
}
