// Block-compresses a batch of baked pages, one thread to a block.

#import rainshadow::virtual_texture::block_compression::{encode_bc3_block, encode_bc4_block, encode_bc5_block}

@group(0) @binding(0) var colour: texture_2d<f32>;
@group(0) @binding(1) var normal: texture_2d<f32>;
@group(0) @binding(2) var relief: texture_2d<f32>;
@group(0) @binding(3) var<storage, read_write> colour_blocks: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> normal_blocks: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> relief_blocks: array<vec2u>;

@compute @workgroup_size(8, 8)
fn compress(@builtin(global_invocation_id) block: vec3u) {
    let index = block.y * (textureDimensions(colour).x / 4u) + block.x;
    colour_blocks[index] = encode_bc3_block(colour, block.xy);
    normal_blocks[index] = encode_bc5_block(normal, block.xy);
    relief_blocks[index] = encode_bc4_block(relief, block.xy);
}
