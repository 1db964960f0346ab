//! Points whose place in each of the ground's grids is worked out in double precision.

use glam::{DVec2, IVec2, Vec2};
use rainshadow_world::internal::{Ground, MAX_LAYERS};

use super::heights::Windows;
use crate::gpu::gpu_struct;

gpu_struct! {
    pub(super) struct Tile = "Tile" in "ground/bindings.wgsl" {
        whole: IVec2,
        fraction: Vec2,
    }
}

gpu_struct! {
    pub(super) struct Anchor = "Anchor" in "ground/bindings.wgsl" {
        position: Vec2,
        pub imagery_offset: Vec2,
        height_cell: Tile,
        pub texel: f32,
        _padding: f32,
        pub imagery_scale: Vec2,
        tiles: [Tile; MAX_LAYERS],
        height_windows: Windows,
    }
}

impl Tile {
    fn at(tiles: DVec2) -> Self {
        Self {
            whole: tiles.floor().as_i64vec2().as_ivec2(),
            fraction: (tiles - tiles.floor()).as_vec2(),
        }
    }
}

impl Anchor {
    pub fn at(position: DVec2, ground: &Ground, height_windows: Windows) -> Self {
        let tile = |index: usize| {
            ground
                .layers
                .get(index)
                .map(|layer| Tile::at(position / layer.repeat))
                .unwrap_or_default()
        };
        Self {
            position: position.as_vec2(),
            height_cell: Tile::at(position / ground.heights.spacing()),
            tiles: std::array::from_fn(tile),
            height_windows,
            ..Self::default()
        }
    }
}
