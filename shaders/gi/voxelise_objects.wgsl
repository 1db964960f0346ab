// Voxelises objects.
//
//   PROXY  it is an HLOD proxy

#import rainshadow::gbuffer::surface::FLAG_FOLIAGE
#import rainshadow::gi::link::{LEAF, SOLID}
#import rainshadow::gi::voxelise_model::mark_model
#import rainshadow::gi::voxeliser::region
#import rainshadow::objects::instance::ObjectInstance
#import rainshadow::objects::model::{ModelVertex, ObjectVaryings, ProxyVertex, transform_proxy_vertex, transform_vertex}

@group(2) @binding(3) var<storage> instances: array<ObjectInstance>;

#ifdef PROXY
@vertex
fn vertex(in: ProxyVertex, @location(5) instance: u32) -> ObjectVaryings {
    var out = transform_proxy_vertex(in, instances[instance], region.clip_from_relative);
    out.colour.a = 1.0;
    return out;
}
#else
@vertex
fn vertex(in: ModelVertex, @location(5) instance: u32) -> ObjectVaryings {
    return transform_vertex(in, instances[instance], region.clip_from_relative);
}
#endif

@fragment
fn fragment(in: ObjectVaryings) {
    mark_model(in, select(SOLID, LEAF, (in.flags & FLAG_FOLIAGE) != 0u));
}
