// Temporal anti-aliasing (Karis 2014). Samples are averaged as square roots, so that a bright one
// does not swamp its pixel.

#import rainshadow::atmosphere::sky::sky_sampler
#import rainshadow::common::math::{Slice, fullscreen_slice, storable}
#import rainshadow::common::resample::sample_sharply
#import rainshadow::common::view::view
#import rainshadow::gbuffer::read::load_motion

@group(3) @binding(0) var picture: texture_2d<f32>;
@group(3) @binding(1) var history: texture_2d_array<f32>;

// The instance says how many frames the result is the mean of.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) frames: u32) -> Slice {
    return fullscreen_slice(index, frames);
}

fn light_at(pixel: vec2f) -> vec3f {
    return textureLoad(picture, vec2u(clamp(pixel, vec2f(0.0), view.size - 1.0)), 0).rgb;
}

fn root_at(pixel: vec2f) -> vec3f {
    return sqrt(storable(light_at(pixel)));
}

@fragment
fn follow(in: Slice) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let own = root_at(pixel);
    let motion = load_motion(pixel);
    let place = pixel - motion;
    if in.index == 1u || any(place != clamp(place, vec2f(0.0), view.size)) {
        return vec4f(own * own, 1.0);
    }
    // History that is unlike the pixel's neighbours is of something else.
    let left = light_at(pixel - vec2f(1.0, 0.0));
    let right = light_at(pixel + vec2f(1.0, 0.0));
    let above = light_at(pixel - vec2f(0.0, 1.0));
    let below = light_at(pixel + vec2f(0.0, 1.0));
    let low = min(own, sqrt(storable(min(min(left, right), min(above, below)))));
    let high = max(own, sqrt(storable(max(max(left, right), max(above, below)))));
    let speed = length(motion);
    var old: vec3f;
    if speed < 0.01 {
        old = textureLoad(history, vec2u(pixel), 0, 0).rgb;
    } else {
        old = sample_sharply(history, sky_sampler, place).rgb;
    }
    // Each resampling blurs a little, so what moves keeps a shorter history.
    let root = mix(clamp(sqrt(storable(old * view.history_gain)), low, high), own, 1.0 / f32(in.index) + 0.15 * saturate(speed));
    return vec4f(root * root, 1.0);
}

// A still picture is the plain mean of its samples, which the blender takes.
@fragment
fn gather(in: Slice) -> @location(0) vec4f {
    return vec4f(root_at(in.position.xy), 1.0 / f32(in.index));
}

@fragment
fn finish(in: Slice) -> @location(0) vec4f {
    let root = textureLoad(picture, vec2u(in.position.xy), 0).rgb;
    return vec4f(root * root, 1.0);
}
