//! What a host builds on the renderer's machinery: passes and virtual textures of its own.

mod light_views;
mod passes;
mod virtual_texture;

pub(crate) use light_views::LightViews;
pub use passes::{Frame, PassLayout, PassPoint};
pub use virtual_texture::{PageWriter, Region, VirtualTexture, VirtualTextureDescriptor};
