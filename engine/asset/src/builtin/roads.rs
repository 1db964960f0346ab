//! Materials for splines, which run from the image's bottom to its top, and for marks on the ground.

use glam::Vec3;
use rainshadow_core::math::smoothstep;

use super::canvas::{Canvas, Texel, rgb};
use super::noise::{fractal, warp, worley};
use super::stones::earth;

/// 8 m: two worn lanes between gravel verges.
pub(super) fn asphalt() -> Canvas {
    let canvas = Canvas::new(1024, 8.0, |place| {
        let across = (place.x - 0.5).abs() * 8.0;
        let ragged = fractal(place, [24, 24], 4, 0.7, 41);
        let chips = worley(place, [420, 420], 42);
        let chip = chips.traits[0] - 0.5;
        if across > 3.15 + 0.07 * ragged {
            let ground = earth(place, [0x605b4a, 0x807a66], 43);
            let opacity = smoothstep(3.85, 3.55, across + 0.3 * ragged + 0.25 * chip);
            return Texel {
                opacity,
                ..Texel::new(ground.colour * (1.0 + 0.7 * chip), 0.01 * chips.border - 0.02, 0.92)
            };
        }
        let wheels =
            [0.7, 2.25].map(|path| smoothstep(0.5, 0.0, (across - path).abs())).iter().sum::<f32>();
        let stains = fractal(place, [10, 2], 5, 0.7, 44);
        let cracked = smoothstep(
            0.1,
            0.5,
            fractal(place, [3, 3], 2, 0.5, 45) + 0.5 * smoothstep(2.2, 3.2, across) - 0.25,
        );
        let crack = cracked
            * smoothstep(
                0.03,
                0.0,
                worley(place + warp(place, 16, 4, 46) * 0.012, [9, 6], 46).border,
            );
        let mended = smoothstep(0.3, 0.34, fractal(place, [5, 1], 4, 0.45, 55));
        let tone = (1.0 + 0.45 * chip * (1.0 - 0.4 * wheels) + 0.13 * stains - 0.14 * wheels)
            * (1.0 - 0.6 * crack);
        Texel::new(
            rgb(0x4e4f4d) * tone * (1.0 - 0.1 * mended),
            0.003 * chips.border - 0.012 * wheels - 0.008 * crack,
            0.72 - 0.1 * wheels + 0.05 * stains,
        )
    });
    canvas.shade_hollows(0.02, 0.02)
}

/// 8 m of rammed gravel, which carts have worn into ruts and potholes.
pub(super) fn highway() -> Canvas {
    let canvas = Canvas::new(1024, 8.0, |place| {
        let across = (place.x - 0.5) * 8.0;
        let ragged = fractal(place, [12, 9], 5, 0.72, 81);
        let wheel = |(seed, path): (u32, f32)| {
            let wander = 0.22 * fractal(place, [1, 1], 2, 0.4, 82 + seed % 2);
            smoothstep(0.36, 0.06, (across - path + wander).abs())
        };
        let rut = (0..).zip([-1.9, 0.4, -0.45, 1.85]).map(wheel).fold(0.0, f32::max);
        let streaks = fractal(place, [110, 4], 3, 0.65, 84);
        let pothole = smoothstep(0.35, 0.6, fractal(place, [7, 4], 3, 0.5, 85)) * (0.4 + 0.6 * rut);
        let mut texel = earth(place, [0x6c624c, 0x8c8268], 86);
        texel.colour *= 0.92 + rut * (0.14 + 0.2 * streaks) - 0.25 * pothole;
        texel.height = 0.5 * texel.height + rut * (0.005 * streaks - 0.03) - 0.03 * pothole;
        for (cells, share, size) in [(260, 0.45, 0.004), (90, 0.14, 0.014)] {
            let grit = worley(place, [cells; 2], 88);
            let stone = smoothstep(0.25 * grit.traits[1] + 0.25, 0.15, grit.offset.length());
            if grit.traits[0] < share * (1.15 - rut) {
                let colour = rgb(0x686458).lerp(rgb(0xa8a294), grit.traits[2]);
                texel.colour = texel.colour.lerp(colour, stone.sqrt());
                texel.height += size * stone;
            }
        }
        Texel { opacity: smoothstep(3.7, 2.9, across.abs() + 0.7 * ragged.max(-0.3)), ..texel }
    });
    canvas.shade_hollows(0.03, 0.015)
}

/// 4 m: two ruts, with the ground showing between and beside them.
pub(super) fn track() -> Canvas {
    let canvas = Canvas::new(1024, 4.0, |place| {
        let across = (place.x - 0.5) * 4.0 + 0.06 * fractal(place, [1, 2], 2, 0.5, 47);
        let from_rut = (across.abs() - 0.78).abs();
        let (ragged, streaks) =
            (fractal(place, [14, 10], 5, 0.75, 48), fractal(place, [70, 3], 3, 0.6, 49));
        let (ground, rut) =
            (earth(place, [0x675c42, 0x877c5e], 50), smoothstep(0.4, 0.05, from_rut));
        let grit = worley(place, [130, 130], 51);
        let stone = if grit.traits[0] > 0.7 {
            smoothstep(0.45 * grit.traits[1] + 0.1, 0.1, grit.offset.length())
        } else {
            0.0
        };
        Texel {
            colour: (ground.colour * (0.85 + 0.25 * rut + 0.15 * rut * streaks))
                .lerp(rgb(0x9c968a), stone),
            height: ground.height + 0.008 * stone + rut * (0.004 * streaks - 0.045),
            roughness: 0.9,
            opacity: smoothstep(0.72, 0.36, from_rut + 0.36 * ragged),
        }
    });
    canvas.shade_hollows(0.02, 0.015)
}

