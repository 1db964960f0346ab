//! Time-slicing shadow maps: how worn each is, and how much of the next ones a frame has to draw.
//! It is earliest-deadline-first scheduling, at the least pace that meets every deadline.

/// A map is drawn in this many strips.
pub(super) const STRIPS: u32 = 4;
/// A map is due once it is this worn, and has no more than this many frames left.
const DUE_WEAR: f64 = 0.5;
const DUE_FRAMES: f64 = 16.0;
/// The share of each frame's change in the running mean of the rates.
const RATE_SMOOTHING: f64 = 0.35;

/// The shares of a map's life that have been used up, by each cause.
#[derive(Clone, Copy, Default)]
pub(super) struct Wear {
    /// Its slice of the view has moved towards its edge. Past 1, shadows would be missing.
    pub cover: f64,
    /// The camera has moved, so casters want other levels of detail.
    pub detail: f64,
    /// The light has turned.
    pub light: f64,
    /// It has been slightly out of date for many frames.
    pub age: f64,
}

impl Wear {
    fn causes(self) -> [f64; 4] {
        [self.cover, self.detail, self.light, self.age]
    }

    /// Whether it cannot serve for even this frame.
    pub fn is_spent(self) -> bool {
        self.cover > 1.0 || self.light > 3.0
    }

    /// For rates, in wear a frame. The mean runs over the frames between a host's ticks.
    pub fn smoothed(self, latest: Self) -> Self {
        let mix = |old: f64, new: f64| old + (new - old) * RATE_SMOOTHING;
        Self {
            cover: mix(self.cover, latest.cover),
            detail: mix(self.detail, latest.detail),
            light: mix(self.light, latest.light),
            age: latest.age,
        }
    }

    /// The frames in which it can still be replaced, this one included.
    pub fn frames_left(self, rates: Self) -> f64 {
        let left = |(wear, rate): (f64, f64)| (1.0 - wear) / rate.max(1e-9);
        self.causes().into_iter().zip(rates.causes()).map(left).fold(f64::MAX, f64::min).max(0.0)
            + 1.0
    }

    pub fn is_due(self, rates: Self) -> bool {
        self.causes().into_iter().any(|wear| wear >= DUE_WEAR)
            && self.frames_left(rates) <= DUE_FRAMES
    }
}

/// The strips to draw in this frame. `queue` has each map's remaining strips and frames, in the
/// order in which they will be drawn.
pub(super) fn strips_this_frame(queue: impl Iterator<Item = (u32, f64)>) -> u32 {
    let paces = queue.scan(0, |total, (strips, frames)| {
        *total += strips;
        Some((f64::from(*total) / frames.floor()).ceil() as u32)
    });
    paces.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_is_the_least_that_meets_every_deadline() {
        let pace = |queue: &[(u32, f64)]| strips_this_frame(queue.iter().copied());
        assert_eq!([pace(&[]), pace(&[(4, 16.0)]), pace(&[(4, 1.0)])], [0, 1, 4]);
        assert_eq!(pace(&[(2, 16.0), (4, 3.5), (4, 12.0)]), 2);
    }
}
