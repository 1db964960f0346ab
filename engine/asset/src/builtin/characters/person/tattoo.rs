//! Tattoo coordinates: a conformal cylindrical map of the torso and of each limb. X is the part's
//! number plus the share of the way round it, and Y runs down in the same units.

use std::collections::HashMap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use super::body::{self, HIP, to_arm, to_leg};
use crate::builtin::characters::sculpt::shell::Shell;

/// Cuts the skin between its parts and along their seams, and gives each point's coordinates.
pub fn unwrap(skin: &mut Shell) -> Vec<Vec2> {
    skin.cut(beyond_arm);
    // Each seam is where its part's sideways coordinate changes sign, at the back.
    for part in 0..5 {
        skin.cut(|p| {
            let around = local(part, p);
            let is_near = part_of(p) == part || (part < 3 && beyond_arm(p).abs() < 0.004);
            if is_near && around.z < 0.0 { around.x } else { 0.0 }
        });
    }
    let (whole, mut made, mut uvs) = (std::mem::take(&mut skin.points), HashMap::new(), Vec::new());
    for triangle in &mut skin.triangles {
        let middle = triangle.iter().map(|at| whole[*at as usize].position).sum::<Vec3>() / 3.0;
        let part = part_of(middle);
        let near = coordinates(part, middle).x;
        for corner in triangle {
            let mut uv = coordinates(part, whole[*corner as usize].position);
            // A point on the seam takes its triangle's side of it.
            uv.x = part as f32 + (uv.x + (near - uv.x).round()).clamp(0.001, 0.999);
            *corner = *made.entry((*corner, uv.x.to_bits())).or_insert_with(|| {
                skin.points.push(whole[*corner as usize]);
                uvs.push(uv);
                uvs.len() as u32 - 1
            });
        }
    }
    uvs
}

/// Negative on the arms.
fn beyond_arm(p: Vec3) -> f32 {
    (body::arm(p) - body::torso(p).min(body::leg(p))).max(to_arm(p).y - 0.015)
}

/// The torso, the left and right arms, and the left and right legs are 0 to 4.
fn part_of(p: Vec3) -> usize {
    let side = usize::from(p.x < 0.0);
    if beyond_arm(p) < 0.0 {
        1 + side
    } else if p.y < HIP.y {
        3 + side
    } else {
        0
    }
}

/// With +Z through the middle of the part's map, +X to the right of that, and Y down from its top.
fn local(part: usize, p: Vec3) -> Vec3 {
    let right = if part % 2 == 1 { -1.0 } else { 1.0 };
    let (a, l) = (to_arm(p), to_leg(p));
    match part {
        // The torso is wider than it is deep. This evens out the steps round it.
        0 => vec3(p.x * 0.9, 1.48 - p.y, p.z),
        1 | 2 => vec3(a.z * right, 0.015 - a.y, a.x),
        _ => vec3((l.z + 0.015) * right, HIP.y - l.y, l.x),
    }
}

fn coordinates(part: usize, p: Vec3) -> Vec2 {
    // The girth at the top, and what it loses in a metre.
    let (girth, taper) = [(0.92, 0.25), (0.33, 0.25), (0.54, 0.36)][part.div_ceil(2)];
    let at = local(part, p);
    // The integral of length over girth, which keeps circles round as the part narrows.
    let down = -(1.0 - taper * at.y.max(0.0) / girth).ln() / taper;
    vec2(0.5 + at.x.atan2(at.z) / TAU, down)
}
