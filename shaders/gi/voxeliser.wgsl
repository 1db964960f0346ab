// Voxelisation by the rasteriser (Crassin and Green 2012). A region is drawn along each axis, with a
// pixel's centre on each line of nodes, so a fragment is just where a surface crosses a link.

#import rainshadow::gi::lattice::{link_index, unit_step}
#import rainshadow::gi::link::pack_link

struct VoxelRegion {
    clip_from_relative: mat4x4f,
    // Its least node, from the camera.
    corner: vec3f,
    spacing: f32,
    first: vec3i,
    cascade: u32,
    // In nodes.
    size: vec3i,
    // That along which it is being drawn.
    axis: u32,
}

// Binding 0 is the view.
@group(0) @binding(1) var<uniform> region: VoxelRegion;
@group(0) @binding(2) var<storage, read_write> links: array<atomic<u32>>;

fn mark_crossing(relative: vec3f, kind: u32, normal: vec3f, albedo: vec3f) {
    let place = (relative - region.corner) / region.spacing;
    let along = unit_step(region.axis);
    let node = vec3i(select(round(place), floor(place), along == vec3i(1)));
    if all(vec3u(node) < vec3u(region.size)) {
        // The greatest of several does not depend on the order in which they come.
        atomicMax(&links[link_index(region.cascade, region.first + node, along)], pack_link(kind, fract(place[region.axis]), normal, albedo));
    }
}
