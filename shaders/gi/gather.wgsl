// Gathers the probes' light for the G-buffer, at half size. The result is a factor on the ambient light
// of the open sky, so that shading keeps the detail of its normals, and 1 is right beyond the probes.

#import rainshadow::atmosphere::aerial_perspective::fog_optical_depth
#import rainshadow::common::math::{fullscreen_position, luminance}
#import rainshadow::common::view::{linear_depth, relative_position, view}
#import rainshadow::gbuffer::read::{load_baked_visibility, load_depth, load_surface}
#import rainshadow::gbuffer::surface::FLAG_FOLIAGE
#import rainshadow::gi::lattice::{CELLS, CELL_NODES, Clipmap, NODES, Probe, cell_of, cube_corner, link_index, node_index, probe_index, unit_step, unpack_face}
#import rainshadow::gi::link::{SOLID, link_crossing, link_normal}
#import rainshadow::gi::light_unit::light_unit
#import rainshadow::lighting::ambient::ambient_radiance

@group(3) @binding(0) var<uniform> clipmap: Clipmap;
@group(3) @binding(1) var<storage> links: array<u32>;
@group(3) @binding(2) var<storage> reachable: array<u32>;
@group(3) @binding(3) var<storage> probes: array<Probe>;

// In cells from the camera: where a cascade starts to give way, where the last does, and where both end.
const FADE: vec3f = vec3f(f32(CELLS) / 2.0) - vec3f(2.75, 4.5, 1.5);
const LEAF_LIFT: f32 = 2.5;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// The nearest node to a place, or the next if a wall lies between. `place` is from the lattice's corner.
fn node_beside(cascade: u32, place: vec3f) -> vec3i {
    let node = clipmap.cascades[cascade].first + vec3i(round(place));
    let offset = place - round(place);
    let signs = select(vec3i(-1), vec3i(1), offset > vec3f(0.0));
    var beyond = vec3i(0);
    for (var axis = 0u; axis < 3u; axis++) {
        let link = links[link_index(cascade, node, unit_step(axis) * signs)];
        if link > SOLID {
            let crossing = vec3f(unit_step(axis)) * (link_crossing(link) - f32(signs[axis] < 0));
            let normal = link_normal(link);
            beyond[axis] = i32(dot(offset - crossing, normal) * dot(crossing, normal) > 0.0);
        }
    }
    return node + beyond * signs;
}

// The light on a surface from a cascade, and in alpha the share that it has: a probe far from all
// surfaces is not traced, and leaves its share to the next cascade.
fn sample_cascade(cascade: u32, position: vec3f, normal: vec3f, is_leaf: bool) -> vec4f {
    let lattice = clipmap.cascades[cascade];
    let on_surface = (position - lattice.corner) / lattice.spacing;
    // The place is lifted off the surface and out of corners. If its node is shut in, the way to the eye is open.
    var place: vec3f;
    var node: vec3i;
    var bits = 0u;
    for (var attempt = 0.0; attempt < 4.0 && bits == 0u; attempt += 1.0) {
        place = clamp(on_surface + (0.5 + attempt) * (0.5 * normal - normalize(position)), vec3f(1.0), vec3f(f32(NODES - CELL_NODES - 2)));
        node = node_beside(cascade, place);
        bits = reachable[node_index(cascade, node)];
    }

    let corner_node = vec3f(cell_of(node) * CELL_NODES - lattice.first);
    let within = clamp((place + 0.5 - corner_node) / f32(CELL_NODES), vec3f(0.01), vec3f(0.99));
    let faces = vec3u(0u, 2u, 4u) + vec3u(normal < vec3f(0.0));
    var sum = vec4f(0.0);
    var whole = 0.0;
    for (; bits != 0u; bits &= bits - 1u) {
        let corner = cube_corner(firstTrailingBit(bits));
        let trilinear = select(1.0 - within, within, corner == vec3i(1));
        // A probe behind the surface may be reached round an edge, but has the other side's light.
        let ahead = dot(corner_node + vec3f(corner * CELL_NODES) - on_surface, normal);
        let weight = trilinear.x * trilinear.y * trilinear.z * select(0.002 + smoothstep(-1.0, 1.0, ahead), 1.0, is_leaf);
        let index = probe_index(cascade, cell_of(node) + corner);
        let light = mat3x4f(unpack_face(probes[index].faces[faces.x]), unpack_face(probes[index].faces[faces.y]), unpack_face(probes[index].faces[faces.z])) * (normal * normal);
        sum += weight * vec4f(light.rgb, f32(light.a > 0.0));
        whole += weight;
    }
    // What no probe reaches is dark.
    return vec4f(sum.rgb / max(sum.a, 1e-20), select(saturate(2.0 * sum.a / whole), 1.0, whole == 0.0));
}

// The factor, and the view depth by which it is upsampled.
@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let pixel = floor(texel.xy) * 2.0 + 0.5;
    let depth = linear_depth(max(load_depth(pixel), 1e-9));
    let position = relative_position(pixel, depth);
    let metres = max(max(abs(position.x), abs(position.y)), abs(position.z));
    let cells = metres / (clipmap.cascades[0].spacing * f32(CELL_NODES));
    let finest = u32(max(ceil(log2(cells / FADE.z)), 0.0));
    if finest >= clipmap.count {
        return vec4f(1.0, 1.0, 1.0, min(depth, 60000.0));
    }
    let surface = load_surface(pixel);
    let is_leaf = (surface.flags & FLAG_FOLIAGE) != 0u;
    var light = vec3f(0.0);
    var unclaimed = 1.0;
    for (var cascade = finest; cascade < clipmap.count && unclaimed > 0.0; cascade++) {
        let fade = smoothstep(select(FADE.x, FADE.y, cascade + 1u == clipmap.count), FADE.z, cells / f32(1u << cascade));
        let found = sample_cascade(cascade, position, surface.normal, is_leaf);
        let share = unclaimed * found.a * (1.0 - fade);
        light += share * found.rgb;
        unclaimed -= share;
    }
    let open = ambient_radiance(surface.normal, fog_optical_depth(view.altitude + position.y)) / light_unit();
    let factor = light / max(open, vec3f(1e-3)) + unclaimed;
    // The leaves that show are a crown's outer ones, and its probes lie within it. This keeps 0 and 1.
    // What the crown's own occlusion takes is not taken twice.
    let lift = select(0.0, (1.0 + LEAF_LIFT) / max(load_baked_visibility(pixel), 0.1) - 1.0, is_leaf);
    return vec4f(factor * (1.0 + lift) / (1.0 + lift * min(luminance(factor), 1.0)), depth);
}
