//! Shaders, pipelines, uploads, readback and timing on wgpu. Nothing here knows of worlds.
//!
//! This crate serves the `rainshadow` renderer. It is not part of the stable API, and may change
//! with any release.
//!
//! A [`Gpu`] wraps the host's device and makes resources, bind groups and pipelines. A [`Recorder`]
//! records and times passes. The WGSL is that of the `rainshadow-shaders` crate, whose files a
//! [`ShaderLibrary`] composes and reloads.

#![warn(missing_docs)]

mod compression;
mod device;
mod driver;
mod error;
mod handle;
mod mips;
mod pipeline;
mod pool;
mod readback;
mod recorder;
mod shaders;
mod timer;
mod upload;

pub use compression::BlockCompressor;
pub use device::{
    BindGroupCache, Bindable, Binding, Gpu, GrowableBuffer, TextureDesc, array_view, copy_target,
    extent, grown_capacity, layer_view, texture_bytes,
};
pub use error::{Error, capture_errors};
pub use handle::{ComputePipeline, Pipeline, RenderPipeline};
pub use mips::MipGenerator;
pub use pipeline::{RenderPipelineDesc, WorkgroupMemory};
pub use pool::{Allocation, BufferPool, BufferRange, PoolUsage};
pub use readback::ReadbackRing;
pub use recorder::{Recorder, colour_target, depth_target};
pub use shaders::{
    BatchProgress, ShaderConstants, ShaderLibrary, assert_layout, check_folder, for_each_variant,
};
pub use timer::{GpuTimer, PassTimes, TimedFrame};
pub use upload::BufferWrites;
