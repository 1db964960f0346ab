// A model's material, as the voxeliser takes it.

#import rainshadow::gi::voxeliser::mark_crossing
#import rainshadow::objects::model::{ObjectVaryings, base_colour, colour_map, colour_sampler, map_uv, material, normalize_or}

// The colour is the mean over the node's width. A cut-out is tested at one point instead, so that as
// many links meet leaves as rays would.
fn mark_model(in: ObjectVaryings, kind: u32) {
    let albedo = base_colour(in).rgb;
    let normal = normalize_or(cross(dpdx(in.relative), dpdy(in.relative)), vec3f(0.0, 1.0, 0.0));
    let alpha = textureSampleLevel(colour_map, colour_sampler, map_uv(0u, in), 0.0).a * material.colour.a * in.colour.a;
    if alpha >= material.cutoff {
        mark_crossing(in.relative, kind, normal, albedo);
    }
}
