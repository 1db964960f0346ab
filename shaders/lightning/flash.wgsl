// What a flash adds to the picture: a third far light with its own shadows, and a glow in cloud and fog.
// It is relative to the exposure, so that it shows by day and does not blind by night.

#import rainshadow::atmosphere::haze::{fog_before_sky, fog_between, haze_before}
#import rainshadow::atmosphere::sky::{sky, sky_light, sky_sampler}
#import rainshadow::clouds::composite::cloud_before
#import rainshadow::common::math::{PI, fullscreen_position, luminance, phase}
#import rainshadow::common::noise::pixel_noise
#import rainshadow::common::view::{linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{load_depth, load_surface}
#import rainshadow::lighting::brdf::{diffuse_albedo, facing, reflect_direct}
#import rainshadow::lighting::shade::cloud_picture
#import rainshadow::lighting::shadows::light_visibility

const COLOUR: vec3f = vec3f(0.86, 0.9, 1.15);
// In metres, over which the glow halves.
const GLOW_REACH: f32 = 900.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

fn cloud_glow(pixel: vec2f, direction: vec3f, cloud: vec4f) -> f32 {
    let metres = 1000.0 * textureSampleLevel(cloud_picture, sky_sampler, pixel / view.size, 1, 0.0).w;
    let apart = distance(direction * metres, sky.flash.origin) / GLOW_REACH;
    // Where daylight gets through the cloud, so does the flash.
    let thinness = min(luminance(cloud.rgb) / max(luminance(sky_light.irradiance[2].rgb) / PI, 1e-12), 2.0);
    return sky.flash.glow * thinness * thinness * sqrt(fog_between(direction, metres).a) / (1.0 + apart * apart);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = view_direction(pixel.xy);
    let depth = load_depth(pixel.xy);
    let position = relative_position(pixel.xy, linear_depth(max(depth, 1e-9)));
    let cloud = cloud_before(cloud_picture, pixel.xy, length(position));
    var light = vec3f(0.0);
    var clearness = fog_before_sky(direction).a;
    if depth > 0.0 {
        let surface = load_surface(pixel.xy);
        let n_dot_v = facing(surface, direction);
        let direct = light_visibility(position, surface.normal, pixel_noise(pixel.xy, view.noise_frame)) * reflect_direct(surface, -direction, n_dot_v, sky.flash.towards);
        let from_clouds = 0.12 * (0.5 + 0.5 * surface.normal.y) * diffuse_albedo(surface, n_dot_v) / PI;
        clearness = haze_before(direction, position).a;
        light = sky.flash.light * (direct + from_clouds) * clearness * cloud.a;
    }
    light += (1.0 - clearness) * 0.02 * sky.flash.glow * (0.1 + phase(dot(direction, normalize(sky.flash.origin)), 0.7));
    if cloud.a < 1.0 {
        light += cloud_glow(pixel.xy, direction, cloud);
    }
    return vec4f(min(COLOUR * light / sky_light.adaptation, vec3f(5000.0)), 0.0);
}
