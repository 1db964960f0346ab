// A batch of pages is baked side by side, into four targets that decals can blend one by one.

const PAGE_SIDE: u32 = #{PAGE_SIDE}u;
const BATCH_PAGES: u32 = #{BATCH_PAGES}u;

struct BakeOutput {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) roughness: vec4f,
    @location(3) relief: vec4f,
}

// Texels from the corner of the page that a fragment lies in.
fn page_texel(fragment: vec4f) -> vec2f {
    return vec2f(vec2u(fragment.xy) % PAGE_SIDE) + 0.5;
}
