//! Drawing decals into pages, after the layers and before compression.

mod assets;
mod pipelines;
mod stamp;

use std::ops::Range;

use rainshadow_world::internal::{Geometry, Piece, Scene, maps, mesh_data};

use crate::error::Result;
use crate::gpu::{Gpu, GrowingBuffer, MipMaker, Recorder, colour_target, depth_target};
use crate::ground::{BATCH_PAGES, BakeTargets, Footprint};
use crate::virtual_texture::PAGE_SIDE;
use assets::{Assets, MeshBuffers};
use pipelines::Pipelines;
use stamp::Stamp;

/// A frame takes on no more pages once it has this many stamps.
const STAMP_BUDGET: usize = 50_000;
/// Ten to a texel. With the budget, it keeps the stamps within the smallest limit on buffers.
const MAX_PAGE_STAMPS: usize = 700_000;

enum Shape {
    Flat,
    Mesh(MeshBuffers),
    /// The first pass over splines that join.
    RibbonClaim,
    Ribbon,
}

/// One draw call.
struct Run {
    shape: Shape,
    material: wgpu::BindGroup,
    stamps: Range<u32>,
}

pub(crate) struct DecalPass {
    /// Made when the first decal is seen.
    pipelines: Option<Pipelines>,
    assets: Assets,
    stamps: Vec<Stamp>,
    buffer: GrowingBuffer,
    /// The draw calls of each of the frame's pages.
    pages: Vec<Vec<Run>>,
}

impl DecalPass {
    pub fn new(gpu: &Gpu, is_compressed: bool) -> Self {
        let buffer = GrowingBuffer::new(gpu, "decal stamps", wgpu::BufferUsages::STORAGE);
        Self {
            pipelines: None,
            assets: Assets::new(gpu, is_compressed),
            stamps: Vec::new(),
            buffer,
            pages: Vec::new(),
        }
    }

    pub fn version(&self) -> u64 {
        self.pipelines.as_ref().map_or(0, Pipelines::version)
    }

    pub fn begin_frame(&mut self) {
        self.stamps.clear();
        self.pages.clear();
    }

    /// Frees the textures and meshes of decals that are gone.
    pub fn release_unused(&mut self) {
        self.assets.release_unused();
    }

    /// Gathers the decals of the frame's next page. Returns whether there is room for another.
    pub fn add_page(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipMaker,
        scene: &Scene,
        page: Footprint,
    ) -> Result<bool> {
        scene.decals_in(page.area, page.texel, |pieces| self.add_pieces(gpu, mips, pieces, page))
    }

    fn add_pieces(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipMaker,
        mut pieces: Vec<Piece<'_>>,
        page: Footprint,
    ) -> Result<bool> {
        if pieces.len() > MAX_PAGE_STAMPS {
            log::warn!(
                "{} decals overlap near {}; only the top {MAX_PAGE_STAMPS} are drawn",
                pieces.len(),
                page.area.min
            );
            pieces.drain(..pieces.len() - MAX_PAGE_STAMPS);
        }
        let anchor = self.pages.len() as u32 + 1;
        let groups: Vec<_> = pieces.chunk_by(|a, b| a.group == b.group).collect();
        let mut runs = Vec::new();
        for (rank, group) in groups.iter().enumerate() {
            let depths = glam::Vec2::new(rank as f32, 1.0) / groups.len() as f32;
            for alike in group.chunk_by(can_share_a_draw) {
                let first = self.stamps.len() as u32;
                self.stamps
                    .extend(alike.iter().map(|piece| Stamp::new(piece, page, anchor, depths)));
                let (stamps, material) = (
                    first..self.stamps.len() as u32,
                    self.assets.material(gpu, mips, alike[0].material)?,
                );
                let shape = match alike[0].geometry {
                    Geometry::Flat(_) => Shape::Flat,
                    Geometry::Mesh(_, mesh) => Shape::Mesh(self.assets.mesh(gpu, mesh)),
                    Geometry::Ribbon { .. } => {
                        runs.push(Run {
                            shape: Shape::RibbonClaim,
                            material: material.clone(),
                            stamps: stamps.clone(),
                        });
                        Shape::Ribbon
                    }
                };
                runs.push(Run { shape, material, stamps });
            }
        }
        self.pages.push(runs);
        Ok(self.stamps.len() < STAMP_BUDGET)
    }

    pub fn upload(&mut self, gpu: &Gpu, ground: &wgpu::BindGroupLayout) -> Result<()> {
        if self.stamps.is_empty() {
            return Ok(());
        }
        let is_replaced = self.buffer.write(gpu, &self.stamps);
        match &mut self.pipelines {
            Some(pipelines) if is_replaced => pipelines.bind_stamps(gpu, &self.buffer.buffer),
            Some(_) => {}
            None => {
                self.pipelines =
                    Some(Pipelines::new(gpu, &self.buffer.buffer, &self.assets.layout, ground)?)
            }
        }
        Ok(())
    }

    /// Draws onto a batch that holds `pages` of the frame's.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        targets: &BakeTargets,
        ground: &Option<wgpu::BindGroup>,
        pages: Range<u32>,
    ) {
        let batch = &self.pages[pages.start as usize..pages.end as usize];
        let Some(pipelines) =
            self.pipelines.as_ref().filter(|_| batch.iter().any(|runs| !runs.is_empty()))
        else {
            return;
        };
        let mut pass = recorder.render_pass(
            "bake decals",
            &targets.each_ref().map(|view| colour_target(view, false)),
            depth_target(&pipelines.depth),
        );
        pass.set_bind_group(0, &pipelines.stamps, &[]);
        pass.set_bind_group(3, ground, &[]);
        for (page, runs) in pages.zip(batch) {
            let left = page % BATCH_PAGES * PAGE_SIDE;
            pass.set_viewport(left as f32, 0.0, PAGE_SIDE as f32, PAGE_SIDE as f32, 0.0, 1.0);
            pass.set_scissor_rect(left, 0, PAGE_SIDE, PAGE_SIDE);
            for run in runs {
                pipelines.set(&mut pass, &run.shape);
                pass.set_bind_group(1, &run.material, &[]);
                if let Shape::Mesh(mesh) = &run.shape {
                    mesh.draw(&mut pass, run.stamps.clone());
                } else {
                    pass.draw(0..4, run.stamps.clone());
                }
            }
        }
    }
}

fn can_share_a_draw(a: &Piece<'_>, b: &Piece<'_>) -> bool {
    let have_one_shape = match (a.geometry, b.geometry) {
        (Geometry::Flat(_), Geometry::Flat(_))
        | (Geometry::Ribbon { .. }, Geometry::Ribbon { .. }) => true,
        (Geometry::Mesh(_, a), Geometry::Mesh(_, b)) => {
            std::sync::Arc::ptr_eq(mesh_data(a), mesh_data(b))
        }
        _ => false,
    };
    have_one_shape
        && (std::ptr::eq(a.material, b.material)
            || maps(a.material).key() == maps(b.material).key())
}
