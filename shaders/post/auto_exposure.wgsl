// Automatic exposure. The incident light sets it, so that turning the camera changes nothing. The
// picture corrects it only when it is far too dark or bright: indoors, on snow or under a lamp.

#import rainshadow::atmosphere::sky::{sky, sky_light, sky_sampler}
#import rainshadow::common::math::luminance
#import rainshadow::post::exposure::Exposure

struct AutoExposure {
    // The share of the way to its goal that the exposure goes in this frame.
    adaptation_rate: f32,
    // The weather's wish, in stops.
    bias: f32,
}

@group(3) @binding(0) var<uniform> metering: AutoExposure;
@group(3) @binding(1) var picture: texture_2d<f32>;
@group(3) @binding(2) var<storage, read_write> exposure: Exposure;

const SIDE: u32 = 64u;
// The mean of a picture that needs no correction lies between these, at noon.
const USUAL: vec2f = vec2f(0.05, 0.55);
var<workgroup> rows: array<f32, SIDE>;

@compute @workgroup_size(SIDE)
fn measure(@builtin(local_invocation_index) row: u32) {
    // A mean of square roots notices a lamp, which one of logarithms would not, but not a glint.
    var sum = 0.0;
    for (var column = 0u; column < SIDE; column++) {
        let light = textureSampleLevel(picture, sky_sampler, (vec2f(vec2u(column, row)) + 0.5) / f32(SIDE), 0.0).rgb;
        sum += sqrt(clamp(luminance(light) * sky_light.adaptation / sky_light.mood, 0.0, 1e4));
    }
    rows[row] = sum;
    workgroupBarrier();
    if row != 0u {
        return;
    }
    for (var other = 1u; other < SIDE; other++) {
        sum += rows[other];
    }
    let mean = max(pow(sum / f32(SIDE * SIDE), 2.0), 1e-6);
    let correction = min(0.75 * log2(clamp(mean, USUAL.x, USUAL.y) / mean), 3.0) + metering.bias;
    let is_fixed = sky.fixed_adaptation > 0.0;
    let goal = log2(sky_light.adaptation * sky.exposure) + select(correction, 0.0, is_fixed);
    exposure.stops = select(mix(exposure.stops, goal, metering.adaptation_rate), goal, metering.adaptation_rate >= 1.0 || is_fixed);
    exposure.gain = exp2(exposure.stops) / sky.exposure;
}
