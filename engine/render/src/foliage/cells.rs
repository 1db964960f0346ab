//! The cells of plants around the cameras, kept in one buffer of equal blocks.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_gpu::{BufferWrites, Gpu, grown_capacity};
use rainshadow_world::Plant;
use rainshadow_world::views::foliage::{FoliageCell, FoliageView, PlacementQueue};
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use crate::pools::MemoryBlock;

pub(crate) const BLOCK_PLANTS: usize = 64;
const BLOCK_BYTES: u64 = BLOCK_PLANTS as u64 * 16;
const FIRST_BLOCKS: u32 = 256;
/// The pool grows to this many blocks, which is 64 MiB, and then the farthest cells go without.
const MAX_BLOCKS: u32 = 1 << 16;
/// Cells that are being placed at once.
const MAX_PENDING: usize = 1024;
/// A cell that no view has wanted for this many frames is dropped.
const MAX_IDLE_FRAMES: u64 = 32;
/// The most frames between scans for the cells that are wanted.
const SCAN_FRAMES: u64 = 8;
/// The metres that a camera may move between scans. Cells are asked for twice this early, or more.
const SCAN_STEP: f64 = 1.0;

pub(super) struct PlantBlock {
    pub slot: u32,
    pub count: u32,
    /// Around the plants' feet.
    pub bounds: [DVec3; 2],
}

/// A cell that has plants in the pool.
pub(super) struct PlantedCell {
    pub cell: FoliageCell,
    /// Around all the blocks.
    pub bounds: [DVec3; 2],
    pub blocks: Vec<PlantBlock>,
}

#[derive(Default)]
struct CellState {
    /// Whether its blocks are, or when they arrive will be, up to date.
    is_fresh: bool,
    is_pending: bool,
    wanted_in: u64,
    distance: f64,
    /// How far off it was when the pool had no room for it.
    starved_at: Option<f64>,
    /// Where edits may have changed the plants that it holds.
    edited: Option<Area>,
}

pub(super) struct PlantCells {
    stored: FxHashMap<FoliageCell, CellState>,
    /// For each species, in the cells' order. Most cells are empty, and every pass walks these.
    planted: Vec<Vec<PlantedCell>>,
    placement_queue: PlacementQueue,
    pending: usize,
    pub pool: wgpu::Buffer,
    free: Vec<u32>,
    has_overflowed: bool,
    frame: u64,
    scanned_in: u64,
    /// Where the last scan was made, if it left nothing to ask for.
    scanned_from: Option<DVec3>,
    /// How many are in the pool.
    pub plants: u64,
    /// How much of the world's log has been taken in.
    revision: u64,
    /// For each species, it rises whenever a cell changes.
    pub versions: Vec<u64>,
    /// The species and the places in which edits have lately taken effect.
    regrown: Vec<(usize, Area)>,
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
fn morton_code([x, z]: [u16; 2]) -> u32 {
    (8..16).map(|bit| (u32::from(x >> bit & 1) | u32::from(z >> bit & 1) << 1) << (2 * bit)).sum()
}

fn bounds_of(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    let nothing = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    points.fold(nothing, |[min, max], point| [min.min(point), max.max(point)])
}

impl PlantCells {
    pub fn new(gpu: &Gpu, foliage: FoliageView<'_>) -> Self {
        Self {
            stored: FxHashMap::default(),
            planted: foliage.species().species.iter().map(|_| Vec::new()).collect(),
            placement_queue: PlacementQueue::default(),
            pending: 0,
            pool: pool(gpu, FIRST_BLOCKS),
            free: (0..FIRST_BLOCKS).rev().collect(),
            has_overflowed: false,
            frame: 0,
            scanned_in: 0,
            scanned_from: None,
            plants: 0,
            revision: foliage.changes().revision(),
            versions: vec![0; foliage.species().species.len()],
            regrown: Vec::new(),
        }
    }

    /// Takes in what has been placed, and asks for what is missing. `wanted` has the distance to each,
    /// and depends on nothing but `eye`, if that is given. Returns whether they were all there already.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        foliage: FoliageView<'_>,
        eye: Option<DVec3>,
        wanted: impl Iterator<Item = (FoliageCell, f64)>,
    ) -> bool {
        profiling::function_scope!();
        self.frame += 1;
        self.follow_edits(foliage);
        let has_arrivals = self.collect_placed(gpu);
        let is_near = |(eye, then): (DVec3, DVec3)| eye.distance(then) < SCAN_STEP;
        let is_recent = self.frame < self.scanned_in + SCAN_FRAMES;
        if is_recent && eye.zip(self.scanned_from).is_some_and(is_near) {
            return !has_arrivals && self.pending == 0;
        }
        let is_complete = self.scan(foliage, eye, wanted);
        if self.pending == 0 {
            self.shrink(gpu);
        }
        is_complete && !has_arrivals
    }

