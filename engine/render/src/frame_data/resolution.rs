//! Dynamic resolution: the size at which a view is drawn.

use std::time::Duration;

use rainshadow_world::Settings;

/// Each change starts the picture's histories afresh, so there are few sizes, and time passes between them.
const STEPS: [f64; 6] = [1.0, 0.9, 0.8, 0.7, 0.6, 0.5];
const WINDOW_FRAMES: usize = 24;
/// A larger size must be expected to take no more than this share of the time allowed.
const HEADROOM: f64 = 0.9;

#[derive(Default)]
pub(crate) struct ScaleGovernor {
    step: usize,
    /// In milliseconds, since the last decision.
    times: Vec<f64>,
}

impl ScaleGovernor {
    /// Takes in the GPU's time for a frame. The median decides, so that one hitch changes nothing.
    pub fn record(&mut self, time: Duration, allowed: f64) {
        self.times.push(time.as_secs_f64() * 1e3);
        if self.times.len() < WINDOW_FRAMES {
            return;
        }
        self.times.sort_by(f64::total_cmp);
        let median = std::mem::take(&mut self.times)[WINDOW_FRAMES / 2];
        // As if all of a frame went by its pixels, which errs towards staying.
        let expected = |step: usize| median * (STEPS[step] / STEPS[self.step]).powi(2);
        let fits = |step: &usize| {
            expected(*step) <= allowed * if *step < self.step { HEADROOM } else { 1.0 }
        };
        self.step = (0..STEPS.len()).find(fits).unwrap_or(STEPS.len() - 1);
    }

    pub fn drawn_size(&self, shown: [u32; 2], settings: &Settings) -> [u32; 2] {
        let scale = settings.scale * settings.frame_time.map_or(1.0, |_| STEPS[self.step]);
        shown.map(|side| (f64::from(side) * scale).ceil() as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_a_size_that_holds_the_time_and_comes_back_when_the_load_goes() {
        let mut governor = ScaleGovernor::default();
        for (load, settled) in [(12.0, 1.0), (24.0, 0.7), (500.0, 0.5), (8.0, 1.0)] {
            let steps = Vec::from_iter((0..10 * WINDOW_FRAMES).map(|frame| {
                let hitch = if frame % 10 == 0 { 100.0 } else { 0.0 };
                let time = 3.0 + hitch + load * STEPS[governor.step].powi(2);
                governor.record(Duration::from_secs_f64(time / 1e3), 16.7);
                STEPS[governor.step]
            }));
            assert!(
                steps[5 * WINDOW_FRAMES..].iter().all(|own| *own == settled),
                "{load}: {steps:?}"
            );
        }
    }
}
