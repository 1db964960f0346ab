// Sampling the cascaded shadow maps (CSM) of the sun, the moon or lightning, with percentage-closer
// filtering (PCF; Reeves et al. 1987).

#import rainshadow::common::view::{is_temporal, view}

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
    // Texels along the side of a map.
    side: f32,
}

@group(3) @binding(0) var<uniform> shadows: Shadows;
@group(3) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(2) var shadow_sampler: sampler_comparison;

fn shadow_map_position(index: u32, position: vec3f, normal: vec3f) -> vec3f {
    // Lifting the point off the surface by the filter's reach stops a slope shadowing itself.
    const LIFT_TEXELS = 1.5;
    let cascade = shadows.cascades[index];
    let place = (cascade.map_from_relative * vec4f(position + normal * cascade.texel * LIFT_TEXELS, 1.0)).xyz;
    // The sea goes on past the map's far plane.
    return vec3f(place.xy, max(place.z, 0.0));
}

// PCF with a 3×3 tent filter from four bilinear comparisons (Castaño 2013).
fn pcf_tent(index: u32, place: vec3f) -> f32 {
    let size = shadows.side;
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

// Two comparisons either side of the place. Over all values of `noise` they blur as the tent does.
fn pcf_stochastic(index: u32, place: vec3f, noise: f32) -> f32 {
    const RADIUS_TEXELS = 0.7;
    let offset = normalize(vec2f(2.0 * noise - 1.0, 1.0 - abs(2.0 * noise - 1.0))) * RADIUS_TEXELS / shadows.side;
    return 0.5 * (textureSampleCompareLevel(shadow_maps, shadow_sampler, place.xy + offset, index, place.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, place.xy - offset, index, place.z));
}

// The share of the air before a point that is in the light, from a few places in the widest map.
fn volumetric_shadow(position: vec3f, noise: f32) -> f32 {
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

// The share of a view depth that a cascade has not yet handed to the next.
fn cascade_weight(index: u32, depth: f32) -> f32 {
    return saturate((1.0 - depth / shadows.cascades[index].end) / BLEND_SHARE);
}

// 1 in the light and 0 in shadow, for a point relative to the camera. If frames are averaged,
// `noise` picks one cascade where two overlap.
fn shadow_visibility(position: vec3f, normal: vec3f, noise: f32) -> f32 {
    let depth = dot(position, view.forward);
    let least_share = select(0.0, fract(7.0 * noise), is_temporal());
    var index = shadows.first;
    while index < shadows.count && cascade_weight(index, depth) <= least_share {
        index++;
    }
    if index == shadows.count {
        return 1.0;
    }
    if is_temporal() {
        return pcf_stochastic(index, shadow_map_position(index, position, normal), noise);
    }
    var light = 0.0;
    var unclaimed = 1.0;
    while index < shadows.count && unclaimed > 0.0 {
        let share = unclaimed * cascade_weight(index, depth);
        light += share * pcf_tent(index, shadow_map_position(index, position, normal));
        unclaimed -= share;
        index++;
    }
    return light + unclaimed;
}
