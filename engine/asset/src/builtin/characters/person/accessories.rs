//! Footwear, belts, fastenings and what is carried.

use glam::{Vec3, vec3};

use super::body::{self, WRIST, to_arm, to_leg};
use super::clothes::{WAIST, draped, worn};
use crate::builtin::characters::sculpt::field::{
    Blend, between, cord, ellipsoid, limb, pleats, ramp, repeat, rounded_box, wrinkles,
};
use crate::builtin::characters::sculpt::{Finish, Layer};

const BRASS: Vec3 = vec3(0.42, 0.3, 0.11);

/// Shoes if `top` is at the ankle. Their tops are turned down.
pub fn boots(colour: Vec3, top: f32) -> Layer {
    let shape = move |p: Vec3| {
        let slouch =
            ramp(0.08, 0.13, p.y) * ramp(0.3, 0.15, p.y) * (1.0 + wrinkles(to_leg(p), 0.045));
        let cuff = ramp(0.8 * top - 0.006, 0.8 * top + 0.006, p.y);
        let shaft = body::leg(p) - 0.004 - 0.02 * top - 0.003 * slouch - 0.005 * cuff;
        body::shoe(p).join(shaft, 0.012).within(-p.y, 0.004)
    };
    Layer::new(Finish::Leather, 0.007, 340 + (top * 800.0) as usize, shape)
        .cut_to(move |p| p.y - top)
        .hemmed(0.012)
        .painted(worn(colour))
        .dyed(move |p| 0.8 * top - p.y, worn(colour * 1.5))
        .dyed(|p| p.y - 0.012, |_| vec3(0.035, 0.03, 0.03))
}

/// With its buckle. `ease` is over [`draped`].
pub fn belt(colour: Vec3, ease: f32) -> [Layer; 2] {
    let buckle = move |p: Vec3| {
        let frame = rounded_box(p.with_z(0.0), [0.0, WAIST, 0.0], [0.022, 0.023, 1.0], 0.008);
        (frame.abs() - 0.004).max(-p.z)
    };
    [
        Layer::new(Finish::Leather, 0.008, 70, move |p| draped(p) - ease)
            .cut_to(|p| (p.y - WAIST).abs() - 0.021)
            .hemmed(ease)
            .painted(worn(colour)),
        Layer::new(Finish::Leather, 0.003, 24, move |p| draped(p) - ease - 0.005)
            .cut_to(buckle)
            .painted(|_| BRASS),
    ]
}

/// A band round each arm, between two heights above the wrist.
pub fn cuffs(finish: Finish, colour: Vec3, [low, high]: [f32; 2], ease: f32) -> Layer {
    Layer::new(finish, 0.006, 70, move |p| body::arm(p) - ease)
        .cut_to(move |p| between(to_arm(p).y - WRIST, low, high))
        .hemmed(ease + 0.002)
        .painted(worn(colour))
}

/// Cloth that is rolled round the neck, and knotted with ends so long.
pub fn neckerchief(colour: Vec3, ends: f32) -> Layer {
    let shape = move |p: Vec3| {
        let roll = cord(body::neck(p) - 0.004, 0.65 * (p.y + 0.4 * p.z - 1.495), 0.011);
        let knot = ellipsoid(p, [0.0, 1.46, 0.068], [0.016, 0.014, 0.014]);
        let end = |x: f32| {
            limb(p, [[0.0, 1.455, 0.068, 0.009], [x, 1.45 - ends, 0.078 + 0.42 * ends, 0.009]])
        };
        roll.join(knot, 0.005).join(end(0.016).min(end(-0.012)), 0.005) - 0.001 * wrinkles(p, 0.018)
    };
    Layer::new(Finish::Cloth, 0.004, 220, shape).painted(worn(colour))
}

/// A cord that criss-crosses the front between two heights.
pub fn lacing(colour: Vec3, [low, high]: [f32; 2], ease: f32) -> Layer {
    let outline = move |p: Vec3| {
        let crossing = repeat(p.y - low - 0.02, 0.04).abs() - 0.6 * p.x.abs();
        (0.85 * crossing.abs() - 0.0028)
            .max(p.x.abs() - 0.028)
            .max(between(p.y, low, high))
            .max(-p.z)
    };
    Layer::new(Finish::Cloth, 0.0022, ((high - low) * 650.0) as usize, move |p| draped(p) - ease)
        .cut_to(outline)
        .painted(move |_| colour)
}

pub fn buttons(ease: f32) -> Layer {
    let shape = move |p: Vec3| cord(draped(p) - ease, cord(p.x, repeat(p.y, 0.05), 0.0), 0.009);
    Layer::new(Finish::Leather, 0.004, 120, shape)
        .cut_to(|p| between(p.y, 1.075, 1.375).max(-p.z))
        .painted(|_| BRASS)
}

/// A strap over the right shoulder.
pub fn baldric(colour: Vec3, ease: f32) -> Layer {
    Layer::new(Finish::Leather, 0.008, 110, move |p| draped(p) - ease)
        .cut_to(|p| ((0.8 * p.x + 0.6 * (p.y - 1.29)).abs() - 0.019).max(WAIST - p.y))
        .hemmed(0.008)
        .painted(worn(colour))
}

/// It hangs from the belt.
pub fn purse(colour: Vec3) -> Layer {
    let shape = |p: Vec3| {
        let at = p - vec3(0.1, 0.955, 0.12);
        let neck = limb(at, [[0.0, 0.04, -0.005, 0.014], [-0.005, 0.075, -0.018, 0.02]]);
        ellipsoid(at, [0.0; 3], [0.042, 0.046, 0.028]).join(neck, 0.012) - 0.002 * pleats(at, 7.0)
    };
    Layer::new(Finish::Leather, 0.005, 110, shape).painted(worn(colour))
}

/// With the arrows' feathers showing.
pub fn quiver(colour: Vec3) -> Layer {
    let upright = |p: Vec3| {
        vec3(0.91 * p.x + 0.41 * (p.y - 1.25), 0.91 * (p.y - 1.25) - 0.41 * p.x, p.z + 0.175)
    };
    let shape = move |p| {
        let q = upright(p);
        let case = limb(q, [[0.0, -0.24, 0.01, 0.032], [0.0, 0.3, -0.01, 0.043]])
            .within(q.y - 0.22, 0.006);
        let arrow = |x, z, top: f32| {
            limb(
                q,
                [
                    [x, 0.2, z, 0.005],
                    [1.3 * x, top - 0.08, z, 0.006],
                    [1.4 * x, top - 0.06, z, 0.012],
                    [1.5 * x, top, z, 0.008],
                ],
            )
        };
        case.min(arrow(-0.02, -0.01, 0.37))
            .min(arrow(0.0, -0.025, 0.39))
            .min(arrow(0.02, 0.0, 0.36))
    };
    Layer::new(Finish::Leather, 0.005, 220, shape)
        .painted(worn(colour))
        .dyed(move |p| 0.18 - upright(p).y, worn(colour * 0.5))
        .dyed(move |p| 0.23 - upright(p).y, worn(vec3(0.42, 0.38, 0.3)))
}
