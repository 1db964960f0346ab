// Bakes the layers, and any imagery, into a batch of pages. Each instance is a page.

#import rainshadow::common::math::quad_corner
#import rainshadow::common::normals::pack_hemi_octahedral
#import rainshadow::terrain_material::batch::{BATCH_PAGES, BakeOutput, page_texel}
#import rainshadow::terrain_material::bindings::anchors
#import rainshadow::terrain_material::layers::blend_layers
#import rainshadow::terrain_material::relief::sample_with_relief
#import rainshadow::terrain_material::shape::heightfield_normal
#import rainshadow::terrain_material::tiling::TerrainPoint
#ifdef IMAGERY
#import rainshadow::virtual_texture::sample::{vt_locate_from_focus, vt_sample}
#endif

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) anchor: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) page: u32) -> Varyings {
    let place = (quad_corner(index) + vec2f(f32(page % BATCH_PAGES), 0.0)) / vec2f(f32(BATCH_PAGES), 1.0);
    return Varyings(vec4f(place * 2.0 - 1.0, 0.0, 1.0), page + 1u);
}

@fragment
fn fragment(in: Varyings) -> BakeOutput {
    let texel = anchors[in.anchor].texel;
    let offset = page_texel(in.position) * texel;
    let shape = sample_with_relief(in.anchor, offset, texel);
    let east = vec3f(1.0, shape.gradient.x, 0.0) * texel;
    let south = vec3f(0.0, shape.gradient.y, 1.0) * texel;
    let position = vec3f(offset.x, shape.height, offset.y);
    var surface = blend_layers(TerrainPoint(position, in.anchor, east, texel, south, heightfield_normal(shape)));

#ifdef IMAGERY
    let scale = anchors[in.anchor].imagery_scale;
    let lookup = vt_locate_from_focus(anchors[in.anchor].imagery_offset + offset * scale, east.xz * scale, south.xz * scale);
    let imagery = vt_sample(lookup, 0u);
    let bounds = anchors[in.anchor].imagery_bounds;
    let inside = saturate(min(offset - bounds.xy, bounds.zw - offset) / texel + 0.5);
    surface.albedo = mix(surface.albedo, imagery.rgb * surface.grain, imagery.a * inside.x * inside.y);
#endif

    return BakeOutput(
        vec4f(surface.albedo, 1.0),
        vec4f(pack_hemi_octahedral(surface.normal), 0.0, 1.0),
        vec4f(surface.roughness),
        vec4f(surface.relief),
    );
}
