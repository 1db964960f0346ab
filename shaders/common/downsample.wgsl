// Makes a mip from the one above it. A box filter by area serves sizes that do not halve evenly.

#import rainshadow::common::math::fullscreen_position

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let size = textureDimensions(source);
    if all(size % 2u == vec2u(0u)) {
        let corner = 2u * vec2u(position.xy);
        return 0.25 * (textureLoad(source, corner, 0) + textureLoad(source, corner + vec2u(1u, 0u), 0)
            + textureLoad(source, corner + vec2u(0u, 1u), 0) + textureLoad(source, corner + 1u, 0));
    }
    let span = vec2f(size) / vec2f(max(size >> vec2u(1u), vec2u(1u)));
    let start = floor(position.xy) * span;
    let first = vec2u(start);
    let end = min(vec2u(ceil(start + span)), size);
    var sum = vec4f(0.0);
    var area = 0.0;
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let texel = vec2f(vec2u(x, y));
            let overlap = min(texel + 1.0, start + span) - max(texel, start);
            sum += textureLoad(source, vec2u(x, y), 0) * overlap.x * overlap.y;
            area += overlap.x * overlap.y;
        }
    }
    return sum / area;
}
