//! Volumetric fog in froxels, the cells of a grid that is fitted to the view (Wronski 2014; Hillaire
//! 2015). They hold a factor on the analytic haze, which keeps even fog exact. `docs/fog.md` derives it.

use glam::{DVec2, Vec2};
use rainshadow_gpu::{Binding, Gpu, TextureDesc, gpu_struct};
use wgpu::{Buffer, BufferUsages, TextureUsages, TextureView};

use crate::depth::CascadedShadowMaps;
use crate::error::Result;
use crate::frame_data::{TemporalFrame, TemporalPhase};
use crate::pass::{HDR_FORMAT, PassEncoder, ScreenPassDesc};

pub(crate) const FROXEL_SLICES: u32 = 48;
/// Per metre, at 1 mm/h: the fine drops that rain throws up around lamps. Rain's own extinction, which
/// sets how far one can see, would give a halo too faint to show.
const SPRAY: f32 = 0.0015;
const WORKGROUP_SIDE: u32 = 8;
/// Larger than the probes' uniform, and than one probe.
const NO_PROBES_BYTES: u64 = 4096;

pub(crate) const FROXELS: ScreenPassDesc = {
    use Binding::{ComparisonSampler, Depth, DepthArray, Storage, Texture3d, Uniform};
    const WRITTEN: Binding = Binding::StorageTexture(wgpu::TextureViewDimension::D3, HDR_FORMAT);
    let bindings = &[
        Uniform,
        DepthArray,
        ComparisonSampler,
        Uniform,
        Depth,
        DepthArray,
        Uniform,
        Storage,
        Storage,
        Texture3d,
        WRITTEN,
        WRITTEN,
    ];
    ScreenPassDesc {
        entry: "integrate",
        formats: &[],
        ..ScreenPassDesc::new("fog", "fog/froxels.wgsl", bindings)
    }
};

gpu_struct! {
    struct FogFrame = "FogFrame" in "fog/froxels.wgsl" {
        anchor: Vec2,
        frame: u32,
        has_history: u32,
        spray: f32,
        _padding: f32,
    }
}

pub(crate) struct FogInputs<'a> {
    pub temporal: &'a TemporalFrame,
    /// The camera's X and Z, less the way that the wind has blown.
    pub anchor: DVec2,
    /// In mm/h.
    pub rainfall: f32,
    pub depth: &'a TextureView,
    pub shadows: &'a CascadedShadowMaps,
    pub lamp_shadows: &'a TextureView,
    /// The clipmap, the probes that each node reaches, and the probes. They tell indoors from out.
    pub probes: Option<[&'a Buffer; 3]>,
}

/// One view's froxels.
pub(crate) struct VolumetricFog {
    uniform: Buffer,
    /// What shades and shelters each froxel, averaged over frames: the latest, and a spare.
    surroundings: [TextureView; 2],
    /// Its second half holds the share of the sky in each froxel, as no binding is left for that.
    factors: TextureView,
    /// Zeros, which are a clipmap of no cascades.
    no_probes: Buffer,
    is_drawn: bool,
}

impl VolumetricFog {
    /// A picture that is drawn smaller than it is `shown` has fewer columns.
    pub fn new(gpu: &Gpu, [width, height]: [u32; 2], shown: [u32; 2]) -> Self {
        // About 60 rows at 1080p. A small picture has no fewer than its shafts need.
        let tile = (shown[0].max(shown[1]) / 104).clamp(8, 32);
        let size = [width.div_ceil(tile), height.div_ceil(tile), FROXEL_SLICES];
        let desc = TextureDesc::volume(size, HDR_FORMAT, TextureUsages::STORAGE_BINDING);
        let [latest, spare] = [(); 2].map(|()| gpu.texture_view("froxels", desc));
        let factors =
            gpu.texture_view("froxels", TextureDesc { layers: 2 * FROXEL_SLICES, ..desc });
        Self {
            uniform: gpu.uniform::<FogFrame>("fog"),
            surroundings: [latest, spare],
            factors,
            no_probes: gpu.buffer(
                "no probes",
                NO_PROBES_BYTES,
                BufferUsages::UNIFORM | BufferUsages::STORAGE,
            ),
            is_drawn: false,
        }
    }

    /// Returns the factors, for `atmosphere/aerial_perspective.wgsl`. It needs the finished sky.
    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        inputs: FogInputs<'_>,
    ) -> Result<&TextureView> {
        let FogInputs { temporal, anchor, depth, shadows, lamp_shadows, probes, .. } = inputs;
        let was_drawn = std::mem::replace(&mut self.is_drawn, true);
        if was_drawn && temporal.phase == TemporalPhase::Converged {
            return Ok(&self.factors);
        }
        let has_history = (was_drawn && !temporal.starts_afresh()).into();
        let uniform = FogFrame {
            anchor: anchor.as_vec2(),
            frame: temporal.frame,
            has_history,
            spray: SPRAY * inputs.rainfall.sqrt(),
            _padding: 0.0,
        };
        encoder.gpu.write(&self.uniform, &uniform);
        self.surroundings.swap(0, 1);
        let ([latest, before], size) = (&self.surroundings, self.factors.texture().size());
        let [clipmap, reachable, probes] = probes.unwrap_or([&self.no_probes; 3]);
        let mut pass = encoder.begin_compute(
            &FROXELS,
            &[
                &shadows.uniform,
                &shadows.maps.array,
                &shadows.sampler,
                &self.uniform,
                depth,
                lamp_shadows,
                clipmap,
                reachable,
                probes,
                before,
                latest,
                &self.factors,
            ],
        )?;
        let [x, y] = [size.width, size.height].map(|side| side.div_ceil(WORKGROUP_SIDE));
        pass.dispatch_workgroups(x, y, 1);
        Ok(&self.factors)
    }
}
