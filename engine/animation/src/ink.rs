//! The built-in tattoos, drawn from signed distances. They are white, so that a tint gives their colour.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use glam::Vec2;
use rainshadow_asset::texture::{Texture, to_byte};
use rainshadow_core::error::{Error, Result, unknown};

use crate::tattoo::Tattoo;

const SIDE: u32 = 256;

/// From a point within −1 to 1, with Y down, to its distance from the ink.
type Design = fn(Vec2) -> f32;

const DESIGNS: [(&str, Design); 4] =
    [("sun", sun), ("knot", knot), ("band", band), ("spiral", spiral)];

/// A ring round a dot, with twelve flames.
fn sun(point: Vec2) -> f32 {
    let radius = point.length();
    let turn = point.to_angle() / TAU * 12.0 + 0.12 * (14.0 * radius).sin();
    let flame = (turn - turn.round()).abs() * radius * TAU / 12.0 - 0.22 * (0.96 - radius);
    (radius - 0.18).min((radius - 0.35).abs() - 0.05).min(flame.max(0.48 - radius))
}

/// Three arcs through a circle.
fn knot(point: Vec2) -> f32 {
    let centres = [0.0, 1.0, 2.0].map(|third| Vec2::from_angle(TAU * (0.25 + third / 3.0)) * 0.42);
    let beyond = centres.map(|centre| point.distance(centre) - 0.62);
    let petals = (0..3).map(|first| beyond[first].max(beyond[(first + 1) % 3]).abs());
    petals.fold((point.length() - 0.5).abs() + 0.015, f32::min) - 0.055
}

/// Waves between two lines, which join up when it goes once round a limb.
fn band(point: Vec2) -> f32 {
    let waves = (point.y.abs() - 0.45 * (point.x * TAU * 2.0).sin().abs()).abs() * 0.3 - 0.035;
    waves.min(((point.y.abs() - 0.8).abs() - 0.1) * 0.5)
}

fn spiral(point: Vec2) -> f32 {
    const PITCH: f32 = 0.28;
    let turn = point.length() / PITCH - point.to_angle() / TAU;
    (turn - turn.round()).abs() * PITCH - 0.07 * (4.0 * (0.95 - point.length())).min(1.0)
}

impl Tattoo {
    /// The image that a world file calls `builtin:NAME`: `sun`, `knot`, `band` or `spiral`. It is white.
    pub fn built_in_image(name: &str) -> Result<Texture> {
        static DRAWN: [OnceLock<Texture>; DESIGNS.len()] = [const { OnceLock::new() }; _];
        let Some(place) = DESIGNS.iter().position(|(known, _)| *known == name) else {
            return Err(Error::argument(
                "tattoo",
                unknown("built-in tattoo", name, &DESIGNS.map(|(name, _)| name)),
            ));
        };
        let texel = |index: u32| {
            let point = (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5)
                * (2.0 / SIDE as f32)
                - 1.0;
            [255, 255, 255, to_byte(0.5 - DESIGNS[place].1(point) * SIDE as f32 / 3.0)]
        };
        Ok(DRAWN[place]
            .get_or_init(|| Texture::new([SIDE; 2], (0..SIDE * SIDE).map(texel).collect()))
            .clone())
    }
}
