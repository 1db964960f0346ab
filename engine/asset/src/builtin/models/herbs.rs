//! Small plants and cacti.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;

use super::super::canvas::rgb;
use super::kit::{Surface, any_direction, assemble, level, vertex};
use crate::model::{Model, PbrMaterial};

/// An arching blade that ends in a point, which is returned.
fn blade(
    blades: &mut Surface,
    random: &mut Random,
    root: Vec3,
    [height, width, arch]: [f32; 3],
    [low, high]: [Vec3; 2],
) -> Vec3 {
    let out = (level(random.between(0.0, TAU)) + 3.0 * root).normalize();
    let lean = out * height * arch * random.between(0.2, 1.0);
    let (normal, shade) = ((Vec3::Y + 0.35 * out).normalize(), random.between(0.75, 1.0));
    let at = |along: f32| root + Vec3::Y * (height * along - 0.03) + lean * along * along;
    let corner = |(along, side): (f32, f32)| {
        vertex(
            at(along) + out.cross(Vec3::Y) * side * width / 2.0,
            normal,
            Vec2::ZERO,
            low.lerp(high, along) * shade,
        )
    };
    blades.sheet(
        2,
        [(0.0, -1.0), (0.0, 1.0), (0.6, -0.8), (0.6, 0.8), (1.0, 0.0), (1.0, 0.0)].map(corner),
    );
    at(1.0)
}

fn within(random: &mut Random, radius: f32) -> Vec3 {
    level(random.between(0.0, TAU)) * radius * random.unit().sqrt()
}

pub(super) fn grass() -> Result<Model> {
    let (mut blades, mut random) = (Surface::blades(), Random::new(1));
    for _ in 0..24 {
        let (root, height) = (within(&mut random, 0.26), random.between(0.1, 0.32));
        blade(&mut blades, &mut random, root, [height, 0.013, 0.75], [0x3c5422, 0x7c9040].map(rgb));
    }
    assemble([blades])
}

/// A clump of long grass that has gone to seed.
pub(super) fn tussock() -> Result<Model> {
    let (mut blades, mut random) = (Surface::blades(), Random::new(6));
    for _ in 0..44 {
        let (root, height) = (within(&mut random, 0.16), random.between(0.3, 0.58));
        blade(&mut blades, &mut random, root, [height, 0.012, 0.95], [0x28381a, 0x66783a].map(rgb));
    }
    for _ in 0..10 {
        let (root, height) = (within(&mut random, 0.2), random.between(0.55, 0.8));
        let straw = [0x56622e, 0xa09660].map(rgb);
        let tip = blade(&mut blades, &mut random, root, [height, 0.005, 0.4], straw);
        blade(&mut blades, &mut random, tip - Vec3::Y * 0.03, [0.13, 0.016, 0.5], [straw[1]; 2]);
    }
    assemble([blades])
}

/// A broad-leaved weed.
pub(super) fn dock() -> Result<Model> {
    let (mut leaves, mut random) = (Surface::blades(), Random::new(7));
    for index in 0..12 {
        let (out, length) = (level(index as f32 * 2.4), random.between(0.25, 0.5));
        let (rise, shade) = (0.6 + 0.07 * index as f32, random.between(0.7, 1.0));
        let outline = [(0.0, 0.01), (0.35, 0.02), (0.55, 0.1), (0.8, 0.08), (1.0, 0.0)];
        let rows = outline.into_iter().flat_map(|(along, width): (f32, f32)| {
            let rib = out * along * (1.5 - rise) + Vec3::Y * rise * along * (1.0 - 0.4 * along);
            let colour = rgb(0x485822).lerp(rgb(0x607630), along) * shade;
            [-1.0, 1.0].map(|side| {
                let across = out.cross(Vec3::Y) * side;
                let normal = (Vec3::Y + out * (along - 0.5) + 0.3 * across).normalize();
                vertex((rib + across * width) * length, normal, Vec2::ZERO, colour)
            })
        });
        leaves.sheet(2, rows);
    }
    assemble([leaves])
}

