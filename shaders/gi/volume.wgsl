// What the compute passes of the probes bind, after the shadow maps.

#import rainshadow::gi::lattice::{CELLS, Clipmap, MAX_CASCADES, Probe}

const MAX_PROBES: u32 = MAX_CASCADES * u32(CELLS * CELLS * CELLS);
// The lists of probes to trace: those that are new, and all.
const NEW_PROBES: u32 = 0u;
const DUE_PROBES: u32 = 1u;
// In an entry of a list, whose other bits number the probe from its cascade's corner.
const IS_NEW: u32 = 1u << 31u;

struct ProbeQueues {
    // For each list, the arguments of an indirect dispatch.
    counts: array<array<atomic<u32>, 4>, 2>,
    entries: array<array<u32, MAX_PROBES>, 2>,
}

@group(3) @binding(3) var<uniform> clipmap: Clipmap;
@group(3) @binding(4) var<storage> links: array<u32>;
// For each node, a bit for each of its cell's eight probes that it can reach.
@group(3) @binding(5) var<storage, read_write> reachable: array<u32>;
@group(3) @binding(6) var<storage, read_write> probes: array<Probe>;
@group(3) @binding(7) var<storage, read_write> queues: ProbeQueues;

// The place of the item numbered `index` in a box.
fn place_in_box(index: u32, size: vec3i) -> vec3i {
    return vec3i(i32(index) % size.x, i32(index) / (size.x * size.z), i32(index) / size.x % size.z);
}

// The cell of the probe that an entry names, and its cascade.
fn entry_cell(entry: u32) -> vec4i {
    let place = place_in_box(entry & ~IS_NEW, vec3i(CELLS));
    let cascade = place.y / CELLS;
    return vec4i(clipmap.cascades[cascade].first / #{GI_CELL_NODES} + place % CELLS, cascade);
}
