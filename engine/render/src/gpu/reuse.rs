//! Bind groups that are asked for in frame after frame, and are costly to make each time.

use std::sync::{MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use wgpu::{BindGroup, BindGroupLayout, BindingResource};

use super::{Bindable, Gpu};

/// A group keeps its resources alive, so one that has had no use for this many frames of each view
/// is dropped.
const PATIENCE: u64 = 8;

#[derive(PartialEq, Eq, Hash)]
enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

#[derive(Default)]
pub(crate) struct RecentGroups {
    /// Each with the frame in which it was last used.
    groups: FxHashMap<(BindGroupLayout, Vec<Resource>), (BindGroup, u64)>,
    frame: u64,
}

impl RecentGroups {
    pub fn next_frame(&mut self, views: usize) {
        self.frame += 1;
        self.groups.retain(|_, (_, used)| *used + PATIENCE * views as u64 >= self.frame);
    }

    pub fn clear(&mut self) {
        self.groups.clear();
    }
}

impl Gpu {
    pub fn recent_groups(&self) -> MutexGuard<'_, RecentGroups> {
        self.recent_groups.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As [`Self::bind`], for a `layout` that the caller keeps.
    pub fn bind_again(&self, layout: &BindGroupLayout, resources: &[&dyn Bindable]) -> BindGroup {
        let identify = |item: &&dyn Bindable| match item.resource() {
            BindingResource::Buffer(binding) => Resource::Buffer(binding.buffer.clone()),
            BindingResource::TextureView(view) => Resource::Texture(view.clone()),
            BindingResource::Sampler(sampler) => Resource::Sampler(sampler.clone()),
            _ => unreachable!("nothing else is `Bindable`"),
        };
        let RecentGroups { groups, frame } = &mut *self.recent_groups();
        let entry = groups.entry((layout.clone(), resources.iter().map(identify).collect()));
        let (group, used) = entry.or_insert_with(|| (self.bind(layout, resources), 0));
        *used = *frame;
        group.clone()
    }
}
