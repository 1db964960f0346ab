//! Many small writes to one buffer, sent as one.

use bytemuck::Pod;

use crate::device::Gpu;

/// `write_buffer` makes a staging buffer each time, but a few cost less than a submission.
const MOST_DIRECT_WRITES: usize = 8;

/// Bytes that go to one place.
struct WriteRun {
    offset: u64,
    length: usize,
}

/// Scattered writes that share one staging buffer. Where they overlap, the later one stays.
#[derive(Default)]
pub struct BufferWrites {
    bytes: Vec<u8>,
    runs: Vec<WriteRun>,
}

impl BufferWrites {
    /// `offset` is in bytes.
    pub fn push<T: Pod>(&mut self, offset: u64, items: &[T]) {
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        match self.runs.last_mut() {
            Some(last) if last.offset + last.length as u64 == offset => {
                last.length += size_of_val(items);
            }
            _ => self.runs.push(WriteRun { offset, length: size_of_val(items) }),
        }
    }

    /// They land before any later submission runs.
    pub fn send(self, gpu: &Gpu, to: &wgpu::Buffer) {
        let mut start = 0;
        if self.runs.len() <= MOST_DIRECT_WRITES {
            for WriteRun { offset, length } in self.runs {
                gpu.queue.write_buffer(to, offset, &self.bytes[start..][..length]);
                start += length;
            }
            return;
        }
        let staging = gpu.buffer_with("writes", &self.bytes, wgpu::BufferUsages::COPY_SRC);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for WriteRun { offset, length } in self.runs {
            encoder.copy_buffer_to_buffer(&staging, start as u64, to, offset, length as u64);
            start += length;
        }
        gpu.queue.submit([encoder.finish()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_writes_land_in_their_order() {
        let gpu = Gpu::for_test();
        for count in [3, 200] {
            let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
            let buffer = gpu.buffer("marks", 4 * 64, usage);
            let (mut writes, mut expected) = (BufferWrites::default(), [0u32; 64]);
            for mark in 1..=count {
                let place = (mark / 2 * 14 + mark % 2) % 64;
                writes.push(4 * u64::from(place), &[mark]);
                expected[place as usize] = mark;
            }
            assert!(writes.runs.len() < count as usize);
            writes.send(&gpu, &buffer);
            gpu.queue.submit([]);
            buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
            gpu.wait().unwrap();
            assert_eq!(*buffer.get_mapped_range(..).unwrap(), *bytemuck::bytes_of(&expected));
        }
    }
}
