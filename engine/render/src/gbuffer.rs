//! The G-buffer of deferred shading. `shaders/gbuffer/surface.wgsl` says what each target holds.

use rainshadow_gpu::{Binding, Gpu, Recorder, TextureDesc, colour_target, depth_target};
use wgpu::TextureFormat;

use crate::depth;

/// Albedo, normal, material, page request and motion.
pub(crate) const FORMATS: [TextureFormat; 5] = [
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Rgb10a2Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::R32Uint,
    TextureFormat::Rg16Float,
];

/// The bits of the specular-and-flags byte that are not flags, and their value for most things.
pub(crate) const SPECULAR_MASK: u32 = 0b11;
pub(crate) const SPECULAR_USUAL: u32 = 2;

/// A view's G-buffer. Each texture can be sampled and copied from. A resize replaces them, and so may
/// rain, so ask again after each frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GBufferTextures {
    /// `Rgba8UnormSrgb`, with the colour in red, green and blue.
    pub albedo: wgpu::TextureView,
    /// `Rgb10a2Unorm`, with an octahedral world-space normal in red and green.
    pub normal: wgpu::TextureView,
    /// `Rgba8Unorm`: roughness, metalness, relief, and the byte of [`Flags`](crate::Flags).
    pub material: wgpu::TextureView,
    /// `Depth32Float`, reversed, with 0 for sky. See
    /// [`View::clip_from_relative`](crate::View::clip_from_relative).
    pub depth: wgpu::TextureView,
}

pub(crate) struct GBuffer {
    targets: [wgpu::TextureView; 5],
    pub depth: wgpu::TextureView,
    /// Albedo, normal and material again, and the group that reads them in place of the first.
    rewritten: Option<([wgpu::TextureView; 3], wgpu::BindGroup)>,
    /// Whether this frame has drawn to those.
    is_rewritten: bool,
    layout: wgpu::BindGroupLayout,
    /// For `gbuffer/read.wgsl`.
    pub group: wgpu::BindGroup,
}

impl GBuffer {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let bindings = [&[Binding::Depth][..], &[Binding::Texture; 4]].concat();
        gpu.layout("G-buffer", wgpu::ShaderStages::FRAGMENT, &bindings)
    }

    /// For a pass that reads only depth, and needs the other textures' share of the limit.
    pub fn depth_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout("scene depth", wgpu::ShaderStages::FRAGMENT, &[Binding::Depth])
    }

    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let target = |format| gpu.texture_view("G-buffer", TextureDesc::target(size, format));
        let (targets, depth) = (FORMATS.map(target), target(depth::FORMAT));
        let [albedo, normal, material, _, motion] = &targets;
        let layout = Self::layout(gpu);
        let group = gpu.bind(&layout, &[&depth, albedo, normal, material, motion]);
        Self { targets, depth, rewritten: None, is_rewritten: false, layout, group }
    }

    /// The targets for a pass that rewrites the surfaces, and the group that reads its result.
    pub fn rewritten(&mut self, gpu: &Gpu) -> &([wgpu::TextureView; 3], wgpu::BindGroup) {
        let rewritten = self.rewritten.take().unwrap_or_else(|| {
            let size = [self.depth.texture().width(), self.depth.texture().height()];
            let target = |index: usize| {
                gpu.texture_view("wet G-buffer", TextureDesc::target(size, FORMATS[index]))
            };
            let targets = [0, 1, 2].map(target);
            let ([albedo, normal, material], [.., motion]) = (&targets, &self.targets);
            let group = gpu.bind(&self.layout, &[&self.depth, albedo, normal, material, motion]);
            (targets, group)
        });
        self.is_rewritten = true;
        self.rewritten.insert(rewritten)
    }

    /// Frees those targets.
    pub fn release_rewritten(&mut self) {
        self.rewritten = None;
    }

    pub fn latest_group(&self) -> &wgpu::BindGroup {
        self.rewritten
            .as_ref()
            .filter(|_| self.is_rewritten)
            .map_or(&self.group, |(_, group)| group)
    }

    pub fn textures(&self) -> GBufferTextures {
        let rewritten = self.rewritten.as_ref().filter(|_| self.is_rewritten);
        let [albedo, normal, material] = [0, 1, 2].map(|index| {
            rewritten.map_or(&self.targets[index], |(targets, _)| &targets[index]).clone()
        });
        GBufferTextures { albedo, normal, material, depth: self.depth.clone() }
    }

    pub fn page_requests(&self) -> &wgpu::TextureView {
        &self.targets[3]
    }

    /// For a later pass that adds to the G-buffer's depth.
    pub fn depth_update(&self) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
        let depth_ops =
            Some(wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store });
        self.depth_test().map(|test| wgpu::RenderPassDepthStencilAttachment { depth_ops, ..test })
    }

    /// For a later pass that tests against the G-buffer's depth and leaves it be.
    pub fn depth_test(&self) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
        Some(wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops: None,
            stencil_ops: None,
        })
    }

    /// A pass that adds to what is there.
    pub fn resume<'a>(
        &self,
        recorder: &'a mut Recorder,
        name: &'static str,
    ) -> wgpu::RenderPass<'a> {
        let targets = self.targets.each_ref().map(|view| colour_target(view, false));
        recorder.render_pass(name, &targets, self.depth_update())
    }

    pub fn begin<'a>(&mut self, recorder: &'a mut Recorder) -> wgpu::RenderPass<'a> {
        self.is_rewritten = false;
        recorder.render_pass(
            "gbuffer",
            &self.targets.each_ref().map(|view| colour_target(view, true)),
            depth_target(&self.depth),
        )
    }
}
