// Builds a depth pyramid, or hierarchical Z-buffer (Greene, Kass and Miller 1993), in one dispatch. Each cell
// holds the farthest depth in it. A workgroup reduces one tile through all the levels.

#import rainshadow::depth::pyramid_cells::{FINEST_CELL, PYRAMID_LEVELS, TILE_CELLS, pyramid_index}

@group(0) @binding(0) var depth: texture_depth_2d;
@group(0) @binding(1) var<storage, read_write> pyramid: array<f32>;

var<workgroup> tile: array<f32, TILE_CELLS * TILE_CELLS>;

@compute @workgroup_size(TILE_CELLS, TILE_CELLS)
fn reduce(@builtin(global_invocation_id) cell: vec3u, @builtin(local_invocation_index) lane: u32) {
    let size = textureDimensions(depth);
    // Depth is reversed, so the farthest is the least.
    var farthest = 1.0;
    for (var pixel = 0u; pixel < FINEST_CELL * FINEST_CELL; pixel++) {
        let place = cell.xy * FINEST_CELL + vec2u(pixel % FINEST_CELL, pixel / FINEST_CELL);
        farthest = min(farthest, textureLoad(depth, min(place, size - 1u), 0));
    }
    for (var level = 0u; level < PYRAMID_LEVELS; level++) {
        let step = 1u << level;
        // The first lane of each cell stands for it.
        if all(cell.xy % step == vec2u(0u)) {
            if level > 0u {
                let right = step / 2u;
                let down = right * TILE_CELLS;
                farthest = min(min(farthest, tile[lane + right]), min(tile[lane + down], tile[lane + down + right]));
            }
            tile[lane] = farthest;
            pyramid[pyramid_index(size, level, cell.xy / step)] = farthest;
        }
        workgroupBarrier();
    }
}
