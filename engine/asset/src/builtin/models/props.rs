//! What stands in a yard or at a market.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3, vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;
use rainshadow_core::progress::Progress;

use super::super::canvas::rgb;
use super::kit::{Surface, any_direction, assemble, level};
use crate::model::{Model, PbrMaterial};

/// Pale boards, and dark wood that also stands for iron.
pub(super) fn timbers(progress: &Progress) -> Result<[Surface; 2]> {
    let planks = Surface::of("planks", progress)?;
    Ok([[1.5, 1.35, 1.1], [0.5, 0.45, 0.4]].map(|tint| planks.alike().tinted(tint)))
}

pub(super) fn barrel_at([staves, hoops]: [&mut Surface; 2], foot: Vec3) {
    staves.turned(foot, &[(-0.1, 0.26), (0.2, 0.32), (0.45, 0.34), (0.7, 0.32), (0.9, 0.27)], 10);
    staves.turned(foot, &[(0.86, 0.275), (0.87, 0.0)], 10);
    for (y, radius) in [(0.2, 0.335), (0.65, 0.335)] {
        hoops.turned(foot, &[(y, radius), (y + 0.06, radius)], 10);
    }
}

/// With a bench on either side.
pub(super) fn table_at(wood: &mut Surface, foot: Vec3) {
    wood.placed(Quat::IDENTITY, foot, |wood| {
        for (z, height, half) in [(0.0, 0.76, 0.38), (0.72, 0.45, 0.14), (-0.72, 0.45, 0.14)] {
            wood.upright([-0.95, height - 0.06, z - half], [0.95, height, z + half]);
            // The legs splay past the top, so that they show from above too.
            for [x, side] in [[-0.72, -1.0], [-0.72, 1.0], [0.72, -1.0], [0.72, 1.0]] {
                let top = vec3(x, height - 0.04, z + side * (half - 0.07));
                wood.beam(vec3(1.15 * x, -0.1, z + side * (half + 0.1)), top, 0.06);
            }
        }
    });
}

pub(super) fn barrels(progress: &Progress) -> Result<Model> {
    let [mut pale, mut dark] = timbers(progress)?;
    for foot in [Vec3::ZERO, vec3(0.72, 0.0, 0.15)] {
        barrel_at([&mut pale, &mut dark], foot);
    }
    for (turn, foot, side) in
        [(0.3, vec3(-0.8, -0.05, 0.1), 0.36), (0.9, vec3(-0.78, 0.67, 0.08), 0.24)]
    {
        let turn = Quat::from_rotation_y(turn);
        pale.placed(turn, foot, |own| own.upright([-side, 0.0, -side], [side, 2.0 * side, side]));
        for corner in (0..4).map(|corner| level((corner as f32 + 0.5) * FRAC_PI_2) * side * 1.38) {
            dark.placed(turn, foot, |own| {
                own.beam(corner, corner + Vec3::Y * (2.0 * side + 0.01), 0.06)
            });
        }
    }
    assemble([pale, dark])
}

/// Sacks, and two baskets of apples.
pub(super) fn sacks(progress: &Progress) -> Result<Model> {
    let (mut cloth, mut wicker) =
        (Surface::of("plaster", progress)?, Surface::of("thatch", progress)?);
    let (mut apples, mut random) = (Surface::new(PbrMaterial::default()), Random::new(16));
    let sack = [(-0.05, 0.2), (0.12, 0.28), (0.42, 0.25), (0.6, 0.06), (0.7, 0.11), (0.701, 0.0)];
    for (x, z, lean) in [(0.0, 0.0, 0.1), (0.5, -0.1, -0.15), (0.25, 0.42, 0.3), (-0.2, 0.3, 1.35)]
    {
        let foot = vec3(x, 0.16 * lean, z);
        cloth.painted(rgb(0xb8a078) * random.between(0.6, 1.0), |own| {
            own.placed(Quat::from_rotation_z(lean), foot, |own| own.turned(Vec3::ZERO, &sack, 9))
        });
    }
    for foot in [vec3(1.05, 0.0, 0.35), vec3(0.75, 0.0, 0.85)] {
        wicker.turned(foot, &[(-0.05, 0.18), (0.3, 0.27), (0.31, 0.24), (0.26, 0.0)], 9);
        for _ in 0..16 {
            let place = foot + any_direction(&mut random) * vec3(0.19, 0.03, 0.19) + Vec3::Y * 0.29;
            apples.painted(rgb(0xa03018).lerp(rgb(0xa89830), random.unit()), |own| {
                own.turned(place, &[(0.0, 0.03), (0.04, 0.05), (0.08, 0.03), (0.085, 0.0)], 5)
            });
        }
    }
    assemble([cloth, wicker, apples])
}

