// Bakes the layers, and any imagery, into a batch of pages. Each instance is a page.
//
// A page is drawn as a grid. In a fine page, the ground's shape and the layers' covers hardly change across a
// quad, so the vertices work those out, and a texel only samples the layers.

#import rainshadow::common::normals::pack_hemi_octahedral
#import rainshadow::terrain_material::batch::{BATCH_PAGES, BakeOutput, PAGE_SIDE, page_texel}
#import rainshadow::terrain_material::bindings::{anchors, ground}
#import rainshadow::terrain_material::layers::{LayerCovers, blend_covered_layers, layer_covers}
#import rainshadow::terrain_material::relief::sample_with_relief
#import rainshadow::terrain_material::shape::{HeightSample, heightfield_normal}
#import rainshadow::terrain_material::tiling::TerrainPoint
#ifdef IMAGERY
#import rainshadow::virtual_texture::sample::{vt_locate_from_focus, vt_sample}
#endif

const GRID_QUADS: u32 = #{BAKE_GRID_QUADS}u;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) anchor: u32,
    // Whether the rest is filled in.
    @location(1) @interpolate(flat) is_fine: u32,
    @location(2) height_and_gradient: vec3f,
    @location(3) drift: vec2f,
    @location(4) covers_0: vec4f,
    @location(5) covers_4: vec4f,
    @location(6) covers_8: vec4f,
    @location(7) covers_12: vec4f,
}

fn page_point(anchor: u32, offset: vec2f, shape: HeightSample) -> TerrainPoint {
    let texel = anchors[anchor].texel;
    let east = vec3f(1.0, shape.gradient.x, 0.0) * texel;
    let south = vec3f(0.0, shape.gradient.y, 1.0) * texel;
    return TerrainPoint(vec3f(offset.x, shape.height, offset.y), anchor, east, texel, south, heightfield_normal(shape));
}

// The rows of the grid are one strip, joined by repeating the vertex at each end.
fn grid_corner(index: u32) -> vec2f {
    const ROW = 2u * GRID_QUADS + 4u;
    let along = clamp(index % ROW, 1u, ROW - 2u) - 1u;
    return vec2f(vec2u(along / 2u, index / ROW + along % 2u)) / f32(GRID_QUADS);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) page: u32) -> Varyings {
    const QUADS_PER_DETAIL = 4.0;
    var out: Varyings;
    out.anchor = page + 1u;
    let texel = anchors[out.anchor].texel;
    var corner = grid_corner(index);
    if f32(PAGE_SIDE / GRID_QUADS) * texel * QUADS_PER_DETAIL <= ground.finest_cover_detail {
        let offset = corner * f32(PAGE_SIDE) * texel;
        let shape = sample_with_relief(out.anchor, offset, texel);
        let found = layer_covers(page_point(out.anchor, offset, shape), false);
        out.is_fine = 1u;
        out.height_and_gradient = vec3f(shape.height, shape.gradient);
        out.drift = found.drift;
        out.covers_0 = found.covers[0];
        out.covers_4 = found.covers[1];
        out.covers_8 = found.covers[2];
        out.covers_12 = found.covers[3];
    } else {
        // The first quad takes the whole page, and the rest shrink to nothing.
        corner = ceil(corner);
    }
    // Clip space's Y runs against a texture's rows.
    let place = vec2f((corner.x + f32(page % BATCH_PAGES)) / f32(BATCH_PAGES), 1.0 - corner.y);
    out.position = vec4f(place * 2.0 - 1.0, 0.0, 1.0);
    return out;
}

@fragment
fn fragment(in: Varyings) -> BakeOutput {
    let texel = anchors[in.anchor].texel;
    let offset = page_texel(in.position) * texel;
    var at = page_point(in.anchor, offset, HeightSample(in.height_and_gradient.x, in.height_and_gradient.yz));
    var found = LayerCovers(mat4x4f(in.covers_0, in.covers_4, in.covers_8, in.covers_12), in.drift);
    if in.is_fine == 0u {
        at = page_point(in.anchor, offset, sample_with_relief(in.anchor, offset, texel));
        found = layer_covers(at, true);
    }
    var surface = blend_covered_layers(at, found);

#ifdef IMAGERY
    let scale = anchors[in.anchor].imagery_scale;
    let lookup = vt_locate_from_focus(anchors[in.anchor].imagery_offset + offset * scale, at.dx.xz * scale, at.dy.xz * scale);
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
