//! The debugger as a PNG file, with no window.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use image::{DynamicImage, ImageFormat, RgbaImage};
use rainshadow::wgpu;

use super::canvas::Canvas;
use super::session::Session;
use super::viewport::{FORMAT, target};
use crate::Result;
use crate::device::Device;

/// The panels are laid out for at least this many points, and scaled to the picture.
const LAYOUT: egui::Vec2 = egui::vec2(1280.0, 720.0);
/// egui learns the sizes of its tables from the passes before.
const PASSES: u32 = 3;

pub fn draw(mut session: Session, size: [u32; 2]) -> Result<Vec<u8>> {
    if let Some(fault) = session.tracks.iter().find_map(|track| track.fault.clone()) {
        return Err(fault.into());
    }
    let instance = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let device = Device::new(&wgpu::Instance::new(instance), None)?;
    let fault = Arc::new(OnceLock::new());
    let noted = fault.clone();
    device.device.on_uncaptured_error(Arc::new(move |error| _ = noted.set(error.to_string())));

    let (mut canvas, target) =
        (Canvas::new(&device.device, FORMAT), target(&device.device, size, FORMAT, 1));
    let pixels = egui::Vec2::from(size.map(|side| side as f32));
    let scale = (pixels / LAYOUT).min_elem().max(0.25);
    for pass in 0..PASSES {
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, pixels / scale)),
            time: Some(pass.into()),
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
        canvas.draw(&device, &mut session, input, &target)?;
    }
    let picture = read(&device, target.texture());
    if let Some(fault) = fault.get() {
        return Err(format!("the picture could not be drawn: {fault}").into());
    }
    let mut file = Cursor::new(Vec::new());
    DynamicImage::from(picture?).into_rgb8().write_to(&mut file, ImageFormat::Png)?;
    Ok(file.into_inner())
}

fn read(Device { device, queue, .. }: &Device, texture: &wgpu::Texture) -> Result<RgbaImage> {
    let (width, height) = (texture.width(), texture.height());
    let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("debugger"),
        size: u64::from(stride * height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
    queue.submit([encoder.finish()]);
    // A failure shows when the range is taken.
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = buffer.get_mapped_range(..)?;
    let rows = Vec::from_iter(bytes.chunks(stride as usize).map(|row| &row[..4 * width as usize]));
    Ok(RgbaImage::from_raw(width, height, rows.concat()).ok_or("the picture came back short")?)
}
