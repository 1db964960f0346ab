// Voxelises the terrain from its heights, a column of nodes to a fragment. It writes every link, and
// so empties the region for what stands on the ground.

#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::view::view
#import rainshadow::gi::lattice::node_index
#import rainshadow::gi::link::{BURIED, SOLID, pack_link}
#import rainshadow::gi::voxeliser::{links, region}
#import rainshadow::terrain_material::bindings::{CAMERA_ANCHOR, is_hole}
#import rainshadow::terrain_material::layers::blend_layers
#import rainshadow::terrain_material::relief::sample_with_relief
#import rainshadow::terrain_material::shape::heightfield_normal
#import rainshadow::terrain_material::tiling::TerrainPoint

// The nodes to which the ground is filled. That shuts in the probes just under it, and spares caves.
const CRUST: f32 = 5.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// From how many nodes its ends lie under the surface.
fn ground_link(start: f32, end: f32, normal: vec3f, albedo: vec3f) -> u32 {
    if (start > 0.0) != (end > 0.0) {
        return pack_link(SOLID, start / (start - end), normal, albedo);
    }
    return select(0u, BURIED, start > 0.0 && min(start, end) < CRUST);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) {
    let column = vec2i(pixel.yx);
    let place = region.corner.xz + vec2f(column) * region.spacing;
    // In nodes: the next column's east, the next one's south, and this one's.
    var heights: vec3f;
    var normal: vec3f;
    for (var side = 0; side < 3; side++) {
        let shape = sample_with_relief(CAMERA_ANCHOR, place + vec2f(vec2(side == 0, side == 1)) * region.spacing, region.spacing);
        heights[side] = (shape.height - view.altitude - region.corner.y) / region.spacing;
        normal = heightfield_normal(shape);
    }
    let altitude = heights.z * region.spacing + region.corner.y + view.altitude;
    let width = vec2f(region.spacing, 0.0);
    let albedo = blend_layers(TerrainPoint(vec3f(place.x, altitude, place.y), CAMERA_ANCHOR, width.xyy, width.x, width.yyx, normal)).albedo;
    let is_whole = u32(!is_hole(place));
    for (var y = 0; y < region.size.y; y++) {
        let depths = heights - f32(y);
        let index = 3u * node_index(region.cascade, region.first + vec3i(column.x, y, column.y));
        atomicStore(&links[index], is_whole * ground_link(depths.z, depths.x, normal, albedo));
        atomicStore(&links[index + 1u], is_whole * ground_link(depths.z, depths.z - 1.0, normal, albedo));
        atomicStore(&links[index + 2u], is_whole * ground_link(depths.z, depths.y, normal, albedo));
    }
}
