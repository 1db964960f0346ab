//! Making a page by downsampling its children.

use glam::{IVec2, IVec4, UVec3};
use rainshadow_gpu::{Binding, Gpu, RenderPipeline, RenderPipelineDesc, gpu_struct};

use super::writer::{PageWriter, renderable_formats};
use crate::error::{Error, Result};
use crate::virtual_texture::{PageId, PhysicalCache};

gpu_struct! {
    struct MergeUniform = "Merge" in "virtual_texture/merge.wgsl" {
        children: [IVec4; 4],
        last_child: IVec2,
        border: i32,
        _padding: i32,
    }
}

pub(super) struct PageMerger {
    uniform: wgpu::Buffer,
    planes: Vec<(RenderPipeline, wgpu::BindGroup)>,
}

impl PageMerger {
    pub fn new(gpu: &Gpu, cache: &PhysicalCache) -> Result<Self> {
        let layout = gpu.layout(
            "merge pages",
            wgpu::ShaderStages::FRAGMENT,
            &[Binding::Uniform, Binding::UnfilteredTextureArray],
        );
        let uniform = gpu.uniform::<MergeUniform>("merge pages");
        let plane = |(format, view): (_, &wgpu::TextureView)| {
            let pipeline = gpu.render_pipeline(
                RenderPipelineDesc::new("virtual_texture/merge.wgsl", &[format]),
                &[Some(&layout)],
            )?;
            Ok((pipeline, gpu.bind(&layout, &[&uniform, view])))
        };
        let planes = renderable_formats(gpu, cache)?.into_iter().zip(&cache.planes).map(plane);
        Ok(Self { planes: planes.collect::<Result<_>>()?, uniform })
    }

    pub fn merge(&self, parent: &mut PageWriter<'_>) -> Result<()> {
        let (page, cache) = (parent.page, &mut *parent.cache);
        let mut uniform =
            MergeUniform { border: cache.geometry.border as i32, ..Default::default() };
        for (index, which) in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().enumerate()
        {
            let child =
                PageId::new(page.mip - 1, 2 * page.x + which.x as u32, 2 * page.y + which.y as u32);
            if cache.geometry.contains(child) {
                // Wanting it keeps the parent from taking its slot.
                cache.residency.touch(child);
                let slot = cache
                    .residency
                    .slot(child)
                    .ok_or_else(|| Error::Invalid(format!("{child:?} is not resident")))?;
                uniform.children[index] = UVec3::from(cache.slot_corner(slot)).as_ivec3().extend(0);
                uniform.last_child = which;
            }
        }
        parent.gpu.write(&self.uniform, &uniform);
        parent.render_with(|recorder, targets| {
            for ((pipeline, group), target) in self.planes.iter().zip(targets) {
                recorder.fullscreen_pass("merge pages", target, pipeline, &[group]);
            }
        })
    }
}
