// Depth of field, by scatter-as-gather at half size (after Jimenez 2014). Each texel gathers two
// fields. The far one is its own surface and what lies behind, over its own circle of confusion. The
// near one is whatever lies before it and is blurred enough to reach it, and is laid over the other.

#import rainshadow::common::math::{PI, clamp_to_half, fullscreen_position, rotate}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{linear_depth, view}
#import rainshadow::gbuffer::read::load_depth
#import rainshadow::post::lens::{Lens, circle_of_confusion}

@group(3) @binding(0) var<uniform> lens: Lens;
@group(3) @binding(1) var<uniform> dioptres: f32;
@group(3) @binding(2) var sharp: texture_2d<f32>;
// Colour, and the radius in texels: as reduced for `gather`, and the far field for `composite`.
@group(3) @binding(3) var halved: texture_2d<f32>;
// The tiles' reach for `gather`, and the near field for `composite`.
@group(3) @binding(4) var near: texture_2d<f32>;

const MOST_TAPS: f32 = 96.0;

struct Fields {
    @location(0) far: vec4f,
    @location(1) near: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// In texels of half the size.
fn radius_at(pixel: vec2f) -> f32 {
    return 0.5 * circle_of_confusion(lens, dioptres, linear_depth(max(load_depth(pixel), 1e-9)));
}

// What is left of a radius to gather over, as halving, point samples and the upsample each blur a little too.
fn net_radius(radius: f32) -> f32 {
    return sqrt(max(radius * radius - 1.25, 0.2 * radius * radius));
}

// How far a surface counts as lying before another, by their radii.
fn lies_before(radius: f32, other: f32) -> f32 {
    return saturate((other - radius) / (0.5 + 0.1 * abs(other)) - 0.5);
}

// A texel keeps the nearest surface of its four pixels, so that a sharp edge does not bleed into the
// blur behind it. The second target has the radius of what lies before the focus.
@fragment
fn reduce(@builtin(position) position: vec4f) -> Fields {
    var pixels: array<vec4f, 4>;
    var nearest = lens.largest_radius;
    for (var corner = 0u; corner < 4u; corner++) {
        let pixel = min(2.0 * floor(position.xy) + vec2f(vec2u(corner & 1u, corner >> 1u)), view.size - 1.0);
        pixels[corner] = vec4f(clamp_to_half(textureLoad(sharp, vec2u(pixel), 0).rgb), radius_at(pixel));
        nearest = min(nearest, pixels[corner].a);
    }
    var sum = vec4f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        sum += vec4f(pixels[corner].rgb, 1.0) * (1.0 - lies_before(nearest, pixels[corner].a));
    }
    return Fields(vec4f(sum.rgb / sum.a, nearest), vec4f(max(-nearest, 0.0), 0.0, 0.0, 0.0));
}

// Sums both fields over a ring, along a golden-angle spiral. Alpha is the weight.
fn gather_ring(centre: vec2f, own: f32, inner: f32, outer: f32) -> Fields {
    const GOLDEN_TURN = vec2f(-0.7373688, 0.6754903);
    let area = PI * (outer * outer - inner * inner);
    let taps = clamp(ceil(1.5 * area), 1.0, MOST_TAPS);
    let angle = 2.0 * PI * interleaved_gradient_noise(centre, view.noise_frame);
    let last = vec2f(textureDimensions(halved)) - 1.0;
    var direction = vec2f(cos(angle), sin(angle));
    var sums = Fields(vec4f(0.0), vec4f(0.0));
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        let apart = sqrt(mix(inner * inner, outer * outer, tap / taps));
        let other = textureLoad(halved, vec2u(clamp(centre + direction * apart, vec2f(0.0), last)), 0);
        direction = rotate(direction, GOLDEN_TURN);
        let before = lies_before(other.a, own);
        // Its light is spread evenly over its own circle.
        let radius = net_radius(other.a);
        let spread = saturate(2.0 * (radius - apart) + 0.5) / (PI * max(radius * radius, 0.25));
        sums.near += vec4f(other.rgb, 1.0) * before * spread * area / taps;
        sums.far += vec4f(other.rgb, 1.0) * (1.0 - before);
    }
    return sums;
}

@fragment
fn gather(@builtin(position) position: vec4f) -> Fields {
    let own = textureLoad(halved, vec2u(position.xy), 0);
    let tile = vec2u(position.xy / (0.5 * lens.largest_radius));
    let reach = net_radius(textureLoad(near, tile, 0).x);
    let radius = net_radius(own.a);
    var sums = gather_ring(position.xy, own.a, 0.0, radius);
    if reach > radius + 0.25 {
        sums.near += gather_ring(position.xy, own.a, radius, reach).near;
    }
    let far = sums.far + 0.01 * vec4f(own.rgb, 1.0);
    return Fields(vec4f(far.rgb / far.a, own.a), sums.near / max(sums.near.a, 1.0));
}

// A bilateral upsample: a pixel takes its fields from the texels that show its own surface.
@fragment
fn composite(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let own = textureLoad(sharp, vec2u(position.xy), 0);
    let radius = radius_at(position.xy);
    let place = 0.5 * position.xy - 0.5;
    let last = vec2f(textureDimensions(halved)) - 1.0;
    var far = 1e-4 * vec4f(own.rgb, 1.0);
    var veil = vec4f(0.0);
    var veil_weight = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let texel = floor(place) + vec2f(vec2u(corner & 1u, corner >> 1u));
        let shares = 1.0 - abs(texel - place);
        let within = vec2u(clamp(texel, vec2f(0.0), last));
        let other = textureLoad(halved, within, 0);
        let likeness = 1.0 - max(lies_before(other.a, radius), lies_before(radius, other.a));
        // A gap between leaves may have no texel of its own. It is then as blurred as they are.
        far += vec4f(other.rgb, 1.0) * shares.x * shares.y * (likeness + 0.02 * saturate(abs(other.a) - 0.4));
        let weight = shares.x * shares.y * (likeness + 1e-3);
        veil += textureLoad(near, within, 0) * weight;
        veil_weight += weight;
    }
    veil /= veil_weight;
    // Halving blurs by about a pixel by itself, so smaller circles fade to the sharp picture.
    let behind = mix(own.rgb, far.rgb / far.a, smoothstep(0.2, 0.9, abs(radius)));
    return vec4f(behind * (1.0 - veil.a) + veil.rgb, own.a);
}
