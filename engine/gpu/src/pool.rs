//! A best-fit sub-allocator for vertices and indices, with incremental compaction.
//!
//! Each allocation takes the smallest gap that fits. When the gaps add up to too much, the emptiest
//! block is moved out into the others, one allocation a frame, and freed.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use range_alloc::RangeAllocator;
use wgpu::BufferUsages;

use crate::device::Gpu;

const BLOCK_BYTES: u64 = 4 << 20;
/// Anything larger has a buffer to itself, so every block that is shared can be packed half full.
const LARGEST_SHARED: u64 = BLOCK_BYTES / 4;
const ALIGNMENT: u64 = 256;

/// Where an allocation lies.
#[derive(Clone)]
pub struct BufferRange {
    /// The block that holds it.
    pub buffer: wgpu::Buffer,
    /// In bytes.
    pub range: Range<u64>,
}

/// The size of a pool. The difference between the two is its fragmentation.
#[derive(Clone, Copy)]
pub struct PoolUsage {
    /// Bytes in allocations.
    pub used: u64,
    /// Bytes in blocks.
    pub held: u64,
}

/// A range of the pool, which may move between frames. It is given back when dropped.
#[derive(Clone)]
pub struct Allocation(Arc<Mutex<BufferRange>>);

impl Allocation {
    /// Where it lies until the pool is next compacted.
    pub fn location(&self) -> BufferRange {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Writes at `offset` from its start.
    pub fn write(&self, gpu: &Gpu, offset: u64, bytes: &[u8]) {
        let BufferRange { buffer, range } = self.location();
        gpu.queue.write_buffer(&buffer, range.start + offset, bytes);
    }
}

struct Block {
    buffer: wgpu::Buffer,
    free: RangeAllocator<u64>,
    allocations: Vec<(Weak<Mutex<BufferRange>>, Range<u64>)>,
}

impl Block {
    fn used(&self) -> u64 {
        self.buffer.size() - self.free.total_available()
    }
}

/// Blocks of vertices and indices that many meshes share.
#[derive(Default)]
pub struct BufferPool {
    blocks: Vec<Block>,
}

impl BufferPool {
    /// Takes a range, adding a block if none has room.
    pub fn allocate(&mut self, gpu: &Gpu, bytes: u64) -> Allocation {
        let bytes = bytes.max(1).next_multiple_of(ALIGNMENT);
        let (index, range) = self.find(bytes).unwrap_or_else(|| {
            let size = if bytes > LARGEST_SHARED { bytes } else { BLOCK_BYTES };
            let usage = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::COPY_DST;
            let buffer = gpu.buffer("meshes", size, usage | BufferUsages::COPY_SRC);
            let mut free = RangeAllocator::new(0..size);
            let range = free.allocate_range(bytes).expect("the block was made to fit");
            self.blocks.push(Block { buffer, free, allocations: Vec::new() });
            (self.blocks.len() - 1, range)
        });
        let block = &mut self.blocks[index];
        let allocation = Allocation(Arc::new(Mutex::new(BufferRange {
            buffer: block.buffer.clone(),
            range: range.clone(),
        })));
        block.allocations.push((Arc::downgrade(&allocation.0), range));
        allocation
    }

    fn find(&mut self, bytes: u64) -> Option<(usize, Range<u64>)> {
        let mut blocks = self.blocks.iter_mut().enumerate().filter(|_| bytes <= LARGEST_SHARED);
        blocks.find_map(|(index, block)| Some((index, block.free.allocate_range(bytes).ok()?)))
    }

    /// Bytes in use, and bytes held.
    pub fn usage(&self) -> PoolUsage {
        let held = self.blocks.iter().map(|block| block.buffer.size()).sum();
        PoolUsage { used: self.blocks.iter().map(Block::used).sum(), held }
    }

    /// Each block, with the ranges that are taken in it.
    pub fn blocks(&self) -> impl Iterator<Item = (&wgpu::Buffer, Vec<Range<u64>>)> {
        let taken =
            |block: &Block| block.allocations.iter().map(|(_, range)| range.clone()).collect();
        self.blocks.iter().map(move |block| (&block.buffer, taken(block)))
    }

    /// Frees what has been dropped, and compacts a little. Call it before a frame records its draws.
    pub fn compact(&mut self, gpu: &Gpu) {
        for Block { free, allocations, .. } in &mut self.blocks {
            let dropped =
                allocations.extract_if(.., |(allocation, _)| allocation.strong_count() == 0);
            dropped.for_each(|(_, range)| free.free_range(range));
        }
        self.blocks.retain(|block| !block.allocations.is_empty());
        let PoolUsage { used, held } = self.usage();
        if held > 2 * (used + BLOCK_BYTES) {
            self.move_one(gpu);
        }
    }

    fn move_one(&mut self, gpu: &Gpu) {
        let spare = |index: &usize| self.blocks[*index].free.total_available();
        let Some(emptiest) = (0..self.blocks.len()).max_by_key(spare) else { return };
        let mut from = self.blocks.remove(emptiest);
        let (weak, old) = from.allocations[from.allocations.len() - 1].clone();
        if let Some(allocation) = weak.upgrade()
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
            *allocation.lock().unwrap_or_else(PoisonError::into_inner) =
                BufferRange { buffer: to.buffer.clone(), range: new.clone() };
            to.allocations.push((weak, new));
            from.allocations.pop();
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
        let (gpu, mut pool) = (Gpu::for_test(), BufferPool::default());
        let mut allocations = Vec::from_iter(
            (0..400u32)
                .map(|mark| (mark, pool.allocate(&gpu, u64::from(4 + mark * 7919 % 400_000)))),
        );
        allocations
            .iter()
            .for_each(|(mark, allocation)| allocation.write(&gpu, 0, &mark.to_le_bytes()));
        allocations.retain(|(mark, _)| mark % 13 == 0);
        assert!(pool.usage().held > 12 * BLOCK_BYTES);
        (0..40).for_each(|_| pool.compact(&gpu));
        let PoolUsage { used, held } = pool.usage();
        assert!(held <= 2 * (used + BLOCK_BYTES), "{used} in {held}");

        let marks = gpu.buffer(
            "marks",
            4 * allocations.len() as u64,
            BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        );
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (offset, BufferRange { buffer, range }) in
            (0..).step_by(4).zip(allocations.iter().map(|(_, allocation)| allocation.location()))
        {
            encoder.copy_buffer_to_buffer(&buffer, range.start, &marks, offset, 4);
        }
        gpu.queue.submit([encoder.finish()]);
        marks.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        gpu.wait().unwrap();
        assert_eq!(
            *marks.get_mapped_range(..).unwrap(),
            *Vec::from_iter(allocations.iter().flat_map(|(mark, _)| mark.to_le_bytes()))
        );
    }
}
