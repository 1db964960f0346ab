//! Lightning: its light, its shadows and its bolt.

use glam::{DVec3, Vec3};
use rainshadow_world::internal::{Flash, bolt};
use rainshadow_world::{ShadowSettings, Strike, StrikeKind};
use wgpu::TextureView;

use crate::atmosphere::FlashLight;
use crate::canvas::{ADDED, Canvas, Effect};
use crate::error::Result;
use crate::gbuffer::GBuffer;
use crate::gpu::{Gpu, GrowingBuffer, Slot, colour_target, gpu_struct};
use crate::lighting::{self, LIGHTING, Shadows};

const FLASH: Effect =
    Effect { name: "lightning", file: "lightning/flash.wgsl", blend: Some(ADDED), ..LIGHTING };
const BOLT: Effect = Effect {
    file: "lightning/bolt.wgsl",
    slots: &[Slot::Uniform, Slot::Storage],
    depth: Some(false),
    ..FLASH
};
/// A flash is too brief for its shadows to need more.
const SHADOW_TEXELS: u32 = 512;
/// The light's direction follows the camera in steps of this many metres, so its maps last.
const CAMERA_STEP: f64 = 32.0;
/// In metres, at which the light has halved.
const REACH: f64 = 3000.0;

gpu_struct! {
    struct BoltUniform = "Bolt" in "lightning/bolt.wgsl" {
        foot: Vec3,
        leader: f32,
        brightness: f32,
        branches: f32,
        _padding: [f32; 2],
    }
}

/// Towards the middle of the channel.
pub(crate) fn direction(strike: &Strike, camera: DVec3) -> DVec3 {
    let middle = strike.position.lerp(strike.origin, 0.6);
    // It lights the ground from above, however high the camera is.
    let ground = camera.with_y(camera.y.min(middle.y - 200.0));
    (middle - (ground / CAMERA_STEP).round() * CAMERA_STEP).normalize_or(DVec3::Y)
}

pub(crate) fn light(Flash { strike, brightness, .. }: Flash, camera: DVec3) -> FlashLight {
    let (light, glow) = if strike.kind == StrikeKind::Ground { (4.5, 2.6) } else { (2.5, 1.5) };
    let nearness =
        1.0 / (1.0 + (strike.position - camera).with_y(0.0).length_squared() / (REACH * REACH));
    FlashLight {
        towards: direction(&strike, camera).as_vec3(),
        light: light * brightness * nearness as f32,
        origin: (strike.origin - camera + 0.01).as_vec3(),
        glow: glow * brightness,
    }
}

/// One view's lightning.
pub(crate) struct Lightning {
    pub shadows: Shadows,
    uniform: wgpu::Buffer,
    segments: GrowingBuffer,
    /// The strike whose segments those are, and their number.
    uploaded: Option<(Strike, u32)>,
}

impl Lightning {
    pub fn new(gpu: &Gpu, shadows: &ShadowSettings) -> Self {
        let mut shadows = shadows.clone();
        shadows.resolution = shadows.resolution.min(SHADOW_TEXELS);
        Self {
            shadows: Shadows::new(gpu, &shadows),
            uniform: gpu.uniform::<BoltUniform>("bolt"),
            segments: GrowingBuffer::new(gpu, "bolt", wgpu::BufferUsages::STORAGE),
            uploaded: None,
        }
    }

    pub fn add_light(
        &self,
        canvas: &mut Canvas<'_>,
        lit: &TextureView,
        clouds: &TextureView,
    ) -> Result<()> {
        canvas.draw(&FLASH, &[lit], &lighting::inputs(&self.shadows, &canvas.gpu.blank, clouds))
    }

    pub fn draw_bolt(
        &mut self,
        canvas: &mut Canvas<'_>,
        gbuffer: &GBuffer,
        picture: &TextureView,
        flash: Flash,
        camera: DVec3,
    ) -> Result<()> {
        let Flash { strike, leader, brightness, branches } = flash;
        self.uploaded.take_if(|(known, _)| *known != strike);
        let (_, count) = *self.uploaded.get_or_insert_with(|| {
            let segments = bolt(&strike);
            self.segments.write(canvas.gpu, &segments);
            (strike, segments.len() as u32)
        });
        let foot = (strike.position - camera).as_vec3();
        canvas.gpu.write(
            &self.uniform,
            &BoltUniform { foot, leader, brightness, branches, _padding: [0.0; 2] },
        );
        let targets = [colour_target(picture, false)];
        canvas
            .begin(&BOLT, &targets, gbuffer.depth_test(), &[&self.uniform, &self.segments.buffer])?
            .draw(0..4, 0..count);
        Ok(())
    }
}