/// Pennants on a cord that sags along 20 m of X, from the origin's height at either end.
pub(super) fn bunting() -> Result<Model> {
    const PENNANTS: usize = 36;
    let (mut cloth, mut random) = (Surface::blades(), Random::new(17));
    let cord = |step: f32| {
        let along = 2.0 * step / PENNANTS as f32 - 1.0;
        vec3(10.0 * along, 1.1 * (along * along - 1.0), 0.0)
    };
    for number in 0..PENNANTS {
        let [from, to, next] = [0.0, 0.62, 1.0].map(|share| cord(number as f32 + share));
        let tip = from.midpoint(to) + vec3(0.0, -0.45, random.between(-0.15, 0.15));
        cloth.painted(Vec3::splat(0.08), |own| own.beam(from, next, 0.015));
        let colour = rgb([0xa03020, 0xd8c8a0, 0x305888, 0xd0a030][number % 4]);
        cloth.painted(colour, |own| own.face([from, to, tip, tip]));
    }
    assemble([cloth])
}

/// It rests on its shafts, which point along +Z, with a load of hay.
pub(super) fn cart(progress: &Progress) -> Result<Model> {
    const WHEEL: f32 = 0.62;
    let ([mut pale, mut dark], mut hay) = (timbers(progress)?, Surface::of("thatch", progress)?);
    let (tilt, axle) = (Quat::from_rotation_x(0.22), Vec3::Y * WHEEL);
    pale.placed(tilt, axle, |own| {
        own.upright([-0.65, 0.1, -1.2], [0.65, 0.16, 1.2]);
        for x in [-0.68, 0.68] {
            own.beam(vec3(0.75 * x, 0.06, -1.2), vec3(0.6 * x, 0.04, 2.9), 0.08);
            [0.35, 0.62]
                .into_iter()
                .for_each(|y| own.upright([x - 0.02, y - 0.07, -1.25], [x + 0.02, y + 0.07, 1.25]));
            [-1.1, -0.4, 0.4, 1.1]
                .into_iter()
                .for_each(|z| own.beam(vec3(x, 0.1, z), vec3(1.06 * x, 0.85, z), 0.06));
        }
    });
    hay.placed(tilt, axle, |own| {
        own.stone(&mut Random::new(3), Vec3::Y * 0.6, vec3(1.05, 0.85, 1.8), 8, 6)
    });
    dark.beam(axle - Vec3::X * 0.95, axle + Vec3::X * 0.95, 0.12);
    for hub in [axle - Vec3::X * 0.84, axle + Vec3::X * 0.84] {
        let rim = |step: u32| {
            hub + Quat::from_rotation_x(step as f32 * TAU / 14.0) * Vec3::Y * (WHEEL - 0.03)
        };
        for step in 0..14 {
            dark.beam(rim(step), rim(step + 1), 0.08);
            pale.beam(hub, rim(step), 0.035);
        }
    }
    assemble([pale, dark, hay.tinted([1.5, 1.4, 0.9])])
}

