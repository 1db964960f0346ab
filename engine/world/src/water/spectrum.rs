//! The JONSWAP spectrum (Hasselmann et al. 1973), which is Pierson and Moskowitz's (1964) with a
//! sharper peak where the wind has had too little room. It is kept as its integral over the wave
//! number, so that the energy of a band takes no sum.

use std::f64::consts::TAU;

pub(super) const GRAVITY: f64 = 9.81;
/// The metres of open sea that the wind has crossed.
const SEA_FETCH: f64 = 1e5;
/// The bounds of the peak's wavelength, in metres.
const PEAK_LENGTHS: [f64; 2] = [1e-4, 300.0];

#[derive(Clone, Copy)]
pub(super) struct Spectrum {
    /// The wavelength that has the most energy, in metres.
    pub peak_length: f64,
    /// Phillips's constant, which sets the steepness.
    alpha: f64,
    /// What the sharper peak adds, as a share of the rest.
    enhancement: f64,
}

impl Spectrum {
    /// `fetch` is a factor on the length of the open sea's waves.
    pub fn new(wind_speed: f64, fetch: f64) -> Self {
        let developed = 0.83 * wind_speed * wind_speed + 0.3;
        let frequency = 22.0 * (GRAVITY * GRAVITY / (wind_speed.max(1.0) * SEA_FETCH)).cbrt();
        let length = developed.min(TAU * GRAVITY / (frequency * frequency));
        let youth = developed / length;
        Self {
            peak_length: (length * fetch).clamp(PEAK_LENGTHS[0], PEAK_LENGTHS[1]),
            alpha: 0.0081 * youth.cbrt(),
            // At most that of γ = 3.3.
            enhancement: 0.525 * (youth - 1.0).min(1.0),
        }
    }

    /// The same, with its peak moved to `length` if it was shorter.
    pub fn no_shorter_than(self, length: f64) -> Self {
        Self { peak_length: self.peak_length.max(length), ..self }
    }

    /// The variance of the height, in m², that is owed to waves of more than `length` metres.
    pub fn variance_over(&self, length: f64) -> f64 {
        let ratio = length / self.peak_length;
        // A logistic curve in the frequency stands in for the integral of the sharper peak.
        let peak = 1.0 / (1.0 + ((1.01 - ratio.sqrt().recip()) / 0.04).exp());
        let scale = self.alpha / 5.0 * (self.peak_length / TAU).powi(2);
        scale * ((-1.25 * ratio * ratio).exp() + self.enhancement * peak)
    }
}
