// Bakes the Perlin-Worley noise, coverage map and height curves that clouds are made of.

#import rainshadow::common::math::{Slice, fullscreen_slice}
#import rainshadow::common::tiled_noise::{perlin_octaves, worley}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slice: u32) -> Slice {
    return fullscreen_slice(index, slice);
}

fn worley_octaves(place: vec3f, cells: vec3f, seed: u32) -> f32 {
    return 0.58 * worley(place, cells, seed) + 0.28 * worley(place, cells * 2.0 + 1.0, seed + 1u) + 0.14 * worley(place, cells * 4.0 + 1.0, seed + 2u);
}

// Perlin-Worley noise (Schneider 2015): Perlin's joins the billows of Worley's into larger masses.
@fragment
fn shape(in: Slice) -> @location(0) vec4f {
    let place = vec3f(in.uv, (f32(in.index) + 0.5) / #{CLOUD_SHAPE_SIDE}.0);
    let masses = 0.5 + 0.5 * perlin_octaves(place, vec3f(4.0), 2u, 0.5, 1u);
    return vec4f(mix(worley_octaves(place, vec3f(6.0), 10u), masses, 0.35) * 2.2 - 0.55);
}

@fragment
fn detail(in: Slice) -> @location(0) vec4f {
    let place = vec3f(in.uv, (f32(in.index) + 0.5) / #{CLOUD_DETAIL_SIDE}.0);
    return vec4f(worley_octaves(place, vec3f(3.0), 20u) * 1.9 - 0.4);
}

fn sheet(place: vec2f, cells: vec2f, octaves: u32, gain: f32, seed: u32) -> f32 {
    return perlin_octaves(vec3f(place, 0.4), vec3f(cells, 1.0), octaves, gain, seed);
}

// Where cumulus, stratus and cirrus lie, and in alpha the fibres of cirrus.
@fragment
fn coverage(in: Slice) -> @location(0) vec4f {
    let heaps = worley(vec3f(in.uv, 0.5), vec3f(21.0, 21.0, 1.0), 30u) - 0.5;
    let cumulus = 0.5 + 0.75 * heaps + 0.24 * sheet(in.uv, vec2f(22.0), 3u, 0.55, 31u) + 0.1 * sheet(in.uv, vec2f(5.0), 1u, 0.5, 35u);
    let stratus = 0.5 + 0.42 * sheet(in.uv, vec2f(9.0, 12.0), 4u, 0.6, 40u);
    let cirrus = 0.5 + 0.5 * sheet(in.uv, vec2f(4.0, 6.0), 4u, 0.55, 50u);
    let swept = in.uv + vec2f(0.0, 0.045 * sheet(in.uv, vec2f(3.0), 3u, 0.5, 60u));
    return vec4f(cumulus, stratus, cirrus, 0.5 + 0.36 * sheet(swept, vec2f(4.0, 14.0), 5u, 0.72, 70u));
}

// Density by height within the layer. Cumulus has a flat base and narrows; stratus is a soft sheet.
@fragment
fn curves(in: Slice) -> @location(0) vec4f {
    let height = saturate(in.uv.x * 1.02 - 0.01);
    let cumulus = smoothstep(0.0, 0.07, height) * (1.0 - 0.45 * height) * sqrt(1.0 - smoothstep(0.6, 1.0, height));
    let stratus = sqrt(saturate(height / 0.4)) * sqrt(saturate((1.0 - height) / 0.55));
    return vec4f(cumulus, stratus, 0.0, 0.0);
}
