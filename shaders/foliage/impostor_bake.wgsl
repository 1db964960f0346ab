// Draws a model into one view of its impostor's atlas. The instance names the view, and has as many
// again added for leaves.

#import rainshadow::foliage::crown::{in_crown, leaf_bending}
#import rainshadow::foliage::impostor_views::{VIEWS, VIEW_ANGLES, contour_slope, view_axes, view_extent}
#import rainshadow::objects::model::{ModelVertex, base_colour, material, object_surface, plain_varyings}

// The cylinder around the model, and whether its normals hold for both sides.
@group(0) @binding(0) var<uniform> bounds: vec4f;

// Alpha is coverage. All are cleared to zero, so their mips are premultiplied by it.
struct Texel {
    @location(0) albedo: vec4f,
    // The normal in the model's axes, and whether it is a leaf.
    @location(1) normal: vec4f,
    // How far it stands before the contour's plane, and its share of the ambient light.
    @location(2) relief: vec2f,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) place: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) colour: vec4f,
    @location(4) openness: vec4f,
    @location(5) depth: f32,
    @location(6) @interpolate(flat) is_leaf: f32,
}

@vertex
fn vertex(in: ModelVertex, @builtin(instance_index) index: u32) -> Varyings {
    let views = vec2u(VIEWS);
    let angles = vec2f(vec2u(index, index / views.x) % views) * VIEW_ANGLES;
    let seen = (in.position - vec3f(0.0, bounds.y, 0.0)) * view_axes(angles);
    let position = vec4f(seen.xy / view_extent(bounds.xyz, angles.y), 0.5 + 0.49 * seen.z / length(bounds.xz), 1.0);
    let depth = (seen.z - seen.y * contour_slope(bounds.xyz, angles.y)) / length(bounds.xz);
    return Varyings(position, in.position, in.normal, in.uvs, in.colour, in.tangent, depth, f32(index >= views.x * views.y));
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> Texel {
    let object = plain_varyings(in.position, in.place, in.normal, in.uvs, in.colour);
    let colour = base_colour(object);
    let surface = in_crown(object_surface(object, colour.rgb, is_front || bounds.w > 0.0), in.openness, in.is_leaf * leaf_bending(bounds.w > 0.0));
    if colour.a < material.cutoff {
        discard;
    }
    return Texel(vec4f(surface.albedo, 1.0), vec4f(surface.normal * 0.5 + 0.5, in.is_leaf), vec2f(0.5 + 0.5 * in.depth, 2.0 * surface.relief));
}
