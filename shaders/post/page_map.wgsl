// The page cache, or with TABLE the page table, over a target of any size.

#import rainshadow::common::math::{fullscreen_position, linear_to_srgb, srgb_to_linear}
#import rainshadow::virtual_texture::debug::{cache_colour, mip_hue, tile_at}
#import rainshadow::virtual_texture::sample::{NO_MIP, page_address, vt, vt_plane_a, vt_table}

// Entries across the picture of each mip.
const SHOWN: f32 = 24.0;

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let position = fullscreen_position(index);
    return Corner(position, position.xy * vec2f(0.5, -0.5) + 0.5);
}

fn table_colour(pixel: vec2f, picture: vec2f) -> vec3f {
    let tile = tile_at(pixel, picture, vec2f(1.0), f32(vt.top_mip + 1u));
    let mip = u32(max(tile.z, 0.0));
    let offset = floor((tile.xy - 0.5) * SHOWN);
    let entry = page_address(offset * f32(1u << mip), mip);
    let resident = textureLoad(vt_table, entry.in_window, mip, 0).x >> 16u;
    let is_on_terrain = all(entry.page == (vt.focus_page >> vec2u(mip)) + vec2i(offset));
    let is_shown = tile.z >= 0.0 && all(tile.xy > vec2f(1.0 / SHOWN)) && is_on_terrain && resident != NO_MIP;
    return mip_hue(f32(resident)) * select(0.3, 1.0, resident == mip) * f32(is_shown);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let picture = 1.0 / vec2f(dpdx(corner.uv.x), dpdy(corner.uv.y));
#ifdef TABLE
    let encoded = table_colour(corner.pixel.xy, picture);
#else
    let encoded = linear_to_srgb(cache_colour(vt_plane_a, corner.pixel.xy, picture));
#endif
#ifdef SRGB_TARGET
    return vec4f(srgb_to_linear(encoded), 1.0);
#else
    return vec4f(encoded, 1.0);
#endif
}
