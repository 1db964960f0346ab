//! Sprays of leaves, for the cards of a crown. Each grows from the middle of its picture's bottom edge.

use glam::{Vec2, Vec3};
use rainshadow_core::math::Random;

use super::canvas::{Canvas, Texel, rgb};
use super::noise::fractal;

const ROOT: Vec2 = Vec2::new(0.5, 0.99);
const TWIG: u32 = 0x4a3c2a;

fn empty(colour: Vec3) -> Canvas {
    Canvas::new(512, 1.0, |_| Texel { opacity: 0.0, ..Texel::new(colour, -1.0, 0.6) })
}

/// Clockwise from straight up the picture.
fn heading(radians: f32) -> Vec2 {
    Vec2::from_angle(radians).rotate(Vec2::NEG_Y)
}

/// Whether a mark lies wholly within the picture, which would otherwise wrap it around.
fn fits(centre: Vec2, radius: f32) -> bool {
    (centre - 0.5).abs().max_element() + radius < 0.5
}

fn stem(canvas: &mut Canvas, [from, to]: [Vec2; 2], width: f32, colour: Vec3, height: f32) {
    let steps = (from.distance(to) * 400.0).ceil();
    for along in (0..=steps as u32).map(|step| step as f32 / steps) {
        let (place, radius) = (from.lerp(to, along), (width * (1.0 - 0.5 * along)).max(0.0028));
        if fits(place, radius) {
            canvas.stamp(place, radius, |_| Some(Texel::new(colour, height, 0.7)));
        }
    }
}

/// `slimness` is its length over its width.
fn leaf(canvas: &mut Canvas, base: Vec2, reach: Vec2, slimness: f32, colour: Vec3, height: f32) {
    let (centre, axis) = (base + reach / 2.0, reach.normalize());
    if !fits(centre + axis * 0.5 * reach.length(), 0.01)
        || !fits(centre, reach.length() / (2.0 * slimness))
    {
        return;
    }
    canvas.stamp(centre, reach.length() / 2.0, |offset| {
        let (along, across) = (offset.dot(axis), offset.perp_dot(axis) * slimness);
        // One half of a folded leaf catches more light.
        let shade = 1.0 + 0.12 * across.signum() + 0.1 * along;
        (across.abs() < (1.0 - along * along) * (1.0 - 0.25 * along))
            .then(|| Texel::new(colour * shade, height, 0.55))
    });
}

/// A twig with side shoots, each of which `dress` clothes from its start to its end.
fn spray(
    seed: u64,
    colour: Vec3,
    shoots: u32,
    spread: f32,
    mut dress: impl FnMut(&mut Canvas, &mut Random, [Vec2; 2]),
) -> Canvas {
    let (mut canvas, mut random) = (empty(colour), Random::new(seed));
    let tip = Vec2::new(0.5, 0.1);
    let mut twigs = vec![[ROOT.lerp(tip, 0.25), tip]];
    stem(&mut canvas, [ROOT, tip], 0.007, rgb(TWIG), 0.0);
    for shoot in 0..shoots {
        let (along, side) =
            (0.08 + 0.75 * shoot as f32 / shoots as f32, if shoot % 2 == 0 { 1.0 } else { -1.0 });
        let start = ROOT.lerp(tip, along);
        let length = 0.52
            * (1.0 - along * along).powf(0.9)
            * (0.7 + along).min(1.0)
            * random.between(0.75, 1.0);
        twigs.push([start, start + heading(side * spread * random.between(0.75, 1.15)) * length]);
    }
    for twig in twigs {
        stem(&mut canvas, twig, 0.004, rgb(TWIG), 0.0);
        dress(&mut canvas, &mut random, twig);
    }
    canvas
}

fn leafy(seed: u64, colours: [u32; 2], length: f32, slimness: f32, a_metre: f32) -> Canvas {
    let [dark, light] = colours.map(rgb);
    spray(seed, dark, 11, 0.95, |canvas, random, [start, end]| {
        let count = (start.distance(end) * a_metre).ceil();
        for index in 1..=count as u32 {
            let turn = if index % 2 == 0 { 1.0 } else { -1.0 } * random.between(0.2, 1.3);
            let reach = Vec2::from_angle(turn).rotate((end - start).normalize())
                * length
                * random.between(0.7, 1.2);
            let colour = dark.lerp(light, random.unit().powi(2));
            leaf(
                canvas,
                start.lerp(end, index as f32 / count),
                reach,
                slimness,
                colour,
                random.unit(),
            );
        }
    })
}

pub(super) fn broad() -> Canvas {
    leafy(21, [0x324a1e, 0x6a8038], 0.066, 1.6, 62.0)
}

pub(super) fn glossy() -> Canvas {
    leafy(22, [0x2c4a20, 0x527432], 0.14, 2.1, 25.0)
}

pub(super) fn narrow() -> Canvas {
    leafy(23, [0x55693a, 0x87965a], 0.11, 4.5, 52.0)
}

fn needled(snow: f32) -> Canvas {
    let [dark, light] = [0x263f22, 0x4e6c36].map(rgb);
    spray(24, dark, 17, 0.85, |canvas, random, [start, end]| {
        let count = (start.distance(end) * 260.0).ceil();
        for along in (0..=count as u32).map(|index| index as f32 / count) {
            let base = start.lerp(end, along);
            let tip = base
                + Vec2::from_angle(random.between(-1.1, 1.1)).rotate((end - start).normalize())
                    * random.between(0.025, 0.055);
            let is_snowy = 0.5 + fractal(base, [4, 4], 2, 0.5, 3) < snow;
            let green = dark.lerp(light, along * random.unit());
            let (colour, width) = if is_snowy { (rgb(0xe2e6ee), 0.012) } else { (green, 0.0035) };
            stem(canvas, [base, tip], width, colour, random.unit() + f32::from(is_snowy));
        }
    })
}

pub(super) fn needles() -> Canvas {
    needled(-1.0)
}

pub(super) fn snowy_needles() -> Canvas {
    needled(0.62)
}

/// Of a palm or a fern.
pub(super) fn frond() -> Canvas {
    const PAIRS: u32 = 26;
    let [dark, light] = [0x345220, 0x5c7c30].map(rgb);
    let (mut canvas, mut random, tip) = (empty(dark), Random::new(25), Vec2::new(0.5, 0.08));
    stem(&mut canvas, [ROOT, tip], 0.012, light, 2.0);
    for index in 0..2 * PAIRS {
        let along = 0.1 + 0.9 * (index / 2) as f32 / (PAIRS - 1) as f32;
        let turn = if index % 2 == 0 { 1.0 } else { -1.0 }
            * (1.4 - 0.3 * along + random.between(-0.04, 0.04));
        let length = 0.48 * (2.9 * along.powf(0.75)).sin();
        leaf(
            &mut canvas,
            ROOT.lerp(tip, along),
            heading(turn) * length,
            length / 0.03,
            dark.lerp(light, random.unit()),
            random.unit(),
        );
    }
    canvas
}
