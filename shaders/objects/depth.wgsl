// Objects in a depth-only pass. Only a material with alpha runs the fragment stage.

#import rainshadow::depth::projection::clip_from_relative
#import rainshadow::objects::instance::ObjectInstance
#import rainshadow::objects::model::{ModelVertex, ObjectVaryings, ProxyVertex, base_colour, material, transform_proxy_vertex, transform_vertex}

@group(2) @binding(3) var<storage> instances: array<ObjectInstance>;

#ifdef PROXY
@vertex
fn vertex(in: ProxyVertex, @location(5) instance: u32) -> ObjectVaryings {
    return transform_proxy_vertex(in, instances[instance], clip_from_relative);
}
#else
@vertex
fn vertex(in: ModelVertex, @location(5) instance: u32) -> ObjectVaryings {
    return transform_vertex(in, instances[instance], clip_from_relative);
}
#endif

@fragment
fn fragment(in: ObjectVaryings) {
    if base_colour(in).a < material.cutoff {
        discard;
    }
}
