//! A fixed timestep with an accumulator (Fiedler, "Fix Your Timestep!"). The ticks run up to one step
//! ahead of the frames, so that a frame lies between two of them at just the time that has passed.

use std::time::Duration;

const SECOND: u128 = 1_000_000_000;
/// In nanoseconds. A frame this soon after a tick counts as on it, so that frames as long as ticks get
/// one tick each, however the two are rounded.
const TOLERANCE: i128 = 20_000;

pub(crate) struct Timestep {
    /// Ticks a second.
    rate: u32,
    /// The time at which that was set, and the ticks since.
    since: (Duration, u64),
    pub ticks: u64,
    /// Nanoseconds by which the latest tick is ahead of the frames.
    lead: i128,
}

impl Timestep {
    pub fn new(rate: u32) -> Self {
        Self { rate, since: (Duration::ZERO, 0), ticks: 0, lead: 0 }
    }

    pub fn set_rate(&mut self, rate: u32) {
        (self.since, self.rate) = ((self.time(), 0), rate);
    }

    pub fn resume(&mut self, ticks: u64, time: Duration) {
        (self.ticks, self.since, self.lead) = (ticks, (time, 0), 0);
    }

    /// Steps differ by a nanosecond, so that a second's worth sums to a second.
    fn time_after(&self, more: u64) -> Duration {
        let nanos = u128::from(self.since.1 + more) * SECOND / u128::from(self.rate);
        self.since.0 + Duration::new((nanos / SECOND) as u64, (nanos % SECOND) as u32)
    }

    pub fn time(&self) -> Duration {
        self.time_after(0)
    }

    pub fn next_step(&self) -> Duration {
        self.time_after(1) - self.time()
    }

    pub fn count_tick(&mut self) {
        (self.since.1, self.ticks) = (self.since.1 + 1, self.ticks + 1);
    }

    /// Moves the frames on. Returns how many ticks are then due, which the caller must run.
    pub fn pass(&mut self, elapsed: Duration) -> u64 {
        let behind = elapsed.as_nanos() as i128 - self.lead;
        let due =
            (((behind - TOLERANCE).max(0) as u128) * u128::from(self.rate)).div_ceil(SECOND) as u64;
        self.lead = (self.time_after(due) - self.time()).as_nanos() as i128 - behind;
        due
    }

    /// Puts the frames on the latest tick.
    pub fn align(&mut self) {
        self.lead = 0;
    }

    /// How far the frames are from the tick before to the latest.
    pub fn blend(&self) -> f64 {
        let lead = if self.lead <= TOLERANCE { 0.0 } else { self.lead as f64 / SECOND as f64 };
        (1.0 - lead * f64::from(self.rate)).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn a_frame_lies_at_the_time_that_has_passed() {
        let (mut timestep, mut random, mut passed) =
            (Timestep::new(60), Random::new(1), Duration::ZERO);
        for _ in 0..5000 {
            let elapsed = Duration::from_secs_f32(random.unit().powi(4) * 0.2);
            passed += elapsed;
            (0..timestep.pass(elapsed)).for_each(|_| timestep.count_tick());
            let drawn = timestep.time().as_secs_f64() - (1.0 - timestep.blend()) / 60.0;
            assert!((drawn - passed.as_secs_f64()).abs() < 3e-5);
        }
    }

    #[test]
    fn frames_as_long_as_ticks_get_one_each() {
        for elapsed in [16_666_666, 16_666_667].map(Duration::from_nanos) {
            let mut timestep = Timestep::new(60);
            for _ in 0..6000 {
                assert_eq!((timestep.pass(elapsed), timestep.blend()), (1, 1.0));
                timestep.count_tick();
            }
            assert_eq!(timestep.time(), Duration::from_secs(100));
        }
    }
}
