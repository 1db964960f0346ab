// The terrain in the G-buffer.
//
//   PAGES      sample the virtual texture; without it, blend the layers at every pixel
//   CLIFFS     blend the layers where the ground is too steep for pages seen from above
//   HOLES      cut out holes
//   UNDERSIDE  draw the back of the ground black, since holes let it be seen

#import rainshadow::common::view::view
#import rainshadow::gbuffer::surface::{FLAG_TERRAIN, GBufferOutput, Surface, mix_surfaces, pack_surface}
#import rainshadow::terrain::vertex::{PatchInstance, patch_position}
#import rainshadow::terrain_material::bindings::{CAMERA_ANCHOR, is_hole}
#import rainshadow::terrain_material::parallax::parallax_position
#import rainshadow::terrain_material::shape::sample_heightfield
#import rainshadow::terrain_material::surface::{clamp_footprint, locate_terrain_page, surface_from_layers, surface_from_pages}
#import rainshadow::virtual_texture::sample::vt_request

// Rise per metre at which blending by the pixel starts to take over. It is complete at twice this.
const CLIFF_STEEPNESS = #{CLIFF_STEEPNESS}.0;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) relative: vec3f,
}

@vertex
fn vertex(instance: PatchInstance, @builtin(vertex_index) index: u32) -> Varyings {
    let position = patch_position(instance, index);
    return Varyings(view.clip_from_relative * vec4f(position, 1.0), position);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> GBufferOutput {
    let dx = clamp_footprint(dpdx(in.relative), in.relative);
    let dy = clamp_footprint(dpdy(in.relative), in.relative);
#ifdef HOLES
    if is_hole(in.relative.xz) {
        discard;
    }
#endif
#ifdef UNDERSIDE
    if !is_front {
        return pack_surface(Surface(vec3f(0.0), 1.0, vec3f(0.0, -1.0, 0.0), 0.0, 0.0, FLAG_TERRAIN), 0u);
    }
#endif

    // The ground's texture is filtered already, and averaging it over the jitter would only blur it.
    // Upscaling is the exception: it gathers a finer mip's texels from the jitter.
    let jitter = select(view.jitter, vec2f(0.0), view.upscaling > 0.0);
    let position = in.relative - dx * jitter.x - dy * jitter.y;
#ifdef PAGES
    // Only half way to the finished picture's mip, since baking costs as much at any scale.
    let finer = sqrt(1.0 - view.upscaling);
    let lookup = locate_terrain_page(in.position.xy, parallax_position(position, dx, dy), dx * finer, dy * finer);
    var surface = surface_from_pages(lookup);
#ifdef CLIFFS
    // The triangle's own slope is a cheap first test, but would give the cliff a sawtooth edge.
    let face = cross(dx, dy);
    if length(face.xz) > 0.5 * CLIFF_STEEPNESS * abs(face.y) {
        let footprint = max(length(dx.xz), length(dy.xz));
        let cliff = saturate(length(sample_heightfield(CAMERA_ANCHOR, in.relative.xz, footprint).gradient) / CLIFF_STEEPNESS - 1.0);
        if cliff > 0.0 {
            surface = mix_surfaces(surface, surface_from_layers(position, dx, dy), cliff);
        }
    }
#endif
    return pack_surface(surface, vt_request(lookup));
#else
    return pack_surface(surface_from_layers(position, dx, dy), 0u);
#endif
}
