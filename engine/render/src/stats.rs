//! What a frame did, and what it cost.

use std::time::Duration;

use rainshadow_world::StreamingStats;

/// What [`Renderer::render`](crate::Renderer::render) did.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FrameStats {
    /// Nothing is left to stream: the same world and camera will give this same picture again.
    pub is_settled: bool,
    /// The terrain's virtual texture, unless it is turned off.
    pub pages: Option<PageStats>,
    /// Triangles of terrain in the G-buffer pass.
    pub terrain_triangles: u64,
    /// The draw calls that they took.
    pub terrain_draws: u32,
    /// Triangles of objects in view, after culling and levels of detail. Those that the GPU culls,
    /// which are added objects that share a model with 31 others or more, are counted a few frames late
    /// unless the camera has just jumped.
    pub object_triangles: u64,
    /// The draw calls that they took.
    pub object_draws: u32,
    /// The animated objects.
    pub characters: CharacterStats,
    /// The clouds' noise, maps and working targets, apart from their history.
    pub cloud_bytes: u64,
    /// Plants that the GPU holds.
    pub plants_resident: u64,
    /// Those of them that were near enough to the view to be culled one by one.
    pub plants_considered: u64,
    /// The memory that holds them, with their impostors.
    pub foliage_bytes: u64,
    /// How much of the world is in memory.
    pub streaming: StreamingStats,
    /// What streaming has taken of the calling thread since the last frame, with its uploads.
    pub streaming_time: Duration,
    /// The meshes of objects and proxies on the GPU.
    pub mesh_bytes: u64,
    /// The pool that holds them. The difference is its fragmentation.
    pub mesh_pool_bytes: u64,
    /// Pipelines that this frame had to compile. [`Renderer::warm_up`](crate::Renderer::warm_up)
    /// makes it 0.
    pub pipelines_compiled: u32,
}

/// What the animated objects took in one frame.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CharacterStats {
    /// How many are in view.
    pub drawn: u32,
    /// How many poses were worked out. Far characters share theirs, and one that neither the view nor any
    /// depth map sees has none.
    pub posed: u32,
    /// The morph targets on the GPU.
    pub morph_bytes: u64,
}

/// The state of the terrain's virtual texture.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PageStats {
    /// Pages that the cache can hold.
    pub capacity: u32,
    /// Pages that it holds.
    pub resident: u32,
    /// Pages baked in this frame.
    pub baked: u32,
    /// Pages that made way for them.
    pub evicted: u32,
    /// Mips by which the ground is blurred so that its pages fit. It is 0 if the cache is ample.
    pub mip_bias: f32,
    /// Whether pages are block-compressed.
    pub is_compressed: bool,
    /// The size of the cache, which all views share.
    pub cache_bytes: u64,
    /// The size of one view's page table.
    pub table_bytes: u64,
}

/// What the GPU reported of a view's latest frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Measurements {
    /// The time of each pass that ran. It is empty if the device has no timestamp queries.
    pub passes: Vec<(&'static str, Duration)>,
    /// The share of terrain pixels that had the mip they asked for, after any mip bias.
    pub sharp_share: Option<f32>,
}
