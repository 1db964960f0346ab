//! Anchors: floating origins, whose place in each of the terrain's grids is worked out in double
//! precision.

use glam::{DVec2, IVec2, Vec2, Vec4};
use rainshadow_gpu::gpu_struct;
use rainshadow_world::views::terrain::{MAX_LAYERS, TerrainData};

use super::heights::HeightWindows;

gpu_struct! {
    pub(super) struct SplitCoord = "SplitCoord" in "terrain_material/bindings.wgsl" {
        whole: IVec2,
        fraction: Vec2,
    }
}

gpu_struct! {
    pub(crate) struct Anchor = "Anchor" in "terrain_material/bindings.wgsl" {
        position: Vec2,
        pub imagery_offset: Vec2,
        height_cell: SplitCoord,
        pub texel: f32,
        _padding: f32,
        pub imagery_scale: Vec2,
        pub imagery_bounds: Vec4,
        tiles: [SplitCoord; MAX_LAYERS],
        height_windows: HeightWindows,
    }
}

impl SplitCoord {
    fn at(tiles: DVec2) -> Self {
        Self {
            whole: tiles.floor().as_i64vec2().as_ivec2(),
            fraction: (tiles - tiles.floor()).as_vec2(),
        }
    }
}

impl Anchor {
    pub(super) fn at(position: DVec2, ground: &TerrainData, height_windows: HeightWindows) -> Self {
        let tile = |index: usize| {
            ground
                .layers
                .get(index)
                .map(|layer| SplitCoord::at(position / layer.repeat))
                .unwrap_or_default()
        };
        Self {
            position: position.as_vec2(),
            height_cell: SplitCoord::at(position / ground.heights.spacing()),
            tiles: std::array::from_fn(tile),
            height_windows,
            ..Self::default()
        }
    }
}
