// The light at the end of a probe's ray: the sky's, or what a surface throws back of the sun and the sky.

#import rainshadow::atmosphere::sky::{dome_radiance, sky, sky_light}
#import rainshadow::common::math::PI
#import rainshadow::gi::lattice::{CELL_NODES, cell_of, cube_corner, holds_cell, node_index, probe_index, unpack_face}
#import rainshadow::gi::link::SOLID
#import rainshadow::gi::march::{RayEnd, march}
#import rainshadow::gi::volume::{clipmap, probes, reachable}
#import rainshadow::lighting::ambient::ambient_radiance
#import rainshadow::lighting::shadows::{shadow_maps, shadow_sampler, shadows}

const UP: vec3f = vec3f(0.0, 1.0, 0.0);

// The light in the open, around a probe.
struct Daylight {
    // The sun's or the moon's illuminance.
    key: vec3f,
    // The optical depth of the fog above.
    fog: f32,
}

fn node_position(cascade: u32, node: vec3i) -> vec3f {
    let lattice = clipmap.cascades[cascade];
    return lattice.corner + vec3f(node - lattice.first) * lattice.spacing;
}

// From beyond the lattices: the sky, or the land.
fn distant_radiance(direction: vec3f, daylight: Daylight) -> vec3f {
    if direction.y <= 0.0 {
        return ambient_radiance(-UP, daylight.fog);
    }
    return mix(sky_light.fog * (0.8 + 0.375 * direction.y), dome_radiance(direction), exp(-daylight.fog));
}

// The shadow maps cover only the view, so a ray finds the near casters, and they only the mountains.
fn key_visibility(hit: RayEnd, threshold: f32) -> f32 {
    let end = march(hit.cascade, hit.node, sky.key, threshold);
    if end.link != 0u {
        return 0.0;
    }
    for (var index = shadows.count; index > shadows.first; index--) {
        let place = (shadows.cascades[index - 1u].map_from_relative * vec4f(node_position(end.cascade, end.node), 1.0)).xyz;
        if all(place.xy == saturate(place.xy)) {
            return textureSampleCompareLevel(shadow_maps, shadow_sampler, place.xy, index - 1u, max(place.z, 0.0));
        }
    }
    return 1.0;
}

// The radiance that the sun or the moon would give a white surface at a hit.
fn key_light_at(hit: RayEnd, daylight: Daylight, threshold: f32) -> vec3f {
    // Leaves face every way. This is the mean cosine on one side of them.
    const LEAF_COSINE = 0.25;
    // A slanted wall is lit as stairs, whose treads catch as much light as it would.
    let light = daylight.key * select(dot(vec3f(-hit.step), sky.key), LEAF_COSINE, hit.link < SOLID) / PI;
    if light.r <= 0.0 {
        return vec3f(0.0);
    }
    return light * key_visibility(hit, threshold);
}

// The direct light of the nearest probe that a hit reaches, and in alpha the share of the sky that it sees.
fn probe_light_at(hit: RayEnd) -> vec4f {
    let face = dot(abs(hit.step), vec3i(0, 2, 4)) + i32(any(hit.step > vec3i(0)));
    var nearest = 1000;
    var light = vec4f(0.0);
    for (var bits = reachable[node_index(hit.cascade, hit.node)]; bits != 0u; bits &= bits - 1u) {
        let cell = cell_of(hit.node) + cube_corner(firstTrailingBit(bits));
        let away = cell * CELL_NODES - hit.node;
        if dot(away, away) < nearest && holds_cell(clipmap.cascades[hit.cascade], cell) {
            let stored = unpack_face(probes[probe_index(hit.cascade, cell)].direct[face]);
            if stored.a > 0.0 {
                nearest = dot(away, away);
                light = vec4f(stored.rgb, stored.a - 1.0);
            }
        }
    }
    return light;
}
