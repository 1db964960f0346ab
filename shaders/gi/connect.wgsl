// Finds which probes each node may take light from: those that it reaches without crossing a solid
// link. That, worked out when the scene changes and not for each pixel, is what stops leaks.

#import rainshadow::gi::lattice::{CELL_NODES, HAS_SOLID, HAS_SURFACE, cube_corner, holds_cell, least_axis, link_index, node_index, probe_index, unit_step}
#import rainshadow::gi::link::{BURIED, SOLID}
#import rainshadow::gi::volume::{clipmap, links, place_in_box, probes, reachable}

const NODES_IN_CELL: u32 = u32(CELL_NODES * CELL_NODES * CELL_NODES);

// Notes what each new cell holds. Y numbers the range.
@compute @workgroup_size(64)
fn survey(@builtin(global_invocation_id) id: vec3u) {
    let range = clipmap.ranges[id.y];
    let place = place_in_box(id.x, range.size);
    if place.y >= range.size.y {
        return;
    }
    var contents = 0u;
    for (var node = 0u; node < NODES_IN_CELL; node++) {
        let index = 3u * node_index(range.cascade, (range.first + place) * CELL_NODES + place_in_box(node, vec3i(CELL_NODES)));
        let own = vec3u(links[index], links[index + 1u], links[index + 2u]);
        contents |= select(0u, HAS_SURFACE, any((own & vec3u(~BURIED)) != vec3u(0u))) | select(0u, HAS_SOLID, any(own >= vec3u(SOLID)));
    }
    probes[probe_index(range.cascade, range.first + place)].contents = contents;
}

// Walks towards the goal and never away, sliding along what is in the way.
fn can_reach(cascade: u32, start: vec3i, goal: vec3i) -> bool {
    var node = start;
    var open = goal - start;
    while any(open != vec3i(0)) {
        let step = least_axis(-vec3f(abs(open))) * sign(open);
        if links[link_index(cascade, node, step)] >= SOLID {
            open *= 1 - abs(step);
        } else {
            node += step;
            open = goal - node;
        }
    }
    return all(node == goal);
}

fn is_shut_in(cascade: u32, node: vec3i) -> bool {
    var least = SOLID;
    for (var face = 0u; face < 6u; face++) {
        least = min(least, links[link_index(cascade, node, unit_step(face / 2u) * (1 - 2 * i32(face % 2u)))]);
    }
    return least >= SOLID;
}

// A workgroup takes a cell. The ways from the cells just before a range run along its faces, so
// those are taken too.
@compute @workgroup_size(NODES_IN_CELL)
fn connect(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
    let range = clipmap.ranges[id.y];
    let place = place_in_box(id.x, range.size + 1);
    let cell = range.first - 1 + place;
    if place.y > range.size.y || !holds_cell(clipmap.cascades[range.cascade], cell) {
        return;
    }
    var contents = 0u;
    for (var corner = 0u; corner < 8u; corner++) {
        contents |= probes[probe_index(range.cascade, cell + cube_corner(corner))].contents;
    }
    let node = cell * CELL_NODES + place_in_box(own, vec3i(CELL_NODES));
    var bits = 0xFFu;
    if (contents & HAS_SOLID) != 0u {
        bits = 0u;
        for (var corner = select(0u, 8u, is_shut_in(range.cascade, node)); corner < 8u; corner++) {
            bits |= u32(can_reach(range.cascade, node, (cell + cube_corner(corner)) * CELL_NODES)) << corner;
        }
    }
    reachable[node_index(range.cascade, node)] = bits;
}
