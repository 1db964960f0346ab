// A body's waves: the cascades of Tessendorf's (2001) FFT sea, each weighted by the body's own
// spectrum. `water/waves.rs` sums the same ones.

#import rainshadow::atmosphere::sky::wrapping_sampler
#import rainshadow::water::bodies::water

const SIDE: u32 = #{SEA_TILE_TEXELS}u;
const SWELL_CASCADES: u32 = #{SWELL_CASCADES}u;
// The maps' layers. Before these, each cascade has its slope, its squeeze and its height.
const FIRST_DISPLACEMENT: u32 = #{SEA_CASCADES}u;
const FIRST_PAST: u32 = FIRST_DISPLACEMENT + SWELL_CASCADES;
// The coarsest mip. Its waves fade out over one more.
const LAST_MIP: f32 = 2.0;

struct Cascade {
    // The camera's place in the tile, in texels.
    origin: vec2f,
    // Per metre.
    across_stripes: vec2f,
    // The camera's stripe, and the share of the way to the next.
    stripe: u32,
    past_stripe: f32,
    // In metres.
    texel: f32,
    // The root mean square of its waves' numbers, in radians a metre.
    number: f32,
}

@group(3) @binding(8) var<storage> cascades: array<Cascade>;
@group(3) @binding(12) var cascade_maps: texture_2d_array<f32>;

// Two places in a tile, in texels. The squares of their weights add up to 1.
struct Stripes {
    places: vec4f,
    weights: vec2f,
}

// The tile would repeat, so each stripe of the plane reads it at its own offset.
fn stripes_at(cascade: Cascade, rest: vec2f) -> Stripes {
    let count = cascade.past_stripe + dot(rest, cascade.across_stripes);
    let share = smoothstep(0.25, 0.75, fract(count));
    let stripes = cascade.stripe + bitcast<u32>(i32(floor(count))) + vec4u(0u, 0u, 1u, 1u);
    let offsets = (stripes * stripes * vec2u(0xC13FA9A9u, 0x91E10DA5u).xyxy) >> vec4u(26u);
    let places = (cascade.origin + rest / cascade.texel).xyxy + vec4f(offsets);
    // The heavier comes first, as the other is often not needed.
    let lesser = min(share, 1.0 - share);
    return Stripes(select(places, places.zwxy, share > 0.5), normalize(vec2f(1.0 - lesser, lesser)));
}

fn sample_stripes(stripes: Stripes, layer: u32, mip: f32) -> vec4f {
    let uv = (stripes.places + 0.5) / f32(SIDE);
    var sum = stripes.weights.x * textureSampleLevel(cascade_maps, wrapping_sampler, uv.xy, layer, mip);
    if stripes.weights.y > 0.0 {
        sum += stripes.weights.y * textureSampleLevel(cascade_maps, wrapping_sampler, uv.zw, layer, mip);
    }
    return sum;
}

// A quadratic B-spline. A sampler's weights have too few bits to agree with the CPU.
fn spline(place: vec2f, layer: u32) -> vec3f {
    let nearest = floor(place + 0.5);
    let within = place - nearest;
    let before = 0.5 * (0.5 - within) * (0.5 - within);
    let after = 0.5 * (0.5 + within) * (0.5 + within);
    let across = vec3f(before.x, 1.0 - before.x - after.x, after.x);
    let down = vec3f(before.y, 1.0 - before.y - after.y, after.y);
    var sum = vec3f(0.0);
    for (var z = 0; z < 3; z++) {
        for (var x = 0; x < 3; x++) {
            let texel = (vec2i(nearest) + vec2i(x, z) - 1) & vec2i(i32(SIDE) - 1);
            sum += across[x] * down[z] * textureLoad(cascade_maps, texel, layer, 0).xyz;
        }
    }
    return sum;
}

// How far the water at `rest` has moved, for cascades of these `sizes`. A wave fades out where the
// mesh's `spacing` is too coarse for it.
fn wave_displacement(sizes: vec3f, rest: vec2f, spacing: f32) -> vec3f {
    var moved = vec3f(0.0);
    for (var index = 0u; index < SWELL_CASCADES; index++) {
        let cascade = cascades[index];
        let mip = log2(spacing / cascade.texel) - 0.5;
        let size = sizes[index] * saturate(LAST_MIP + 1.0 - mip);
        if size > 0.0 {
            let stripes = stripes_at(cascade, rest);
            let layer = FIRST_DISPLACEMENT + index;
            let blurred = saturate(2.0 * mip);
            if blurred > 0.0 {
                moved += size * blurred * sample_stripes(stripes, layer, mip).xyz;
            }
            for (var stripe = 0u; stripe < 2u && blurred < 1.0 && stripes.weights[stripe] > 0.0; stripe++) {
                moved += size * (1.0 - blurred) * stripes.weights[stripe] * spline(select(stripes.places.xy, stripes.places.zw, stripe == 1u), layer);
            }
        }
    }
    return moved;
}

struct WaveSlopes {
    slope: vec2f,
    // The variance of the slopes that are too fine for the pixel.
    lost: f32,
    // In metres.
    height: f32,
    // How much the swell squeezes the surface together, now and at four moments before. To the first
    // order it is 1 less the Jacobian of the displacement.
    squeeze: f32,
    past_squeeze: vec4f,
    // The variance of that: all of it, and what is too fine for the pixel.
    squeeze_variance: vec2f,
}

// Adds one cascade of this `size`. `octaves` is the logarithm of the pixel's footprint.
fn add_cascade(sum: ptr<function, WaveSlopes>, index: u32, size: f32, rest: vec2f, octaves: f32, wants_past: bool) {
    let is_swell = index < SWELL_CASCADES;
    let mip = select(9.0, octaves + 2.0 * f32(index), index < water.cascade_count);
    let steepness = size * cascades[index].number;
    let variance = steepness * steepness * vec2f(1.0, smoothstep(-0.3, LAST_MIP + 0.6, mip));
    (*sum).lost += variance.y;
    (*sum).squeeze_variance += variance * f32(is_swell);
    // One that would hardly tilt the normal is not worth its samples.
    let share = size * saturate(LAST_MIP + 1.0 - mip) * saturate(500.0 * steepness - 1.0);
    if share > 0.0 {
        let stripes = stripes_at(cascades[index], rest);
        let own = share * sample_stripes(stripes, index, mip);
        (*sum).slope += own.xy;
        (*sum).height += own.w;
        // Ripples only fray a whitecap's edge.
        (*sum).squeeze += own.z * select(0.3, 1.0, is_swell);
        if wants_past {
            (*sum).past_squeeze += share * sample_stripes(stripes, FIRST_PAST + index, mip);
        }
    }
}

// `swell` and `ripples` are the sizes of the cascades.
fn wave_slopes(swell: vec3f, ripples: vec3f, rest: vec2f, footprint: f32, wants_past: bool) -> WaveSlopes {
    var sum = WaveSlopes();
    let octaves = log2(footprint / cascades[0].texel) - 0.3;
    add_cascade(&sum, 0u, swell.x, rest, octaves, wants_past);
    add_cascade(&sum, 1u, swell.y, rest, octaves, wants_past);
    add_cascade(&sum, 2u, swell.z, rest, octaves, wants_past);
    add_cascade(&sum, 3u, ripples.x, rest, octaves, false);
    add_cascade(&sum, 4u, ripples.y, rest, octaves, false);
    add_cascade(&sum, 5u, ripples.z, rest, octaves, false);
    // Where the water is squeezed, the same rise has a shorter run.
    sum.slope /= max(1.0 - 1.3 * sum.squeeze, 0.5);
    return sum;
}
