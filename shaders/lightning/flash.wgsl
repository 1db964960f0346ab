// What a flash adds to the picture: a third far light with its own shadows, and a glow in cloud and fog.
// It is relative to the exposure, so that it shows by day and does not blind by night.

#import rainshadow::atmosphere::aerial_perspective::{FLASH_COLOUR, fog_flash, has_froxels, haze_along, height_fog, sky_fog}
#import rainshadow::atmosphere::sky::{sky, sky_light, sky_sampler}
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::{PI, fullscreen_position, luminance}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{load_depth, load_surface}
#import rainshadow::lighting::brdf::{clamped_n_dot_v, diffuse_albedo, reflect_direct}
#import rainshadow::lighting::indirect::upsample_indirect
#import rainshadow::lighting::shade::cloud_target
#import rainshadow::lighting::shadows::shadow_visibility

// In metres, over which the glow halves.
const GLOW_REACH: f32 = 900.0;
// A bolt and the cloud that it lights span tens of degrees, so nothing mirrors them as a point.
const LEAST_ROUGHNESS: f32 = 0.55;

// It follows the bindings of `lighting/shade.wgsl`.
@group(3) @binding(6) var indirect_light: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

fn cloud_glow(pixel: vec2f, direction: vec3f, cloud: vec4f) -> f32 {
    let metres = 1000.0 * textureSampleLevel(cloud_target, sky_sampler, pixel / view.size, 1, 0.0).w;
    let apart = distance(direction * metres, sky.flash.origin) / GLOW_REACH;
    // Where daylight gets through the cloud, so does the flash.
    let thinness = min(luminance(cloud.rgb) / max(luminance(sky_light.irradiance[2].rgb) / PI, 1e-12), 2.0);
    return sky.flash.glow * thinness * thinness * sqrt(height_fog(direction, metres).a) / (1.0 + apart * apart);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = view_direction(pixel.xy);
    let depth = load_depth(pixel.xy);
    let position = relative_position(pixel.xy, linear_depth(max(depth, 1e-9)));
    let cloud = composite_clouds(cloud_target, pixel.xy, length(position));
    var light = vec3f(0.0);
    var transmittance = sky_fog(direction).a;
    if depth > 0.0 {
        var surface = load_surface(pixel.xy);
        surface.roughness = max(surface.roughness, LEAST_ROUGHNESS);
        let n_dot_v = clamped_n_dot_v(surface, direction);
        let direct = shadow_visibility(position, surface.normal, interleaved_gradient_noise(pixel.xy, view.noise_frame)) * reflect_direct(surface, -direction, n_dot_v, sky.flash.towards);
        let open = min(luminance(upsample_indirect(indirect_light, pixel.xy, linear_depth(depth))), 1.0);
        let from_clouds = 0.12 * open * (0.5 + 0.5 * surface.normal.y) * diffuse_albedo(surface, n_dot_v) / PI;
        transmittance = haze_along(direction, position).a;
        light = sky.flash.light * (direct + from_clouds) * transmittance * cloud.a;
    }
    if cloud.a < 1.0 {
        light += cloud_glow(pixel.xy, direction, cloud);
    }
    // Froxels have taken the flash already.
    let of_fog = (1.0 - transmittance) * fog_flash(direction) * f32(!has_froxels());
    return vec4f(min(FLASH_COLOUR * light / sky_light.adaptation + of_fog, vec3f(5000.0)), 0.0);
}
