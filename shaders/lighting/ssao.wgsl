// Screen-space ambient occlusion (SSAO) at half size. Two samples on opposite sides of a point span
// 180° on any plane, and less in a crease, so no normal is needed.

#import rainshadow::common::math::{PI, fullscreen_position, rotate}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{linear_depth, pixel_metres, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::load_depth

const PAIRS: u32 = 3u;
const REACH_METRES: f32 = 1.2;
// Of the picture's height. Far away the reach grows, so that gullies darken as near cracks do.
const REACH_SHARES: vec2f = vec2f(0.025, 0.12);

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

fn position_at(pixel: vec2f) -> vec3f {
    return relative_position(pixel, linear_depth(max(load_depth(pixel), 1e-9)));
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let pixel = floor(texel.xy) * 2.0 + 0.5;
    if load_depth(pixel) == 0.0 {
        return vec4f(0.0);
    }
    let centre = position_at(pixel);
    let depth = dot(centre, view.forward);
    let to_eye = -view_direction(pixel);
    let reach = clamp(REACH_METRES / pixel_metres(depth), REACH_SHARES.x * view.size.y, REACH_SHARES.y * view.size.y);
    // Each of the four texels that lighting averages turns its samples another way.
    let noise = fract(dot(floor(texel.xy) % 2.0, vec2f(0.25, 0.5)) + interleaved_gradient_noise(vec2f(0.0), view.noise_frame));
    let room = min(pixel, view.size - pixel) - 0.5;
    var heading = vec2f(cos(2.0 * PI * noise / f32(PAIRS)), sin(2.0 * PI * noise / f32(PAIRS)));
    var occlusion = 0.0;
    for (var pair = 0u; pair < PAIRS; pair++) {
        let share = (f32(pair) + 0.3 + 0.7 * fract(noise * 2.0 + 0.3 * noise)) / f32(PAIRS);
        let offset = clamp(round(heading * reach * share * sqrt(share)), -room, room);
        heading = rotate(heading, vec2f(-0.5, 0.866));
        let one = position_at(pixel + offset) - centre;
        let other = position_at(pixel - offset) - centre;
        let lengths = vec2f(length(one), length(other)) + 1e-6;
        let sines = vec2f(dot(one, to_eye), dot(other, to_eye)) / lengths;
        // What stands far in front hides nothing.
        let is_near = saturate(2.0 - select(lengths.x, lengths.y, sines.y > sines.x) / (1.5 * reach * pixel_metres(depth)));
        occlusion += saturate(sines.x + sines.y - 0.04) * is_near;
    }
    return vec4f(min(1.3 * occlusion / f32(PAIRS), 0.85), min(depth, 60000.0), 0.0, 0.0);
}
