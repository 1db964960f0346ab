// What crosses a link, in one word: its kind, the crossing in 5 bits, the normal in 10 and the albedo
// in 15. Of two surfaces the greater word wins, so a solid one hides a leaf.

#import rainshadow::common::normals::{pack_octahedral, unpack_octahedral}

const SOLID: u32 = 1u << 31u;
const LEAF: u32 = 1u << 30u;
// Within the ground, where there is no surface to see.
const BURIED: u32 = SOLID;

// `crossing` is the share of the way from the link's lesser node.
fn pack_link(kind: u32, crossing: f32, normal: vec3f, albedo: vec3f) -> u32 {
    // An even number of steps keeps the axes exact. Blue is never 0, so no surface passes for `BURIED`.
    let plane = vec3u(vec3f(min(crossing * 32.0, 31.0), round(pack_octahedral(normal) * 30.0))) << vec3u(25u, 20u, 15u);
    let colour = max(vec3u(round(sqrt(saturate(albedo)) * 31.0)), vec3u(0u, 0u, 1u)) << vec3u(10u, 5u, 0u);
    return kind | plane.x | plane.y | plane.z | colour.r | colour.g | colour.b;
}

fn link_crossing(link: u32) -> f32 {
    return (f32((link >> 25u) & 31u) + 0.5) / 32.0;
}

// It may face either way.
fn link_normal(link: u32) -> vec3f {
    return unpack_octahedral(vec2f(vec2u(link >> 20u, link >> 15u) & vec2u(31u)) / 30.0);
}

fn link_albedo(link: u32) -> vec3f {
    let stored = vec3f(vec3u(link >> 10u, link >> 5u, link) & vec3u(31u)) / 31.0;
    return stored * stored;
}
