// The light that a surface sends to the camera: from the sun or moon, the sky and lamps, through the haze.

#import rainshadow::atmosphere::haze::{fog_above, haze_before}
#import rainshadow::atmosphere::sky::{key_light, sky, through_clouds}
#import rainshadow::common::noise::pixel_noise
#import rainshadow::common::view::{pixel_of, view}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, Surface}
#import rainshadow::lighting::ambient::{ambient_radiance, mirrored_sky}
#import rainshadow::lighting::brdf::{LEAF_TRANSMITS, diffuse_albedo, facing, reflect_direct, specular_albedo, through_leaf}
#import rainshadow::lighting::lamps::{lamp_cell, lamp_light, lamp_words, lamps_in}
#import rainshadow::lighting::shadows::{air_visibility, light_visibility}

// At half size: how much of the sky is hidden, and the view depth.
@group(3) @binding(3) var occlusion: texture_2d<f32>;
@group(3) @binding(4) var cloud_picture: texture_2d_array<f32>;

// Haze glows towards the light, and is reddened by a low one. But not in the shadow of a mountain, where only the sky lights it.
fn shadowed_haze(direction: vec3f, position: vec3f, noise: f32) -> vec4f {
    let haze = haze_before(direction, position);
    let matters = saturate(max(2.0 * dot(direction, sky.key) - 0.4, 2.0 - 8.0 * sky.key.y)) * saturate((1.0 - haze.a) * 200.0 - 1.0);
    if matters == 0.0 {
        return haze;
    }
    let shaded = min(haze.rgb, 1.2 * ambient_radiance(vec3f(0.0, 1.0, 0.0), 0.0) * (1.0 - haze.a));
    return vec4f(mix(haze.rgb, shaded, matters * (1.0 - air_visibility(position, noise))), haze.a);
}

// The colour, and in alpha the sun's visibility. `direction` is from the camera, and `openness` is
// the share of the sky that the surface sees.
fn shade(surface: Surface, position: vec3f, direction: vec3f, openness: f32) -> vec4f {
    let noise = pixel_noise(pixel_of(view.clip_from_relative * vec4f(position, 1.0)), view.noise_frame);
    return shade_screened(surface, position, direction, openness, 1.0, noise);
}

// The same, where what is close by leaves only the share `unblocked` of the sun or the moon.
fn shade_screened(surface: Surface, position: vec3f, direction: vec3f, openness: f32, unblocked: f32, noise: f32) -> vec4f {
    let n_dot_v = facing(surface, direction);
    let altitude = view.altitude + position.y;
    let fog = fog_above(altitude);
    var radiance = openness * diffuse_albedo(surface, n_dot_v) * ambient_radiance(surface.normal, fog)
        + specular_albedo(surface, n_dot_v) * mirrored_sky(surface, direction, fog) * mix(1.0, openness, saturate(2.0 * surface.roughness));

    let is_leaf = (surface.flags & FLAG_FOLIAGE) != 0u;
    if is_leaf {
        // Seen from below, a crown glows with the sky behind it.
        radiance += surface.albedo * LEAF_TRANSMITS * saturate(0.2 + 0.7 * direction.y) * ambient_radiance(vec3f(0.0, 1.0, 0.0), fog);
    }

    var visibility = 0.0;
    if dot(surface.normal, sky.key) > 0.0 || is_leaf {
        let key = key_light(altitude);
        visibility = unblocked * through_clouds(position) * f32(key.r > 0.0);
        if visibility > 0.0 {
            var reflected = reflect_direct(surface, -direction, n_dot_v, sky.key);
            var lifted = position;
            if is_leaf {
                // Light gets some way into a crown.
                const LEAF_DEPTH = 0.35;
                reflected += through_leaf(surface, direction, sky.key);
                lifted += sky.key * LEAF_DEPTH;
            }
            visibility *= light_visibility(lifted, surface.normal, noise);
            radiance += visibility * exp(-0.5 * fog / max(sky.key.y, 0.1)) * key * reflected;
        }
    }

    if lamp_words() > 0u {
        let cell = lamp_cell(position);
        for (var word = 0u; word < lamp_words(); word++) {
            for (var bits = lamps_in(cell, word); bits != 0u; bits &= bits - 1u) {
                let lamp = lamp_light(word * 32u + firstTrailingBit(bits), position);
                radiance += lamp.illuminance * reflect_direct(surface, -direction, n_dot_v, lamp.towards);
            }
        }
    }
    let haze = shadowed_haze(direction, position, noise);
    return vec4f(radiance * haze.a + haze.rgb, visibility * f32(all(sky.key == sky.air.sun)));
}
