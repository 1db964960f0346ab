//! Streaming morph targets by mesh level. A level is read when a character that has any morph in use is
//! drawn at it, and is dropped when none has been for a while. Meanwhile the nearest level serves.

use glam::Vec3;
use rainshadow_asset::model::{Skin, SkinLevel};
use rainshadow_asset::rig::MorphDelta;
use rainshadow_gpu::Gpu;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::job::Job;

/// A level that would take the total beyond this is not read, and a coarser one is drawn.
const BUDGET_BYTES: u64 = 64 << 20;
const IDLE_FRAMES: u64 = 120;
/// A level as small as this is read along with a finer one, and stays for so many frames. A character that
/// comes back into view then has its own shape while its level is read again.
const SPARE_BYTES: u64 = 48 << 10;
const SPARE_FRAMES: u64 = 36_000;
/// How many levels are read at once, and how many bytes of them a frame uploads before it stops.
const MOST_PENDING: usize = 16;
const FRAME_BYTES: u64 = 2 << 20;
const DELTA_WORDS: usize = 4;

/// A model's [`MorphSource::id`](rainshadow_asset::model::MorphSource), and a level's number.
type LevelKey = ((u64, u32), u32);

/// The words of each submesh.
type PackedLevel = Vec<Vec<u32>>;

struct ResidentLevel {
    /// For each submesh. It is empty if the level could not be read.
    buffers: Vec<wgpu::Buffer>,
    /// The frame after which it is dropped.
    due: u64,
}

#[derive(Default)]
pub(super) struct MorphCache {
    resident: FxHashMap<LevelKey, ResidentLevel>,
    /// Each with about how many bytes it will take.
    pending: FxHashMap<LevelKey, (Job<PackedLevel>, u64)>,
    frame: u64,
    pub bytes: u64,
    /// A level is wanted that there was no room to start on.
    is_backed_up: bool,
}

/// In the layout that `morph` of `characters/skinning.wgsl` reads.
fn pack(deltas: &[MorphDelta]) -> Vec<u32> {
    let vertices = deltas.last().map_or(0, |delta| delta.vertex + 1);
    let scale = deltas
        .iter()
        .map(|delta| delta.position.abs().max_element())
        .fold(f32::MIN_POSITIVE, f32::max);
    let start = |vertex| {
        3 + vertices + (DELTA_WORDS * deltas.partition_point(|at| at.vertex < vertex)) as u32
    };
    let fractions = |of: Vec3| (of * 32_767.0).round().to_array().map(|part| part as i16);
    let words = deltas.iter().flat_map(|delta| {
        let [a, b, c]: [u32; 3] =
            bytemuck::cast([fractions(delta.position / scale), fractions(delta.normal / 2.0)]);
        [delta.morph, a, b, c]
    });
    [scale.to_bits(), vertices].into_iter().chain((0..=vertices).map(start)).chain(words).collect()
}

fn bytes_of(level: &SkinLevel) -> u64 {
    4 * (u64::from(level.deltas) * DELTA_WORDS as u64
        + level.vertices.iter().map(|count| u64::from(*count) + 3).sum::<u64>())
}

impl MorphCache {
    /// Takes in what has been read, and returns whether anything has.
    pub fn begin_frame(&mut self, gpu: &Gpu) -> bool {
        (self.frame, self.is_backed_up) = (self.frame + 1, false);
        let (before, mut arrived) = (self.bytes, false);
        for key in Vec::from_iter(self.pending.keys().copied()) {
            if let Some(words) =
                (self.bytes - before < FRAME_BYTES).then(|| self.pending[&key].0.take()).flatten()
            {
                self.pending.remove(&key);
                self.admit(gpu, key, &words);
                arrived = true;
            }
        }
        let idle = self.resident.extract_if(|_, level| level.due < self.frame);
        self.bytes -=
            idle.flat_map(|(_, level)| level.buffers).map(|buffer| buffer.size()).sum::<u64>();
        arrived
    }

    fn admit(&mut self, gpu: &Gpu, key: LevelKey, words: &[Vec<u32>]) {
        let buffers = Vec::from_iter(
            words
                .iter()
                .map(|words| gpu.buffer_with("morph targets", words, BufferUsages::STORAGE)),
        );
        self.bytes += buffers.iter().map(wgpu::Buffer::size).sum::<u64>();
        self.resident.insert(key, ResidentLevel { buffers, due: self.frame + IDLE_FRAMES });
    }

    pub fn is_settled(&self) -> bool {
        self.pending.is_empty() && !self.is_backed_up
    }

    /// The mesh level to draw in place of `wanted`, with the targets of each submesh if there are any.
    pub fn nearest(
        &mut self,
        gpu: &Gpu,
        skin: &Skin,
        wanted: usize,
        may_wait: bool,
    ) -> (usize, &[wgpu::Buffer]) {
        if skin.levels[wanted].deltas == 0 {
            return (wanted, &[]);
        }
        let key = |number| (skin.morphs.id, number);
        let free = BUDGET_BYTES.saturating_sub(
            self.bytes + self.pending.values().map(|(_, bytes)| bytes).sum::<u64>(),
        );
        let is_known = |level: &SkinLevel| {
            self.resident.contains_key(&key(level.number))
                || self.pending.contains_key(&key(level.number))
        };
        let affordable =
            skin.levels[wanted..].iter().find(|level| is_known(level) || bytes_of(level) <= free);
        let spare = skin.levels[wanted..].iter().find(|level| bytes_of(level) <= SPARE_BYTES);
        let spare =
            spare.filter(|level| level.deltas > 0 && level.number > skin.levels[wanted].number);
        let missing = [
            spare.filter(|spare| Some(spare.number) != affordable.map(|at| at.number)),
            affordable,
        ];
        for level in
            missing.map(|level| level.filter(|level| !is_known(level))).into_iter().flatten()
        {
            self.request(gpu, skin, level, may_wait);
        }
        if let Some(spare) = spare.and_then(|level| self.resident.get_mut(&key(level.number))) {
            spare.due = self.frame + SPARE_FRAMES;
        }

        // A finer level has every vertex of a coarser one, so it serves that mesh as it is.
        let (own, first) = (skin.levels[wanted].number, skin.levels[0].number);
        let coarser = skin.levels[wanted + 1..].iter().map(|level| level.number);
        let found =
            (0..=own).rev().chain(coarser).find(|number| self.resident.contains_key(&key(*number)));
        match found.and_then(|number| Some((number, self.resident.get_mut(&key(number))?))) {
            Some((number, level)) => {
                level.due = level.due.max(self.frame + IDLE_FRAMES);
                (((number.max(own) - first) as usize).min(skin.levels.len() - 1), &level.buffers)
            }
            None => (wanted, &[]),
        }
    }

    fn request(&mut self, gpu: &Gpu, skin: &Skin, level: &SkinLevel, may_wait: bool) {
        let (key, bytes) = ((skin.morphs.id, level.number), bytes_of(level));
        let (source, level) = (skin.morphs.clone(), level.clone());
        let read = move || source.read(&level);
        let finish = |all: Result<Vec<Vec<_>>, String>| {
            let all = all.inspect_err(|cause| {
                log::warn!("a character is drawn without its morphs: {cause}")
            });
            Vec::from_iter(all.unwrap_or_default().iter().map(|deltas| pack(deltas)))
        };
        if may_wait {
            self.admit(gpu, key, &finish(read()));
        } else if self.pending.len() < MOST_PENDING {
            self.pending.insert(key, (Job::start_reading(read, finish), bytes));
        } else {
            self.is_backed_up = true;
        }
    }
}
