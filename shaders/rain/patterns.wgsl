// Bakes the flipbook of ripples, and the noises that shape puddles and running water.

#import rainshadow::common::math::{Slice, fullscreen_slice}
#import rainshadow::common::tiled_noise::perlin_octaves
#import rainshadow::rain::ripples::ripple_slope

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) frame: u32) -> Slice {
    return fullscreen_slice(index, frame);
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
