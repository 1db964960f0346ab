// Fine relief between a coarse survey's samples: octaves of Gabor-like noise whose waves run down
// the slope. `relief.rs` is its twin, and says why it moves no sample.

#import rainshadow::common::noise::hash_cell
#import rainshadow::terrain_material::bindings::{anchors, ground}
#import rainshadow::terrain_material::shape::{HeightSample, sample_heightfield}

const OCTAVES = 7u;
const FINEST = 1.5;
const ROUGHNESS = 0.36;
const STEEPEST = 0.8;
const GAIN = 0.8;

// One octave, from -1 to 1, and its gradient for each length of a cell's shorter side.
fn gullies(cell: vec2i, within: vec2f, stretch: vec2f, gradient: vec2f, seed: u32) -> vec3f {
    let across = vec2f(-gradient.y, gradient.x) * inverseSqrt(dot(gradient, gradient) + 0.004);
    let ease = within * within * (3.0 - 2.0 * within);
    let ease_rate = 6.0 * within * (1.0 - within);
    var sum = vec3f(0.0);
    for (var index = 0; index < 4; index++) {
        let corner = vec2f(vec2i(index & 1, index >> 1u));
        let random = hash_cell(cell + vec2i(corner), seed);
        let wave = (across + random.xy - 0.5) * (2.5 + 2.5 * random.z);
        let phase = dot((within - corner) * stretch, wave);
        let weights = 1.0 - corner + (2.0 * corner - 1.0) * ease;
        let rates = (2.0 * corner - 1.0) * ease_rate / stretch;
        let weight = weights.x * weights.y;
        sum += (2.0 * random.w - 1.0) * vec3f(weight * sin(phase), weight * cos(phase) * wave + rates * weights.yx * sin(phase));
    }
    return sum;
}

// `sample_heightfield`, with as much of the relief as is coarser than `footprint` metres.
fn sample_with_relief(anchor: u32, offset: vec2f, footprint: f32) -> HeightSample {
    var shape = sample_heightfield(anchor, offset, footprint);
    if ground.relief == 0.0 {
        return shape;
    }
    let cell = anchors[anchor].height_cell;
    var place = cell.fraction + offset / ground.spacing;
    var side = min(ground.spacing.x, ground.spacing.y);
    let stretch = ground.spacing / side;
    var roughness = ground.relief * ROUGHNESS * min(length(shape.gradient), STEEPEST);
    for (var octave = 0u; octave < OCTAVES && side > max(FINEST, footprint); octave++) {
        let amplitude = roughness * min(side / FINEST - 1.0, 1.0) * min(side / max(footprint, 1e-3) - 1.0, 1.0);
        let lattice = (cell.whole << vec2u(octave)) + vec2i(floor(place));
        let waves = amplitude * gullies(lattice, fract(place), stretch, shape.gradient, ground.seed + octave);
        shape.height += side * waves.x;
        shape.gradient += waves.yz;
        roughness *= GAIN;
        side *= 0.5;
        place *= 2.0;
    }
    return shape;
}
