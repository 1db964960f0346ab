//! The cells of plants around the cameras, kept in one buffer of equal blocks.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::Plant;
use rainshadow_world::internal::{Area, Cell, Nursery, Scene};
use wgpu::BufferUsages;

use crate::gpu::Gpu;

pub(crate) const BLOCK_PLANTS: usize = 64;
const BLOCK_BYTES: u64 = BLOCK_PLANTS as u64 * 16;
/// The pool grows to this many blocks, which is 64 MiB, and then the farthest cells go without.
const MAX_BLOCKS: u32 = 1 << 16;
/// Cells that are being placed at once.
const MAX_PENDING: usize = 1024;
/// A cell that no view has wanted for this many frames is dropped.
const PATIENCE: u64 = 32;

pub(super) struct Block {
    pub slot: u32,
    pub count: u32,
    /// Around the plants' feet.
    pub bounds: [DVec3; 2],
}

#[derive(Default)]
struct Stored {
    blocks: Vec<Block>,
    /// Whether its blocks are, or when they arrive will be, up to date.
    is_fresh: bool,
    is_pending: bool,
    wanted_in: u64,
    distance: f64,
    /// How far off it was when the pool had no room for it.
    starved_at: Option<f64>,
}

pub(super) struct Cells {
    stored: BTreeMap<Cell, Stored>,
    nursery: Nursery,
    pending: usize,
    pub pool: wgpu::Buffer,
    free: Vec<u32>,
    has_overflowed: bool,
    frame: u64,
    /// How much of the world's log has been taken in.
    revision: u64,
    /// For each species, it rises whenever a cell changes.
    pub versions: Vec<u64>,
}

fn pool(gpu: &Gpu, blocks: u32) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    gpu.buffer("plants", u64::from(blocks) * BLOCK_BYTES, usage)
}

/// As `foliage/plant.wgsl` reads it. `place` is within the cell.
fn pack(plant: &Plant, [x, z]: [u16; 2]) -> [u32; 4] {
    let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
    let signed = |share: f64| ((share * 32_767.0).round() as i16).cast_unsigned();
    let [lean_x, lean_z] =
        plant.up.xz().to_array().map(|lean| ((lean * 127.0).round() as i8).cast_unsigned());
    let [.., first, second] = pair(x, z)
        .wrapping_mul(0x9E37_79B1)
        .rotate_left(15)
        .wrapping_mul(0x846C_A68B)
        .to_le_bytes();
    [
        pair(x, z),
        (plant.position.y as f32).to_bits(),
        pair(signed(plant.scale.log2() / 10.0), signed((plant.yaw / 180.0 + 1.0) % 2.0 - 1.0)),
        u32::from_le_bytes([lean_x, lean_z, first, second]),
    ]
}

/// Morton's order, in which plants that are near in the list are near on the ground.
fn interleave([x, z]: [u16; 2]) -> u32 {
    (8..16).map(|bit| (u32::from(x >> bit & 1) | u32::from(z >> bit & 1) << 1) << (2 * bit)).sum()
}

impl Cells {
    pub fn new(gpu: &Gpu, scene: &Scene) -> Self {
        const FIRST_BLOCKS: u32 = 256;
        Self {
            stored: BTreeMap::new(),
            nursery: Nursery::default(),
            pending: 0,
            pool: pool(gpu, FIRST_BLOCKS),
            free: (0..FIRST_BLOCKS).rev().collect(),
            has_overflowed: false,
            frame: 0,
            revision: scene.growth.revision(),
            versions: vec![0; scene.flora.species.len()],
        }
    }

