// Strokes for debugging: capsules in screen space, anti-aliased by their distance field.
//
//   LINEAR_TARGET  the target takes linear light, and not sRGB
//   HARD_EDGES     the target cannot be blended into

#import rainshadow::common::math::{quad_corner, srgb_to_linear}
#import rainshadow::common::view::{linear_depth, pixel_metres, view}
#import rainshadow::gbuffer::read::load_depth

struct Stroke {
    // In pixels.
    @location(0) ends: vec4f,
    // Where each end is tested against the scene: a pixel, and a depth, which is over 1 for no test.
    @location(1) first_probe: vec3f,
    @location(2) second_probe: vec3f,
    @location(3) width: f32,
    @location(4) colour: vec4f,
}

struct StrokeVaryings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) ends: vec4f,
    @location(1) @interpolate(flat) first_probe: vec3f,
    @location(2) @interpolate(flat) second_probe: vec3f,
    @location(3) @interpolate(flat) width: f32,
    @location(4) @interpolate(flat) colour: vec3f,
    // In the view's pixels, of which an upscaled target has more.
    @location(5) pixel: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, stroke: Stroke) -> StrokeVaryings {
    let span = stroke.ends.zw - stroke.ends.xy;
    let along = select(vec2f(1.0, 0.0), normalize(span), dot(span, span) > 1e-6);
    let corner = quad_corner(index);
    let outward = mat2x2f(along, vec2f(-along.y, along.x)) * (2.0 * corner - 1.0);
    let pixel = stroke.ends.xy + span * corner.x + outward * (0.5 * stroke.width + 1.0);
#ifdef LINEAR_TARGET
    let colour = srgb_to_linear(stroke.colour.rgb);
#else
    let colour = stroke.colour.rgb;
#endif
    let position = vec4f((pixel / view.size - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0);
    return StrokeVaryings(position, stroke.ends, stroke.first_probe, stroke.second_probe, stroke.width, colour, pixel);
}

// The farthest surface around decides, so that a line that lies on a surface shows whole, whatever
// the slope and the jitter.
fn is_hidden(probe: vec3f) -> bool {
    const SLACK_PIXELS = 2.0;
    if probe.z > 1.0 {
        return false;
    }
    var farthest = 1.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let pixel = probe.xy - view.jitter + 2.0 * quad_corner(corner) - 1.0;
        farthest = min(farthest, load_depth(clamp(pixel, vec2f(0.0), view.size - 1.0)));
    }
    let depth = linear_depth(probe.z);
    return farthest > 0.0 && depth - SLACK_PIXELS * pixel_metres(depth) > linear_depth(farthest);
}

@fragment
fn fragment(in: StrokeVaryings) -> @location(0) vec4f {
    let span = in.ends.zw - in.ends.xy;
    let offset = in.pixel - in.ends.xy;
    let along = saturate(dot(offset, span) / max(dot(span, span), 1e-6));
    let gap = distance(offset, span * along);
    let coverage = saturate(0.5 * max(in.width, 1.0) + 0.5 - gap);
#ifdef HARD_EDGES
    let least = 0.499;
#else
    let least = 0.0;
#endif
    if coverage <= least || is_hidden(mix(in.first_probe, in.second_probe, along)) {
        discard;
    }
    return vec4f(in.colour, coverage * min(in.width, 1.0));
}
