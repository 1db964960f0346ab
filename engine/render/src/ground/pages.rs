//! The terrain's virtual texture: which pages to bake in a frame, and baking them.

use std::sync::Arc;

use glam::Vec3Swizzles;
use rainshadow_world::internal::{Area, Change, ChangeKind, Scene, Visit, ground};
use rainshadow_world::{Compression, VirtualTextureSettings};

use super::baker::{BATCH_PAGES, BakeTargets, Baker, plane_formats};
use super::imagery::ImageryStream;
use super::sources::GroundSources;
use super::viewer::Viewer;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Recorder};
use crate::stats::PageStats;
use crate::viewpoint::Viewpoint;
use crate::virtual_texture::{Geometry, PAGE_SIDE, PageCache, PageId, PageTable};

/// The ground that a page shows, border included.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub area: Area,
    /// Metres a texel.
    pub texel: f64,
}

impl Footprint {
    fn of(page: PageId, geometry: &Geometry, texels_per_metre: f64) -> Self {
        let texel = f64::from(1 << page.mip) / texels_per_metre;
        let min = geometry.corner(page) * texel;
        Self { area: Area { min, max: min + f64::from(PAGE_SIDE) * texel }, texel }
    }

    fn shows(&self, change: &Change) -> bool {
        // Heights and masks are read from their mips, through filters some texels wide.
        match change.kind {
            ChangeKind::Decal { size } => {
                size > self.texel && change.area.grown(2.0 * self.texel).touches(self.area)
            }
            ChangeKind::Heights | ChangeKind::Masks => {
                change.area.grown(8.0 * self.texel).touches(self.area)
            }
        }
    }
}

pub(crate) struct GroundPages {
    cache: PageCache,
    baker: Baker,
    imagery: Option<ImageryStream>,
    settings: VirtualTextureSettings,
    /// The versions of the shaders that the resident pages were baked with.
    shader_version: u64,
    /// The slots of this frame's pages.
    slots: Vec<u32>,
    pub stats: PageStats,
    /// Nothing is left to bake for the latest view.
    pub is_settled: bool,
}

impl GroundPages {
    pub fn is_compressed(gpu: &Gpu, compression: Compression) -> Result<bool> {
        let has_bc = gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
        match compression {
            Compression::Bc if !has_bc => Err(Error::Unsupported(
                "render.vt.compression is \"bc\", but this device has no BC textures".into(),
            )),
            Compression::Bc => Ok(true),
            Compression::Auto => {
                Ok(has_bc && gpu.device.adapter_info().device_type != wgpu::DeviceType::Cpu)
            }
            _ => Ok(false),
        }
    }

    pub fn new(
        gpu: &Gpu,
        scene: &Scene,
        settings: &VirtualTextureSettings,
        anisotropy: u32,
    ) -> Result<Self> {
        let is_compressed = Self::is_compressed(gpu, settings.compression)?;
        let formats = plane_formats(is_compressed);
        let geometry = Geometry::new(
            scene.terrain.size() * settings.texels_per_metre,
            Geometry::border_for(anisotropy),
        );
        let pages = (u64::from(settings.cache_mib) << 20) / PageCache::page_bytes(formats);
        let cache = PageCache::new(gpu, geometry, &formats, pages as u32, anisotropy);
        Ok(Self {
            stats: PageStats {
                capacity: cache.residency.capacity(),
                is_compressed,
                cache_bytes: cache.bytes(),
                table_bytes: PageTable::BYTES,
                ..Default::default()
            },
            cache,
            baker: Baker::new(gpu, is_compressed, scene.imagery.is_some())?,
            imagery: scene
                .imagery
                .as_ref()
                .map(|imagery| ImageryStream::new(gpu, imagery, scene.terrain.size())),
            settings: settings.clone(),
            shader_version: 0,
            slots: Vec::new(),
            is_settled: false,
        })
    }

    pub fn create_viewer(&self, gpu: &Gpu) -> Viewer {
        Viewer::new(gpu, &self.cache)
    }

    pub fn take_feedback(&self, viewer: &mut Viewer) {
        viewer.take_feedback(&self.cache);
    }

