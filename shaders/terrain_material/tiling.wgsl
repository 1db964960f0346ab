// Sampling one layer's textures: hex-tiling (Mikkelsen 2022) so that no repeat shows, and triplanar
// mapping so that no cliff is stretched.

#import rainshadow::common::math::{PI, anisotropic_taps, filter_width, luminance, rotate, unrotate}
#import rainshadow::common::noise::hash_cell
#import rainshadow::common::normals::normal_map_slope
#import rainshadow::terrain_material::bindings::{anchors, ground, layer_colours, layer_surfaces, tiling_sampler}

// A point on the ground, and the sides of the texel or pixel around it.
struct TerrainPoint {
    // X and Z are metres from the anchor; Y is the altitude.
    position: vec3f,
    anchor: u32,
    dx: vec3f,
    // The finest detail that is resolved, in metres.
    footprint: f32,
    dy: vec3f,
    normal: vec3f,
}

struct LayerSample {
    albedo: vec3f,
    roughness: f32,
    // The slope of the bumps: along the image's axes, and in the end in world space.
    bump_slope: vec3f,
    relief: f32,
}

fn no_sample() -> LayerSample {
    return LayerSample(vec3f(0.0), 0.0, vec3f(0.0), 0.0);
}

// a × weight_a + b × weight_b
fn weighted_sum(a: LayerSample, weight_a: f32, b: LayerSample, weight_b: f32) -> LayerSample {
    return LayerSample(
        a.albedo * weight_a + b.albedo * weight_b,
        a.roughness * weight_a + b.roughness * weight_b,
        a.bump_slope * weight_a + b.bump_slope * weight_b,
        a.relief * weight_a + b.relief * weight_b,
    );
}

// How one projection reads a layer's textures. Turning a hexagon changes only the way that the taps run.
struct LayerTaps {
    slice: i32,
    lod: f32,
    count: f32,
    stride: vec2f,
}

fn layer_taps(slice: i32, dx: vec2f, dy: vec2f) -> LayerTaps {
    let size = vec2f(textureDimensions(layer_colours));
    let sides = vec2f(length(dx * size), length(dy * size));
    let width = max(filter_width(dx * size, dy * size, ground.anisotropy), 1.0);
    let count = anisotropic_taps(max(sides.x, sides.y), width, ground.anisotropy);
    return LayerTaps(slice, log2(width), count, select(dy, dx, sides.x > sides.y) / count);
}

fn sample_anisotropic(taps: LayerTaps, uv: vec2f, turn: vec2f) -> LayerSample {
    let stride = rotate(taps.stride, turn);
    var place = uv - stride * 0.5 * (taps.count - 1.0);
    var colour = textureSampleLevel(layer_colours, tiling_sampler, place, taps.slice, taps.lod).rgb;
    var surface = textureSampleLevel(layer_surfaces, tiling_sampler, place, taps.slice, taps.lod);
    // Level ground needs no more in a page.
    if taps.count > 1.0 {
        for (var tap = 1.0; tap < taps.count; tap += 1.0) {
            place += stride;
            colour += textureSampleLevel(layer_colours, tiling_sampler, place, taps.slice, taps.lod).rgb;
            surface += textureSampleLevel(layer_surfaces, tiling_sampler, place, taps.slice, taps.lod);
        }
        colour /= taps.count;
        surface /= taps.count;
    }
    return LayerSample(colour, surface.z, vec3f(unrotate(normal_map_slope(surface.xy), turn), 0.0), surface.w);
}

// Hex-tiling (Mikkelsen 2022): each vertex of a triangular lattice shows the texture shifted and
// turned at random, and a point blends its triangle's three. This lattice steps by (1/2, 0) and
// (1/4, 1/2) of a tile, so that the `whole` tiles before `uv` are whole steps too.
fn sample_hex_tiled(index: u32, whole: vec2i, uv: vec2f, taps: LayerTaps, max_turn: f32) -> LayerSample {
    const RELIEF_FALLOFF = 0.6;
    // A corner fades to nothing at this weight, which spares most points one or two of the three.
    const NEGLIGIBLE = 0.02;
    let lattice = vec2f(2.0 * uv.x - uv.y, 2.0 * uv.y);
    let first = vec2i(2 * whole.x - whole.y, 2 * whole.y) + vec2i(floor(lattice));
    let f = fract(lattice);
    let is_upper = f.x + f.y > 1.0;
    let barycentric = select(vec3f(1.0 - f.x - f.y, f), vec3f(f.x + f.y - 1.0, 1.0 - f.yx), is_upper);
    // To the seventh power.
    let cubed = barycentric * barycentric * barycentric;
    let sharpened = cubed * cubed * barycentric;
    var weights = sharpened / dot(sharpened, vec3f(1.0)) - NEGLIGIBLE;

    var sum = no_sample();
    var total = 0.0;
    for (var corner = 0; corner < 3; corner++) {
        if weights.x > 0.0 {
            let step = select(vec2i(corner & 1, corner >> 1u), vec2i(i32(is_upper)), corner == 0);
            let random = hash_cell(first + step, ground.seed + index);
            let turn = vec2f(cos(random.z * max_turn), sin(random.z * max_turn));
            let from_corner = mat2x2f(0.5, 0.0, 0.25, 0.5) * (f - vec2f(step));
            let tap = sample_anisotropic(taps, random.xy + rotate(from_corner, turn), turn);
            let weight = weights.x * mix(1.0, tap.relief, RELIEF_FALLOFF);
            sum = weighted_sum(sum, 1.0, tap, weight);
            total += weight;
        }
        weights = weights.yzx;
    }
    return weighted_sum(sum, 1.0 / total, sum, 0.0);
}

