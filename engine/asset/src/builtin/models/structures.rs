//! Walls, a ruin, and what stands or floats by the water.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3, vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;
use rainshadow_core::progress::Progress;

use super::kit::{Surface, assemble, vertex};
use super::props::timbers;
use crate::model::Model;

/// 6 m of dry stone, along X.
pub(super) fn wall(progress: &Progress) -> Result<Model> {
    let (mut stone, mut random) = (Surface::of("stone", progress)?, Random::new(14));
    for (course, number) in
        (0..4).flat_map(|course| (0..12).map(move |number| (course as f32, number as f32)))
    {
        let centre = vec3(
            0.5 * (number + 0.5 * (course % 2.0)) - 2.9,
            0.22 * course,
            random.between(-0.04, 0.04),
        );
        let size = vec3(random.between(0.42, 0.55), 0.24, 0.5 - 0.05 * course);
        stone.stone(&mut random, centre, size, 4, 20);
    }
    assemble([stone.tinted([0.8, 0.8, 0.72])])
}

/// What is left of a square tower, 7 m across, with a doorway on +Z.
pub(super) fn ruin(progress: &Progress) -> Result<Model> {
    const HALF: f32 = 3.5;
    const PIERS: u32 = 13;
    let (mut stone, mut random) = (Surface::of("masonry", progress)?, Random::new(15));
    for (side, pier) in (0..4).flat_map(|side| (0..PIERS).map(move |pier| (side, pier))) {
        let round = (side * PIERS + pier) as f32 / (4 * PIERS) as f32;
        let crest = 8.0 + 3.8 * (TAU * round + 2.2).cos() + 1.1 * (5.0 * TAU * round).sin();
        let top = crest + random.between(-0.45, 0.45);
        let openings: &[[f32; 2]] = match (side, pier) {
            (0, 6 | 9) => &[[-1.5, 2.2]],
            (0, 7 | 8) => &[[-1.5, 2.7]],
            // A breach.
            (3, 8) => &[[0.9, 2.4]],
            (3, 9) => &[[0.3, 3.4]],
            (3, 10) => &[[0.5, 2.9]],
            (3, 11) => &[[1.3, 2.1]],
            (_, 4 | 6) => &[[5.6, 6.9]],
            (_, 5) => &[[2.2, 3.5], [5.6, 7.3]],
            _ => &[],
        };
        let width = (2.0 * HALF - 0.9) / PIERS as f32;
        let [left, right] = [pier, pier + 1].map(|pier| pier as f32 * width - HALF);
        let edges = Vec::from_iter(
            [-1.5].into_iter().chain(openings.as_flattened().iter().copied()).chain([top]),
        );
        for [low, high] in edges
            .as_chunks::<2>()
            .0
            .iter()
            .map(|span| span.map(|y| y.min(top)))
            .filter(|span| span[1] > span[0])
        {
            let turn = Quat::from_rotation_y(side as f32 * FRAC_PI_2);
            stone.placed(turn, Vec3::ZERO, |own| {
                own.upright([left, low, HALF - 0.9], [right, high, HALF]);
                // A plinth and two string courses, of which stretches have fallen.
                for (from, to, out) in [(-1.5, 0.7, 0.22), (4.3, 4.55, 0.12), (8.2, 8.45, 0.12)] {
                    if low <= from && to < high && (from < 0.0 || random.unit() < 0.8) {
                        own.upright([left, from, HALF], [right, to, HALF + out]);
                    }
                }
                if pier < 2 {
                    own.upright([left, -1.5, HALF], [right, 2.6, HALF + 1.0]);
                    own.upright([left, 2.6, HALF], [right, (0.6 * crest).max(3.0), HALF + 0.5]);
                }
            });
        }
    }
    // Rain has streaked it.
    stone.shade(|place| {
        let streaks = (2.3 * place.x + 1.7 * place.z + 0.3 * place.y).sin() * (0.9 * place.z).cos();
        (0.6 + 0.03 * place.y + 0.2 * streaks).min(1.0)
    });
    assemble([stone.tinted([0.95, 0.97, 0.85])])
}

