// Image-based lighting from the sky: diffuse from the ambient cube, and specular from the dome.
// `fog` is the optical depth of the fog above the surface.

#import rainshadow::atmosphere::sky::{dome_radiance, sky_irradiance, sky_light}
#import rainshadow::common::math::PI
#import rainshadow::gbuffer::surface::Surface

// The mean radiance over the half of the sky that `normal` faces.
fn ambient_radiance(normal: vec3f, fog: f32) -> vec3f {
    return mix(sky_light.fog * (0.8 + 0.25 * normal.y), sky_irradiance(normal) / PI, exp(-fog));
}

fn sky_specular(surface: Surface, direction: vec3f, fog: f32) -> vec3f {
    // Below this, a surface mirrors the sky itself and not only its blur.
    const SHARP_ROUGHNESS = 0.5;
    let mirrored = mix(reflect(direction, surface.normal), surface.normal, surface.roughness * surface.roughness);
    let towards = normalize(mirrored + surface.normal * 1e-3);
    let blurred = ambient_radiance(towards, fog);
    if surface.roughness >= SHARP_ROUGHNESS {
        return blurred;
    }
    let sharp = mix(sky_light.fog, dome_radiance(towards), exp(-fog / max(towards.y, 0.05)));
    return mix(blurred, sharp, (1.0 - smoothstep(0.0, SHARP_ROUGHNESS, surface.roughness)) * saturate(1.0 + 8.0 * towards.y));
}
