// Block-compresses one mip of a model's texture, one thread to a block.

#import rainshadow::virtual_texture::block_compression::{encode_bc3_block, encode_bc5_block}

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

@compute @workgroup_size(8, 8)
fn pair(@builtin(global_invocation_id) block: vec3u) {
    if all(block.xy * 4u < textureDimensions(source)) {
        blocks[block_index(block.xy)] = encode_bc5_block(source, block.xy);
    }
}
