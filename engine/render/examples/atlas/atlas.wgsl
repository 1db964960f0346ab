#import rainshadow::virtual_texture::sample::{vt_locate, vt_sample}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// Each instance is a card: its rectangle on screen, and its texture's rectangle in the atlas.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) card: vec4f, @location(1) region: vec4f) -> Varyings {
    let corner = vec2f(vec2u(index & 1u, index >> 1u));
    let place = (card.xy + corner * card.zw) * 2.0 - 1.0;
    return Varyings(vec4f(place.x, -place.y, 0.0, 1.0), region.xy + corner * region.zw);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vt_sample(vt_locate(in.uv, dpdx(in.uv), dpdy(in.uv)), 0u);
}
