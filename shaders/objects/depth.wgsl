// Objects in a depth-only pass. Only a material with alpha runs the fragment stage.

#import rainshadow::depth::projection::clip_from_relative
#import rainshadow::objects::model::{ModelVertex, ObjectInstance, ObjectVaryings, ProxyVertex, base_colour, material, transform_proxy_vertex, transform_vertex}

#ifdef PROXY
@vertex
fn vertex(in: ProxyVertex, instance: ObjectInstance) -> ObjectVaryings {
    return transform_proxy_vertex(in, instance, clip_from_relative);
}
#else
@vertex
fn vertex(in: ModelVertex, instance: ObjectInstance) -> ObjectVaryings {
    return transform_vertex(in, instance, clip_from_relative);
}
#endif

@fragment
fn fragment(in: ObjectVaryings) {
    if base_colour(in).a < material.cutoff {
        discard;
    }
}
