//! The heights of the ground around the camera, for surf: a toroidal clipmap that is filled in blocks.

use glam::{DVec2, IVec2, Vec2};
use rainshadow_core::geometry::Area;
use rainshadow_gpu::{Gpu, TextureDesc, array_view, copy_target};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::terrain::{ChangeKind, HeightHold, TerrainView};
use rainshadow_world::views::water::SeaBed;
use wgpu::{TextureFormat, TextureUsages, TextureView};

/// Each has twice the spacing of the last.
const LEVELS: u32 = 4;
/// Nodes along the side of a block, and blocks along that of a level. `water/shore.wgsl` counts on
/// half of a level, less half a block, lying on each side of the camera.
const BLOCK: i32 = 32;
const BLOCKS: i32 = 8;

/// What one block of the map holds.
struct Slot {
    block: IVec2,
    /// The ground that its nodes depend on.
    area: Area,
    /// While streamed heights are on their way, it has only their likeness.
    awaited: Option<HeightHold>,
}

pub(super) struct BedMap {
    pub map: TextureView,
    slots: Vec<Option<Slot>>,
    /// The world, its terrain's edition, and the revision of its changes.
    seen: Option<(u64, u64, u64)>,
    is_waiting: bool,
}

impl BedMap {
    pub fn new(gpu: &Gpu) -> Self {
        let size = [(BLOCK * BLOCKS) as u32; 2];
        let desc = TextureDesc::new(size, TextureFormat::R32Float, TextureUsages::COPY_DST);
        Self {
            map: array_view(&gpu.texture("sea bed", TextureDesc { layers: LEVELS, ..desc })),
            slots: Vec::from_iter((0..LEVELS as i32 * BLOCKS * BLOCKS).map(|_| None)),
            seen: None,
            is_waiting: false,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    /// The camera's place in the finest nodes, and those nodes per metre.
    pub fn placement(terrain: TerrainView<'_>, camera: DVec2) -> [Vec2; 2] {
        let scale = SeaBed::new(&terrain.data().heights).spacing().recip();
        let period = DVec2::splat(f64::from((BLOCK * BLOCKS) << (LEVELS - 1)));
        [(camera * scale).rem_euclid(period).as_vec2(), scale.as_vec2()]
    }

    /// Drops the blocks that edits have touched.
    pub fn follow(&mut self, terrain: TerrainView<'_>, version: WorldVersion) {
        self.is_waiting = false;
        let now = (version.id, version.terrain_edition, terrain.changes().revision());
        let before = self.seen.replace(now).filter(|seen| (seen.0, seen.1) == (now.0, now.1));
        let Some(changes) = before.and_then(|seen| terrain.changes().since(seen.2)) else {
            return self.slots.fill_with(|| None);
        };
        for change in changes.filter(|change| change.kind == ChangeKind::Heights) {
            for slot in &mut self.slots {
                slot.take_if(|slot| slot.area.touches(change.area));
            }
        }
    }

    /// Uploads the blocks around the camera that it lacks.
    pub fn fill(&mut self, gpu: &Gpu, terrain: TerrainView<'_>, camera: DVec2) {
        profiling::function_scope!();
        let heights = &terrain.data().heights;
        for (index, slot) in (0..).zip(&mut self.slots) {
            let level = (index / (BLOCKS * BLOCKS)) as u32;
            let place = IVec2::new(index % BLOCKS, index / BLOCKS % BLOCKS);
            let bed = SeaBed::new(heights).coarsened(level);
            let side = bed.spacing() * f64::from(BLOCK);
            let first = (camera / side).round().as_ivec2() - BLOCKS / 2;
            let block = first + (place - first).rem_euclid(IVec2::splat(BLOCKS));
            let held = slot.as_ref().filter(|slot| slot.block == block);
            if held.is_some_and(|slot| slot.awaited.is_none()) {
                continue;
            }
            // Nodes beyond the terrain follow its edge.
            let [min, max] = [block, block + 1]
                .map(|at| (at.as_dvec2() * side).clamp(DVec2::ZERO, heights.size()));
            let (area, mut hold) = (Area { min, max }, HeightHold::default());
            let is_ready = bed.hold(area, &mut hold);
            if is_ready || held.is_none() {
                let corner = block.as_dvec2() * f64::from(BLOCK);
                let node = |at| corner + IVec2::new(at % BLOCK, at / BLOCK).as_dvec2();
                let nodes =
                    Vec::from_iter((0..BLOCK * BLOCK).map(|at| bed.node(node(at), is_ready)));
                let to = copy_target(
                    self.map.texture(),
                    (place * BLOCK).as_uvec2().extend(level).into(),
                );
                gpu.write_rows(to, [BLOCK as u32; 2], &nodes, BLOCK as u32);
            }
            self.is_waiting |= !is_ready;
            let area = area.grown(2.0 * heights.spacing().max_element());
            *slot = Some(Slot { block, area, awaited: (!is_ready).then_some(hold) });
        }
    }
}
