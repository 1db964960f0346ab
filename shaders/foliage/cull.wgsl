// GPU culling: tests each plant against the frustum, chooses its LOD, and lists it for indirect
// draws: as a mesh, as an impostor, or as blades of grass. The camera's impostors are left to a late
// pass, which also tests them against the depth of all that has been drawn by then.
//
//   PAGES  take the ground's colour from the virtual texture

#import rainshadow::common::view::{clip_to_pixel, view}
#import rainshadow::depth::occlusion::is_occluded
#import rainshadow::foliage::billboard::{billboard_for_camera, contour_plane}
#import rainshadow::foliage::blade::{BLADE_ENTRY_SIZE, pack_blade}
#import rainshadow::foliage::clump::{blade_count, first_rank, grow_blade, grow_clump}
#import rainshadow::foliage::instance::{MESH_ENTRY_SIZE, PlantInstance, pack_instance, to_logarithms}
#import rainshadow::foliage::plant::{BLOCK_PLANTS, FLAT_IMPOSTOR, IMPOSTOR, Plant, batches, blocks, dither_range, foliage, impostor_relief, load_plant, plant_tint}
#import rainshadow::foliage::strips::BATCH_STRIPS
#import rainshadow::foliage::wind::{Sway, plant_sway}
#import rainshadow::virtual_texture::sample::{vt_locate_from_focus, vt_sample}

struct DrawCall {
    indices: u32,
    instances: atomic<u32>,
    offsets: array<u32, 3>,
    strips: atomic<u32>,
    rest: array<u32, 2>,
}

@group(1) @binding(0) var<storage, read_write> lists_out: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> calls: array<DrawCall>;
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

fn is_grass(plant: Plant) -> bool {
    return batches[plant.batch].blades.x > 0.0;
}

// Most far clumps have no blade at all.
fn is_seen(plant: Plant) -> bool {
    return is_in_frustum(plant) && (!is_grass(plant) || blade_count(plant) > first_rank(plant));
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

// Returns where the first one's entry goes.
fn add_strips(plant: Plant, level: u32, count: u32, entry_size: u32) -> u32 {
    let call = batches[plant.batch].draws[level];
    let slot = atomicAdd(&calls[call].strips, count);
    let batches_begun = (vec2u(slot, slot + count) + BATCH_STRIPS - 1u) / BATCH_STRIPS;
    if batches_begun.y > batches_begun.x {
        atomicMax(&calls[call].instances, batches_begun.y);
    }
    return batches[plant.batch].lists[level] + slot * entry_size;
}

fn append_blades(plant: Plant, ground: vec4f, sway: Sway) {
    let clump = grow_clump(plant, ground, sway, push_by_movers(plant));
    let count = u32(ceil(clump.blades - first_rank(plant)));
    let first = add_strips(plant, clump.level, count, BLADE_ENTRY_SIZE);
    for (var number = 0u; number < count; number++) {
        let packed = pack_blade(grow_blade(clump, number));
        lists_out[first + number * BLADE_ENTRY_SIZE] = packed[0];
        lists_out[first + number * BLADE_ENTRY_SIZE + 1u] = packed[1];
    }
}

fn append_mesh(plant: Plant, level: u32, ground: vec4f, sway: Sway) {
    let batch = batches[plant.batch];
    // In a shadow map the sway dies away towards the plants whose shadows are kept.
    let share = select(1.0, saturate(3.0 - 3.0 * distance(plant.foot, batch.sway_zone.xyz) / batch.sway_zone.w), batch.sway_zone.w > 0.0);
    var packed = pack_instance(PlantInstance(
        vec4f(plant.foot, plant.scale),
        vec4f(plant.frame[0], f32(batch.has_crown_normals)),
        vec4f(plant.frame[1], saturate(1.2 - plant.distance / batch.reach)),
        sway.lean * share,
        vec4f(push_by_movers(plant), dither_range(plant, level)),
        ground,
        to_logarithms(vec4f(plant_tint(plant), batch.cylinder.y + batch.cylinder.z)),
    ));
    let first = batch.lists[level] + MESH_ENTRY_SIZE * atomicAdd(&calls[batch.draws[level]].instances, 1u);
    for (var part = 0u; part < MESH_ENTRY_SIZE; part++) {
        lists_out[first + part] = packed[part];
    }
    for (var submesh = 1u; submesh < batch.submeshes; submesh++) {
        atomicAdd(&calls[batch.draws[level] + submesh].instances, 1u);
    }
}

fn append_impostor(index: u32, plant: Plant, ground: vec4f, sway: Sway) {
    let entry = add_strips(plant, select(FLAT_IMPOSTOR, IMPOSTOR, impostor_relief(plant) > 0.0), 1u, 1u);
    lists_out[entry] = vec4u(index, pack4x8unorm(sqrt(ground)), pack2x16snorm(sway.lean.xy), 0u);
}

fn is_impostor(plant: Plant) -> bool {
    return !is_grass(plant) && dither_range(plant, IMPOSTOR).y > 0.0;
}

fn is_impostor_hidden(plant: Plant, sway: Sway) -> bool {
    let quad = billboard_for_camera(plant, sway.lean.xy);
    let bulge = impostor_relief(plant) * (max(contour_plane(quad, 1.0), contour_plane(quad, -1.0)) + length(quad.cylinder.xz));
    let nearer = view.clip_from_relative * vec4f(quad.towards * bulge, 0.0);
    var low = vec2f(1e9);
    var high = vec2f(-1e9);
    var depth = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let side = 2.0 * vec2f(vec2u(corner & 1u, corner >> 1u)) - 1.0;
        let clip = view.clip_from_relative * vec4f(quad.centre + quad.right * side.x + quad.up * side.y, 1.0);
        if clip.w + nearer.w < 0.01 {
            return false;
        }
        low = min(low, clip_to_pixel(clip));
        high = max(high, clip_to_pixel(clip));
        depth = max(depth, (clip.z + nearer.z) / (clip.w + nearer.w));
    }
    return is_occluded(low, high, depth);
}

