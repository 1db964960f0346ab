// Everything that says what the ground looks like, before it is baked.

const MAX_LAYERS: u32 = #{MAX_LAYERS}u;
const NO_MASK: i32 = -1;

struct Layer {
    tint: vec3f,
    // Tiles a metre.
    frequency: f32,
    // Least, greatest, and how far the edges wander.
    slope: vec3f,
    roughness: f32,
    altitude: vec3f,
    relief: f32,
    // Slices of `masks`: the mask, the splat weight and the paint.
    mask_slices: vec3i,
    variation: f32,
    // Zero if the layer has no patches.
    patch_size: f32,
    patch_threshold: f32,
    mean_relief: f32,
    mean_luminance: f32,
    // The slice of the layer textures, or -1 for a plain colour.
    slice: i32,
    anti_tiling: u32,
}

struct Ground {
    size: vec2f,
    // Metres between height samples.
    spacing: vec2f,
    layer_count: u32,
    seed: u32,
    top_height_mip: u32,
    // The first mip of the heights that needs no window.
    whole_height_mip: u32,
    has_holes: u32,
    anisotropy: f32,
    // Of the virtual texture.
    texels_per_metre: f32,
    // The strength of the fine relief.
    relief: f32,
    layers: array<Layer, MAX_LAYERS>,
    // The metres of the finest thing in the layers' covers, or 0 if a rule has a hard edge.
    finest_cover_detail: f32,
}

struct SplitCoord {
    whole: vec2i,
    fraction: vec2f,
}

// The part of one mip of the heightmap that is in `heights`, row by row from `offset`.
struct HeightWindow {
    mip_size: vec2i,
    first: vec2i,
    size: vec2i,
    offset: u32,
}

// A point whose place in each grid the CPU worked out in double precision. Offsets from it are
// small, so texels stay exact at the far side of a large world.
struct Anchor {
    // Good only for what varies slowly.
    position: vec2f,
    // Texels from the imagery's focus.
    imagery_offset: vec2f,
    height_cell: SplitCoord,
    // For a page: metres a texel, and texels of imagery a metre.
    texel: f32,
    imagery_scale: vec2f,
    // The least and the greatest offset that the imagery covers.
    imagery_bounds: vec4f,
    tiles: array<SplitCoord, MAX_LAYERS>,
    height_windows: array<HeightWindow, #{HEIGHT_MIPS}>,
}

// The first anchor is the camera. The rest are the corners of the pages being baked.
const CAMERA_ANCHOR: u32 = 0u;

@group(3) @binding(0) var<uniform> ground: Ground;
@group(3) @binding(1) var<storage> anchors: array<Anchor>;
@group(3) @binding(2) var<storage> heights: array<f32>;
// Albedo; and normal X and Y, roughness and relief.
@group(3) @binding(3) var layer_colours: texture_2d_array<f32>;
@group(3) @binding(4) var layer_surfaces: texture_2d_array<f32>;
@group(3) @binding(5) var masks: texture_2d_array<f32>;
@group(3) @binding(6) var holes: texture_2d<f32>;
@group(3) @binding(7) var tiling_sampler: sampler;
@group(3) @binding(8) var mask_sampler: sampler;

fn terrain_uv(anchor: u32, offset: vec2f) -> vec2f {
    return (anchors[anchor].position + offset) / ground.size;
}

// `offset` is from the camera.
fn is_hole(offset: vec2f) -> bool {
    return ground.has_holes != 0u
        && textureSampleLevel(holes, mask_sampler, terrain_uv(CAMERA_ANCHOR, offset), 0.0).x > 0.5;
}
