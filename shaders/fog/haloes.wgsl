// The light of lamps that fog scatters along a stretch of a ray. The inverse square law is integrated
// in closed form, so a halo needs no noise and no history.

#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::common::math::{henyey_greenstein, luminance}
#import rainshadow::lighting::lamp_shadows::shadowed_light
#import rainshadow::lighting::punctual::{cluster_mask, light_cluster, lights, local_adaptation}
#import rainshadow::lighting::shadows::shadow_sampler

// They find the cone, the shadow and the phase.
const SAMPLES: f32 = 2.0;

// For a scattering coefficient of 1 a metre. `width` is the froxel's, to which each lamp is blurred.
fn lamp_scattering(direction: vec3f, start: f32, end: f32, width: f32) -> vec3f {
    // Drops throw most light forward.
    const ASYMMETRY = 0.55;
    var sum = vec3f(0.0);
    let cell = light_cluster(direction * 0.5 * (start + end));
    for (var word = cell.first; word < cell.end; word++) {
        for (var bits = cluster_mask(cell, word); bits != 0u; bits &= bits - 1u) {
            let index = word * 32u + firstTrailingBit(bits);
            let lamp = lights[index].position;
            let nearest = dot(lamp, direction);
            let miss = sqrt(max(dot(lamp, lamp) - nearest * nearest, 0.0) + 0.25 * width * width);
            if miss * lights[index].inverse_range >= 1.0 {
                continue;
            }
            // Seen from the lamp, equal angles hold equal light (Kulla and Fajardo 2012).
            let angles = atan((vec2f(start, end) - nearest) / miss);
            for (var sample = 0.5; sample < SAMPLES; sample += 1.0) {
                let position = direction * (nearest + miss * tan(mix(angles.x, angles.y, sample / SAMPLES)));
                let incident = shadowed_light(shadow_sampler, index, position, vec3f(0.0), vec2f(2.0));
                let intensity = incident.illuminance * dot(lamp - position, lamp - position);
                // The eye stops down as it does for the ground 4 m from the lamp.
                let adapted = local_adaptation(luminance(intensity) * sky_light.adaptation / 16.0);
                sum += intensity * adapted * henyey_greenstein(dot(direction, incident.towards), ASYMMETRY) * (angles.y - angles.x) / (miss * SAMPLES);
            }
        }
    }
    return sum;
}
