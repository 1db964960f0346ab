//! A cache of the bind groups that are asked for in frame after frame, as they are costly to make.

use std::sync::{MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use wgpu::{BindGroup, BindGroupLayout, BindingResource};

use super::Gpu;
use super::bindings::Bindable;

/// A group keeps its resources alive, so one that has had no use for this many frames of each view
/// is dropped.
const MAX_IDLE_FRAMES: u64 = 8;

#[derive(PartialEq, Eq, Hash)]
enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// The groups that [`Gpu::bind_cached`] has made lately.
#[derive(Default)]
pub struct BindGroupCache {
    /// Each with the frame in which it was last used.
    groups: FxHashMap<(BindGroupLayout, Vec<Resource>), (BindGroup, u64)>,
    frame: u64,
}

impl BindGroupCache {
    /// Drops the groups that have lain idle, allowing for `views` that take turns.
    pub fn next_frame(&mut self, views: usize) {
        self.frame += 1;
        self.groups.retain(|_, (_, used)| *used + MAX_IDLE_FRAMES * views as u64 >= self.frame);
    }

    /// Drops the groups that hold a texture, so that it can be freed at once.
    pub fn forget(&mut self, view: &wgpu::TextureView) {
        let gone = Resource::Texture(view.clone());
        self.groups.retain(|(_, resources), _| !resources.contains(&gone));
    }

    /// Drops every group, and so lets go of its resources.
    pub fn clear(&mut self) {
        self.groups.clear();
    }
}

impl Gpu {
    /// Locks the cache of bind groups.
    pub fn bind_group_cache(&self) -> MutexGuard<'_, BindGroupCache> {
        self.bind_group_cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As [`Self::bind`], for a `layout` that the caller keeps.
    pub fn bind_cached(&self, layout: &BindGroupLayout, resources: &[&dyn Bindable]) -> BindGroup {
        let identify = |item: &&dyn Bindable| match item.resource() {
            BindingResource::Buffer(binding) => Resource::Buffer(binding.buffer.clone()),
            BindingResource::TextureView(view) => Resource::Texture(view.clone()),
            BindingResource::Sampler(sampler) => Resource::Sampler(sampler.clone()),
            _ => unreachable!("nothing else is `Bindable`"),
        };
        let BindGroupCache { groups, frame } = &mut *self.bind_group_cache();
        let entry = groups.entry((layout.clone(), resources.iter().map(identify).collect()));
        let (group, used) = entry.or_insert_with(|| (self.bind(layout, resources), 0));
        *used = *frame;
        group.clone()
    }
}
