// Hashes, value noise, fractional Brownian motion (fBm) and interleaved gradient noise.

#import rainshadow::common::math::rotate

// Four numbers from 0 to 1 for a cell of a grid.
fn hash_cell(cell: vec2i, seed: u32) -> vec4f {
    var bits = (u32(cell.x) * 0x9E3779B1u) ^ (u32(cell.y) * 0x85EBCA77u) ^ (seed * 0xC2B2AE3Du);
    bits = (bits ^ (bits >> 16u)) * 0x7FEB352Du;
    bits = (bits ^ (bits >> 15u)) * 0x846CA68Bu;
    return unpack4x8unorm(bits ^ (bits >> 16u));
}

// Four independent noises from -1 to 1.
fn value_noise(position: vec2f, seed: u32) -> vec4f {
    let cell = vec2i(floor(position));
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(position));
    let north = mix(hash_cell(cell, seed), hash_cell(cell + vec2i(1, 0), seed), t.x);
    let south = mix(hash_cell(cell + vec2i(0, 1), seed), hash_cell(cell + vec2i(1, 1), seed), t.x);
    return mix(north, south, t.y) * 2.0 - 1.0;
}

// Octaves from `size` metres down, each `gain` times as strong as the last. Those finer than the
// `footprint` fade out, so that every mip has the same mean. The standard deviation is about 0.45.
fn fbm_noise(position: vec2f, size: f32, octaves: u32, gain: vec4f, footprint: f32, seed: u32) -> vec4f {
    const LACUNARITY = 2.7;
    // Turning each octave hides the grid.
    const TURN = vec2f(0.8, 0.6);
    var place = position / size;
    var cells_per_footprint = footprint / size;
    var strength = vec4f(1.0);
    var sum = vec4f(0.0);
    var energy = vec4f(0.0);
    for (var octave = 0u; octave < octaves; octave++) {
        place = rotate(place, TURN);
        if cells_per_footprint < 1.0 {
            sum += strength * saturate(2.0 - 2.0 * cells_per_footprint) * value_noise(place, seed + octave);
        }
        energy += strength * strength;
        strength *= gain;
        place *= LACUNARITY;
        cells_per_footprint *= LACUNARITY;
    }
    return sum * inverseSqrt(energy);
}

// From 0 to 1, evenly spread over neighbouring pixels (Jimenez 2014) and over successive frames.
fn interleaved_gradient_noise(pixel: vec2f, frame: u32) -> f32 {
    const GOLDEN_RATIO = 0.618034;
    return fract(52.982918 * fract(dot(floor(pixel), vec2f(0.06711056, 0.00583715))) + f32(frame % 256u) * GOLDEN_RATIO);
}
