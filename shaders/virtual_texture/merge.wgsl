// Makes a page from its four children, by averaging.

#import rainshadow::common::math::fullscreen_position

const PAGE_SIDE: i32 = #{PAGE_SIDE};

struct Merge {
    // For each child, row by row: its corner in the cache and its layer.
    children: array<vec4i, 4>,
    // The last child that lies within the texture: 0 or 1 each way.
    last_child: vec2i,
    border: i32,
}

@group(0) @binding(0) var<uniform> merge: Merge;
@group(0) @binding(1) var cache: texture_2d_array<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// The parent's border reaches twice as far as the children's, so its outer half repeats theirs.
fn child_texel(texel: vec2i) -> vec4f {
    let payload = PAGE_SIDE - 2 * merge.border;
    let which = min(vec2i(texel >= vec2i(payload)), merge.last_child);
    let within = clamp(texel - which * payload + merge.border, vec2i(0), vec2i(PAGE_SIDE - 1));
    let child = merge.children[which.y * 2 + which.x];
    return textureLoad(cache, child.xy + within, child.z, 0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let texel = (vec2i(position.xy) - merge.border) * 2;
    let upper = child_texel(texel) + child_texel(texel + vec2i(1, 0));
    return (upper + child_texel(texel + vec2i(0, 1)) + child_texel(texel + vec2i(1, 1))) / 4.0;
}
