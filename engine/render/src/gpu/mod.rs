//! Shaders, pipelines, uploads, readback and timing. Nothing here knows of worlds.

mod bindings;
mod composer;
mod mips;
mod pipeline;
mod pool;
mod readback;
mod recorder;
mod resources;
mod shaders;
pub(crate) mod twin;
mod watcher;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use bindings::{Bindable, Slot};
pub(crate) use mips::MipMaker;
pub(crate) use pipeline::{ComputePipeline, RenderPipeline, RenderSpec};
pub(crate) use pool::{Lease, Pool};
pub(crate) use readback::Readback;
pub(crate) use recorder::{Recorder, Timer, colour_target, depth_target};
pub(crate) use resources::{
    GrowingBuffer, TextureSpec, array_view, bytes_of, extent, layer_view, place_in,
};
pub(crate) use shaders::Shaders;
pub(crate) use twin::gpu_struct;

use crate::error::{Error, Result};

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// One black texel, to bind in place of a texture that a frame does without.
    pub blank: wgpu::TextureView,
    pub blank_array: wgpu::TextureView,
    shaders: Mutex<Shaders>,
}

impl Gpu {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        constants: &'static [(&'static str, u32)],
    ) -> Self {
        let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::empty());
        let blank =
            device.create_texture(&TextureSpec::new([1, 1], format, usage).descriptor("blank"));
        Self {
            blank: blank.create_view(&Default::default()),
            blank_array: array_view(&blank),
            device: device.clone(),
            queue: queue.clone(),
            shaders: Mutex::new(Shaders::new(constants)),
        }
    }

    pub fn shaders(&self) -> MutexGuard<'_, Shaders> {
        self.shaders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until the GPU has finished all that was submitted.
    pub fn wait(&self) -> Result<()> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)
            .map_err(|error| Error::Gpu(error.to_string()))
    }
}

/// Runs `work`, and returns any error that the device raises, which would otherwise go to the
/// host's handler or panic.
pub(crate) fn checked<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let mut scopes =
        [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let outcome = work();
    scopes.reverse();
    match scopes.map(|scope| pollster::block_on(scope.pop())).into_iter().flatten().next() {
        Some(error) => Err(Error::Gpu(error.to_string())),
        None => outcome,
    }
}