    /// Takes in what has been placed, and asks for what is missing, nearest first. `wanted` has the
    /// distance to each. Returns whether they were all there already.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        wanted: impl Iterator<Item = (Cell, f64)>,
    ) -> bool {
        self.frame += 1;
        self.follow_edits(scene);
        let harvest = self.nursery.take();
        let mut is_complete = harvest.is_empty();
        for (cell, plants) in harvest {
            self.pending -= 1;
            let blocks = plants.map(|plants| self.upload(gpu, cell, &plants));
            let stored = self.stored.entry(cell).or_default();
            (stored.is_pending, stored.is_fresh) = (false, stored.is_fresh && blocks.is_some());
            if let Some(blocks) = blocks {
                self.versions[cell.species] += u64::from(blocks.len() + stored.blocks.len() > 0);
                self.free.extend(
                    std::mem::replace(&mut stored.blocks, blocks).iter().map(|block| block.slot),
                );
            }
        }

        let mut missing = Vec::new();
        for (cell, distance) in wanted {
            let stored = self.stored.entry(cell).or_default();
            (stored.wanted_in, stored.distance) = (self.frame, distance);
            stored.is_fresh &= stored.starved_at.take_if(|then| distance < 0.75 * *then).is_none();
            is_complete &= stored.is_fresh && !stored.is_pending;
            missing.extend((!stored.is_fresh && !stored.is_pending).then_some((cell, distance)));
        }
        if !missing.is_empty() {
            let garden = scene.garden();
            missing.sort_by(|a, b| a.1.total_cmp(&b.1));
            for (cell, _) in missing.into_iter().take(MAX_PENDING - self.pending) {
                self.stored
                    .entry(cell)
                    .and_modify(|stored| (stored.is_fresh, stored.is_pending) = (true, true));
                self.nursery.request(&garden, cell);
                self.pending += 1;
            }
        }
        let unwanted = self.stored.extract_if(.., |_, stored| {
            stored.wanted_in + PATIENCE < self.frame && !stored.is_pending
        });
        self.free.extend(unwanted.flat_map(|(_, stored)| stored.blocks).map(|block| block.slot));
        is_complete
    }

    fn follow_edits(&mut self, scene: &Scene) {
        if self.revision == scene.growth.revision() {
            return;
        }
        let edits: Option<Vec<Area>> =
            scene.growth.since(self.revision).map(|areas| areas.copied().collect());
        let influences =
            Vec::from_iter((0..self.versions.len()).map(|species| scene.flora.influence(species)));
        for (cell, stored) in &mut self.stored {
            let reach = cell.area().grown(influences[cell.species]);
            stored.is_fresh &=
                edits.as_ref().is_some_and(|edits| !edits.iter().any(|edit| edit.touches(reach)));
        }
        self.revision = scene.growth.revision();
    }

    fn upload(&mut self, gpu: &Gpu, cell: Cell, plants: &[Plant]) -> Vec<Block> {
        let place = |plant: &Plant| {
            let within: DVec2 = (plant.position.xz() - cell.area().min) / f64::from(cell.side);
            (within * 65_535.0).round().as_u16vec2().to_array()
        };
        let mut placed = Vec::from_iter(plants.iter().map(|plant| (place(plant), plant)));
        placed.sort_by_cached_key(|(place, _)| interleave(*place));
        let block = |plants: &[([u16; 2], &Plant)]| {
            let slot = self.allocate(gpu, cell)?;
            let packed = Vec::from_iter(plants.iter().map(|(place, plant)| pack(plant, *place)));
            gpu.queue.write_buffer(
                &self.pool,
                u64::from(slot) * BLOCK_BYTES,
                bytemuck::cast_slice(&packed),
            );
            let feet = || plants.iter().map(|(_, plant)| plant.position);
            let bounds = [
                feet().fold(DVec3::INFINITY, DVec3::min),
                feet().fold(DVec3::NEG_INFINITY, DVec3::max),
            ];
            Some(Block { slot, count: plants.len() as u32, bounds })
        };
        placed.chunks(BLOCK_PLANTS).map_while(block).collect()
    }

    fn allocate(&mut self, gpu: &Gpu, cell: Cell) -> Option<u32> {
        let blocks = (self.pool.size() / BLOCK_BYTES) as u32;
        if self.free.is_empty() && blocks < MAX_BLOCKS {
            let old = std::mem::replace(&mut self.pool, pool(gpu, 2 * blocks));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&old, 0, &self.pool, 0, old.size());
            gpu.queue.submit([encoder.finish()]);
            self.free.extend((blocks..2 * blocks).rev());
        } else if self.free.is_empty() {
            self.make_room(cell);
        }
        self.free.pop()
    }

    /// Takes the blocks of the farthest cell, unless that is `needy` itself.
    fn make_room(&mut self, needy: Cell) {
        let holders = self
            .stored
            .iter_mut()
            .filter(|(cell, stored)| **cell == needy || !stored.blocks.is_empty());
        let remoteness = |stored: &Stored| {
            if stored.wanted_in + 1 < self.frame { f64::MAX } else { stored.distance }
        };
        if let Some((cell, stored)) =
            holders.max_by(|a, b| remoteness(a.1).total_cmp(&remoteness(b.1)))
        {
            stored.starved_at = Some(remoteness(stored));
            self.versions[cell.species] += 1;
            self.free.extend(stored.blocks.drain(..).map(|block| block.slot));
        }
        if !std::mem::replace(&mut self.has_overflowed, true) {
            let most = MAX_BLOCKS as usize * BLOCK_PLANTS;
            log::warn!(
                "more than {most} plants are within reach, so the farthest are not drawn: lower a species' `distance`"
            );
        }
    }

    pub fn of(&self, species: usize) -> impl Iterator<Item = (&Cell, &[Block])> {
        let first = |species| Cell { species, place: [i32::MIN; 2], side: 0 };
        self.stored
            .range(first(species)..first(species + 1))
            .map(|(cell, stored)| (cell, &stored.blocks[..]))
    }

    pub fn plants(&self) -> u64 {
        self.stored
            .values()
            .flat_map(|stored| &stored.blocks)
            .map(|block| u64::from(block.count))
            .sum()
    }
}
