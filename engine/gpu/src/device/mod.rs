//! The host's device and queue, with short ways to make resources and bind groups on them.

mod bind_group_cache;
mod bindings;
mod resources;

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use bind_group_cache::BindGroupCache;
pub use bindings::{Bindable, Binding};
pub use resources::{
    GrowableBuffer, TextureDesc, array_view, copy_target, extent, grown_capacity, layer_view,
    texture_bytes,
};

use crate::error::{Error, Result, is_lost};
use crate::handle::ComputePipeline;
use crate::shaders::{ShaderConstants, ShaderLibrary};

/// A device and its queue, with the shaders and cached bind groups that belong to them.
pub struct Gpu {
    /// The host's device.
    pub device: wgpu::Device,
    /// The host's queue.
    pub queue: wgpu::Queue,
    /// One black texel, to bind in place of a texture that a frame does without.
    pub blank: wgpu::TextureView,
    /// The same, as an array of one layer.
    pub blank_array: wgpu::TextureView,
    /// Once it is set, every pipeline is built through it.
    pub pipeline_cache: Arc<OnceLock<wgpu::PipelineCache>>,
    /// The block compressors', which all of them share.
    pub(crate) block_encoders: Mutex<[Option<ComputePipeline>; 3]>,
    shaders: Mutex<ShaderLibrary>,
    bind_group_cache: Mutex<BindGroupCache>,
}

impl Gpu {
    /// Wraps a device. Every shader is composed with `constants`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, constants: ShaderConstants) -> Self {
        let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::empty());
        let blank =
            device.create_texture(&TextureDesc::new([1, 1], format, usage).descriptor("blank"));
        Self {
            blank: blank.create_view(&Default::default()),
            blank_array: array_view(&blank),
            device: device.clone(),
            queue: queue.clone(),
            pipeline_cache: Arc::default(),
            block_encoders: Mutex::default(),
            shaders: Mutex::new(ShaderLibrary::new(constants)),
            bind_group_cache: Mutex::default(),
        }
    }

    /// Locks the shaders. Making a pipeline locks them too.
    pub fn shaders(&self) -> MutexGuard<'_, ShaderLibrary> {
        self.shaders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until the GPU has finished all that was submitted.
    pub fn wait(&self) -> Result<()> {
        self.poll(wgpu::PollType::wait_indefinitely())
    }

    /// Polls the device, and says if it has been lost.
    pub fn poll(&self, kind: wgpu::PollType) -> Result<()> {
        // wgpu has no error for a device that the driver gives up on here, and panics instead.
        match std::panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(kind))) {
            Ok(_) if is_lost(&self.device) => Err(Error::DeviceLost),
            Ok(outcome) => outcome.map(drop).map_err(|error| Error::Gpu(error.to_string())),
            Err(_) => Err(Error::DeviceLost),
        }
    }
}

#[cfg(test)]
impl Gpu {
    pub(crate) fn for_test() -> Self {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .expect("this test needs an adapter");
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        Self::new(&device, &queue, &[])
    }
}
