// Traces irradiance probes, a workgroup to each, into ambient cubes. As in DDGI (Majercik et al. 2019)
// they lie on grids and are relit by rays. But a probe's rays never change, so there is no noise to
// average, and its light is a function of the scene alone.

#import rainshadow::atmosphere::aerial_perspective::fog_optical_depth
#import rainshadow::atmosphere::sky::{cloud_shadow_at, key_light, sky}
#import rainshadow::common::math::{PI, rotate, spiral_direction}
#import rainshadow::common::noise::hash_cell
#import rainshadow::common::view::view
#import rainshadow::gi::bounce::{Daylight, distant_radiance, key_light_at, node_position, probe_light_at}
#import rainshadow::gi::lattice::{CELL_NODES, pack_face, probe_index, unit_step, unpack_face}
#import rainshadow::gi::link::{SOLID, link_albedo}
#import rainshadow::gi::light_unit::light_unit
#import rainshadow::gi::march::march
#import rainshadow::gi::volume::{DUE_PROBES, IS_NEW, NEW_PROBES, entry_cell, probes, queues}
#import rainshadow::lighting::brdf::LEAF_TRANSMITS

const THREADS: u32 = 64u;
// The share of the way to its new light that a probe goes in its turn.
const BLEND: f32 = 0.6;
// The sums over a probe's rays: six faces of direct light, with the sky's share; six of that light after
// a bounce; and what the surfaces would throw back of each other's light, with their number; and its cover.
const DIRECT: u32 = 0u;
const BOUNCED: u32 = 6u;
const GAIN: u32 = 12u;
const COVER: u32 = 13u;
// Added to a face, to tell it from that of a probe which is not traced.
const IS_TRACED: vec4f = vec4f(0.0, 0.0, 0.0, 1.0);

// It starts undefined: each thread writes its own elements before the barrier.
var<workgroup> sums: array<array<vec4f, 14>, THREADS>;

// The near cascades have to find windows.
fn ray_count(cascade: u32) -> u32 {
    return select(128u, 256u, cascade < 2u);
}

// Each probe turns the spiral its own way, so that neighbours do not all miss the same window.
fn ray_direction(cell: vec3i, ray: u32, count: u32) -> vec3f {
    let angle = 2.0 * PI * hash_cell(cell.xz, u32(cell.y)).x;
    let direction = spiral_direction(ray, count);
    let level = rotate(direction.xz, vec2f(cos(angle), sin(angle)));
    return vec3f(level.x, direction.y, level.y);
}

// Evenly spread over a probe's rays, and never 0 or 1.
fn leaf_threshold(ray: u32) -> f32 {
    return 0.001 + 0.998 * fract(0.5 + 0.7548777 * f32(ray));
}

// Over evenly spread rays, the cosines to a face come to a quarter of their number.
fn face_weight(face: u32, direction: vec3f, count: u32) -> f32 {
    return max(dot(direction, vec3f(unit_step(face / 2u))) * (1.0 - 2.0 * f32(face % 2u)), 0.0) * 4.0 / f32(count);
}

fn total(slot: u32) -> vec4f {
    var sum = vec4f(0.0);
    for (var thread = 0u; thread < THREADS; thread++) {
        sum += sums[thread][slot];
    }
    return sum;
}

// Fills a thread's sums. Their light is a share of `light_unit`.
fn trace_rays(cell: vec3i, cascade: u32, thread: u32, reads_probes: bool) {
    let count = ray_count(cascade);
    let position = node_position(cascade, cell * CELL_NODES);
    let fog = fog_optical_depth(view.altitude + position.y);
    let daylight = Daylight(key_light(view.altitude + position.y) * cloud_shadow_at(position) * exp(-0.5 * fog / max(sky.key.y, 0.1)), fog);
    var own = array<vec4f, 14>();
    for (var ray = thread; ray < count; ray += THREADS) {
        let direction = ray_direction(cell, ray, count);
        let end = march(cascade, cell * CELL_NODES, direction, leaf_threshold(ray));
        var direct: vec4f;
        var bounced = vec4f(0.0);
        if end.link == 0u {
            direct = vec4f(distant_radiance(direction, daylight) / light_unit(), f32(direction.y > 0.0));
        } else {
            // A leaf passes light on as well as throwing it back.
            let albedo = link_albedo(end.link) * select(vec3f(1.0), 1.0 + LEAF_TRANSMITS, end.link < SOLID);
            direct = vec4f(albedo * key_light_at(end, daylight, leaf_threshold(3u * ray + 1u)) / light_unit(), 0.0);
            own[COVER] += vec4f(f32(end.link >= SOLID), f32(end.link < SOLID), 0.0, 0.0) * face_weight(2u, direction, count);
            if reads_probes {
                let light = probe_light_at(end);
                bounced = vec4f(albedo * light.rgb, 1.0);
                own[GAIN] += vec4f(albedo * (1.0 - light.a), 1.0);
            }
        }
        for (var face = 0u; face < 6u; face++) {
            own[DIRECT + face] += direct * face_weight(face, direction, count);
            own[BOUNCED + face] += bounced * face_weight(face, direction, count);
        }
    }
    sums[thread] = own;
}

// New probes get their direct light first, as the others' rays will read it.
@compute @workgroup_size(THREADS)
fn trace_direct(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let cell = entry_cell(queues.entries[NEW_PROBES][id.x]);
    trace_rays(cell.xyz, u32(cell.w), thread, false);
    workgroupBarrier();
    if thread < 6u {
        probes[probe_index(u32(cell.w), cell.xyz)].direct[thread] = pack_face(total(DIRECT + thread) + IS_TRACED);
    }
}

@compute @workgroup_size(THREADS)
fn trace_light(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let entry = queues.entries[DUE_PROBES][id.x];
    let cell = entry_cell(entry);
    trace_rays(cell.xyz, u32(cell.w), thread, true);
    workgroupBarrier();
    var sum = vec4f(0.0);
    if thread <= COVER {
        sum = total(thread);
    }
    workgroupBarrier();
    if thread <= COVER {
        sums[0][thread] = sum;
    }
    workgroupBarrier();
    if thread >= 6u {
        return;
    }

    // Later bounces are taken to be even, as in an integrating sphere, and so form a geometric series.
    const MOST_GAIN = 0.8;
    var around = vec4f(0.0);
    for (var face = 0u; face < 6u; face++) {
        around += sums[0][BOUNCED + face];
    }
    let gain = min(sums[0][GAIN].rgb / max(sums[0][GAIN].a, 1.0), vec3f(MOST_GAIN));
    let later = around.rgb / max(around.a, 1e-3) * gain / (1.0 - gain);
    let bounced = sums[0][BOUNCED + thread];
    let direct = sum + IS_TRACED;
    let light = direct + vec4f(bounced.rgb + later * bounced.a, 0.0);

    let index = probe_index(u32(cell.w), cell.xyz);
    if thread == 0u {
        probes[index].cover = sums[0][COVER].xy;
    }
    if entry >= IS_NEW {
        probes[index].faces[thread] = pack_face(light);
    } else {
        probes[index].faces[thread] = pack_face(mix(unpack_face(probes[index].faces[thread]), light, BLEND));
        probes[index].direct[thread] = pack_face(direct);
    }
}
