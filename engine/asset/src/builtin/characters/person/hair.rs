//! Hair, beards and hats: solids that sink into the head at their edges.

use glam::{Vec3, vec3};

use super::head::{Face, cranium, to_head};
use crate::builtin::characters::sculpt::field::{Blend, curve, folds, ramp};
use crate::builtin::characters::sculpt::{Finish, Piece};

/// Ridges that run back from the brow and down from the crown.
fn locks(h: Vec3) -> f32 {
    let from_crown = h - vec3(0.012, 0.1, 0.035);
    let along = vec3(0.0, 0.95, 0.3);
    let around = from_crown.reject_from(along).normalize_or_zero();
    folds(around * 0.06 + h * 0.22, [42.0; 3])
}

fn strands(colour: Vec3) -> impl Fn(Vec3) -> Vec3 {
    move |p| colour * (1.0 + 0.3 * locks(to_head(p)))
}

/// Negative on the scalp.
fn hairline(h: Vec3) -> f32 {
    let heights = [
        (-0.06, -0.058),
        (-0.03, -0.03),
        (-0.012, 0.018),
        (0.008, 0.016),
        (0.022, -0.012),
        (0.04, 0.025),
        (0.06, 0.056),
        (0.08, 0.062),
    ];
    0.5 * (curve(&heights, h.z) - h.y)
}

pub fn cropped(face: Face) -> Piece {
    let shape = move |p| {
        let h = to_head(p);
        let (scalp, locks) = (face.skull(h).join(super::body::neck(p), 0.012), locks(h));
        let depth = 0.007 + 0.008 * ramp(0.0, 0.08, h.y) + 0.002 * locks;
        (scalp - depth).within(hairline(h) - 0.002 * locks, 0.008)
    };
    Piece::new(Finish::Cloth, 0.004, 600, shape)
        .cut_to(|p| -cranium(to_head(p)) - 0.002)
        .overlapping(-0.02)
        .painted(strands(face.hair))
}
