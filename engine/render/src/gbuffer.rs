//! The G-buffer. `shaders/gbuffer/surface.wgsl` says what each target holds.

use wgpu::TextureFormat;

use crate::depth;
use crate::gpu::{Gpu, Recorder, Slot, TextureSpec, colour_target, depth_target};

/// Albedo, normal, material and page request.
pub(crate) const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Rgb10a2Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::R32Uint,
];

/// The six object flags of the G-buffer's specular-and-flags byte. Its two low bits choose a
/// reflectance head-on of 0, 0.02, 0.04 or 0.08.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    pub(crate) const SPECULAR_MASK: u8 = 0b11;
    pub(crate) const SPECULAR_USUAL: u8 = 2;

    /// The surface moves through the world.
    pub const MOVING: Self = Self(1 << 2);
    /// The surface is terrain.
    pub const TERRAIN: Self = Self(1 << 3);

    /// The flags of a G-buffer byte, without its specular bits.
    pub const fn from_byte(byte: u8) -> Self {
        Self(byte & !Self::SPECULAR_MASK)
    }

    /// The flags in their places in the byte.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether all of `other` are set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

pub(crate) struct GBuffer {
    targets: [wgpu::TextureView; 4],
    depth: wgpu::TextureView,
    /// For `gbuffer/read.wgsl`.
    pub group: wgpu::BindGroup,
}

impl GBuffer {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let slots = [Slot::Texture, Slot::Texture, Slot::Texture, Slot::Integers, Slot::Depth];
        gpu.layout("G-buffer", wgpu::ShaderStages::FRAGMENT, &slots)
    }

    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let target = |format| {
            gpu.texture_view(
                "G-buffer",
                TextureSpec::new(size, format, wgpu::TextureUsages::RENDER_ATTACHMENT),
            )
        };
        let (targets, depth) = (FORMATS.map(target), target(depth::FORMAT));
        let [albedo, normal, material, page_request] = &targets;
        let group = gpu.bind(&Self::layout(gpu), &[albedo, normal, material, page_request, &depth]);
        Self { targets, depth, group }
    }

    pub fn page_requests(&self) -> &wgpu::TextureView {
        &self.targets[3]
    }

    pub fn begin<'a>(&self, recorder: &'a mut Recorder) -> wgpu::RenderPass<'a> {
        recorder.render_pass(
            "gbuffer",
            &self.targets.each_ref().map(|view| colour_target(view, true)),
            depth_target(&self.depth),
        )
    }
}
