//! The pipelines that draw terrain. Each array is for plain, cliff and holed patches, and those
//! of the horizon.

use std::collections::HashMap;

use rainshadow_gpu::{Gpu, RenderPipeline, RenderPipelineDesc};

use super::{PatchInstance, TerrainMesh};
use crate::depth::CasterTarget;
use crate::error::Result;
use crate::pass::{terrain_material_layout, view_layout};
use crate::virtual_texture::PageTable;
use crate::{depth, gbuffer};

pub(crate) struct TerrainShaderOptions {
    /// Without the virtual texture, layers are blended at every pixel.
    pub has_pages: bool,
    /// Whether cliffs are blended by the pixel even with it.
    pub sharp_cliffs: bool,
    pub has_holes: bool,
    pub has_horizon: bool,
}

pub(crate) struct TerrainPipelines {
    plain: RenderPipeline,
    cliffs: Option<RenderPipeline>,
    holed: Option<RenderPipeline>,
    /// By their target, and whether they cut out holes.
    casters: HashMap<(CasterTarget, bool), RenderPipeline>,
    horizon: Option<RenderPipeline>,
    pub lod: RenderPipeline,
}

impl TerrainPipelines {
    pub fn new(gpu: &Gpu, options: TerrainShaderOptions) -> Result<Self> {
        let TerrainShaderOptions { has_pages, sharp_cliffs, has_holes, has_horizon } = options;
        let (view, ground) = (&view_layout(gpu), &terrain_material_layout(gpu));
        let page_table = has_pages.then(|| PageTable::layout(gpu));
        let pages = page_table.as_ref();
        let (mesh, projection) = (TerrainMesh::layout(gpu), depth::layout(gpu));
        let surface = |file, wanted: &[(&'static str, bool)]| {
            let desc = RenderPipelineDesc {
                buffers: vec![PatchInstance::LAYOUT],
                primitive: wgpu::PrimitiveState {
                    cull_mode: (!has_holes).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth: Some(depth::test(true)),
                ..RenderPipelineDesc::new(file, &gbuffer::FORMATS).defining(wanted)
            };
            gpu.render_pipeline(desc, &[Some(view), Some(&mesh), pages, Some(ground)])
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
        let caster = |(target, holes): (CasterTarget, bool)| {
            let desc = RenderPipelineDesc {
                defines: Vec::from_iter(holes.then_some("HOLES")),
                fragment: holes.then_some("fragment"),
                buffers: vec![PatchInstance::LAYOUT],
                ..RenderPipelineDesc::new("terrain/depth.wgsl", &[])
            };
            let groups = [Some(&projection), Some(&mesh), None, Some(ground)];
            Ok(((target, holes), gpu.render_pipeline(target.adapt(gpu, desc), &groups)?))
        };
        let sharp_cliffs = sharp_cliffs && pages.is_some();
        let cuts = if has_holes { &[false, true][..] } else { &[false] };
        let casters =
            cuts.iter().flat_map(|holes| CasterTarget::ALL.map(|target| (target, *holes)));
        Ok(Self {
            plain: gbuffer(false, false)?,
            cliffs: sharp_cliffs.then(|| gbuffer(true, false)).transpose()?,
            holed: has_holes.then(|| gbuffer(sharp_cliffs, true)).transpose()?,
            casters: casters.map(caster).collect::<Result<_>>()?,
            horizon: has_horizon
                .then(|| surface("terrain/horizon.wgsl", &[("PAGES", pages.is_some())]))
                .transpose()?,
            lod: surface("terrain/debug_lod.wgsl", &[])?,
        })
    }

    pub fn gbuffer(&self) -> [&RenderPipeline; 4] {
        [
            &self.plain,
            self.cliffs.as_ref().unwrap_or(&self.plain),
            self.holed.as_ref().unwrap_or(&self.plain),
            self.horizon.as_ref().unwrap_or(&self.plain),
        ]
    }

    pub fn depth(&self, target: CasterTarget) -> [&RenderPipeline; 4] {
        let whole = &self.casters[&(target, false)];
        [whole, whole, self.casters.get(&(target, true)).unwrap_or(whole), whole]
    }
}
