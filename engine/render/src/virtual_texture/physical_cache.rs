//! The physical cache: for each plane, a texture array with a grid of pages in each layer.

use glam::{DVec2, UVec2};
use rainshadow_gpu::{Gpu, TextureDesc, array_view, copy_target};
use wgpu::{TextureFormat, TextureUsages};

use super::geometry::{PAGE_SIDE, PageGeometry, PageId};
use super::lru::LruResidency;

pub(crate) const MAX_PLANES: usize = 4;
/// A table entry has eight bits for the layer and four each for the column and the row.
const MAX_LAYERS: u32 = 256;
pub(crate) const MAX_CACHE_PAGES: u32 = MAX_LAYERS * 16 * 16;

/// How slots are laid out.
#[derive(Clone, Copy)]
pub(super) struct SlotGrid(UVec2);

impl SlotGrid {
    /// The smallest layers that hold `pages`, since the capacity is a whole number of layers.
    pub fn for_pages(pages: u32) -> Self {
        let per_layer = pages.div_ceil(MAX_LAYERS).next_power_of_two().max(2).ilog2();
        Self(UVec2::new(1 << per_layer.div_ceil(2), 1 << (per_layer / 2)))
    }

    /// Column, row and layer.
    pub fn locate(self, slot: u32) -> [u32; 3] {
        [slot % self.0.x, slot / self.0.x % self.0.y, slot / self.0.element_product()]
    }
}

pub(crate) struct PhysicalCache {
    pub geometry: PageGeometry,
    pub residency: LruResidency,
    pub anisotropy: u32,
    pub planes: Vec<wgpu::TextureView>,
    pub(super) grid: SlotGrid,
    pub(super) sampler: wgpu::Sampler,
}

impl PhysicalCache {
    /// Holds up to `pages`, and at least two.
    pub fn new(
        gpu: &Gpu,
        geometry: PageGeometry,
        formats: &[TextureFormat],
        pages: u32,
        anisotropy: u32,
    ) -> Self {
        let pages = pages.clamp(2, MAX_CACHE_PAGES);
        let grid = SlotGrid::for_pages(pages);
        let layers = pages / grid.0.element_product();
        let plane = |format: &TextureFormat| {
            let desc =
                TextureDesc::new((grid.0 * PAGE_SIDE).into(), *format, TextureUsages::COPY_DST);
            array_view(&gpu.texture("page cache", TextureDesc { layers, ..desc }))
        };
        Self {
            geometry,
            residency: LruResidency::new(layers * grid.0.element_product()),
            anisotropy,
            planes: formats.iter().map(plane).collect(),
            grid,
            sampler: gpu.sampler([wgpu::AddressMode::ClampToEdge; 2], 1),
        }
    }

    /// The bytes in one row of a page's texels or blocks, and the number of rows.
    pub fn page_rows(format: TextureFormat) -> (u32, u32) {
        let (width, height) = format.block_dimensions();
        (PAGE_SIDE / width * format.block_copy_size(None).unwrap_or(0), PAGE_SIDE / height)
    }

    pub fn page_bytes(formats: impl IntoIterator<Item = TextureFormat>) -> u64 {
        formats.into_iter().map(Self::page_rows).map(|(row, rows)| u64::from(row * rows)).sum()
    }

    pub fn bytes(&self) -> u64 {
        Self::page_bytes(self.planes.iter().map(|plane| plane.texture().format()))
            * u64::from(self.residency.capacity())
    }

    /// A slot's corner in texels, and its layer.
    pub fn slot_corner(&self, slot: u32) -> [u32; 3] {
        let [column, row, layer] = self.grid.locate(slot);
        [column * PAGE_SIDE, row * PAGE_SIDE, layer]
    }

    pub fn destination(&self, plane: usize, slot: u32) -> wgpu::TexelCopyTextureInfo<'_> {
        copy_target(self.planes[plane].texture(), self.slot_corner(slot))
    }

    pub fn write(&self, gpu: &Gpu, plane: usize, slot: u32, bytes: &[u8]) {
        let (row, _) = Self::page_rows(self.planes[plane].texture().format());
        gpu.write_rows(self.destination(plane, slot), [PAGE_SIDE; 2], bytes, row);
    }

    /// The pages that are always kept, so that a miss has somewhere to fall: the top mip, and up
    /// to two more if they take no more than a sixteenth of the cache.
    pub fn coarsest_pages(&self) -> Vec<PageId> {
        let mut pages = vec![self.geometry.root()];
        for mip in (0..self.geometry.top_mip).rev().take(2) {
            if pages.len() as u32 + self.geometry.pages_across(mip).element_product()
                > self.residency.capacity() / 16
            {
                break;
            }
            pages.extend(self.geometry.pages_between(mip, DVec2::ZERO, self.geometry.size));
        }
        pages
    }
}
