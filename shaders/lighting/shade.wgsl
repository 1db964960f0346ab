// The light that a surface sends to the camera, from the sun and the sky and through the air.

#import rainshadow::atmosphere::sky::{sky, sky_light, skylight, sunless_sky, sunlight, through_air}
#import rainshadow::common::math::PI
#import rainshadow::common::view::view
#import rainshadow::gbuffer::surface::Surface
#import rainshadow::lighting::brdf::{diffuse_albedo, reflect_direct, specular_albedo}
#import rainshadow::lighting::shadows::sun_visibility

// Below this, a surface mirrors the sky itself and not only its blur.
const SHARP_REFLECTION_ROUGHNESS: f32 = 0.5;

// From kcd/m² to the HDR target.
fn expose(radiance: vec3f) -> vec3f {
    const LARGEST_HALF_FLOAT = 65000.0;
    return min(radiance * sky_light.exposure, vec3f(LARGEST_HALF_FLOAT));
}

// Metres of air before a point. An orthographic picture is a map, and how far off its camera stands
// means nothing.
fn air_before(position: vec3f) -> f32 {
    return select(length(position), 0.0, view.is_orthographic != 0u);
}

// The pre-exposed colour, and in alpha the sun's visibility. `direction` is from the camera.
fn shade(surface: Surface, position: vec3f, direction: vec3f) -> vec4f {
    // A bump can face away from the eye and still be seen.
    let n_dot_v = clamp(dot(surface.normal, -direction), 0.05, 1.0);
    let mirrored = mix(reflect(direction, surface.normal), surface.normal, surface.roughness * surface.roughness);
    let towards = normalize(mirrored + surface.normal * 1e-3);
    var reflected = skylight(towards) / PI;
    if surface.roughness < SHARP_REFLECTION_ROUGHNESS {
        reflected = mix(sunless_sky(towards), reflected, smoothstep(0.0, SHARP_REFLECTION_ROUGHNESS, surface.roughness));
    }
    var radiance = diffuse_albedo(surface, n_dot_v) * skylight(surface.normal) / PI + specular_albedo(surface, n_dot_v) * reflected;

    let sun = sunlight(view.altitude + position.y);
    var visibility = 0.0;
    if dot(surface.normal, sky.sun) > 0.0 && sun.r > 0.0 {
        visibility = sun_visibility(position, surface.normal, dot(position, view.forward));
        radiance += visibility * sun * reflect_direct(surface, -direction, n_dot_v, sky.sun);
    }
    return vec4f(expose(through_air(radiance, direction, air_before(position))), visibility);
}
