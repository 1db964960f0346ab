// A mesh decal, flattened into the page. The depth test keeps its highest surface.

#import rainshadow::common::math::rotate
#import rainshadow::decals::stamp::{DecalPoint, DeepOutput, page_to_clip, shade_decal, stamp_depth, stamps, with_depth}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) stamp: u32,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    // As a share of the decal's mean side.
    @location(3) height: f32,
}

fn mean_side(size: vec2f) -> f32 {
    return (size.x + size.y) / 2.0;
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @builtin(instance_index) instance: u32,
) -> Varyings {
    let stamp = stamps[instance];
    let level = rotate(normal.xz * mean_side(stamp.size) / stamp.size, stamp.right);
    let texel = stamp.start + rotate(position.xz * stamp.size, stamp.right);
    return Varyings(page_to_clip(texel, 0.0), instance, normalize(vec3f(level.x, normal.y, level.y)), uv, position.y);
}

@fragment
fn fragment(in: Varyings) -> DeepOutput {
    const STEEPEST = 0.15;
    let stamp = stamps[in.stamp];
    // The direction in which U grows, however the mesh was unwrapped.
    let dx = dpdx(in.uv);
    let dy = dpdy(in.uv);
    let rows = vec2f(dy.y, -dx.y) * sign(dx.x * dy.y - dx.y * dy.x);
    let right = select(stamp.right, normalize(rows), dot(rows, rows) > 1e-20);

    let normal = normalize(in.normal);
    let rise = 0.5 + 0.5 * in.height / max(stamp.top, 1e-6);
    let shaded = shade_decal(stamp, in.position, DecalPoint(in.uv, right, normal.xz / max(normal.y, STEEPEST), rise, 1.0));
    if in.height < 0.0 {
        discard;
    }
    let depth = stamp_depth(stamp, in.height * mean_side(stamp.size));
    return with_depth(shaded, depth);
}
