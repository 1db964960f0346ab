//! The buffer of matrix palettes, morph weights and tattoos: a ring, which is also a FIFO cache.
//!
//! Whatever is pushed stays for some frames. So last frame's palette is still there for motion
//! vectors, and a pose that many characters pass through is worked out and uploaded only once.

use std::collections::VecDeque;

use glam::{Affine3A, Mat4, Vec4};
use rainshadow_gpu::Gpu;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use crate::error::{Error, Result};

/// In vectors of 16 bytes: how much of earlier frames is kept at least, and at most.
const KEPT: [usize; 2] = [96 << 10, 1536 << 10];
/// Between those, it is what this many of the busiest frames wrote.
const KEPT_FRAMES: usize = 6;

/// A place counts every vector that was ever pushed, and wraps. The shader masks it to the buffer's length.
pub(super) struct PoseRing {
    /// The latest vectors, which end at the place `end`.
    window: VecDeque<Vec4>,
    end: u32,
    /// How many of them the GPU lacks.
    fresh: usize,
    kept: usize,
    /// By a hash of what they hold.
    shared: FxHashMap<u64, u32>,
    /// Their number when those that had left the window were last dropped.
    swept_at: usize,
    pub buffer: wgpu::Buffer,
}

fn storage(gpu: &Gpu, vectors: usize) -> wgpu::Buffer {
    let bytes = (vectors * size_of::<Vec4>()) as u64;
    gpu.buffer("poses", bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST)
}

impl PoseRing {
    pub fn new(gpu: &Gpu) -> Self {
        let (window, shared) = Default::default();
        Self {
            window,
            end: 0,
            fresh: 0,
            kept: KEPT[0],
            shared,
            swept_at: 0,
            buffer: storage(gpu, 1),
        }
    }

    pub fn begin_frame(&mut self) {
        self.window.drain(..self.window.len().saturating_sub(self.kept.max(self.fresh)));
        if self.shared.len() > 2 * self.swept_at {
            let (end, length) = (self.end, self.window.len());
            self.shared.retain(|_, place| end.wrapping_sub(*place) as usize <= length);
            self.swept_at = self.shared.len().max(1024);
        }
    }

    /// Whether what was pushed at a place in an earlier frame can still be read in this one.
    #[inline]
    pub fn holds(&self, place: u32) -> bool {
        self.end.wrapping_sub(place) as usize <= self.window.len()
    }

    #[inline]
    pub fn find(&self, key: u64) -> Option<u32> {
        self.shared.get(&key).copied().filter(|place| self.holds(*place))
    }

    pub fn share(&mut self, key: u64, place: u32) -> u32 {
        self.shared.insert(key, place);
        place
    }

    pub fn push(&mut self, vectors: impl IntoIterator<Item = Vec4>) -> u32 {
        let (place, before) = (self.end, self.window.len());
        self.window.extend(vectors);
        let count = self.window.len() - before;
        (self.end, self.fresh) = (place.wrapping_add(count as u32), self.fresh + count);
        place
    }

    /// Three rows for each bone.
    pub fn push_palette(&mut self, palette: &[Affine3A]) -> u32 {
        self.push(palette.iter().flat_map(|bone| {
            let rows = Mat4::from(*bone).transpose();
            [rows.x_axis, rows.y_axis, rows.z_axis]
        }))
    }

    pub fn upload(&mut self, gpu: &Gpu) -> Result<()> {
        self.kept = self.kept.max(KEPT_FRAMES * self.fresh).min(KEPT[1]);
        let mut capacity = self.buffer.size() as usize / size_of::<Vec4>();
        if self.window.len() > capacity {
            capacity = self.window.len().next_power_of_two();
            if (capacity * size_of::<Vec4>()) as u64
                > gpu.device.limits().max_storage_buffer_binding_size
            {
                let bones = std::mem::take(&mut self.fresh) / 3;
                self.window.clear();
                return Err(Error::Unsupported(format!(
                    "one frame poses {bones} bones, which is more than this device can hold"
                )));
            }
            (self.buffer, self.fresh) = (storage(gpu, capacity), self.window.len());
        }
        let fresh = Vec::from_iter(self.window.range(self.window.len() - self.fresh..).copied());
        let start =
            self.end.wrapping_sub(std::mem::take(&mut self.fresh) as u32) as usize % capacity;
        let (to_end, wrapped) = fresh.split_at(fresh.len().min(capacity - start));
        for (start, part) in
            [(start, to_end), (0, wrapped)].into_iter().filter(|(_, part)| !part.is_empty())
        {
            gpu.queue.write_buffer(
                &self.buffer,
                (start * size_of::<Vec4>()) as u64,
                bytemuck::cast_slice(part),
            );
        }
        Ok(())
    }
}
