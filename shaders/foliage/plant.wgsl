// A plant as the GPU keeps it, and where that puts it. Positions are relative to the camera.

#import rainshadow::common::math::PI

const BLOCK_PLANTS: u32 = #{BLOCK_PLANTS}u;
const FULL: u32 = 0u;
const SIMPLE: u32 = 1u;
// With depth, and beyond that without.
const IMPOSTOR: u32 = 2u;
const FLAT_IMPOSTOR: u32 = 3u;

struct Foliage {
    // The metres that the wind has carried its waves, now and a frame ago.
    drift: vec4f,
    // In m/s.
    wind: vec2f,
    // The camera's place and the clock, now and a frame ago. They wrap at a period that the sway divides.
    anchor: vec2f,
    seconds: vec2f,
    altitude: f32,
    gusts: f32,
    texels_per_metre: f32,
    // If above 0, every plant counts as this far off: the view is orthographic.
    fixed_distance: f32,
    blocks: u32,
    // Whether any plant is bent by a mover, and the corner of the map that says which.
    is_trampled: u32,
    trample_corner: vec2f,
}

// One species in one pass.
struct SpeciesBatch {
    planes: array<vec4f, 4>,
    // For a shadow map: the sphere within which plants sway. If its radius is above 0 the pass takes
    // those inside, and otherwise those outside.
    sway_zone: vec4f,
    tint: vec3f,
    sway: f32,
    // Of the cylinder around the model: its radius, the Y of its middle, and half its height.
    cylinder: vec3f,
    reach: f32,
    // For each level: where its list starts, and the first of its draw calls.
    lists: vec4u,
    draws: vec4u,
    // For grass: the blades of a near clump, the distance up to which it has them all, the power by
    // which they then thin, and their width.
    blades: vec4f,
    // The distances at which a plant of unit scale goes on to the next level.
    lod_distances: vec3f,
    submeshes: u32,
    // A pixel's side is x × distance + y.
    pixel: vec2f,
    ground_colour: f32,
    // The share of a LOD distance over which two levels are dithered together.
    fade: f32,
    has_crown_normals: u32,
    // The texels along a side of one view in its impostor's atlas.
    impostor_side: f32,
    // Whether its impostors wait for the depth pyramid, as the camera's do.
    has_late_impostors: u32,
    // How far its plants differ in hue, from 0 to 1.
    hue_spread: f32,
}

// Plants that lie near each other in one cell.
struct PlantBlock {
    corner: vec2f,
    side: f32,
    batch: u32,
    first: u32,
    count: u32,
    // A bit for each level that they may be drawn at.
    levels: u32,
}

@group(3) @binding(0) var<uniform> foliage: Foliage;
@group(3) @binding(1) var<storage> batches: array<SpeciesBatch>;
@group(3) @binding(2) var<storage> blocks: array<PlantBlock>;
// The place in the cell; the altitude; the scale and the yaw; the lean and a random number.
@group(3) @binding(3) var<storage> plants: array<vec4u>;

struct Plant {
    foot: vec3f,
    scale: f32,
    // Its axes, without its scale.
    frame: mat3x3f,
    random: vec2f,
    distance: f32,
    lod_distances: vec3f,
    // How far it has gone over to the simple mesh, and to the impostor.
    lod_blend: vec2f,
    batch: u32,
}

// `index` counts plants through this frame's blocks.
fn load_plant(index: u32) -> Plant {
    let block = blocks[index / BLOCK_PLANTS];
    let stored = plants[block.first + index % BLOCK_PLANTS];
    let level = block.corner + unpack2x16unorm(stored.x) * block.side;
    let foot = vec3f(level.x, bitcast<f32>(stored.y) - foliage.altitude, level.y);
    let scale = exp2(unpack2x16snorm(stored.z).x * 10.0);
    let yaw = unpack2x16snorm(stored.z).y * PI;
    let lean = unpack4x8snorm(stored.w).xy;
    let random = unpack4x8unorm(stored.w).zw;
    let up = vec3f(lean.x, sqrt(max(1.0 - dot(lean, lean), 0.0)), lean.y);
    let ahead = normalize(cross(vec3f(cos(yaw), 0.0, sin(yaw)), up));

    // Each plant has distances of its own, so that no line shows where they all change.
    let distance = select(length(foot), foliage.fixed_distance, foliage.fixed_distance > 0.0);
    let lod_distances = max(batches[block.batch].lod_distances * scale * (0.85 + 0.3 * random.y), vec3f(1e-6));
    let lod_blend = saturate((distance / lod_distances.xy - 1.0) / batches[block.batch].fade + 0.5);
    let left = saturate(4.0 - 4.0 * distance / (batches[block.batch].reach * (0.55 + 0.45 * random.x)));
    return Plant(foot, scale * left, mat3x3f(cross(up, ahead), up, ahead), random, distance, lod_distances, lod_blend, block.batch);
}

// The share of its depth that an impostor has. It flattens before it goes on to the last level.
fn impostor_relief(plant: Plant) -> f32 {
    return saturate(3.0 - 3.0 * plant.distance / plant.lod_distances.z);
}

// A level shows where a pixel's noise lies between these two.
fn dither_range(plant: Plant, level: u32) -> vec2f {
    let edges = vec4f(1.0, plant.lod_blend, 0.0);
    return vec2f(edges[level + 1u], edges[level]);
}

// No two are quite the same colour.
fn plant_tint(plant: Plant) -> vec3f {
    let warmth = (plant.random.x - 0.5) * batches[plant.batch].hue_spread;
    return batches[plant.batch].tint * (0.8 + 0.4 * plant.random.y) * (1.0 + warmth * vec3f(0.3, 0.0, -0.1));
}
