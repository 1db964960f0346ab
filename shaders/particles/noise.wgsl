// Bakes the tiling texture that every sprite is cut from. Red is the height of billows, which are
// octaves of Worley noise with smoothed creases. Green and blue are their slope, and alpha is Perlin
// noise. The instance is the mip's side, and each mip leaves out the octaves that it cannot hold.

#import rainshadow::common::math::{Slice, fullscreen_slice}
#import rainshadow::common::tiled_noise::{hash_tiled, perlin}

const OCTAVES: u32 = 4u;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) side: u32) -> Slice {
    return fullscreen_slice(index, side);
}

// A height about 0, and its slope for each cell.
fn billows(uv: vec2f, cells: f32, seed: u32) -> vec3f {
    const SHARPNESS = 9.0;
    let position = uv * cells;
    var sum = vec3f(0.0);
    for (var index = 0u; index < 9u; index++) {
        let cell = floor(position) + vec2f(vec2u(index % 3u, index / 3u)) - 1.0;
        let offset = cell + 0.1 + 0.8 * hash_tiled(vec3f(cell, 0.0), vec3f(cells, cells, 1.0), seed).xy - position;
        sum += exp(-SHARPNESS * dot(offset, offset)) * vec3f(1.0, 2.0 * offset);
    }
    return vec3f(log(sum.x) / SHARPNESS + 0.17, sum.yz / sum.x);
}

@fragment
fn fragment(in: Slice) -> @location(0) vec4f {
    var billow = vec3f(0.0);
    var wisp = 0.0;
    for (var octave = 0u; octave < OCTAVES; octave++) {
        let cells = f32(6u << octave);
        let shown = saturate(f32(in.index) / cells / 2.0 - 0.5);
        let fall = pow(vec2f(0.5, 0.62), vec2f(f32(octave)));
        billow += shown * fall.xyy * billows(in.uv, cells, octave);
        wisp += shown * fall.x * perlin(vec3f(in.uv, 0.37), vec3f(cells, cells, 1.0), 8u + octave);
    }
    return 0.5 + vec4f(billow * vec3f(1.0, 0.25, 0.25), 0.45 * wisp);
}
