// Block-compresses a batch of baked pages, one thread to a block.

#import rainshadow::virtual_texture::block_compression::{encode_channel, encode_colour}

@group(0) @binding(0) var colour: texture_2d<f32>;
@group(0) @binding(1) var normal: texture_2d<f32>;
@group(0) @binding(2) var relief: texture_2d<f32>;
@group(0) @binding(3) var<storage, read_write> colour_blocks: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> normal_blocks: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> relief_blocks: array<vec2u>;

const RED = vec4f(1.0, 0.0, 0.0, 0.0);
const GREEN = vec4f(0.0, 1.0, 0.0, 0.0);
const ALPHA = vec4f(0.0, 0.0, 0.0, 1.0);

fn load_block(source: texture_2d<f32>, block: vec2u, texels: ptr<function, array<vec4f, 16>>) {
    for (var i = 0u; i < 16u; i++) {
        (*texels)[i] = textureLoad(source, block * 4u + vec2u(i % 4u, i / 4u), 0);
    }
}

@compute @workgroup_size(8, 8)
fn compress(@builtin(global_invocation_id) block: vec3u) {
    let index = block.y * (textureDimensions(colour).x / 4u) + block.x;
    var texels: array<vec4f, 16>;
    load_block(colour, block.xy, &texels);
    colour_blocks[index] = vec4u(encode_channel(&texels, ALPHA), encode_colour(&texels));
    load_block(normal, block.xy, &texels);
    normal_blocks[index] = vec4u(encode_channel(&texels, RED), encode_channel(&texels, GREEN));
    load_block(relief, block.xy, &texels);
    relief_blocks[index] = encode_channel(&texels, RED);
}
