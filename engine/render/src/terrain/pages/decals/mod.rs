//! Drawing decals into pages, after the layers and before compression.

mod assets;
mod instance;
mod pipelines;

use std::ops::Range;

use rainshadow_gpu::{Gpu, GrowableBuffer, MipGenerator, Recorder, colour_target, depth_target};
use rainshadow_world::views::decals::{DecalDraw, DecalGeometry, DecalView};

use super::baker::{BATCH_PAGES, BakeTargets};
use crate::error::Result;
use crate::terrain::footprint::PageFootprint;
use crate::virtual_texture::PAGE_SIDE;
use assets::{DecalAssets, DecalMesh};
use instance::DecalInstance;
use pipelines::DecalPipelines;

/// A frame takes on no more pages once it has this many instances.
const INSTANCE_BUDGET: usize = 50_000;
/// Ten to a texel. With the budget, it keeps the instances within the smallest limit on buffers.
const MAX_PAGE_INSTANCES: usize = 700_000;

enum DecalShape {
    Flat,
    Mesh(DecalMesh),
    /// The depth prepass over splines that join.
    RibbonPrepass,
    Ribbon,
}

/// One draw call.
struct DecalBatch {
    shape: DecalShape,
    material: wgpu::BindGroup,
    instances: Range<u32>,
}

pub(crate) struct DecalBaker {
    /// Made when the first decal is seen, or by the warm-up.
    pipelines: Option<DecalPipelines>,
    assets: DecalAssets,
    instances: Vec<DecalInstance>,
    buffer: GrowableBuffer,
    /// The draw calls of each of the frame's pages.
    pages: Vec<Vec<DecalBatch>>,
}

impl DecalBaker {
    pub fn new(gpu: &Gpu, is_compressed: bool) -> Self {
        let buffer = GrowableBuffer::new(gpu, "decal instances", wgpu::BufferUsages::STORAGE);
        Self {
            pipelines: None,
            assets: DecalAssets::new(gpu, is_compressed),
            instances: Vec::new(),
            buffer,
            pages: Vec::new(),
        }
    }

    pub fn version(&self) -> u64 {
        self.pipelines.as_ref().map_or(0, DecalPipelines::version)
    }

    pub fn begin_frame(&mut self) {
        self.instances.clear();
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
        mips: &mut MipGenerator,
        decals: DecalView<'_>,
        page: PageFootprint,
    ) -> Result<bool> {
        profiling::function_scope!();
        decals.draws_in(page.area, page.texel, |pieces| self.add_pieces(gpu, mips, pieces, page))
    }

    fn add_pieces(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        mut pieces: Vec<DecalDraw<'_>>,
        page: PageFootprint,
    ) -> Result<bool> {
        if pieces.len() > MAX_PAGE_INSTANCES {
            log::warn!(
                "{} decals overlap near {}; only the top {MAX_PAGE_INSTANCES} are drawn",
                pieces.len(),
                page.area.min
            );
            pieces.drain(..pieces.len() - MAX_PAGE_INSTANCES);
        }
        let anchor = self.pages.len() as u32 + 1;
        let groups: Vec<_> = pieces.chunk_by(|a, b| a.group == b.group).collect();
        let mut draws = Vec::new();
        for (rank, group) in groups.iter().enumerate() {
            let depths = glam::Vec2::new(rank as f32, 1.0) / groups.len() as f32;
            for alike in group.chunk_by(can_share_a_draw) {
                let first = self.instances.len() as u32;
                self.instances.extend(
                    alike.iter().map(|piece| DecalInstance::new(piece, page, anchor, depths)),
                );
                let (instances, material) = (
                    first..self.instances.len() as u32,
                    self.assets.material(gpu, mips, alike[0].material)?,
                );
                let shape = match alike[0].geometry {
                    DecalGeometry::Flat(_) => DecalShape::Flat,
                    DecalGeometry::Mesh(_, mesh) => DecalShape::Mesh(self.assets.mesh(gpu, mesh)),
                    DecalGeometry::Ribbon { .. } => {
                        draws.push(DecalBatch {
                            shape: DecalShape::RibbonPrepass,
                            material: material.clone(),
                            instances: instances.clone(),
                        });
                        DecalShape::Ribbon
                    }
                };
                draws.push(DecalBatch { shape, material, instances });
            }
        }
        self.pages.push(draws);
        Ok(self.instances.len() < INSTANCE_BUDGET)
    }

    pub fn upload(&mut self, gpu: &Gpu) -> Result<()> {
        if self.instances.is_empty() {
            return Ok(());
        }
        let is_replaced = self.buffer.write(gpu, &self.instances);
        if let Some(pipelines) = self.pipelines.as_mut().filter(|_| is_replaced) {
            pipelines.bind_instances(gpu, &self.buffer.buffer);
        }
        self.prepare_pipelines(gpu)
    }

    pub fn prepare_pipelines(&mut self, gpu: &Gpu) -> Result<()> {
        if self.pipelines.is_none() {
            self.pipelines =
                Some(DecalPipelines::new(gpu, &self.buffer.buffer, &self.assets.layout)?);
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
            self.pipelines.as_ref().filter(|_| batch.iter().any(|draws| !draws.is_empty()))
        else {
            return;
        };
        let mut pass = recorder.render_pass(
            "bake decals",
            &targets.each_ref().map(|view| colour_target(view, false)),
            depth_target(&pipelines.depth),
        );
        pass.set_bind_group(0, &pipelines.instances, &[]);
        pass.set_bind_group(3, ground, &[]);
        for (page, draws) in pages.zip(batch) {
            let left = page % BATCH_PAGES * PAGE_SIDE;
            pass.set_viewport(left as f32, 0.0, PAGE_SIDE as f32, PAGE_SIDE as f32, 0.0, 1.0);
            pass.set_scissor_rect(left, 0, PAGE_SIDE, PAGE_SIDE);
            for draw_call in draws {
                pipelines.set(&mut pass, &draw_call.shape);
                pass.set_bind_group(1, &draw_call.material, &[]);
                if let DecalShape::Mesh(mesh) = &draw_call.shape {
                    mesh.draw(&mut pass, draw_call.instances.clone());
                } else {
                    pass.draw(0..4, draw_call.instances.clone());
                }
            }
        }
    }
}

fn can_share_a_draw(a: &DecalDraw<'_>, b: &DecalDraw<'_>) -> bool {
    let have_one_shape = match (a.geometry, b.geometry) {
        (DecalGeometry::Flat(_), DecalGeometry::Flat(_))
        | (DecalGeometry::Ribbon { .. }, DecalGeometry::Ribbon { .. }) => true,
        (DecalGeometry::Mesh(_, a), DecalGeometry::Mesh(_, b)) => {
            std::sync::Arc::ptr_eq(a.data(), b.data())
        }
        _ => false,
    };
    have_one_shape
        && (std::ptr::eq(a.material, b.material)
            || a.material.maps().key() == b.material.maps().key())
}
