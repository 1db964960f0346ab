// Places every particle, and sorts them from far to near. Each workgroup sorts its own block by
// counting, and then each key finds its rank among the other blocks by binary search.

#import rainshadow::common::view::view
#import rainshadow::particles::flight::{Run, Wind, fly}
#import rainshadow::particles::particle::Particle

// As in `particles/simulation.rs`.
const BLOCK: u32 = 128u;
// A key's low bits are its particle's index, so no two are equal.
const INDEX_BITS: u32 = 15u;
const NO_KEY: u32 = 0xFFFFFFFFu;

struct Simulation {
    wind: vec2f,
    gusts: f32,
    seconds: f32,
    runs: u32,
    particles: u32,
}

@group(1) @binding(0) var<uniform> simulation: Simulation;
@group(1) @binding(1) var<storage> runs: array<Run>;
@group(1) @binding(2) var<storage, read_write> particles: array<Particle>;
@group(1) @binding(3) var<storage, read_write> keys: array<u32>;
@group(1) @binding(4) var<storage, read_write> order: array<u32>;

var<workgroup> block_keys: array<u32, BLOCK>;

fn run_of(index: u32) -> Run {
    var found = 0u;
    for (var leap = 1u << firstLeadingBit(simulation.runs); leap > 0u; leap >>= 1u) {
        let next = min(found + leap, simulation.runs - 1u);
        found = select(found, next, runs[next].first <= index);
    }
    return runs[found];
}

// The logarithm of the depth, over 20 octaves from 6 cm, in steps of one part in 9,000.
fn sort_key(position: vec3f, index: u32) -> u32 {
    let nearness = 1.0 - saturate(log2(max(16.0 * dot(position, view.forward), 1.0)) / 20.0);
    return (u32(nearness * f32((NO_KEY >> INDEX_BITS) - 1u)) << INDEX_BITS) | index;
}

@compute @workgroup_size(BLOCK)
fn simulate(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    var key = NO_KEY;
    if id.x < simulation.particles {
        let run = run_of(id.x);
        let particle = fly(run, id.x - run.first, Wind(simulation.wind, simulation.gusts, simulation.seconds));
        particles[id.x] = particle;
        key = sort_key(particle.position, id.x);
    }
    block_keys[local] = key;
    workgroupBarrier();
    var rank = 0u;
    for (var other = 0u; other < BLOCK; other++) {
        rank += u32(block_keys[other] < key);
    }
    keys[id.x - local + select(rank, local, key == NO_KEY)] = key;
}

@compute @workgroup_size(BLOCK)
fn merge(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= simulation.particles {
        return;
    }
    let key = keys[id.x];
    var rank = 0u;
    for (var start = 0u; start < simulation.particles; start += BLOCK) {
        var before = 0u;
        for (var leap = BLOCK / 2u; leap > 0u; leap >>= 1u) {
            before += leap * u32(keys[start + before + leap - 1u] < key);
        }
        rank += before + u32(keys[start + before] < key);
    }
    order[rank] = key & ((1u << INDEX_BITS) - 1u);
}
