// Temporal anti-aliasing, or TAA (Karis 2014). Samples are averaged as square roots, so that a
// bright one does not swamp its pixel.

#import rainshadow::atmosphere::sky::sky_sampler
#import rainshadow::common::math::{Slice, clamp_to_half, fullscreen_slice}
#import rainshadow::common::resample::sample_catmull_rom
#import rainshadow::common::view::view
#import rainshadow::gbuffer::read::load_motion

@group(3) @binding(0) var picture: texture_2d<f32>;
@group(3) @binding(1) var history: texture_2d_array<f32>;

// The instance says how many frames the result is the mean of.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) frames: u32) -> Slice {
    return fullscreen_slice(index, frames);
}

fn load_colour(pixel: vec2f) -> vec3f {
    return textureLoad(picture, vec2u(clamp(pixel, vec2f(0.0), view.size - 1.0)), 0).rgb;
}

fn load_compressed(pixel: vec2f) -> vec3f {
    return sqrt(clamp_to_half(load_colour(pixel)));
}

@fragment
fn resolve(in: Slice) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let own = load_compressed(pixel);
    let motion = load_motion(pixel);
    let place = pixel - motion;
    if in.index == 1u || any(place != clamp(place, vec2f(0.0), view.size)) {
        return vec4f(own * own, 1.0);
    }
    // The neighbourhood clamp: history that is unlike the pixel's neighbours is of something else.
    let left = load_colour(pixel - vec2f(1.0, 0.0));
    let right = load_colour(pixel + vec2f(1.0, 0.0));
    let above = load_colour(pixel - vec2f(0.0, 1.0));
    let below = load_colour(pixel + vec2f(0.0, 1.0));
    let low = min(own, sqrt(clamp_to_half(min(min(left, right), min(above, below)))));
    let high = max(own, sqrt(clamp_to_half(max(max(left, right), max(above, below)))));
    let speed = length(motion);
    var old: vec3f;
    if speed < 0.01 {
        old = textureLoad(history, vec2u(pixel), 0, 0).rgb;
    } else {
        old = sample_catmull_rom(history, sky_sampler, place).rgb;
    }
    // Each resampling blurs a little, so what moves keeps a shorter history.
    let root = mix(clamp(sqrt(clamp_to_half(old * view.history_exposure_ratio)), low, high), own, 1.0 / f32(in.index) + 0.15 * saturate(speed));
    return vec4f(root * root, 1.0);
}

// A still picture is the plain mean of its samples, which the blender takes.
@fragment
fn accumulate(in: Slice) -> @location(0) vec4f {
    return vec4f(load_compressed(in.position.xy), 1.0 / f32(in.index));
}

@fragment
fn resolve_still(in: Slice) -> @location(0) vec4f {
    let root = textureLoad(picture, vec2u(in.position.xy), 0).rgb;
    return vec4f(root * root, 1.0);
}
