// A piece of a spline.
//
// Splines that join are drawn twice. The first pass writes, as depth, how far inside its outline
// each texel lies; the second shades only the deepest. So a junction is mitred, no verge crosses
// another road, and soft edges are never blended twice.

#import rainshadow::common::math::quad_corner
#import rainshadow::decals::stamp::{DecalPoint, DeepOutput, Stamp, page_to_clip, shade_decal, stamp_depth, stamps, strip_coverage, with_depth}

// Room beside the spline for its smoothed edge, in texels.
const MARGIN = 1.0;
// The two passes may round their depths differently.
const DEPTH_TOLERANCE = 3e-7;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) stamp: u32,
    // Texels to the right of the curve, and past its end.
    @location(1) offset: vec2f,
    @location(2) uv: vec2f,
    @location(3) right: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let stamp = stamps[instance];
    let corner = quad_corner(index);
    let is_end = corner.y > 0.0;
    let across = (corner.x * 2.0 - 1.0) * (stamp.size.x + MARGIN);
    let right = select(stamp.right, stamp.end_right, is_end);
    let position = page_to_clip(select(stamp.start, stamp.end, is_end) + right * across, 0.0);
    let offset = vec2f(across, select(stamp.beyond.x, stamp.beyond.y, is_end));
    let uv = vec2f(0.5 + 0.5 * across / stamp.size.x, -select(stamp.along.x, stamp.along.y, is_end));
    return Varyings(position, instance, offset, uv, right);
}

fn depth_inside(stamp: Stamp, in: Varyings) -> f32 {
    return stamp_depth(stamp, stamp.size.x + MARGIN - length(in.offset));
}

@fragment
fn claim(in: Varyings) -> @builtin(frag_depth) f32 {
    return depth_inside(stamps[in.stamp], in);
}

@fragment
fn fragment(in: Varyings) -> DeepOutput {
    let stamp = stamps[in.stamp];
    let coverage = strip_coverage(length(in.offset), stamp.size.x - stamp.size.y / 2.0, max(stamp.size.y, 1.0));
    let shaded = shade_decal(stamp, in.position, DecalPoint(in.uv, normalize(in.right), vec2f(0.0), 0.0, coverage));
    return with_depth(shaded, depth_inside(stamp, in) + DEPTH_TOLERANCE);
}
