// What shades and shelters a point in the air, from the shadow maps, the clouds and the probes.

#import rainshadow::atmosphere::sky::{cloud_shadow_at, key_light, sky, sky_light}
#import rainshadow::common::math::luminance
#import rainshadow::common::view::view
#import rainshadow::gi::lattice::{CELLS, CELL_NODES, Clipmap, Probe, cell_of, cube_corner, node_index, probe_index}
#import rainshadow::lighting::shadows::{shadow_map_position, shadow_maps, shadow_sampler, shadows}

// Without probes, the clipmap has no cascades.
@group(3) @binding(6) var<uniform> clipmap: Clipmap;
@group(3) @binding(7) var<storage> reachable: array<u32>;
@group(3) @binding(8) var<storage> probes: array<Probe>;

// The share of the sun or the moon that gets through the clouds, on average.
fn mean_cloud_shadow() -> f32 {
    return luminance(sky_light.mean_key_light) / max(luminance(key_light(1000.0 * sky.air.terrain_altitude)), 1e-20);
}

// The key light, as a multiple of what the open haze takes it to be.
fn key_factor(position: vec3f, mean_clouds: f32) -> f32 {
    // Under a closed deck, both are next to nothing.
    const DIFFUSED = 0.15;
    let factor = (cloud_shadow_at(position) + DIFFUSED) / (mean_clouds + DIFFUSED);
    var index = shadows.first;
    while index < shadows.count && shadows.cascades[index].end < dot(position, view.forward) {
        index++;
    }
    if index >= shadows.count {
        return factor;
    }
    let place = shadow_map_position(index, position, vec3f(0.0));
    // High above the ground, the nearest air lies in no map.
    if any(place != saturate(place)) {
        return factor;
    }
    return factor * textureSampleCompareLevel(shadow_maps, shadow_sampler, place.xy, index, place.z);
}

// The shares of the sky that roofs and that leaves hide, from one probe in reach that `random` picks.
fn sky_cover(position: vec3f, random: vec3f) -> vec2f {
    // In cells from the camera.
    const REACH = f32(CELLS) / 2.0 - 1.5;
    if clipmap.count == 0u {
        return vec2f(0.0);
    }
    let metres = max(max(abs(position.x), abs(position.y)), abs(position.z));
    let cells = metres / (clipmap.cascades[0].spacing * f32(CELL_NODES) * REACH);
    // Far from any surface a probe is not traced, and a coarser one answers.
    for (var cascade = u32(max(ceil(log2(cells)), 0.0)); cascade < clipmap.count; cascade++) {
        let lattice = clipmap.cascades[cascade];
        let node = lattice.first + vec3i(round((position - lattice.corner) / lattice.spacing));
        let bits = reachable[node_index(cascade, node)];
        let beyond = vec3u(vec3f(node - cell_of(node) * CELL_NODES) > random * f32(CELL_NODES));
        let wanted = beyond.x | (beyond.y << 1u) | (beyond.z << 2u);
        let corner = select(firstLeadingBit(bits), wanted, ((bits >> wanted) & 1u) != 0u);
        let index = probe_index(cascade, cell_of(node) + cube_corner(corner));
        if bits != 0u && probes[index].key != 0u {
            return probes[index].cover * saturate(3.0 - 3.0 * cells / f32(1u << (clipmap.count - 1u)));
        }
    }
    return vec2f(0.0);
}
