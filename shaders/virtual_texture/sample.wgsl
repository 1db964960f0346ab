// Sampling a virtual texture. Hosts import `VtLookup`, `vt_locate`, `vt_sample` and `vt_request`.
//
// Each mip has a window of pages around a focus, so the page table's size is fixed. An entry names
// the slot of the page or, if that is absent, of its nearest resident ancestor.

#import rainshadow::common::math::{anisotropic_taps, filter_width}
#import rainshadow::virtual_texture::request::{FINEST_LOD, pack_request}

const PAGE_SIDE: f32 = #{PAGE_SIDE}.0;
const WINDOW: i32 = #{WINDOW};
// A window moves in steps of this many pages, and so reaches at least WINDOW_REACH from the focus.
const WINDOW_STEP: i32 = #{WINDOW_STEP};
const WINDOW_REACH: i32 = (WINDOW - WINDOW_STEP) / 2;

struct VirtualTexture {
    // The focus, in pages of mip 0, split so that no precision is lost in a large texture.
    focus_page: vec2i,
    focus_fraction: vec2f,
    last_page: vec2i,
    // In texels of mip 0.
    size: vec2f,
    // The texture coordinates of one texel of the cache.
    cache_texel: vec2f,
    border: f32,
    anisotropy: f32,
    top_mip: u32,
    // The first mip that fits in its window whole.
    whole_mip: f32,
    // Above zero when the cache cannot hold all that the picture would like.
    mip_bias: f32,
}

