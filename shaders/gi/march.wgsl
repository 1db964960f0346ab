// Rays through the lattices, from link to link by a 3D DDA (Amanatides and Woo 1987).

#import rainshadow::gi::lattice::{NODES, least_axis, link_index, unit_step}
#import rainshadow::gi::link::{LEAF, SOLID}
#import rainshadow::gi::volume::{clipmap, links}

// The nodes from its start at which a ray goes on in the next cascade.
const REACH: f32 = 20.0;

struct RayEnd {
    // The last node before the surface, or in the lattices.
    node: vec3i,
    cascade: u32,
    // The step that it could not take.
    step: vec3i,
    // What stopped it, or 0.
    link: u32,
}

// Leaves stop the ray once they leave less of its light than `threshold`.
fn march(first_cascade: u32, start: vec3i, direction: vec3f, threshold: f32) -> RayEnd {
    let signs = select(vec3i(-1), vec3i(1), direction > vec3f(0.0));
    let per_node = 1.0 / max(abs(direction), vec3f(1e-6));
    // The stairs that the ray takes are longer than it is, and so meet more leaves.
    let through_leaf = 1.0 - 1.0 / dot(abs(direction), vec3f(1.0));
    var light = 1.0;
    var node = start;
    // Of the ray's point from its node, and the way that it has come, both in nodes.
    var offset = vec3f(0.0);
    var travelled = 0.0;
    var cascade = first_cascade;
    loop {
        let is_last = cascade + 1u == clipmap.count;
        let within = vec3f(node - clipmap.cascades[cascade].first) + offset;
        let to_sides = select(within, f32(NODES - 1) - within, signs > vec3i(0)) * per_node;
        let span = max(min(min(to_sides.x, to_sides.y), min(to_sides.z, select(REACH - travelled, 1e9, is_last))), 0.0);
        let entry = node;
        var next = (0.5 - offset * vec3f(signs)) * per_node;
        while min(min(next.x, next.y), next.z) < span {
            let axis = least_axis(next);
            let link = links[link_index(cascade, node, axis * signs)];
            light *= select(1.0, through_leaf, link >= LEAF);
            if link >= SOLID || light < threshold {
                return RayEnd(node, cascade, axis * signs, link);
            }
            node += axis * signs;
            next += vec3f(axis) * per_node;
        }
        if is_last {
            break;
        }

        // It walks to the nearest node of the next cascade, as a jump there could pass through a wall.
        let coarse = 0.5 * (vec3f(node & vec3i(1)) + offset + direction * span - vec3f(node - entry));
        let goal = (node >> vec3u(1u)) + vec3i(round(coarse));
        for (var axis = 0u; axis < 3u; axis++) {
            let step = unit_step(axis) * (2 * goal - node);
            let link = links[link_index(cascade, node, step)];
            if any(step != vec3i(0)) && link >= SOLID {
                return RayEnd(node, cascade, step, link);
            }
            node += step;
        }
        node = goal;
        offset = coarse - round(coarse);
        travelled = 0.5 * (travelled + span);
        cascade++;
    }
    return RayEnd(node, cascade, vec3i(0), 0u);
}
