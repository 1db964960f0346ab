//! Signs that a heightmap which reads well is still not what its owner meant.

use super::Heightmap;

/// 256 levels draw a hill as steps, whether stored in eight bits or widened to sixteen.
pub(super) fn terracing(map: &Heightmap) -> Option<String> {
    let [low, high] = map.range();
    let is_widened = |step: f32| {
        map.full_scale == 65_535.0 && map.samples.iter().all(|sample| sample % step == 0.0)
    };
    let is_eight_bit = map.full_scale == 255.0 || is_widened(257.0) || is_widened(256.0);
    let has_slopes = || map.samples.iter().any(|sample| *sample > low && *sample < high);
    (is_eight_bit && has_slopes()).then(|| "its heights have only 8 bits, so slopes will show terraces; export it with 16 bits or as floats".into())
}

/// Ground is smooth, so the byte order that makes neighbours far more alike is the right one.
/// Both runs of samples start the file.
pub(super) fn is_rougher(
    as_read: impl Iterator<Item = f32>,
    swapped: impl Iterator<Item = f32>,
) -> bool {
    /// The sum of the steps between neighbours, and of the departures from the mean.
    fn measure(samples: impl Iterator<Item = f32>) -> (f64, f64) {
        let samples: Vec<_> = samples
            .take(1 << 22)
            .map(|sample| if sample.abs() < 1e9 { f64::from(sample) } else { 1e9 })
            .collect();
        let mean = samples.iter().sum::<f64>() / samples.len() as f64;
        (
            samples.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum(),
            samples.iter().map(|sample| (sample - mean).abs()).sum(),
        )
    }
    let ((steps, spread), (other_steps, other_spread)) = (measure(as_read), measure(swapped));
    // Gentle ground, swapped, is no noisier, only 256 times as steep. Swapped floats can be tiny.
    steps / spread > 2.0 * other_steps / other_spread
        || (other_steps > 1.0 && steps > 50.0 * other_steps)
}
