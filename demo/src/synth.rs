//! The sounds of rain, wind and thunder, made by filtering noise.

use std::f32::consts::TAU;

/// Thunder lasts no longer than this many seconds.
const THUNDER_SECONDS: f32 = 14.0;

/// A one-pole low-pass filter.
#[derive(Default)]
struct LowPass(f32);

impl LowPass {
    /// `cutoff` is a share of the sample rate.
    fn pass(&mut self, input: f32, cutoff: f32) -> f32 {
        self.0 += (input - self.0) * (TAU * cutoff).min(1.0);
        self.0
    }
}

#[derive(Default)]
struct Peal {
    /// In seconds.
    age: f32,
    kilometres: f32,
    cracks: bool,
    filters: [LowPass; 3],
}

#[derive(Default)]
pub struct Synth {
    /// In mm/h.
    pub rainfall: f32,
    /// In m/s.
    pub wind: f32,
    peals: Vec<Peal>,
    random: u32,
    filters: [LowPass; 5],
    /// The loudness of the latest near drop.
    patter: f32,
}

impl Synth {
    pub fn thunder(&mut self, metres: f64, cracks: bool) {
        self.peals.push(Peal { kilometres: metres as f32 / 1000.0, cracks, ..Peal::default() });
    }

    /// From -1 to 1.
    fn noise(&mut self) -> f32 {
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.random.cast_signed() as f32 / i32::MAX as f32
    }

    /// The next sample, from -1 to 1, at `rate` a second.
    pub fn next(&mut self, rate: f32) -> f32 {
        let [white, chance, slow] = [(); 3].map(|()| self.noise());
        let [level, high, low, gusts, howl] = &mut self.filters;
        let rain = level.pass((self.rainfall / 25.0).sqrt().min(1.5), 0.5 / rate);
        let drops_per_second = 120.0 * rain;
        self.patter = if chance.abs() < drops_per_second / rate {
            slow.abs()
        } else {
            self.patter * (1.0 - 400.0 / rate)
        };
        let hiss = high.pass(white, 5000.0 / rate) - low.pass(white, 600.0 / rate);
        let gust = 1.0 + 80.0 * gusts.pass(slow, 0.3 / rate);
        let mut sum = hiss * (0.12 * rain + 0.3 * self.patter)
            + howl.pass(chance, 150.0 / rate) * gust * self.wind / 30.0;

        for Peal { age, kilometres, cracks, filters: [first, second, roll] } in &mut self.peals {
            *age += 1.0 / rate;
            // Air takes the treble out, and the channel's far parts are heard later and duller.
            let crack = if *cracks { (-*age * 5.0).exp() } else { 0.0 };
            let cutoff =
                (4000.0 * crack + 60.0 + 260.0 * (-*age / 2.0).exp()) / (1.0 + 0.2 * *kilometres);
            let sound = second.pass(first.pass(white, cutoff / rate), cutoff / rate)
                * (rate / cutoff).sqrt();
            let swell = (1.0 - (-*age * 3.0).exp()) * (1.0 - *age / THUNDER_SECONDS).powi(4);
            let rolling = 0.4 + 70.0 * roll.pass(slow, 2.0 / rate).abs();
            sum += sound * (crack + 0.45 * swell * rolling) / (1.0 + 0.35 * *kilometres);
        }
        self.peals.retain(|peal| peal.age < THUNDER_SECONDS);
        sum.tanh()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The RMS of the next seconds, and of their differences, which grows with the treble.
    fn listen(synth: &mut Synth, seconds: f32) -> [f32; 2] {
        let samples: Vec<_> =
            (0..(44_100.0 * seconds) as u32).map(|_| synth.next(44_100.0)).collect();
        assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
        let rms = |of: fn(&[f32]) -> f32| {
            (samples.windows(2).map(|pair| of(pair).powi(2)).sum::<f32>() / samples.len() as f32)
                .sqrt()
        };
        [rms(|pair| pair[0]), rms(|pair| pair[1] - pair[0])]
    }

    #[test]
    fn rain_is_as_loud_as_it_is_heavy() {
        let loudness = |rainfall| listen(&mut Synth { rainfall, ..Synth::default() }, 3.0)[0];
        assert_eq!(loudness(0.0), 0.0);
        assert!(loudness(25.0) > 2.0 * loudness(1.0) && loudness(1.0) > 0.003);
    }

    #[test]
    fn a_crack_is_sharper_than_a_rumble_and_both_die_away() {
        let [crack, rumble] = [(800.0, true), (5000.0, false)].map(|(metres, cracks)| {
            let mut synth = Synth::default();
            synth.thunder(metres, cracks);
            let start = listen(&mut synth, 1.0);
            listen(&mut synth, THUNDER_SECONDS);
            assert_eq!(listen(&mut synth, 0.1)[0], 0.0);
            start
        });
        assert!(rumble[0] > 0.02 && crack[0] > rumble[0], "{crack:?} {rumble:?}");
        assert!(crack[1] / crack[0] > 3.0 * rumble[1] / rumble[0]);
    }
}
