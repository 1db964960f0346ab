//! The presets of each kind of emitter, and Froude scaling: a buoyant flow that is `s` times as
//! large is `√s` times as fast, and lasts `√s` times as long.

use glam::Vec3;
use rainshadow_asset::texture::srgb_to_linear;

use super::emitter::{Emitter, EmitterKind};

/// How particles move and look, with every default filled in. [`Emitter`] gives the units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleStyle {
    pub kind: EmitterKind,
    pub rate: f64,
    pub per_metre: f64,
    pub size: f64,
    /// The size at the end of a life in still air, as a multiple of that at its start.
    pub growth: f64,
    pub lifetime: f64,
    pub speed: f64,
    pub spread: f64,
    pub radius: f64,
    pub rise: f64,
    /// The rate, per second, at which a particle's velocity nears that of the air.
    pub drag: f64,
    pub wind: f64,
    pub opacity: f64,
    pub light: f64,
    /// Linear, if one was given.
    pub colour: Option<Vec3>,
}

const FIRE: ParticleStyle = ParticleStyle {
    kind: EmitterKind::Fire,
    rate: 60.0,
    per_metre: 0.0,
    size: 0.5,
    growth: 0.8,
    lifetime: 0.9,
    speed: 0.2,
    spread: 40.0,
    radius: 0.33,
    rise: 2.4,
    drag: 1.4,
    wind: 0.3,
    opacity: 1.0,
    light: 120.0,
    colour: None,
};
const SMOKE: ParticleStyle = ParticleStyle {
    kind: EmitterKind::Smoke,
    rate: 10.0,
    size: 0.55,
    growth: 7.0,
    lifetime: 11.0,
    speed: 1.5,
    spread: 25.0,
    radius: 0.12,
    rise: 0.9,
    drag: 0.7,
    wind: 0.65,
    opacity: 0.6,
    light: 0.0,
    ..FIRE
};
const SPARKS: ParticleStyle = ParticleStyle {
    kind: EmitterKind::Sparks,
    rate: 60.0,
    size: 0.008,
    growth: 0.6,
    lifetime: 2.2,
    speed: 7.0,
    spread: 60.0,
    radius: 0.03,
    // With this drag, they start to fall as under gravity.
    rise: -8.2,
    drag: 1.2,
    wind: 0.4,
    light: 0.0,
    ..FIRE
};
const DUST: ParticleStyle = ParticleStyle {
    kind: EmitterKind::Dust,
    rate: 14.0,
    size: 0.8,
    growth: 3.6,
    lifetime: 5.0,
    speed: 1.3,
    spread: 170.0,
    radius: 0.4,
    rise: 0.14,
    drag: 1.5,
    wind: 0.4,
    opacity: 0.45,
    ..SMOKE
};

impl ParticleStyle {
    pub(super) fn of(emitter: &Emitter) -> Self {
        let preset = match emitter.kind {
            EmitterKind::Fire => FIRE,
            EmitterKind::Smoke => SMOKE,
            EmitterKind::Sparks => SPARKS,
            EmitterKind::Dust => DUST,
        };
        let set = emitter.overrides;
        let scale = set.scale.unwrap_or(1.0);
        let pace = scale.sqrt();
        let usual_rate = if set.per_metre.is_some() { 0.0 } else { preset.rate / pace };
        Self {
            rate: set.rate.unwrap_or(usual_rate),
            per_metre: set.per_metre.unwrap_or(0.0),
            size: set.size.unwrap_or(preset.size * scale),
            lifetime: set.lifetime.unwrap_or(preset.lifetime * pace),
            speed: set.speed.unwrap_or(preset.speed * pace),
            spread: set.spread.unwrap_or(preset.spread),
            radius: set.radius.unwrap_or(preset.radius * scale),
            rise: set.rise.unwrap_or(preset.rise * pace),
            drag: preset.drag / pace,
            wind: set.wind.unwrap_or(preset.wind),
            opacity: set.opacity.unwrap_or(preset.opacity),
            light: set.light.unwrap_or(preset.light * scale * scale),
            colour: emitter.colour.map(|colour| colour.map(srgb_to_linear).into()),
            ..preset
        }
    }
}
