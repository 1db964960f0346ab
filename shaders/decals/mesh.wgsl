// A mesh decal, flattened into the page. The depth test keeps its highest surface.

#import rainshadow::common::math::rotate
#import rainshadow::decals::instance::{BakeDepthOutput, DecalPoint, decal_depth, decals, page_to_clip, shade_decal, with_depth}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) decal: u32,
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
    let decal = decals[instance];
    let level = rotate(normal.xz * mean_side(decal.size) / decal.size, decal.right);
    let texel = decal.start + rotate(position.xz * decal.size, decal.right);
    return Varyings(page_to_clip(texel, 0.0), instance, normalize(vec3f(level.x, normal.y, level.y)), uv, position.y);
}

@fragment
fn fragment(in: Varyings) -> BakeDepthOutput {
    const STEEPEST = 0.15;
    let decal = decals[in.decal];
    // The direction in which U grows, however the mesh was unwrapped.
    let dx = dpdx(in.uv);
    let dy = dpdy(in.uv);
    let rows = vec2f(dy.y, -dx.y) * sign(dx.x * dy.y - dx.y * dy.x);
    let right = select(decal.right, normalize(rows), dot(rows, rows) > 1e-20);

    let normal = normalize(in.normal);
    let rise = 0.5 + 0.5 * in.height / max(decal.top, 1e-6);
    let shaded = shade_decal(decal, in.position, DecalPoint(in.uv, right, normal.xz / max(normal.y, STEEPEST), rise, 1.0));
    if in.height < 0.0 {
        discard;
    }
    let depth = decal_depth(decal, in.height * mean_side(decal.size));
    return with_depth(shaded, depth);
}
