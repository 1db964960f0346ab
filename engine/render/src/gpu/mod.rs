//! Shaders, pipelines, uploads, readback and timing. Nothing here knows of worlds.

mod bindings;
mod composer;
mod compression;
mod interface;
mod mips;
mod pipeline;
mod pool;
mod readback;
mod recorder;
mod resources;
mod reuse;
mod shaders;
pub(crate) mod twin;
mod variants;
#[cfg_attr(not(feature = "hot-reload"), allow(dead_code))]
mod watcher;

use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use bindings::{Bindable, Slot};
pub(crate) use compression::Compressor;
pub(crate) use mips::MipMaker;
pub(crate) use pipeline::{ComputePipeline, RenderPipeline, RenderSpec};
pub(crate) use pool::{Lease, Pool};
pub(crate) use readback::Readback;
pub(crate) use recorder::{Recorder, Timer, colour_target, depth_target};
pub(crate) use resources::{
    GrowingBuffer, TextureSpec, array_view, bytes_of, extent, layer_view, place_in, room_for,
};
pub(crate) use shaders::Shaders;
pub(crate) use twin::gpu_struct;
pub(crate) use variants::check_folder;

use crate::error::{Error, Result};

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// One black texel, to bind in place of a texture that a frame does without.
    pub blank: wgpu::TextureView,
    pub blank_array: wgpu::TextureView,
    shaders: Mutex<Shaders>,
    recent_groups: Mutex<reuse::RecentGroups>,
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
            recent_groups: Mutex::default(),
        }
    }

    pub fn shaders(&self) -> MutexGuard<'_, Shaders> {
        self.shaders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until the GPU has finished all that was submitted.
    pub fn wait(&self) -> Result<()> {
        self.poll(wgpu::PollType::wait_indefinitely())
    }

    pub fn poll(&self, kind: wgpu::PollType) -> Result<()> {
        // wgpu has no error for a device that the driver gives up on here, and panics instead.
        match std::panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(kind))) {
            Ok(_) if is_lost(&self.device) => Err(Error::DeviceLost),
            Ok(outcome) => outcome.map(drop).map_err(|error| Error::Gpu(error.to_string())),
            Err(_) => Err(Error::DeviceLost),
        }
    }
}

/// wgpu tells only the device's one callback, which is the host's. But a lost device makes no
/// buffer, and alone among failures raises no error for it.
fn is_lost(device: &wgpu::Device) -> bool {
    let (can_map, error) = scoped(device, || {
        let probe = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("probe"),
            size: wgpu::MAP_ALIGNMENT,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        probe.get_mapped_range_mut(..).is_ok()
    });
    !can_map && !matches!(error, Some(wgpu::Error::OutOfMemory { .. }))
}

fn scoped<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let mut scopes =
        [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let outcome = work();
    scopes.reverse();
    (outcome, scopes.map(|scope| pollster::block_on(scope.pop())).into_iter().flatten().next())
}

/// Runs `work`, and returns any error that the device raises, which would otherwise go to the
/// host's handler or panic.
pub(crate) fn checked<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    match scoped(device, work) {
        _ if is_lost(device) => Err(Error::DeviceLost),
        (_, Some(error)) => Err(Error::Gpu(error.to_string())),
        (outcome, None) => outcome,
    }
}
