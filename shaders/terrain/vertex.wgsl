// The vertices of a terrain patch, with the geomorphing of CDLOD (Strugar 2010). Towards the end of
// its range, each odd vertex slides onto an even one, so the patch turns into its parent and meets
// coarser neighbours with no crack and no T-junction.

const PATCH_QUADS: u32 = #{PATCH_QUADS}u;
const PATCH_SIDE: u32 = PATCH_QUADS + 1u;

// All patches share one grid of whole numbers, so that two agree exactly on a shared vertex.
struct TerrainGrid {
    camera_point: vec2i,
    camera_fraction: vec2f,
    last_point: vec2i,
    // Metres between the finest points.
    spacing: vec2f,
    camera_altitude: f32,
    // The altitude to which the land beyond the terrain sinks, and how far it is spread out.
    horizon_floor: f32,
    horizon_spread: f32,
}

struct PatchInstance {
    @location(0) corner: vec2i,
    @location(1) level: u32,
    @location(2) slot: u32,
    // The distance at which morphing starts, its rate per metre, and the least distance of all.
    @location(3) morph: vec3f,
    // How many times its inner vertices are halved.
    @location(4) thinnings: u32,
    // The column and row of the mirrored copy that it lies in. The terrain itself is at zero.
    @location(5) copy: vec2i,
}

@group(1) @binding(0) var<uniform> grid: TerrainGrid;
// The CPU works out each patch's heights once, so the drawn ground is the one that it knows.
@group(1) @binding(1) var<storage> patch_heights: array<f32>;

fn unmorphed_position(instance: PatchInstance, vertex: vec2u) -> vec3f {
    let own = min(instance.corner + vec2i(vertex << vec2u(instance.level)), grid.last_point);
    let point = instance.copy * grid.last_point + select(own, grid.last_point - own, (instance.copy & vec2i(1)) != vec2i(0));
    let level = (vec2f(point - grid.camera_point) - grid.camera_fraction) * grid.spacing;
    let height = patch_heights[(instance.slot * PATCH_SIDE + vertex.y) * PATCH_SIDE + vertex.x];
    return vec3f(level.x, height - grid.camera_altitude, level.y);
}

// Small triangles shade many pixels that they do not cover. So where the ground is smooth, inner
// vertices gather towards the middle, on every second or fourth. The rim stays, to meet neighbours.
fn patch_vertex(instance: PatchInstance, index: u32) -> vec2u {
    let vertex = vec2u(index % PATCH_SIDE, index / PATCH_SIDE);
    let is_rim = any(vertex % PATCH_QUADS == vec2u(0u));
    let skipped = vec2u(select((1u << instance.thinnings) - 1u, 0u, is_rim));
    return select(vertex, vertex + skipped, vertex < vec2u(PATCH_QUADS / 2u)) & ~skipped;
}

// Relative to the camera.
fn patch_position(instance: PatchInstance, index: u32) -> vec3f {
    let vertex = patch_vertex(instance, index);
    let own = unmorphed_position(instance, vertex);
    let parent = unmorphed_position(instance, vertex & vec2u(~1u));
    // Heights play no part in the distance, so no relief is steep enough to open a crack.
    let morph = (max(length(own.xz), instance.morph.z) - instance.morph.x) * instance.morph.y;
    return select(own + (parent - own) * max(morph, 0.0), parent, morph >= 1.0);
}
