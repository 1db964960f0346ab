// The forward pass, for what the G-buffer cannot hold: blended surfaces, and emitted light.

#import rainshadow::atmosphere::aerial_perspective::{haze_along, sky_share}
#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::clamp_to_half
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{linear_depth, relative_position, upscaling_mip_bias, view, view_direction}
#import rainshadow::common::water_layer::{seen_submerged, unpack_water_layer, water_transmittance}
#import rainshadow::gbuffer::surface::{FLAG_OCCLUDED, baked_visibility}
#import rainshadow::lighting::shade::{Occlusion, cloud_target, shade_occluded}
#import rainshadow::objects::instance::ObjectInstance
#import rainshadow::objects::model::{
    ModelVertex, ObjectVaryings, base_colour, emissive_colour, is_dithered_out, material,
    mip_bias, object_surface, transform_vertex,
}
#ifdef SKINNED
#import rainshadow::characters::skinning::{SkinVertex, transform_skinned_vertex}
#endif

// One texel of zeros where no water has been drawn. It takes the binding of GTAO, which is for the G-buffer alone.
@group(3) @binding(3) var water_layer: texture_2d<u32>;

#ifdef SKINNED
@vertex
fn vertex(in: ModelVertex, skin: SkinVertex) -> ObjectVaryings {
    return transform_skinned_vertex(in, skin, view.clip_from_relative);
}
#else
@group(0) @binding(3) var<storage> instances: array<ObjectInstance>;

@vertex
fn vertex(in: ModelVertex, @location(5) instance: u32) -> ObjectVaryings {
    return transform_vertex(in, instances[instance], view.clip_from_relative);
}
#endif

// The colour and opacity of a fragment through any water before it. `veil` is the share of `light`
// that the air has added.
fn through_water(in: ObjectVaryings, direction: vec3f, light: vec3f, veil: vec3f) -> vec4f {
    let layer = unpack_water_layer(textureLoad(water_layer, min(vec2u(in.position.xy), textureDimensions(water_layer) - 1u), 0));
    let is_beyond = in.position.z < layer.depth;
    let surface = relative_position(in.position.xy, linear_depth(max(layer.depth, in.position.z)));
    if layer.overhead > 0.0 {
        return vec4f(seen_submerged(layer, light, surface), select(1.0, layer.transmittance, is_beyond));
    }
    if !is_beyond {
        return vec4f(light, 1.0);
    }
    let steepness = max(abs(direction.y), 0.03);
    let through = water_transmittance(layer.extinction, distance(in.relative, surface) * steepness, steepness);
    return vec4f(layer.surface + mix(layer.deep, max(light - veil, vec3f(0.0)) * layer.transmittance, through), 1.0);
}

// The colour is premultiplied, so with no alpha it only adds light.
@fragment
fn fragment(in: ObjectVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let direction = view_direction(in.position.xy);
    mip_bias = upscaling_mip_bias();
    let colour = base_colour(in);
    let cloud = composite_clouds(cloud_target, in.position.xy, length(in.relative));
    let haze = haze_along(direction, in.relative);
    // A material's emission is relative to the exposure, as in modelling programs: 1 is bright at any hour.
    let is_on = select(1.0, view.darkness, material.is_lit_at_night != 0u);
    let glow = (is_on * emissive_colour(in) / sky_light.adaptation + in.emission * view.pre_exposure) * haze.a * cloud.a;
    let presence = f32(!is_dithered_out(in, view.noise_frame));
    if material.is_blended == 0u {
        return vec4f(min(glow, vec3f(5000.0)) * f32(colour.a >= material.cutoff) * presence, 0.0);
    }
    let surface = object_surface(in, colour.rgb, is_front);
    let baked = baked_visibility(surface.relief, surface.flags >= FLAG_OCCLUDED);
    let around = Occlusion(baked, surface.normal, baked, vec3f(sky_share(in.relative)), 1.0);
    let lit = shade_occluded(surface, in.relative, direction, around, interleaved_gradient_noise(in.position.xy, view.noise_frame)).rgb;
    let seen = through_water(in, direction, clamp_to_half(lit * cloud.a + cloud.rgb + glow), haze.rgb * cloud.a + cloud.rgb);
    return vec4f(clamp_to_half(seen.rgb), 1.0) * seen.a * saturate(colour.a) * presence;
}
