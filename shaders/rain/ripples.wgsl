// The rings that raindrops make on water.

#import rainshadow::common::tiled_noise::hash_tiled

// The pattern's side in metres, and its turns a second. Both fit the rain's period.
const RIPPLE_TILE: f32 = #{RAIN_PERIOD}.0 / 230.0;
const RIPPLE_TURNS: f32 = 1.5;

// They fade as a pixel of `footprint` metres outgrows them.
fn ripple_strength(rainfall: f32, footprint: f32) -> f32 {
    return 0.3 * saturate(sqrt(rainfall / 12.0)) * saturate(1.5 - 30.0 * footprint);
}

// Each cell has one drop in each turn, whose rings widen and die away.
fn ripple_slope(uv: vec2f, time: f32) -> vec2f {
    const CELLS = vec3f(6.0, 6.0, 1.0);
    var slope = vec2f(0.0);
    for (var index = 0u; index < 9u; index++) {
        let cell = floor(fract(uv) * CELLS.xy) + vec2f(vec2u(index % 3u, index / 3u)) - 1.0;
        let drop = hash_tiled(vec3f(cell, 0.0), CELLS, 5u);
        let offset = fract(uv) * CELLS.xy - cell - drop.xy;
        let age = fract(time + drop.z);
        let behind = (0.9 * age - length(offset)) / 0.13;
        slope += offset / (length(offset) + 1e-3) * sin(4.5 * behind) * exp(-0.6 * behind * behind) * (1.0 - age) * (1.0 - age);
    }
    return slope;
}
