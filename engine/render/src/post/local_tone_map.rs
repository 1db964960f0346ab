//! Local tone mapping, by a bilateral grid (Chen, Paris and Durand 2007) over auto exposure's histograms.

use rainshadow_gpu::{Binding, Gpu, TextureDesc};
use rainshadow_world::Settings;
use wgpu::{TextureUsages, TextureView, TextureViewDimension};

use super::auto_exposure::{AutoExposure, METER_GRID};
use crate::error::Result;
use crate::pass::{HDR_FORMAT, PassEncoder, ScreenPassDesc};

pub(super) const FILTER: ScreenPassDesc = ScreenPassDesc {
    entry: "filter_grid",
    formats: &[],
    ..ScreenPassDesc::new(
        "local tone map",
        "post/local_tone_map.wgsl",
        &[
            Binding::Uniform,
            Binding::Storage,
            Binding::Uniform,
            Binding::StorageTexture(TextureViewDimension::D2Array, HDR_FORMAT),
        ],
    )
};

pub(crate) struct LocalToneMap {
    strength: wgpu::Buffer,
    grid: TextureView,
}

impl LocalToneMap {
    pub fn is_on(settings: &Settings) -> bool {
        settings.tone_map && settings.local_tone_map > 0.0
    }

    pub fn new(gpu: &Gpu) -> Self {
        let [columns, rows, layers] = METER_GRID;
        let grid = TextureDesc {
            layers,
            ..TextureDesc::new([columns, rows], HDR_FORMAT, TextureUsages::STORAGE_BINDING)
        };
        Self {
            strength: gpu.uniform::<f32>("local tone map"),
            grid: gpu.texture_view("bilateral grid", grid),
        }
    }

    /// Returns the stops to add to a pixel, by its place and its brightness.
    pub fn draw(
        &self,
        encoder: &mut PassEncoder<'_>,
        meter: &AutoExposure,
        strength: f64,
    ) -> Result<&TextureView> {
        encoder.gpu.write(&self.strength, &(strength as f32));
        let [columns, rows, _] = METER_GRID;
        encoder
            .begin_compute(
                &FILTER,
                &[&self.strength, &meter.histograms, &meter.exposure, &self.grid],
            )?
            .dispatch_workgroups(columns, rows, 1);
        Ok(&self.grid)
    }
}