/// A counter of produce that faces +Z, under an awning with stripes of a colour.
pub(super) fn stall(stripe: u32, progress: &Progress) -> Result<Model> {
    const STRIPES: u32 = 11;
    let ([mut pale, mut dark], mut random) = (timbers(progress)?, Random::new(stripe.into()));
    let mut cloth = Surface::blades();
    let mut goods = Surface::new(PbrMaterial { roughness: 0.5, ..PbrMaterial::default() });
    for x in [-1.5, 1.5] {
        dark.beam(vec3(x, -0.5, 1.1), vec3(x, 2.25, 1.1), 0.08);
        dark.beam(vec3(x, -0.5, -1.1), vec3(x, 2.75, -1.1), 0.08);
        dark.beam(vec3(x, 2.12, 1.45), vec3(x, 2.72, -1.2), 0.06);
    }
    pale.upright([-1.5, 0.76, 0.25], [1.5, 0.82, 1.2]);
    pale.upright([-1.45, -0.3, 1.05], [1.45, 0.76, 1.09]);
    barrel_at([&mut pale, &mut dark], vec3(-1.05, 0.0, -0.6));
    let fall = [(1.92, 1.52), (2.17, 1.5), (2.26, 0.6), (2.46, -0.3), (2.78, -1.25)];
    for number in 0..STRIPES {
        let x = 3.3 * ((number as f32 + 0.5) / STRIPES as f32 - 0.5);
        let colour = rgb(if number % 2 == 0 { stripe } else { 0xc4b898 });
        cloth.card(&fall.map(|(y, z)| vec3(x, y, z)), Vec3::X * 1.65 / STRIPES as f32, |place| {
            (vec3(0.0, 1.0, if place.y < 2.0 { 5.0 } else { 0.3 }).normalize(), colour)
        });
    }
    let produce =
        [(0x9c2818, 0.05), (0x5c8030, 0.09), (0xb87020, 0.08), (0xa89050, 0.06), (0x582848, 0.05)];
    for tray in 0..4 {
        let (middle, (colour, size)) =
            (vec3(0.72 * tray as f32 - 1.08, 0.9, 0.75), produce[(tray + stripe as usize) % 5]);
        dark.upright(
            (middle - vec3(0.32, 0.08, 0.36)).into(),
            (middle + vec3(0.32, 0.02, 0.36)).into(),
        );
        for _ in 0..(2.2 / size) as u32 {
            let spot = vec3(random.between(-0.25, 0.25), 0.0, random.between(-0.29, 0.29));
            let foot = middle + spot.with_y(0.12 - 0.4 * spot.length());
            let outline = [(0.0, 0.5), (0.7, 1.0), (1.5, 0.75), (1.8, 0.0)]
                .map(|(y, radius)| (y * size, radius * size));
            goods.painted(rgb(colour) * random.between(0.6, 1.0), |own| {
                own.turned(foot, &outline, 5)
            });
        }
    }
    assemble([pale, dark, cloth, goods])
}

pub(super) fn well(progress: &Progress) -> Result<Model> {
    let [mut stone, mut roof] =
        [Surface::of("masonry", progress)?, Surface::of("shingles", progress)?];
    let [mut pale, mut dark] = timbers(progress)?;
    for turn in (0..10).map(|side| Quat::from_rotation_y(side as f32 * TAU / 10.0)) {
        let top = 0.85 + 0.02 * turn.y;
        stone.placed(turn, Vec3::ZERO, |own| own.upright([-0.325, -0.6, 0.72], [0.325, top, 1.0]));
    }
    dark.painted(Vec3::splat(0.05), |own| own.turned(Vec3::ZERO, &[(0.3, 0.8), (0.31, 0.0)], 10));
    for side in [1.0, -1.0] {
        dark.beam(vec3(0.86 * side, 0.5, 0.0), vec3(0.86 * side, 2.7, 0.0), 0.14);
        roof.block(
            vec3(-1.25 * side, 2.7, 0.0),
            [Vec3::X * 2.5 * side, Vec3::Y * 0.08, vec3(0.0, -0.7, 1.05 * side)],
        );
    }
    pale.tube(&[(vec3(-1.1, 1.6, 0.0), 0.08), (vec3(1.1, 1.6, 0.0), 0.08)], 7, 0.0, |_| Vec3::ONE);
    dark.beam(vec3(0.0, 1.6, 0.08), vec3(0.0, 1.1, 0.08), 0.02);
    pale.turned(vec3(0.0, 0.85, 0.08), &[(0.0, 0.11), (0.26, 0.15), (0.261, 0.0)], 8);
    assemble([stone, roof, pale, dark])
}

