// Automatic exposure. The incident light sets it, so that turning the camera changes nothing. The
// picture corrects it only when it is far too dark or bright: indoors, on snow or under a lamp.

#import rainshadow::atmosphere::sky::{sky, sky_light}
#import rainshadow::post::exposure::{BINS, CELLS, Exposure, LOWEST_STOP, bin_of, eye_reserve}

struct AutoExposure {
    // The share of the way to its goal that the exposure goes in this frame.
    adaptation_rate: f32,
    // The weather's wish, in stops.
    bias: f32,
}

@group(3) @binding(0) var<uniform> metering: AutoExposure;
@group(3) @binding(1) var<storage> histograms: array<f32>;
@group(3) @binding(2) var<storage, read_write> exposure: Exposure;

// The mean of a picture that needs no correction lies between these stops, at noon.
const USUAL: vec2f = vec2f(-4.7, -0.85);
// The most that the exposure opens by, at night and by day.
const MOST_STOPS: vec2f = vec2f(2.0, 7.0);
const MIDDLE_GREY: f32 = 0.18;
var<workgroup> shares: array<f32, BINS>;

// In stops.
fn correction() -> f32 {
    var log_mean = 0.0;
    var root_mean = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let stops = f32(bin) + LOWEST_STOP - log2(sky_light.mood);
        log_mean += shares[bin] * stops;
        root_mean += shares[bin] * exp2(0.5 * stops);
    }
    // A mean of square roots notices a lamp, but not a glint. One of logarithms notices the room around a window.
    let lights = 2.0 * log2(root_mean);
    let opening = 0.9 * max(USUAL.x - mix(lights, log_mean, 0.7), 0.0);
    return min(opening, mix(MOST_STOPS.x, MOST_STOPS.y, eye_reserve(sky_light.mood))) - 0.75 * max(lights - USUAL.y, 0.0);
}

@compute @workgroup_size(BINS)
fn measure(@builtin(local_invocation_index) bin: u32) {
    var sum = 0.0;
    for (var cell = 0u; cell < CELLS.x * CELLS.y; cell++) {
        sum += histograms[cell * BINS + bin];
    }
    shares[bin] = sum / f32(CELLS.x * CELLS.y);
    workgroupBarrier();
    if bin != 0u {
        return;
    }
    let is_fixed = sky.fixed_adaptation > 0.0;
    let metered = log2(sky_light.adaptation * sky.exposure);
    let goal = metered + select(correction() + metering.bias, 0.0, is_fixed);
    exposure.stops = select(mix(exposure.stops, goal, metering.adaptation_rate), goal, metering.adaptation_rate >= 1.0 || is_fixed);
    exposure.gain = exp2(exposure.stops) / sky.exposure;

    let opened = exposure.stops - metered;
    let grey_bin = bin_of(MIDDLE_GREY) - opened;
    exposure.key_bin = grey_bin - 0.5 + select(log2(sky_light.mood) + metering.bias, 0.0, is_fixed);
    // By day, white clouds stay white. But from indoors all that lies outside is a highlight, and so by night is a fire's pool.
    let lowered = max(0.7 * opened, 0.7 * (1.0 - eye_reserve(sky_light.mood)));
    exposure.highlight_bin = grey_bin + 2.3 - min(lowered, 1.7);
}
