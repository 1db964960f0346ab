// The light that a surface sends to the camera: from the sun or moon, the sky and punctual lights,
// through the haze. Deferred and forward passes share it.

#import rainshadow::atmosphere::aerial_perspective::{fog_optical_depth, haze_along}
#import rainshadow::atmosphere::sky::{cloud_shadow_at, key_light, sky, sky_light}
#import rainshadow::common::math::luminance
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{clip_to_pixel, view}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, Surface}
#import rainshadow::lighting::ambient::{ambient_radiance, sky_specular}
#import rainshadow::lighting::brdf::{LEAF_TRANSMITS, clamped_n_dot_v, diffuse_albedo, leaf_scattering_depth, leaf_transmission, reflect_direct, specular_albedo}
#import rainshadow::lighting::indirect::specular_indirect
#import rainshadow::lighting::punctual::{cluster_mask, incident_light, light_cluster, light_mask_words, local_adaptation}
#import rainshadow::lighting::shadows::{shadow_visibility, volumetric_shadow}

// At half size: how much of the sky is hidden, and the view depth.
@group(3) @binding(3) var occlusion: texture_2d<f32>;
@group(3) @binding(4) var cloud_target: texture_2d_array<f32>;

// Haze glows towards the light, and is reddened by a low one. But not in the shadow of a mountain, where only the sky lights it.
fn shadowed_haze(direction: vec3f, position: vec3f, noise: f32) -> vec4f {
    let haze = haze_along(direction, position);
    let matters = saturate(max(2.0 * dot(direction, sky.key) - 0.4, 2.0 - 8.0 * sky.key.y)) * saturate((1.0 - haze.a) * 200.0 - 1.0);
    if matters == 0.0 {
        return haze;
    }
    let shaded = min(haze.rgb, 1.2 * ambient_radiance(vec3f(0.0, 1.0, 0.0), 0.0) * (1.0 - haze.a));
    return vec4f(mix(haze.rgb, shaded, matters * (1.0 - volumetric_shadow(position, noise))), haze.a);
}

// The colour, and in alpha the sun's visibility. `direction` is from the camera, and `ambient_visibility` is
// the share of the sky that the surface sees.
fn shade(surface: Surface, position: vec3f, direction: vec3f, ambient_visibility: f32) -> vec4f {
    let noise = interleaved_gradient_noise(clip_to_pixel(view.clip_from_relative * vec4f(position, 1.0)), view.noise_frame);
    return shade_occluded(surface, position, direction, ambient_visibility, vec3f(1.0), 1.0, noise);
}

// The same, where what is close by leaves only the share `contact_visibility` of the sun or the moon,
// and the probes find `indirect` times the light of the open sky.
fn shade_occluded(surface: Surface, position: vec3f, direction: vec3f, ambient_visibility: f32, indirect: vec3f, contact_visibility: f32, noise: f32) -> vec4f {
    let n_dot_v = clamped_n_dot_v(surface, direction);
    let altitude = view.altitude + position.y;
    let fog = fog_optical_depth(altitude);
    var radiance = indirect * ambient_visibility * diffuse_albedo(surface, n_dot_v) * ambient_radiance(surface.normal, fog)
        + specular_indirect(indirect, surface.roughness) * specular_albedo(surface, n_dot_v) * sky_specular(surface, direction, fog) * mix(1.0, ambient_visibility, saturate(2.0 * surface.roughness));

    let is_leaf = (surface.flags & FLAG_FOLIAGE) != 0u;
    if is_leaf {
        // Seen from below, a crown glows with the sky behind it.
        radiance += min(indirect, vec3f(1.0)) * sqrt(ambient_visibility) * surface.albedo * LEAF_TRANSMITS * saturate(0.2 + 0.7 * direction.y) * ambient_radiance(vec3f(0.0, 1.0, 0.0), fog);
    }

    var visibility = 0.0;
    if dot(surface.normal, sky.key) > 0.0 || is_leaf {
        let key = key_light(altitude);
        visibility = contact_visibility * cloud_shadow_at(position) * f32(key.r > 0.0);
        if visibility > 0.0 {
            let light = exp(-0.5 * fog / max(sky.key.y, 0.1)) * key;
            // A leaf is not shaded by its own card.
            let unshadowed = shadow_visibility(position + sky.key * select(0.0, 0.25, is_leaf), surface.normal, noise);
            var scattered = vec3f(0.0);
            if is_leaf {
                // Scattered light gets into a crown, and round what is close by.
                var reached = unshadowed;
                let depth = leaf_scattering_depth(surface);
                if depth > 0.5 {
                    reached = shadow_visibility(position + sky.key * depth * (0.6 + 0.8 * noise), surface.normal, noise);
                }
                scattered = leaf_transmission(surface, direction, sky.key) * reached * ambient_visibility * inverseSqrt(contact_visibility);
            }
            radiance += visibility * light * (unshadowed * reflect_direct(surface, -direction, n_dot_v, sky.key) + scattered);
            visibility *= unshadowed;
        }
    }

    if light_mask_words() > 0u {
        var illuminance = vec3f(0.0);
        var reflected = vec3f(0.0);
        let cell = light_cluster(position);
        for (var word = 0u; word < light_mask_words(); word++) {
            for (var bits = cluster_mask(cell, word); bits != 0u; bits &= bits - 1u) {
                let punctual = incident_light(word * 32u + firstTrailingBit(bits), position);
                illuminance += punctual.illuminance;
                reflected += punctual.illuminance * reflect_direct(surface, -direction, n_dot_v, punctual.towards);
            }
        }
        radiance += reflected * local_adaptation(luminance(illuminance) * sky_light.adaptation);
    }
    let haze = shadowed_haze(direction, position, noise);
    return vec4f(radiance * haze.a + haze.rgb, visibility * f32(all(sky.key == sky.air.sun)));
}
