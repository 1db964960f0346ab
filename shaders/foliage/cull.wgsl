// GPU culling: tests each plant against the frustum, chooses its LOD, and lists it for indirect
// draws.

#import rainshadow::foliage::plant::{BLOCK_PLANTS, IMPOSTOR, ListedPlant, Plant, batches, blocks, dither_range, foliage, load_plant}
#import rainshadow::virtual_texture::sample::{vt_locate_from_focus, vt_sample}

struct IndirectArgs {
    indices: u32,
    instances: atomic<u32>,
    rest: array<u32, 3>,
}

@group(1) @binding(0) var<storage, read_write> instances_out: array<ListedPlant>;
@group(1) @binding(1) var<storage, read_write> calls: array<IndirectArgs>;
@group(1) @binding(2) var trample_map: texture_2d<f32>;
@group(1) @binding(3) var trample_sampler: sampler;

fn is_in_frustum(plant: Plant) -> bool {
    let cylinder = batches[plant.batch].cylinder * plant.scale;
    let centre = vec4f(plant.foot + plant.frame[1] * cylinder.y, 1.0);
    let zone = batches[plant.batch].sway_zone;
    var is_inside = plant.scale > 0.0 && (distance(plant.foot, zone.xyz) < abs(zone.w)) == (zone.w > 0.0);
    for (var side = 0; side < 4; side++) {
        is_inside = is_inside && dot(batches[plant.batch].planes[side], centre) > -1.15 * length(cylinder.xz);
    }
    return is_inside;
}

// Grass lies down, a bush gives way, and a tree or a stone stands.
fn push_by_movers(plant: Plant) -> vec2f {
    let uv = (plant.foot.xz - foliage.trample_corner) / #{TRAMPLE_METRES}.0;
    let height = 2.0 * batches[plant.batch].cylinder.z * plant.scale;
    let give = (1.0 - smoothstep(0.6, 3.5, height)) * saturate(20.0 * (0.5 - max(abs(uv.x - 0.5), abs(uv.y - 0.5))));
    if foliage.is_trampled == 0u || give == 0.0 || batches[plant.batch].sway == 0.0 {
        return vec2f(0.0);
    }
    let pushes = textureSampleLevel(trample_map, trample_sampler, uv, 0.0);
    let way = pushes.xz - pushes.yw;
    // Where pushes cancel, as along the middle of a trail, the plant is flattened all the same.
    let strength = min(length(max(pushes.xz, pushes.yw)), 1.0);
    return normalize(way + 0.1 * strength * (plant.random - 0.499) + 1e-6) * strength * give;
}

fn append_instance(index: u32, plant: Plant, ground: vec4f) {
    let batch = batches[plant.batch];
    let push = pack2x16snorm(push_by_movers(plant));
    for (var level = 0u; level <= IMPOSTOR; level++) {
        let range = dither_range(plant, level);
        if range.y > range.x {
            let slot = atomicAdd(&calls[batch.draws[level]].instances, 1u);
            instances_out[batch.lists[level] + slot] = ListedPlant(index | (level << 30u), pack4x8unorm(sqrt(ground)), push);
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
