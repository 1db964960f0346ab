// Exposes, grades and tone-maps the lit picture into the host's target.

#import rainshadow::atmosphere::sky::{sky, sky_light, sky_sampler}
#import rainshadow::common::math::{fullscreen_position, luminance}
#import rainshadow::common::noise::hash_cell
#import rainshadow::common::view::{linear_depth, relative_position, view}
#import rainshadow::gbuffer::read::load_depth
#import rainshadow::lighting::punctual::{light_mask_words, punctual_illuminance}
#import rainshadow::post::encode::colour
#import rainshadow::post::exposure::{BINS, Exposure, bin_of}
#import rainshadow::post::grade::{Grade, apply_grade, contrast_stops}
#import rainshadow::post::tone_map::{scotopic_shift, tone_map}

struct Present {
    grade: Grade,
    // The share of the light that the lens spreads.
    bloom: f32,
    // In steps of an 8-bit target.
    dither: f32,
    has_tone_map: u32,
    has_local_tone_map: u32,
}

@group(3) @binding(0) var<uniform> present: Present;
@group(3) @binding(1) var lit: texture_2d<f32>;
@group(3) @binding(2) var<uniform> exposure: Exposure;
@group(3) @binding(3) var bloom: texture_2d<f32>;
// What `local_tone_map.wgsl` has made.
@group(3) @binding(4) var local_stops: texture_2d_array<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// The light of lamps at a pixel, as a multiple of that of the sky and the moon.
fn lamplight(pixel: vec2f) -> f32 {
    // Under a sky this bright, the rods play no part.
    const DUSK_LUX = 200.0;
    let natural = luminance(sky_light.irradiance[2].rgb + sky_light.mean_key_light * max(sky.key.y, 0.0));
    if light_mask_words() == 0u || natural > DUSK_LUX * sky.exposure {
        return 0.0;
    }
    // The nearest surface around, as TAA has spread a lit edge over what lies behind it.
    var depth = load_depth(pixel);
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = vec2f(vec2u(corner % 2u, corner / 2u)) * 2.0 - 1.0;
        depth = max(depth, load_depth(clamp(pixel + offset, vec2f(0.0), view.size - 1.0)));
    }
    if depth == 0.0 {
        return 0.0;
    }
    return punctual_illuminance(relative_position(pixel, linear_depth(depth))) / max(natural, 1e-9);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = position.xy;
    // An upscaled picture is larger than the view's other targets.
    let size = vec2f(textureDimensions(lit));
    let uv = pixel / size;
    var light = textureLoad(lit, vec2u(pixel), 0).rgb;
    if present.bloom > 0.0 {
        light = mix(light, textureSampleLevel(bloom, sky_sampler, uv, 0.0).rgb, present.bloom);
    }
    if present.has_tone_map != 0u {
        let bin = bin_of(luminance(light) * sky_light.adaptation);
        var stops = 0.0;
        if present.has_local_tone_map != 0u {
            let layer = clamp(bin, 0.0, f32(BINS - 1u));
            let pair = textureSampleLevel(local_stops, sky_sampler, uv, u32(layer), 0.0);
            stops = mix(pair.x, pair.y, fract(layer));
        }
        let tone = bin + stops - exposure.key_bin;
        // In daylight, not even a dark room is dim enough for the rods.
        if sky_light.mood < 0.75 {
            light = scotopic_shift(light, sky.exposure, lamplight(pixel * (view.size / size)));
        }
        light *= exposure.gain * exp2(stops + contrast_stops(present.grade, tone));
        light = tone_map(apply_grade(present.grade, light, tone));
    } else {
        light *= exposure.gain;
    }
    let dither = hash_cell(vec2i(pixel), 0u);
    return colour(light, present.dither * (dither.x - dither.y));
}
