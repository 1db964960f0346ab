//! The brush, whose work is saved with the world.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;

pub(crate) const NOISE_SIZES: RangeInclusive<f64> = 0.01..=1e6;

/// What a [`Dab`] does, and what its strength means.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Brush {
    /// Grows the named species, or all of them, by 0 to 1. A strength from 0 to −1 erases.
    Plants(Option<String>),
    /// Paints the named ground layer, at an opacity of 0 to 1.
    Layer(String),
    /// Raises the ground by so many metres at the centre. A negative strength lowers it.
    Raise,
    /// Takes the ground 0 to 1 of the way to its surroundings' height.
    Smooth,
    /// Takes the ground 0 to 1 of the way to this height.
    Flatten(f64),
    /// Stamps `builtin:NAME`, or an image by its path from the world file. Strength plays no part.
    Decal(String),
    /// Cuts the ground away. A negative strength mends it.
    Hole,
    /// Takes the ground 0 to 1 of the way to an even slope, which runs from this height at the centre
    /// to this point. The radius is half its width.
    Ramp(f64, DVec3),
    /// Adds bumps of up to this size, and of about so many metres' height.
    Noise(f64),
    /// Lets water cut gullies and loose ground slump, by 0 to 1 of a step.
    Erode,
}

impl Brush {
    pub(crate) fn strengths(&self) -> RangeInclusive<f64> {
        match self {
            Self::Plants(_) | Self::Hole => -1.0..=1.0,
            Self::Raise | Self::Noise(_) => -10_000.0..=10_000.0,
            _ => 0.0..=1.0,
        }
    }
}

/// One touch of a brush, for [`World::dab`](crate::World::dab).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Dab {
    pub(crate) brush: Brush,
    pub(crate) centre: DVec2,
    pub(crate) radius: f64,
    pub(crate) strength: f64,
    pub(crate) rotation: f64,
}

impl Dab {
    /// With a strength of 1.
    pub fn new(brush: Brush, centre: DVec2, radius: f64) -> Self {
        Self { brush, centre, radius, strength: 1.0, rotation: 0.0 }
    }

    /// Sets how much it does. Each [`Brush`] gives the unit.
    pub fn strength(self, strength: f64) -> Self {
        Self { strength, ..self }
    }

    /// Turns a decal clockwise as seen from above.
    pub fn rotation(self, degrees: f64) -> Self {
        Self { rotation: degrees, ..self }
    }

    pub(crate) fn area(&self) -> Area {
        let end = if let Brush::Ramp(_, to) = self.brush { to.xz() } else { self.centre };
        Area::between(self.centre, end).grown(self.radius)
    }

    pub(crate) fn changes_ground(&self) -> bool {
        !matches!(self.brush, Brush::Plants(_) | Brush::Decal(_))
    }
}

/// What a list of dabs has lost and gained since its file was read.
pub(crate) struct DabChanges<'a> {
    pub undone: &'a [Dab],
    pub added: &'a [Dab],
}

impl<'a> DabChanges<'a> {
    pub fn between(filed: &'a [Dab], now: &'a [Dab]) -> Self {
        let shared = filed.iter().zip(now).take_while(|(a, b)| a == b).count();
        Self { undone: &filed[shared..], added: &now[shared..] }
    }
}

/// For each of `dabs`, whether it stays when each of `removed` takes away its last equal.
pub(crate) fn survivors<'a>(dabs: &[Dab], removed: impl IntoIterator<Item = &'a Dab>) -> Vec<bool> {
    let mut stays = vec![true; dabs.len()];
    for dab in removed {
        let last = (0..dabs.len()).rfind(|index| stays[*index] && dabs[*index] == *dab);
        last.into_iter().for_each(|index| stays[index] = false);
    }
    stays
}

pub(crate) fn without<'a>(dabs: &[Dab], removed: impl IntoIterator<Item = &'a Dab>) -> Vec<Dab> {
    let stays = survivors(dabs, removed);
    dabs.iter().zip(stays).filter(|(_, stays)| *stays).map(|(dab, _)| dab.clone()).collect()
}
