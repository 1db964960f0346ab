// Bloom: the picture is halved again and again, and the sizes are summed on the way back up
// (Jimenez 2014). It has no threshold, since a lens spreads a share of all light.

#import rainshadow::atmosphere::sky::{sky_light, sky_sampler}
#import rainshadow::common::math::{Slice, fullscreen_slice}

@group(3) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Slice {
    return fullscreen_slice(index, 0u);
}

// Four bilinear taps, each `spread` texels off along both axes.
fn blur(uv: vec2f, spread: f32) -> vec3f {
    let offset = spread / vec2f(textureDimensions(source));
    return 0.25 * (textureSampleLevel(source, sky_sampler, uv - offset, 0.0).rgb
        + textureSampleLevel(source, sky_sampler, uv + offset, 0.0).rgb
        + textureSampleLevel(source, sky_sampler, uv + vec2f(offset.x, -offset.y), 0.0).rgb
        + textureSampleLevel(source, sky_sampler, uv - vec2f(offset.x, -offset.y), 0.0).rgb);
}

// To a quarter of the size. The limit keeps the sun from veiling the whole picture.
@fragment
fn prefilter(in: Slice) -> @location(0) vec4f {
    const BRIGHTEST_EXPOSED = 600.0;
    let light = blur(in.uv, 1.0);
    return vec4f(light / (1.0 + max(light.r, max(light.g, light.b)) * sky_light.adaptation / BRIGHTEST_EXPOSED), 1.0);
}

@fragment
fn downsample(in: Slice) -> @location(0) vec4f {
    return vec4f(blur(in.uv, 1.0), 1.0);
}

// Alpha is how much the smaller sizes count against this one.
@fragment
fn upsample(in: Slice) -> @location(0) vec4f {
    return vec4f(blur(in.uv, 0.6), 0.68);
}