    /// Once over half of the pool is free, moves what is left to the start of a smaller one.
    fn shrink(&mut self, gpu: &Gpu) {
        let blocks = (self.pool.size() / BLOCK_BYTES) as u32;
        let used = blocks - self.free.len() as u32;
        let wanted = (grown_capacity(u64::from(used + used / 4)) as u32).max(FIRST_BLOCKS);
        if 2 * used >= blocks || wanted >= blocks {
            return;
        }
        let old = std::mem::replace(&mut self.pool, pool(gpu, wanted));
        let mut kept =
            Vec::from_iter(self.planted.iter_mut().flatten().flat_map(|cell| &mut cell.blocks));
        kept.sort_by_key(|block| block.slot);
        let (mut encoder, mut next) = (gpu.device.create_command_encoder(&Default::default()), 0);
        for run in kept.chunk_by_mut(|a, b| a.slot + 1 == b.slot) {
            let [from, to, bytes] =
                [run[0].slot, next, run.len() as u32].map(|blocks| u64::from(blocks) * BLOCK_BYTES);
            encoder.copy_buffer_to_buffer(&old, from, &self.pool, to, bytes);
            run.iter_mut().zip(next..).for_each(|(block, slot)| block.slot = slot);
            next += run.len() as u32;
        }
        gpu.queue.submit([encoder.finish()]);
        self.free = (next..wanted).rev().collect();
    }

    /// Returns whether anything came.
    fn collect_placed(&mut self, gpu: &Gpu) -> bool {
        let placed = self.placement_queue.take();
        let (has_any, mut writes) = (!placed.is_empty(), BufferWrites::default());
        for (cell, plants) in placed {
            self.pending -= 1;
            let blocks = plants.map(|plants| self.upload(gpu, cell, &plants, &mut writes));
            let stored = self.stored.entry(cell).or_default();
            (stored.is_pending, stored.is_fresh) = (false, stored.is_fresh && blocks.is_some());
            let Some(blocks) = blocks else {
                self.scanned_from = None;
                continue;
            };
            // An edit that came while it was being placed is still to take effect.
            let edited = if stored.is_fresh { stored.edited.take() } else { stored.edited };
            self.regrown.extend(edited.map(|area| (cell.species, area)));
            let has_plants = !blocks.is_empty();
            let had_plants = self.replace_blocks(cell, blocks);
            self.versions[cell.species] += u64::from(has_plants || had_plants);
        }
        writes.send(gpu, &self.pool);
        has_any
    }

    pub fn take_regrown(&mut self) -> Vec<(usize, Area)> {
        std::mem::take(&mut self.regrown)
    }

    /// Frees those that the cell had, and returns whether there were any.
    fn replace_blocks(&mut self, cell: FoliageCell, blocks: Vec<PlantBlock>) -> bool {
        let planted = &mut self.planted[cell.species];
        let found = planted.binary_search_by_key(&cell, |planted| planted.cell);
        let (Ok(place) | Err(place)) = found;
        for block in found.map(|place| planted.remove(place).blocks).unwrap_or_default() {
            self.plants -= u64::from(block.count);
            self.free.push(block.slot);
        }
        if !blocks.is_empty() {
            let bounds = bounds_of(blocks.iter().flat_map(|block| block.bounds));
            planted.insert(place, PlantedCell { cell, bounds, blocks });
        }
        found.is_ok()
    }

    /// Asks for the nearest cells first, and returns whether all are there.
    fn scan(
        &mut self,
        foliage: FoliageView<'_>,
        eye: Option<DVec3>,
        wanted: impl Iterator<Item = (FoliageCell, f64)>,
    ) -> bool {
        self.scanned_in = self.frame;
        let (mut missing, mut is_complete) = (Vec::new(), true);
        for (cell, distance) in wanted {
            let stored = self.stored.entry(cell).or_default();
            (stored.wanted_in, stored.distance) = (self.frame, distance);
            stored.is_fresh &= stored.starved_at.take_if(|then| distance < 0.75 * *then).is_none();
            is_complete &= stored.is_fresh && !stored.is_pending;
            missing.extend((!stored.is_fresh && !stored.is_pending).then_some((cell, distance)));
        }
        self.scanned_from = eye.filter(|_| missing.len() + self.pending <= MAX_PENDING);
        if !missing.is_empty() {
            let placer = foliage.placer();
            missing.sort_by(|a, b| a.1.total_cmp(&b.1));
            for (cell, _) in missing.into_iter().take(MAX_PENDING - self.pending) {
                self.stored
                    .entry(cell)
                    .and_modify(|stored| (stored.is_fresh, stored.is_pending) = (true, true));
                self.placement_queue.request(&placer, cell);
                self.pending += 1;
            }
        }
        let unwanted = self.stored.extract_if(|_, stored| {
            stored.wanted_in + MAX_IDLE_FRAMES < self.frame && !stored.is_pending
        });
        for (cell, _) in Vec::from_iter(unwanted) {
            self.replace_blocks(cell, Vec::new());
        }
        is_complete
    }

