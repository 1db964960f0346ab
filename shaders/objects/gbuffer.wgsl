// Opaque and cut-out objects in the G-buffer.
//
//   PROXY         it is an HLOD proxy: the merged mesh of far objects
//   FADE          it is changing over to or from a proxy
//   CUT_OUT       discard below the material's cutoff
//   GROUND_BLEND  fade the object's base into the ground
//   PAGES         take that ground from the virtual texture

#import rainshadow::common::view::{previous_pixel, upscaling_mip_bias, view, view_direction}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, GBufferOutput, mix_surfaces, pack_motion, pack_surface}
#import rainshadow::objects::instance::ObjectInstance
#import rainshadow::objects::model::{
    ModelVertex, ObjectVaryings, ProxyVertex, base_colour, discard_if_unseen, mip_bias,
    object_surface, proxy_surface, transform_proxy_vertex, transform_vertex,
}
#ifdef GROUND_BLEND
#import rainshadow::terrain_material::bindings::CAMERA_ANCHOR
#import rainshadow::terrain_material::shape::sample_heightfield
#import rainshadow::terrain_material::surface::{clamp_footprint, locate_terrain_page, surface_from_layers, surface_from_pages}
#import rainshadow::virtual_texture::sample::vt_request
#endif

@group(0) @binding(3) var<storage> instances: array<ObjectInstance>;

#ifdef PROXY
@vertex
fn vertex(in: ProxyVertex, @location(5) instance: u32) -> ObjectVaryings {
    return transform_proxy_vertex(in, instances[instance], view.clip_from_relative);
}
#else
@vertex
fn vertex(in: ModelVertex, @location(5) instance: u32) -> ObjectVaryings {
    return transform_vertex(in, instances[instance], view.clip_from_relative);
}
#endif

@fragment
fn fragment(in: ObjectVaryings, @builtin(front_facing) is_front: bool) -> GBufferOutput {
#ifdef PROXY
    let colour = vec4f(1.0);
    var surface = proxy_surface(in);
#else
    mip_bias = upscaling_mip_bias();
    let colour = base_colour(in);
    // Leaves often have the normals of their whole crown, whichever way a card is wound.
    let lean = dot(in.normal, view_direction(in.position.xy));
    let is_outside = select(is_front, lean < 0.0, (in.flags & FLAG_FOLIAGE) != 0u && lean != 0.0);
    var surface = object_surface(in, colour.rgb, is_outside);
#endif
    var request = 0u;

#ifdef GROUND_BLEND
    let dx = clamp_footprint(dpdx(in.relative), in.relative);
    let dy = clamp_footprint(dpdy(in.relative), in.relative);
    let shape = sample_heightfield(CAMERA_ANCHOR, in.relative.xz, 0.0);
    let rise = in.relative.y + view.altitude - shape.height;
    if rise < in.ground_blend {
        // On a wall, a view from above would smear one row of texels upwards. So the ground is
        // folded up the wall from in front of it.
        let outwards = normalize(cross(dy, dx)) * vec3f(1.0, 0.0, 1.0);
        let place = in.relative + outwards * max(rise, 0.0);
#ifdef PAGES
        let lookup = locate_terrain_page(in.position.xy, place, dx + outwards * dx.y, dy + outwards * dy.y);
        let beneath = surface_from_pages(lookup);
        request = vt_request(lookup);
#else
        let beneath = surface_from_layers(place, dx + outwards * dx.y, dy + outwards * dy.y);
#endif
        // The ground's bumps reach higher than its hollows, which frays the edge.
        let share = saturate(rise / in.ground_blend);
        let frayed = share + (0.5 - beneath.relief) * 4.0 * share * (1.0 - share);
        surface = mix_surfaces(surface, beneath, 1.0 - smoothstep(0.0, 1.0, frayed));
    }
#endif

    discard_if_unseen(in, colour.a, view.noise_frame);
    var out = pack_surface(surface, request);
    out.motion = pack_motion(previous_pixel(in.relative) - previous_pixel(in.relative - in.moved.xyz), in.moved.w > 0.0);
    return out;
}
