// Vertex pulling: an instance is a batch of triangle strips, each of which has an entry in a list.

const BATCH_STRIPS: u32 = #{BATCH_STRIPS}u;

// It follows the bindings of `plant.wgsl`.
@group(3) @binding(4) var<storage> lists: array<vec4u>;

struct StripVertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) batch: u32,
    // The number of strips, where their list starts, and the vertices of each.
    @location(0) call: vec3u,
}

struct StripCorner {
    // In `lists`.
    entry: u32,
    corner: u32,
}

// The last batch's spare strips shrink to a point.
fn strip_corner(in: StripVertex, entry_size: u32) -> StripCorner {
    let within = u32((f32(in.index) + 0.5) / f32(in.call.z));
    let strip = in.batch * BATCH_STRIPS + within;
    return StripCorner(in.call.y + entry_size * min(strip, in.call.x - 1u), select(0u, in.index - within * in.call.z, strip < in.call.x));
}
