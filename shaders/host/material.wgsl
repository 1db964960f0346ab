// A surface as a host's passes know it, and writing one to the G-buffer.

#import rainshadow::common::view::previous_pixel
#import rainshadow::gbuffer::surface::{GBufferOutput, SPECULAR_MASK, SPECULAR_USUAL, Surface, pack_motion, pack_surface}

const MOVING: u32 = #{FLAG_MOVING}u;
const TERRAIN: u32 = #{FLAG_TERRAIN}u;
const DRY: u32 = #{FLAG_DRY}u;
const FOLIAGE: u32 = #{FLAG_FOLIAGE}u;
const HOST_A: u32 = #{FLAG_HOST_A}u;
const HOST_B: u32 = #{FLAG_HOST_B}u;

struct Material {
    // Linear.
    albedo: vec3f,
    // In world space.
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    flags: u32,
}

// A matt, grey, level surface. Start from it and set fields by name, and no later field can break you.
fn default_material() -> Material {
    return Material(vec3f(0.5), vec3f(0.0, 1.0, 0.0), 1.0, 0.0, 0u);
}

// What a fragment shader returns after the G-buffer.
fn write_material(material: Material) -> GBufferOutput {
    let flags = (material.flags & ~SPECULAR_MASK) | SPECULAR_USUAL;
    return pack_surface(Surface(material.albedo, material.roughness, material.normal, material.metallic, 0.5, flags), 0u);
}

// The same for a surface that moves, so that anti-aliasing follows it. `relative` is its position in
// metres from the camera, and `moved` is how far it has moved through the world since the last frame.
fn write_moving_material(material: Material, relative: vec3f, moved: vec3f) -> GBufferOutput {
    var out = write_material(material);
    out.motion = pack_motion(previous_pixel(relative) - previous_pixel(relative - moved), true);
    return out;
}
