// Autofocus: the lens is drawn towards the nearest surface in a small spot at the picture's middle.

#import rainshadow::common::view::{linear_depth, view}
#import rainshadow::post::lens::Lens

@group(3) @binding(0) var<uniform> lens: Lens;
@group(3) @binding(1) var depth: texture_depth_2d;
// The inverse of the metres at which it is focused.
@group(3) @binding(2) var<storage, read_write> dioptres: f32;

const SIDE: u32 = 8u;
// A share of the picture's height.
const SPOT: f32 = 0.03;
const NEAREST_METRES: f32 = 0.1;

@compute @workgroup_size(1)
fn focus() {
    // Weighted by nearness, so that a subject prevails over what shows beside it, but not one leaf over the subject.
    var sums = vec2f(0.0);
    for (var index = 0u; index < SIDE * SIDE; index++) {
        let offset = (vec2f(vec2u(index % SIDE, index / SIDE)) + 0.5) / f32(SIDE) - 0.5;
        let pixel = min(0.5 * view.size + offset * SPOT * view.size.y, view.size - 1.0);
        let nearness = 1.0 / max(linear_depth(max(textureLoad(depth, vec2u(pixel), 0), 1e-9)), NEAREST_METRES);
        sums += vec2f(nearness, 1.0) * sqrt(nearness);
    }
    let goal = select(sums.x / sums.y, lens.fixed_dioptres, lens.fixed_dioptres > 0.0);
    dioptres = select(mix(dioptres, goal, lens.focus_rate), goal, lens.focus_rate >= 1.0);
}
