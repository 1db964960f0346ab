//! The layers on the GPU: two texture arrays, and each layer's rules.

use glam::{IVec3, UVec2, Vec3};
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_gpu::{BlockCompressor, Gpu, MipGenerator, TextureDesc, array_view, gpu_struct};
use rainshadow_world::views::terrain::{BlendRange, TerrainLayer};
use wgpu::TextureFormat;

use crate::error::Result;

/// The layer textures are halved until they fit in this many bytes, mips aside.
const MAX_LAYER_BYTES: u64 = 512 << 20;
/// Pages are compressed again, so layers are spared a first loss unless they take more than this.
const MAX_PLAIN_BYTES: u64 = 48 << 20;
const USUAL_ALBEDO: f32 = 0.2;
const USUAL_ROUGHNESS: f32 = 0.85;

gpu_struct! {
    pub(super) struct LayerUniform = "Layer" in "terrain_material/bindings.wgsl" {
        tint: Vec3,
        frequency: f32,
        slope: Vec3,
        roughness: f32,
        altitude: Vec3,
        relief: f32,
        pub mask_slices: IVec3,
        variation: f32,
        patch_size: f32,
        patch_threshold: f32,
        mean_relief: f32,
        mean_luminance: f32,
        slice: i32,
        anti_tiling: u32,
        _padding: [u32; 2],
    }
}

pub(super) struct LayerTextures {
    pub colours: wgpu::TextureView,
    pub surfaces: wgpu::TextureView,
    pub uniforms: Vec<LayerUniform>,
}

impl LayerTextures {
    /// Layers of different sizes are all resampled to the largest.
    pub fn new(
        gpu: &Gpu,
        mips: &mut MipGenerator,
        layers: &[TerrainLayer],
        may_compress: bool,
    ) -> Result<Self> {
        let has_images = |layer: &&TerrainLayer| {
            layer.material.maps().size() != [1, 1] || layer.material.maps().constants().has_normal
        };
        // Layers that differ only in their tint and rules share a slice.
        let mut distinct = Vec::<&TerrainLayer>::new();
        let is_like =
            |a: &TerrainLayer, b: &TerrainLayer| a.material.maps().key() == b.material.maps().key();
        for layer in layers.iter().filter(has_images) {
            if !distinct.iter().any(|previous| is_like(previous, layer)) {
                distinct.push(layer);
            }
        }
        let slices = distinct.len().max(1) as u32;
        let wanted = layers
            .iter()
            .map(|layer| UVec2::from(layer.material.maps().size()))
            .fold(UVec2::ONE, UVec2::max);
        let mut size = wanted;
        let bytes = |size: UVec2| size.as_u64vec2().element_product() * 8 * u64::from(slices);
        while bytes(size) > MAX_LAYER_BYTES
            || size.max_element() > gpu.device.limits().max_texture_dimension_2d
        {
            size = (size + 1) / 2;
        }
        if size != wanted {
            log::warn!(
                "the ground's layers are drawn at {}×{}, as {}×{} would take too much memory",
                size.x,
                size.y,
                wanted.x,
                wanted.y
            );
        }
        let compresses = may_compress && bytes(size) > MAX_PLAIN_BYTES;
        if compresses {
            size = size.map(|side| side.next_multiple_of(4));
        }
        let descs = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm]
            .map(|format| TextureDesc::mipmapped(size.into(), format));
        let textures = descs.map(|desc| {
            let desc = if compresses { desc.compressed() } else { desc };
            gpu.texture("ground layers", TextureDesc { layers: slices, ..desc })
        });
        let scratch = compresses.then(|| descs.map(|desc| gpu.texture("ground layers", desc)));
        let mut compressor = BlockCompressor::default();

