//! An emitter of particles as a host or a world file describes it: a kind, and what differs from it.

use std::ops::RangeInclusive;

use glam::DVec3;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_core::id::ThingId;

/// What an emitter's particles are. It chooses their look, and the defaults of all else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EmitterKind {
    /// The flames of a camp fire, with a flickering light.
    Fire,
    /// A chimney's plume.
    Smoke,
    /// Glowing streaks that fall, and bounce on the terrain.
    Sparks,
    /// A low cloud that takes after the ground in colour.
    Dust,
}

impl EmitterKind {
    /// As the world file has them.
    pub(crate) const NAMES: [(&str, Self); 4] = [
        ("fire", Self::Fire),
        ("smoke", Self::Smoke),
        ("sparks", Self::Sparks),
        ("dust", Self::Dust),
    ];
}

/// Names an emitter in its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EmitterId {
    pub(crate) world: u64,
    pub(crate) key: u64,
}

/// A source of particles. Whatever is not set follows from its kind and its [scale](Self::scale).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Emitter {
    pub(crate) kind: EmitterKind,
    pub(crate) position: DVec3,
    pub(crate) direction: DVec3,
    pub(crate) parent: Option<ThingId>,
    pub(crate) colour: Option<[u8; 3]>,
    pub(crate) is_prewarmed: bool,
    pub(crate) overrides: Overrides,
}

/// The numbers that have been set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Overrides {
    pub scale: Option<f64>,
    pub rate: Option<f64>,
    pub per_metre: Option<f64>,
    pub size: Option<f64>,
    pub lifetime: Option<f64>,
    pub speed: Option<f64>,
    pub spread: Option<f64>,
    pub radius: Option<f64>,
    pub rise: Option<f64>,
    pub wind: Option<f64>,
    pub opacity: Option<f64>,
    pub light: Option<f64>,
}

impl Overrides {
    /// Each with its key in the world file, and its range.
    pub fn entries(&mut self) -> [(&'static str, RangeInclusive<f64>, &mut Option<f64>); 12] {
        [
            ("scale", 0.02..=20.0, &mut self.scale),
            ("rate", 0.0..=10_000.0, &mut self.rate),
            ("per_metre", 0.0..=1000.0, &mut self.per_metre),
            ("size", 0.001..=100.0, &mut self.size),
            ("lifetime", 0.05..=60.0, &mut self.lifetime),
            ("speed", 0.0..=200.0, &mut self.speed),
            ("spread", 0.0..=360.0, &mut self.spread),
            ("radius", 0.0..=200.0, &mut self.radius),
            ("rise", -100.0..=100.0, &mut self.rise),
            ("wind", 0.0..=2.0, &mut self.wind),
            ("opacity", 0.0..=1.0, &mut self.opacity),
            ("light", 0.0..=1e9, &mut self.light),
        ]
    }
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($unit:ident);)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $unit: f64) -> Self {
            self.overrides.$name = Some($unit);
            self
        }
    )*};
}

impl Emitter {
    /// One that points up.
    pub fn new(kind: EmitterKind, position: DVec3) -> Self {
        Self {
            kind,
            position,
            direction: DVec3::Y,
            parent: None,
            colour: None,
            is_prewarmed: false,
            overrides: Overrides::default(),
        }
    }

    /// Moves it. Particles that have left it stay where they are.
    pub fn at(self, position: DVec3) -> Self {
        Self { position, ..self }
    }

    /// Attaches it to an object, in whose frame its position and direction then are. It emits nothing
    /// while that object is hidden or gone.
    pub fn parent(self, object: impl Into<ThingId>) -> Self {
        Self { parent: Some(object.into()), ..self }
    }

    /// Sets the axis of the cone in which particles leave.
    pub fn direction(self, direction: DVec3) -> Self {
        Self { direction, ..self }
    }

    /// Sets the sRGB colour of smoke or dust. For fire and sparks it replaces that of their heat.
    pub fn colour(self, colour: [u8; 3]) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Adds it as if it had always been emitting, as is done anyway while the clock is at zero.
    pub fn prewarmed(self) -> Self {
        Self { is_prewarmed: true, ..self }
    }

    setters! {
        /// Makes the whole effect larger or smaller: a fire is a torch at 0.25 and a bonfire at 3.
        scale(factor);
        /// Sets how many particles leave in a second. At 0 it pauses.
        rate(per_second);
        /// Sets how many leave for each metre that it moves. The default rate is then 0.
        per_metre(particles);
        /// Sets the width of a new particle. Smoke and dust grow from it.
        size(metres);
        /// Sets how long the longest-lived particles last.
        lifetime(seconds);
        /// Sets the speed at which the fastest particles leave.
        speed(metres_per_second);
        /// Sets the whole angle of the cone in which they leave. At 360 they go every way.
        spread(degrees);
        /// Sets the radius of the disc from which they leave, which faces its direction.
        radius(metres);
        /// Sets the upward speed that they settle to in still air. Below zero they fall.
        rise(metres_per_second);
        /// Sets the share of the wind's speed that they take on.
        wind(share);
        /// Sets the opacity of a new particle, from 0 to 1.
        opacity(opacity);
        /// Sets the intensity of its flickering light. At 0 it has none.
        light(candelas);
    }

    pub(crate) fn checked(mut self) -> Result<Self> {
        for coordinate in self.position.to_array() {
            check_range("emitter position", coordinate, COORDINATES)?;
        }
        if self.direction.try_normalize().is_none() {
            return Err(Error::argument("emitter direction", "it is zero or not finite"));
        }
        for (key, range, value) in self.overrides.entries() {
            if let Some(value) = *value {
                check_range(&format!("emitter {key}"), value, range)?;
            }
        }
        Ok(self)
    }
}
