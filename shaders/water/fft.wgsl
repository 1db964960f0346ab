// Sums each cascade's waves at every texel of its tile, by a radix-2 FFT in workgroup memory
// (Cooley and Tukey 1965): along the rows, and then along the columns. A layer is four fields, each
// the real part of a sum. `water/tile.rs` is its twin.

#import rainshadow::common::math::PI
#import rainshadow::water::waves::{Cascade, FIRST_DISPLACEMENT, FIRST_PAST, SIDE}

// Waves along a line, and threads in a workgroup.
const HALF: u32 = SIDE / 2u;
const GRAVITY: f32 = 9.81;
// The seconds ago at which the crests are found, for the foam that they have left.
const AGES: vec4f = vec4f(0.4, 0.9, 1.6, 2.6);

struct Complex {
    real: vec4f,
    imaginary: vec4f,
}

@group(3) @binding(0) var<storage> placements: array<Cascade>;
@group(3) @binding(1) var<storage> modes: array<vec2f>;
@group(3) @binding(2) var<storage, read_write> row_sums: array<Complex>;
@group(3) @binding(3) var<storage, read_write> fields: array<vec4f>;
@group(3) @binding(4) var fine: texture_storage_2d_array<rgba16float, write>;
@group(3) @binding(5) var middle: texture_storage_2d_array<rgba16float, write>;
@group(3) @binding(6) var coarse: texture_storage_2d_array<rgba16float, write>;

var<workgroup> points: array<Complex, SIDE>;

fn cascade_of(layer: u32) -> u32 {
    return layer - select(select(0u, FIRST_DISPLACEMENT, layer >= FIRST_DISPLACEMENT), FIRST_PAST, layer >= FIRST_PAST);
}

fn turned(value: Complex, turn: vec2f) -> Complex {
    return Complex(value.real * turn.x - value.imaginary * turn.y, value.real * turn.y + value.imaginary * turn.x);
}

// What one wave adds to a layer. Each is raised by as much as the layer's filter will soften it.
fn wave(layer: u32, index: vec2u) -> Complex {
    let cascade = cascade_of(layer);
    let angle = (vec2f(index) - f32(HALF / 2u)) * PI / f32(SIDE);
    let vector = 2.0 * angle / placements[cascade].texel;
    let number = max(length(vector), 1e-6);
    let sinc = select(sin(angle) / angle, vec2f(1.0), index == vec2u(HALF / 2u));
    let softening = sinc.x * sinc.y;
    let mode = modes[(cascade * HALF + index.y) * HALF + index.x] / (softening * softening);
    if layer < FIRST_DISPLACEMENT {
        return turned(Complex(vec4f(0.0, 0.0, number, 1.0), vec4f(vector, 0.0, 0.0)), mode);
    }
    if layer < FIRST_PAST {
        return turned(Complex(vec4f(0.0, 1.0, 0.0, 0.0), vec4f(vector.x, 0.0, vector.y, 0.0) / number), mode / softening);
    }
    let rewound = sqrt(GRAVITY * number) * AGES;
    return turned(Complex(cos(rewound), sin(rewound)), mode * number);
}

// Each thread brings one wave, and the sums are left in `points`.
fn transform(thread: u32, own: Complex) {
    let unused = 32u - firstTrailingBit(SIDE);
    points[reverseBits((thread + SIDE - HALF / 2u) % SIDE) >> unused] = own;
    points[reverseBits(thread + HALF / 2u) >> unused] = Complex(vec4f(0.0), vec4f(0.0));
    workgroupBarrier();
    for (var span = 1u; span < SIDE; span *= 2u) {
        let within = thread & (span - 1u);
        let first = 2u * thread - within;
        let angle = PI * f32(within) / f32(span);
        let even = points[first];
        let odd = turned(points[first + span], vec2f(cos(angle), sin(angle)));
        points[first] = Complex(even.real + odd.real, even.imaginary + odd.imaginary);
        points[first + span] = Complex(even.real - odd.real, even.imaginary - odd.imaginary);
        workgroupBarrier();
    }
}

@compute @workgroup_size(HALF)
fn rows(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    transform(thread, wave(group.y, vec2u(thread, group.x)));
    for (var x = thread; x < SIDE; x += HALF) {
        row_sums[(group.y * SIDE + x) * HALF + group.x] = points[x];
    }
}

@compute @workgroup_size(HALF)
fn columns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    transform(thread, row_sums[(group.y * SIDE + group.x) * HALF + thread]);
    for (var z = thread; z < SIDE; z += HALF) {
        fields[(group.y * SIDE + z) * SIDE + group.x] = points[z].real;
    }
}

// A thread writes one texel of the coarsest mip, and all that lies under it.
@compute @workgroup_size(4, 1, 16)
fn store(@builtin(global_invocation_id) id: vec3u) {
    var whole = vec4f(0.0);
    for (var quarter = 0u; quarter < 4u; quarter++) {
        let parent = 2u * id.xz + vec2u(quarter & 1u, quarter >> 1u);
        var sum = vec4f(0.0);
        for (var corner = 0u; corner < 4u; corner++) {
            let texel = 2u * parent + vec2u(corner & 1u, corner >> 1u);
            let value = fields[(id.y * SIDE + texel.y) * SIDE + texel.x];
            textureStore(fine, texel, id.y, value);
            sum += value / 4.0;
        }
        textureStore(middle, parent, id.y, sum);
        whole += sum / 4.0;
    }
    textureStore(coarse, id.xz, id.y, whole);
}
