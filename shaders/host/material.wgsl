// A surface as a host's passes know it, and writing one to the G-buffer.

#import rainshadow::gbuffer::surface::{GBufferOutput, SPECULAR_MASK, SPECULAR_USUAL, Surface, pack_surface}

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

// What a fragment shader returns after the G-buffer.
fn write_material(material: Material) -> GBufferOutput {
    let flags = (material.flags & ~SPECULAR_MASK) | SPECULAR_USUAL;
    return pack_surface(Surface(material.albedo, material.roughness, material.normal, material.metallic, 0.5, flags), 0u);
}
