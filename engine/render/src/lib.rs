//! An open-world renderer on wgpu, with terrain textured through a runtime virtual texture.
//!
//! The host makes the device and owns the target. A [`Renderer`] draws a [`World`] through a
//! [`View`]; it opens no window, presents nothing and never waits for the GPU or the disk.
//!
//! ```no_run
//! # use rainshadow::{Renderer, World, wgpu};
//! # fn host(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::TextureView)
//! # -> Result<(), rainshadow::Error> {
//! let world = World::built_in()?;
//! let mut renderer = Renderer::new(device, queue, world.settings().clone())?;
//! let mut view = renderer.create_view([1280, 720], wgpu::TextureFormat::Rgba8UnormSrgb)?;
//! renderer.render(&world, &mut view, &world.default_camera(), target)?;
//! # Ok(()) }
//! ```
//!
//! [`VirtualTexture`] is the same paging machinery for the host's own use.

#![warn(missing_docs)]

mod atmosphere;
mod canvas;
mod clouds;
mod decals;
mod depth;
mod error;
mod foliage;
mod frame;
mod gbuffer;
mod gpu;
mod ground;
mod host;
mod lighting;
mod lightning;
mod moment;
mod objects;
mod post;
mod rain;
mod renderer;
mod selection;
mod shader_constants;
pub mod shaders;
mod stage;
mod stats;
mod streaming;
mod temporal;
mod terrain;
mod view;
mod viewpoint;
mod virtual_texture;
mod water;

pub use error::Error;
pub use gbuffer::GBufferTextures;
pub use host::{Frame, PassLayout, PassPoint};
pub use post::{Output, PageMap};
pub use rainshadow_world::{
    Brush, Camera, Cell, CellEvent, CellId, CellState, CellSummary, Compression, Dab, Decal,
    DecalId, Error as WorldError, Event, FileInfo, FileKind, Flags, Hit, Item, ItemKind, Light,
    LightId, Material, Mesh, Model, Moon, Object, ObjectId, OpenOptions, Plant, Prefetch,
    Projection, Quality, RayHit, Scatter, Settings, ShadowSettings, Shot, Spline, StreamingStats,
    Strike, StrikeKind, Sun, Target, Terrain, Texture, Thunder, ThunderKind, TimeOfDay, Transform,
    VirtualTextureSettings, WaterSurface, Weather, WeatherCurve, World, WorldSource,
};
pub use renderer::{Renderer, Requirements};
pub use stats::{FrameStats, Measurements, PageStats};
pub use view::View;
pub use virtual_texture::{PageId, PageWriter, Region, VirtualTexture, VirtualTextureDescriptor};
pub use {glam, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingGuide;

// Hosts keep these in shared state and send them to other threads.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Renderer, View, World, VirtualTexture, Error)>();
};
