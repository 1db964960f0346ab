// The terrain in a depth-only pass.

#import rainshadow::depth::projection::clip_from_relative
#import rainshadow::terrain::vertex::{PatchInstance, patch_position}
#ifdef HOLES
#import rainshadow::terrain_material::bindings::is_hole
#endif

struct Varyings {
    @builtin(position) position: vec4f,
#ifdef HOLES
    @location(0) offset: vec2f,
#endif
}

@vertex
fn vertex(instance: PatchInstance, @builtin(vertex_index) index: u32) -> Varyings {
    let position = patch_position(instance, index);
    var out: Varyings;
    out.position = clip_from_relative * vec4f(position, 1.0);
#ifdef HOLES
    out.offset = position.xz;
#endif
    return out;
}

#ifdef HOLES
@fragment
fn fragment(in: Varyings) {
    if is_hole(in.offset) {
        discard;
    }
}
#endif
