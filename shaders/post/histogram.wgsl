// A histogram of log luminance for each cell of the picture. A sample is split between its two
// nearest bins, so nothing jumps as the light changes.

#import rainshadow::atmosphere::sky::{sky_light, sky_sampler}
#import rainshadow::common::math::luminance
#import rainshadow::post::exposure::{BINS, CELLS, bin_of, histogram_index}

@group(3) @binding(0) var picture: texture_2d<f32>;
// Each cell's bins sum to 1.
@group(3) @binding(1) var<storage, read_write> histograms: array<f32>;

// Threads, and then each one's samples, along a cell's side.
const THREADS: u32 = 8u;
const SAMPLES: u32 = 2u;
// Whole numbers sum to the same in any order.
const WHOLE: u32 = 1024u;
var<workgroup> counts: array<atomic<u32>, BINS>;

@compute @workgroup_size(THREADS, THREADS)
fn count(@builtin(workgroup_id) cell: vec3u, @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    for (var sample = 0u; sample < SAMPLES * SAMPLES; sample++) {
        let place = id.xy * SAMPLES + vec2u(sample % SAMPLES, sample / SAMPLES);
        let light = textureSampleLevel(picture, sky_sampler, (vec2f(place) + 0.5) / vec2f(CELLS * THREADS * SAMPLES), 0.0).rgb;
        let bin = clamp(bin_of(luminance(light) * sky_light.adaptation), 0.0, f32(BINS) - 1.001);
        let upper = u32(fract(bin) * f32(WHOLE));
        atomicAdd(&counts[u32(bin)], WHOLE - upper);
        atomicAdd(&counts[u32(bin) + 1u], upper);
    }
    workgroupBarrier();
    if index < BINS {
        histograms[histogram_index(cell.xy, index)] = f32(atomicLoad(&counts[index])) / f32(WHOLE * THREADS * THREADS * SAMPLES * SAMPLES);
    }
}
