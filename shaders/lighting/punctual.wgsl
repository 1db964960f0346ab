// Clustered point and spot lights. Each column and row of the picture and each slice of its depth
// has a bit for every light that touches it, so a cluster's lights are where three masks agree.

#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::common::math::luminance
#import rainshadow::common::view::{clip_to_pixel, view}

const LIGHT_BINS: u32 = #{LIGHT_BINS}u;

struct PunctualLight {
    position: vec3f,
    inverse_range: f32,
    // Pre-exposed candelas. A window's are exposed.
    intensity: vec3f,
    // The cone's share is the cosine from its axis, times the scale, plus the offset.
    cone_scale: f32,
    axis: vec3f,
    cone_offset: f32,
    // Where its shadow cube was drawn from. With no strength it has none.
    shadow_eye: vec3f,
    shadow_strength: f32,
    shadow_cube: u32,
    // Above 0 for a window, which is taken for a disc.
    pane_radius_squared: f32,
}

struct LightMasks {
    // In each bin's mask.
    words: u32,
    // Whether the eye adapts to pools of light. If not, the picture holds true radiance.
    adapts: u32,
    // For each slice: the first word that has a bit set, and in the upper half the end of those.
    runs: array<u32, LIGHT_BINS>,
    // Columns, rows, then slices.
    masks: array<u32>,
}

@group(0) @binding(1) var<storage> lights: array<PunctualLight>;
@group(0) @binding(2) var<storage> light_masks: LightMasks;

struct IncidentLight {
    illuminance: vec3f,
    towards: vec3f,
}

fn light_mask_words() -> u32 {
    return light_masks.words;
}

struct LightCluster {
    // Where its three masks start.
    masks: vec3u,
    // The words in which they can agree.
    first: u32,
    end: u32,
}

// There are two slices to each doubling of depth.
fn light_cluster(position: vec3f) -> LightCluster {
    let across = clip_to_pixel(view.clip_from_relative * vec4f(position, 1.0)) / view.size * f32(LIGHT_BINS);
    let bins = vec3u(clamp(vec3f(across, 2.0 * log2(max(dot(position, view.forward), 1.0))), vec3f(0.0), vec3f(f32(LIGHT_BINS - 1u))));
    let run = light_masks.runs[bins.z];
    return LightCluster((bins + vec3u(0u, 1u, 2u) * LIGHT_BINS) * light_masks.words, run & 0xFFFFu, run >> 16u);
}

fn cluster_mask(cell: LightCluster, word: u32) -> u32 {
    return light_masks.masks[cell.masks.x + word] & light_masks.masks[cell.masks.y + word] & light_masks.masks[cell.masks.z + word];
}

// The inverse square law, eased to nothing at the light's range (Karis 2013).
fn incident_light(index: u32, position: vec3f) -> IncidentLight {
    const BULB_RADIUS = 0.05;
    let punctual = lights[index];
    let offset = punctual.position - position;
    let squared = max(dot(offset, offset), BULB_RADIUS * BULB_RADIUS);
    let towards = offset * inverseSqrt(squared);
    let reach = squared * punctual.inverse_range * punctual.inverse_range;
    let share = saturate(1.0 - reach * reach) * saturate(punctual.cone_offset - dot(towards, punctual.axis) * punctual.cone_scale);
    let exposure = select(1.0, sky_light.adaptation, punctual.pane_radius_squared > 0.0);
    return IncidentLight(punctual.intensity * (share * share / (exposure * (squared + punctual.pane_radius_squared))), towards);
}

// From all the lights, each on a surface that faces it.
fn punctual_illuminance(position: vec3f) -> f32 {
    var sum = vec3f(0.0);
    let cell = light_cluster(position);
    for (var word = cell.first; word < cell.end; word++) {
        for (var bits = cluster_mask(cell, word); bits != 0u; bits &= bits - 1u) {
            sum += incident_light(word * 32u + firstTrailingBit(bits), position).illuminance;
        }
    }
    return luminance(sum);
}

// Local adaptation. A bulb is a thousand times as bright as the night around it, which no one
// exposure can hold, but the eye stops down as it looks there. This is the factor on lamplight of
// an `exposed` illuminance. It knows nothing of the surface, so colour and texture keep their contrast.
fn local_adaptation(exposed: f32) -> f32 {
    // About what the exposure is set for.
    const KNEE = 3.0;
    // Past that, what shows rises as this power of the light.
    const POWER = 0.3;
    let excess = exposed / KNEE;
    return select(1.0, pow(1.0 + excess * excess, 0.5 * (POWER - 1.0)), light_masks.adapts != 0u);
}
