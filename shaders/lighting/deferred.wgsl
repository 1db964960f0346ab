// Lights the G-buffer with the sun and the sky, and fills the rest with sky.

#import rainshadow::atmosphere::sky::{sky, sky_light, sky_radiance, skylight, sunlight, through_air}
#import rainshadow::common::math::{PI, fullscreen_position}
#import rainshadow::common::view::{linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{load_depth, load_surface}
#import rainshadow::lighting::brdf::{diffuse_albedo, reflect_direct, specular_albedo}
#import rainshadow::lighting::shadows::sun_visibility

const LARGEST_HALF_FLOAT = 65000.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// The pre-exposed colour, and in alpha the sun's visibility.
fn expose(radiance: vec3f, visibility: f32) -> vec4f {
    return vec4f(min(radiance * sky_light.exposure, vec3f(LARGEST_HALF_FLOAT)), visibility);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = view_direction(pixel.xy);
    let stored_depth = load_depth(pixel.xy);
    if stored_depth == 0.0 {
        return expose(sky_radiance(direction), 1.0);
    }
    let depth = linear_depth(stored_depth);
    let position = relative_position(pixel.xy, depth);
    let surface = load_surface(pixel.xy);
    // A bump can face away from the eye and still be seen.
    let n_dot_v = clamp(dot(surface.normal, -direction), 0.05, 1.0);

    let mirrored = mix(reflect(direction, surface.normal), surface.normal, surface.roughness * surface.roughness);
    var radiance = diffuse_albedo(surface, n_dot_v) * skylight(surface.normal) / PI
        + specular_albedo(surface, n_dot_v) * skylight(normalize(mirrored + surface.normal * 1e-3)) / PI;

    let sun = sunlight(view.altitude + position.y);
    var visibility = 0.0;
    if dot(surface.normal, sky.sun) > 0.0 && sun.r > 0.0 {
        visibility = sun_visibility(position, surface.normal, depth);
        radiance += visibility * sun * reflect_direct(surface, -direction, n_dot_v, sky.sun);
    }
    // An orthographic picture is a map. How far off its camera stands means nothing.
    let air = select(depth / dot(direction, view.forward), 0.0, view.is_orthographic != 0u);
    return expose(through_air(radiance, direction, air), visibility);
}
