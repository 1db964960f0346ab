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

// In layers, from the bottom. No module uses one of a later layer, and no feature uses another.

// Plain data.
mod error;
mod frame_data;
mod memory;
mod pipeline_cache;
mod pools;
mod stats;

// What features share.
mod depth;
mod gbuffer;
mod mesh;
mod pass;
mod virtual_texture;

// Features.
mod atmosphere;
mod clouds;
mod debug_draw;
mod fog;
mod foliage;
mod gi;
mod lighting;
mod lightning;
mod objects;
mod particles;
mod post;
mod rain;
mod terrain;
mod water;

// Their owners: one for each world, and one for each picture.
mod scene;
mod view;

// What a host extends.
mod host;
pub mod shaders;

// The frame, which connects the features, and the way in.
mod frame;
mod renderer;
mod warm_up;

pub use error::Error;
pub use frame_data::Output;
pub use gbuffer::GBufferTextures;
pub use host::{
    Frame, PageWriter, PassLayout, PassPoint, Region, VirtualTexture, VirtualTextureDescriptor,
};
pub use pools::MemoryBlock;
pub use post::PageMap;
pub use rainshadow_world::{
    AnimationStep, Animator, BodyPart, Brush, Camera, CameraPath, Cell, CellEvent, CellId,
    CellState, CellSummary, Clips, Compression, Dab, Date, Decal, DecalId, Error as WorldError,
    Event, Export, Exported, FileInfo, FileKind, Flags, Footing, Garment, GarmentMap,
    GarmentRecipe, Hit, Item, ItemKind, JointMask, Light, LightId, Mark, Material, Mesh, Model,
    ModelMaterial, ModelMesh, Moon, Motion, NameOrIndex, Object, ObjectId, OpenOptions, Overlap,
    Plant, Pose, Prefetch, Projection, Quality, QueryFilter, RayHit, RayOutcome, RootMotion,
    Scatter, Settings, ShadowSettings, Shot, Spline, StreamingStats, Strike, StrikeKind, Sun,
    Target, Tattoo, Terrain, Texture, ThingId, Thunder, ThunderKind, TimeOfDay, Transform, Viewer,
    VirtualTextureSettings, WaterSurface, Weather, WeatherCurve, World, WorldSource, effects,
    registry,
};
pub use renderer::{Renderer, Requirements};
pub use stats::{CharacterStats, FrameStats, Measurements, PageStats};
pub use view::View;
pub use virtual_texture::PageId;
pub use warm_up::WarmUp;
pub use {glam, wgpu};

// For the layout tests that `gpu_struct!` declares.
#[cfg(test)]
use shaders::SHADER_CONSTANTS;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/extending.md")]
struct ExtendingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/objects.md")]
struct ObjectsGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/characters.md")]
struct CharactersGuide;

// Hosts keep these in shared state and send them to other threads.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Renderer, View, World, VirtualTexture, WarmUp, Error)>();
};
