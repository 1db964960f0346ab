//! Pictures of the terrain's virtual texture, for an inspector.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rainshadow_gpu::{Gpu, Recorder, RenderPipeline, RenderPipelineDesc, colour_target};

use crate::error::Result;
use crate::virtual_texture::PageTable;

/// What [`Renderer::draw_page_map`](crate::Renderer::draw_page_map) shows. It is for people to look
/// at, and its layout and colours may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PageMap {
    /// The albedo of every page in the cache.
    Cache,
    /// For each mip from the finest, the entries around the camera with north up. Each has the hue of
    /// the mip that is really there, and is dark if that is an ancestor.
    Table,
}

#[derive(Default)]
pub(crate) struct PageMaps(HashMap<(PageMap, wgpu::TextureFormat), RenderPipeline>);

impl PageMaps {
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        map: PageMap,
        table: &PageTable,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let format = target.texture().format();
        let pipeline = match self.0.entry((map, format)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let desc = RenderPipelineDesc::new("post/page_map.wgsl", &[format]).defining(&[
                    ("TABLE", map == PageMap::Table),
                    ("SRGB_TARGET", format.is_srgb()),
                ]);
                entry.insert(
                    gpu.render_pipeline(desc, &[None, None, Some(&PageTable::layout(gpu))])?,
                )
            }
        };
        let mut recorder = Recorder::new(gpu, None);
        let mut pass = recorder.render_pass("page map", &[colour_target(target, true)], None);
        pass.set_pipeline(&pipeline.get());
        pass.set_bind_group(2, &table.group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        recorder.submit(gpu, None);
        Ok(())
    }
}
