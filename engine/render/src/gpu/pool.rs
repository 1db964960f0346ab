//! Vertices and indices, sub-allocated from large buffers.
//!
//! Each takes the smallest gap that fits. When the gaps add up to too much, the emptiest block is
//! moved out into the others, a lease a frame, and freed.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use range_alloc::RangeAllocator;
use wgpu::BufferUsages;

use super::Gpu;

const BLOCK_BYTES: u64 = 4 << 20;
/// Anything larger has a buffer to itself, so every block that is shared can be packed half full.
const LARGEST_SHARED: u64 = BLOCK_BYTES / 4;
const ALIGNMENT: u64 = 256;

type Place = (wgpu::Buffer, Range<u64>);

/// A range of the pool, which may move between frames. It is given back when dropped.
#[derive(Clone)]
pub(crate) struct Lease(Arc<Mutex<Place>>);

impl Lease {
    pub fn place(&self) -> Place {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn write(&self, gpu: &Gpu, offset: u64, bytes: &[u8]) {
        let (buffer, range) = self.place();
        gpu.queue.write_buffer(&buffer, range.start + offset, bytes);
    }
}

struct Block {
    buffer: wgpu::Buffer,
    free: RangeAllocator<u64>,
    leases: Vec<(Weak<Mutex<Place>>, Range<u64>)>,
}

impl Block {
    fn used(&self) -> u64 {
        self.buffer.size() - self.free.total_available()
    }
}

#[derive(Default)]
pub(crate) struct Pool {
    blocks: Vec<Block>,
}

impl Pool {
    pub fn lease(&mut self, gpu: &Gpu, bytes: u64) -> Lease {
        let bytes = bytes.max(1).next_multiple_of(ALIGNMENT);
        let (index, range) = self.find(bytes).unwrap_or_else(|| {
            let size = if bytes > LARGEST_SHARED { bytes } else { BLOCK_BYTES };
            let usage = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::COPY_DST;
            let buffer = gpu.buffer("meshes", size, usage | BufferUsages::COPY_SRC);
            let mut free = RangeAllocator::new(0..size);
            let range = free.allocate_range(bytes).expect("the block was made to fit");
            self.blocks.push(Block { buffer, free, leases: Vec::new() });
            (self.blocks.len() - 1, range)
        });
        let block = &mut self.blocks[index];
        let lease = Lease(Arc::new(Mutex::new((block.buffer.clone(), range.clone()))));
        block.leases.push((Arc::downgrade(&lease.0), range));
        lease
    }

    fn find(&mut self, bytes: u64) -> Option<(usize, Range<u64>)> {
        let mut blocks = self.blocks.iter_mut().enumerate().filter(|_| bytes <= LARGEST_SHARED);
        blocks.find_map(|(index, block)| Some((index, block.free.allocate_range(bytes).ok()?)))
    }

    /// Bytes in use, and bytes held.
    pub fn usage(&self) -> [u64; 2] {
        let held = self.blocks.iter().map(|block| block.buffer.size()).sum();
        [self.blocks.iter().map(Block::used).sum(), held]
    }

    /// Call it before a frame records its draws.
    pub fn tidy(&mut self, gpu: &Gpu) {
        for Block { free, leases, .. } in &mut self.blocks {
            let dropped = leases.extract_if(.., |(lease, _)| lease.strong_count() == 0);
            dropped.for_each(|(_, range)| free.free_range(range));
        }
        self.blocks.retain(|block| !block.leases.is_empty());
        let [used, held] = self.usage();
        if held > 2 * (used + BLOCK_BYTES) {
            self.move_one(gpu);
        }
    }

    fn move_one(&mut self, gpu: &Gpu) {
        let spare = |index: &usize| self.blocks[*index].free.total_available();
        let Some(emptiest) = (0..self.blocks.len()).max_by_key(spare) else { return };
        let mut from = self.blocks.remove(emptiest);
        let (weak, old) = from.leases[from.leases.len() - 1].clone();
        if let Some(lease) = weak.upgrade()
            && let Some((index, new)) = self.find(old.end - old.start)
        {
            let (to, mut encoder) =
                (&mut self.blocks[index], gpu.device.create_command_encoder(&Default::default()));
            encoder.copy_buffer_to_buffer(
                &from.buffer,
                old.start,
                &to.buffer,
                new.start,
                old.end - old.start,
            );
            gpu.queue.submit([encoder.finish()]);
            *lease.lock().unwrap_or_else(PoisonError::into_inner) =
                (to.buffer.clone(), new.clone());
            to.leases.push((weak, new));
            from.leases.pop();
            from.free.free_range(old);
        }
        // Last in line, it is the least likely to be filled again.
        self.blocks.push(from);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_survivors_are_gathered_with_their_contents() {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .expect("this test needs an adapter");
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let (gpu, mut pool) = (Gpu::new(&device, &queue, &[]), Pool::default());
        let mut leases = Vec::from_iter(
            (0..400u32).map(|mark| (mark, pool.lease(&gpu, u64::from(4 + mark * 7919 % 400_000)))),
        );
        leases.iter().for_each(|(mark, lease)| lease.write(&gpu, 0, &mark.to_le_bytes()));
        leases.retain(|(mark, _)| mark % 13 == 0);
        assert!(pool.usage()[1] > 12 * BLOCK_BYTES);
        (0..40).for_each(|_| pool.tidy(&gpu));
        let [used, held] = pool.usage();
        assert!(held <= 2 * (used + BLOCK_BYTES), "{used} in {held}");

        let marks = gpu.buffer(
            "marks",
            4 * leases.len() as u64,
            BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        );
        let mut encoder = device.create_command_encoder(&Default::default());
        for (offset, (buffer, range)) in
            (0..).step_by(4).zip(leases.iter().map(|(_, lease)| lease.place()))
        {
            encoder.copy_buffer_to_buffer(&buffer, range.start, &marks, offset, 4);
        }
        queue.submit([encoder.finish()]);
        marks.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        gpu.wait().unwrap();
        assert_eq!(
            *marks.get_mapped_range(..).unwrap(),
            *Vec::from_iter(leases.iter().flat_map(|(mark, _)| mark.to_le_bytes()))
        );
    }
}