@group(#{VT_GROUP}) @binding(0) var<uniform> vt: VirtualTexture;
@group(#{VT_GROUP}) @binding(1) var vt_table: texture_2d_array<u32>;
@group(#{VT_GROUP}) @binding(2) var vt_sampler: sampler;
@group(#{VT_GROUP}) @binding(3) var vt_plane_a: texture_2d_array<f32>;
@group(#{VT_GROUP}) @binding(4) var vt_plane_b: texture_2d_array<f32>;
@group(#{VT_GROUP}) @binding(5) var vt_plane_c: texture_2d_array<f32>;
@group(#{VT_GROUP}) @binding(6) var vt_plane_d: texture_2d_array<f32>;

// A place in one mip.
struct PageAddress {
    page: vec2i,
    in_window: vec2u,
    // From 0 to 1 across the page, without its border.
    within: vec2f,
}

// A row of bilinear taps in the cache, centred on `uv`.
struct Taps {
    uv: vec2f,
    // From one tap to the next.
    stride: vec2f,
    count: f32,
    layer: u32,
    mip: u32,
}

// Where a pixel's texels are. One lookup serves every plane.
struct VtLookup {
    finer: Taps,
    coarser: Taps,
    weights: vec2f,
    request: u32,
}

// `pages` is the offset from the focus, in pages of mip 0.
fn page_address(pages: vec2f, mip: u32) -> PageAddress {
    let focus = vt.focus_page >> vec2u(mip);
    let last = vt.last_page >> vec2u(mip);
    let offset = (vec2f(vt.focus_page - (focus << vec2u(mip))) + vt.focus_fraction + pages) / f32(1u << mip);
    let page = clamp(focus + vec2i(floor(offset)), vec2i(0), last);
    let window = clamp((focus & vec2i(-WINDOW_STEP)) - WINDOW_REACH, vec2i(0), max(last + 1 - WINDOW, vec2i(0)));
    let in_window = vec2u(clamp(page - window, vec2i(0), vec2i(WINDOW - 1)));
    return PageAddress(page, in_window, saturate(offset - vec2f(page - focus)));
}

// The share of the way from one mip to the next over which they blend. Elsewhere one is sampled.
// Any narrower, and small decals would be seen to switch off.
const BLEND_BAND: f32 = 0.7;

// The mip when no page is resident, not even an ancestor.
const NO_MIP: u32 = 31u;

// `long_axis` and `short_side` are the pixel's footprint, in texels of mip 0.
fn virtual_to_physical(pages: vec2f, mip: u32, long_axis: vec2f, short_side: f32) -> Taps {
    let wanted = page_address(pages, mip);
    // From the low bits: column (4), row (4), layer (8), and the mip that is really there.
    let entry = textureLoad(vt_table, wanted.in_window, mip, 0).x;
    let resident = entry >> 16u;
    let ancestor_pages = 1u << (resident - mip);
    let within = (vec2f(vec2u(wanted.page) & vec2u(ancestor_pages - 1u)) + wanted.within) / f32(ancestor_pages);
    let slot = vec2f(vec2u(entry, entry >> 4u) & vec2u(15u));
    let texel = slot * PAGE_SIDE + vt.border + within * (PAGE_SIDE - 2.0 * vt.border);

    // Taps closer than a texel would add nothing, and none may leave the border.
    let scale = 1.0 / f32(1u << resident);
    let long_side = length(long_axis) * scale;
    let count = anisotropic_taps(long_side, max(short_side * scale, 1.0), vt.anisotropy);
    let span = long_axis * scale * min(2.0 * vt.border / max(long_side, 1.0), 1.0);
    return Taps(texel * vt.cache_texel, span / count * vt.cache_texel, count, (entry >> 8u) & 255u, resident);
}

// The level of detail that a pixel would like, whatever the cache can hold.
fn wanted_lod(pages: vec2f, dx: vec2f, dy: vec2f) -> f32 {
    // A long lens can want detail beyond a mip's window, and has to make do with the next.
    let reach = max(abs(pages.x), abs(pages.y)) * 2.0 / f32(WINDOW_REACH);
    let windowed = min(log2(max(reach, 1e-9)), select(vt.whole_mip, FINEST_LOD, vt.whole_mip == 0.0));
    return clamp(max(log2(max(filter_width(dx, dy, vt.anisotropy), 1e-9)), windowed), FINEST_LOD, f32(vt.top_mip));
}

const NO_DITHER: f32 = -1.0;

// Looks up the point `offset` from the focus, for a pixel whose sides are `dx` and `dy`, all in
// texels of mip 0.
//
// The cache has no mips of its own, so trilinear filtering blends two pages. Given a `dither` from
// 0 to 1 it picks one of them instead, which is half the work and the same on average.
fn vt_locate_dithered(offset: vec2f, dx: vec2f, dy: vec2f, dither: f32) -> VtLookup {
    let pages = offset / (PAGE_SIDE - 2.0 * vt.border);
    let wanted = wanted_lod(pages, dx, dy);
    let lod = clamp(wanted + vt.mip_bias, 0.0, f32(vt.top_mip));
    let mip = u32(lod);
    let next_mip = min(mip + 1u, vt.top_mip);
    let blend = saturate((fract(lod) - 0.5) / BLEND_BAND + 0.5);
    let long_axis = select(dy, dx, dot(dx, dx) > dot(dy, dy));
    let short_side = min(length(dx), length(dy));

    // The request ignores the bias, so that the bias never feeds back on itself.
    let wanted_mip = u32(max(wanted, 0.0));
    let in_window = page_address(pages, wanted_mip).in_window;
    let is_sharp = textureLoad(vt_table, in_window, wanted_mip, 0).x >> 16u <= mip;

    let first = virtual_to_physical(pages, select(mip, next_mip, dither >= 0.0 && dither < blend), long_axis, short_side);
    var lookup = VtLookup(first, first, vec2f(f32(first.mip != NO_MIP), 0.0), pack_request(in_window, wanted, is_sharp));
    if dither < 0.0 {
        lookup.coarser = virtual_to_physical(pages, next_mip, long_axis, short_side);
        if lookup.coarser.mip != first.mip && lookup.coarser.mip != NO_MIP {
            lookup.weights = vec2f(1.0 - blend, blend);
        }
    }
    return lookup;
}

// Stochastic texture filtering (Pharr et al. 2024): one tap, at a `random` place from 0 to 1 along the row.
fn one_tap_of(taps: Taps, random: f32) -> Taps {
    return Taps(taps.uv + taps.stride * (taps.count - 1.0) * (random - 0.5), vec2f(0.0), 1.0, taps.layer, taps.mip);
}

fn vt_locate_from_focus(offset: vec2f, dx: vec2f, dy: vec2f) -> VtLookup {
    return vt_locate_dithered(offset, dx, dy, NO_DITHER);
}

// Looks up `uv`, from (0, 0) to (1, 1) over the texture. Pass `dpdx(uv)` and `dpdy(uv)`.
fn vt_locate(uv: vec2f, dx: vec2f, dy: vec2f) -> VtLookup {
    let focus = (vec2f(vt.focus_page) + vt.focus_fraction) * (PAGE_SIDE - 2.0 * vt.border);
    return vt_locate_from_focus(uv * vt.size - focus, dx * vt.size, dy * vt.size);
}

fn sum_taps(plane: texture_2d_array<f32>, taps: Taps, weight: f32) -> vec4f {
    let first = taps.uv - taps.stride * 0.5 * (taps.count - 1.0);
    var sum = textureSampleLevel(plane, vt_sampler, first, taps.layer, 0.0);
    if taps.count > 1.0 {
        for (var tap = 1.0; tap < taps.count; tap += 1.0) {
            sum += textureSampleLevel(plane, vt_sampler, first + taps.stride * tap, taps.layer, 0.0);
        }
    }
    return select(vec4f(0.0), sum * (weight / taps.count), weight > 0.0);
}

fn sample_plane(plane: texture_2d_array<f32>, lookup: VtLookup) -> vec4f {
    var sum = sum_taps(plane, lookup.finer, lookup.weights.x);
    if lookup.weights.y > 0.0 {
        sum += sum_taps(plane, lookup.coarser, lookup.weights.y);
    }
    return sum;
}

// The filtered value of plane 0 to 3. It is zero where nothing is resident.
fn vt_sample(lookup: VtLookup, plane: u32) -> vec4f {
    switch plane {
        case 0u: { return sample_plane(vt_plane_a, lookup); }
        case 1u: { return sample_plane(vt_plane_b, lookup); }
        case 2u: { return sample_plane(vt_plane_c, lookup); }
        default: { return sample_plane(vt_plane_d, lookup); }
    }
}

// What to write to an R32Uint target, to ask for the pages that this lookup wanted.
fn vt_request(lookup: VtLookup) -> u32 {
    return lookup.request;
}
