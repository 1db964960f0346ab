// What the water pass leaves in each pixel, so that blended objects can be seen through the water.

// Light is pre-exposed.
struct WaterLayer {
    // Of the surface, as the depth buffer has it. It is 0 where there is none.
    depth: f32,
    // From above: the surface's own light, which is its reflection, its foam and the haze before it.
    surface: vec3f,
    // From below, in place of that: the metres of water over the camera. From above it is 0.
    overhead: f32,
    // The light that endless water would scatter to the camera.
    deep: vec3f,
    // Per metre.
    extinction: vec3f,
    // The share of the light from beyond the surface that crosses it.
    transmittance: f32,
}

// Ward's RGBE.
fn pack_light(light: vec3f) -> u32 {
    let exponent = ceil(log2(max(max(light.r, light.g), max(light.b, 1e-20))));
    return pack4x8unorm(vec4f(light * exp2(-exponent), (exponent + 128.0) / 255.0));
}

fn unpack_light(bits: u32) -> vec3f {
    return unpack4x8unorm(bits).rgb * exp2(f32(bits >> 24u) - 128.0);
}

// The depth's sign bit says that the camera is under water.
fn pack_water_layer(layer: WaterLayer) -> vec4u {
    let is_submerged = layer.overhead > 0.0;
    return vec4u(
        bitcast<u32>(layer.depth) | (u32(is_submerged) << 31u),
        select(pack_light(layer.surface), bitcast<u32>(layer.overhead), is_submerged),
        pack_light(layer.deep),
        pack4x8unorm(vec4f(log2(layer.extinction) / 16.0 + 0.5, layer.transmittance)),
    );
}

fn unpack_water_layer(bits: vec4u) -> WaterLayer {
    let is_submerged = (bits.x >> 31u) != 0u;
    let last = unpack4x8unorm(bits.w);
    return WaterLayer(
        bitcast<f32>(bits.x & 0x7FFFFFFFu),
        select(unpack_light(bits.y), vec3f(0.0), is_submerged),
        select(0.0, bitcast<f32>(bits.y), is_submerged),
        unpack_light(bits.z),
        exp2(16.0 * (last.rgb - 0.5)),
        last.a,
    );
}

// From above, the share of its light that a thing `below` metres down keeps. Light goes down to it
// and comes back, and refraction keeps its way up steep.
fn water_transmittance(extinction: vec3f, below: f32, steepness: f32) -> vec3f {
    return exp(-extinction * below * (1.2 + inverseSqrt(0.43 + 0.57 * steepness * steepness)));
}

// From below, what shows of `light` at `position`.
fn seen_submerged(layer: WaterLayer, light: vec3f, position: vec3f) -> vec3f {
    let lit = light * exp(-layer.extinction * max(layer.overhead - position.y, 0.0));
    return mix(layer.deep, lit, exp(-layer.extinction * length(position)));
}
