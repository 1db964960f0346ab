// Writes the picture, or one of the data views, to the host's target.
//
//   OUTPUT_*     which of them
//   SRGB_TARGET  the target encodes to sRGB by itself
//   RAW_TARGET   the target holds floats, so values go in unscaled and linear

#import rainshadow::atmosphere::sky::{sky, sky_light, sky_sampler}
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::{fullscreen_position, linear_to_srgb, luminance, srgb_to_linear}
#import rainshadow::common::noise::hash_cell
#import rainshadow::common::view::{linear_depth, relative_position, view}
#import rainshadow::gbuffer::read::{load_depth, load_motion, load_rain, load_surface}
#import rainshadow::gbuffer::surface::FLAG_TERRAIN
#import rainshadow::lighting::punctual::{light_mask_words, punctual_illuminance}
#import rainshadow::post::cells::{CellGrid, cell_colour}
#import rainshadow::post::exposure::Exposure
#import rainshadow::post::tone_map::{scotopic_shift, tone_map}
#import rainshadow::virtual_texture::debug::{cache_colour, mip_hue}
#import rainshadow::virtual_texture::request::{REQUEST_SHARP, request_lod, request_page}

struct Present {
    // The heights that black and white stand for.
    height_range: vec2f,
    // The depth that white stands for.
    far: f32,
    // WGSL has no way to write a NaN, so it is handed one.
    not_a_number: f32,
    // The share of the light that the lens spreads.
    bloom: f32,
    // In steps of an 8-bit target.
    dither: f32,
    has_tone_map: u32,
    cell_grid: CellGrid,
}

@group(3) @binding(0) var<uniform> present: Present;
@group(3) @binding(1) var lit: texture_2d<f32>;
// The clouds; or for its own view the terrain's page cache: albedo, in slots of two pages or more a layer.
@group(3) @binding(2) var layers: texture_2d_array<f32>;
@group(3) @binding(3) var<uniform> exposure: Exposure;
@group(3) @binding(4) var bloom: texture_2d<f32>;
@group(3) @binding(5) var page_requests: texture_2d<u32>;
@group(3) @binding(6) var cell_states: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// Stores `value` in the target as it is.
fn data(value: vec3f) -> vec4f {
#ifdef SRGB_TARGET
    return vec4f(srgb_to_linear(value), 1.0);
#else
    return vec4f(value, 1.0);
#endif
}

// `dither` is in steps of an 8-bit target.
fn colour(linear: vec3f, dither: f32) -> vec4f {
#ifdef RAW_TARGET
    return vec4f(linear, 1.0);
#else ifdef SRGB_TARGET
    // The sRGB curve's slope is close to this, which spares encoding only to decode again.
    return vec4f(linear + dither / 255.0 * max(2.0 * sqrt(abs(linear)), vec3f(1.0 / 12.92)), 1.0);
#else
    return data(linear_to_srgb(linear) + dither / 255.0);
#endif
}

fn measure(value: f32, range: vec2f, is_sky: bool) -> vec4f {
#ifdef RAW_TARGET
    return data(vec3f(select(value, present.not_a_number, is_sky)));
#else
    return data(vec3f(select(saturate((value - range.x) / max(range.y - range.x, 1e-3)), 0.0, is_sky)));
#endif
}

// A hue for each mip, a chequer of pages, and darkness where the pixel fell to an ancestor.
fn mip_colour(request: u32) -> vec3f {
    let hue = mip_hue(floor(max(request_lod(request), 0.0)));
    let page = request_page(request);
    let chequer = 1.0 - 0.2 * f32((page.x ^ page.y) & 1u);
    return hue * chequer * select(0.35, 1.0, (request & REQUEST_SHARP) != 0u) * f32(request != 0u);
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
#ifdef OUTPUT_LIT
    let dither = hash_cell(vec2i(pixel), 0u);
    var light = textureLoad(lit, vec2u(pixel), 0).rgb;
    if present.bloom > 0.0 {
        light = mix(light, textureSampleLevel(bloom, sky_sampler, pixel / view.size, 0.0).rgb, present.bloom);
    }
    if present.has_tone_map != 0u {
        light = tone_map(scotopic_shift(light, sky.exposure, lamplight(pixel)) * exposure.gain);
    } else {
        light *= exposure.gain;
    }
    return colour(light, present.dither * (dither.x - dither.y));
#else ifdef OUTPUT_RADIANCE
    return data(textureLoad(lit, vec2u(pixel), 0).rgb / sky.exposure);
#else ifdef OUTPUT_CLOUD_OPACITY
    let metres = length(relative_position(pixel, linear_depth(max(load_depth(pixel), 1e-9))));
    return data(vec3f(1.0 - composite_clouds(layers, pixel, metres).a));
#else ifdef OUTPUT_WETNESS
    return data(load_rain(pixel).xxx);
#else ifdef OUTPUT_RAIN_EXPOSURE
    return data(load_rain(pixel).yyy);
#else ifdef OUTPUT_SHADOW
    return data(textureLoad(lit, vec2u(pixel), 0).aaa);
#else ifdef OUTPUT_ALBEDO
    return colour(load_surface(pixel).albedo, 0.0);
#else ifdef OUTPUT_ROUGHNESS
    return data(vec3f(load_surface(pixel).roughness));
#else ifdef OUTPUT_RELIEF
    return data(vec3f(load_surface(pixel).relief));
#else ifdef OUTPUT_FLAGS
    return data(vec3f(f32(load_surface(pixel).flags) / 255.0));
#else ifdef OUTPUT_NORMAL
    return data(select(load_surface(pixel).normal * 0.5 + 0.5, vec3f(0.0), load_depth(pixel) == 0.0));
#else ifdef OUTPUT_HEIGHT
    let height = view.altitude + relative_position(pixel, linear_depth(load_depth(pixel))).y;
    return measure(height, present.height_range, load_depth(pixel) == 0.0);
#else ifdef OUTPUT_DEPTH
    return measure(linear_depth(load_depth(pixel)), vec2f(0.0, present.far), load_depth(pixel) == 0.0);
#else ifdef OUTPUT_METALLIC
    return data(vec3f(load_surface(pixel).metallic));
#else ifdef OUTPUT_MOTION
#ifdef RAW_TARGET
    return data(vec3f(load_motion(pixel), 0.0));
#else
    return data(vec3f(load_motion(pixel) / 64.0 + 0.5, 0.5));
#endif
#else ifdef OUTPUT_VT_MIP
    return data(mip_colour(textureLoad(page_requests, vec2u(pixel), 0).x));
#else ifdef OUTPUT_CELLS
    let surface = load_surface(pixel);
    let state = cell_colour(present.cell_grid, cell_states, relative_position(pixel, linear_depth(max(load_depth(pixel), 1e-9))).xz);
    let relief = 0.65 + 0.35 * dot(surface.normal, vec3f(-0.6, 0.6, -0.5));
    // Objects are paler than the ground.
    let pallor = select(0.3, 0.0, (surface.flags & FLAG_TERRAIN) != 0u);
    return colour(mix(state, vec3f(1.0), pallor) * relief * f32(load_depth(pixel) > 0.0), 0.0);
#else ifdef OUTPUT_VT_CACHE
    return colour(cache_colour(layers, pixel, view.size), 0.0);
#else
    // The terrain paints its levels of detail into the albedo for this view.
    let surface = load_surface(pixel);
    return colour(surface.albedo * (0.6 + 0.4 * dot(surface.normal, vec3f(-0.6, 0.6, -0.5))), 0.0);
#endif
}
