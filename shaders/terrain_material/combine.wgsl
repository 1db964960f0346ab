// Joins albedo and roughness into one plane, once decals no longer need their alphas to blend.

#import rainshadow::common::math::{fullscreen_position, linear_to_srgb}

@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var roughness: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// The target is not an sRGB format, because the block encoder has to read the encoded values.
@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let texel = vec2u(position.xy);
    return vec4f(linear_to_srgb(textureLoad(albedo, texel, 0).rgb), textureLoad(roughness, texel, 0).x);
}
