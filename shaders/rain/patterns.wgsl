// Bakes the flipbook of ripples, and the noises that shape puddles and running water.

#import rainshadow::common::math::{Slice, fullscreen_slice}
#import rainshadow::common::tiled_noise::{hash_tiled, perlin_octaves}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) frame: u32) -> Slice {
    return fullscreen_slice(index, frame);
}

// Each cell has one drop in each turn of the flipbook, whose rings widen and die away.
fn ripple_slope(uv: vec2f, time: f32) -> vec2f {
    const CELLS = vec3f(6.0, 6.0, 1.0);
    var slope = vec2f(0.0);
    for (var index = 0u; index < 9u; index++) {
        let cell = floor(uv * CELLS.xy) + vec2f(vec2u(index % 3u, index / 3u)) - 1.0;
        let drop = hash_tiled(vec3f(cell, 0.0), CELLS, 5u);
        let offset = uv * CELLS.xy - cell - drop.xy;
        let age = fract(time + drop.z);
        let behind = (0.9 * age - length(offset)) / 0.13;
        slope += offset / (length(offset) + 1e-3) * sin(4.5 * behind) * exp(-0.6 * behind * behind) * (1.0 - age) * (1.0 - age);
    }
    return slope;
}

@fragment
fn fragment(in: Slice) -> @location(0) vec4f {
    let place = vec3f(in.uv, 0.4);
    return 0.5 + 0.5 * vec4f(
        ripple_slope(in.uv, f32(in.index) / #{RIPPLE_FRAMES}.0),
        0.8 * perlin_octaves(place, vec3f(8.0, 8.0, 1.0), 3u, 0.5, 1u),
        0.8 * perlin_octaves(place, vec3f(24.0, 3.0, 1.0), 2u, 0.6, 7u),
    );
}
