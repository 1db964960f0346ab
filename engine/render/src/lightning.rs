//! Lightning: an additive directional light with shadow maps of its own, and a bolt of ribbons.

use glam::{DVec3, Vec3};
use rainshadow_gpu::{Binding, Gpu, GrowableBuffer, colour_target, gpu_struct};
use rainshadow_world::views::environment::{Flash, bolt};
use rainshadow_world::{ShadowSettings, Strike, StrikeKind};
use wgpu::TextureView;

use crate::depth::CascadedShadowMaps;
use crate::error::Result;
use crate::gbuffer::GBuffer;
use crate::pass::{FlashLight, PREMULTIPLIED, PassEncoder, ScreenPassDesc, ShadingInputs};

const FLASH: ScreenPassDesc = ScreenPassDesc {
    blend: Some(PREMULTIPLIED),
    ..ScreenPassDesc::new("lightning", "lightning/flash.wgsl", ShadingInputs::WITH_PROBES)
};
const BOLT: ScreenPassDesc = ScreenPassDesc {
    file: "lightning/bolt.wgsl",
    bindings: &[Binding::Uniform, Binding::Storage],
    depth: Some(false),
    ..FLASH
};
pub(crate) const PASSES: [ScreenPassDesc; 2] = [FLASH, BOLT];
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

pub(crate) struct BoltInputs<'a> {
    pub gbuffer: &'a GBuffer,
    pub target: &'a TextureView,
    pub flash: Flash,
    pub camera: DVec3,
}

/// One view's lightning.
pub(crate) struct Lightning {
    pub shadows: CascadedShadowMaps,
    uniform: wgpu::Buffer,
    segments: GrowableBuffer,
    /// The strike whose segments those are, and their number.
    uploaded: Option<(Strike, u32)>,
}

impl Lightning {
    pub fn new(gpu: &Gpu, shadows: &ShadowSettings) -> Self {
        let mut shadows = shadows.clone();
        shadows.resolution = shadows.resolution.min(SHADOW_TEXELS);
        Self {
            shadows: CascadedShadowMaps::new(gpu, &shadows),
            uniform: gpu.uniform::<BoltUniform>("bolt"),
            segments: GrowableBuffer::new(gpu, "bolt", wgpu::BufferUsages::STORAGE),
            uploaded: None,
        }
    }

    pub fn add_light(
        &self,
        encoder: &mut PassEncoder<'_>,
        lit: &TextureView,
        clouds: &TextureView,
        indirect: &TextureView,
    ) -> Result<()> {
        let inputs = ShadingInputs {
            shadows: &self.shadows,
            occlusion: &encoder.gpu.blank,
            clouds,
            lamp_shadows: &self.shadows.maps.array,
        };
        encoder.draw(&FLASH, &[lit], &[&inputs.resources()[..], &[indirect]].concat())
    }

    pub fn draw_bolt(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: BoltInputs<'_>,
    ) -> Result<()> {
        let BoltInputs { gbuffer, target, flash, camera } = inputs;
        let Flash { strike, leader, brightness, branches } = flash;
        self.uploaded.take_if(|(known, _)| *known != strike);
        let (_, count) = *self.uploaded.get_or_insert_with(|| {
            let segments = bolt(&strike);
            self.segments.write(encoder.gpu, &segments);
            (strike, segments.len() as u32)
        });
        let foot = (strike.position - camera).as_vec3();
        encoder.gpu.write(
            &self.uniform,
            &BoltUniform { foot, leader, brightness, branches, _padding: [0.0; 2] },
        );
        let targets = [colour_target(target, false)];
        encoder
            .begin(&BOLT, &targets, gbuffer.depth_test(), &[&self.uniform, &self.segments.buffer])?
            .draw(0..4, 0..count);
        Ok(())
    }
}