    /// Whether a prefetch has all its pages that there is room for.
    pub fn is_warm(&self, viewer: &Viewer, visit: &Arc<Visit>) -> bool {
        let PageCache { geometry, residency, .. } = &self.cache;
        viewer
            .requests_of(visit)
            .is_some_and(|requests| viewer.plan.has_made(geometry, residency, requests))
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
            let footprint = Footprint::of(page, &geometry, density);
            changes.is_none_or(|changes| changes.iter().any(|change| footprint.shows(change)))
        });
    }

    /// Bakes everything again if any shader of the bake has been reloaded.
    pub fn follow_shaders(&mut self, decal_version: u64) {
        let version = self.baker.version() + decal_version;
        if std::mem::replace(&mut self.shader_version, version) != version {
            self.invalidate(None);
        }
    }

    /// Chooses this frame's pages for a view that has one of `views` equal shares of the cache.
    /// `take` is told of each in turn, and returns whether it has room for another.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        (scene, sources): (&Scene, &mut GroundSources),
        (viewer, viewpoint, visits): (&mut Viewer, &Viewpoint, &[Arc<Visit>]),
        views: usize,
        mut take: impl FnMut(Footprint) -> Result<bool>,
    ) -> Result<()> {
        let (geometry, density, camera) =
            (self.cache.geometry, self.settings.texels_per_metre, viewpoint.camera.position.xz());
        viewer.update_plan(
            &self.cache,
            self.stats.capacity as usize / views,
            scene,
            density,
            (viewpoint, visits),
        );
        // Pages that are only foreseen come into view in rows, and are spread over the frames before.
        let budget = self.settings.pages_per_frame as usize;
        let pace =
            if viewer.is_current() || !visits.is_empty() { usize::MAX } else { budget.div_ceil(5) };
        let work = viewer.plan.work(&mut self.cache.residency, pace);
        let footprints = work.iter().map(|page| Footprint::of(*page, &geometry, density));
        let readiness =
            self.imagery.as_mut().map(|imagery| imagery.prepare(gpu, camera, footprints.clone()));

        let (pinned, evictions) = (self.cache.coarsest_pages(), self.cache.residency.evictions);
        let (mut anchors, mut finished) = (Vec::new(), 0);
        self.slots.clear();
        for (index, (page, footprint)) in work.iter().zip(footprints).enumerate() {
            let is_ready = readiness.as_ref().is_none_or(|ready| ready.get(index) == Some(&true));
            // The top page cannot wait for its imagery, as nothing else would show.
            let is_stopgap =
                !is_ready && *page == geometry.root() && self.cache.residency.slot(*page).is_none();
            if !is_ready && !is_stopgap {
                continue;
            }
            let Some(slot) = self.cache.residency.admit(*page, pinned.contains(page)) else {
                break;
            };
            if is_stopgap {
                self.cache.residency.mark_stale_if(|resident| resident == *page);
            }
            let mut anchor = sources.anchor_page(gpu, ground(&scene.terrain), footprint);
            self.imagery.iter().for_each(|imagery| imagery.place(&mut anchor, footprint.area.min));
            anchors.push(anchor);
            self.slots.push(slot);
            finished += usize::from(is_ready);
            if !take(footprint)? || !sources.has_room_for_a_page() || self.slots.len() == budget {
                break;
            }
        }
        sources.set_pages(gpu, &anchors);
        viewer.table.update(gpu, &self.cache, camera * density, viewer.plan.mip_bias());
        self.is_settled = viewer.is_current() && finished == work.len();
        self.stats = PageStats {
            resident: self.cache.residency.len(),
            baked: self.slots.len() as u32,
            evicted: (self.cache.residency.evictions - evictions) as u32,
            mip_bias: viewer.plan.mip_bias(),
            ..self.stats
        };
        Ok(())
    }

    /// Bakes the chosen pages. `decals` draws onto a batch, given which of the frame's pages it holds.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        sources: &GroundSources,
        decals: impl Fn(&mut Recorder, &BakeTargets, std::ops::Range<u32>),
    ) {
        for (first, slots) in
            (0..).step_by(BATCH_PAGES as usize).zip(self.slots.chunks(BATCH_PAGES as usize))
        {
            let pages = first..first + slots.len() as u32;
            self.baker.bake_layers(
                recorder,
                sources,
                self.imagery.as_ref().map(|imagery| &imagery.table.group),
                pages.clone(),
            );
            decals(recorder, &self.baker.targets, pages);
            self.baker.store(recorder, &self.cache, slots);
        }
    }
}
