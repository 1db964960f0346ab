//! A virtual texture for the host's own use.

mod descriptor;
mod merge;
mod writer;

use glam::{DVec2, UVec2};
use rainshadow_gpu::{Gpu, Recorder};

pub use descriptor::{Region, VirtualTextureDescriptor};
pub use writer::PageWriter;

use crate::error::{Error, Result, checked};
use crate::shaders::SHADER_CONSTANTS;
use crate::virtual_texture::{
    FeedbackBuffer, FeedbackPass, PAGE_SIDE, PageGeometry, PageId, PageRequest, PageTable,
    PhysicalCache, ResidencyPlan,
};
use merge::PageMerger;

/// A texture too large to hold, with no terrain attached.
///
/// Pages arrive in two ways, which can be mixed. On demand: draw with `vt_request`, hand that
/// target to [`Self::read_feedback`], and let [`Self::update`] ask for what was seen. By hand:
/// [`Self::map_region`] and [`Self::merge`] make pages that stay until they are unmapped.
///
/// Every method that changes pages takes effect with the queue's next submission.
pub struct VirtualTexture {
    gpu: Gpu,
    cache: PhysicalCache,
    table: PageTable,
    layout: wgpu::BindGroupLayout,
    feedback: (FeedbackPass, FeedbackBuffer),
    visible: Vec<PageRequest>,
    plan: ResidencyPlan,
    /// In texels of mip 0.
    focus: DVec2,
    pages_per_update: u32,
    /// Both are made when first needed.
    targets: Vec<wgpu::TextureView>,
    merger: Option<PageMerger>,
}

impl VirtualTexture {
    /// Texels along a page's side, border included.
    pub const PAGE_SIDE: u32 = PAGE_SIDE;
    /// The format of the target that a shader writes `vt_request` to.
    pub const FEEDBACK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

