// Clustered point and spot lights. Each column and row of the picture and each slice of its depth
// has a bit for every light that touches it, so a cluster's lights are where three masks agree.

#import rainshadow::common::view::{clip_to_pixel, view}

const LIGHT_BINS: u32 = #{LIGHT_BINS}u;

struct PunctualLight {
    position: vec3f,
    inverse_range: f32,
    // Pre-exposed candelas.
    intensity: vec3f,
    // The cone's share is the cosine from its axis, times the scale, plus the offset.
    cone_scale: f32,
    axis: vec3f,
    cone_offset: f32,
}

struct LightMasks {
    // In each bin's mask.
    words: u32,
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

// Where a point's three masks start. There are two slices to each doubling of depth.
fn light_cluster(position: vec3f) -> vec3u {
    let across = clip_to_pixel(view.clip_from_relative * vec4f(position, 1.0)) / view.size * f32(LIGHT_BINS);
    let bins = clamp(vec3f(across, 2.0 * log2(max(dot(position, view.forward), 1.0))), vec3f(0.0), vec3f(f32(LIGHT_BINS - 1u)));
    return (vec3u(bins) + vec3u(0u, 1u, 2u) * LIGHT_BINS) * light_masks.words;
}

fn cluster_mask(cell: vec3u, word: u32) -> u32 {
    return light_masks.masks[cell.x + word] & light_masks.masks[cell.y + word] & light_masks.masks[cell.z + word];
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
    return IncidentLight(punctual.intensity * share * share / squared, towards);
}
