// What the G-buffer cannot hold, drawn over the lit picture: blended surfaces, and emitted light.

#import rainshadow::atmosphere::haze::haze_before
#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::clouds::composite::cloud_before
#import rainshadow::common::math::storable
#import rainshadow::common::view::{view, view_direction}
#import rainshadow::lighting::shade::{cloud_picture, shade}
#import rainshadow::objects::model::{
    ModelVertex, ObjectInstance, ObjectVaryings, base_colour, emitted, finish, is_faded_out, object_surface, place_vertex,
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
    let cloud = cloud_before(cloud_picture, in.position.xy, length(in.relative));
    let glow = emitted(in) / sky_light.adaptation * haze_before(direction, in.relative).a * cloud.a;
    let presence = f32(!is_faded_out(in, view.noise_frame));
    if finish.is_blended == 0u {
        return vec4f(min(glow, vec3f(5000.0)) * f32(colour.a >= finish.cutoff) * presence, 0.0);
    }
    let lit = shade(object_surface(in, colour.rgb, is_front), in.relative, direction, 1.0).rgb;
    return vec4f(storable(lit * cloud.a + cloud.rgb + glow), 1.0) * saturate(colour.a) * presence;
}
