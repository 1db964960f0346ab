// The trample map: how far movers have pushed the plants at each place, seen from above. Its channels
// are the pushes east, west, south and north, so that the blender can keep the greatest of each.

#import rainshadow::common::math::quad_corner

// In metres. Plants beside a mover lean away from it too.
const MARGIN: f32 = #{TRAMPLE_MARGIN_CM}.0 / 100.0;
const MAP_METRES: f32 = #{TRAMPLE_METRES}.0;

// A mover's footprint at one moment. Lengths are metres, along X and Z.
struct Footprint {
    // From the map's corner.
    @location(0) centre: vec2f,
    // Along its own X.
    @location(1) heading: vec2f,
    @location(2) half_size: vec2f,
    // The way that it was going, or zero.
    @location(3) travel: vec2f,
    @location(4) strength: f32,
}

struct Varyings {
    @builtin(position) position: vec4f,
    // From the centre, along the footprint's own axes.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) heading_and_size: vec4f,
    @location(2) @interpolate(flat) travel_and_strength: vec3f,
}

fn turned(local: vec2f, heading: vec2f) -> vec2f {
    return heading * local.x + vec2f(-heading.y, heading.x) * local.y;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, footprint: Footprint) -> Varyings {
    let offset = (quad_corner(index) * 2.0 - 1.0) * (footprint.half_size + MARGIN);
    let uv = (footprint.centre + turned(offset, footprint.heading)) / MAP_METRES;
    let position = vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
    return Varyings(position, offset, vec4f(footprint.heading, footprint.half_size), vec3f(footprint.travel, footprint.strength));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let beyond = length(max(abs(in.offset) - in.heading_and_size.zw, vec2f(0.0)));
    let outwards = turned(in.offset, in.heading_and_size.xy) / max(length(in.offset), 1e-4);
    // Plants fall aside and forwards, never back, or a trail would cancel what began it.
    let travel = in.travel_and_strength.xy;
    let way = outwards - travel * min(dot(outwards, travel), 0.0) + 0.6 * travel;
    let push = way / max(length(way), 1e-4) * in.travel_and_strength.z * (1.0 - smoothstep(0.0, MARGIN, beyond));
    return max(vec4f(push.x, -push.x, push.y, -push.y), vec4f(0.0));
}
