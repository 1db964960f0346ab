// The scene as a clipmap of lattices. Each link between two neighbouring nodes says whether a surface
// crosses it, as the Hermite data of dual contouring do (Ju et al. 2002). Unlike a filled voxel, that
// makes no wall thicker and no window narrower, and leaves every node on one side or the other.
//
// Nodes are numbered from the world's origin, and stored modulo the lattice's side, so nothing is
// copied as the camera moves. A cascade's node n is the next finer one's node 2n.

const MAX_CASCADES: u32 = #{GI_MAX_CASCADES}u;
// Along a cascade's side. A cell has 4³ nodes, and a probe at the least of them.
const CELLS: i32 = #{GI_CELLS};
const CELL_NODES: i32 = #{GI_CELL_NODES};
const NODES: i32 = CELLS * CELL_NODES;

struct Lattice {
    // The least node, from the camera.
    corner: vec3f,
    // Metres from one node to the next.
    spacing: f32,
    // The least node's number.
    first: vec3i,
}

// Cells that have been voxelised in this frame.
struct CellRange {
    first: vec3i,
    cascade: u32,
    size: vec3i,
}

struct Clipmap {
    cascades: array<Lattice, MAX_CASCADES>,
    ranges: array<CellRange, #{GI_MAX_REGIONS}>,
    count: u32,
    frame: u32,
    // Whether every probe is traced anew.
    starts_afresh: u32,
}

struct Probe {
    // An ambient cube: the mean radiance over `light_unit`, and 1 more than the share of
    // the sky that shows. A probe that is far from all surfaces has zeros.
    faces: array<vec2u, 6>,
    // The same of its direct light: the sky's, and the sun's after one bounce. No other probe has a part in that.
    direct: array<vec2u, 6>,
    // Says which cell it was last traced for.
    key: u32,
    // What lies in its cell.
    contents: u32,
    // The shares of the sky above it that solid things hide, and that leaves do.
    cover: vec2f,
}

const HAS_SURFACE: u32 = 1u;
const HAS_SOLID: u32 = 2u;

fn wrapped_index(cascade: u32, place: vec3i, side: i32) -> u32 {
    let wrapped = place & vec3i(side - 1);
    return u32(((i32(cascade) * side + wrapped.y) * side + wrapped.z) * side + wrapped.x);
}

fn node_index(cascade: u32, node: vec3i) -> u32 {
    return wrapped_index(cascade, node, NODES);
}

fn probe_index(cascade: u32, cell: vec3i) -> u32 {
    return wrapped_index(cascade, cell, CELLS);
}

// Of the link that `step` takes from a node. It is one along an axis, either way.
fn link_index(cascade: u32, node: vec3i, step: vec3i) -> u32 {
    return 3u * node_index(cascade, node + min(step, vec3i(0))) + u32(abs(step.y) + 2 * abs(step.z));
}

fn cell_of(node: vec3i) -> vec3i {
    return node >> vec3u(firstTrailingBit(u32(CELL_NODES)));
}

fn holds_cell(lattice: Lattice, cell: vec3i) -> bool {
    return all(vec3u(cell - cell_of(lattice.first)) < vec3u(u32(CELLS)));
}

// Corners 0 to 7 of a unit cube.
fn cube_corner(corner: u32) -> vec3i {
    return vec3i(vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u));
}

fn unit_step(axis: u32) -> vec3i {
    return vec3i(vec3u(axis) == vec3u(0u, 1u, 2u));
}

// 1 on the axis of the least value, and 0 on the others.
fn least_axis(values: vec3f) -> vec3i {
    let is_x = values.x <= min(values.y, values.z);
    let is_y = !is_x && values.y <= values.z;
    return vec3i(vec3(is_x, is_y, !is_x && !is_y));
}

// The most light that a face holds. It is stored as a square root, which keeps the darks.
const BRIGHTEST: f32 = 64.0;

fn pack_face(face: vec4f) -> vec2u {
    let stored = vec4f(sqrt(face.rgb / BRIGHTEST), face.a / 2.0);
    return vec2u(pack2x16unorm(stored.xy), pack2x16unorm(stored.zw));
}

fn unpack_face(face: vec2u) -> vec4f {
    let stored = vec4f(unpack2x16unorm(face.x), unpack2x16unorm(face.y));
    return vec4f(stored.rgb * stored.rgb * BRIGHTEST, stored.a * 2.0);
}
