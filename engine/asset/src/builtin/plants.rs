//! Materials made of blades and petals.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rainshadow_core::math::Random;

use super::canvas::{Canvas, Texel, rgb};
use super::noise::fractal;

/// 2 m.
pub(super) fn grass() -> Canvas {
    sward(11, [0x344c22, 0x4e642e, 0x68763a], 0.08)
}

/// 2 m.
pub(super) fn dry_grass() -> Canvas {
    sward(12, [0x48562a, 0x646a3a, 0x7c7a4a], 0.2)
}

/// Tufts of blades in `colours`, over earth. The share `dead` of the blades is straw.
fn sward(seed: u32, colours: [u32; 3], dead: f32) -> Canvas {
    let mut canvas = Canvas::new(1024, 2.0, |place| {
        let grain = fractal(place, [64, 64], 3, 0.7, seed);
        Texel::new(rgb(0x4a4229) * (1.0 + 0.5 * grain), 0.002 * grain, 0.95)
    });
    let mut random = Random::new(seed.into());
    for _ in 0..4200 {
        let tuft = Vec2::new(random.unit(), random.unit());
        let vigour =
            (0.85 + 0.55 * fractal(tuft, [7, 7], 2, 0.6, seed + 1)) * random.between(0.6, 1.3);
        let hue =
            (0.5 + 0.5 * fractal(tuft, [5, 5], 3, 0.7, seed + 2) + random.between(-0.25, 0.25))
                .clamp(0.0, 1.0);
        let [dark, middle, light] = colours.map(rgb);
        let colour = dark.lerp(middle, hue).lerp(middle.lerp(light, hue), hue);
        for _ in 0..14 {
            let is_dead = random.unit() < dead;
            let colour = if is_dead { rgb(0x988a58) } else { colour } * random.between(0.8, 1.25);
            let root =
                tuft + Vec2::new(random.between(-0.007, 0.007), random.between(-0.007, 0.007));
            blade(&mut canvas, &mut random, root, 0.085 * vigour, colour);
        }
    }
    canvas.relief = 0.12;
    canvas.shade_hollows(0.025, 0.035)
}

/// An arching, tapering blade about `length` metres long.
fn blade(canvas: &mut Canvas, random: &mut Random, root: Vec2, length: f32, colour: Vec3) {
    const STEP: f32 = 0.0018;
    let (length, width) = (length * random.between(0.5, 1.3), random.between(0.0018, 0.0032));
    let (heading, curl, rise) =
        (random.between(0.0, TAU), random.between(-0.9, 0.9), random.between(0.3, 0.9));
    let steps = (length / STEP) as u32;
    let mut place = root;
    for step in 0..steps {
        let along = step as f32 / steps as f32;
        place += Vec2::from_angle(heading + curl * along) * STEP / canvas.metres;
        let texel =
            Texel::new(colour * (0.8 + 0.4 * along), length * rise * along * (1.6 - along), 0.92);
        canvas.stamp(place, (width * (1.0 - along * along)).max(0.0011), |_| Some(texel));
    }
}

/// A decal of about 0.6 m: a few daisies and buttercups.
pub(super) fn flowers() -> Canvas {
    let mut canvas =
        Canvas::new(256, 0.6, |_| Texel { opacity: 0.0, ..Texel::new(Vec3::ZERO, 0.0, 0.8) });
    let mut random = Random::new(13);
    for flower in 0..16 {
        let centre = 0.5 + Vec2::from_angle(random.between(0.0, TAU)) * 0.44 * random.unit().sqrt();
        let (petal, petals) = if flower % 3 == 0 { (0xe0c030, 5.0) } else { (0xe8e6dc, 9.0) };
        canvas.stamp(centre, random.between(0.009, 0.015), |offset| {
            let colour = rgb(if offset.length() < 0.35 { 0xd8a820 } else { petal });
            let outline = 0.8 + 0.2 * (offset.to_angle() * petals).cos();
            (offset.length() < outline).then(|| Texel::new(colour, 0.001, 0.7))
        });
    }
    canvas
}
