//! Drawing animated objects: instanced skinning in the vertex shader, with morph targets and tattoos.
//!
//! The CPU culls them, as it has to know which to pose. With distance a character gets a coarser mesh,
//! fewer joints and a rounded time, each only by as much as would not show. Rounding lets a crowd share
//! its poses, so most characters cost a hash and no posing at all.

mod crowd;
mod history;
mod job;
mod morphs;
mod pose_ring;
mod posing;
mod tattoos;

use std::ops::Range;

use glam::UVec2;
use rainshadow_asset::model::Skin;
use rainshadow_gpu::{Bindable, Binding, Gpu, GrowableBuffer, gpu_struct};
use rainshadow_world::Model;
use rainshadow_world::views::cells::Drawable;
use wgpu::BufferUsages;

use super::instance::GpuInstance;
use crate::error::Result;
use crate::frame_data::unique_id;
use crate::mesh::ModelCache;
use crate::stats::CharacterStats;
use morphs::MorphCache;
use posing::Poser;

pub(crate) use crowd::Crowd;
pub(super) use crowd::{CrowdBatch, CrowdInputs, CrowdPass};
pub(super) use history::CharacterHistory;
pub(crate) use tattoos::TATTOO_SIDE;

/// After the view's own: `characters/skinning.wgsl` and `characters/tattoos.wgsl`.
pub(super) const BINDINGS: &[Binding] = &[
    Binding::Storage,
    Binding::Storage,
    Binding::Storage,
    Binding::TextureArray,
    Binding::Sampler,
];

gpu_struct! {
    pub(super) struct CharacterInstance = "CharacterInstance" in "characters/skinning.wgsl" {
        pub object: GpuInstance,
        palette: UVec2,
        morph_weights: UVec2,
        tattoos: UVec2,
        is_morphed: u32,
        _padding: u32,
    }
}

impl CharacterInstance {
    /// With no past and no tattoos.
    #[inline(always)]
    fn new(object: GpuInstance, palette: u32, morph_weights: Option<u32>) -> Self {
        Self {
            object,
            palette: UVec2::splat(palette),
            morph_weights: UVec2::splat(morph_weights.unwrap_or(0)),
            is_morphed: morph_weights.is_some().into(),
            ..Self::default()
        }
    }
}

pub(crate) struct CharacterRenderer {
    id: u64,
    poser: Poser,
    morphs: MorphCache,
    /// Rises when morph targets, a tattoo or a garment arrive.
    pub version: u64,
    /// Whether this frame may wait for those.
    may_wait: bool,
    /// The garments that the last frame could not draw.
    awaited: Vec<Model>,
    /// This frame's.
    instances: Vec<CharacterInstance>,
    instance_buffer: GrowableBuffer,
    /// The morph targets that this frame's draws use. The first has none.
    morph_buffers: Vec<wgpu::Buffer>,
    /// One for each of those, once the frame has been uploaded.
    groups: Vec<wgpu::BindGroup>,
    drawn: u32,
}

impl CharacterRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            id: unique_id(),
            poser: Poser::new(gpu),
            morphs: MorphCache::default(),
            version: 0,
            may_wait: false,
            awaited: Vec::new(),
            instances: Vec::new(),
            instance_buffer: GrowableBuffer::new(gpu, "characters", BufferUsages::STORAGE),
            morph_buffers: vec![gpu.buffer("no morph targets", 16, BufferUsages::STORAGE)],
            groups: Vec::new(),
            drawn: 0,
        }
    }

    /// The garments to stream.
    pub fn wanted(&self) -> impl Iterator<Item = Drawable<'_>> {
        self.awaited.iter().map(Drawable::Model)
    }

    /// Takes in what has arrived. Call it after streaming [`Self::wanted`].
    pub fn begin_frame(&mut self, gpu: &Gpu, models: &ModelCache, may_wait: bool) {
        let has_garments = self.awaited.drain(..).any(|model| models.has(Drawable::Model(&model)));
        self.version += u64::from(
            self.morphs.begin_frame(gpu) | self.poser.tattoos.begin_frame(gpu) | has_garments,
        );
        self.poser.ring.begin_frame();
        self.instances.clear();
        self.morph_buffers.truncate(1);
        (self.may_wait, self.drawn, self.poser.posed) = (may_wait, 0, 0);
    }

    pub(super) fn begin_view(&self, history: &mut CharacterHistory, crowd: &Crowd<'_>) {
        history.begin_frame(self.id, crowd.camera, &crowd.ids);
    }

    /// Whether all that the frame's culling asked for was there.
    pub fn is_settled(&self) -> bool {
        self.awaited.is_empty() && self.morphs.is_settled() && self.poser.tattoos.is_settled()
    }

    pub fn stats(&self) -> CharacterStats {
        CharacterStats {
            drawn: self.drawn,
            posed: self.poser.posed,
            morph_bytes: self.morphs.bytes,
        }
    }

    /// Whether a garment's model can be drawn in this frame. If not, it is asked for.
    fn has_uploaded(&mut self, models: &ModelCache, model: &Model) -> bool {
        let has = self.may_wait || models.is_at_hand(model);
        self.awaited.extend((!has).then(|| model.clone()));
        has
    }

    /// Returns the level to draw, and the frame's numbers for its submeshes' morph targets.
    fn bind_morphs(&mut self, gpu: &Gpu, skin: &Skin, wanted: usize) -> (usize, Range<u32>) {
        let ((level, buffers), first) =
            (self.morphs.nearest(gpu, skin, wanted, self.may_wait), self.morph_buffers.len());
        self.morph_buffers.extend_from_slice(buffers);
        (level, first as u32..self.morph_buffers.len() as u32)
    }

    /// `view` are the buffers of the view's own group.
    pub(super) fn upload(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        view: [&wgpu::Buffer; 3],
    ) -> Result<()> {
        self.poser.end_frame();
        self.groups.clear();
        if self.instances.is_empty() {
            return Ok(());
        }
        self.poser.ring.upload(gpu)?;
        self.instance_buffer.write(gpu, &self.instances);
        let (Poser { ring, tattoos, .. }, instances) = (&self.poser, &self.instance_buffer.buffer);
        self.groups.extend(self.morph_buffers.iter().map(|morphs| {
            let all: [&dyn Bindable; 8] = [
                view[0],
                view[1],
                view[2],
                instances,
                &ring.buffer,
                morphs,
                &tattoos.view,
                &tattoos.sampler,
            ];
            gpu.bind_cached(layout, &all)
        }));
        Ok(())
    }

    pub(super) fn group(&self, morphs: u32) -> Option<&wgpu::BindGroup> {
        self.groups.get(morphs as usize)
    }
}
