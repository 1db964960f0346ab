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
        let grid = ((place(index).as_vec2() - 0.5) / 2.0).max(Vec2::ZERO);
        let (first, within) = (grid.as_uvec2(), grid.fract());
        let second = (first + 1).min(half - 1);
        let at = |x: u32, y: u32| coarse[(y * half.x + x) as usize];
        let row = |y| at(first.x, y) + (at(second.x, y) - at(first.x, y)) * within.x;
        samples[index] = row(first.y) + (row(second.y) - row(first.y)) * within.y;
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

/// Makes NaN of the values that files use for a void and often fail to declare.
pub(super) fn mark_undeclared(samples: &mut [f32]) {
    /// SRTM's, which nothing on Earth is as deep as.
    const SRTM: f32 = -32_768.0;
    /// These may also be real depths of the sea, so each counts only if no other sample is near it.
    const USUAL: [f32; 5] = [-9999.0, -32_767.0, -99_999.0, -999_999.0, -9_999_999.0];
    const NEAR: f32 = 300.0;
    // The ends of a float's range, however they were rounded.
    let is_certain = |sample: f32| sample == SRTM || sample.abs() > 1e37;
    let mut is_real = [false; USUAL.len()];
    for sample in
        samples.iter().filter(|sample| **sample < USUAL[0] + NEAR && !is_certain(**sample))
    {
        for (value, is_real) in USUAL.iter().zip(&mut is_real) {
            *is_real |= sample != value && (sample - value).abs() < NEAR;
        }
    }
    let voids = Vec::from_iter(
        USUAL.into_iter().zip(is_real).filter(|(_, is_real)| !is_real).map(|(value, _)| value),
    );
    for sample in samples {
        if is_certain(*sample) || *sample <= USUAL[0] && voids.contains(sample) {
            *sample = f32::NAN;
        }
    }
}
