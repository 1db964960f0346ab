// Parallax on the near ground: iterative parallax mapping (Premecz 2006) over the relief in its pages.

#import rainshadow::common::view::view
#import rainshadow::terrain_material::bindings::ground
#import rainshadow::virtual_texture::sample::{NO_MIP, PAGE_SIDE, virtual_to_physical, vt, vt_plane_c, vt_sampler, wanted_lod}

const STEPS: i32 = 2;
// The metres from the camera over which it fades out.
const FADE: vec2f = vec2f(4.0, 8.0);

// The point of the mesh's plane whose texel a ray through `relative` meets. `dx` and `dy` span the pixel there.
fn parallax_position(relative: vec3f, dx: vec3f, dy: vec3f) -> vec3f {
    let depth = view.parallax_depth * (1.0 - smoothstep(FADE.x, FADE.y, length(relative)));
    if depth == 0.0 {
        return relative;
    }
    let normal = normalize(cross(dy, dx) + vec3f(0.0, 1e-20, 0.0));
    let to_eye = -normalize(relative);
    let rise = dot(to_eye, normal);
    // The way across for a relief of 1. It is limited at grazing angles, where two steps would tear the ground.
    let slide = (to_eye - normal * rise) * depth / (0.35 + 0.65 * abs(rise));
    let to_pages = ground.texels_per_metre / (PAGE_SIDE - 2.0 * vt.border);
    // Grain that is finer than the slide would only scramble the texture, so a blurred mip is read.
    let blurred = log2(0.3 * depth * ground.texels_per_metre);
    let lod = wanted_lod(relative.xz * to_pages, dx.xz * ground.texels_per_metre, dy.xz * ground.texels_per_metre);
    let mip = min(u32(max(max(lod + vt.mip_bias, blurred), 0.0)), vt.top_mip);
    var height = 0.0;
    for (var step = 0; step < STEPS; step++) {
        let tap = virtual_to_physical((relative.xz + slide.xz * height) * to_pages, mip, vec2f(0.0), 1.0);
        let relief = textureSampleLevel(vt_plane_c, vt_sampler, tap.uv, tap.layer, 0.0).x;
        height = select(mix(height, relief - 0.5, 0.7), 0.0, tap.mip == NO_MIP);
    }
    return relative + slide * height;
}
