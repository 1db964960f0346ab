// Opaque and cut-out characters in the G-buffer.
//
//   FADE     it is changing over to or from an HLOD proxy
//   CUT_OUT  discard below the material's cutoff
//   TATTOOS  it has some

#import rainshadow::characters::skinning::{SkinVertex, characters, previous_position, transform_skinned_vertex}
#import rainshadow::common::view::{previous_pixel, upscaling_mip_bias, view}
#import rainshadow::gbuffer::surface::{GBufferOutput, pack_motion, pack_surface}
#import rainshadow::objects::model::{ModelVertex, base_colour, discard_if_unseen, mip_bias, object_surface, plain_varyings}
#ifdef TATTOOS
#import rainshadow::characters::tattoos::apply_tattoos
#endif

struct CharacterVaryings {
    // The forward pass must find exactly the depth that this pass wrote.
    @builtin(position) @invariant position: vec4f,
    @location(0) relative: vec3f,
    @location(1) previous: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    @location(5) colour: vec4f,
    @location(6) @interpolate(flat) flags: u32,
    @location(7) @interpolate(flat) dither: vec2f,
    @location(8) @interpolate(flat) tattoos: vec2u,
}

@vertex
fn vertex(in: ModelVertex, skin: SkinVertex) -> CharacterVaryings {
    let now = transform_skinned_vertex(in, skin, view.clip_from_relative);
    return CharacterVaryings(
        now.position,
        now.relative,
        previous_position(in, skin),
        now.normal,
        now.tangent,
        now.uvs,
        now.colour,
        now.flags,
        now.dither,
        characters[skin.instance].tattoos,
    );
}

@fragment
fn fragment(in: CharacterVaryings, @builtin(front_facing) is_front: bool) -> GBufferOutput {
    var object = plain_varyings(in.position, in.relative, in.normal, in.uvs, in.colour);
    object.tangent = in.tangent;
    object.flags = in.flags;
    object.dither = in.dither;
    mip_bias = upscaling_mip_bias();
    let colour = base_colour(object);
#ifdef TATTOOS
    let surface = object_surface(object, apply_tattoos(colour.rgb, in.uvs.zw, in.tattoos), is_front);
#else
    let surface = object_surface(object, colour.rgb, is_front);
#endif

    discard_if_unseen(object, colour.a, view.noise_frame);
    var out = pack_surface(surface, 0u);
    out.motion = pack_motion(previous_pixel(in.relative) - previous_pixel(in.previous), true);
    return out;
}
