// GPU culling: tests each plant against the frustum, chooses its LOD, and lists it for indirect
// draws.

#import rainshadow::foliage::plant::{BLOCK_PLANTS, IMPOSTOR, Plant, batches, blocks, dither_range, foliage, load_plant}
#import rainshadow::virtual_texture::sample::{vt_locate_from_focus, vt_sample}

struct IndirectArgs {
    indices: u32,
    instances: atomic<u32>,
    rest: array<u32, 3>,
}

// A plant's number and level, and the colour of the ground at its foot.
@group(1) @binding(0) var<storage, read_write> instances_out: array<vec2u>;
@group(1) @binding(1) var<storage, read_write> calls: array<IndirectArgs>;

fn is_in_frustum(plant: Plant) -> bool {
    let cylinder = batches[plant.batch].cylinder * plant.scale;
    let centre = vec4f(plant.foot + plant.frame[1] * cylinder.y, 1.0);
    var is_inside = plant.scale > 0.0;
    for (var side = 0; side < 4; side++) {
        is_inside = is_inside && dot(batches[plant.batch].planes[side], centre) > -1.15 * length(cylinder.xz);
    }
    return is_inside;
}

fn append_instance(index: u32, plant: Plant, ground: vec4f) {
    let batch = batches[plant.batch];
    for (var level = 0u; level <= IMPOSTOR; level++) {
        let range = dither_range(plant, level);
        if range.y > range.x {
            let slot = atomicAdd(&calls[batch.draws[level]].instances, 1u);
            instances_out[batch.lists[level] + slot] = vec2u(index | (level << 30u), pack4x8unorm(sqrt(ground)));
            for (var submesh = 1u; submesh < batch.submeshes && level != IMPOSTOR; submesh++) {
                atomicAdd(&calls[batch.draws[level] + submesh].instances, 1u);
            }
        }
    }
}

fn exists(block: u32, lane: u32) -> bool {
    return block < foliage.blocks && lane < blocks[block].count;
}

@compute @workgroup_size(BLOCK_PLANTS)
fn cull(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let index = id.y * size.x * BLOCK_PLANTS + id.x;
    if exists(index / BLOCK_PLANTS, index % BLOCK_PLANTS) {
        let plant = load_plant(index);
        if is_in_frustum(plant) {
            append_instance(index, plant, vec4f(0.0));
        }
    }
}

// For when there is a virtual texture to take the ground's colour from.
@compute @workgroup_size(BLOCK_PLANTS)
fn cull_and_colour(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    const PATCH_METRES = 0.3;
    let index = id.y * size.x * BLOCK_PLANTS + id.x;
    if !exists(index / BLOCK_PLANTS, index % BLOCK_PLANTS) {
        return;
    }
    let plant = load_plant(index);
    if !is_in_frustum(plant) {
        return;
    }
    var ground = vec4f(0.0);
    if batches[plant.batch].ground_colour > 0.0 {
        let side = vec2f(PATCH_METRES * foliage.texels_per_metre, 0.0);
        let lookup = vt_locate_from_focus(plant.foot.xz * foliage.texels_per_metre, side, side.yx);
        ground = vec4f(vt_sample(lookup, 0u).rgb, batches[plant.batch].ground_colour * (lookup.weights.x + lookup.weights.y));
    }
    append_instance(index, plant, ground);
}
