//! The terrain's runtime virtual texture (RVT; after Chen 2015): which pages to bake in a frame,
//! and baking them from the material, decals and imagery.

mod baker;
mod decals;
mod imagery;
mod prediction;
mod requester;

use std::sync::Arc;

use glam::Vec3Swizzles;
use rainshadow_gpu::{Gpu, MipGenerator, Recorder};
use rainshadow_world::VirtualTextureSettings;
use rainshadow_world::views::cells::PrefetchRequest;
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::views::terrain::{Change, TerrainView};

use super::footprint::PageFootprint;
use super::material::TerrainMaterial;
use crate::error::Result;
use crate::frame_data::{Viewpoint, unique_id};
use crate::stats::PageStats;
use crate::virtual_texture::{PageGeometry, PageTable, PhysicalCache};
use baker::{PageBaker, plane_formats};
use decals::DecalBaker;
use imagery::ImageryStream;

pub(crate) use baker::{BAKE_GRID_QUADS, BATCH_PAGES};
pub(crate) use prediction::MAX_STRETCH;
pub(crate) use requester::PageRequester;

/// Streamed heights are read ahead for at most this many pages.
const MAX_WAITING_PAGES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct BakeInputs<'a> {
    pub terrain: TerrainView<'a>,
    pub decals: DecalView<'a>,
    pub viewpoint: &'a Viewpoint,
    /// Places whose pages the host wants ahead of time.
    pub prefetches: &'a [Arc<PrefetchRequest>],
    /// How many views have equal shares of the cache.
    pub views: usize,
}

pub(crate) struct TerrainVirtualTexture {
    id: u64,
    cache: PhysicalCache,
    baker: PageBaker,
    decals: DecalBaker,
    imagery: Option<ImageryStream>,
    pub(super) settings: VirtualTextureSettings,
    /// The versions of the shaders that the resident pages were baked with.
    shader_version: u64,
    /// The slots of this frame's pages.
    slots: Vec<u32>,
    pub stats: PageStats,
    /// Nothing is left to bake for the latest view.
    pub is_settled: bool,
}

impl TerrainVirtualTexture {
    pub fn new(
        gpu: &Gpu,
        terrain: TerrainView<'_>,
        settings: &VirtualTextureSettings,
        anisotropy: u32,
        is_compressed: bool,
    ) -> Result<Self> {
        let formats = plane_formats(is_compressed);
        let geometry = PageGeometry::new(
            terrain.surface().size() * settings.texels_per_metre,
            PageGeometry::border_for(anisotropy),
        );
        let pages = (u64::from(settings.cache_mib) << 20) / PhysicalCache::page_bytes(formats);
        let cache = PhysicalCache::new(gpu, geometry, &formats, pages as u32, anisotropy);
        Ok(Self {
            stats: PageStats {
                capacity: cache.residency.capacity(),
                is_compressed,
                cache_bytes: cache.bytes(),
                table_bytes: PageTable::BYTES,
                ..Default::default()
            },
            id: unique_id(),
            cache,
            decals: DecalBaker::new(gpu, is_compressed),
            baker: PageBaker::new(gpu, is_compressed, terrain.imagery().is_some())?,
            imagery: terrain
                .imagery()
                .as_ref()
                .map(|imagery| ImageryStream::new(gpu, imagery, terrain.surface().size())),
            settings: settings.clone(),
            shader_version: 0,
            slots: Vec::new(),
            is_settled: false,
        })
    }

    /// Makes those that would otherwise wait for the first decal.
    pub fn prepare_pipelines(&mut self, gpu: &Gpu) -> Result<()> {
        self.decals.prepare_pipelines(gpu)
    }

