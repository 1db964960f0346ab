//! Hair, beards and what is worn on the head.

use glam::{Vec3, vec3};

use super::body;
use super::clothes::worn;
use super::head::{Face, beard_line, cranium, to_head};
use crate::builtin::characters::sculpt::field::{
    Blend, cord, curve, ellipsoid, limb, loft, mirror, noise, ramp, ridges,
};
use crate::builtin::characters::sculpt::{Finish, Layer};

/// Ridges that sweep away from a crown which lies off the middle.
fn locks(h: Vec3) -> f32 {
    let around = (h.x - 0.015 + 0.25 * h.z).atan2(h.z + 0.75 * (0.07 - h.y).min(0.0) + 0.03);
    ridges(13.0 * around + 4.0 * noise(h, [35.0, 20.0, 35.0]))
}

fn strands(colour: Vec3) -> impl Fn(Vec3) -> Vec3 {
    move |p| colour * (1.0 + 0.32 * locks(to_head(p)) + 0.25 * noise(p, [45.0, 14.0, 30.0]))
}

/// Negative on the scalp.
fn hairline(h: Vec3) -> f32 {
    let (nape, ear, temple) = ((-0.055, -0.06), (-0.008, 0.016), (0.02, -0.014));
    let heights = [nape, (-0.03, -0.02), ear, temple, (0.042, 0.03), (0.058, 0.056), (0.08, 0.06)];
    0.4 * (curve(&heights, h.z) - h.y)
}

/// `depth` is how far it stands from the top of the head.
pub fn cropped(face: Face, depth: f32) -> Layer {
    let edge = move |h: Vec3| hairline(h) - 0.3 * (depth - 0.006).max(0.0) * locks(h);
    let shape = move |p| {
        let h = to_head(p);
        let full = depth * (0.4 + 0.6 * ramp(0.0, 0.08, h.y) + 0.26 * locks(h));
        face.skull(h).join(body::neck(p), 0.012) - 0.003 - full * ramp(0.003, -0.008, edge(h))
    };
    Layer::new(Finish::Cloth, 0.004, 600, shape)
        .cut_to(move |p| edge(to_head(p)))
        .hemmed(0.004)
        .overlapping(0.004)
        .painted(strands(face.hair))
}

/// It lies within the skull until a morph draws it out. Its paint makes up for the occlusion there.
pub fn bun(face: Face) -> Layer {
    let coil = |p| ridges(300.0 * cord(to_head(p).x, to_head(p).y - 0.03, 0.0));
    let shape =
        move |p| ellipsoid(to_head(p), [0.0, 0.03, 0.0], [0.046, 0.044, 0.04]) - 0.003 * coil(p);
    Layer::new(Finish::Cloth, 0.005, 140, shape).painted(move |p| face.hair * (2.4 + 0.6 * coil(p)))
}

/// With a moustache. `length` is how far it hangs below the chin.
pub fn beard(face: Face, length: f32) -> Layer {
    let edge = |h: Vec3| {
        beard_line(h).carve(ellipsoid(h, [0.0, -0.067, 0.09], [0.022, 0.008, 0.03]), 0.004)
    };
    let shape = move |p| {
        let h = to_head(p);
        let point = limb(h, [[0.0, -0.088, 0.06, 0.024], [0.0, -0.096 - length, 0.076, 0.012]]);
        let moustache =
            limb(mirror(h), [[0.004, -0.051, 0.092, 0.005], [0.026, -0.062, 0.082, 0.004]]);
        let depth = 0.002 + ramp(0.0, -0.014, edge(h)) * (0.004 + 0.002 * locks(h));
        face.skull(h).join(point, 0.02).join(moustache, 0.005) - depth
    };
    Layer::new(Finish::Cloth, 0.003, 320, shape)
        .cut_to(move |p| {
            edge(to_head(p)).min(ellipsoid(to_head(p), [0.0, -0.13, 0.08], [0.04, 0.05, 0.04]))
        })
        .hemmed(0.003)
        .overlapping(0.005)
        .painted(strands(face.hair))
}

/// A crown with a band, and a brim that droops by `droop` in a metre. It sits back on the head.
pub fn hat(colour: Vec3, band: Vec3, height: f32, brim: f32, droop: f32) -> Layer {
    const CROWN: [(f32, Vec3); 2] =
        [(0.0, vec3(0.086, 0.1, 0.108)), (0.2, vec3(0.055, 0.066, 0.07))];
    let on_brow = |p: Vec3| {
        let h = to_head(p);
        h.with_y(h.y - 0.048 - 0.16 * h.z)
    };
    let shape = move |p| {
        let h = on_brow(p);
        let crown = loft(h, &CROWN).within(h.y - height, 0.035).max(-h.y);
        let out = h.with_y(0.0).length();
        let sag = (out - 0.09).max(0.0) * (droop + 0.2 * noise(h.with_y(0.0), [9.0; 3]));
        crown.join(((h.y + sag).abs() - 0.0045).within(out - brim, 0.006), 0.008)
    };
    Layer::new(Finish::Cloth, 0.0055, 460, shape)
        .painted(worn(colour))
        .dyed(move |p| on_brow(p).y - 0.034, worn(band))
        .dyed(move |p| (on_brow(p).y - 0.009).min(0.012 - loft(on_brow(p), &CROWN)), worn(colour))
}

/// A linen cap over a bun, with its edge turned back.
pub fn coif(colour: Vec3) -> Layer {
    let edge = |h: Vec3| {
        (0.8 * (h.z - 0.008 - 0.5 * h.y)).within(-0.052 - h.y - 0.15 * (h.z + 0.05).min(0.0), 0.02)
    };
    let shape = move |p| {
        let h = to_head(p);
        let bun = ellipsoid(h, [0.0, 0.025, -0.095], [0.055, 0.052, 0.045]);
        let gathers = ridges(14.0 * h.x.atan2(h.y - 0.025)) * ramp(-0.02, -0.08, h.z);
        let cap = cranium(h.with_y(h.y + 0.02 * ramp(0.02, -0.05, h.y))) - 0.015;
        (cap.join(bun, 0.015) - 0.002 * gathers)
            .join(cord(cap, 0.4 * (edge(h) + 0.014), 0.005), 0.003)
    };
    Layer::new(Finish::Cloth, 0.005, 420, shape)
        .cut_to(move |p| edge(to_head(p)))
        .hemmed(0.012)
        .painted(worn(colour))
}
