//! Streaming the imagery that pages are baked from. It is a small virtual texture of its own, and
//! a page of ground waits to be baked until the imagery under it has arrived.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DVec2, UVec2, Vec4};
use rainshadow_core::geometry::Area;
use rainshadow_gpu::Gpu;
use rainshadow_world::views::terrain::{Imagery, ImageryLoader, ImageryPage};

use crate::terrain::footprint::PageFootprint;
use crate::terrain::material::Anchor;
use crate::virtual_texture::{PageGeometry, PageId, PageTable, PhysicalCache};

/// 32 MiB. A page of ground needs about a dozen, most of them shared with its neighbours.
const CACHE_PAGES: u32 = 128;
const UPLOADS_PER_FRAME: usize = 48;

pub(super) struct ImageryStream {
    loader: ImageryLoader,
    cache: PhysicalCache,
    pub table: PageTable,
    /// Where its first texel starts.
    origin: DVec2,
    /// The ground that it shows on. Where it reaches an edge of the terrain, it runs on.
    shown: Area,
    /// Texels of mip 0 a metre.
    scale: DVec2,
    /// In texels of mip 0.
    focus: DVec2,
    loading: HashSet<PageId>,
    damaged: HashSet<PageId>,
    /// Those of them that failed while their server was away.
    lost: Vec<PageId>,
}

impl ImageryStream {
    pub fn new(gpu: &Gpu, imagery: &Arc<Imagery>, terrain_size: DVec2) -> Self {
        let geometry = PageGeometry::new(UVec2::from(imagery.size).as_dvec2(), Imagery::BORDER);
        let cache = PhysicalCache::new(
            gpu,
            geometry,
            &[wgpu::TextureFormat::Rgba8UnormSrgb],
            CACHE_PAGES,
            1,
        );
        let Area { min, max } = imagery.area;
        let shown = Area {
            min: min.map(|share| if share > 1e-9 { share } else { -1e3 }) * terrain_size,
            max: max.map(|share| if share < 1.0 - 1e-9 { share } else { 1e3 }) * terrain_size,
        };
        Self {
            origin: min * terrain_size,
            shown,
            loader: ImageryLoader::new(imagery.clone()),
            table: PageTable::new(gpu, &cache),
            cache,
            scale: geometry.size / ((max - min) * terrain_size),
            focus: DVec2::ZERO,
            loading: HashSet::new(),
            damaged: HashSet::new(),
            lost: Vec::new(),
        }
    }

    /// Takes in what has arrived, and asks for what the first of `work` need, as far as the cache
    /// has room. Returns, for each of those, whether it can be baked now.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        camera: DVec2,
        work: impl Iterator<Item = PageFootprint>,
    ) -> Vec<bool> {
        self.focus = (camera - self.origin) * self.scale;
        self.cache.residency.begin_round();
        if !self.lost.is_empty() && !self.loader.is_cut_off() {
            self.lost.drain(..).for_each(|page| _ = self.damaged.remove(&page));
        }
        let (mut wanted, mut needs) = (HashSet::new(), Vec::new());
        for footprint in work {
            let pages = self.pages_under(footprint);
            if wanted.len() + pages.len() > CACHE_PAGES as usize && !needs.is_empty() {
                break;
            }
            for page in &pages {
                if wanted.insert(*page)
                    && self.cache.residency.touch(*page).is_none()
                    && self.loading.insert(*page)
                {
                    self.loader.request(ImageryPage { mip: page.mip, x: page.x, y: page.y });
                }
            }
            needs.push(pages);
        }
        for (ImageryPage { mip, x, y }, texels) in
            std::iter::from_fn(|| self.loader.take()).take(UPLOADS_PER_FRAME)
        {
            let page = PageId::new(mip, x, y);
            self.loading.remove(&page);
            match texels {
                Ok(texels) => self
                    .cache
                    .residency
                    .allocate(page, false)
                    .into_iter()
                    .for_each(|slot| self.cache.write(gpu, 0, slot, &texels)),
                Err(error) => {
                    match self.loader.is_cut_off() {
                        true => self.lost.push(page),
                        false => log::warn!("{error}; a coarser page shows in its place"),
                    }
                    self.damaged.insert(page);
                }
            }
        }
        self.table.update(gpu, &self.cache, self.focus, 0.0);
        needs
            .iter()
            .map(|pages| pages.iter().all(|page| self.cache.residency.slot(*page).is_some()))
            .collect()
    }

    pub fn place(&self, anchor: &mut Anchor, position: DVec2) {
        anchor.imagery_offset = ((position - self.origin) * self.scale - self.focus).as_vec2();
        let [min, max] =
            [self.shown.min, self.shown.max].map(|corner| (corner - position).as_vec2());
        anchor.imagery_bounds = Vec4::from((min, max));
        anchor.imagery_scale = self.scale.as_vec2();
    }

    /// The pages that the bake will sample, with a sound ancestor in place of each damaged one.
    fn pages_under(&self, footprint: PageFootprint) -> HashSet<PageId> {
        let geometry = &self.cache.geometry;
        if !footprint.area.grown(footprint.texel).touches(self.shown) {
            return HashSet::new();
        }
        let [min, max] =
            [footprint.area.min, footprint.area.max].map(|at| (at - self.origin) * self.scale);
        let lod = (footprint.texel * self.scale.max_element()).log2();
        let farthest = (min - self.focus).abs().max((max - self.focus).abs());
        // A level a hair from a whole mip gives the other mip no weight, so that one is not needed.
        let mip = |lod: f64| (lod as u32).min(geometry.top_mip);
        let mips = mip(lod + 1e-4)..=mip(lod.max(geometry.windowed_lod(farthest)) + 1.0 - 1e-4);
        let sound = |page: PageId| {
            (page.mip..=geometry.top_mip)
                .map(|mip| page.ancestor(mip))
                .find(|page| !self.damaged.contains(page))
        };
        mips.flat_map(|mip| geometry.pages_between(mip, min, max)).filter_map(sound).collect()
    }
}
