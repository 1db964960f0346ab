//! Edits to the heights: by hand, and by roads that level the ground and can be taken away again.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::Area;
use rainshadow_core::math::smoothstep;
use rustc_hash::FxHashMap;

use super::{HEIGHTS, TerrainData};

/// A straight stretch of level ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoadBed {
    pub ends: [DVec3; 2],
    /// Metres from the centre line within which the ground is level.
    pub half_width: f64,
    /// Metres beyond that, over which it returns to its own height.
    pub shoulder: f64,
    /// A river's bed is cut after all else is levelled, so that no road dams it.
    pub is_channel: bool,
}

impl RoadBed {
    pub fn area(&self) -> Area {
        Area::between(self.ends[0].xz(), self.ends[1].xz()).grown(self.half_width + self.shoulder)
    }

    fn nearest(&self, position: DVec2) -> DVec3 {
        let [start, end] = self.ends;
        let run = (end - start).xz();
        let share = (position - start.xz()).dot(run) / run.length_squared().max(1e-12);
        start.lerp(end, share.clamp(0.0, 1.0))
    }
}

/// What some road beds near a sample ask of it.
#[derive(Clone, Copy, Default)]
struct LevellingSum {
    weighted_height: f64,
    weight: f64,
    strength: f32,
}

impl LevellingSum {
    /// `None` if the bed does not reach that far.
    fn of(bed: &RoadBed, position: DVec2) -> Option<Self> {
        let nearest = bed.nearest(position);
        let distance = nearest.xz().distance(position);
        let strength = smoothstep(1.0, 0.0, ((distance - bed.half_width) / bed.shoulder) as f32);
        (strength > 0.0).then(|| {
            let weight = f64::from(strength) / (distance / bed.half_width + 1.0).powi(6);
            Self { weighted_height: weight * nearest.y, weight, strength }
        })
    }

    fn join(self, other: Self) -> Self {
        Self {
            weighted_height: self.weighted_height + other.weighted_height,
            weight: self.weight + other.weight,
            strength: self.strength.max(other.strength),
        }
    }

    fn apply(self, height: f32) -> f32 {
        if self.strength == 0.0 {
            return height;
        }
        height + ((self.weighted_height / self.weight) as f32 - height) * self.strength
    }
}

/// Samples along a row that share one entry of [`SparseSums`].
const RUN: u32 = 8;

/// For each sample, the sum of roads and basins, and that of channels. A bed visits samples row by
/// row, so storing them in runs spares most of the hashing.
#[derive(Default)]
struct SparseSums {
    /// Each with its first sample.
    runs: Vec<([u32; 2], [[LevellingSum; 2]; RUN as usize])>,
    places: FxHashMap<[u32; 2], usize>,
    last_used: usize,
}

impl SparseSums {
    fn at(&mut self, [x, z]: [u32; 2]) -> &mut [LevellingSum; 2] {
        let first = [x - x % RUN, z];
        if self.runs.get(self.last_used).is_none_or(|run| run.0 != first) {
            self.last_used = *self.places.entry(first).or_insert_with(|| {
                self.runs.push((first, Default::default()));
                self.runs.len() - 1
            });
        }
        &mut self.runs[self.last_used].1[(x % RUN) as usize]
    }

    fn reached(self) -> impl Iterator<Item = ([u32; 2], [LevellingSum; 2])> {
        let all =
            self.runs.into_iter().flat_map(|([x, z], run)| (x..).map(move |x| [x, z]).zip(run));
        all.filter(|(_, sums)| sums.iter().any(|sum| sum.strength > 0.0))
    }
}

impl TerrainData {
    /// The height before any levelling, from the four nearest samples.
    pub(crate) fn natural_height(&self, position: DVec2) -> f64 {
        let last = self.heights.count() - 1;
        let grid = (position / self.heights.spacing()).clamp(DVec2::ZERO, last.as_dvec2());
        let cell = grid.as_uvec2().min(last - 1);
        let within = grid - cell.as_dvec2();
        let at = |x, z| f64::from(self.natural_sample([cell.x + x, cell.y + z]));
        let row = |z| at(0, z) + (at(1, z) - at(0, z)) * within.x;
        row(0) + (row(1) - row(0)) * within.y
    }

    /// What the natural height becomes under `beds`.
    pub(crate) fn levelled_height<'a>(
        &self,
        position: DVec2,
        beds: impl Iterator<Item = &'a RoadBed>,
    ) -> f64 {
        let weighted = beds
            .filter_map(|bed| LevellingSum::of(bed, position))
            .fold(LevellingSum::default(), LevellingSum::join);
        weighted.apply(self.natural_height(position) as f32).into()
    }

    pub(super) fn natural_sample(&self, index: [u32; 2]) -> f32 {
        self.unlevelled.get(&index).copied().unwrap_or_else(|| self.heights.sample(index))
    }

    /// Edits the natural heights. Call [`Self::level`] afterwards.
    pub(crate) fn edit_heights(
        &mut self,
        centre: DVec2,
        radius: f64,
        mut edit: impl FnMut(&Self, DVec2, f64) -> f64,
    ) -> Result<()> {
        let mut edited = Vec::new();
        for (index, position) in self.heights.samples_in(Area::around(centre, DVec2::splat(radius)))
        {
            if position.distance(centre) <= radius {
                let height = edit(self, position, self.natural_sample(index).into());
                check_range("edited height", height, HEIGHTS)?;
                edited.push((index, height as f32));
            }
        }
        edited.into_iter().for_each(|(index, height)| self.set_natural(index, height));
        Ok(())
    }

    pub(super) fn set_natural(&mut self, index: [u32; 2], height: f32) {
        self.unlevelled.remove(&index);
        self.heights.set_sample(index, height, false);
    }

    /// Makes the heights in `area` what the natural ground and `beds` give together. Beds that
    /// meet share a mean height, so a junction has no step.
    pub(crate) fn level<'a>(&mut self, area: Area, beds: impl Iterator<Item = &'a RoadBed>) {
        let spacing = self.heights.spacing();
        let position = |index: &[u32; 2]| glam::UVec2::from(*index).as_dvec2() * spacing;
        let (first, last) = self.heights.samples_around(area);
        // Whichever are fewer are gone through: the area's samples, or all the levelled ones.
        let restored: Vec<_> = if ((last - first + 1).as_u64vec2().element_product() as usize)
            < self.unlevelled.len()
        {
            self.heights
                .samples_in(area)
                .filter_map(|(index, _)| self.unlevelled.remove_entry(&index))
                .collect()
        } else {
            self.unlevelled.extract_if(|index, _| area.contains(position(index))).collect()
        };
        restored
            .into_iter()
            .for_each(|(index, height)| self.heights.set_sample(index, height, false));

        let mut sums = SparseSums::default();
        for bed in beds {
            let Some(shared) = bed.area().intersection(area) else { continue };
            for (index, position) in self.heights.samples_in(shared) {
                if let Some(weighted) = LevellingSum::of(bed, position) {
                    let sum = &mut sums.at(index)[usize::from(bed.is_channel)];
                    *sum = sum.join(weighted);
                }
            }
        }
        for (index, [roads, channels]) in sums.reached() {
            let natural = self.heights.sample(index);
            let level = roads.apply(natural);
            self.unlevelled.insert(index, natural);
            self.heights.set_sample(index, channels.apply(level).min(level), true);
        }
        self.heights.refresh_bounds(area);
    }
}
