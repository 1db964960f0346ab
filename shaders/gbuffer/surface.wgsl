// What the G-buffer holds for a pixel.

#import rainshadow::common::normals::pack_octahedral

// The specular-and-flags byte. Rust owns these values.
const SPECULAR_MASK: u32 = #{SPECULAR_MASK}u;
const SPECULAR_USUAL: u32 = #{SPECULAR_USUAL}u;
const FLAG_MOVING: u32 = #{FLAG_MOVING}u;
const FLAG_DRY: u32 = #{FLAG_DRY}u;
const FLAG_FOLIAGE: u32 = #{FLAG_FOLIAGE}u;
const FLAG_TERRAIN: u32 = #{FLAG_TERRAIN}u;
// Beyond the byte, and stored in the normal's alpha: the relief is half of an occlusion map's value.
const FLAG_OCCLUDED: u32 = 256u;

struct Surface {
    albedo: vec3f,
    roughness: f32,
    normal: vec3f,
    metallic: f32,
    // The small-scale height: 0 in cracks, 1 on bumps.
    relief: f32,
    flags: u32,
}

struct GBufferOutput {
    // The rain pass puts wetness in albedo.a, and exposure to rain in normal.z.
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) material: vec4f,
    // The depth test leaves only the requests of surfaces that show.
    @location(3) page_request: u32,
    // Pixels that the surface itself has moved, from `pack_motion`. The camera's part follows from depth.
    @location(4) motion: vec2f,
}

fn pack_surface(surface: Surface, page_request: u32) -> GBufferOutput {
    return GBufferOutput(
        vec4f(surface.albedo, 0.0),
        vec4f(pack_octahedral(surface.normal), 0.0, f32(surface.flags >= FLAG_OCCLUDED)),
        vec4f(surface.roughness, surface.metallic, surface.relief, f32(surface.flags % FLAG_OCCLUDED) / 255.0),
        page_request,
        vec2f(0.0),
    );
}

// The G-buffer is full, so the lowest bit of the motion's X says whether the surface is a mover:
// something that travels, unlike a plant that only sways. This is that bit of a half, in a float.
const MOVER_BIT: u32 = 1u << 13u;

fn pack_motion(motion: vec2f, travels: bool) -> vec2f {
    // Below this a half has fewer bits, and may be stored as zero.
    const LEAST_NORMAL = 1.0 / 16384.0;
    let bounded = clamp(motion, vec2f(-4096.0), vec2f(4096.0));
    let x = select(bounded.x, f32(travels) * LEAST_NORMAL, abs(bounded.x) < LEAST_NORMAL);
    return vec2f(bitcast<f32>((bitcast<u32>(x) & ~(2u * MOVER_BIT - 1u)) | select(0u, MOVER_BIT, travels)), bounded.y);
}

fn is_mover(packed_motion: vec2f) -> bool {
    return (bitcast<u32>(packed_motion.x) & MOVER_BIT) != 0u;
}

// What an occlusion map darkens is a crack, and what it leaves open has the relief of any object.
fn with_baked_visibility(surface: Surface, visibility: f32) -> Surface {
    return Surface(surface.albedo, surface.roughness, surface.normal, surface.metallic, 0.5 * visibility, surface.flags | FLAG_OCCLUDED);
}

// The share of the ambient light that an occlusion map leaves.
fn baked_visibility(relief: f32, is_occluded: bool) -> f32 {
    return select(1.0, saturate(2.0 * relief), is_occluded);
}

// It keeps the flags of `a`.
fn mix_surfaces(a: Surface, b: Surface, share: f32) -> Surface {
    // The hollows of `b` must not pass for occlusion.
    let relief = select(b.relief, 0.5, a.flags >= FLAG_OCCLUDED);
    let scalars = mix(vec3f(a.roughness, a.metallic, a.relief), vec3f(b.roughness, b.metallic, relief), share);
    let normal = normalize(mix(a.normal, b.normal, share) + vec3f(0.0, 1e-6, 0.0));
    return Surface(mix(a.albedo, b.albedo, share), scalars.x, normal, scalars.y, scalars.z, a.flags);
}

// A dielectric's F0: none, water's, most things', or a gem's.
fn f0_of_dielectric(flags: u32) -> f32 {
    return 0.01 * f32((1u << (flags & SPECULAR_MASK)) & ~1u);
}
