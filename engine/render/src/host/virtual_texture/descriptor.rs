//! Describing a host's virtual texture and parts of it.

use glam::{DVec2, UVec2};

use crate::error::{Error, Result};
use crate::virtual_texture::{MAX_CACHE_PAGES, MAX_PLANES, PageGeometry, PageId};

/// The size, formats and budgets of a [`VirtualTexture`](super::VirtualTexture).
#[derive(Clone, Debug)]
#[must_use]
pub struct VirtualTextureDescriptor {
    pub(super) size: [u32; 2],
    pub(super) formats: Vec<wgpu::TextureFormat>,
    pub(super) cache_pages: u32,
    pub(super) anisotropy: u32,
    pub(super) pages_per_update: u32,
}

impl VirtualTextureDescriptor {
    /// A texture of `size` texels, with one plane for each of one to four filterable colour
    /// formats. Block-compressed planes can be written, but not rendered into or merged.
    pub fn new(size: [u32; 2], formats: &[wgpu::TextureFormat]) -> Self {
        Self {
            size,
            formats: formats.to_vec(),
            cache_pages: 256,
            anisotropy: 4,
            pages_per_update: 16,
        }
    }

    /// Sets the most pages that the cache holds, 2 to 65,536. The default is 256.
    pub fn cache_pages(self, cache_pages: u32) -> Self {
        Self { cache_pages, ..self }
    }

    /// Sets the most taps along a slanted surface, 1 to 16. The default is 4. Above 4, pages have
    /// wider borders.
    pub fn anisotropy(self, anisotropy: u32) -> Self {
        Self { anisotropy, ..self }
    }

    /// Sets the most pages that one update takes. The default is 16.
    pub fn pages_per_update(self, pages_per_update: u32) -> Self {
        Self { pages_per_update, ..self }
    }

    pub(super) fn check(&self, features: wgpu::Features) -> Result<()> {
        let limits = [
            ("width", self.size[0], 1..=u32::MAX),
            ("height", self.size[1], 1..=u32::MAX),
            ("number of formats", self.formats.len() as u32, 1..=MAX_PLANES as u32),
            ("cache_pages", self.cache_pages, 2..=MAX_CACHE_PAGES),
            ("anisotropy", self.anisotropy, 1..=16),
            ("pages_per_update", self.pages_per_update, 1..=u32::MAX),
        ];
        if let Some((name, value, range)) =
            limits.into_iter().find(|(_, value, range)| !range.contains(value))
        {
            return Err(Error::Invalid(format!(
                "a virtual texture's {name} is {} to {}, not {value}",
                range.start(),
                range.end()
            )));
        }
        let suits = |format: &&wgpu::TextureFormat| {
            features.contains(format.required_features())
                && format.sample_type(None, Some(features))
                    == Some(wgpu::TextureSampleType::Float { filterable: true })
                && matches!(format.block_dimensions(), (1, 1) | (4, 4))
        };
        match self.formats.iter().find(|format| !suits(format)) {
            Some(format) => {
                Err(Error::Unsupported(format!("this device cannot filter pages of {format:?}")))
            }
            None => Ok(()),
        }
    }
}

/// A rectangle of a virtual texture, in one mip or in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Region {
    origin: [u32; 2],
    size: [u32; 2],
    mip: Option<u32>,
}

impl Region {
    /// A rectangle in texels of mip 0. It stands for the pages that it touches, in every mip.
    pub fn new(origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { origin, size, mip: None }
    }

    /// Keeps to the pages of one mip. The rectangle is still in texels of mip 0.
    pub fn mip(self, mip: u32) -> Self {
        Self { mip: Some(mip), ..self }
    }

    /// Its first and last texel, unless it is empty or lies outside the texture.
    fn span(self, geometry: &PageGeometry) -> Option<(DVec2, DVec2)> {
        let (origin, size) =
            (UVec2::from(self.origin).as_dvec2(), UVec2::from(self.size).as_dvec2());
        (size.min_element() > 0.0 && origin.cmplt(geometry.size).all())
            .then(|| (origin, origin + size - 1.0))
    }

    /// Coarsest first.
    pub(super) fn pages(self, geometry: PageGeometry) -> impl Iterator<Item = PageId> {
        let mips = (0..=geometry.top_mip)
            .rev()
            .filter(move |mip| self.mip.is_none_or(|only| only == *mip));
        mips.filter_map(move |mip| {
            self.span(&geometry).map(|(min, max)| geometry.pages_between(mip, min, max))
        })
        .flatten()
    }

    /// `margin` is in texels of the page's mip.
    pub(super) fn touches(self, geometry: &PageGeometry, page: PageId, margin: u32) -> bool {
        let margin = f64::from(margin << page.mip);
        self.mip.is_none_or(|only| only == page.mip)
            && self.span(geometry).is_some_and(|(min, max)| {
                let (first, last) = (
                    geometry.page_at(page.mip, min - margin),
                    geometry.page_at(page.mip, max + margin),
                );
                (first.x..=last.x).contains(&page.x) && (first.y..=last.y).contains(&page.y)
            })
    }
}