    /// Makes a texture with no page resident.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        descriptor: &VirtualTextureDescriptor,
    ) -> Result<Self> {
        descriptor.check(device.features())?;
        let gpu = Gpu::new(device, queue, SHADER_CONSTANTS);
        checked(device, || {
            let geometry = PageGeometry::new(
                UVec2::from(descriptor.size).as_dvec2(),
                PageGeometry::border_for(descriptor.anisotropy),
            );

            let cache = PhysicalCache::new(
                &gpu,
                geometry,
                &descriptor.formats,
                descriptor.cache_pages,
                descriptor.anisotropy,
            );
            let mut texture = Self {
                table: PageTable::new(&gpu, &cache),
                layout: PageTable::layout(&gpu),
                feedback: (FeedbackPass::new(&gpu)?, FeedbackBuffer::new(&gpu)),
                visible: Vec::new(),
                plan: ResidencyPlan::default(),
                focus: geometry.size / 2.0,
                pages_per_update: descriptor.pages_per_update,
                targets: Vec::new(),
                merger: None,
                cache,
                gpu,
            };
            texture.publish();
            Ok(texture)
        })
    }

    /// Texels along a page's side without its border: the distance from one page to the next.
    pub fn page_stride(&self) -> u32 {
        self.cache.geometry.payload()
    }

    /// How many mips there are. The last is one page.
    pub fn mip_count(&self) -> u32 {
        self.cache.geometry.top_mip + 1
    }

    /// The pages that a region touches, coarsest first.
    pub fn pages(&self, region: Region) -> impl Iterator<Item = PageId> + use<> {
        region.pages(self.cache.geometry)
    }

    /// Whether a page is in the cache.
    pub fn is_resident(&self, page: PageId) -> bool {
        self.cache.residency.slot(page).is_some()
    }

    /// The layout of [`Self::bind_group`], for fragment and compute shaders.
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// What a shader needs bound in order to sample. It stays valid for the texture's life.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.table.group
    }

    /// Compiles WGSL that imports `rainshadow::virtual_texture::sample`, with this texture's
    /// bindings in group number `group`. The import offers `VtLookup` and:
    ///
    /// ```wgsl
    /// fn vt_locate(uv: vec2f, dx: vec2f, dy: vec2f) -> VtLookup
    /// fn vt_sample(lookup: VtLookup, plane: u32) -> vec4f
    /// fn vt_request(lookup: VtLookup) -> u32
    /// ```
    pub fn create_shader_module(&self, source: &str, group: u32) -> Result<wgpu::ShaderModule> {
        Ok(self.gpu.shaders().host_module(&self.gpu.device, source, &[("VT_GROUP", group)])?)
    }

    /// Says where the finest detail is wanted, from (0, 0) to (1, 1). It matters only for a texture
    /// over 128 pages wide, in which each mip is sampled only within 30 pages of the focus or so.
    pub fn set_focus(&mut self, uv: [f64; 2]) {
        self.focus = DVec2::from(uv).max(DVec2::ZERO).min(DVec2::ONE) * self.cache.geometry.size;
        self.publish();
    }

    /// Starts reading a target of `vt_request` values, with zero where nothing was drawn. Call it
    /// after submitting the draw, and before moving the focus. It does not wait.
    pub fn read_feedback(&mut self, requests: &wgpu::TextureView) -> Result<()> {
        checked(&self.gpu.device, || {
            let (mut recorder, (pass, feedback)) =
                (Recorder::new(&self.gpu, None), &mut self.feedback);
            feedback.record(&self.gpu, &mut recorder, pass, requests, self.table.focus_page, 0);
            recorder.submit(&self.gpu, None);
            Ok(())
        })
    }

    /// Asks `supply` for the pages that the latest feedback wanted, coarsest first, until the
    /// budget is spent. Pages least recently wanted make way. Returns how many are still wanted.
    pub fn update(
        &mut self,
        mut supply: impl FnMut(&mut PageWriter<'_>) -> Result<()>,
    ) -> Result<usize> {
        self.gpu.poll(wgpu::PollType::Poll)?;
        self.gpu.bind_group_cache().next_frame(1);
        let geometry = self.cache.geometry;
        if let Some(report) = self.feedback.1.take(&geometry) {
            self.visible = report.requests;
        }
        let kept: Vec<_> = self.pinned_pages().chain(self.cache.coarsest_pages()).collect();
        self.plan.update(
            &geometry,
            &kept,
            self.cache.residency.capacity() as usize,
            &self.visible,
            &[],
            true,
        );
        let work = self.plan.work(&mut self.cache.residency, usize::MAX);

        let (mut supplied, mut outcome) = (0, Ok(()));
        for page in &work {
            if supplied == self.pages_per_update || outcome.is_err() {
                break;
            }
            let mut writer = self.writer(*page, false);
            outcome = supply(&mut writer);
            supplied += u32::from(writer.is_written);
        }
        self.publish();
        outcome.map(|()| work.len() - supplied as usize)
    }

    /// Asks `supply` at once for every page of a region, and keeps them until they are unmapped.
    /// If they cannot all fit beside those already mapped, it fails and nothing changes.
    pub fn map_region(
        &mut self,
        region: Region,
        mut supply: impl FnMut(&mut PageWriter<'_>) -> Result<()>,
    ) -> Result<()> {
        let room = self.cache.residency.capacity() as usize - self.pinned_pages().count();
        let is_new = |page: &PageId| {
            !self.cache.residency.get(*page).is_some_and(|resident| resident.is_pinned)
        };
        if self.pages(region).filter(is_new).nth(room).is_some() {
            return Err(Error::Invalid(format!(
                "{region:?} has more pages than the {room} left in the cache"
            )));
        }
        self.cache.residency.begin_round();
        let outcome = self.pages(region).try_for_each(|page| supply(&mut self.writer(page, true)));
        self.publish();
        outcome
    }

    /// Drops a region's pages from the cache, however they came there.
    pub fn unmap_region(&mut self, region: Region) {
        let geometry = self.cache.geometry;
        self.cache.residency.remove_if(|page| region.touches(&geometry, page, 0));
        self.publish();
    }

    /// Has [`Self::update`] ask again for the resident pages that show a region, borders included.
    /// Their old content shows until then.
    pub fn invalidate_region(&mut self, region: Region) {
        let geometry = self.cache.geometry;
        self.cache.residency.mark_stale_if(|page| region.touches(&geometry, page, geometry.border));
    }

    /// Makes `parent` by averaging its four children, which must be resident as far as they lie
    /// within the texture. It stays until it is unmapped; so do they, if they were mapped by hand.
    pub fn merge(&mut self, parent: PageId) -> Result<()> {
        if parent.mip == 0 || !self.cache.geometry.contains(parent) {
            return Err(Error::Invalid(format!("{parent:?} is not a page with children")));
        }
        let merger =
            self.merger.take().map_or_else(|| PageMerger::new(&self.gpu, &self.cache), Ok)?;
        self.cache.residency.begin_round();
        let outcome = merger.merge(&mut self.writer(parent, true));
        self.merger = Some(merger);
        self.publish();
        outcome
    }

    fn pinned_pages(&self) -> impl Iterator<Item = PageId> {
        self.cache
            .residency
            .iter()
            .filter(|(_, resident)| resident.is_pinned)
            .map(|(_, resident)| resident.page)
    }

    fn writer(&mut self, page: PageId, pin: bool) -> PageWriter<'_> {
        PageWriter {
            gpu: &self.gpu,
            cache: &mut self.cache,
            targets: &mut self.targets,
            page,
            pin,
            is_written: false,
        }
    }

    fn publish(&mut self) {
        self.table.update(&self.gpu, &self.cache, self.focus, self.plan.mip_bias());
    }
}

impl std::fmt::Debug for VirtualTexture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("VirtualTexture")
            .field("size", &self.cache.geometry.size)
            .finish_non_exhaustive()
    }
}
