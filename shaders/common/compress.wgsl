// Block-compresses one mip of a texture to BC3 or BC5, one thread to a block.

#import rainshadow::common::math::linear_to_srgb
#import rainshadow::virtual_texture::block_compression::{encode_bc3_block, encode_bc5_block, encode_channel, encode_colour, load_block}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> blocks: array<vec4u>;

// Rows of blocks are copied to the texture from multiples of 256 bytes.
fn block_index(block: vec2u) -> u32 {
    return block.y * ((textureDimensions(source).x + 63u) / 64u * 16u) + block.x;
}

@compute @workgroup_size(8, 8)
fn colour(@builtin(global_invocation_id) block: vec3u) {
    if all(block.xy * 4u < textureDimensions(source)) {
        blocks[block_index(block.xy)] = encode_bc3_block(source, block.xy);
    }
}

// Loading from an sRGB texture decodes it, but blocks hold the values as they were stored.
@compute @workgroup_size(8, 8)
fn srgb_colour(@builtin(global_invocation_id) block: vec3u) {
    if all(block.xy * 4u < textureDimensions(source)) {
        var texels: array<vec4f, 16>;
        load_block(source, block.xy, &texels);
        for (var i = 0u; i < 16u; i++) {
            texels[i] = vec4f(linear_to_srgb(texels[i].rgb), texels[i].a);
        }
        blocks[block_index(block.xy)] = vec4u(encode_channel(&texels, vec4f(0.0, 0.0, 0.0, 1.0)), encode_colour(&texels));
    }
}

@compute @workgroup_size(8, 8)
fn pair(@builtin(global_invocation_id) block: vec3u) {
    if all(block.xy * 4u < textureDimensions(source)) {
        blocks[block_index(block.xy)] = encode_bc5_block(source, block.xy);
    }
}
