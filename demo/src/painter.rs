//! Painting what egui has laid out, over any target.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rainshadow::wgpu;

use crate::Result;
use crate::device::Device;

pub struct Painter(egui_wgpu::Renderer);

impl Painter {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        Self(egui_wgpu::Renderer::new(device, format, Default::default()))
    }

    /// Lets egui show a picture of ours.
    pub fn register(&mut self, device: &wgpu::Device, view: &wgpu::TextureView) -> egui::TextureId {
        self.0.register_native_texture(device, view, wgpu::FilterMode::Linear)
    }

    /// Puts another picture in the place of one that was registered.
    pub fn replace(
        &mut self,
        device: &wgpu::Device,
        id: egui::TextureId,
        view: &wgpu::TextureView,
    ) {
        self.0.update_egui_texture_from_wgpu_texture(device, view, wgpu::FilterMode::Linear, id);
    }

    pub fn paint(
        &mut self,
        Device { device, queue, .. }: &Device,
        context: &egui::Context,
        mut output: egui::FullOutput,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let changed = std::mem::take(&mut output.textures_delta.set);
        let freed = std::mem::take(&mut output.textures_delta.free);
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.texture().width(), target.texture().height()],
            pixels_per_point: output.pixels_per_point,
        };
        let paint = AssertUnwindSafe(|| {
            for (id, deltas) in &changed {
                deltas.iter().for_each(|delta| self.0.update_texture(device, queue, *id, delta));
            }
            let mut encoder = device.create_command_encoder(&Default::default());
            let uploads = self.0.update_buffers(device, queue, &mut encoder, &shapes, &screen);
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let over = wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops,
            };
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(over)],
                ..Default::default()
            });
            self.0.render(&mut pass.forget_lifetime(), &shapes, &screen);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
            freed.iter().for_each(|id| self.0.free_texture(id));
        });
        // egui panics if the device will not give it a buffer.
        catch_unwind(paint).map_err(|_| rainshadow::Error::DeviceLost.into())
    }
}
