// Voxelises plants' meshes, as they stand with no wind. All of a plant counts as leaves, which shade
// but part no two places, so that no probe is shut in a trunk.

#import rainshadow::common::noise::hash_cell
#import rainshadow::foliage::instance::{PlantInstance, from_logarithms, instance_frame}
#import rainshadow::gi::link::LEAF
#import rainshadow::gi::voxelise_model::mark_model
#import rainshadow::gi::voxeliser::region
#import rainshadow::objects::model::{ModelVertex, material, plain_varyings}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) relative: vec3f,
    @location(1) uvs: vec4f,
    @location(2) colour: vec4f,
}

@vertex
fn vertex(in: ModelVertex, plant: PlantInstance) -> Varyings {
    let relative = plant.foot_and_scale.xyz + instance_frame(plant) * in.position * plant.foot_and_scale.w;
    return Varyings(region.clip_from_relative * vec4f(relative, 1.0), relative, in.uvs, in.colour * vec4f(from_logarithms(plant.tint_and_top).rgb, 1.0));
}

@fragment
fn fragment(in: Varyings) {
    // Leaves pass on and scatter forwards so much that a ray is better let through some. Their texture
    // coordinates pick which, as those do not move with the camera.
    const STOPPED = 0.4;
    let is_kept = hash_cell(vec2i(in.uvs.xy * 8.0), 0u).x < STOPPED || material.cutoff == 0.0;
    mark_model(plain_varyings(in.position, in.relative, vec3f(0.0), in.uvs, in.colour * vec4f(1.0, 1.0, 1.0, f32(is_kept))), LEAF);
}
