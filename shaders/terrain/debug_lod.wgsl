// The debug view of CDLOD: a hue for each level, and the edges of its quads.

#import rainshadow::common::view::view
#import rainshadow::gbuffer::surface::{FLAG_TERRAIN, GBufferOutput, Surface, pack_surface}
#import rainshadow::terrain::vertex::{PatchInstance, patch_position, patch_vertex}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) relative: vec3f,
    @location(1) quads: vec2f,
    @location(2) @interpolate(flat) level: u32,
}

@vertex
fn vertex(instance: PatchInstance, @builtin(vertex_index) index: u32) -> Varyings {
    let position = patch_position(instance, index);
    let quads = vec2f(patch_vertex(instance, index)) / f32(1u << instance.thinnings);
    return Varyings(view.clip_from_relative * vec4f(position, 1.0), position, quads, instance.level);
}

@fragment
fn fragment(in: Varyings) -> GBufferOutput {
    let from_edge = abs(fract(in.quads + 0.5) - 0.5) / fwidth(in.quads);
    let hue = 0.45 + 0.35 * cos(f32(in.level) * 1.1 - vec3f(0.0, 2.1, 4.2));
    let albedo = hue * mix(0.35, 1.0, saturate(min(from_edge.x, from_edge.y)));
    let normal = normalize(cross(dpdy(in.relative), dpdx(in.relative)));
    return pack_surface(Surface(albedo, 1.0, normal, 0.0, 0.5, FLAG_TERRAIN), 0u);
}
