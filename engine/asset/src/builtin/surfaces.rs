//! Materials for the floors of biomes, for bark, and for buildings.

use std::f32::consts::TAU;

use glam::Vec2;
use rainshadow_core::math::{Random, smoothstep};

use super::canvas::{Canvas, Texel, rgb};
use super::noise::{fractal, warp, worley};

/// 4 m, rippled by the wind.
pub(super) fn sand() -> Canvas {
    Canvas::new(512, 4.0, |place| {
        let bent = place + warp(place, 5, 2, 31) * 0.03;
        let ripple = (TAU * (22.0 * bent.y + 5.0 * bent.x)).sin()
            * (0.6 + 0.6 * fractal(place, [4, 4], 2, 0.5, 32));
        let grain = fractal(place, [128, 128], 2, 0.8, 33);
        Texel::new(
            rgb(0xbfa070) * (1.0 + 0.12 * grain + 0.04 * ripple),
            0.006 * ripple + 0.0008 * grain,
            0.92,
        )
    })
}

/// 2 m of fallen leaves and moss.
pub(super) fn litter() -> Canvas {
    let mut canvas = Canvas::new(512, 2.0, |place| {
        let (moss, grain) = (
            smoothstep(0.0, 0.35, fractal(place, [4, 4], 4, 0.65, 34)),
            fractal(place, [96, 96], 2, 0.7, 35),
        );
        Texel::new(
            rgb(0x383224).lerp(rgb(0x465a26), moss) * (1.0 + 0.5 * grain),
            0.022 * moss + 0.003 * grain,
            0.95,
        )
    });
    let mut random = Random::new(36);
    for _ in 0..7000 {
        let (place, axis) =
            (Vec2::new(random.unit(), random.unit()), Vec2::from_angle(random.between(0.0, TAU)));
        let (colour, height) = (
            rgb(0x3a3422).lerp(rgb(0x726638), random.unit().powi(2)),
            random.between(0.002, 0.022),
        );
        canvas.stamp(place, random.between(0.015, 0.035), |offset| {
            let (along, across) = (offset.dot(axis), 1.9 * offset.perp_dot(axis));
            (across.abs() < 1.0 - along * along)
                .then(|| Texel::new(colour, height + 0.004 * along, 0.85))
        });
    }
    canvas.relief = 0.4;
    canvas.shade_hollows(0.03, 0.02)
}

/// 1 m, furrowed along its height.
pub(super) fn bark() -> Canvas {
    Canvas::new(512, 1.0, |place| {
        let plate = worley(place + warp(place, 10, 4, 37) * 0.022, [16, 4], 38);
        let (ridge, grain) =
            (smoothstep(0.0, 0.45, plate.border), fractal(place, [40, 24], 4, 0.8, 39));
        let lichen = smoothstep(0.2, 0.45, fractal(place, [3, 2], 5, 0.75, 49));
        let colour = rgb(0x5e5242).lerp(rgb(0x787260), plate.traits[0]).lerp(rgb(0x7c8666), lichen)
            * (0.4 + 0.6 * ridge)
            * (1.0 + 0.35 * grain);
        Texel::new(colour, 0.016 * ridge + 0.004 * grain, 0.9)
    })
}

/// 1 m.
pub(super) fn birch_bark() -> Canvas {
    Canvas::new(256, 1.0, |place| {
        let scars = smoothstep(0.3, 0.5, fractal(place, [3, 14], 4, 0.7, 40));
        Texel::new(rgb(0xc8c4b8).lerp(rgb(0x302c28), scars), -0.002 * scars, 0.7)
    })
}

/// Staggered rows of blocks, `count` across and down. `paint` is given a number from 0 to 1 that
/// belongs to the block, and the place within it.
fn courses(count: [f32; 2], seed: u32, paint: impl Fn(f32, Vec2, f32) -> Texel + Sync) -> Canvas {
    Canvas::new(512, 2.0, |place| {
        let grid =
            (place + warp(place, 12, 2, seed) * 0.003).rem_euclid(Vec2::ONE) * Vec2::from(count);
        let slid = Vec2::new((grid.x + 0.5 * grid.y.floor()) % count[0], grid.y);
        let lot = Random::for_cell(seed.into(), slid.x as i64, slid.y as i64).unit();
        paint(lot, slid.fract(), fractal(place, [10, 10], 5, 0.75, seed + 1))
    })
}

