// What the G-buffer cannot hold, drawn over the lit picture: blended surfaces, and emitted light.

#import rainshadow::atmosphere::sky::air_between
#import rainshadow::common::view::{view, view_direction}
#import rainshadow::lighting::shade::{air_before, shade}
#import rainshadow::objects::model::{
    ModelVertex, ObjectInstance, ObjectVaryings, base_colour, emitted, finish, object_surface, place_vertex,
}

@vertex
fn vertex(in: ModelVertex, instance: ObjectInstance) -> ObjectVaryings {
    return place_vertex(in, instance, view.clip_from_relative);
}

// The colour is premultiplied, so with no alpha it only adds light.
@fragment
fn fragment(in: ObjectVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let direction = view_direction(in.position.xy);
    let colour = base_colour(in);
    // Emission is relative to the exposure, as in modelling programs: 1 is bright at any hour.
    let glow = min(emitted(in), vec3f(1e4)) * air_between(direction, air_before(in.relative)).a;
    if finish.is_blended == 0u {
        return vec4f(glow * f32(colour.a >= finish.cutoff), 0.0);
    }
    return vec4f(shade(object_surface(in, colour.rgb, is_front), in.relative, direction).rgb + glow, 1.0) * saturate(colour.a);
}
