// The terrain in the G-buffer.
//
//   PAGES   sample the virtual texture; without it, blend the layers at every pixel
//   CLIFFS  blend the layers where the ground is too steep for pages seen from above
//   HOLES   cut out holes

#import rainshadow::common::math::filter_width
#import rainshadow::common::normals::unpack_upward_normal
#import rainshadow::common::view::view
#import rainshadow::gbuffer::surface::{FLAG_TERRAIN, GBufferOutput, SPECULAR_USUAL, Surface, pack_surface}
#import rainshadow::ground::bindings::{CAMERA_ANCHOR, ground, is_hole}
#import rainshadow::ground::layers::blend_layers
#import rainshadow::ground::shape::{ground_shape, shape_normal}
#import rainshadow::ground::tiling::GroundPoint
#import rainshadow::terrain::vertex::{PatchInstance, grid, patch_position}
#import rainshadow::virtual_texture::sample::{VtLookup, vt_locate_from_focus, vt_plane_c, vt_request, vt_sample, vt_sampler}

const FLAGS = SPECULAR_USUAL | FLAG_TERRAIN;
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

// A triangle seen edge-on would ask for a mip so coarse that its normal is another hill's.
fn limit_stretch(side: vec3f, relative: vec3f) -> vec3f {
    const MAX_STRETCH = #{MAX_STRETCH}.0;
    let pixel = 2.0 * length(view.up) / view.size.y * select(dot(relative, view.forward), 1.0, view.is_orthographic != 0u);
    return side * min(MAX_STRETCH * pixel * inverseSqrt(max(dot(side, side), 1e-20)), 1.0);
}

fn surface_from_layers(relative: vec3f, dx: vec3f, dy: vec3f) -> Surface {
    let footprint = filter_width(dx.xz, dy.xz, ground.anisotropy);
    let normal = shape_normal(ground_shape(CAMERA_ANCHOR, relative.xz, footprint));
    let position = relative + vec3f(0.0, grid.camera_altitude, 0.0);
    let blended = blend_layers(GroundPoint(position, CAMERA_ANCHOR, dx, footprint, dy, normal));
    return Surface(blended.albedo, blended.roughness, blended.normal, 0.0, blended.relief, FLAGS);
}

fn surface_from_pages(lookup: VtLookup) -> Surface {
    let colour = vt_sample(lookup, 0u);
    let normal = unpack_upward_normal(vt_sample(lookup, 1u).xy);
    // Relief is not seen directly, so one tap will do.
    let relief = textureSampleLevel(vt_plane_c, vt_sampler, lookup.finer.uv, lookup.finer.layer, 0.0).x;
    return Surface(colour.rgb, colour.a, normal, 0.0, relief, FLAGS);
}

@fragment
fn fragment(in: Varyings) -> GBufferOutput {
    let dx = limit_stretch(dpdx(in.relative), in.relative);
    let dy = limit_stretch(dpdy(in.relative), in.relative);
#ifdef HOLES
    if is_hole(in.relative.xz) {
        discard;
    }
#endif

#ifdef PAGES
    let scale = grid.texels_per_metre;
    let lookup = vt_locate_from_focus(in.relative.xz * scale, dx.xz * scale, dy.xz * scale);
    var surface = surface_from_pages(lookup);
#ifdef CLIFFS
    let face = cross(dx, dy);
    let cliff = saturate(length(face.xz) / max(abs(face.y) * CLIFF_STEEPNESS, 1e-20) - 1.0);
    if cliff > 0.0 {
        let sharp = surface_from_layers(in.relative, dx, dy);
        surface.albedo = mix(surface.albedo, sharp.albedo, cliff);
        surface.roughness = mix(surface.roughness, sharp.roughness, cliff);
        surface.normal = normalize(mix(surface.normal, sharp.normal, cliff));
        surface.relief = mix(surface.relief, sharp.relief, cliff);
    }
#endif
    return pack_surface(surface, vt_request(lookup));
#else
    return pack_surface(surface_from_layers(in.relative, dx, dy), 0u);
#endif
}
