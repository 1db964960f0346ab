// Voxelises plants' meshes, as they stand with no wind. All of a plant counts as leaves, which shade
// but part no two places, so that no probe is shut in a trunk.

#import rainshadow::foliage::plant::{load_plant, plant_tint}
#import rainshadow::gi::link::LEAF
#import rainshadow::gi::voxelise_model::mark_model
#import rainshadow::gi::voxeliser::region
#import rainshadow::objects::model::{ModelVertex, plain_varyings}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) relative: vec3f,
    @location(1) uvs: vec4f,
    @location(2) colour: vec4f,
}

// The instance is a `ListedPlant`.
@vertex
fn vertex(in: ModelVertex, @location(5) instance: vec3u) -> Varyings {
    let plant = load_plant(instance.x & 0x3FFFFFFFu);
    let relative = plant.foot + plant.frame * in.position * plant.scale;
    return Varyings(region.clip_from_relative * vec4f(relative, 1.0), relative, in.uvs, in.colour * vec4f(plant_tint(plant), 1.0));
}

@fragment
fn fragment(in: Varyings) {
    mark_model(plain_varyings(in.position, in.relative, vec3f(0.0), in.uvs, in.colour), LEAF);
}