        let mut uniforms: Vec<_> = layers.iter().map(LayerUniform::new).collect();
        for (slice, first) in (0..).zip(distinct) {
            let [colour, surface] = first.material.maps().pack(size.into(), false);
            for (index, texels) in [&colour, &surface].into_iter().enumerate() {
                if let Some(scratch) = &scratch {
                    gpu.write_layer(&scratch[index], 0, texels);
                    mips.fill(gpu, &scratch[index])?;
                    compressor.compress(gpu, &scratch[index], &textures[index], slice)?;
                } else {
                    gpu.write_layer(&textures[index], slice, texels);
                }
            }
            // Each slice's staging memory is freed for the next, and not held until the frame ends.
            gpu.queue.submit([]);
            let relief = mean(&surface, |texel| f32::from(texel[3]) / 255.0);
            let brightness = mean(&colour, luminance).max(1e-4);
            let users = layers.iter().zip(&mut uniforms);
            for (_, uniform) in
                users.filter(|(layer, _)| has_images(layer) && is_like(layer, first))
            {
                (uniform.slice, uniform.mean_relief) = (slice as i32, relief);
                uniform.mean_luminance = brightness;
            }
        }
        if !compresses {
            textures.iter().try_for_each(|texture| mips.fill(gpu, texture))?;
        }
        let [colours, surfaces] = textures.each_ref().map(array_view);
        Ok(Self { colours, surfaces, uniforms })
    }
}

/// From a sparse sample, whose stride is prime so that it follows no column.
fn mean(texels: &[[u8; 4]], value: impl Fn([u8; 4]) -> f32) -> f32 {
    let sample = texels.iter().step_by(if texels.len() > 65_536 { 61 } else { 1 });
    sample.clone().map(|texel| f64::from(value(*texel))).sum::<f64>() as f32 / sample.len() as f32
}

fn luminance([red, green, blue, _]: [u8; 4]) -> f32 {
    Vec3::from([red, green, blue].map(srgb_to_linear)).dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

impl LayerUniform {
    /// As for a plain colour with no masks.
    fn new(layer: &TerrainLayer) -> Self {
        const OPEN: f32 = 1e9;
        /// A blend of 0 would count as a hard edge, which only every texel can draw.
        const SOFT: f32 = 1e3;
        let constants = layer.material.maps().constants();
        let rule = |range: Option<BlendRange>| {
            range.map_or(Vec3::new(-OPEN, OPEN, SOFT), |range| {
                Vec3::new(range.min, range.max, range.blend)
            })
        };
        // No ground is flatter than 0° or steeper than 90°, so a rule has no edge there.
        let slope = layer.slope.map(|range| BlendRange {
            min: if range.min <= 0.0 { -OPEN } else { range.min },
            max: if range.max >= 90.0 { OPEN } else { range.max },
            ..range
        });
        Self {
            tint: Vec3::from(constants.albedo.unwrap_or([USUAL_ALBEDO; 3]))
                * Vec3::from(layer.tint),
            frequency: layer.repeat.recip() as f32,
            slope: rule(slope),
            roughness: constants.roughness.unwrap_or(USUAL_ROUGHNESS),
            altitude: rule(layer.altitude),
            relief: constants.height.unwrap_or(0.5),
            variation: layer.variation,
            patch_size: layer.patches.map_or(0.0, |patches| patches.size),
            patch_threshold: layer.patches.map_or(0.0, |patches| patches.threshold()),
            mean_relief: 1.0,
            mean_luminance: 1.0,
            slice: -1,
            anti_tiling: layer.anti_tiling.into(),
            ..Self::default()
        }
    }

    /// The metres of the finest thing that its rules and patches draw.
    pub fn finest_detail(&self) -> f32 {
        /// The least in which a slope is taken to change by a degree.
        const METRES_PER_DEGREE: f32 = 0.25;
        // The last of five octaves.
        let patches = if self.patch_size > 0.0 { self.patch_size / 16.0 } else { f32::INFINITY };
        patches.min(METRES_PER_DEGREE * self.slope.z).min(self.altitude.z)
    }
}
