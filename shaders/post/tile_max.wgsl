// The longest vector in each tile, and then in each tile's neighbourhood (McGuire et al. 2012). It
// tells a gather from how far off anything can blur over a pixel.

#import rainshadow::common::math::{Slice, fullscreen_slice}

@group(3) @binding(0) var vectors: texture_2d<f32>;

// The instance gives a tile's side.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) side: u32) -> Slice {
    return fullscreen_slice(index, side);
}

fn longest(corner: vec2i, size: vec2u) -> vec4f {
    let last = vec2i(textureDimensions(vectors)) - 1;
    var best = vec2f(0.0);
    for (var index = 0u; index < size.x * size.y; index++) {
        let texel = corner + vec2i(vec2u(index % size.x, index / size.x));
        let other = textureLoad(vectors, clamp(texel, vec2i(0), last), 0).xy;
        best = select(best, other, dot(other, other) > dot(best, best));
    }
    return vec4f(best, 0.0, 0.0);
}

@fragment
fn across(in: Slice) -> @location(0) vec4f {
    let size = vec2u(in.index, 1u);
    return longest(vec2i(in.position.xy) * vec2i(size), size);
}

@fragment
fn down(in: Slice) -> @location(0) vec4f {
    let size = vec2u(1u, in.index);
    return longest(vec2i(in.position.xy) * vec2i(size), size);
}

@fragment
fn neighbourhood(in: Slice) -> @location(0) vec4f {
    return longest(vec2i(in.position.xy) - 1, vec2u(3u));
}
