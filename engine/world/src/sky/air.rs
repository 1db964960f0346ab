//! Sunlight after its path through clear air. `shaders/atmosphere/air.wgsl` describes the same air.

use glam::DVec3;

use super::Sun;

const SOLAR_ILLUMINANCE_LUX: f64 = 128_000.0;
const GROUND_RADIUS: f64 = 6_360e3;
const TOP_RADIUS: f64 = 6_460e3;
const SUN_RADIUS_DEGREES: f64 = 0.267;

/// Extinction per metre of red, green and blue light: Hillaire 2020, with a summer day's haze
/// and with ozone's red taken at a display's wavelength.
fn extinction(altitude: f64) -> DVec3 {
    let rayleigh = DVec3::new(5.802, 13.558, 33.1) * (-altitude / 8000.0).exp();
    let mie = 62.0 * (-altitude / 1200.0).exp();
    let ozone = DVec3::new(1.7, 1.881, 0.085) * (1.0 - (altitude - 25e3).abs() / 15e3).max(0.0);
    (rayleigh + mie + ozone) * 1e-6
}

/// Direct illuminance in red, green and blue at `altitude` metres.
pub(super) fn sunlight_lux(sun: &Sun, altitude: f64) -> DVec3 {
    const STEPS: u32 = 64;
    let radius = GROUND_RADIUS + altitude.clamp(-500.0, TOP_RADIUS - GROUND_RADIUS - 1.0);
    let horizon = -(GROUND_RADIUS / radius).min(1.0).acos().to_degrees();
    let risen = ((sun.elevation - horizon) / (2.0 * SUN_RADIUS_DEGREES) + 0.5).clamp(0.0, 1.0);
    let rise = radius * sun.elevation.max(horizon).to_radians().sin();
    let length = (rise * rise + TOP_RADIUS * TOP_RADIUS - radius * radius).sqrt() - rise;
    let depth: DVec3 = (0..STEPS)
        .map(|step| {
            // Steps grow along the path, because the air thins.
            let share = (f64::from(step) + 0.5) / f64::from(STEPS);
            let along = length * share * share;
            let altitude = (radius * radius + along * (along + 2.0 * rise)).sqrt() - GROUND_RADIUS;
            extinction(altitude) * 2.0 * share * length / f64::from(STEPS)
        })
        .sum();
    (-depth).exp() * SOLAR_ILLUMINANCE_LUX * risen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn direct_sunlight_is_near_the_ies_averages() {
        for (elevation, expected) in [(10.0, 38e3), (30.0, 84e3), (60.0, 100e3)] {
            let lux = Sun { elevation, azimuth: 0.0 }.illuminance(0.0);
            assert!((lux / expected - 1.0).abs() < 0.25, "{lux} lux at {elevation}°");
        }
        assert_eq!(Sun { elevation: -2.0, azimuth: 0.0 }.illuminance(0.0), 0.0);
    }
}