// With the share that it has in the plant's colour.
fn ground_colour(plant: Plant) -> vec4f {
#ifdef PAGES
    const PATCH_METRES = 0.3;
    if batches[plant.batch].ground_colour > 0.0 {
        let side = vec2f(PATCH_METRES * foliage.texels_per_metre, 0.0);
        let lookup = vt_locate_from_focus(plant.foot.xz * foliage.texels_per_metre, side, side.yx);
        return vec4f(vt_sample(lookup, 0u).rgb, batches[plant.batch].ground_colour * (lookup.weights.x + lookup.weights.y));
    }
#endif
    return vec4f(0.0);
}

// The plant that a thread takes, counted through this frame's blocks.
fn plant_index(id: vec3u, workgroups: vec3u) -> u32 {
    return id.y * workgroups.x * BLOCK_PLANTS + id.x;
}

fn is_due(index: u32, is_late: bool) -> bool {
    const IMPOSTOR_LEVELS = 3u << IMPOSTOR;
    if index / BLOCK_PLANTS >= foliage.blocks {
        return false;
    }
    let block = blocks[index / BLOCK_PLANTS];
    let late_levels = batches[block.batch].has_late_impostors * IMPOSTOR_LEVELS;
    return index % BLOCK_PLANTS < block.count && (block.levels & select(~late_levels, late_levels, is_late)) != 0u;
}

@compute @workgroup_size(BLOCK_PLANTS)
fn cull(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = plant_index(id, workgroups);
    if !is_due(index, false) {
        return;
    }
    let plant = load_plant(index);
    if !is_seen(plant) {
        return;
    }
    let ground = ground_colour(plant);
    let sway = plant_sway(plant);
    if is_grass(plant) {
        append_blades(plant, ground, sway);
        return;
    }
    for (var level = 0u; level < IMPOSTOR; level++) {
        let range = dither_range(plant, level);
        if range.y > range.x {
            append_mesh(plant, level, ground, sway);
        }
    }
    if is_impostor(plant) && batches[plant.batch].has_late_impostors == 0u {
        append_impostor(index, plant, ground, sway);
    }
}

@compute @workgroup_size(BLOCK_PLANTS)
fn cull_late(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = plant_index(id, workgroups);
    if !is_due(index, true) {
        return;
    }
    let plant = load_plant(index);
    if is_in_frustum(plant) && is_impostor(plant) {
        let sway = plant_sway(plant);
        if !is_impostor_hidden(plant, sway) {
            append_impostor(index, plant, ground_colour(plant), sway);
        }
    }
}
