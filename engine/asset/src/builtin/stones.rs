//! Materials made of earth, stone and snow.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rainshadow_core::math::{Random, smoothstep};

use super::canvas::{Canvas, Texel, rgb};
use super::noise::{fractal, warp, worley};

/// Strews `count` stones with radii between `radii` metres. Small ones are the commoner, and an
/// `angular` stone of 1 is all facets.
pub(super) fn strew(
    canvas: &mut Canvas,
    seed: u64,
    count: u32,
    radii: [f32; 2],
    angular: f32,
    colours: [u32; 2],
) {
    let mut random = Random::new(seed);
    let places: Vec<_> = (0..count).map(|_| Vec2::new(random.unit(), random.unit())).collect();
    let beds: Vec<_> = places.iter().map(|place| canvas.height_at(*place)).collect();
    for (place, bed) in places.into_iter().zip(beds) {
        let radius = radii[0] + (radii[1] - radii[0]) * random.unit().powi(5);
        let colour =
            rgb(colours[0]).lerp(rgb(colours[1]), random.unit()) * random.between(0.8, 1.2);
        let (turn, slimness) =
            (Vec2::from_angle(random.between(0.0, TAU)), random.between(1.0, 1.6));
        let tilt = Vec2::new(random.between(-0.35, 0.35), random.between(-0.35, 0.35));
        let sides: [Vec2; 6] = std::array::from_fn(|side| {
            Vec2::from_angle((side as f32 + random.between(-0.35, 0.35)) * TAU / 6.0)
                * random.between(1.2, 1.6)
        });
        let span = radius / canvas.metres;
        canvas.stamp(place, radius, |offset| {
            let local = turn.rotate(offset) * Vec2::new(1.0, slimness);
            let faceted = sides.iter().map(|side| side.dot(local)).fold(0.0, f32::max);
            let outward = local.length() * 1.15 * (1.0 - angular) + faceted * angular;
            (outward < 1.0).then(|| {
                let dome = (1.0 - outward * outward).sqrt() * 0.5;
                let block = (1.3 * (1.0 - outward)).min(0.42 + tilt.dot(local));
                let grain = fractal(place + offset * span, [96, 96], 3, 0.75, 5);
                let height =
                    bed + radius * (dome * (1.0 - angular) + block * angular + 0.02 * grain);
                Texel::new(colour * (1.0 + 0.3 * grain), height, 0.78)
            })
        });
    }
}

pub(super) fn earth(place: Vec2, colours: [u32; 2], seed: u32) -> Texel {
    let (clods, grain) =
        (fractal(place, [10, 10], 5, 0.55, seed), fractal(place, [192, 192], 2, 0.8, seed + 1));
    let colour = rgb(colours[0]).lerp(rgb(colours[1]), 0.5 + 0.6 * clods) * (1.0 + 0.3 * grain);
    Texel::new(colour, 0.014 * clods + 0.0009 * grain, 0.93)
}

/// 2 m.
pub(super) fn dirt() -> Canvas {
    let mut canvas = Canvas::new(1024, 2.0, |place| earth(place, [0x4c4630, 0x6a6242], 21));
    strew(&mut canvas, 21, 5000, [0.003, 0.022], 0.6, [0x6f6556, 0x8f8674]);
    canvas.shade_hollows(0.016, 0.01)
}

/// 3 m.
pub(super) fn gravel() -> Canvas {
    let mut canvas = Canvas::new(1024, 3.0, |place| earth(place, [0x655d50, 0x857b69], 22));
    strew(&mut canvas, 22, 16_000, [0.01, 0.075], 0.35, [0x74716b, 0x9c9587]);
    canvas.shade_hollows(0.03, 0.02)
}

/// 6 m.
pub(super) fn scree() -> Canvas {
    let mut canvas = Canvas::new(1024, 6.0, |place| earth(place, [0x5f5a52, 0x7c756a], 23));
    strew(&mut canvas, 23, 11_000, [0.03, 0.27], 1.0, [0x6e6c66, 0x8b867a]);
    canvas.shade_hollows(0.08, 0.06)
}

/// 24 m: bedded rock, broken into blocks. The beds lie level on a cliff.
pub(super) fn rock() -> Canvas {
    let canvas = Canvas::new(1024, 24.0, |place| {
        let bent = place + warp(place, 5, 5, 24) * 0.022;
        let (mut height, mut tone) = (0.0, 0.0);
        for (cells, relief) in [([4, 6], 0.9), ([11, 15], 0.4), ([26, 44], 0.14), ([70, 100], 0.04)]
        {
            let block = worley(bent, cells, 24);
            let [lift, shade, east, south] = block.traits.map(|value| value - 0.5);
            let face = 0.5 * lift + 1.3 * block.offset.dot(Vec2::new(east, south));
            height += relief * face * (0.35 + 0.65 * smoothstep(0.0, 0.12, block.border));
            tone += 0.16 * shade;
        }
        let (beds, grain) =
            (fractal(bent, [2, 22], 4, 0.65, 25), fractal(place, [48, 48], 4, 0.75, 26));
        let stain = smoothstep(-0.2, 0.7, fractal(place, [9, 3], 5, 0.65, 27));
        let lichen = smoothstep(0.35, 0.6, fractal(place, [20, 20], 5, 0.8, 28));
        let colour = rgb(0x70736f).lerp(rgb(0x5c5a4e), stain).lerp(rgb(0x7d806a), 0.5 * lichen);
        Texel::new(
            colour * (1.0 + tone + 0.18 * beds + 0.28 * grain),
            height + 0.09 * beds + 0.03 * grain,
            0.9,
        )
    });
    canvas.shade_hollows(0.25, 0.2)
}

/// 8 m.
pub(super) fn snow() -> Canvas {
    Canvas::new(1024, 8.0, |place| {
        let drifts = fractal(place + warp(place, 4, 2, 29) * 0.04, [4, 9], 5, 0.42, 29);
        let crust = fractal(place, [200, 200], 2, 0.7, 30);
        Texel::new(
            Vec3::new(0.8, 0.82, 0.85) * (1.0 + 0.03 * crust),
            0.07 * drifts + 0.0012 * crust,
            0.6 + 0.1 * crust,
        )
    })
}

/// The skin of one stone, for mesh decals.
pub(super) fn stone() -> Canvas {
    Canvas::new(256, 0.3, |place| {
        let (mottle, grain) =
            (fractal(place, [3, 3], 4, 0.65, 31), fractal(place, [40, 40], 2, 0.8, 32));
        let colour = rgb(0x6f6b63).lerp(rgb(0x8c8679), 0.5 + 0.7 * mottle) * (1.0 + 0.3 * grain);
        Texel::new(colour, 0.006 * mottle + 0.0005 * grain, 0.8)
    })
}
