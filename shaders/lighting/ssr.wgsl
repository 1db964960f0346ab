// Screen-space reflections (SSR). Where a smooth surface's mirrored ray meets something in the
// picture, that replaces the sky which lighting gave it.

#import rainshadow::atmosphere::aerial_perspective::{fog_optical_depth, haze_along}
#import rainshadow::common::math::{clamp_to_half, fullscreen_position}
#import rainshadow::common::view::{linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{gbuffer_material, load_depth, load_surface}
#import rainshadow::lighting::ambient::sky_specular
#import rainshadow::lighting::brdf::{clamped_n_dot_v, specular_albedo}
#import rainshadow::lighting::indirect::{specular_indirect, upsample_indirect}
#import rainshadow::lighting::screen_trace::trace_screen_ray

const ROUGHEST: f32 = 0.28;

@group(3) @binding(0) var lit: texture_2d<f32>;
@group(3) @binding(1) var indirect_light: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let own = textureLoad(lit, vec2u(pixel.xy), 0);
    let roughness = textureLoad(gbuffer_material, vec2u(pixel.xy), 0).x;
    if roughness >= ROUGHEST {
        return own;
    }
    let depth = load_depth(pixel.xy);
    if depth == 0.0 {
        return own;
    }
    let surface = load_surface(pixel.xy);
    let position = relative_position(pixel.xy, linear_depth(depth));
    let direction = view_direction(pixel.xy);
    let hit = trace_screen_ray(pixel.xy, position, reflect(direction, surface.normal));
    let share = hit.z * (1.0 - smoothstep(0.5 * ROUGHEST, ROUGHEST, roughness));
    if share == 0.0 {
        return own;
    }
    let indirect = specular_indirect(upsample_indirect(indirect_light, pixel.xy, linear_depth(depth)), roughness);
    let change = textureLoad(lit, vec2u(hit.xy), 0).rgb - indirect * sky_specular(surface, direction, fog_optical_depth(view.altitude + position.y));
    let weight = share * specular_albedo(surface, clamped_n_dot_v(surface, direction)) * haze_along(direction, position).a;
    return vec4f(clamp_to_half(own.rgb + change * weight), own.a);
}
