//! Filling the gaps in a survey.

use glam::{UVec2, Vec2};

/// In samples visited, for each level.
const RELAXATION_WORK: usize = 20_000_000;

/// Replaces each NaN from a half-sized copy, itself filled the same way (push-pull, Gortler 1996).
/// At least one sample is not NaN.
pub(super) fn fill(samples: &mut [f32], count: UVec2) {
    if !samples.iter().any(|sample| sample.is_nan()) {
        return;
    }
    let half = (count + 1) / 2;
    let place = |index: usize| UVec2::new(index as u32 % count.x, index as u32 / count.x);
    let mut sums = vec![Vec2::ZERO; half.element_product() as usize];
    for (index, sample) in samples.iter().enumerate().filter(|(_, sample)| !sample.is_nan()) {
        let at = place(index) / 2;
        sums[(at.y * half.x + at.x) as usize] += Vec2::new(*sample, 1.0);
    }
    let mut coarse: Vec<f32> = sums.into_iter().map(|sum| sum.x / sum.y).collect();
    fill(&mut coarse, half);

    let voids =
        Vec::from_iter((0..samples.len() as u32).filter(|index| samples[*index as usize].is_nan()));
    for index in voids.iter().map(|index| *index as usize) {
        samples[index] = bilinear(&coarse, half, (place(index).as_vec2() - 0.5) / 2.0);
    }
    // Relaxing towards the mean of the neighbours takes out the step at the rim. Coarse levels are
    // cheap and set the overall shape, so they get more rounds.
    for _ in 0..(RELAXATION_WORK / voids.len()).clamp(4, 64) {
        for index in voids.iter().map(|index| *index as usize) {
            let (before, after) =
                (place(index).saturating_sub(UVec2::ONE), (place(index) + 1).min(count - 1));
            let (UVec2 { x, y }, at) =
                (place(index), |x: u32, y: u32| samples[(y * count.x + x) as usize]);
            samples[index] =
                (at(before.x, y) + at(after.x, y) + at(x, before.y) + at(x, after.y)) / 4.0;
        }
    }
}

/// `place` is in samples, with their centres at whole numbers.
pub fn bilinear(samples: &[f32], count: UVec2, place: Vec2) -> f32 {
    let grid = place.max(Vec2::ZERO);
    let (first, within) = (grid.as_uvec2().min(count - 1), grid.fract());
    let second = (first + 1).min(count - 1);
    let at = |x: u32, y: u32| samples[(y * count.x + x) as usize];
    let row = |y| at(first.x, y) + (at(second.x, y) - at(first.x, y)) * within.x;
    row(first.y) + (row(second.y) - row(first.y)) * within.y
}

/// SRTM's, which nothing on Earth is as deep as.
const SRTM: f32 = -32_768.0;
/// These may also be real, so each counts only if no other sample is near it.
const DEEP: [f32; 11] = [
    -999.0,
    -9998.0,
    -9999.0,
    -9999.9,
    -32_766.0,
    -32_767.0,
    -88_888.0,
    -99_999.0,
    -999_999.0,
    -1e6,
    -9_999_999.0,
];
const ENDS: [f32; 5] = [32_767.0, 65_535.0, i32::MIN as f32, i32::MAX as f32, u32::MAX as f32];
const NEAR: f32 = 300.0;

/// The values that files use for a void and often fail to declare.
pub(super) struct UndeclaredVoids(Vec<f32>);

/// No integer type reaches this far, and programs fill floats with all sorts of values beyond it.
fn is_certain(sample: f32) -> bool {
    sample == SRTM || sample.abs() >= 1e10
}

fn is_ordinary(sample: f32) -> bool {
    (DEEP[0] + NEAR..ENDS[0] - NEAR).contains(&sample)
}

impl UndeclaredVoids {
    /// `has_unit` says that the samples are measurements, and not shares of their type's range.
    pub fn new(has_unit: bool) -> Self {
        Self([&DEEP[..], if has_unit { &ENDS } else { &[] }].concat())
    }

    /// Rules out the values that other samples lie near.
    pub fn observe(&mut self, samples: &[f32]) {
        let is_unusual =
            |sample: f32| !(is_ordinary(sample) || is_certain(sample) || sample.is_nan());
        for sample in samples.iter().filter(|sample| is_unusual(**sample)) {
            self.0.retain(|value| sample == value || (sample - value).abs() >= NEAR);
        }
    }

    pub fn includes(&self, sample: f32) -> bool {
        is_certain(sample) || self.0.contains(&sample)
    }

    /// Makes them NaN.
    pub fn mark(&self, samples: &mut [f32]) {
        self.note_and_mark(samples, &mut Vec::new());
    }

    /// The same, and adds to `marked` those of the doubtful values that were among the samples.
    pub fn note_and_mark(&self, samples: &mut [f32], marked: &mut Vec<f32>) {
        let unusual = samples.iter_mut().filter(|sample| !is_ordinary(**sample));
        for sample in unusual.filter(|sample| self.includes(**sample)) {
            marked.extend((!is_certain(*sample) && !marked.contains(sample)).then_some(*sample));
            *sample = f32::NAN;
        }
    }

    /// Judges by these samples alone.
    pub fn mark_in(samples: &mut [f32], has_unit: bool) {
        let mut voids = Self::new(has_unit);
        voids.observe(samples);
        voids.mark(samples);
    }
}
