//! How a host fills a page.

use rainshadow_gpu::{Gpu, Recorder, TextureDesc, extent};

use crate::error::{Error, Result, checked};
use crate::virtual_texture::{PAGE_SIDE, PageId, PhysicalCache};

/// A page that is being asked for. Fill every plane of it, or leave it untouched to decline: it
/// then stays absent, and its nearest ancestor shows.
pub struct PageWriter<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) cache: &'a mut PhysicalCache,
    pub(super) targets: &'a mut Vec<wgpu::TextureView>,
    pub(super) page: PageId,
    pub(super) pin: bool,
    pub(super) is_written: bool,
}

impl PageWriter<'_> {
    /// Which page it is.
    pub fn id(&self) -> PageId {
        self.page
    }

    /// The place of the page's top-left texel, in texels of its mip. That texel is part of the
    /// border, so at the texture's edge the place is negative.
    pub fn origin(&self) -> [i64; 2] {
        self.cache.geometry.corner(self.page).as_i64vec2().into()
    }

    /// Writes one plane: [`PAGE_SIDE`](super::VirtualTexture::PAGE_SIDE)² texels, row by row.
    pub fn write(&mut self, plane: usize, bytes: &[u8]) -> Result<()> {
        let format = self
            .cache
            .planes
            .get(plane)
            .ok_or_else(|| Error::Invalid(format!("there is no plane {plane}")))?
            .texture()
            .format();
        let expected = PhysicalCache::page_bytes([format]);
        if bytes.len() as u64 != expected {
            return Err(Error::Invalid(format!(
                "a page of {format:?} is {expected} bytes, not {}",
                bytes.len()
            )));
        }
        let slot = self.slot()?;
        self.cache.write(self.gpu, plane, slot, bytes);
        Ok(())
    }

    /// Lets `record` draw the page into one page-sized target for each plane. What the targets
    /// hold beforehand is undefined.
    pub fn render(
        &mut self,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &[wgpu::TextureView]),
    ) -> Result<()> {
        self.render_with(|recorder, targets| record(&mut recorder.encoder, targets))
    }

    pub(super) fn render_with(
        &mut self,
        record: impl FnOnce(&mut Recorder, &[wgpu::TextureView]),
    ) -> Result<()> {
        let gpu = self.gpu;
        if self.targets.is_empty() {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            let target =
                |format| gpu.texture_view("page", TextureDesc::new([PAGE_SIDE; 2], format, usage));
            *self.targets = renderable_formats(gpu, self.cache)?.into_iter().map(target).collect();
        }
        let slot = self.slot()?;
        checked(&gpu.device, || {
            let mut recorder = Recorder::new(gpu, None);
            record(&mut recorder, self.targets);
            for (plane, target) in self.targets.iter().enumerate() {
                let (from, to) =
                    (target.texture().as_image_copy(), self.cache.destination(plane, slot));
                recorder.encoder.copy_texture_to_texture(from, to, extent([PAGE_SIDE; 2]));
            }
            recorder.submit(gpu, None);
            Ok(())
        })
    }

    fn slot(&mut self) -> Result<u32> {
        let slot = self.cache.residency.allocate(self.page, self.pin);
        self.is_written |= slot.is_some();
        slot.ok_or_else(|| {
            Error::Invalid(format!(
                "the cache has no room for {:?}; unmap a region first",
                self.page
            ))
        })
    }
}

impl std::fmt::Debug for PageWriter<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("PageWriter").field(&self.page).finish()
    }
}

pub(super) fn renderable_formats(
    gpu: &Gpu,
    cache: &PhysicalCache,
) -> Result<Vec<wgpu::TextureFormat>> {
    let check = |plane: &wgpu::TextureView| {
        let format = plane.texture().format();
        let usages = format.guaranteed_format_features(gpu.device.features()).allowed_usages;
        let fault =
            || Error::Unsupported(format!("pages of {format:?} cannot be rendered into or merged"));
        usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT).then_some(format).ok_or_else(fault)
    };
    cache.planes.iter().map(check).collect()
}
