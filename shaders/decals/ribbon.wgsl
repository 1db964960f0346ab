// A piece of a spline.
//
// Splines that join are drawn twice. The first pass writes, as depth, how far inside its outline
// each texel lies; the second shades only the deepest. So a junction is mitred, no verge crosses
// another road, and soft edges are never blended twice.

#import rainshadow::common::math::quad_corner
#import rainshadow::decals::instance::{BakeDepthOutput, DecalInstance, DecalPoint, decal_depth, decals, page_to_clip, shade_decal, strip_coverage, with_depth}

// Room beside the spline for its smoothed edge, in texels.
const MARGIN = 1.0;
// The two passes may round their depths differently.
const DEPTH_TOLERANCE = 3e-7;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) decal: u32,
    // Texels to the right of the curve, and past its end.
    @location(1) offset: vec2f,
    @location(2) uv: vec2f,
    @location(3) right: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let decal = decals[instance];
    let corner = quad_corner(index);
    let is_end = corner.y > 0.0;
    let across = (corner.x * 2.0 - 1.0) * (decal.size.x + MARGIN);
    let right = select(decal.right, decal.end_right, is_end);
    let position = page_to_clip(select(decal.start, decal.end, is_end) + right * across, 0.0);
    let offset = vec2f(across, select(decal.beyond.x, decal.beyond.y, is_end));
    let uv = vec2f(0.5 + 0.5 * across / decal.size.x, -select(decal.along.x, decal.along.y, is_end));
    return Varyings(position, instance, offset, uv, right);
}

fn depth_inside(decal: DecalInstance, in: Varyings) -> f32 {
    return decal_depth(decal, decal.size.x + MARGIN - length(in.offset));
}

@fragment
fn depth_prepass(in: Varyings) -> @builtin(frag_depth) f32 {
    return depth_inside(decals[in.decal], in);
}

@fragment
fn fragment(in: Varyings) -> BakeDepthOutput {
    let decal = decals[in.decal];
    let coverage = strip_coverage(length(in.offset), decal.size.x - decal.size.y / 2.0, max(decal.size.y, 1.0));
    let shaded = shade_decal(decal, in.position, DecalPoint(in.uv, normalize(in.right), vec2f(0.0), 0.0, coverage));
    return with_depth(shaded, depth_inside(decal, in) + DEPTH_TOLERANCE);
}
