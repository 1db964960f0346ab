//! The time that a client shows: behind the server by half a round trip, and by a margin in which a lost
//! break can come again. It gets there by time dilation, so that nothing jumps.

/// In ticks. A break's last copy is sent two ticks after its first.
const MARGIN: f64 = 2.5;
/// The margin grows by so many times the mean jitter, to at most so many ticks.
const JITTER_FACTOR: f64 = 3.0;
const LONGEST_MARGIN: f64 = 15.0;
/// A clock that is so many ticks late jumps, and none runs further than so many past the latest news.
const JUMP: f64 = 30.0;
const LONGEST_GUESS: f64 = 15.0;
/// The gains of a PI controller, for each tick of error. The second follows a server that is overloaded.
const PROPORTIONAL: f64 = 0.03;
const INTEGRAL: f64 = 0.000_2;

pub struct ShownClock {
    /// In the server's ticks.
    pub time: f64,
    latest: u32,
    /// Ticks by which it is later than it should be, smoothed, and how much that scatters.
    error: Option<f64>,
    jitter: f64,
    server_rate: f64,
}

impl ShownClock {
    pub fn new(tick: u32) -> Self {
        Self {
            time: f64::from(tick) - MARGIN,
            latest: tick,
            error: None,
            jitter: 0.0,
            server_rate: 1.0,
        }
    }

    pub fn dilation(&self) -> f64 {
        (self.server_rate + PROPORTIONAL * self.error.unwrap_or(0.0)).clamp(0.05, 2.0)
    }

    /// How many ticks it is behind the latest news.
    pub fn lead(&self) -> f64 {
        f64::from(self.latest) - self.time
    }

    /// Lets `ticks` of the client's own time pass, by the end of which news of the tick `heard` has come.
    /// Returns whether it jumped.
    pub fn advance(&mut self, ticks: f64, heard: Option<u32>) -> bool {
        self.latest = heard.unwrap_or(0).max(self.latest);
        // A long frame is corrected for no more than would be safe in a short one.
        let dilated =
            self.server_rate * ticks + (self.dilation() - self.server_rate) * ticks.min(20.0);
        self.time =
            (self.time + dilated).min(f64::from(self.latest) + LONGEST_GUESS).max(self.time);
        if heard.is_none() {
            return false;
        }
        let error = self.lead() - (MARGIN + JITTER_FACTOR * self.jitter).min(LONGEST_MARGIN);
        let Some(mean) = self.error.as_mut().filter(|_| error < JUMP) else {
            (self.time, self.error) = (self.time + error.max(0.0), Some(error.min(0.0)));
            return error > 0.0;
        };
        let share = (ticks / 10.0).clamp(0.2, 1.0);
        self.jitter += ((error - *mean).abs() - self.jitter) / 32.0;
        *mean += (error - *mean) * share;
        self.server_rate =
            (self.server_rate + INTEGRAL * *mean * ticks.clamp(2.0, 20.0)).clamp(0.1, 1.05);
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lead after a minute, with news in every other tick of a server that runs at `rate`.
    fn settled_lead(rate: f64, frame: f64) -> f64 {
        let (mut clock, mut now, mut told, mut leads) =
            (ShownClock::new(100), 0.0, 100, Vec::new());
        while now < 3600.0 {
            now += frame;
            let newest = 100 + (now * rate) as u32 / 2 * 2;
            let (before, heard) = (
                clock.time,
                Some(newest).filter(|_| std::mem::replace(&mut told, newest) != newest),
            );
            clock.advance(frame, heard);
            assert!(clock.time >= before);
            leads.extend(heard.filter(|_| now > 1800.0).map(|_| clock.lead()));
        }
        leads.iter().sum::<f64>() / leads.len() as f64
    }

    #[test]
    fn it_keeps_its_margin_at_any_frame_rate_and_behind_a_slow_server() {
        for (rate, frame) in [(1.0, 1.0), (1.0, 0.41), (1.0, 31.3), (1.01, 1.0), (0.4, 1.0)] {
            let lead = settled_lead(rate, frame);
            // After a long frame the newest news is of any age up to two ticks, which counts as jitter.
            let most = if frame > 2.0 { MARGIN + JITTER_FACTOR * 1.5 } else { 5.0 };
            assert!((2.0..most).contains(&lead), "{lead} at {rate} and {frame}");
        }
    }
}
