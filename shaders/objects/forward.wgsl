// The forward pass, for what the G-buffer cannot hold: blended surfaces, and emitted light.

#import rainshadow::atmosphere::aerial_perspective::haze_along
#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::clamp_to_half
#import rainshadow::common::view::{view, view_direction}
#import rainshadow::gbuffer::surface::{FLAG_OCCLUDED, baked_visibility}
#import rainshadow::lighting::shade::{cloud_target, shade}
#import rainshadow::objects::model::{
    ModelVertex, ObjectInstance, ObjectVaryings, base_colour, emissive_colour, is_dithered_out, material,
    object_surface, transform_vertex,
}

@vertex
fn vertex(in: ModelVertex, instance: ObjectInstance) -> ObjectVaryings {
    return transform_vertex(in, instance, view.clip_from_relative);
}

// The colour is premultiplied, so with no alpha it only adds light.
@fragment
fn fragment(in: ObjectVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let direction = view_direction(in.position.xy);
    let colour = base_colour(in);
    // Emission is relative to the exposure, as in modelling programs: 1 is bright at any hour.
    let cloud = composite_clouds(cloud_target, in.position.xy, length(in.relative));
    let glow = emissive_colour(in) / sky_light.adaptation * haze_along(direction, in.relative).a * cloud.a;
    let presence = f32(!is_dithered_out(in, view.noise_frame));
    if material.is_blended == 0u {
        return vec4f(min(glow, vec3f(5000.0)) * f32(colour.a >= material.cutoff) * presence, 0.0);
    }
    let surface = object_surface(in, colour.rgb, is_front);
    let lit = shade(surface, in.relative, direction, baked_visibility(surface.relief, surface.flags >= FLAG_OCCLUDED)).rgb;
    return vec4f(clamp_to_half(lit * cloud.a + cloud.rgb + glow), 1.0) * saturate(colour.a) * presence;
}
