//! Rocks, alone and in heaps, and dead wood.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::{Random, smoothstep};
use rainshadow_core::progress::Progress;

use super::kit::{Surface, any_direction, assemble, level, vertex};
use crate::model::Model;

const MOSS: Vec3 = vec3(0.5, 0.75, 0.25);

impl Surface {
    /// A ball from which planes have broken pieces. A higher `sharpness` leaves their edges less worn.
    pub(super) fn stone(
        &mut self,
        random: &mut Random,
        centre: Vec3,
        size: Vec3,
        rows: usize,
        sharpness: i32,
    ) {
        let columns = 2 * rows - 1;
        let breaks =
            Vec::from_iter((0..22).map(|_| any_direction(random) / random.between(0.5, 0.8)));
        let corner = |index: usize| {
            let uv = Vec2::new(
                (index % columns) as f32 / (columns - 1) as f32,
                (index / columns) as f32 / (rows - 1) as f32,
            );
            let ray = level(-TAU * uv.x.fract()) * (PI * uv.y).sin().max(0.0)
                - Vec3::Y * (PI * uv.y).cos();
            // A high power picks the nearest plane.
            let weights =
                || breaks.iter().map(|plane| (plane.dot(ray).max(0.0).powi(sharpness), *plane));
            let reach = weights()
                .map(|(weight, _)| weight)
                .sum::<f32>()
                .powf(-1.0 / sharpness as f32)
                .min(1.0);
            let normal =
                weights().map(|(weight, plane)| weight * plane).sum::<Vec3>().normalize_or(ray);
            let uvs = uv * Vec2::new(3.0, 1.5) * (size.max_element() / 1.5).ceil();
            vertex(
                ray * reach * size + centre,
                (normal / size).normalize(),
                uvs,
                Vec3::splat(0.55 + 0.45 * uv.y),
            )
        };
        self.sheet(columns, (0..columns * rows).map(corner));
    }
}

pub(super) fn rock(progress: &Progress) -> Result<Model> {
    let mut stone = Surface::of("stone", progress)?;
    stone.stone(&mut Random::new(4), Vec3::Y * 0.12, vec3(1.15, 0.75, 0.9), 13, 14);
    assemble([stone])
}

/// Tilted beds of rock that break through a slope.
pub(super) fn outcrop(progress: &Progress) -> Result<Model> {
    let (mut stone, mut random) = (Surface::of("stone", progress)?, Random::new(9));
    for bed in 0..7 {
        let (rise, size) = (bed as f32 * 0.5 - 1.0, 4.4 - 0.4 * bed as f32);
        let centre = any_direction(&mut random).with_y(0.0) * 1.3 + Vec3::Y * rise;
        let size = vec3(size, random.between(0.7, 1.2), size * random.between(0.6, 0.9));
        stone.placed(Quat::from_rotation_z(0.35), Vec3::ZERO, |own| {
            own.stone(&mut random, centre, size, 9, 40)
        });
    }
    assemble([stone.tinted([0.8, 0.8, 0.78])])
}

/// A patch of broken stones, 5 m across.
pub(super) fn scree(progress: &Progress) -> Result<Model> {
    let (mut stone, mut random) = (Surface::of("stone", progress)?, Random::new(10));
    for _ in 0..26 {
        let centre = level(random.between(0.0, TAU)) * 2.4 * random.unit().sqrt();
        let size = vec3(1.2, 0.65, 0.9) * (0.16 + 0.5 * random.unit().powi(3));
        stone.stone(&mut random, centre, size, 4, 30);
    }
    assemble([stone])
}

/// A fallen trunk along X, with moss on its back and the stubs of its limbs.
pub(super) fn log(progress: &Progress) -> Result<Model> {
    let (mut wood, mut random) = (Surface::of("bark", progress)?, Random::new(11));
    let mossy = |place: Vec3| {
        Vec3::splat(0.8).lerp(MOSS, smoothstep(0.2, 0.45, place.y + 0.08 * (2.3 * place.x).sin()))
    };
    let rings = [
        (-2.75, 0.4),
        (-2.3, 0.31),
        (-1.0, 0.27),
        (0.4, 0.25),
        (1.6, 0.22),
        (2.6, 0.19),
        (2.8, 0.0),
    ];
    let path = rings.map(|(x, radius): (f32, f32)| (vec3(x, 0.17, 0.03 * x * x), radius));
    wood.tube(&path, 9, 0.0, mossy);
    wood.tube(&[(path[0].0 - Vec3::X * 0.1, 0.0), path[0]], 9, 0.0, |_| Vec3::splat(0.4));
    for (start, _) in &path[2..6] {
        let heading =
            (any_direction(&mut random).with_x(0.5) + 0.8 * Vec3::Y) * random.between(0.4, 0.9);
        wood.tube(
            &[(*start, 0.09), (*start + heading, 0.045), (*start + heading * 1.1, 0.0)],
            5,
            0.0,
            |_| Vec3::splat(0.7),
        );
    }
    assemble([wood])
}

pub(super) fn stump(progress: &Progress) -> Result<Model> {
    let (mut bark, mut heart) = (Surface::of("bark", progress)?, Surface::of("planks", progress)?);
    let rings = [(-0.4, 0.7), (0.0, 0.52), (0.2, 0.39), (0.58, 0.34)]
        .map(|(y, radius)| (Vec3::Y * y, radius));
    bark.tube(&rings, 12, 0.06, |place| MOSS.lerp(Vec3::ONE, smoothstep(0.0, 0.5, place.y)));
    heart.turned(Vec3::ZERO, &[(0.54, 0.335), (0.56, 0.0)], 12);
    assemble([bark, heart.tinted([1.8, 1.6, 1.2])])
}