/// Boards across a line along X, on two stringers, with posts that reach `depth` down and stand `proud`.
fn walkway(
    [pale, dark]: [&mut Surface; 2],
    line: impl Fn(f32) -> Vec3,
    bays: u32,
    [half, depth, proud]: [f32; 3],
) {
    let (mut random, boards) = (Random::new(bays.into()), 10 * bays);
    for board in 0..boards {
        let [from, to] = [0.0, 0.92].map(|edge| line((board as f32 + edge) / boards as f32));
        let reach = half + random.between(0.05, 0.18);
        let edges = [to - from, Vec3::Y * 0.05, Vec3::Z * 2.0 * reach];
        pale.painted(Vec3::splat(random.between(0.6, 1.0)), |own| {
            own.block(from - vec3(0.0, 0.05, reach), edges)
        });
    }
    for (post, side) in (0..=bays).flat_map(|post| [(post, half), (post, -half)]) {
        let [at, next] =
            [post, post + 1].map(|post| line(post as f32 / bays as f32) + Vec3::Z * side);
        dark.turned(at, &[(-depth, 0.12), (proud, 0.09), (proud + 0.02, 0.0)], 7);
        for (rise, width) in [(-0.16, 0.22), (0.5, 0.07), (0.95, 0.1)] {
            if post < bays && rise < proud {
                dark.beam(at + Vec3::Y * rise, next + Vec3::Y * rise, width);
            }
        }
    }
}

/// A timber bridge that arches over 24 m, along X.
pub(super) fn bridge(progress: &Progress) -> Result<Model> {
    let [mut pale, mut dark] = timbers(progress)?;
    let line = |along: f32| vec3(24.0 * along - 12.0, 1.5 * (PI * along).sin(), 0.0);
    walkway([&mut pale, &mut dark], line, 8, [1.6, 5.0, 1.1]);
    for post in (1..8).map(|post| line(post as f32 / 8.0)) {
        for side in [1.6, -1.6] {
            dark.beam(post + vec3(0.0, -0.3, side), post + vec3(0.0, -2.6, -side), 0.14);
            for along in [1.2, -1.2] {
                let deck = line((post.x + along + 12.0) / 24.0);
                dark.beam(post + vec3(0.0, -1.4, side), deck + vec3(0.0, -0.2, side), 0.13);
            }
        }
    }
    assemble([pale, dark])
}

/// It runs 18 m along +X, with its deck at the origin's height.
pub(super) fn jetty(progress: &Progress) -> Result<Model> {
    let [mut pale, mut dark] = timbers(progress)?;
    walkway([&mut pale, &mut dark], |along| Vec3::X * 18.0 * along, 6, [1.0, 6.0, 0.45]);
    assemble([pale, dark])
}

/// A rowing boat, 4.4 m long, whose bow points along +Z. Its keel is at the origin.
pub(super) fn boat(progress: &Progress) -> Result<Model> {
    const COLUMNS: usize = 9;
    const RIBS: usize = 11;
    let [mut hull, mut dark] = timbers(progress)?;
    hull.material.is_double_sided = true;
    let point = |rib: usize, column: usize| {
        let (along, angle) =
            (rib as f32 / (RIBS - 1) as f32, PI * column as f32 / (COLUMNS - 1) as f32);
        let (beam, sheer) =
            ((PI * along).sin().max(0.0).powf(0.6), 0.62 + 0.9 * (along - 0.45).powi(2));
        vec3(
            0.8 * beam * angle.cos(),
            sheer - sheer * angle.sin().max(0.0).powf(0.6) * (0.6 + 0.4 * beam),
            4.4 * along - 2.2,
        )
    };
    let corner = |index: usize| {
        let place = point(index / COLUMNS, index % COLUMNS);
        let normal = ((place - Vec3::Y * 0.7) * vec3(1.0, 1.4, 0.12)).normalize();
        vertex(place, normal, Vec2::new(0.14 * (index % COLUMNS) as f32, place.z / 2.0), Vec3::ONE)
    };
    let backwards =
        (0..RIBS).flat_map(|rib| (0..COLUMNS).rev().map(move |column| rib * COLUMNS + column));
    hull.sheet(COLUMNS, backwards.map(corner));
    for (rib, column) in (1..RIBS).flat_map(|rib| [(rib, 0), (rib, COLUMNS - 1)]) {
        dark.beam(point(rib - 1, column), point(rib, column), 0.07);
    }
    // The bottom boards lie above the waterline, so no water shows inside.
    for rib in 1..RIBS - 2 {
        let edge = |rib, side: f32| (point(rib, 0) * vec3(0.9 * side, 1.0, 1.0)).with_y(0.3);
        hull.face([edge(rib + 1, -1.0), edge(rib + 1, 1.0), edge(rib, -1.0), edge(rib, 1.0)]);
    }
    for seat in [3, 5, 7].map(|rib| point(rib, 0)) {
        dark.upright([-seat.x * 0.97, 0.47, seat.z - 0.12], [seat.x * 0.97, 0.51, seat.z + 0.12]);
    }
    assemble([hull, dark])
}
