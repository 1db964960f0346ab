// Perlin and Worley noises that repeat over the unit cube, to be baked into textures. `cells` is
// along each side.

#import rainshadow::common::noise::hash_cell

fn hash_tiled(cell: vec3f, cells: vec3f, seed: u32) -> vec3f {
    let wrapped = vec3i(cell + cells) % vec3i(cells);
    return hash_cell(wrapped.xy, u32(wrapped.z) + 1024u * seed).xyz;
}

// Perlin's gradient noise, from about -1 to 1.
fn perlin(place: vec3f, cells: vec3f, seed: u32) -> f32 {
    let position = fract(place) * cells;
    let within = fract(position);
    let ease = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3f(vec3u(index, index >> 1u, index >> 2u) & vec3u(1u));
        let weights = mix(1.0 - ease, ease, corner);
        let gradient = hash_tiled(floor(position) + corner, cells, seed) * 2.0 - 1.0;
        sum += weights.x * weights.y * weights.z * dot(gradient, within - corner);
    }
    return 1.7 * sum;
}

// Octaves that double across X and Y, and across Z too unless it has one cell.
fn perlin_octaves(place: vec3f, cells: vec3f, octaves: u32, gain: f32, seed: u32) -> f32 {
    var sum = 0.0;
    for (var octave = 0u; octave < octaves; octave++) {
        let finer = select(cells * f32(1u << octave), cells, cells == vec3f(1.0));
        sum += pow(gain, f32(octave)) * perlin(place + 0.137 * f32(octave), finer, seed + octave);
    }
    return sum;
}

// Worley's cellular noise, turned over into round billows: 1 at their centres and near 0 between.
fn worley(place: vec3f, cells: vec3f, seed: u32) -> f32 {
    let position = fract(place) * cells;
    var nearest = 1.0;
    for (var index = 0u; index < 27u; index++) {
        let cell = floor(position) + vec3f(vec3u(index, index / 3u, index / 9u) % 3u) - 1.0;
        let offset = cell + hash_tiled(cell, cells, seed) - position;
        nearest = min(nearest, dot(offset, offset));
    }
    return 1.0 - sqrt(nearest);
}
