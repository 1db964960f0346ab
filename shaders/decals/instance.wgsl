// What the three kinds of decal share. Each is drawn by an orthographic camera that looks straight
// down on one page, and its lengths are in texels from that page's corner.

#import rainshadow::common::math::rotate
#import rainshadow::common::normals::{normal_map_slope, pack_hemi_octahedral, perturb_normal}
#import rainshadow::terrain_material::batch::{BakeOutput, PAGE_SIDE, page_texel}
#import rainshadow::terrain_material::bindings::anchors
#import rainshadow::terrain_material::shape::{heightfield_normal, sample_heightfield}

// One decal, or one piece of a spline, on one page.
struct DecalInstance {
    // Factors on the material's images.
    albedo: vec3f,
    opacity: f32,
    // 1 if the decal has an albedo, normal, roughness and relief; 0 to leave the ground's.
    replaces: vec4f,
    roughness: f32,
    relief: f32,
    // The part of the depth buffer that belongs to its group: start and length.
    depths: vec2f,
    // A decal's centre, or where a piece of spline starts, and the unit vector to its right.
    start: vec2f,
    right: vec2f,
    // A decal's sides; or a spline's half width and the width of its soft edge.
    size: vec2f,
    // The rest of a piece of spline. `along` and `beyond` have a value for each end.
    end: vec2f,
    end_right: vec2f,
    along: vec2f,
    beyond: vec2f,
    anchor: u32,
    // A mesh's height, as a share of its mean side.
    top: f32,
}

@group(0) @binding(0) var<storage> decals: array<DecalInstance>;
// The albedo is premultiplied by the opacity.
@group(1) @binding(0) var decal_colour: texture_2d<f32>;
@group(1) @binding(1) var decal_surface: texture_2d<f32>;
@group(2) @binding(0) var decal_sampler: sampler;

fn page_to_clip(texel: vec2f, depth: f32) -> vec4f {
    return vec4f((texel / f32(PAGE_SIDE) * 2.0 - 1.0) * vec2f(1.0, -1.0), depth, 1.0);
}

// Maps any length in texels into the decal's part of the depth buffer, keeping their order.
fn decal_depth(decal: DecalInstance, texels: f32) -> f32 {
    let metres = max(texels, 0.0) * anchors[decal.anchor].texel;
    return decal.depths.x + decal.depths.y * (0.01 + 0.98 * metres / (metres + 1.0));
}

// The share of a texel, blurred to `softness` texels, that a strip covers at `distance` from its middle.
fn strip_coverage(distance: f32, half_width: f32, softness: f32) -> f32 {
    return saturate((half_width - distance) / softness + 0.5) - saturate((-half_width - distance) / softness + 0.5);
}

struct DecalPoint {
    // It must come from the vertex stage. Mesa 22.3 reads no storage for the unseen pixels of a
    // quad, so anything worked out from an instance has wild derivatives along a triangle's edge.
    uv: vec2f,
    // The direction of the image's rows.
    right: vec2f,
    // The slope of the decal's own shape, in X and Z.
    slope: vec2f,
    // The relief of its shape, which its map adds to.
    rise: f32,
    coverage: f32,
}

// Every output is premultiplied by its own alpha.
fn shade_decal(decal: DecalInstance, fragment: vec4f, at: DecalPoint) -> BakeOutput {
    let colour = textureSample(decal_colour, decal_sampler, at.uv);
    let surface = textureSample(decal_surface, decal_sampler, at.uv);
    let opacity = at.coverage * decal.opacity;
    let alpha = decal.replaces * opacity * colour.a;

    var normal = vec2f(0.0);
    if alpha.y > 0.0 {
        let texel = anchors[decal.anchor].texel;
        let ground_normal = heightfield_normal(sample_heightfield(decal.anchor, page_texel(fragment) * texel, texel));
        let slope = at.slope + rotate(normal_map_slope(surface.xy), at.right);
        normal = pack_hemi_octahedral(perturb_normal(ground_normal, vec3f(slope.x, 0.0, slope.y)));
    }
    return BakeOutput(
        vec4f(colour.rgb * decal.albedo * opacity * decal.replaces.x, alpha.x),
        vec4f(normal, 0.0, 1.0) * alpha.y,
        vec4f(surface.z * decal.roughness, 0.0, 0.0, 1.0) * alpha.z,
        vec4f(surface.w * decal.relief + at.rise, 0.0, 0.0, 1.0) * alpha.w,
    );
}

struct BakeDepthOutput {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) roughness: vec4f,
    @location(3) relief: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn with_depth(shaded: BakeOutput, depth: f32) -> BakeDepthOutput {
    return BakeDepthOutput(shaded.albedo, shaded.normal, shaded.roughness, shaded.relief, depth);
}
