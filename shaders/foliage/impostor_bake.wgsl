// Draws a model into one view of its impostor's atlas. The instance names the view.

#import rainshadow::foliage::impostor_views::{VIEWS, VIEW_ANGLES, view_axes, view_extent}
#import rainshadow::objects::model::{ModelVertex, ObjectVaryings, base_colour, material, object_surface, plain_varyings}

// The cylinder around the model, and whether its normals hold for both sides.
@group(0) @binding(0) var<uniform> bounds: vec4f;

// Alpha is coverage. Both are cleared to zero, so their mips are premultiplied by it.
struct Texel {
    @location(0) albedo: vec4f,
    // The normal in the model's axes, and whether it is a leaf.
    @location(1) normal: vec4f,
}

@vertex
fn vertex(in: ModelVertex, @builtin(instance_index) index: u32) -> ObjectVaryings {
    let angles = vec2f(vec2u(index % u32(VIEWS.x), index / u32(VIEWS.x))) * VIEW_ANGLES;
    let seen = (in.position - vec3f(0.0, bounds.y, 0.0)) * view_axes(angles);
    let position = vec4f(seen.xy / view_extent(bounds.xyz, angles.y), 0.5 + 0.49 * seen.z / length(bounds.xz), 1.0);
    return plain_varyings(position, in.position, in.normal, in.uvs, in.colour);
}

@fragment
fn fragment(in: ObjectVaryings, @builtin(front_facing) is_front: bool) -> Texel {
    let colour = base_colour(in);
    let surface = object_surface(in, colour.rgb, is_front || bounds.w > 0.0);
    if colour.a < material.cutoff {
        discard;
    }
    return Texel(vec4f(surface.albedo, 1.0), vec4f(surface.normal * 0.5 + 0.5, f32(material.cutoff > 0.0)));
}
