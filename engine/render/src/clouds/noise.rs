//! The Perlin-Worley noise and the other textures that clouds are made of, baked on the GPU when
//! they are first needed.

use rainshadow_gpu::{Gpu, TextureDesc, colour_target};
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::error::Result;
use crate::pass::{PassEncoder, ScreenPassDesc};

pub(crate) const SHAPE_SIDE: u32 = 128;
pub(crate) const DETAIL_SIDE: u32 = 32;

const fn bake(entry: &'static str, formats: &'static [TextureFormat]) -> ScreenPassDesc {
    ScreenPassDesc {
        entry,
        formats,
        ..ScreenPassDesc::new("cloud noise", "clouds/noise.wgsl", &[])
    }
}

/// In the order of `clouds/density.wgsl`. Cirrus needs only the first.
pub(super) const BAKES: [(ScreenPassDesc, [u32; 3]); 4] = [
    (bake("coverage", &[TextureFormat::Rgba8Unorm]), [512, 512, 1]),
    (bake("curves", &[TextureFormat::Rg16Float]), [128, 1, 1]),
    (bake("shape", &[TextureFormat::R8Unorm]), [SHAPE_SIDE; 3]),
    (bake("detail", &[TextureFormat::R8Unorm]), [DETAIL_SIDE; 3]),
];

pub(crate) struct CloudNoise {
    pub(super) textures: [TextureView; 4],
    /// The version of the shader that baked each.
    versions: [Option<u64>; 4],
}

impl CloudNoise {
    pub fn new(gpu: &Gpu) -> Self {
        let texture = |(bake, size): (ScreenPassDesc, _)| {
            let desc = TextureDesc::volume(size, bake.formats[0], TextureUsages::RENDER_ATTACHMENT);
            gpu.texture_view(bake.name, desc)
        };
        Self { textures: BAKES.map(texture), versions: [None; _] }
    }

    pub fn bake(&mut self, encoder: &mut PassEncoder<'_>, has_volumes: bool) -> Result<()> {
        let wanted = if has_volumes { BAKES.len() } else { 1 };
        for (index, (desc, [.., slices])) in BAKES.into_iter().enumerate().take(wanted) {
            let version = encoder.version(&desc)?;
            if self.versions[index].replace(version) == Some(version) {
                continue;
            }
            for slice in 0..slices {
                let mut target = colour_target(&self.textures[index], true);
                target
                    .iter_mut()
                    .for_each(|target| target.depth_slice = (slices > 1).then_some(slice));
                encoder.begin(&desc, &[target], None, &[])?.draw(0..3, slice..slice + 1);
            }
        }
        Ok(())
    }
}
