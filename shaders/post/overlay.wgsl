// Carries what is drawn after upscaling, at the drawn size, over to the large picture.

#import rainshadow::atmosphere::sky::sky_sampler
#import rainshadow::common::math::{clamp_to_half, fullscreen_position, luminance}
#import rainshadow::common::view::view

@group(3) @binding(0) var large: texture_2d<f32>;
// The shrunken picture, as it was made and with rain, particles and motion blur.
@group(3) @binding(1) var before: texture_2d<f32>;
@group(3) @binding(2) var after: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

@fragment
fn shrink(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return textureSampleLevel(large, sky_sampler, position.xy / view.size, 0.0);
}

// The detail that shrinking lost is put back, but for where something has covered it.
@fragment
fn overlay(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let uv = position.xy / vec2f(textureDimensions(large));
    let old = textureSampleLevel(before, sky_sampler, uv, 0.0).rgb;
    let drawn = textureSampleLevel(after, sky_sampler, uv, 0.0).rgb;
    let detail = textureLoad(large, vec2u(position.xy), 0).rgb - old;
    let change = luminance(abs(drawn - old)) / max(luminance(old), 1e-6);
    return vec4f(clamp_to_half(drawn + detail * saturate(1.0 - 3.0 * change)), 1.0);
}
