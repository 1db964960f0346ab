//! Garments: the body's field, eased outwards, folded, and cut to an outline.

use glam::{Vec3, vec3};

use super::body::{self, WRIST, to_arm, to_leg};
use crate::builtin::characters::sculpt::field::{Blend, between, folds, mirror, noise, ramp};
use crate::builtin::characters::sculpt::{Finish, Piece};

/// A colour that is faded in patches, and muddy near the ground.
pub fn worn(colour: Vec3) -> impl Fn(Vec3) -> Vec3 + Copy {
    move |p| {
        let mud = ramp(0.5, 0.0, p.y + 0.12 * noise(p, [16.0; 3]));
        colour.lerp(vec3(0.11, 0.085, 0.055), 0.4 * mud)
            * (1.0 + 0.14 * noise(p, [11.0, 7.0, 11.0]))
    }
}

pub fn breeches(colour: Vec3) -> Piece {
    let shape = |p: Vec3| {
        let bag = ramp(0.44, 0.52, p.y) * ramp(1.0, 0.8, p.y);
        let drape = folds(p + Vec3::X * 0.4 * p.y * p.x.signum(), [16.0, 4.0, 16.0]);
        let ease = 0.007 + bag * (0.006 + 0.012 * ramp(0.8, 0.55, p.y) + 0.004 * drape);
        let inseam = (p.x.abs() - 0.01).within(p.y - 0.8, 0.02);
        (body::torso(p).join(body::leg(p), 0.02) - ease).carve(inseam, 0.015)
    };
    Piece::new(Finish::Cloth, 0.009, 1100, shape)
        .cut_to(|p| between(p.y, 0.42, 1.02))
        .hemmed(0.008)
        .painted(worn(colour))
}

pub fn belt(colour: Vec3) -> Piece {
    Piece::new(Finish::Leather, 0.007, 90, |p| body::torso(p) - 0.014)
        .cut_to(|p| between(p.y, 0.99, 1.03))
        .hemmed(0.012)
        .painted(worn(colour))
}

pub fn shoes(colour: Vec3) -> Piece {
    let shape = |p: Vec3| body::shoe(p).join(body::leg(p) - 0.006, 0.015).within(-p.y, 0.004);
    Piece::new(Finish::Leather, 0.006, 440, shape)
        .cut_to(|p| p.y - 0.125 + 0.2 * to_leg(p).z)
        .hemmed(0.007)
        .painted(worn(colour))
}

pub fn vest(colour: Vec3) -> Piece {
    let outline = |p: Vec3| {
        let m = mirror(p);
        let opening = (m.x - 0.014 - 0.4 * (p.y - 1.29).max(0.0)).max(-p.z - 0.03);
        let armhole = (m.x - 0.135).min(p.y - 1.27).max(m.x - 0.19);
        (1.2 - p.y).max(-opening).max(armhole).max(0.014 - body::neck(p))
    };
    Piece::new(Finish::Leather, 0.007, 600, |p| {
        body::torso(p) - 0.009 - 0.01 * ramp(1.36, 1.44, p.y)
    })
    .cut_to(outline)
    .hemmed(0.009)
    .painted(worn(colour))
}

pub fn wristbands(colour: Vec3) -> Piece {
    Piece::new(Finish::Leather, 0.005, 48, |p| body::arm(p) - 0.004)
        .cut_to(|p| between(to_arm(p).y - WRIST, 0.008, 0.04))
        .hemmed(0.005)
        .painted(worn(colour))
}
