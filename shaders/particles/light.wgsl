// The light of particles: what smoke and dust take from the sun, the sky and lamps, and the glow of
// flames and sparks as black bodies.

#import rainshadow::atmosphere::aerial_perspective::{fog_optical_depth, sky_share}
#import rainshadow::atmosphere::sky::{cloud_shadow_at, key_light, sky, sky_light}
#import rainshadow::common::math::{PI, henyey_greenstein, luminance, spiral_direction}
#import rainshadow::common::view::view
#import rainshadow::lighting::ambient::ambient_radiance
#import rainshadow::lighting::lamp_shadows::shadowed_light
#import rainshadow::lighting::punctual::{cluster_mask, light_cluster, light_masks, local_adaptation}
#import rainshadow::lighting::shadows::{cascade_weight, shadow_map_position, shadow_maps, shadow_sampler, shadows}

// The heart of a wood fire, in kelvins.
const HOTTEST: f32 = 1950.0;

// Wien's approximation to Planck's law at 630, 530 and 450 nm. The luminance is 1 at `HOTTEST`.
fn black_body(kelvins: f32) -> vec3f {
    const SECOND_CONSTANT = 1.4388e7 / vec3f(630.0, 530.0, 450.0);
    const AT_HOTTEST = vec3f(2.55, 0.63, 0.09);
    return AT_HOTTEST * exp(SECOND_CONSTANT * (1.0 / HOTTEST - 1.0 / kelvins));
}

// From cd/m² to pre-exposed light. At night a flame is a million times as bright as the land, so the
// eye stops down as it looks there, and sees it at no more than `ceiling` times white.
fn adapted_glow(candelas: f32, ceiling: f32) -> f32 {
    let light = candelas * sky.exposure;
    let excess = min(light * sky_light.adaptation / ceiling, 1e15);
    return min(light * select(1.0, inverseSqrt(1.0 + excess * excess), light_masks.adapts != 0u), 8000.0);
}

// The share of a ball that the sun or moon reaches. Its taps are fixed, as no TAA would average them.
fn ball_visibility(centre: vec3f, radius: f32) -> f32 {
    const TAPS = 6u;
    var index = shadows.first;
    while index < shadows.count && cascade_weight(index, dot(centre, view.forward) + radius) <= 0.0 {
        index++;
    }
    if index >= shadows.count {
        return 1.0;
    }
    var lit = 0.0;
    for (var tap = 0u; tap < TAPS; tap++) {
        let place = shadow_map_position(index, centre + radius * spiral_direction(tap, TAPS), sky.key);
        lit += textureSampleCompareLevel(shadow_maps, shadow_sampler, place.xy, index, place.z);
    }
    return lit / f32(TAPS);
}

// The radiance of a white puff that faces the sun or the moon.
fn key_radiance(position: vec3f, radius: f32) -> vec3f {
    let altitude = view.altitude + position.y;
    let through_fog = exp(-0.5 * fog_optical_depth(altitude) / max(sky.key.y, 0.1));
    return key_light(altitude) * cloud_shadow_at(position) * ball_visibility(position, radius) * through_fog / PI;
}

// The same from the sky, on the side that `normal` faces, and from lightning.
fn sky_radiance(position: vec3f, normal: vec3f) -> vec3f {
    return sky_share(position) * (ambient_radiance(normal, fog_optical_depth(view.altitude + position.y)) + 0.3 * sky.flash.light / (PI * sky_light.adaptation));
}

// The same from lamps, seen along `direction`.
fn lamp_radiance(position: vec3f, direction: vec3f) -> vec3f {
    var illuminance = vec3f(0.0);
    var scattered = vec3f(0.0);
    let cell = light_cluster(position);
    for (var word = cell.first; word < cell.end; word++) {
        for (var bits = cluster_mask(cell, word); bits != 0u; bits &= bits - 1u) {
            let punctual = shadowed_light(shadow_sampler, word * 32u + firstTrailingBit(bits), position, vec3f(0.0), vec2f(3.0));
            illuminance += punctual.illuminance;
            scattered += punctual.illuminance * henyey_greenstein(dot(direction, punctual.towards), 0.25);
        }
    }
    // The eye stops down for the lit ground near a lamp too, so faintly lit smoke stays faint.
    const GROUND_LUX = 20.0;
    return min(scattered * local_adaptation((luminance(illuminance) + GROUND_LUX * sky.exposure) * sky_light.adaptation), vec3f(8000.0));
}
