// Ground-truth ambient occlusion (GTAO; Jimenez et al. 2016), at half size. Each texel takes one slice:
// a plane through the eye, in which it finds the horizon on both sides and integrates the
// cosine-weighted arc between them. Its neighbours and later frames take other slices.

#import rainshadow::common::math::{PI, fullscreen_position}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{linear_depth, pixel_metres, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::load_depth

// On each side.
const STEPS: f32 = 3.0;
const REACH_METRES: f32 = 1.2;
// Of the picture's height. Far away the reach grows, so that gullies darken as near cracks do.
const REACH_SHARES: vec2f = vec2f(0.025, 0.12);

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

fn position_at(pixel: vec2f) -> vec3f {
    let within = clamp(pixel, vec2f(0.5), view.size - 0.5);
    return relative_position(within, linear_depth(max(load_depth(within), 1e-9)));
}

// The surface's way along `step`, from the side that is not across an edge.
fn tangent_at(pixel: vec2f, centre: vec3f, step: vec2f) -> vec3f {
    let after = position_at(pixel + step) - centre;
    let before = centre - position_at(pixel - step);
    let is_after = any(pixel - step < vec2f(0.0)) || (all(pixel + step < view.size) && dot(after, after) < dot(before, before));
    return select(before, after, is_after);
}

// ∫ cos(θ - n) |sin θ| dθ from 0 to each horizon, summed. Angles are from the way to the eye.
fn visible_arc(horizons: vec2f, n: f32) -> f32 {
    return dot(cos(n) + 2.0 * horizons * sin(n) - cos(2.0 * horizons - n), vec2f(0.25));
}

// How much is hidden, the view depth, and the bend of the normal to the picture's right and up.
@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let pixel = floor(texel.xy) * 2.0 + 0.5;
    if load_depth(pixel) == 0.0 {
        return vec4f(0.0);
    }
    let centre = position_at(pixel);
    let depth = dot(centre, view.forward);
    let to_eye = -view_direction(pixel);
    // The G-buffer's normals show bumps and crowns that the depths do not have.
    let normal = normalize(cross(tangent_at(pixel, centre, vec2f(0.0, 1.0)), tangent_at(pixel, centre, vec2f(1.0, 0.0))) + 1e-12 * to_eye);

    // Each of the four texels that lighting averages takes another slice.
    let noise = fract(dot(floor(texel.xy) % 2.0, vec2f(0.25, 0.5)) + interleaved_gradient_noise(vec2f(0.0), view.noise_frame));
    let heading = vec2f(cos(PI * noise), sin(PI * noise));
    let on_screen = normalize(view.right) * heading.x - normalize(view.up) * heading.y;
    let sideways = normalize(on_screen - to_eye * dot(on_screen, to_eye));
    let projected = vec2f(dot(normal, to_eye), dot(normal, sideways));
    let n = atan2(projected.y, max(projected.x, 1e-4));

    let reach = clamp(REACH_METRES / pixel_metres(depth), REACH_SHARES.x * view.size.y, REACH_SHARES.y * view.size.y);
    // The sines by which the horizons rise over the tangent plane, behind and ahead.
    var rises = vec2f(0.0);
    for (var step = 0.25 + 0.75 * fract(2.3 * noise); step < STEPS; step += 1.0) {
        let offset = round(heading * (1.0 + reach * step * step / (STEPS * STEPS)));
        let behind = position_at(pixel - offset) - centre;
        let ahead = position_at(pixel + offset) - centre;
        let lengths = vec2f(length(behind), length(ahead)) + 1e-6;
        // What stands far in front hides nothing, and nor do the facets of a smooth shape.
        let nearness = saturate(2.0 - lengths / (1.2 * reach * pixel_metres(depth)));
        rises = max(rises, (vec2f(dot(behind, normal), dot(ahead, normal)) / lengths - 0.03) * nearness);
    }
    // Within the slice a rise is steeper, as the slice leans from the normal.
    let lifts = asin(min(rises / max(length(projected), 0.1), vec2f(1.0)));
    let open = n + vec2f(-0.5 * PI, 0.5 * PI);
    let horizons = vec2f(min(open.x + lifts.x, 0.0), max(open.y - lifts.y, 0.0));
    // Over all slices the open arcs come to 1, so what they lose is the occlusion.
    let hidden = length(projected) * (visible_arc(open, n) - visible_arc(horizons, n));
    // The arc's middle moves by half of a lift. That is doubled, as the mean over slices halves a vector.
    let bend = (sideways * cos(n) - to_eye * sin(n)) * (lifts.x - lifts.y);
    return vec4f(clamp(hidden, 0.0, 0.9), min(depth, 60000.0), dot(bend, normalize(view.right)), dot(bend, normalize(view.up)));
}
