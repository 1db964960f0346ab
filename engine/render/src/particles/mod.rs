//! Stateless GPU particles. The CPU lists runs of births; compute passes work out each particle's
//! flight in closed form and sort them all by depth; and one draw blends them as soft, lit sprites.
//! Nothing is carried from frame to frame, so any view can show any moment.

mod runs;
mod simulation;

use std::sync::OnceLock;

use rainshadow_gpu::{Binding, Gpu, TextureDesc, colour_target, layer_view};
use wgpu::{TextureFormat, TextureView};

use crate::depth::CascadedShadowMaps;
use crate::error::Result;
use crate::frame_data::Environment;
use crate::pass::{PREMULTIPLIED, PassEncoder, ScreenPassDesc};
use simulation::ParticleSim;

pub(crate) use runs::ParticleRuns;

/// In the timings. The rain has the name `particles`.
const PASS_NAME: &str = "emitters";
const NOISE_SIDE: u32 = 256;
const NOISE: ScreenPassDesc = ScreenPassDesc {
    formats: &[TextureFormat::Rgba8Unorm],
    ..ScreenPassDesc::new(PASS_NAME, "particles/noise.wgsl", &[])
};
const SPRITES: ScreenPassDesc = ScreenPassDesc {
    blend: Some(PREMULTIPLIED),
    ..ScreenPassDesc::new(
        PASS_NAME,
        "particles/sprites.wgsl",
        &[
            Binding::Uniform,
            Binding::DepthArray,
            Binding::ComparisonSampler,
            Binding::Storage,
            Binding::Storage,
            Binding::DepthArray,
            Binding::TextureArray,
            Binding::Texture,
        ],
    )
};
pub(crate) const PASSES: [ScreenPassDesc; 2] = [NOISE, SPRITES];

pub(crate) struct ParticleInputs<'a> {
    pub runs: &'a ParticleRuns,
    pub environment: &'a Environment,
    pub shadows: &'a CascadedShadowMaps,
    pub lamp_shadows: &'a TextureView,
    /// The clouds as the camera sees them, or a blank array.
    pub clouds: &'a TextureView,
    pub target: &'a TextureView,
    /// It changes after a frame that failed, whose bake never ran.
    pub scene_id: u64,
}

/// One view's particles. It holds nothing until it first has some to draw.
#[derive(Default)]
pub(crate) struct Particles {
    simulation: OnceLock<ParticleSim>,
    noise: Option<ParticleNoise>,
}

struct ParticleNoise {
    texture: TextureView,
    shader_version: u64,
    scene_id: u64,
}

impl Particles {
    /// Makes the compute pipelines, if they have not been made.
    pub fn prepare(&self, gpu: &Gpu) -> Result<()> {
        if self.simulation.get().is_none() {
            let simulation = ParticleSim::new(gpu)?;
            self.simulation.get_or_init(|| simulation);
        }
        Ok(())
    }

    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: ParticleInputs<'_>,
    ) -> Result<()> {
        let ParticleInputs { runs, environment, shadows, lamp_shadows, clouds, target, scene_id } =
            inputs;
        let noise = self.bake_noise(encoder, scene_id)?;
        self.prepare(encoder.gpu)?;
        let simulation = self.simulation.get_mut().expect("it has just been prepared");
        let [particles, order] = simulation.run(encoder, runs, environment);
        let mut pass = encoder.begin(
            &SPRITES,
            &[colour_target(target, false)],
            None,
            &[
                &shadows.uniform,
                &shadows.maps.array,
                &shadows.sampler,
                particles,
                order,
                lamp_shadows,
                clouds,
                &noise,
            ],
        )?;
        pass.draw(0..4, 0..runs.particles);
        Ok(())
    }

    fn bake_noise(&mut self, encoder: &mut PassEncoder<'_>, scene_id: u64) -> Result<TextureView> {
        let shader_version = encoder.version(&NOISE)?;
        self.noise
            .take_if(|kept| kept.shader_version != shader_version || kept.scene_id != scene_id);
        if let Some(kept) = &self.noise {
            return Ok(kept.texture.clone());
        }
        let desc = TextureDesc::mipmapped([NOISE_SIDE; 2], NOISE.formats[0]);
        let texture = encoder.gpu.texture_view("particle noise", desc);
        for mip in 0..desc.mips {
            let level = layer_view(texture.texture(), 0, mip);
            encoder.draw_numbered(&NOISE, &[&level], &[], NOISE_SIDE >> mip)?;
        }
        self.noise = Some(ParticleNoise { texture: texture.clone(), shader_version, scene_id });
        Ok(texture)
    }
}
