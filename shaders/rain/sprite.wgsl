// What falling rain and its splashes share: how they are scattered, and how they are lit.

#import rainshadow::atmosphere::aerial_perspective::{fog_optical_depth, haze_along}
#import rainshadow::atmosphere::sky::{cloud_shadow_at, key_light, sky, sky_light}
#import rainshadow::common::math::{PI, henyey_greenstein, luminance}
#import rainshadow::common::view::view
#import rainshadow::lighting::ambient::ambient_radiance
#import rainshadow::lighting::lamp_shadows::shadowed_light
#import rainshadow::lighting::punctual::{cluster_mask, light_cluster, local_adaptation}
#import rainshadow::rain::occlusion::occlusion_sampler

struct Sprite {
    @builtin(position) position: vec4f,
    // From -1 to 1 across and along.
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) light: vec3f,
    @location(2) @interpolate(flat) opacity: f32,
    @location(3) @interpolate(flat) age: f32,
}

fn no_sprite() -> Sprite {
    return Sprite(vec4f(2.0, 2.0, 2.0, 1.0), vec2f(0.0), vec3f(0.0), 0.0, 0.0);
}

fn is_in_view(position: vec3f) -> bool {
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    return clip.w > 0.25 && all(abs(clip.xy) < vec2f(1.1 * clip.w + 0.3));
}

// A drop is a wide-angle lens: it shows most of the sky, and glints against a light.
fn drop_radiance(position: vec3f) -> vec3f {
    const ASYMMETRY = 0.55;
    let direction = normalize(position);
    let altitude = view.altitude + position.y;
    let fog = fog_optical_depth(altitude);
    var radiance = ambient_radiance(vec3f(0.0, 1.0, 0.0), fog) + 0.15 * sky.flash.light / (PI * sky_light.adaptation)
        + key_light(altitude) * cloud_shadow_at(position) * exp(-0.5 * fog / max(sky.key.y, 0.1)) * (0.05 + henyey_greenstein(dot(direction, sky.key), ASYMMETRY));
    var illuminance = vec3f(0.0);
    var of_lamps = vec3f(0.0);
    let cell = light_cluster(position);
    for (var word = cell.first; word < cell.end; word++) {
        for (var bits = cluster_mask(cell, word); bits != 0u; bits &= bits - 1u) {
            let punctual = shadowed_light(occlusion_sampler, word * 32u + firstTrailingBit(bits), position, vec3f(0.0), vec2f(0.5));
            illuminance += punctual.illuminance;
            of_lamps += punctual.illuminance * henyey_greenstein(dot(direction, punctual.towards), ASYMMETRY);
        }
    }
    radiance += of_lamps * local_adaptation(luminance(illuminance) * sky_light.adaptation);
    let haze = haze_along(direction, position);
    return min(radiance * haze.a + haze.rgb, vec3f(5000.0));
}