pub(super) fn flowers() -> Result<Model> {
    let (mut blades, mut random) = (Surface::blades(), Random::new(2));
    for colour in [0xe8c828, 0xf0eee4, 0xf0eee4, 0x9a78d0, 0xe8c828, 0xf0eee4] {
        let (root, height) = (within(&mut random, 0.25), random.between(0.28, 0.46));
        let heart = blade(
            &mut blades,
            &mut random,
            root,
            [height, 0.007, 0.25],
            [0x3c5422, 0x5c7834].map(rgb),
        );
        let facing = (Vec3::Y + 0.6 * any_direction(&mut random)).normalize();
        let rim = (0..=5).map(|petal| {
            (level(TAU * (petal % 5) as f32 / 5.0).reject_from(facing) * 0.017, colour)
        });
        let corners = std::iter::repeat_n((Vec3::ZERO, 0xd0a020), 6).chain(rim);
        blades.sheet(
            6,
            corners.map(|(offset, colour)| vertex(heart + offset, facing, Vec2::ZERO, rgb(colour))),
        );
    }
    assemble([blades])
}

pub(super) fn reeds() -> Result<Model> {
    let (mut blades, mut heads, mut random) =
        (Surface::blades(), Surface::blades(), Random::new(3));
    for index in 0..30 {
        let (root, is_stalk) = (within(&mut random, 0.3), index % 7 == 0);
        let shape = if is_stalk {
            [random.between(1.5, 1.9), 0.016, 0.08]
        } else {
            [random.between(0.8, 1.7), 0.028, 0.45]
        };
        let tip = blade(&mut blades, &mut random, root, shape, [0x44542a, 0x8c9450].map(rgb));
        if is_stalk {
            let head = [(-0.26, 0.004), (-0.24, 0.014), (-0.08, 0.014), (-0.06, 0.002)];
            let stalk = [(root, 0.008), (tip - Vec3::Y * 0.25, 0.005)];
            heads.tube(&stalk, 3, 0.0, |_| rgb(0x66703a));
            heads.tube(&head.map(|(down, radius)| (tip + Vec3::Y * down, radius)), 4, 0.0, |_| {
                rgb(0x4c3420)
            });
        }
    }
    assemble([blades, heads])
}

/// A saguaro.
pub(super) fn cactus() -> Result<Model> {
    let mut flesh = Surface::new(PbrMaterial { roughness: 0.65, ..PbrMaterial::default() });
    let mut column = |mut path: Vec<Vec3>, radius: f32| {
        let top = path.pop().unwrap_or_default();
        let dome = [0.0f32, 0.5, 1.0, 1.5]
            .map(|angle| (top + Vec3::Y * radius * angle.sin(), radius * angle.cos()));
        let path = Vec::from_iter(path.into_iter().map(|point| (point, radius)).chain(dome));
        flesh.tube(&path, 22, 0.17, |position| {
            rgb(0x6a6848).lerp(rgb(0x5e7c48), (position.y / 1.5).clamp(0.0, 1.0))
        });
    };
    column([-0.4, 0.8, 2.0, 3.4, 4.8].map(|y| Vec3::Y * y).into(), 0.25);
    for (angle, start, rise) in [(0.3, 1.7, 1.9), (3.1, 2.3, 1.5), (4.9, 2.9, 0.9)] {
        let elbow = [(0.0, 0.0), (0.42, 0.0), (0.66, 0.12), (0.78, 0.4), (0.8, rise)];
        column(elbow.map(|(out, up)| level(angle) * out + Vec3::Y * (start + up)).into(), 0.17);
    }
    assemble([flesh])
}

/// A stand of ripe wheat.
pub(super) fn wheat() -> Result<Model> {
    let (mut blades, mut random) = (Surface::blades(), Random::new(8));
    for _ in 0..16 {
        let (root, height) = (within(&mut random, 0.3), random.between(0.7, 0.95));
        let tip = blade(
            &mut blades,
            &mut random,
            root,
            [height, 0.022, 0.18],
            [0x7c7434, 0xb8a058].map(rgb),
        );
        blade(
            &mut blades,
            &mut random,
            tip - Vec3::Y * 0.04,
            [0.17, 0.028, 0.6],
            [rgb(0xc8ac64); 2],
        );
    }
    assemble([blades])
}
