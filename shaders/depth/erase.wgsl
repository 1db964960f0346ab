// Empties the scissor rectangle of a depth map. A pass's own clear would take all of it.

#import rainshadow::common::math::fullscreen_position

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(fullscreen_position(index).xy, 0.0, 1.0);
}