    fn follow_edits(&mut self, foliage: FoliageView<'_>) {
        if self.revision == foliage.changes().revision() {
            return;
        }
        let edits: Option<Vec<Area>> =
            foliage.changes().since(self.revision).map(|areas| areas.copied().collect());
        let influences = Vec::from_iter(
            (0..self.versions.len()).map(|species| foliage.species().influence(species)),
        );
        for (cell, stored) in &mut self.stored {
            let within =
                |edit: &Area| edit.grown(influences[cell.species]).intersection(cell.area());
            let edited = edits.as_ref().map_or(Some(cell.area()), |edits| {
                edits.iter().filter_map(within).reduce(Area::union)
            });
            stored.is_fresh &= edited.is_none();
            stored.edited = stored.edited.into_iter().chain(edited).reduce(Area::union);
        }
        (self.revision, self.scanned_from) = (foliage.changes().revision(), None);
    }

    fn upload(
        &mut self,
        gpu: &Gpu,
        cell: FoliageCell,
        plants: &[Plant],
        writes: &mut BufferWrites,
    ) -> Vec<PlantBlock> {
        let place = |plant: &Plant| {
            let within: DVec2 = (plant.position.xz() - cell.area().min) / f64::from(cell.side);
            (within * 65_535.0).round().as_u16vec2().to_array()
        };
        let mut placed = Vec::from_iter(plants.iter().map(|plant| (place(plant), plant)));
        placed.sort_by_cached_key(|(place, _)| morton_code(*place));
        let block = |plants: &[([u16; 2], &Plant)]| {
            let slot = self.allocate(gpu, cell)?;
            // Whole blocks, so that neighbours join into one copy.
            let mut packed = [[0; 4]; BLOCK_PLANTS];
            for (packed, (place, plant)) in packed.iter_mut().zip(plants) {
                *packed = pack(plant, *place);
            }
            writes.push(u64::from(slot) * BLOCK_BYTES, &packed);
            let bounds = bounds_of(plants.iter().map(|(_, plant)| plant.position));
            self.plants += plants.len() as u64;
            Some(PlantBlock { slot, count: plants.len() as u32, bounds })
        };
        placed.chunks(BLOCK_PLANTS).map_while(block).collect()
    }

    fn allocate(&mut self, gpu: &Gpu, cell: FoliageCell) -> Option<u32> {
        let blocks = (self.pool.size() / BLOCK_BYTES) as u32;
        if self.free.is_empty() && blocks < MAX_BLOCKS {
            let grown = grown_capacity(u64::from(blocks) + 1) as u32;
            let old = std::mem::replace(&mut self.pool, pool(gpu, grown));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&old, 0, &self.pool, 0, old.size());
            gpu.queue.submit([encoder.finish()]);
            self.free.extend((blocks..grown).rev());
        } else if self.free.is_empty() {
            self.evict_farthest(cell);
        }
        self.free.pop()
    }

    /// Takes the blocks of the farthest cell, unless that is `requester` itself.
    fn evict_farthest(&mut self, requester: FoliageCell) {
        let holders = self.planted.iter().flatten().map(|planted| planted.cell).chain([requester]);
        let remoteness = |cell| {
            let stored = self.stored.get(&cell)?;
            let is_wanted = stored.wanted_in + 1 >= self.scanned_in;
            Some((cell, if is_wanted { stored.distance } else { f64::MAX }))
        };
        if let Some((cell, distance)) =
            holders.filter_map(remoteness).max_by(|a, b| a.1.total_cmp(&b.1))
        {
            self.stored.entry(cell).or_default().starved_at = Some(distance);
            self.versions[cell.species] += 1;
            self.replace_blocks(cell, Vec::new());
        }
        if !std::mem::replace(&mut self.has_overflowed, true) {
            let most = MAX_BLOCKS as usize * BLOCK_PLANTS;
            log::warn!(
                "more than {most} plants are within reach, so the farthest are not drawn: lower a species' `distance`"
            );
        }
    }

    /// The pool, with each run of blocks that one species has.
    pub fn block(&self, name: impl Fn(usize) -> String) -> MemoryBlock {
        let slots =
            self.planted.iter().flatten().flat_map(|PlantedCell { cell, blocks, .. }| {
                blocks.iter().map(|block| (u64::from(block.slot), cell.species))
            });
        let slots = Vec::from_iter(BTreeMap::from_iter(slots));
        let runs = slots.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1).map(|run| {
            let (first, species) = run[0];
            (first * BLOCK_BYTES..(first + run.len() as u64) * BLOCK_BYTES, name(species))
        });
        MemoryBlock { pool: "plants", bytes: self.pool.size(), ranges: runs.collect() }
    }

    pub fn of(&self, species: usize) -> &[PlantedCell] {
        &self.planted[species]
    }
}
