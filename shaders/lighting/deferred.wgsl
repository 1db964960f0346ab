// Lights the G-buffer, and fills the rest with sky.

#import rainshadow::atmosphere::sky::sky_radiance
#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::view::{linear_depth, relative_position, view_direction}
#import rainshadow::gbuffer::read::{load_depth, load_surface}
#import rainshadow::lighting::shade::{expose, shade}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = view_direction(pixel.xy);
    let depth = load_depth(pixel.xy);
    if depth == 0.0 {
        return vec4f(expose(sky_radiance(direction)), 1.0);
    }
    return shade(load_surface(pixel.xy), relative_position(pixel.xy, linear_depth(depth)), direction);
}
