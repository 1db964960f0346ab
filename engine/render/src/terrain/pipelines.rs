//! The pipelines that draw terrain. Each array is for plain, cliff and holed patches.

use super::{PatchInstance, TerrainMesh};
use crate::error::Result;
use crate::gpu::{Gpu, RenderPipeline, RenderSpec};
use crate::{depth, gbuffer};

pub(crate) struct TerrainPipelines {
    plain: RenderPipeline,
    cliffs: Option<RenderPipeline>,
    depth: RenderPipeline,
    /// For the G-buffer and for depth, if the terrain has holes.
    holed: Option<[RenderPipeline; 2]>,
    pub lod: RenderPipeline,
}

impl TerrainPipelines {
    /// `pages` is the virtual texture's layout; without it, layers are blended at every pixel.
    /// Cliffs are blended by the pixel only if `sharp_cliffs`.
    pub fn new(
        gpu: &Gpu,
        view: &wgpu::BindGroupLayout,
        pages: Option<&wgpu::BindGroupLayout>,
        ground: &wgpu::BindGroupLayout,
        sharp_cliffs: bool,
        has_holes: bool,
    ) -> Result<Self> {
        let (mesh, projection) = (TerrainMesh::layout(gpu), depth::layout(gpu));
        let surface = |file, wanted: &[(&'static str, bool)]| {
            let spec = RenderSpec {
                buffers: vec![PatchInstance::LAYOUT],
                primitive: wgpu::PrimitiveState {
                    cull_mode: (!has_holes).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth: Some(depth::test(true)),
                ..RenderSpec::new(file, &gbuffer::FORMATS).defining(wanted)
            };
            gpu.render_pipeline(spec, &[Some(view), Some(&mesh), pages, Some(ground)])
        };
        let gbuffer = |cliffs, holes| {
            surface(
                "terrain/gbuffer.wgsl",
                &[
                    ("PAGES", pages.is_some()),
                    ("CLIFFS", cliffs),
                    ("HOLES", holes),
                    ("UNDERSIDE", has_holes),
                ],
            )
        };
        let caster = |holes: bool| {
            let spec = RenderSpec {
                defines: Vec::from_iter(holes.then_some("HOLES")),
                fragment: holes.then_some("fragment"),
                buffers: vec![PatchInstance::LAYOUT],
                depth: Some(depth::caster_test()),
                ..RenderSpec::new("terrain/depth.wgsl", &[])
            };
            gpu.render_pipeline(spec, &[Some(&projection), Some(&mesh), None, Some(ground)])
        };
        let sharp_cliffs = sharp_cliffs && pages.is_some();
        Ok(Self {
            plain: gbuffer(false, false)?,
            cliffs: sharp_cliffs.then(|| gbuffer(true, false)).transpose()?,
            depth: caster(false)?,
            holed: if has_holes {
                Some([gbuffer(sharp_cliffs, true)?, caster(true)?])
            } else {
                None
            },
            lod: surface("terrain/lod.wgsl", &[])?,
        })
    }

    pub fn gbuffer(&self) -> [&RenderPipeline; 3] {
        [
            &self.plain,
            self.cliffs.as_ref().unwrap_or(&self.plain),
            self.holed.as_ref().map_or(&self.plain, |holed| &holed[0]),
        ]
    }

    pub fn depth(&self) -> [&RenderPipeline; 3] {
        [&self.depth, &self.depth, self.holed.as_ref().map_or(&self.depth, |holed| &holed[1])]
    }
}
