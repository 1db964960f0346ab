// Lights the G-buffer, and fills the rest with sky.

#import rainshadow::atmosphere::sky::sky_radiance
#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::view::{linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{load_depth, load_surface}
#import rainshadow::lighting::shade::{expose, shade}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// Whether a ray that met nothing ends beneath the terrain, and so went through a hole.
fn looks_underground(pixel: vec2f, direction: vec3f) -> bool {
    let origin = relative_position(pixel, 0.0);
    let distance = (view.underworld_floor - origin.y) / min(direction.y, -1e-9);
    let place = origin.xz + direction.xz * distance;
    return distance > 0.0 && all(place > view.underworld.xy) && all(place < view.underworld.zw);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = view_direction(pixel.xy);
    let depth = load_depth(pixel.xy);
    if depth == 0.0 {
        return vec4f(expose(sky_radiance(direction)) * f32(!looks_underground(pixel.xy, direction)), 1.0);
    }
    return shade(load_surface(pixel.xy), relative_position(pixel.xy, linear_depth(depth)), direction);
}
