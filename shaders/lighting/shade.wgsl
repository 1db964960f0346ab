// The light that a surface sends to the camera: from the sun or moon, the sky and punctual lights,
// through the haze. Deferred and forward passes share it.

#import rainshadow::atmosphere::aerial_perspective::{fog_optical_depth, has_froxels, haze_along}
#import rainshadow::atmosphere::sky::{cloud_shadow_at, key_light, sky, sky_light}
#import rainshadow::common::math::luminance
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{clip_to_pixel, is_temporal, view}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, Surface}
#import rainshadow::lighting::ambient::{ambient_radiance, sky_specular}
#import rainshadow::lighting::brdf::{LEAF_TRANSMITS, clamped_n_dot_v, diffuse_albedo, leaf_scattering_depth, leaf_transmission, reflect_direct, specular_albedo}
#import rainshadow::lighting::indirect::specular_indirect
#import rainshadow::lighting::lamp_shadows::shadowed_light
#import rainshadow::lighting::punctual::{cluster_mask, light_cluster, light_mask_words, local_adaptation}
#import rainshadow::lighting::shadows::{shadow_sampler, shadow_visibility, volumetric_shadow}

// At half size: how much of the sky is hidden, the view depth, and the bend of the normal.
@group(3) @binding(3) var occlusion: texture_2d<f32>;
@group(3) @binding(4) var cloud_target: texture_2d_array<f32>;

// Haze glows towards the light, and is reddened by a low one. But not in the shadow of a mountain, where only the sky lights it.
// Froxels know that better.
fn shadowed_haze(direction: vec3f, position: vec3f, noise: f32) -> vec4f {
    let haze = haze_along(direction, position);
    let matters = saturate(max(2.0 * dot(direction, sky.key) - 0.4, 2.0 - 8.0 * sky.key.y)) * saturate((1.0 - haze.a) * 200.0 - 1.0);
    if matters == 0.0 || has_froxels() {
        return haze;
    }
    let shaded = min(haze.rgb, 1.2 * ambient_radiance(vec3f(0.0, 1.0, 0.0), 0.0) * (1.0 - haze.a));
    return vec4f(mix(haze.rgb, shaded, matters * (1.0 - volumetric_shadow(position, noise))), haze.a);
}

// What stands between a surface and its light, besides what the shadow maps hold.
struct Occlusion {
    // The share of the ambient light that creases leave, and the mean way from which it comes.
    ambient: f32,
    bent_normal: vec3f,
    // An occlusion map's part in that. It has its bounces in it already.
    baked: f32,
    // The probes' factor on the light of the open sky.
    indirect: vec3f,
    // The share of the sun or the moon that small things close by leave.
    contact: f32,
}

// Light bounces within a crease, the more so the paler that is (Jimenez et al. 2016).
fn multi_bounce(visibility: f32, albedo: vec3f) -> vec3f {
    let cubic = (visibility * (2.0404 * albedo - 0.3324) + 0.6417 - 4.7951 * albedo) * visibility + 2.7552 * albedo + 0.6903;
    return max(vec3f(visibility), cubic * visibility);
}

// The share of a reflection that lies within the cone of open directions around the bent normal.
fn specular_visibility(surface: Surface, direction: vec3f, around: Occlusion) -> f32 {
    let cone_cosine = sqrt(saturate(1.0 - around.ambient));
    let within = saturate(1.0 + 2.5 * (dot(reflect(direction, surface.normal), around.bent_normal) - cone_cosine) * cone_cosine);
    return mix(within, around.ambient, saturate(2.0 * surface.roughness));
}

// The colour, and in alpha the sun's visibility. `direction` is from the camera, and `ambient_visibility` is
// the share of the sky that the surface sees.
fn shade(surface: Surface, position: vec3f, direction: vec3f, ambient_visibility: f32) -> vec4f {
    let noise = interleaved_gradient_noise(clip_to_pixel(view.clip_from_relative * vec4f(position, 1.0)), view.noise_frame);
    return shade_occluded(surface, position, direction, Occlusion(ambient_visibility, surface.normal, ambient_visibility, vec3f(1.0), 1.0), noise);
}

fn shade_occluded(surface: Surface, position: vec3f, direction: vec3f, around: Occlusion, noise: f32) -> vec4f {
    let n_dot_v = clamped_n_dot_v(surface, direction);
    let altitude = view.altitude + position.y;
    let fog = fog_optical_depth(altitude);
    let indirect = around.indirect;
    let ambient = ambient_radiance(surface.normal, fog);
    var open = vec4f(1.0);
    if around.ambient < 0.995 {
        // The probes' colour holds for the true normal, so the bent one sets only the brightness.
        let bend = luminance(ambient_radiance(around.bent_normal, fog)) / max(luminance(ambient), 1e-20);
        open = vec4f(min(bend, 1.5) * min(multi_bounce(around.ambient, surface.albedo), vec3f(around.baked)), specular_visibility(surface, direction, around));
    }
    var radiance = indirect * open.rgb * diffuse_albedo(surface, n_dot_v) * ambient
        + specular_indirect(indirect, surface.roughness) * specular_albedo(surface, n_dot_v) * sky_specular(surface, direction, fog) * open.a;

    let is_leaf = (surface.flags & FLAG_FOLIAGE) != 0u;
    if is_leaf {
        // Seen from below, a crown glows with the sky behind it.
        radiance += min(indirect, vec3f(1.0)) * sqrt(around.ambient) * surface.albedo * LEAF_TRANSMITS * saturate(0.2 + 0.7 * direction.y) * ambient_radiance(vec3f(0.0, 1.0, 0.0), fog);
    }

    var visibility = 0.0;
    if dot(surface.normal, sky.key) > 0.0 || is_leaf {
        let key = key_light(altitude);
        visibility = around.contact * cloud_shadow_at(position) * f32(key.r > 0.0);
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
                scattered = leaf_transmission(surface, direction, sky.key) * reached * around.ambient * inverseSqrt(around.contact);
            }
            radiance += visibility * light * (unshadowed * reflect_direct(surface, -direction, n_dot_v, sky.key) + scattered);
            visibility *= unshadowed;
        }
    }

    if light_mask_words() > 0u {
        var illuminance = vec3f(0.0);
        var reflected = vec3f(0.0);
        let spread = select(vec2f(0.4), 1.2 * vec2f(2.0 * noise - 1.0, 1.0 - abs(2.0 * noise - 1.0)), is_temporal());
        let cell = light_cluster(position);
        for (var word = cell.first; word < cell.end; word++) {
            for (var bits = cluster_mask(cell, word); bits != 0u; bits &= bits - 1u) {
                let punctual = shadowed_light(shadow_sampler, word * 32u + firstTrailingBit(bits), position, surface.normal, spread);
                illuminance += punctual.illuminance;
                reflected += punctual.illuminance * reflect_direct(surface, -direction, n_dot_v, punctual.towards);
            }
        }
        radiance += reflected * local_adaptation(luminance(illuminance) * sky_light.adaptation);
    }
    let haze = shadowed_haze(direction, position, noise);
    return vec4f(radiance * haze.a + haze.rgb, visibility * f32(all(sky.key == sky.air.sun)));
}
