// Writes one of the views of data to the host's target.
//
//   OUTPUT_*    which of them
//   RAW_TARGET  as in `encode.wgsl`

#import rainshadow::atmosphere::sky::sky
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::view::{linear_depth, relative_position, view}
#import rainshadow::gbuffer::read::{load_depth, load_motion, load_rain, load_surface}
#import rainshadow::gbuffer::surface::FLAG_TERRAIN
#import rainshadow::post::cells::{CellGrid, cell_colour}
#import rainshadow::post::encode::{colour, data}
#import rainshadow::virtual_texture::debug::{cache_colour, mip_hue}
#import rainshadow::virtual_texture::request::{REQUEST_SHARP, request_lod, request_page}

struct DataView {
    // The heights that black and white stand for.
    height_range: vec2f,
    // The depth that white stands for.
    far: f32,
    // WGSL has no way to write a NaN, so it is handed one.
    not_a_number: f32,
    cell_grid: CellGrid,
}

@group(3) @binding(0) var<uniform> data_view: DataView;
@group(3) @binding(1) var lit: texture_2d<f32>;
// The clouds; or for its own view the terrain's page cache: albedo, in slots of two pages or more a layer.
@group(3) @binding(2) var layers: texture_2d_array<f32>;
@group(3) @binding(3) var page_requests: texture_2d<u32>;
@group(3) @binding(4) var cell_states: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

fn measure(value: f32, range: vec2f, is_sky: bool) -> vec4f {
#ifdef RAW_TARGET
    return data(vec3f(select(value, data_view.not_a_number, is_sky)));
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

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = position.xy;
#ifdef OUTPUT_RADIANCE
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
    return measure(height, data_view.height_range, load_depth(pixel) == 0.0);
#else ifdef OUTPUT_DEPTH
    return measure(linear_depth(load_depth(pixel)), vec2f(0.0, data_view.far), load_depth(pixel) == 0.0);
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
    let state = cell_colour(data_view.cell_grid, cell_states, relative_position(pixel, linear_depth(max(load_depth(pixel), 1e-9))).xz);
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
