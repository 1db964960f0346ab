// Lists the probes to trace in this frame: of those beside a surface, the new ones and a slice of the rest.

#import rainshadow::gi::lattice::{HAS_SURFACE, cube_corner, holds_cell, probe_index}
#import rainshadow::gi::volume::{DUE_PROBES, IS_NEW, NEW_PROBES, clipmap, entry_cell, probes, queues}

// The frames in which every probe has its turn.
const SLICES: u32 = 16u;

fn enqueue(list: u32, entry: u32) {
    queues.entries[list][atomicAdd(&queues.counts[list][0], 1u)] = entry;
}

@compute @workgroup_size(64)
fn schedule(@builtin(global_invocation_id) id: vec3u) {
    let cell = entry_cell(id.x).xyz;
    let cascade = u32(entry_cell(id.x).w);
    var contents = 0u;
    for (var corner = 0u; corner < 8u; corner++) {
        let beside = cell - cube_corner(corner);
        contents |= select(0u, probes[probe_index(cascade, beside)].contents, holds_cell(clipmap.cascades[cascade], beside));
    }
    let low_bits = vec3u(cell) & vec3u(1023u);
    let key = select(0u, (1u << 31u) | (low_bits.x << 20u) | (low_bits.y << 10u) | low_bits.z, (contents & HAS_SURFACE) != 0u);
    let index = probe_index(cascade, cell);
    let is_new = probes[index].key != key || clipmap.starts_afresh != 0u;
    if is_new {
        probes[index].key = key;
        probes[index].faces = array<vec2u, 6>();
        probes[index].direct = array<vec2u, 6>();
    }
    if key == 0u {
        return;
    }
    // Neighbours take their turns far apart, so a change of light comes over a surface in small steps.
    let slice = (low_bits.x * 7u + low_bits.y * 5u + low_bits.z * 4u + clipmap.frame) % SLICES;
    if is_new {
        enqueue(NEW_PROBES, id.x);
        enqueue(DUE_PROBES, id.x | IS_NEW);
    } else if slice == 0u {
        enqueue(DUE_PROBES, id.x);
    }
}
