// Reading the G-buffer in a host's pass. Beyond the picture's edge, a pixel is the nearest within it.

#import rainshadow::common::view::{linear_depth, relative_position, view}
#import rainshadow::gbuffer::read::{load_depth, load_surface}
#import rainshadow::gbuffer::surface::SPECULAR_MASK
#import rainshadow::host::material::Material

fn within_picture(pixel: vec2f) -> vec2f {
    return clamp(pixel, vec2f(0.5), view.size - 0.5);
}

fn is_sky(pixel: vec2f) -> bool {
    return load_depth(within_picture(pixel)) == 0.0;
}

// Metres along the view axis. The sky counts as very far off.
fn depth_at(pixel: vec2f) -> f32 {
    return linear_depth(max(load_depth(within_picture(pixel)), 1e-9));
}

// In metres from the camera, along the world's axes.
fn position_at(pixel: vec2f) -> vec3f {
    return relative_position(within_picture(pixel), depth_at(pixel));
}

fn material_at(pixel: vec2f) -> Material {
    let surface = load_surface(within_picture(pixel));
    return Material(surface.albedo, surface.normal, surface.roughness, surface.metallic, surface.flags & ~SPECULAR_MASK);
}
