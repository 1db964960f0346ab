//! The parts of the sky's bind group that the clouds and lightning fill in.

use glam::{Vec2, Vec3};
use rainshadow_gpu::gpu_struct;
use wgpu::TextureView;

gpu_struct! {
    pub(crate) struct CloudShadow = "CloudShadow" in "atmosphere/sky.wgsl" {
        pub origin: Vec2,
        pub slant: Vec2,
        pub bottom: f32,
        pub top: f32,
        pub scale: f32,
        pub _padding: f32,
    }
}

gpu_struct! {
    pub(crate) struct FlashLight = "Flash" in "atmosphere/sky.wgsl" {
        pub towards: Vec3,
        pub light: f32,
        pub origin: Vec3,
        pub glow: f32,
    }
}

/// What clouds do to the light on the ground.
#[derive(Clone, Copy)]
pub(crate) struct CloudMaps<'a> {
    /// The upper half of the sky, with the clouds in it.
    pub dome: &'a TextureView,
    pub shadow: &'a TextureView,
}
