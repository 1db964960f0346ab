//! A prim's transform, from its stack of operations.

use glam::{DMat4, DQuat, DVec3};

use super::Result;
use super::layer::Prim;

/// `stage` takes the place of the parent's transform for a prim that resets the stack.
pub fn placed(prim: &Prim, parent: DMat4, stage: DMat4) -> Result<DMat4> {
    prim.value("xformOpOrder").words().iter().try_fold(parent, |so_far, name| {
        Ok(match name.strip_prefix("!invert!") {
            _ if name == "!resetXformStack!" => stage,
            Some(name) => so_far * operation(prim, name)?.inverse(),
            None => so_far * operation(prim, name)?,
        })
    })
}

fn operation(prim: &Prim, name: &str) -> Result<DMat4> {
    let (kind, numbers) = (name.split(':').nth(1).unwrap_or_default(), prim.value(name).numbers());
    let fault = || format!("`{name}` is not a transform that can be read");
    // As in `rotateZXY` or `scaleX`.
    let verb = kind.trim_end_matches(['X', 'Y', 'Z']);
    let axes = Vec::from_iter(kind[verb.len()..].bytes().map(|axis| usize::from(axis - b'X')));
    Ok(match (verb, &axes[..], numbers) {
        (_, _, []) => DMat4::IDENTITY,
        ("translate", [], &[x, y, z]) => DMat4::from_translation(DVec3::new(x, y, z)),
        ("translate", &[axis], &[by]) => DMat4::from_translation(DVec3::AXES[axis] * by),
        ("scale", [], &[x, y, z]) => DMat4::from_scale(DVec3::new(x, y, z)),
        ("scale", &[axis], &[by]) => DMat4::from_scale(DVec3::AXES[axis] * (by - 1.0) + 1.0),
        ("rotate", &[axis], &[degrees]) => turn(axis, degrees),
        ("rotate", [_, _, _], [_, _, _]) => {
            axes.iter().rev().map(|at| turn(*at, numbers[*at])).product()
        }
        ("orient", [], &[w, x, y, z]) => DMat4::from_quat(DQuat::from_xyzw(x, y, z, w).normalize()),
        // USD multiplies rows by its matrices, so its rows are our columns.
        ("transform", [], _) => DMat4::from_cols_array(numbers.try_into().map_err(|_| fault())?),
        _ => return Err(fault()),
    })
}

fn turn(axis: usize, degrees: f64) -> DMat4 {
    DMat4::from_axis_angle(DVec3::AXES[axis], degrees.to_radians())
}
