//! Every property of the weather at one moment, and the table that names them.

use std::mem::offset_of;

use glam::{Vec2, Vec3};

/// Only ever add at the end: saved states hold these in order. Altitudes count from the terrain's
/// lowest ground. `docs/weather.md` gives each its meaning.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Conditions {
    pub sunlight: Vec3,
    pub skylight: Vec3,
    pub exposure: f32,
    pub fog_density: f32,
    pub fog_height: f32,
    pub fog_colour: Vec3,
    pub stratus: CloudLayer,
    pub cumulus: CloudLayer,
    pub cirrus_cover: f32,
    pub cirrus_altitude: f32,
    pub cloud_erosion: f32,
    /// East and south, in m/s. A file gives a speed and a direction, which would not blend.
    pub wind: Vec2,
    pub gusts: f32,
    pub drying: f32,
    pub rainfall: f32,
    pub snowfall: f32,
    pub dust: f32,
    pub lightning: f32,
    pub wetness: f32,
    pub puddles: f32,
    pub flow: f32,
    pub snow: f32,
    pub grade: Grade,
}

/// Factors on the picture's colours, so 1 changes nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Grade {
    pub tint: Vec3,
    pub shadow_tint: Vec3,
    pub highlight_tint: Vec3,
    pub saturation: f32,
    pub contrast: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct CloudLayer {
    pub cover: f32,
    pub base: f32,
    pub depth: f32,
    pub density: f32,
}

pub(crate) const VALUES: usize = size_of::<Conditions>() / 4;
pub(crate) type Values = [f32; VALUES];

impl Conditions {
    pub(crate) fn values(self) -> Values {
        bytemuck::cast(self)
    }

    pub(crate) fn from_values(values: Values) -> Self {
        bytemuck::cast(values)
    }

    pub(crate) fn lerp(self, other: Self, share: f32) -> Self {
        let (from, to) = (self.values(), other.values());
        Self::from_values(std::array::from_fn(|at| from[at] * (1.0 - share) + to[at] * share))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PropertyKind {
    /// Follows the time of day.
    Number,
    Colour,
    /// Builds up once the weather starts, and fades as it gives way to another.
    Falling,
    /// Builds up, and then lasts until it has dried. From 1, that takes this many seconds.
    Lying(f32),
}

pub(crate) struct Property {
    pub name: &'static str,
    pub kind: PropertyKind,
    /// Of its first value.
    pub index: usize,
    pub range: [f32; 2],
    /// For a weather that neither gives nor inherits it.
    pub default: f32,
}

macro_rules! properties {
    ($($name:literal $($field:ident).+: $kind:expr, $range:expr, $default:literal;)*) => {
        pub(crate) const PROPERTIES: &[Property] = &[$(Property {
            name: $name,
            kind: $kind,
            index: offset_of!(Conditions, $($field).+) / 4,
            range: $range,
            default: $default,
        }),*];
    };
}

const SHARE: [f32; 2] = [0.0, 1.0];

properties! {
    "sunlight" sunlight: PropertyKind::Colour, [0.0, 4.0], 1.0;
    "skylight" skylight: PropertyKind::Colour, [0.0, 4.0], 1.0;
    "exposure" exposure: PropertyKind::Number, [-8.0, 8.0], 0.0;
    "fog_density" fog_density: PropertyKind::Number, [0.0, 500.0], 0.0;
    "fog_height" fog_height: PropertyKind::Number, [1.0, 10_000.0], 300.0;
    "fog_colour" fog_colour: PropertyKind::Colour, SHARE, 1.0;
    "stratus_cover" stratus.cover: PropertyKind::Number, SHARE, 0.0;
    "stratus_base" stratus.base: PropertyKind::Number, [0.0, 10_000.0], 1400.0;
    "stratus_depth" stratus.depth: PropertyKind::Number, [50.0, 10_000.0], 700.0;
    "stratus_density" stratus.density: PropertyKind::Number, [0.0, 200.0], 16.0;
    "cumulus_cover" cumulus.cover: PropertyKind::Number, SHARE, 0.0;
    "cumulus_base" cumulus.base: PropertyKind::Number, [0.0, 10_000.0], 1600.0;
    "cumulus_depth" cumulus.depth: PropertyKind::Number, [50.0, 10_000.0], 1700.0;
    "cumulus_density" cumulus.density: PropertyKind::Number, [0.0, 200.0], 40.0;
    "cirrus_cover" cirrus_cover: PropertyKind::Number, SHARE, 0.0;
    "cirrus_altitude" cirrus_altitude: PropertyKind::Number, [3000.0, 20_000.0], 8500.0;
    "cloud_erosion" cloud_erosion: PropertyKind::Number, SHARE, 0.5;
    "wind_speed" wind.x: PropertyKind::Number, [0.0, 60.0], 2.0;
    "wind_direction" wind.y: PropertyKind::Number, [-720.0, 720.0], 250.0;
    "gusts" gusts: PropertyKind::Number, SHARE, 0.3;
    "drying" drying: PropertyKind::Number, [0.0, 100.0], 1.0;
    "rainfall" rainfall: PropertyKind::Falling, [0.0, 200.0], 0.0;
    "snowfall" snowfall: PropertyKind::Falling, [0.0, 20.0], 0.0;
    "dust" dust: PropertyKind::Falling, SHARE, 0.0;
    "lightning" lightning: PropertyKind::Falling, [0.0, 60.0], 0.0;
    "wetness" wetness: PropertyKind::Lying(600.0), SHARE, 0.0;
    "puddles" puddles: PropertyKind::Lying(300.0), SHARE, 0.0;
    "flow" flow: PropertyKind::Lying(30.0), SHARE, 0.0;
    "snow" snow: PropertyKind::Lying(900.0), SHARE, 0.0;
    "tint" grade.tint: PropertyKind::Colour, [0.0, 2.0], 1.0;
    "shadow_tint" grade.shadow_tint: PropertyKind::Colour, [0.0, 2.0], 1.0;
    "highlight_tint" grade.highlight_tint: PropertyKind::Colour, [0.0, 2.0], 1.0;
    "saturation" grade.saturation: PropertyKind::Number, [0.0, 2.0], 1.0;
    "contrast" grade.contrast: PropertyKind::Number, [0.5, 2.0], 1.0;
}

impl Property {
    pub fn builds_up(&self) -> bool {
        matches!(self.kind, PropertyKind::Falling | PropertyKind::Lying(_))
    }

    /// The places of its values among all of them.
    pub fn places(&self) -> std::ops::Range<usize> {
        self.index..self.index + if self.kind == PropertyKind::Colour { 3 } else { 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_belongs_to_one_property() {
        assert!(PROPERTIES.iter().flat_map(Property::places).eq(0..VALUES));
    }
}
