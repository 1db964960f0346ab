// Local tone mapping, by a bilateral grid (Chen, Paris and Durand 2007). A pixel's base is the mean
// brightness of what is near it and like it. A base that is too dark or bright is moved towards the
// mid-tones, and detail moves with it and keeps its contrast. A wall and the doorway beside it lie
// in other bins, so neither gets a halo from the other.

#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::post::exposure::{BINS, CELLS, Exposure, eye_reserve, histogram_index}

@group(3) @binding(0) var<uniform> strength: f32;
@group(3) @binding(1) var<storage> histograms: array<f32>;
@group(3) @binding(2) var<uniform> exposure: Exposure;
// The stops to add, with a layer for each bin. A texel has the next bin's too, so one bilinear tap will do.
@group(3) @binding(3) var local_stops: texture_storage_2d_array<rgba16float, write>;

// The filter's standard deviations.
const SPREAD_CELLS: f32 = 1.5;
const SPREAD_STOPS: f32 = 1.2;
const REACH_CELLS: u32 = 3u;
// What covers less of its surroundings than about this is detail, so a glint stays bright and a crack dark.
const LEAST_SHARE: f32 = 0.003;
// The most of any step in brightness that is taken away. Beyond 1, edges would ring.
const STEEPEST: f32 = 0.7;

var<workgroup> nearby: array<f32, BINS>;
var<workgroup> wanted: array<f32, BINS>;

fn gaussian(deviations: vec2f) -> f32 {
    return exp(-0.5 * dot(deviations, deviations));
}

// `max(stops, 0)`, with a knee about a stop wide.
fn excess(stops: f32) -> f32 {
    return 0.5 * log2(1.0 + exp2(2.0 * stops));
}

fn stops_for(base: f32) -> f32 {
    const SHADOW_STOPS = 1.7;
    // At full strength. Deeper shade than this lifts stays dark.
    const MOST_LIFT = 5.0;
    let lack = 1.2 * excess(exposure.key_bin - SHADOW_STOPS - base);
    let lift = lack * inverseSqrt(1.0 + lack * lack / (MOST_LIFT * MOST_LIFT));
    return strength * (lift * mix(0.2, 1.0, eye_reserve(sky_light.mood)) - 1.3 * excess(base - exposure.highlight_bin));
}

// Midway between the wanted curve's two envelopes that are nowhere too steep.
fn limited(bin: u32) -> f32 {
    var envelopes = vec2f(1e3, -1e3);
    for (var other = 0u; other < BINS; other++) {
        let slack = STEEPEST * abs(f32(other) - f32(bin));
        envelopes = vec2f(min(envelopes.x, wanted[other] + slack), max(envelopes.y, wanted[other] - slack));
    }
    return 0.5 * (envelopes.x + envelopes.y);
}

@compute @workgroup_size(BINS)
fn filter_grid(@builtin(workgroup_id) cell: vec3u, @builtin(local_invocation_index) bin: u32) {
    let first = max(cell.xy, vec2u(REACH_CELLS)) - REACH_CELLS;
    let last = min(cell.xy + REACH_CELLS, CELLS - 1u);
    var share = 0.0;
    for (var row = first.y; row <= last.y; row++) {
        for (var column = first.x; column <= last.x; column++) {
            let other = vec2u(column, row);
            share += histograms[histogram_index(other, bin)] * gaussian((vec2f(other) - vec2f(cell.xy)) / SPREAD_CELLS);
        }
    }
    nearby[bin] = share;
    workgroupBarrier();

    var sums = vec2f(0.0);
    for (var other = 0u; other < BINS; other++) {
        let likeness = gaussian(vec2f((f32(other) - f32(bin)) / SPREAD_STOPS, 0.0)) + LEAST_SHARE;
        sums += vec2f(f32(other), 1.0) * nearby[other] * likeness;
    }
    wanted[bin] = stops_for(sums.x / sums.y);
    workgroupBarrier();

    textureStore(local_stops, cell.xy, bin, vec4f(limited(bin), limited(bin + 1u), 0.0, 0.0));
}