    /// A view's requester, which is made anew if it has none for this texture.
    pub fn attach<'a>(
        &self,
        gpu: &Gpu,
        page_requester: &'a mut Option<PageRequester>,
    ) -> &'a mut PageRequester {
        page_requester.take_if(|page_requester| page_requester.texture_id != self.id);
        page_requester.get_or_insert_with(|| PageRequester::new(gpu, self.id, &self.cache))
    }

    /// The share of pixels that had their mip, by the latest feedback that has arrived.
    pub fn sharp_share(&self, page_requester: &mut PageRequester) -> Option<f32> {
        if page_requester.texture_id != self.id {
            return None;
        }
        page_requester.take_feedback(&self.cache);
        page_requester.sharp_share
    }

    /// Whether a prefetch has all its pages that there is room for.
    pub fn is_warm(&self, page_requester: &PageRequester, prefetch: &Arc<PrefetchRequest>) -> bool {
        let PhysicalCache { geometry, residency, .. } = &self.cache;
        page_requester
            .requests_of(prefetch)
            .is_some_and(|requests| page_requester.plan.is_resident(geometry, residency, requests))
    }

    pub fn albedo_plane(&self) -> &wgpu::TextureView {
        &self.cache.planes[0]
    }

    pub fn flush(&mut self) {
        self.cache.residency.remove_if(|_| true);
    }

    /// Marks for baking again the resident pages that show any of `changes`, or all of them.
    pub fn invalidate(&mut self, changes: Option<&[Change]>) {
        let (geometry, density) = (self.cache.geometry, self.settings.texels_per_metre);
        self.cache.residency.mark_stale_if(|page| {
            let footprint = PageFootprint::of(page, &geometry, density);
            changes.is_none_or(|changes| changes.iter().any(|change| footprint.shows(change)))
        });
        self.decals.release_unused();
    }

    /// Bakes the pages that a view needs most, within the frame's budget.
    pub fn bake(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        mips: &mut MipGenerator,
        material: &mut TerrainMaterial,
        page_requester: &mut PageRequester,
        inputs: BakeInputs<'_>,
    ) -> Result<()> {
        let version = self.baker.version() + self.decals.version();
        if std::mem::replace(&mut self.shader_version, version) != version {
            self.invalidate(None);
        }
        self.decals.begin_frame();
        self.choose_pages(gpu, mips, material, page_requester, inputs)?;
        self.decals.upload(gpu)?;
        self.record(recorder, material);
        Ok(())
    }

    /// Gives this frame's pages their slots, and gathers what each is baked from.
    fn choose_pages(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        material: &mut TerrainMaterial,
        page_requester: &mut PageRequester,
        inputs: BakeInputs<'_>,
    ) -> Result<()> {
        profiling::function_scope!();
        let BakeInputs { terrain, decals, viewpoint, prefetches, .. } = inputs;
        let (geometry, density, camera) =
            (self.cache.geometry, self.settings.texels_per_metre, viewpoint.camera.position.xz());
        page_requester.update_plan(&self.cache, density, inputs);
        // Pages that are only foreseen come into view in rows, and are spread over the frames before.
        let budget = self.settings.pages_per_frame as usize;
        let pace = if page_requester.is_current() || !prefetches.is_empty() {
            usize::MAX
        } else {
            budget.div_ceil(5)
        };
        let work = page_requester.plan.work(&mut self.cache.residency, pace);
        let footprints = work.iter().map(|page| PageFootprint::of(*page, &geometry, density));
        let readiness =
            self.imagery.as_mut().map(|imagery| imagery.prepare(gpu, camera, footprints.clone()));

        let (pinned, evictions) = (self.cache.coarsest_pages(), self.cache.residency.evictions);
        let (mut anchors, mut finished, mut waiting) = (Vec::new(), 0, 0);
        self.slots.clear();
        for (index, (page, footprint)) in work.iter().zip(footprints).enumerate() {
            if !material.prepare_page(terrain.data(), footprint) {
                waiting += 1;
                if waiting == MAX_WAITING_PAGES {
                    break;
                }
                continue;
            }
            let is_ready = readiness.as_ref().is_none_or(|ready| ready.get(index) == Some(&true));
            // The top page cannot wait for its imagery, as nothing else would show.
            let is_placeholder =
                !is_ready && *page == geometry.root() && self.cache.residency.slot(*page).is_none();
            if !is_ready && !is_placeholder {
                continue;
            }
            let Some(slot) = self.cache.residency.allocate(*page, pinned.contains(page)) else {
                break;
            };
            if is_placeholder {
                self.cache.residency.mark_stale_if(|resident| resident == *page);
            }
            let mut anchor = material.anchor_page(gpu, terrain.data(), footprint);
            self.imagery.iter().for_each(|imagery| imagery.place(&mut anchor, footprint.area.min));
            anchors.push(anchor);
            self.slots.push(slot);
            finished += usize::from(is_ready);
            if !self.decals.add_page(gpu, mips, decals, footprint)?
                || !material.has_room_for_a_page()
                || self.slots.len() == budget
            {
                break;
            }
        }
        material.set_pages(gpu, &anchors);
        page_requester.table.update(
            gpu,
            &self.cache,
            camera * density,
            page_requester.plan.mip_bias(),
        );
        self.is_settled = page_requester.is_current() && finished == work.len();
        self.stats = PageStats {
            resident: self.cache.residency.len(),
            baked: self.slots.len() as u32,
            evicted: (self.cache.residency.evictions - evictions) as u32,
            mip_bias: page_requester.plan.mip_bias(),
            ..self.stats
        };
        Ok(())
    }

    fn record(&self, recorder: &mut Recorder, material: &TerrainMaterial) {
        for (first, slots) in
            (0..).step_by(BATCH_PAGES as usize).zip(self.slots.chunks(BATCH_PAGES as usize))
        {
            let pages = first..first + slots.len() as u32;
            self.baker.bake_layers(
                recorder,
                material,
                self.imagery.as_ref().map(|imagery| &imagery.table.group),
                pages.clone(),
            );
            self.decals.record(recorder, &self.baker.targets, &material.group, pages);
            self.baker.store(recorder, &self.cache, slots);
        }
    }
}
