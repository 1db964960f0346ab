//! The images of the tattoos in view, as the layers of one array texture.

use rainshadow_asset::mips::{TexelKind, mip_chain};
use rainshadow_asset::texture::{linear_to_srgb, srgb_to_linear};
use rainshadow_gpu::{Gpu, TextureDesc, array_view, copy_target};
use rainshadow_world::Texture;
use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureUsages};

use super::job::Job;

pub(crate) const TATTOO_SIDE: u32 = 256;
const MIPS: u32 = TATTOO_SIDE.ilog2() + 1;
/// wgpu's default limit on layers. With more images than this in one frame, the rest are left out.
const MOST_LAYERS: usize = 256;

type Mips = Vec<Vec<[u8; 4]>>;

struct TattooLayer {
    /// Held, so that no other takes its address.
    image: Texture,
    mips: Mips,
    used_at: u64,
}

pub(super) struct TattooImages {
    layers: Vec<TattooLayer>,
    /// By the image's address.
    numbers: FxHashMap<usize, usize>,
    pending: FxHashMap<usize, (Texture, Job<Mips>)>,
    frame: u64,
    pub view: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
}

/// Multiplied by their alpha, so that filtering draws no fringe of what is clear.
fn premultiplied_mips(image: &Texture) -> Mips {
    let mut mips = mip_chain(image, [TATTOO_SIDE; 2], TexelKind::Translucent);
    for [colour @ .., alpha] in mips.iter_mut().flatten() {
        *colour =
            colour.map(|part| linear_to_srgb(srgb_to_linear(part) * f32::from(*alpha) / 255.0));
    }
    mips
}

impl TattooImages {
    pub fn new(gpu: &Gpu) -> Self {
        let (layers, numbers, pending) = Default::default();
        let sampler = gpu.sampler([wgpu::AddressMode::ClampToEdge; 2], 1);
        Self { layers, numbers, pending, frame: 0, view: gpu.blank_array.clone(), sampler }
    }

    /// Takes in the images that have been prepared, and returns whether any has.
    pub fn begin_frame(&mut self, gpu: &Gpu) -> bool {
        self.frame += 1;
        let done =
            self.pending.values().filter_map(|(image, job)| Some((image.clone(), job.take()?)));
        let done = Vec::from_iter(done);
        let has_any = !done.is_empty();
        done.into_iter().for_each(|(image, mips)| self.admit(gpu, image, mips));
        has_any
    }

    pub fn is_settled(&self) -> bool {
        self.pending.is_empty()
    }

    /// The layer that holds an image. If none does yet, one soon will.
    pub fn layer(&mut self, gpu: &Gpu, image: &Texture, may_wait: bool) -> Option<usize> {
        let address = image.address();
        if !self.numbers.contains_key(&address)
            && !self.pending.contains_key(&address)
            && self.free_layer().is_some()
        {
            if may_wait {
                self.admit(gpu, image.clone(), premultiplied_mips(image));
            } else {
                let own = image.clone();
                self.pending
                    .insert(address, (image.clone(), Job::start(move || premultiplied_mips(&own))));
            }
        }
        let number = *self.numbers.get(&address)?;
        self.layers[number].used_at = self.frame;
        Some(number)
    }

    /// One that has long been out of view, a new one, or else any that is out of view.
    fn free_layer(&self) -> Option<usize> {
        let idle =
            |frames| self.layers.iter().position(|layer| layer.used_at + frames < self.frame);
        idle(600).or(Some(self.layers.len()).filter(|next| *next < MOST_LAYERS)).or_else(|| idle(8))
    }

    fn admit(&mut self, gpu: &Gpu, image: Texture, mips: Mips) {
        self.pending.remove(&image.address());
        let Some(number) = self.free_layer() else { return };
        self.numbers.insert(image.address(), number);
        let layer = TattooLayer { image, mips, used_at: self.frame };
        match self.layers.get_mut(number) {
            Some(old) => _ = self.numbers.remove(&std::mem::replace(old, layer).image.address()),
            None => self.layers.push(layer),
        }
        let mut stale = number..number + 1;
        if self.view == gpu.blank_array
            || number as u32 >= self.view.texture().depth_or_array_layers()
        {
            let desc = TextureDesc::new(
                [TATTOO_SIDE; 2],
                TextureFormat::Rgba8UnormSrgb,
                TextureUsages::COPY_DST,
            );
            let layers = self.layers.len().next_power_of_two().max(4) as u32;
            self.view =
                array_view(&gpu.texture("tattoos", TextureDesc { layers, mips: MIPS, ..desc }));
            stale = 0..self.layers.len();
        }
        for number in stale {
            for (mip_level, texels) in (0..).zip(&self.layers[number].mips) {
                let to = wgpu::TexelCopyTextureInfo {
                    mip_level,
                    ..copy_target(self.view.texture(), [0, 0, number as u32])
                };
                gpu.write_rows(to, [TATTOO_SIDE >> mip_level; 2], texels, TATTOO_SIDE >> mip_level);
            }
        }
    }
}
