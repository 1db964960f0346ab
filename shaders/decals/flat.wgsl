// A flat decal: an image on a turned rectangle.

#import rainshadow::common::math::{quad_corner, unrotate}
#import rainshadow::decals::instance::{DecalPoint, decals, page_to_clip, shade_decal, strip_coverage}
#import rainshadow::terrain_material::batch::{BakeOutput, PAGE_SIDE, page_texel}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) decal: u32,
    @location(1) uv: vec2f,
}

// Covers the decal's bounds within the page. Its own corners may lie a million texels away, too
// far for the rasteriser to interpolate from exactly.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let decal = decals[instance];
    let bounds = abs(decal.right) * (decal.size.x + 1.0) + abs(decal.right.yx) * (decal.size.y + 1.0);
    // Whole texels are also what the rasteriser's own grid can hold exactly.
    let reach = decal.start + (quad_corner(index) - 0.5) * (bounds + 1.0);
    let corner = clamp(round(reach), vec2f(0.0), vec2f(f32(PAGE_SIDE)));
    return Varyings(page_to_clip(corner, 0.0), instance, unrotate(corner - decal.start, decal.right) / decal.size + 0.5);
}

@fragment
fn fragment(in: Varyings) -> BakeOutput {
    let decal = decals[in.decal];
    let local = unrotate(page_texel(in.position) - decal.start, decal.right);
    let coverage = strip_coverage(local.x, decal.size.x / 2.0, 1.0) * strip_coverage(local.y, decal.size.y / 2.0, 1.0);
    return shade_decal(decal, in.position, DecalPoint(in.uv, decal.right, vec2f(0.0), 0.0, coverage));
}
