//! Reading results from the GPU without waiting for them.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use crate::device::{Gpu, copy_target, extent};
use crate::error::{Error, Result};

/// If the GPU falls further behind than this, results are skipped.
const MAX_IN_FLIGHT: usize = 4;

struct InFlight<Tag> {
    buffer: wgpu::Buffer,
    tag: Tag,
    /// Set once the GPU is done, to whether the buffer could be mapped.
    mapped: Arc<OnceLock<bool>>,
}

impl<Tag> InFlight<Tag> {
    /// Returns the buffer, if it is fit to be used again.
    fn read<T: Pod>(self, read: impl FnOnce(Tag, &[T])) -> Option<wgpu::Buffer> {
        self.mapped.get().filter(|is_mapped| **is_mapped)?;
        if let Ok(bytes) = self.buffer.get_mapped_range(..) {
            read(self.tag, bytemuck::cast_slice(&bytes));
        }
        self.buffer.unmap();
        Some(self.buffer)
    }
}

/// A ring of buffers. Each copy carries a tag that says which frame it came from.
pub struct ReadbackRing<Tag> {
    in_flight: VecDeque<InFlight<Tag>>,
    spare: Vec<wgpu::Buffer>,
}

impl<Tag> Default for ReadbackRing<Tag> {
    fn default() -> Self {
        Self { in_flight: VecDeque::new(), spare: Vec::new() }
    }
}

impl<Tag> ReadbackRing<Tag> {
    /// Whether a request would be taken, and not skipped.
    pub fn has_room(&self) -> bool {
        self.in_flight.len() < MAX_IN_FLIGHT
    }

    /// Copies all of `source`, which is the same size every time.
    pub fn request(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        tag: Tag,
    ) {
        if !self.has_room() {
            return;
        }
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer =
            self.spare.pop().unwrap_or_else(|| gpu.buffer("readback", source.size(), usage));
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, None);
        let mapped = Arc::new(OnceLock::new());
        let shared = mapped.clone();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| {
            shared.get_or_init(|| outcome.is_ok());
        });
        self.in_flight.push_back(InFlight { buffer, tag, mapped });
    }

    /// Reads the newest result that has arrived, and drops older ones.
    pub fn take_latest<T: Pod, R>(&mut self, read: impl FnOnce(Tag, &[T]) -> R) -> Option<R> {
        let arrived = self.in_flight.iter().rposition(|copy| copy.mapped.get().is_some())?;
        let (mut read, mut result) = (Some(read), None);
        for copy in self.in_flight.drain(..=arrived).rev() {
            self.spare.extend(copy.read(|tag, items| {
                if let Some(read) = read.take() {
                    result = Some(read(tag, items));
                }
            }));
        }
        result
    }

    /// Reads every result that has arrived, from the oldest.
    pub fn take_each<T: Pod>(&mut self, mut read: impl FnMut(Tag, &[T])) {
        let arrived = self.in_flight.iter().take_while(|copy| copy.mapped.get().is_some()).count();
        self.spare.extend(self.in_flight.drain(..arrived).filter_map(|copy| copy.read(&mut read)));
    }
}

impl Gpu {
    /// Waits for the GPU, and returns mip 0 with no padding between rows.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        /// Keeps the buffer within the smallest limit on buffers.
        const BAND_ROWS: u32 = 256;
        let format = texture.format();
        let texel_bytes = format.block_copy_size(None).filter(|_| !format.is_compressed());
        let row_bytes = texture.width()
            * texel_bytes.ok_or_else(|| Error::Invalid(format!("cannot read {format:?}")))?;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.buffer(
            "readback",
            u64::from(stride * BAND_ROWS),
            wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        );
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut pixels = Vec::new();
        for top in (0..texture.height()).step_by(BAND_ROWS as usize) {
            let rows = BAND_ROWS.min(texture.height() - top);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
            encoder.copy_texture_to_buffer(
                copy_target(texture, [0, top, 0]),
                to,
                extent([texture.width(), rows]),
            );
            self.queue.submit([encoder.finish()]);
            // A failure shows when the range is taken.
            buffer.map_async(wgpu::MapMode::Read, .., drop);
            self.wait()?;
            let bytes =
                buffer.get_mapped_range(..).map_err(|error| Error::Gpu(error.to_string()))?;
            bytes
                .chunks(stride as usize)
                .take(rows as usize)
                .for_each(|row| pixels.extend_from_slice(&row[..row_bytes as usize]));
            drop(bytes);
            buffer.unmap();
        }
        Ok(pixels)
    }
}
