// The 32 bits with which a pixel asks for pages. Zero asks for nothing. `plan.rs` unpacks them.
//
//   bits 0-6, 7-13   the page's column and row in its mip's window
//   bits 14-20       the level of detail, in quarters, counted from FINEST_LOD
//   bit 30           the pixel had the mip that it wanted
//   bit 31           set

// Magnification is reported down to here, so that a mip bias can spare the nearest ground.
const FINEST_LOD: f32 = -4.0;
const REQUEST_SHARP: u32 = 1u << 30u;

fn pack_request(in_window: vec2u, lod: f32, is_sharp: bool) -> u32 {
    let quarters = u32(i32(floor(lod * 4.0)) - i32(FINEST_LOD * 4.0));
    return in_window.x | (in_window.y << 7u) | (quarters << 14u) | select(0u, REQUEST_SHARP, is_sharp) | (1u << 31u);
}

fn request_lod(request: u32) -> f32 {
    return f32((request >> 14u) & 127u) / 4.0 + FINEST_LOD;
}

fn request_page(request: u32) -> vec2u {
    return vec2u(request, request >> 7u) & vec2u(127u);
}
