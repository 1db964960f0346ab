//! A cloak, draped over the person's bind pose as chains that fall from the collar and slide off
//! the body's distance field.

use std::f32::consts::PI;

use glam::{Vec3, vec2, vec3};

use super::linen::{material, weave};
use super::person::body;
use super::sculpt::field::{Blend, curve, probe, ramp};
use crate::builtin::models::kit::Surface;

const ROWS: usize = 37;
/// All the way round. Those at the front end early.
const COLUMNS: usize = 72;
/// In metres.
const LINK: f32 = 0.034;
/// From the skin. Clothes take up some of it.
const CLEARANCE: f32 = 0.03;
/// By row: how far round it reaches each way from the spine, as a share of a half turn.
const SPAN: [(f32, f32); 6] =
    [(1.0, 1.0), (3.0, 0.82), (6.0, 0.56), (9.0, 0.37), (20.0, 0.36), (36.0, 0.4)];

pub fn cloak() -> Surface {
    let step = 2.0 / COLUMNS as f32;

    let chains = Vec::from_iter(
        (0..=COLUMNS).map(|column| hang(2.0 * column as f32 / COLUMNS as f32 - 1.0)),
    );
    let mut wool = Surface::new(material());
    let vertex = |index: usize| {
        let (column, row) = (index % (COLUMNS + 1), ROWS - 1 - index / (COLUMNS + 1));
        // Columns beyond the opening gather at its edge, where they make no triangles.
        let reach = curve(&SPAN, row as f32).min(1.0) / step;
        let (out, middle) = (column as f32 - COLUMNS as f32 / 2.0, COLUMNS as f32 / 2.0);
        let across = middle + if out.abs() > reach - 0.5 { reach.copysign(out) } else { out };
        let [left, right] = [across.floor(), across.ceil()].map(|at| chains[at as usize][row]);
        let uv = vec2(across / COLUMNS as f32, row as f32 / (ROWS - 1) as f32);
        let colour = vec3(0.2, 0.035, 0.03) * (1.0 - 0.3 * ramp(0.75, 1.0, uv.y));
        (left.lerp(right, across.fract()), uv, colour)
    };
    weave(&mut wool, COLUMNS + 1, (0..ROWS * (COLUMNS + 1)).map(vertex));
    wool
}

/// The chain that starts at `around`, from −1 to 1 with 0 on the spine.
fn hang(around: f32) -> [Vec3; ROWS] {
    let clear = |p| body::torso(p).join(body::neck(p), 0.03).join(body::arm(p), 0.03) - CLEARANCE;
    // Both ends of the collar are one place.
    let sine = if around.abs() == 1.0 { 0.0 } else { (PI * around).sin() };
    let out = vec3(-1.35 * sine, 0.0, -(PI * around).cos()).normalize();
    let mut end = vec3(0.0, 1.515 - 0.03 * out.z, -0.015) + out * 0.07;
    for _ in 0..4 {
        end -= out * clear(end);
    }
    let fold = 1.0 + (42.0 * around + 1.2 * (17.0 * around).sin()).cos();
    std::array::from_fn(|link| {
        let folded = end + out * fold * 0.024 * ramp(2.0, 36.0, link as f32).sqrt();
        let flare = 0.13 * ramp(4.0, 14.0, link as f32);
        let mut way = (out * flare - Vec3::Y).normalize();
        for _ in 0..6 {
            let (distance, gradient) = probe(clear, end + way * LINK, 0.004);
            let push = out * gradient.dot(out).max(0.3) + Vec3::Y * gradient.y;
            way = (way * LINK - push * distance.min(0.0)).normalize();
        }
        end += way * LINK;
        folded
    })
}
