// Reading the G-buffer.

#import rainshadow::common::normals::unpack_octahedral
#import rainshadow::common::view::{linear_depth, previous_pixel, relative_position, view}
#import rainshadow::gbuffer::surface::{Surface, baked_visibility}

// Water binds the first alone.
@group(1) @binding(0) var gbuffer_depth: texture_depth_2d;
@group(1) @binding(1) var gbuffer_albedo: texture_2d<f32>;
@group(1) @binding(2) var gbuffer_normal: texture_2d<f32>;
@group(1) @binding(3) var gbuffer_material: texture_2d<f32>;
@group(1) @binding(4) var gbuffer_motion: texture_2d<f32>;

fn load_depth(pixel: vec2f) -> f32 {
    return textureLoad(gbuffer_depth, vec2u(pixel), 0);
}

// The share of the motion that is not the camera's.
fn load_own_motion(pixel: vec2f) -> vec2f {
    return textureLoad(gbuffer_motion, vec2u(pixel), 0).xy;
}

// Pixels right and down that the surface has moved since the last frame. The sky counts as far off.
fn load_motion(pixel: vec2f) -> vec2f {
    let position = relative_position(pixel, linear_depth(max(load_depth(pixel), 1e-9)));
    return pixel + view.jitter - previous_pixel(position) + load_own_motion(pixel);
}

fn load_surface(pixel: vec2f) -> Surface {
    let albedo = textureLoad(gbuffer_albedo, vec2u(pixel), 0).rgb;
    let normal = unpack_octahedral(textureLoad(gbuffer_normal, vec2u(pixel), 0).xy);
    let material = textureLoad(gbuffer_material, vec2u(pixel), 0);
    return Surface(albedo, material.x, normal, material.y, material.z, u32(material.w * 255.0 + 0.5));
}

fn load_baked_visibility(pixel: vec2f) -> f32 {
    return baked_visibility(textureLoad(gbuffer_material, vec2u(pixel), 0).z, textureLoad(gbuffer_normal, vec2u(pixel), 0).w > 0.5);
}

// How wet the surface is, and how open to the rain. Both are 0 unless the rain pass has run.
fn load_rain(pixel: vec2f) -> vec2f {
    return vec2f(textureLoad(gbuffer_albedo, vec2u(pixel), 0).a, textureLoad(gbuffer_normal, vec2u(pixel), 0).z);
}