// The triplanar weights of the projections from above, along X and along Z. Up to 40° only the first counts.
fn triplanar_weights(normal: vec3f) -> vec3f {
    let side = 1.0 - smoothstep(cos(radians(52.0)), cos(radians(40.0)), normal.y);
    let along_x = smoothstep(0.35, 0.65, normal.x * normal.x / max(dot(normal.xz, normal.xz), 1e-6));
    return vec3f(1.0 - side, side * along_x, side * (1.0 - along_x));
}

// Samples a layer with its tiles enlarged 2^`doublings` times.
fn sample_triplanar(index: u32, at: TerrainPoint, doublings: u32) -> LayerSample {
    // An enlarged copy is blurred to this share of a tile, or it would show as giant grass.
    const ENLARGED_DETAIL = 1.0 / 160.0;
    let slice = ground.layers[index].slice;
    if slice < 0 {
        return LayerSample(vec3f(1.0), 1.0, vec3f(0.0), 1.0);
    }
    let tile = anchors[at.anchor].tiles[index];
    let scale = 1.0 / f32(1u << doublings);
    let frequency = ground.layers[index].frequency * scale;
    let whole = vec3i(tile.whole.x, 0, tile.whole.y) >> vec3u(doublings);
    let start = (vec2f(tile.whole - (whole.xz << vec2u(doublings))) + tile.fraction) * scale;
    let place = vec3f(start.x, 0.0, start.y) + at.position * frequency;
    let blur = select(frequency, max(frequency, ENLARGED_DETAIL / at.footprint), doublings > 0u);

    var weights = triplanar_weights(at.normal);
    var sum = no_sample();
    for (var projection = 0; projection < 3; projection++) {
        if weights.x > 0.0 {
            // The world directions of the image's right and down.
            let right = select(vec3i(1, 0, 0), vec3i(0, 0, 1), projection == 1);
            let down = select(vec3i(0, -1, 0), vec3i(0, 0, 1), projection == 0);
            let axes = mat2x3f(vec3f(right), vec3f(down));
            let taps = layer_taps(slice, at.dx * axes * blur, at.dy * axes * blur);
            var tap: LayerSample;
            if ground.layers[index].anti_tiling != 0u {
                // On a cliff the tiles are not turned, so that beds of rock stay level.
                let max_turn = select(0.0, 2.0 * PI, projection == 0);
                tap = sample_hex_tiled(index, vec2i(dot(whole, right), dot(whole, down)), place * axes, taps, max_turn);
            } else {
                tap = sample_anisotropic(taps, place * axes, vec2f(1.0, 0.0));
            }
            tap.bump_slope = axes * tap.bump_slope.xy;
            sum = weighted_sum(sum, 1.0, tap, weights.x);
        }
        weights = weights.yzx;
    }
    return sum;
}

// A layer with a much enlarged copy of itself laid over it, as strongly as its variation says. The
// copy keeps the ground from turning plain at distances where the tiles themselves have blurred away.
fn sample_with_macro_variation(index: u32, at: TerrainPoint) -> LayerSample {
    const DOUBLINGS = 3u;
    let strength = min(2.5 * ground.layers[index].variation, 1.0);
    var varied = no_sample();
    for (var doublings = 0u; doublings <= select(0u, DOUBLINGS, strength > 0.0); doublings += DOUBLINGS) {
        let tap = sample_triplanar(index, at, doublings);
        if doublings == 0u {
            varied = tap;
        } else {
            varied.albedo *= mix(1.0, luminance(tap.albedo) / ground.layers[index].mean_luminance, strength);
            varied.bump_slope += tap.bump_slope * strength;
            varied.relief += (tap.relief - ground.layers[index].mean_relief) * strength;
        }
    }
    return varied;
}
