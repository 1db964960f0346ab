// Opaque and cut-out objects in the G-buffer.
//
//   PROXY         it is the merged mesh of far objects
//   FADE          it is changing over to or from a proxy
//   CUT_OUT       discard below the material's cutoff
//   GROUND_BLEND  fade the object's base into the ground
//   PAGES         take that ground from the virtual texture

#import rainshadow::common::view::{earlier_pixel, view}
#import rainshadow::gbuffer::surface::{GBufferOutput, mix_surfaces, pack_surface}
#import rainshadow::objects::model::{
    ModelVertex, ObjectInstance, ObjectVaryings, ProxyVertex, base_colour, finish, is_faded_out, object_surface,
    place_proxy_vertex, place_vertex, proxy_surface,
}
#ifdef GROUND_BLEND
#import rainshadow::ground::bindings::CAMERA_ANCHOR
#import rainshadow::ground::shape::ground_shape
#import rainshadow::ground::surface::{limit_stretch, locate_ground, surface_from_layers, surface_from_pages}
#import rainshadow::virtual_texture::sample::vt_request
#endif

#ifdef PROXY
@vertex
fn vertex(in: ProxyVertex, instance: ObjectInstance) -> ObjectVaryings {
    return place_proxy_vertex(in, instance, view.clip_from_relative);
}
#else
@vertex
fn vertex(in: ModelVertex, instance: ObjectInstance) -> ObjectVaryings {
    return place_vertex(in, instance, view.clip_from_relative);
}
#endif

@fragment
fn fragment(in: ObjectVaryings, @builtin(front_facing) is_front: bool) -> GBufferOutput {
#ifdef PROXY
    let colour = vec4f(1.0);
    var surface = proxy_surface(in);
#else
    let colour = base_colour(in);
    var surface = object_surface(in, colour.rgb, is_front);
#endif
    var request = 0u;

#ifdef GROUND_BLEND
    let dx = limit_stretch(dpdx(in.relative), in.relative);
    let dy = limit_stretch(dpdy(in.relative), in.relative);
    let shape = ground_shape(CAMERA_ANCHOR, in.relative.xz, 0.0);
    let rise = in.relative.y + view.altitude - shape.height;
    if rise < in.ground_blend {
        // On a wall, a view from above would smear one row of texels upwards. So the ground is
        // folded up the wall from in front of it.
        let facing = normalize(cross(dy, dx)) * vec3f(1.0, 0.0, 1.0);
        let place = in.relative + facing * max(rise, 0.0);
#ifdef PAGES
        let lookup = locate_ground(in.position.xy, place, dx + facing * dx.y, dy + facing * dy.y);
        let beneath = surface_from_pages(lookup);
        request = vt_request(lookup);
#else
        let beneath = surface_from_layers(place, dx + facing * dx.y, dy + facing * dy.y);
#endif
        // The ground's bumps reach higher than its hollows, which frays the edge.
        let share = saturate(rise / in.ground_blend);
        let frayed = share + (0.5 - beneath.relief) * 4.0 * share * (1.0 - share);
        surface = mix_surfaces(surface, beneath, 1.0 - smoothstep(0.0, 1.0, frayed));
    }
#endif

#ifdef FADE
    if is_faded_out(in, view.noise_frame) {
        discard;
    }
#endif
#ifdef CUT_OUT
    if colour.a < finish.cutoff {
        discard;
    }
#endif
    var out = pack_surface(surface, request);
    out.motion = earlier_pixel(in.relative) - earlier_pixel(in.relative - in.moved);
    return out;
}
