//! Shapes for mesh decals.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_core::math::Random;

use crate::mesh::Mesh;

const NAMES: [&str; 5] = ["pebble", "cobble", "shard", "clod", "root"];

pub fn mesh(name: &str) -> Result<Mesh> {
    match name {
        "pebble" => stone(1, Vec3::new(1.0, 0.5, 0.7), 6),
        "cobble" => stone(2, Vec3::new(1.0, 0.65, 0.85), 14),
        "shard" => stone(3, Vec3::new(1.0, 0.45, 0.55), 22),
        "clod" => stone(4, Vec3::new(1.0, 0.8, 0.95), 40),
        "root" => root(),
        _ => Err(Error::argument("mesh", unknown("built-in mesh", name, &NAMES))),
    }
}

/// Joins rings of `segments` vertices. `point` is given the angle round a ring and the ring's
/// place from 0 to 1.
fn loft(segments: u32, rings: u32, point: impl Fn(f32, f32) -> Vec3) -> Result<Mesh> {
    let places = (0..=rings).flat_map(|ring| (0..segments).map(move |segment| (segment, ring)));
    let at = |(segment, ring): (u32, u32)| {
        point(segment as f32 / segments as f32 * TAU, ring as f32 / rings as f32)
    };
    let positions: Vec<_> = places.clone().map(at).collect();
    let quad = |(segment, ring): (u32, u32)| {
        let (here, next) = (ring * segments + segment, ring * segments + (segment + 1) % segments);
        [here, next, next + segments, here, next + segments, here + segments]
    };
    Mesh::new(
        &positions,
        &places.filter(|(_, ring)| *ring < rings).flat_map(quad).collect::<Vec<_>>(),
    )
}

/// The top of an ellipsoid, chipped by `cuts` planes.
fn stone(seed: u64, radii: Vec3, cuts: u32) -> Result<Mesh> {
    let mut random = Random::new(seed);
    let mut plane = |_| {
        let normal = Vec3::new(random.between(-1.0, 1.0), random.unit(), random.between(-1.0, 1.0));
        normal.normalize_or(Vec3::Y) / random.between(0.65, 0.95)
    };
    let planes: Vec<_> = (0..cuts).map(&mut plane).collect();
    loft(14, 4, |angle, down| {
        let (level, polar) = (Vec2::from_angle(angle), 0.05 + down * (PI / 2.0 - 0.05));
        let direction = Vec3::new(
            level.x * polar.sin() * down.ceil(),
            polar.cos(),
            level.y * polar.sin() * down.ceil(),
        );
        direction * radii / planes.iter().map(|plane| plane.dot(direction)).fold(1.0, f32::max)
    })
}

/// A winding, tapering tube that dips under the ground at both ends.
fn root() -> Result<Mesh> {
    loft(8, 28, |angle, along| {
        let radius = 0.045 * (1.1 - 0.7 * along) * (1.0 + 0.12 * (along * 40.0).sin());
        let centre = Vec3::new(
            along,
            0.06 * (along * PI).sin().max(0.0).sqrt() - 0.052,
            0.07 * (along * 8.0).sin() + 0.03 * (along * 19.0).cos(),
        );
        centre + Vec3::new(0.0, angle.cos(), angle.sin()) * radius
    })
}
