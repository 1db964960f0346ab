// Linear blend skinning in the vertex shader, after sparse morph targets. Every character of a model
// is an instance of one draw, and finds its own matrix palette in a buffer that all of them share.

#import rainshadow::objects::instance::ObjectInstance
#import rainshadow::objects::model::{ModelVertex, ObjectVaryings, transform_vertex}

// A body, or one of its garments.
struct CharacterInstance {
    object: ObjectInstance,
    // Places in `pose_data`: now, and as it was in the view's last frame.
    palette: vec2u,
    morph_weights: vec2u,
    // Where its tattoos begin there, and how many it has.
    tattoos: vec2u,
    is_morphed: u32,
}

// Up to eight bones, heaviest first.
struct SkinVertex {
    @location(6) bones: vec4u,
    @location(7) more_bones: vec4u,
    @location(8) weights: vec4f,
    @location(9) more_weights: vec4f,
    @location(5) instance: u32,
    @builtin(vertex_index) index: u32,
}

// A depth map has its projection in group 0.
#ifdef DEPTH_PASS
@group(2) @binding(3) var<storage> characters: array<CharacterInstance>;
@group(2) @binding(4) var<storage> pose_data: array<vec4f>;
@group(2) @binding(5) var<storage> morph_targets: array<u32>;
#else
@group(0) @binding(3) var<storage> characters: array<CharacterInstance>;
@group(0) @binding(4) var<storage> pose_data: array<vec4f>;
@group(0) @binding(5) var<storage> morph_targets: array<u32>;
#endif

// The buffer is a ring, whose length is a power of two.
fn load_pose_data(place: u32) -> vec4f {
    return pose_data[place & (arrayLength(&pose_data) - 1u)];
}

// The rows of its matrix.
fn load_bone(palette: u32, bone: u32) -> mat3x4f {
    let first = palette + 3u * bone;
    return mat3x4f(load_pose_data(first), load_pose_data(first + 1u), load_pose_data(first + 2u));
}

fn blend_bones(palette: u32, skin: SkinVertex) -> mat3x4f {
    var rows = load_bone(palette, skin.bones.x) * skin.weights.x;
    for (var next = 1; next < 4 && skin.weights[next] > 0.0; next++) {
        rows += load_bone(palette, skin.bones[next]) * skin.weights[next];
    }
    for (var next = 0; next < 4 && skin.more_weights[next] > 0.0; next++) {
        rows += load_bone(palette, skin.more_bones[next]) * skin.more_weights[next];
    }
    return rows;
}

// The targets of one mesh level are stored by vertex, in compressed sparse rows: the scale of the
// positions, the number of vertices, where each vertex's deltas begin, and then the deltas. A delta is
// four words: its morph, and its position and normal as 16-bit fractions.
fn morph(in: ModelVertex, index: u32, weights: u32) -> ModelVertex {
    var out = in;
    if index >= morph_targets[1] {
        return out;
    }
    let scale = bitcast<f32>(morph_targets[0]);
    for (var delta = morph_targets[2u + index]; delta < morph_targets[3u + index]; delta += 4u) {
        let number = morph_targets[delta];
        let weight = load_pose_data(weights + number / 4u)[number % 4u];
        if weight != 0.0 {
            let middle = unpack2x16snorm(morph_targets[delta + 2u]);
            out.position += vec3f(unpack2x16snorm(morph_targets[delta + 1u]), middle.x) * (scale * weight);
            out.normal += vec3f(middle.y, unpack2x16snorm(morph_targets[delta + 3u])) * (2.0 * weight);
        }
    }
    // A normal of zero asks for flat shading.
    out.normal *= f32(any(in.normal != vec3f(0.0)));
    return out;
}

// In the model's space. `frame` is 0 for this frame and 1 for the last.
fn pose_vertex(in: ModelVertex, skin: SkinVertex, frame: u32) -> ModelVertex {
    var out = in;
    if characters[skin.instance].is_morphed != 0u {
        out = morph(in, skin.index, characters[skin.instance].morph_weights[frame]);
    }
    let rows = blend_bones(characters[skin.instance].palette[frame], skin);
    out.position = vec4f(out.position, 1.0) * rows;
    // The cofactors keep a normal upright on its surface, however a joint is scaled.
    out.normal = out.normal * mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    out.tangent = vec4f(vec4f(in.tangent.xyz, 0.0) * rows, in.tangent.w);
    return out;
}

fn transform_skinned_vertex(in: ModelVertex, skin: SkinVertex, clip_from_relative: mat4x4f) -> ObjectVaryings {
    return transform_vertex(pose_vertex(in, skin, 0u), characters[skin.instance].object, clip_from_relative);
}

// Where the vertex was in the view's last frame, relative to the camera as it is now.
fn previous_position(in: ModelVertex, skin: SkinVertex) -> vec3f {
    return vec4f(pose_vertex(in, skin, 1u).position, 1.0) * characters[skin.instance].object.previous_rows;
}
