//! Ray-marched volumetric clouds (after Schneider and Vos 2015), with temporal reprojection. They
//! also draw a shadow map, and their part in the ambient light.

mod noise;
mod uniform;

use glam::DVec3;
use rainshadow_gpu::{Binding, Gpu, TextureDesc, colour_target, layer_view, texture_bytes};
use rainshadow_world::Settings;
use wgpu::{TextureFormat, TextureView};

pub(crate) use noise::{CloudNoise, DETAIL_SIDE, SHAPE_SIDE};
pub(crate) use uniform::shadow_projection;

use crate::error::Result;
use crate::frame_data::{Environment, TemporalFrame, TemporalPhase};
use crate::pass::{CloudMaps, HDR_FORMAT, PassEncoder, ScreenPassDesc};
use uniform::CloudUniform;

/// The kilometres after which the clouds repeat.
pub(crate) const PERIOD: u32 = 48;

const SHADOW_TEXELS: u32 = 384;
const DOME_TEXELS: u32 = 128;
/// The shadow map and the dome are drawn a band at a time, over this many frames.
const BANDS: u32 = 16;

const DOME: ScreenPassDesc = ScreenPassDesc {
    entry: "dome",
    group_1: density_layout,
    ..ScreenPassDesc::new("clouds", "clouds/maps.wgsl", &[])
};
const SHADOW: ScreenPassDesc =
    ScreenPassDesc { entry: "shadow", formats: &[TextureFormat::R8Unorm], ..DOME };
const MARCH: ScreenPassDesc = ScreenPassDesc {
    file: "clouds/reproject.wgsl",
    entry: "march",
    bindings: &[Binding::Depth, Binding::TextureArray, Binding::TextureArray],
    formats: &[HDR_FORMAT; 2],
    ..DOME
};
const RECONSTRUCT: ScreenPassDesc = ScreenPassDesc { entry: "reconstruct", ..MARCH };

pub(crate) fn passes() -> impl Iterator<Item = ScreenPassDesc> {
    noise::BAKES.map(|(bake, _)| bake).into_iter().chain([DOME, SHADOW, MARCH, RECONSTRUCT])
}

fn density_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    use Binding::{Texture, Texture3d, Uniform};
    let bindings = [Uniform, Texture, Texture, Texture3d, Texture3d, Texture];
    gpu.layout("clouds", wgpu::ShaderStages::FRAGMENT, &bindings)
}

/// Whether a view has any cloud to draw.
pub(crate) fn are_present(environment: &Environment) -> bool {
    environment.weather.cirrus_cover > 0.0 || environment.cloud_altitudes().is_some()
}

/// The two layers of `clouds/reproject.wgsl`'s `Texel`.
struct CloudTarget {
    array: TextureView,
    layers: [TextureView; 2],
}

impl CloudTarget {
    fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let array = gpu.texture_view(
            "clouds",
            TextureDesc { layers: 2, ..TextureDesc::target(size, HDR_FORMAT) },
        );
        Self { layers: [0, 1].map(|layer| layer_view(array.texture(), layer, 0)), array }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct CloudInputs<'a> {
    pub settings: &'a Settings,
    pub environment: &'a Environment,
    pub temporal: &'a TemporalFrame,
    pub camera: DVec3,
}

/// One view's clouds.
pub(crate) struct Clouds {
    uniform: wgpu::Buffer,
    density_group: wgpu::BindGroup,
    dome: TextureView,
    shadow: TextureView,
    marched: CloudTarget,
    /// This frame's, then the last one's.
    history: [CloudTarget; 2],
    /// Whether the last frame had volumes.
    drawn: Option<bool>,
    is_fully_marched: bool,
    pub bytes: u64,
}

impl Clouds {
    pub fn new(
        gpu: &Gpu,
        settings: &Settings,
        size: [u32; 2],
        noise: &CloudNoise,
        scattering: &TextureView,
    ) -> Self {
        let size = size.map(|side| side.div_ceil(settings.cloud_pixel));
        let uniform = gpu.uniform::<CloudUniform>("clouds");
        let [coverage, curves, shape, detail] = &noise.textures;
        let [dome, shadow] = [(DOME, DOME_TEXELS), (SHADOW, SHADOW_TEXELS)].map(|(desc, side)| {
            gpu.texture_view(desc.entry, TextureDesc::target([side; 2], desc.formats[0]))
        });
        let marched = CloudTarget::new(gpu, size.map(|side| side.div_ceil(2)));
        Self {
            bytes: noise
                .textures
                .iter()
                .chain([&dome, &shadow, &marched.array])
                .map(texture_bytes)
                .sum(),
            density_group: gpu.bind(
                &density_layout(gpu),
                &[&uniform, coverage, curves, shape, detail, scattering],
            ),
            uniform,
            dome,
            shadow,
            marched,
            history: [(); 2].map(|()| CloudTarget::new(gpu, size)),
            drawn: None,
            is_fully_marched: true,
        }
    }

    /// Draws the dome and the shadow map, and returns them.
    pub fn draw_maps(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: CloudInputs<'_>,
    ) -> Result<CloudMaps<'_>> {
        profiling::function_scope!();
        let CloudInputs { environment, temporal, .. } = inputs;
        let has_volumes = environment.cloud_altitudes().is_some();
        let is_new = self.drawn.replace(has_volumes) != Some(has_volumes);
        let mut uniform = CloudUniform::new(inputs);
        uniform.full_march_weight = if is_new { 1.0 } else { uniform.full_march_weight };
        self.is_fully_marched = uniform.full_march_weight > 0.0;
        encoder.gpu.write(&self.uniform, &uniform);

        // The dome holds pre-exposed light, so its bands must not lag far behind a changing exposure.
        let exposure_change =
            environment.pre_exposure() / temporal.previous.environment.pre_exposure();
        let is_stale = is_new || temporal.starts_afresh();
        let is_dome_stale = is_stale || (exposure_change - 1.0).abs() > 0.002;
        if is_stale || temporal.phase == TemporalPhase::Live {
            encoder.with_group_1(&self.density_group, |encoder| {
                let maps = [(DOME, &self.dome, is_dome_stale), (SHADOW, &self.shadow, is_stale)];
                for (desc, map, is_stale) in maps.into_iter().take(1 + usize::from(has_volumes)) {
                    let mut pass =
                        encoder.begin(&desc, &[colour_target(map, is_stale)], None, &[])?;
                    let side = map.texture().width();
                    if !is_stale {
                        pass.set_scissor_rect(
                            0,
                            temporal.frame % BANDS * side / BANDS,
                            side,
                            side / BANDS,
                        );
                    }
                    pass.draw(0..3, 0..1);
                }
                Ok(())
            })?;
        }
        Ok(CloudMaps { dome: &self.dome, shadow: &self.shadow })
    }

    /// Draws them as the camera sees them, for `clouds/composite.wgsl`.
    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
        depth: &TextureView,
    ) -> Result<TextureView> {
        if temporal.phase != TemporalPhase::Converged {
            self.history.swap(0, 1);
            encoder.with_group_1(&self.density_group, |encoder| {
                let [now, before] = &self.history;
                if !self.is_fully_marched {
                    encoder.draw(
                        &MARCH,
                        &self.marched.layers.each_ref(),
                        &[depth, &before.array, &before.array],
                    )?;
                }
                encoder.draw(
                    &RECONSTRUCT,
                    &now.layers.each_ref(),
                    &[depth, &before.array, &self.marched.array],
                )?;
                Ok(())
            })?;
        }
        Ok(self.history[0].array.clone())
    }
}
