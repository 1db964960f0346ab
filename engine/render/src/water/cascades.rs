//! The cascades of waves on the GPU: an FFT in compute (Tessendorf 2001) of the modes that the world
//! gives, into maps of slopes, of displacement and of where crests have lately been.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use rainshadow_gpu::{Bindable, Binding, Gpu, TextureDesc, array_view, gpu_struct};
use rainshadow_world::views::water::{
    CASCADES, Cascade, SWELL_CASCADES, TILE_MODES, TILE_TEXELS, WaveTrains,
};
use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureView, TextureViewDimension};

use crate::error::Result;
use crate::frame_data::Environment;
use crate::pass::{PassEncoder, ScreenPassDesc};

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Every cascade's slopes, and then the displacement and the past of those that move the surface.
const LAYERS: u32 = (CASCADES + 2 * SWELL_CASCADES) as u32;
/// A fourth would hold no waves.
const MIPS: u32 = 3;
const SIDE: u32 = TILE_TEXELS as u32;
/// In m/s. A lighter wind raises no whitecaps, so nothing reads the past.
pub(crate) const WHITECAP_WIND: u32 = 5;

const fn step(entry: &'static str) -> ScreenPassDesc {
    use Binding::{Storage, StorageTexture, WritableStorage};
    const MIP: Binding = StorageTexture(TextureViewDimension::D2Array, FORMAT);
    let bindings = &[Storage, Storage, WritableStorage, WritableStorage, MIP, MIP, MIP];
    ScreenPassDesc {
        entry,
        formats: &[],
        ..ScreenPassDesc::new("waves", "water/fft.wgsl", bindings)
    }
}
pub(super) const ROWS: ScreenPassDesc = step("rows");
pub(super) const COLUMNS: ScreenPassDesc = step("columns");
pub(super) const STORE: ScreenPassDesc = step("store");

gpu_struct! {
    struct GpuCascade = "Cascade" in "water/fft.wgsl" {
        origin: Vec2,
        across_stripes: Vec2,
        stripe: u32,
        past_stripe: f32,
        texel: f32,
        number: f32,
    }
}

pub(super) struct Cascades {
    /// Where each lies, from the camera.
    pub placements: wgpu::Buffer,
    pub maps: TextureView,
    modes: wgpu::Buffer,
    /// The sums along the rows, and then along the columns too.
    sums: [wgpu::Buffer; 2],
    mips: [TextureView; MIPS as usize],
    /// Each with the wind that it is for.
    trains: [Option<(Vec2, WaveTrains)>; CASCADES],
}

impl Cascades {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = |bytes: usize| {
            gpu.buffer("waves", bytes as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST)
        };
        let desc = TextureDesc::new([SIDE; 2], FORMAT, TextureUsages::STORAGE_BINDING);
        let texture = gpu.texture("waves", TextureDesc { layers: LAYERS, mips: MIPS, ..desc });
        let mip = |mip: usize| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level: mip as u32,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        Self {
            placements: buffer(CASCADES * size_of::<GpuCascade>()),
            maps: array_view(&texture),
            modes: buffer(CASCADES * TILE_MODES.pow(2) * size_of::<Vec2>()),
            // Half of the rows have waves, and their sums are complex.
            sums: [(); 2].map(|()| buffer((LAYERS * SIDE * SIDE) as usize * size_of::<[f32; 4]>())),
            mips: std::array::from_fn(mip),
            trains: Default::default(),
        }
    }

    /// Fills the maps of those that are `wanted`.
    pub fn sum(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        wanted: &[bool],
        environment: &Environment,
        camera: DVec2,
    ) -> Result<()> {
        profiling::function_scope!();
        let gpu = encoder.gpu;
        let placements: [GpuCascade; CASCADES] = std::array::from_fn(|index| {
            let (cascade, is_summed) = (Cascade(index), wanted.get(index) == Some(&true));
            // The mean square count of a saturated spectrum.
            let mut squares = 47.0f64;
            if is_summed {
                let wind = environment.weather.wind;
                self.trains[index].take_if(|(then, _)| *then != wind);
                let (_, trains) = self.trains[index]
                    .get_or_insert_with(|| (wind, cascade.trains(wind.as_dvec2())));
                let modes = trains.modes(environment.clock);
                let bytes = bytemuck::cast_slice(&modes);
                gpu.queue.write_buffer(&self.modes, (index * bytes.len()) as u64, bytes);
                squares = trains.mean_square_count.into();
            }
            let (stripes, side) = (camera.dot(cascade.across_stripes()), f64::from(SIDE));
            GpuCascade {
                origin: (camera / cascade.texel()).rem_euclid(DVec2::splat(side)).as_vec2(),
                across_stripes: cascade.across_stripes().as_vec2(),
                stripe: stripes.floor() as i64 as u32,
                past_stripe: (stripes - stripes.floor()) as f32,
                texel: cascade.texel() as f32,
                number: (TAU * squares.sqrt() / (side * cascade.texel())) as f32,
            }
        });
        gpu.write(&self.placements, &placements);
        if wanted.contains(&true) {
            let ([halves, fields], [fine, middle, coarse]) = (&self.sums, &self.mips);
            let own: [&dyn Bindable; 7] =
                [&self.placements, &self.modes, halves, fields, fine, middle, coarse];
            let has_whitecaps = environment.weather.wind.length() > WHITECAP_WIND as f32;
            let layers = if has_whitecaps { LAYERS } else { LAYERS - SWELL_CASCADES as u32 };
            for (desc, groups) in [(&ROWS, SIDE / 2), (&COLUMNS, SIDE), (&STORE, SIDE / 16)] {
                encoder.begin_compute(desc, &own)?.dispatch_workgroups(groups, layers, 1);
            }
        }
        Ok(())
    }
}
