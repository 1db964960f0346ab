// What a camera under water sees: everything fades into the water's own colour.

#import rainshadow::atmosphere::sky::{sky, sky_irradiance, sky_light}
#import rainshadow::common::math::{PI, fullscreen_position}
#import rainshadow::common::view::{linear_depth, relative_position, view_direction}
#import rainshadow::gbuffer::read::load_depth
#import rainshadow::water::bodies::{bodies, scene_colour, water}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let body = bodies[water.around_camera];
    let position = relative_position(pixel.xy, linear_depth(max(load_depth(pixel.xy), 1e-9)));
    let seen = textureLoad(scene_colour, vec2u(pixel.xy), 0);
    let daylight = sky_irradiance(vec3f(0.0, 1.0, 0.0)) + sky_light.mean_key_light * max(sky.key.y, 0.0);
    // It is brighter towards the surface, and darker the deeper the camera is.
    let glow = body.colour * daylight / PI * exp(1.2 * view_direction(pixel.xy).y + 0.6 - 0.5 * body.extinction * water.overhead);
    let through = exp(-body.extinction * length(position));
    let lit = seen.rgb * exp(-body.extinction * max(water.overhead - position.y, 0.0));
    return vec4f(mix(glow, lit, through), seen.a);
}
