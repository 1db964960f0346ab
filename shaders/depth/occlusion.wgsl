// Occlusion culling against the depth pyramid.

#import rainshadow::common::view::view
#import rainshadow::depth::pyramid_cells::{FINEST_CELL, PYRAMID_LEVELS, pyramid_index}

// It follows the view.
@group(0) @binding(1) var<storage> pyramid: array<f32>;

// Whether every pixel from `low` to `high` already shows something nearer than `depth`.
fn is_occluded(low: vec2f, high: vec2f, depth: f32) -> bool {
    // Coarser cells would reach far past the rectangle, and finer ones take longer.
    const CELLS_ACROSS = 4.0;
    // Only pixels whose centres it covers can show it. The margin allows for the rasteriser's snapping.
    let first = max(ceil(low - 0.51), vec2f(0.0));
    let last = min(floor(high - 0.49), view.size - 1.0);
    if any(first > last) {
        return true;
    }
    let side = max(last.x - first.x, last.y - first.y) / (CELLS_ACROSS * f32(FINEST_CELL));
    let level = min(u32(ceil(log2(max(side, 1.0)))), PYRAMID_LEVELS - 1u);
    let cells = vec4u(vec4f(first, last)) / (FINEST_CELL << level);
    for (var y = cells.y; y <= cells.w; y++) {
        for (var x = cells.x; x <= cells.z; x++) {
            if pyramid[pyramid_index(vec2u(view.size), level, vec2u(x, y))] <= depth {
                return false;
            }
        }
    }
    return true;
}
