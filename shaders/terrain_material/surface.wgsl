// The ground's surface at a pixel, from its pages or from its layers. Positions are from the camera.

#import rainshadow::common::math::filter_width
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::normals::unpack_hemi_octahedral
#import rainshadow::common::view::{is_temporal, view}
#import rainshadow::gbuffer::surface::{FLAG_TERRAIN, SPECULAR_USUAL, Surface}
#import rainshadow::terrain_material::bindings::{CAMERA_ANCHOR, ground}
#import rainshadow::terrain_material::layers::blend_layers
#import rainshadow::terrain_material::relief::sample_with_relief
#import rainshadow::terrain_material::shape::heightfield_normal
#import rainshadow::terrain_material::tiling::TerrainPoint
#import rainshadow::virtual_texture::sample::{NO_DITHER, VtLookup, one_tap_of, vt_locate_dithered, vt_plane_c, vt_sample, vt_sampler}

const FLAGS: u32 = SPECULAR_USUAL | FLAG_TERRAIN;

// A triangle seen edge-on would ask for a mip so coarse that its normal is another hill's.
fn clamp_footprint(side: vec3f, relative: vec3f) -> vec3f {
    const MAX_STRETCH = #{MAX_STRETCH}.0;
    let pixel = 2.0 * length(view.up) / view.size.y * select(dot(relative, view.forward), 1.0, view.is_orthographic != 0u);
    return side * min(MAX_STRETCH * pixel * inverseSqrt(max(dot(side, side), 1e-20)), 1.0);
}

fn surface_from_layers(relative: vec3f, dx: vec3f, dy: vec3f) -> Surface {
    let footprint = filter_width(dx.xz, dy.xz, ground.anisotropy);
    let normal = heightfield_normal(sample_with_relief(CAMERA_ANCHOR, relative.xz, footprint));
    let position = relative + vec3f(0.0, view.altitude, 0.0);
    let blended = blend_layers(TerrainPoint(position, CAMERA_ANCHOR, dx, footprint, dy, normal));
    return Surface(blended.albedo, blended.roughness, blended.normal, 0.0, blended.relief, FLAGS);
}

fn locate_terrain_page(pixel: vec2f, relative: vec3f, dx: vec3f, dy: vec3f) -> VtLookup {
    let scale = ground.texels_per_metre;
    let dither = select(NO_DITHER, interleaved_gradient_noise(pixel, view.noise_frame), is_temporal());
    var lookup = vt_locate_dithered(relative.xz * scale, dx.xz * scale, dy.xz * scale, dither);
    // A still can afford every tap.
    if is_temporal() && view.is_live != 0u {
        lookup.finer = one_tap_of(lookup.finer, fract(11.0 * dither));
    }
    return lookup;
}

fn surface_from_pages(lookup: VtLookup) -> Surface {
    let colour = vt_sample(lookup, 0u);
    let normal = unpack_hemi_octahedral(vt_sample(lookup, 1u).xy);
    // Relief is not seen directly, so one tap will do.
    let relief = textureSampleLevel(vt_plane_c, vt_sampler, lookup.finer.uv, lookup.finer.layer, 0.0).x;
    return Surface(colour.rgb, colour.a, normal, 0.0, relief, FLAGS);
}
