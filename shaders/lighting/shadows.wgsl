// Reading the cascaded shadow maps of a far light: the sun, the moon or lightning.

const MAX_CASCADES: u32 = #{MAX_CASCADES}u;
// The last share of a cascade's depth, over which the next takes over.
const BLEND_SHARE: f32 = 0.2;

struct Cascade {
    // To texture coordinates and depth.
    map_from_relative: mat4x4f,
    // The view depth at which it ends, in metres.
    end: f32,
    // Metres a texel.
    texel: f32,
}

struct Shadows {
    cascades: array<Cascade, MAX_CASCADES>,
    // Cascades that end short of the nearest ground are not drawn.
    first: u32,
    count: u32,
}

@group(3) @binding(0) var<uniform> shadows: Shadows;
@group(3) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(2) var shadow_sampler: sampler_comparison;

// A 3×3 tent filter from four bilinear comparisons (Castaño 2013).
fn cascade_light(index: u32, position: vec3f, normal: vec3f) -> f32 {
    // Lifting the point off the surface by the filter's reach stops a slope shadowing itself.
    const LIFT_TEXELS = 1.5;
    let cascade = shadows.cascades[index];
    var place = (cascade.map_from_relative * vec4f(position + normal * cascade.texel * LIFT_TEXELS, 1.0)).xyz;
    // The sea goes on past the map's far plane.
    place.z = max(place.z, 0.0);
    let size = vec2f(textureDimensions(shadow_maps));
    let nearest = floor(place.xy * size + 0.5);
    let t = place.xy * size + 0.5 - nearest;
    let low_weight = 3.0 - 2.0 * t;
    let high_weight = 1.0 + 2.0 * t;
    let low = (nearest - 1.5 + (2.0 - t) / low_weight) / size;
    let high = (nearest + 0.5 + t / high_weight) / size;
    let lit = vec4f(
        textureSampleCompareLevel(shadow_maps, shadow_sampler, low, index, place.z),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, vec2f(high.x, low.y), index, place.z),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, vec2f(low.x, high.y), index, place.z),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, high, index, place.z),
    );
    let columns = vec2f(low_weight.x, high_weight.x);
    return dot(lit, vec4f(columns * low_weight.y, columns * high_weight.y)) / 16.0;
}

// The share of the air before a point that is in the light, from a few places in the widest map.
fn air_visibility(position: vec3f, noise: f32) -> f32 {
    const SAMPLES = 3.0;
    if shadows.count == 0u {
        return 1.0;
    }
    let last = shadows.count - 1u;
    var light = 0.0;
    for (var sample = noise; sample < SAMPLES; sample += 1.0) {
        let place = (shadows.cascades[last].map_from_relative * vec4f(position * sample / SAMPLES, 1.0)).xyz;
        light += textureSampleCompareLevel(shadow_maps, shadow_sampler, place.xy, last, max(place.z, 0.0));
    }
    return light / SAMPLES;
}

// 1 in the light and 0 in shadow, for a point relative to the camera at the view depth `depth`.
fn light_visibility(position: vec3f, normal: vec3f, depth: f32) -> f32 {
    var index = shadows.first;
    while index < shadows.count && depth >= shadows.cascades[index].end {
        index++;
    }
    var light = 0.0;
    var unclaimed = 1.0;
    while index < shadows.count && unclaimed > 0.0 {
        let share = unclaimed * saturate((1.0 - depth / shadows.cascades[index].end) / BLEND_SHARE);
        light += share * cascade_light(index, position, normal);
        unclaimed -= share;
        index++;
    }
    return light + unclaimed;
}