pub(super) fn haystack(progress: &Progress) -> Result<Model> {
    let (mut hay, [_, mut pole]) = (Surface::of("thatch", progress)?, timbers(progress)?);
    let outline = [(-0.4, 1.3), (0.5, 1.5), (1.2, 1.45), (2.0, 1.05), (2.7, 0.5), (3.0, 0.05)];
    hay.tube(&outline.map(|(y, radius)| (vec3(0.02 * y * y, y, 0.0), radius)), 14, 0.03, |_| {
        Vec3::ONE
    });
    pole.beam(vec3(0.15, 2.5, 0.0), vec3(0.25, 3.7, 0.0), 0.07);
    assemble([hay.tinted([1.5, 1.4, 0.9]), pole])
}

/// Logs that lie along Z.
pub(super) fn woodpile(progress: &Progress) -> Result<Model> {
    let (mut bark, mut ends) = (Surface::of("bark", progress)?, Surface::of("plaster", progress)?);
    let mut random = Random::new(12);
    for (row, log) in (0..5).flat_map(|row| (0..10 - row).map(move |log| (row as f32, log as f32)))
    {
        let foot =
            vec3(0.23 * (log + 0.5 * row) - 1.0, 0.06 + 0.195 * row, random.between(-0.46, -0.34));
        let (turn, radius) = (Quat::from_rotation_x(FRAC_PI_2), random.between(0.095, 0.125));
        bark.placed(turn, foot, |own| own.turned(Vec3::ZERO, &[(0.0, radius), (0.8, radius)], 6));
        ends.painted(vec3(0.75, 0.5, 0.25) * random.between(0.5, 1.0), |own| {
            for cap in [[(-0.005, 0.0), (0.0, radius)], [(0.8, radius), (0.805, 0.0)]] {
                own.placed(turn, foot, |own| own.turned(Vec3::ZERO, &cap, 6));
            }
        });
    }
    assemble([bark, ends])
}

/// A flag hangs from 6.9 m up.
pub(super) fn flagpole(progress: &Progress) -> Result<Model> {
    let [mut pale, _] = timbers(progress)?;
    pale.turned(Vec3::ZERO, &[(-1.0, 0.08), (7.0, 0.04), (7.08, 0.08), (7.2, 0.0)], 7);
    assemble([pale])
}

/// For washing, which hangs from 2 m up.
pub(super) fn clothesline(progress: &Progress) -> Result<Model> {
    let [mut pale, mut dark] = timbers(progress)?;
    for x in [-2.4, 2.4] {
        dark.beam(vec3(x * 0.97, -0.5, 0.0), vec3(x, 2.15, 0.0), 0.08);
    }
    pale.beam(vec3(-2.4, 2.0, 0.0), vec3(2.4, 2.0, 0.0), 0.015);
    assemble([pale, dark])
}

/// 8 m along X.
pub(super) fn hedge(progress: &Progress) -> Result<Model> {
    let (mut leaves, mut random) = (Surface::leaves("broad-leaves", progress)?, Random::new(13));
    for _ in 0..420 {
        let (x, angle) = (random.between(-4.0, 4.0), random.between(-1.9, 1.9));
        let out = vec3(0.0, angle.cos(), angle.sin());
        let root = vec3(x, 0.5, 0.0)
            + out * vec3(0.0, 0.6 + 0.12 * (1.7 * x).sin(), 0.3) * random.between(0.4, 1.0);
        let pointing = (0.7 * out + any_direction(&mut random)).normalize();
        let spread = pointing.cross(any_direction(&mut random)).normalize() * 0.38;
        let hue = Vec3::splat(random.between(0.6, 0.95));
        leaves.card(&[root, root + pointing * 0.75], spread, |place| {
            (
                (out + 0.5 * Vec3::Y + 0.3 * pointing).normalize(),
                hue * (0.45 + 0.35 * place.y).clamp(0.3, 1.0),
            )
        });
    }
    assemble([leaves])
}
