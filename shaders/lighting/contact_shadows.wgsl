// Screen-space contact shadows, for things too small for the maps, such as grass and pebbles. The
// short march through the depth buffer is noisy, so it needs TAA.

#import rainshadow::common::view::{clip_to_pixel, linear_depth, view}
#import rainshadow::gbuffer::read::load_depth

const STEPS: f32 = 6.0;
// In metres: the depth at which they have faded out, and the length of the march near the camera.
const FARTHEST: f32 = 70.0;
const REACH: f32 = 0.3;

// The share of a light from `towards` that is not blocked close by.
fn contact_shadow(position: vec3f, towards: vec3f, noise: f32) -> f32 {
    let depth = dot(position, view.forward);
    if depth > FARTHEST {
        return 1.0;
    }
    let reach = min(REACH + 0.012 * depth, 0.5 * depth);
    let start = view.clip_from_relative * vec4f(position, 1.0);
    let path = view.clip_from_relative * vec4f(towards * reach, 0.0);
    var blocked = 0.0;
    for (var step = 0.3 + noise; step < STEPS + 0.3; step += 1.0) {
        let clip = start + path * step / STEPS;
        let pixel = clamp(clip_to_pixel(clip), vec2f(0.5), view.size - 0.5);
        let before = clip.w - linear_depth(max(load_depth(pixel), 1e-9));
        // What stands far in front is no blocker, and a slanted surface is not its own.
        blocked += f32(before > 0.008 * depth && before < 0.6 * reach);
    }
    return 1.0 - min(0.55 * blocked, 0.85) * saturate(3.0 - 3.0 * depth / FARTHEST);
}