/// 2 m, with the ridge towards the top.
pub(super) fn shingles() -> Canvas {
    courses([10.0, 8.0], 41, |lot, within, grain| {
        let face = smoothstep(0.0, 0.07, within.x.min(1.0 - within.x))
            * (0.5 + 0.5 * smoothstep(0.0, 0.3, within.y));
        let colour =
            rgb(0x4a3c30).lerp(rgb(0x6c624e), lot) * (0.35 + 0.65 * face) * (1.0 + 0.4 * grain);
        Texel::new(colour, 0.02 * within.y + 0.004 * face, 0.7)
    })
}

/// 2 m.
pub(super) fn masonry() -> Canvas {
    courses([5.0, 8.0], 43, |lot, within, grain| {
        let edge = within.min(1.0 - within) * Vec2::new(1.6, 1.0);
        let face = smoothstep(0.03, 0.13, edge.min_element() + 0.06 * grain);
        let stone = rgb(0x7c766a).lerp(rgb(0xa39a88), lot);
        Texel::new(
            rgb(0x5c574c).lerp(stone, face) * (1.0 + 0.35 * grain),
            0.014 * face + 0.004 * grain,
            0.9,
        )
    })
}

/// 2 m of limewash, streaked by rain.
pub(super) fn plaster() -> Canvas {
    Canvas::new(256, 2.0, |place| {
        let (streaks, lumps) =
            (fractal(place, [7, 1], 4, 0.7, 47), fractal(place, [8, 8], 4, 0.6, 48));
        let colour =
            rgb(0xc4beae).lerp(rgb(0xa8a08c), smoothstep(-0.1, 0.8, streaks + 0.5 * lumps));
        Texel::new(colour, 0.006 * lumps, 0.92)
    })
}

/// 2 m of weathered boards that run up the picture.
pub(super) fn planks() -> Canvas {
    Canvas::new(512, 2.0, |place| {
        let (board, within) = ((place.x * 10.0).floor(), (place.x * 10.0).fract());
        let face = smoothstep(0.0, 0.07, within.min(1.0 - within));
        let grain = fractal(place + Vec2::Y * 0.37 * board, [70, 3], 3, 0.7, 45);
        let wood = rgb(0x5a4632).lerp(rgb(0x766a58), Random::for_cell(46, board as i64, 0).unit());
        Texel::new(
            wood * (0.25 + 0.75 * face) * (1.0 + 0.5 * grain),
            0.006 * face + 0.001 * grain,
            0.85,
        )
    })
}

/// 2 m of clay tiles, with lichen.
pub(super) fn tiles() -> Canvas {
    courses([9.0, 8.0], 51, |lot, within, grain| {
        let roll = (0.5 * TAU * within.x).sin();
        let clay = rgb(0x74402c)
            .lerp(rgb(0xa06c48), lot)
            .lerp(rgb(0x6a6844), smoothstep(0.15, 0.5, grain));
        let shade = (0.45 + 0.55 * roll.sqrt()) * (0.45 + 0.55 * smoothstep(0.0, 0.25, within.y));
        Texel::new(clay * shade, 0.02 * within.y + 0.025 * roll, 0.8)
    })
}

/// 2 m of straw, whose stalks run up the picture.
pub(super) fn thatch() -> Canvas {
    Canvas::new(512, 2.0, |place| {
        let (stalks, patches) =
            (fractal(place, [110, 7], 3, 0.8, 52), fractal(place, [5, 3], 4, 0.6, 53));
        let course = (5.0 * place.y + 0.5 * stalks + 0.4 * patches).rem_euclid(1.0);
        let straw = rgb(0x665638).lerp(rgb(0xa08c5c), 0.5 + patches);
        Texel::new(
            straw * (1.0 + 0.7 * stalks) * (0.8 + 0.25 * course),
            0.008 * stalks + 0.015 * course,
            0.95,
        )
    })
}
