//! The HDR scene colour that lighting writes and post-processing reads.

use rainshadow_gpu::{Gpu, TextureDesc};
use wgpu::{BlendState, TextureFormat, TextureView};

/// Pre-exposed light. In the lit picture, alpha is the sun's visibility.
pub(crate) const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// For `common/water_layer.wgsl`.
pub(crate) const WATER_LAYER_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
/// With an alpha of zero it only adds light.
pub(crate) const PREMULTIPLIED: BlendState = BlendState::PREMULTIPLIED_ALPHA_BLENDING;

/// What the water pass leaves for the blended objects that are drawn after it.
#[derive(Clone)]
pub(crate) struct WaterLayer {
    /// The scene's depth without the water.
    pub depth: TextureView,
    pub texels: TextureView,
}

/// The lit picture, and a second texture for passes that read it as they write it.
pub(crate) struct HdrTarget {
    pub view: TextureView,
    size: [u32; 2],
    scratch: Option<TextureView>,
}

impl HdrTarget {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        Self { view: create(gpu, size), size, scratch: None }
    }

    /// The second texture, whose contents last no longer than a pass or two.
    pub fn scratch(&mut self, gpu: &Gpu) -> TextureView {
        self.scratch.get_or_insert_with(|| create(gpu, self.size)).clone()
    }

    /// Hands over the second texture, and takes `spent` in its place.
    pub fn trade_scratch(&mut self, gpu: &Gpu, spent: TextureView) -> TextureView {
        let scratch = self.scratch(gpu);
        self.scratch = Some(spent);
        scratch
    }

    /// Ping-pongs the two, for a pass that writes every pixel. Returns the picture so far.
    pub fn flip(&mut self, gpu: &Gpu) -> TextureView {
        let next = self.scratch(gpu);
        self.scratch.insert(std::mem::replace(&mut self.view, next)).clone()
    }
}

fn create(gpu: &Gpu, size: [u32; 2]) -> TextureView {
    gpu.texture_view("lit", TextureDesc::target(size, HDR_FORMAT))
}
