// Point and spot lights. Each column and row of the picture and each slice of its depth has a bit
// for every lamp that touches it, so the lamps near a point are where three masks agree.

#import rainshadow::common::view::{pixel_of, view}

const LAMP_BANDS: u32 = #{LAMP_BANDS}u;

struct Lamp {
    position: vec3f,
    inverse_range: f32,
    // Pre-exposed candelas.
    intensity: vec3f,
    // The cone's share is the cosine from its axis, times the scale, plus the offset.
    cone_scale: f32,
    axis: vec3f,
    cone_offset: f32,
}

struct LampMasks {
    // In each band's mask.
    words: u32,
    // Columns, rows, then slices.
    masks: array<u32>,
}

@group(0) @binding(1) var<storage> lamps: array<Lamp>;
@group(0) @binding(2) var<storage> lamp_masks: LampMasks;

struct LampLight {
    illuminance: vec3f,
    towards: vec3f,
}

fn lamp_words() -> u32 {
    return lamp_masks.words;
}

// Where a point's three masks start. There are two slices to each doubling of depth.
fn lamp_cell(position: vec3f) -> vec3u {
    let across = pixel_of(view.clip_from_relative * vec4f(position, 1.0)) / view.size * f32(LAMP_BANDS);
    let bands = clamp(vec3f(across, 2.0 * log2(max(dot(position, view.forward), 1.0))), vec3f(0.0), vec3f(f32(LAMP_BANDS - 1u)));
    return (vec3u(bands) + vec3u(0u, 1u, 2u) * LAMP_BANDS) * lamp_masks.words;
}

fn lamps_in(cell: vec3u, word: u32) -> u32 {
    return lamp_masks.masks[cell.x + word] & lamp_masks.masks[cell.y + word] & lamp_masks.masks[cell.z + word];
}

// The inverse square law, eased to nothing at the lamp's range (Karis 2013).
fn lamp_light(index: u32, position: vec3f) -> LampLight {
    const BULB_RADIUS = 0.05;
    let lamp = lamps[index];
    let offset = lamp.position - position;
    let squared = max(dot(offset, offset), BULB_RADIUS * BULB_RADIUS);
    let towards = offset * inverseSqrt(squared);
    let reach = squared * lamp.inverse_range * lamp.inverse_range;
    let share = saturate(1.0 - reach * reach) * saturate(lamp.cone_offset - dot(towards, lamp.axis) * lamp.cone_scale);
    return LampLight(lamp.intensity * share * share / squared, towards);
}
