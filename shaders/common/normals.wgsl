// Octahedral encoding of unit vectors (Cigolle et al. 2014), and bump mapping by surface gradients.

// Both packings put zero on a whole step, so that level ground stays exactly level.
const BYTE_MIDDLE: f32 = 127.0 / 255.0;
const TEN_BIT_MIDDLE: f32 = 511.0 / 1023.0;

// A normal that faces up, in two bytes: the upper half of an octahedron, turned to fill a square
// (Cigolle et al. 2014). It has no fold, so it can be filtered and blended.
fn pack_hemi_octahedral(normal: vec3f) -> vec2f {
    let p = normal.xz / (abs(normal.x) + max(normal.y, 1e-4) + abs(normal.z));
    return (vec2f(p.x + p.y, p.x - p.y) + 1.0) * BYTE_MIDDLE;
}

fn unpack_hemi_octahedral(stored: vec2f) -> vec3f {
    let square = stored / BYTE_MIDDLE - 1.0;
    let p = vec2f(square.x + square.y, square.x - square.y) * 0.5;
    return normalize(vec3f(p.x, 1.0 - abs(p.x) - abs(p.y), p.y));
}

fn octahedral_wrap(p: vec2f) -> vec2f {
    return (1.0 - abs(p.yx)) * select(vec2f(-1.0), vec2f(1.0), p >= vec2f(0.0));
}

// Any normal, in twice ten bits.
fn pack_octahedral(normal: vec3f) -> vec2f {
    let p = normal.xz / dot(abs(normal), vec3f(1.0));
    return (select(octahedral_wrap(p), p, normal.y >= 0.0) + 1.0) * TEN_BIT_MIDDLE;
}

fn unpack_octahedral(stored: vec2f) -> vec3f {
    let p = stored / TEN_BIT_MIDDLE - 1.0;
    let y = 1.0 - abs(p.x) - abs(p.y);
    let level = select(octahedral_wrap(p), p, y >= 0.0);
    return normalize(vec3f(level.x, y, level.y));
}

// How far a normal map's texel leans along the image's right and down, as a slope.
fn normal_map_slope(texel: vec2f) -> vec2f {
    let xy = (texel * 255.0 - 128.0) / 127.0;
    return vec2f(xy.x, -xy.y) * inverseSqrt(max(1.0 - dot(xy, xy), 0.04));
}

// Leans `normal` by a slope given in world space (Mikkelsen 2020). Slopes add and blend linearly.
fn perturb_normal(normal: vec3f, lean: vec3f) -> vec3f {
    return normalize(normal + lean - normal * dot(normal, lean));
}
