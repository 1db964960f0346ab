// Characters in a depth-only pass. Only a material with alpha runs the fragment stage.

#import rainshadow::characters::skinning::{SkinVertex, characters, pose_vertex}
#import rainshadow::depth::projection::clip_from_relative
#import rainshadow::objects::model::{ModelVertex, base_colour, material, plain_varyings}

struct CasterVaryings {
    @builtin(position) position: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
}

@vertex
fn vertex(in: ModelVertex, skin: SkinVertex) -> CasterVaryings {
    let relative = vec4f(pose_vertex(in, skin, 0u).position, 1.0) * characters[skin.instance].object.rows;
    return CasterVaryings(clip_from_relative * vec4f(relative, 1.0), in.uvs, in.colour.a);
}

@fragment
fn fragment(in: CasterVaryings) {
    if base_colour(plain_varyings(in.position, vec3f(0.0), vec3f(0.0), in.uvs, vec4f(in.alpha))).a < material.cutoff {
        discard;
    }
}
