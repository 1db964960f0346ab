//! Telling the byte order of a file with no header.

/// Ground is smooth, so the byte order that makes neighbours far more alike is the right one.
/// Both runs of samples start the file.
pub(super) fn is_rougher(
    as_read: impl Iterator<Item = f32>,
    swapped: impl Iterator<Item = f32>,
) -> bool {
    /// The sum of the steps between neighbours, and of the departures from the mean.
    fn measure(samples: impl Iterator<Item = f32>) -> (f64, f64) {
        let samples: Vec<_> = samples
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
