//! Who wears what.

use glam::vec3;

use super::head::Face;
use super::{Outfit, clothes, hair};
use crate::builtin::characters::sculpt::field::between;

pub fn person() -> Outfit {
    let face = Face {
        skin: vec3(0.47, 0.27, 0.18),
        hair: vec3(0.06, 0.036, 0.022),
        iris: vec3(0.04, 0.03, 0.02),
        ruggedness: 0.5,
        stubble: 0.0,
    };
    let hide = vec3(0.075, 0.042, 0.025);
    Outfit::new(face, 2800, |p| -between(p.y, 0.45, 0.99).max(p.x.abs() - 0.25)).wearing([
        hair::cropped(face),
        clothes::breeches(vec3(0.085, 0.1, 0.11)),
        clothes::belt(hide),
        clothes::shoes(hide),
        clothes::vest(vec3(0.15, 0.08, 0.04)),
        clothes::wristbands(hide),
    ])
}
