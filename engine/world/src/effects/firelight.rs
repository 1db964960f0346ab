//! The flickering light of an emitter, as a sum of sines about the rate at which a fire puffs.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::trail::Emission;
use crate::lights::PunctualLight;

/// Linear. It is paler than the flames, as the eye adapts to it.
const COLOUR: Vec3 = Vec3::new(1.0, 0.42, 0.13);

/// It swells as the first particles leave, and dies with the last.
pub(crate) fn firelight(plume: &[Emission], time: f64) -> Option<PunctualLight> {
    let latest = plume.iter().rfind(|emission| emission.times[0] <= time)?;
    let style = Some(latest.style).filter(|style| style.light > 0.0)?;
    let share = |emission: &Emission| {
        let [oldest, youngest] = emission.times.map(|born| (time - born) / style.lifetime);
        match emission.times[0] == emission.times[1] {
            true => (1.0 - oldest).clamp(0.0, 1.0).powi(2),
            false => oldest.clamp(0.0, 1.0) - youngest.clamp(0.0, 1.0),
        }
    };
    let strength = Some(plume.iter().map(share).sum::<f64>()).filter(|strength| *strength > 0.0)?;

    let flicker = |channel: u32| {
        let phase = f64::from(latest.seed.rotate_left(8 * channel) % 1024);
        let waves = [(0.61, 0.4), (1.73, 0.3), (3.87, 0.2), (7.9, 0.1)];
        let wave = |(pace, weight): (f64, f64)| {
            weight * (pace * (TAU * time / style.lifetime + phase)).sin()
        };
        waves.into_iter().map(wave).sum::<f64>()
    };
    let ([start, end], [from, to]) = (latest.times, latest.positions);
    let along = if time < end { (time - start) / (end - start) } else { 1.0 };
    let sway = DVec3::new(flicker(1), flicker(0), flicker(2)) * 0.15;
    Some(PunctualLight {
        position: from.lerp(to, along) + (DVec3::Y * 1.2 + sway) * style.size,
        candelas: style.light * strength * (1.0 + 0.45 * flicker(0)),
        colour: style.colour.unwrap_or(COLOUR),
        // There it gives 0.25 lux, as the full moon does.
        range: (2.0 * style.light.sqrt()).clamp(1.0, 300.0),
        cone: None,
        casts_shadows: true,
    })
}
