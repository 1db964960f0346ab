// Encoders for 4×4 blocks: BC1 for colour and BC4 for one channel. BC3 and BC5 are pairs of these.

const STEPS_565: vec3f = vec3f(31.0, 63.0, 31.0);

fn quantise(colour: vec3f) -> vec3f {
    return round(saturate(colour) * STEPS_565) / STEPS_565;
}

fn pack_colour(colour: vec3f) -> u32 {
    let steps = vec3u(round(colour * STEPS_565));
    return (steps.r << 11u) | (steps.g << 5u) | steps.b;
}

// Which of the four points from `start` to `end` is nearest, 0 to 3.
fn nearest_third(colour: vec3f, start: vec3f, end: vec3f) -> f32 {
    let line = end - start;
    return round(saturate(dot(colour - start, line) / max(dot(line, line), 1e-9)) * 3.0);
}

// Takes the ends from the block's principal axis, then refits them once by least squares.
// It assumes four colours whatever the order of the ends, as BC3 does.
fn encode_colour(texels: ptr<function, array<vec4f, 16>>) -> vec2u {
    var mean = vec3f(0.0);
    for (var i = 0u; i < 16u; i++) {
        mean += (*texels)[i].rgb / 16.0;
    }
    var covariance = mat3x3f();
    var axis = vec3f(1e-5);
    for (var i = 0u; i < 16u; i++) {
        let d = (*texels)[i].rgb - mean;
        covariance += mat3x3f(d * d.x, d * d.y, d * d.z);
        axis = select(axis, d, dot(d, d) > dot(axis, axis));
    }
    for (var iteration = 0u; iteration < 3u; iteration++) {
        axis = normalize(covariance * axis + axis * 1e-6);
    }
    var extent = vec2f(0.0);
    for (var i = 0u; i < 16u; i++) {
        let along = dot((*texels)[i].rgb - mean, axis);
        extent = vec2f(min(extent.x, along), max(extent.y, along));
    }
    var start = mean + axis * extent.x;
    var end = mean + axis * extent.y;

    var sum_t = 0.0;
    var sum_tt = 0.0;
    var sum_td = vec3f(0.0);
    for (var i = 0u; i < 16u; i++) {
        let t = nearest_third((*texels)[i].rgb, start, end) / 3.0;
        sum_t += t;
        sum_tt += t * t;
        sum_td += t * ((*texels)[i].rgb - mean);
    }
    let line = sum_td / max(sum_tt - sum_t * sum_t / 16.0, 1e-3);
    start = mean - line * sum_t / 16.0;
    end = start + line;
    if dot(line, line) < 1e-4 {
        // Ends either side of a plain colour reach it more closely than five bits can.
        start = quantise(mean);
        end = quantise(start + 3.0 * (mean - start));
    }
    start = quantise(start);
    end = quantise(end);

    var indices = 0u;
    for (var i = 0u; i < 16u; i++) {
        // Along the line, the codes run 0, 2, 3, 1.
        let third = u32(nearest_third((*texels)[i].rgb, start, end));
        indices |= ((0x78u >> (2u * third)) & 3u) << (2u * i);
    }
    return vec2u(pack_colour(start) | (pack_colour(end) << 16u), indices);
}

fn encode_channel(texels: ptr<function, array<vec4f, 16>>, channel: vec4f) -> vec2u {
    var low = 255.0;
    var high = 0.0;
    for (var i = 0u; i < 16u; i++) {
        let value = round(dot((*texels)[i], channel) * 255.0);
        low = min(low, value);
        high = max(high, value);
    }
    // Two runs of eight 3-bit codes.
    var codes = vec2u(0u);
    for (var i = 0u; i < 16u; i++) {
        let seventh = u32(round((high - round(dot((*texels)[i], channel) * 255.0)) * 7.0 / max(high - low, 1.0)));
        // From high to low, the codes run 0, 2, 3, 4, 5, 6, 7, 1.
        let code = ((0x17654320u >> (4u * seventh)) & 7u) << (3u * (i % 8u));
        codes |= select(vec2u(code, 0u), vec2u(0u, code), i >= 8u);
    }
    return vec2u(u32(high) | (u32(low) << 8u) | (codes.x << 16u), (codes.x >> 16u) | (codes.y << 8u));
}

// A block that overhangs the image repeats its edge.
fn load_block(source: texture_2d<f32>, block: vec2u, texels: ptr<function, array<vec4f, 16>>) {
    for (var i = 0u; i < 16u; i++) {
        (*texels)[i] = textureLoad(source, min(block * 4u + vec2u(i % 4u, i / 4u), textureDimensions(source) - 1u), 0);
    }
}

fn encode_bc3_block(source: texture_2d<f32>, block: vec2u) -> vec4u {
    var texels: array<vec4f, 16>;
    load_block(source, block, &texels);
    return vec4u(encode_channel(&texels, vec4f(0.0, 0.0, 0.0, 1.0)), encode_colour(&texels));
}

fn encode_bc4_block(source: texture_2d<f32>, block: vec2u) -> vec2u {
    var texels: array<vec4f, 16>;
    load_block(source, block, &texels);
    return encode_channel(&texels, vec4f(1.0, 0.0, 0.0, 0.0));
}

fn encode_bc5_block(source: texture_2d<f32>, block: vec2u) -> vec4u {
    var texels: array<vec4f, 16>;
    load_block(source, block, &texels);
    return vec4u(encode_channel(&texels, vec4f(1.0, 0.0, 0.0, 0.0)), encode_channel(&texels, vec4f(0.0, 1.0, 0.0, 0.0)));
}
