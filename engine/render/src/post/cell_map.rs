//! The states of the streaming cells around the camera, for their debug view.

use glam::{DVec2, IVec2, Vec2, Vec4};
use rainshadow_gpu::{Gpu, TextureDesc, gpu_struct};
use rainshadow_world::views::cells::{CellShape, CellView};

/// Cells across the map.
const SIDE: i32 = 512;

gpu_struct! {
    pub(super) struct CellGridUniform = "CellGrid" in "post/cells.wgsl" {
        from_relative: Vec4,
        camera: Vec2,
        is_hexagonal: u32,
        _padding: u32,
    }
}

pub(crate) struct CellMap {
    pub(super) cell_grid: CellGridUniform,
    states: Vec<u8>,
}

impl CellMap {
    pub fn new(streamer: &CellView<'_>, camera: DVec2) -> Self {
        let grid = streamer.grid();
        let (corner, matrix) = (grid.cell_at(camera) - SIDE / 2, grid.lattice_from_world());
        let mut states = vec![0; (SIDE * SIDE) as usize];
        for (cell, state) in streamer.cell_states() {
            let place = cell - corner;
            if place == place.clamp(IVec2::ZERO, IVec2::splat(SIDE - 1)) {
                let shown = &mut states[(place.y * SIDE + place.x) as usize];
                *shown = (state as u8).max(*shown);
            }
        }
        let cell_grid = CellGridUniform {
            from_relative: matrix.as_mat2().to_cols_array().into(),
            camera: (matrix * camera - corner.as_dvec2()).as_vec2(),
            is_hexagonal: (grid.shape == CellShape::Hexagon).into(),
            _padding: 0,
        };
        Self { cell_grid, states }
    }

    pub(super) fn upload(&self, gpu: &Gpu) -> wgpu::TextureView {
        let (format, usage) = (wgpu::TextureFormat::R8Unorm, wgpu::TextureUsages::COPY_DST);
        let texture = gpu.texture("cell states", TextureDesc::new([SIDE as u32; 2], format, usage));
        gpu.write_layer(&texture, 0, &self.states);
        texture.create_view(&Default::default())
    }
}