/// 1.2 m wide and 3.6 m long: one rut, so that grass can grow between two.
pub(super) fn rut() -> Canvas {
    let canvas = Canvas::new(1024, 2.0, |place| {
        let across = ((place.x - 0.5) * 1.2 + 0.04 * fractal(place, [1, 2], 2, 0.5, 56)).abs();
        let rut = smoothstep(0.34, 0.05, across);
        let [ragged, streaks, clods] = [([5, 12], 57), ([18, 3], 58), ([9, 27], 59)]
            .map(|(cells, seed)| fractal(place, cells, 5, 0.72, seed));
        let earth = rgb(0x4a4630).lerp(rgb(0x767252), 0.25 + 0.45 * rut + 0.3 * streaks);
        let height = (0.006 - 0.004 * rut) * clods + rut * (0.006 * streaks - 0.045);
        let mut texel = Texel::new(earth * (1.0 + 0.3 * clods), height, 0.92 - 0.1 * rut);
        for (cells, share, size) in [([64, 192], 0.3, 0.002), ([17, 51], 0.12, 0.012)] {
            let grit = worley(place, cells, 60);
            let stone = smoothstep(0.3 * grit.traits[1] + 0.2, 0.12, grit.offset.length());
            if grit.traits[0] < share * (1.3 - rut) {
                let colour = rgb(0x625c50).lerp(rgb(0x989284), grit.traits[2]);
                texel.colour = texel.colour.lerp(colour, stone.sqrt());
                texel.height += size * stone;
            }
        }
        Texel { opacity: smoothstep(0.56, 0.36, across + 0.2 * ragged), ..texel }
    });
    canvas.shade_hollows(0.02, 0.015)
}

/// 4 m long: worn road paint.
pub(super) fn line() -> Canvas {
    paint(1.0)
}

/// 9 m long: one dash and its gap.
pub(super) fn dashes() -> Canvas {
    paint(0.34)
}

fn paint(share: f32) -> Canvas {
    Canvas::new(512, 1.0, |place| {
        let wear = smoothstep(0.25, 0.9, fractal(place, [3, 60], 4, 0.85, 52));
        let opacity = if (place.y - 0.5).abs() * 2.0 < share { 0.9 - 0.7 * wear } else { 0.0 };
        Texel { opacity, ..Texel::new(rgb(0xdad8cf), 0.0, 0.65) }
    })
}

/// A decal of about 3 m: a burnt patch.
pub(super) fn scorch() -> Canvas {
    Canvas::new(512, 3.0, |place| {
        let (outward, ash) = ((place - 0.5) * 2.0, fractal(place, [16, 16], 5, 0.75, 53));
        let rays = fractal(outward.normalize_or_zero() * 0.4, [10, 10], 3, 0.7, 54);
        let reach = outward.length() * (1.0 + 0.3 * rays) + 0.15 * ash;
        let colour = Vec3::splat(0.014)
            .lerp(rgb(0x6c6862), smoothstep(0.1, 0.9, ash) * smoothstep(0.6, 0.1, reach));
        let opacity = smoothstep(0.9, 0.45, reach) * smoothstep(1.0, 0.9, outward.length());
        Texel { opacity, ..Texel::new(colour, 0.012 * ash, 0.95) }
    })
}

/// 8 m of cobbles, which give out into trodden earth at the sides.
pub(super) fn cobbles() -> Canvas {
    let canvas = Canvas::new(1024, 8.0, |place| {
        let (across, ragged) = ((place.x - 0.5).abs() * 8.0, fractal(place, [7, 7], 5, 0.7, 71));
        let (ground, cell) = (earth(place, [0x4c4230, 0x746850], 72), worley(place, [44, 50], 73));
        let is_laid = across + 1.6 * ragged + 0.7 * cell.traits[0] < 3.1;
        let dome =
            smoothstep(0.6 + 0.08 * cell.traits[1], 0.3, cell.offset.length()) * f32::from(is_laid);
        let silt = smoothstep(0.05, 0.45, fractal(place, [4, 3], 4, 0.6, 74));
        let stone = rgb(0x68645c).lerp(rgb(0x9a9080), cell.traits[2])
            * (1.0 + 0.3 * fractal(place, [90, 90], 2, 0.6, 75));
        let joint = ground.colour * if is_laid { 0.7 + 0.3 * silt } else { 1.0 };
        Texel {
            colour: joint.lerp(stone, smoothstep(0.1 + 0.7 * silt, 0.4 + 0.7 * silt, dome)),
            height: 0.5 * ground.height + 0.028 * dome * (1.0 - 0.6 * silt) + 0.03 * ragged,
            roughness: 0.92 - 0.25 * dome,
            opacity: smoothstep(3.9, 3.2, across + 0.8 * ragged.max(-0.1)),
        }
    });
    canvas.shade_hollows(0.03, 0.015)
}

/// 8 m of ploughed earth.
pub(super) fn furrows() -> Canvas {
    let canvas = Canvas::new(512, 8.0, |place| {
        let ground = earth(place, [0x3c3022, 0x625038], 76);
        let ridge =
            (12.0 * std::f32::consts::TAU * (place.x + 0.012 * fractal(place, [3, 4], 3, 0.6, 77)))
                .cos();
        Texel {
            colour: ground.colour * (0.9 + 0.2 * ridge),
            height: ground.height + 0.06 * ridge,
            opacity: smoothstep(0.5, 0.46, (place.x - 0.5).abs()),
            ..ground
        }
    });
    canvas.shade_hollows(0.1, 0.06)
}
