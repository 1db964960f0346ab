// What a camera under water sees: everything fades into the water's own colour.

#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::view::{linear_depth, relative_position, view_direction}
#import rainshadow::common::water_layer::{WaterLayer, pack_water_layer, seen_submerged}
#import rainshadow::gbuffer::read::load_depth
#import rainshadow::water::bodies::{WaterOutput, bodies, deep_radiance, scene_colour, snell_window, water}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> WaterOutput {
    let body = bodies[water.around_camera];
    let depth = max(load_depth(pixel.xy), 1e-9);
    let direction = view_direction(pixel.xy);
    let seen = textureLoad(scene_colour, vec2u(pixel.xy), 0);
    // It is brighter towards the surface, and darker the deeper the camera is.
    let glow = deep_radiance(body, 1.0) * exp(1.2 * direction.y + 0.6 - 0.5 * body.extinction * water.overhead);
    let layer = WaterLayer(depth, vec3f(0.0), water.overhead, glow, body.extinction, snell_window(direction, vec3f(0.0, 1.0, 0.0)));
    return WaterOutput(vec4f(seen_submerged(layer, seen.rgb, relative_position(pixel.xy, linear_depth(depth))), seen.a), pack_water_layer(layer));
}
