//! Shapes for debugging, and the wireframes that they are drawn as.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;

/// The lines in each of a sphere's three circles.
const CIRCLE_LINES: u32 = 32;

/// A line, a wireframe or a label, to hand to [`World::set_debug_layer`](crate::World::set_debug_layer).
/// Unless it is told otherwise it is white, and hidden by what stands before it.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct DebugShape {
    form: DebugForm,
    pen: DebugPen,
}

#[derive(Clone, Debug, PartialEq)]
enum DebugForm {
    Line([DVec3; 2]),
    Arrow([DVec3; 2]),
    Cuboid { centre: DVec3, size: DVec3, rotation: DQuat },
    Sphere { centre: DVec3, radius: f64 },
    Label { position: DVec3, text: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugPen {
    /// sRGB.
    pub colour: [u8; 3],
    /// Of a line, in pixels.
    pub width: f32,
    pub is_on_top: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct DebugLine {
    pub ends: [DVec3; 2],
    pub pen: DebugPen,
}

#[derive(Clone, Debug)]
pub struct DebugLabel {
    pub position: DVec3,
    pub text: String,
    pub pen: DebugPen,
}

impl DebugShape {
    fn new(form: DebugForm) -> Self {
        Self { form, pen: DebugPen { colour: [255; 3], width: 1.5, is_on_top: false } }
    }

    /// A straight line. One with no length is a dot.
    pub fn line(from: DVec3, to: DVec3) -> Self {
        Self::new(DebugForm::Line([from, to]))
    }

    /// A line with a head at `to`.
    pub fn arrow(from: DVec3, to: DVec3) -> Self {
        Self::new(DebugForm::Arrow([from, to]))
    }

    /// The edges of a box whose sides are `size` long, turned about its centre.
    pub fn cuboid(centre: DVec3, size: DVec3, rotation: DQuat) -> Self {
        Self::new(DebugForm::Cuboid { centre, size, rotation })
    }

    /// Three great circles of a sphere.
    pub fn sphere(centre: DVec3, radius: f64) -> Self {
        Self::new(DebugForm::Sphere { centre, radius })
    }

    /// Text that is centred just above a point, at one size however far that is. It may have several
    /// lines. A character that is not printable ASCII is drawn as an empty box.
    pub fn label(position: DVec3, text: impl Into<String>) -> Self {
        Self::new(DebugForm::Label { position, text: text.into() })
    }

    /// Sets its sRGB colour.
    pub fn colour(mut self, colour: [u8; 3]) -> Self {
        self.pen.colour = colour;
        self
    }

    /// Sets the width of its lines, from 0.5 to 32 pixels. The default is 1.5, and a label's letters
    /// grow with it.
    pub fn width(mut self, pixels: f32) -> Self {
        self.pen.width = pixels;
        self
    }

    /// Shows it through whatever stands before it.
    pub fn on_top(mut self) -> Self {
        self.pen.is_on_top = true;
        self
    }

    /// Checks it, and adds its lines to `lines`. A label is returned instead.
    pub(super) fn flatten(self, lines: &mut Vec<DebugLine>) -> Result<Option<DebugLabel>> {
        let Self { form, pen } = self;
        check_range("debug shape's width", pen.width.into(), 0.5..=32.0)?;
        let mut line = |ends: [DVec3; 2]| {
            ends.into_iter()
                .try_for_each(check_position)
                .map(|()| lines.push(DebugLine { ends, pen }))
        };
        match form {
            DebugForm::Line(ends) => line(ends)?,
            DebugForm::Arrow([from, to]) => {
                line([from, to])?;
                let (side, up) = (to - from).normalize_or(DVec3::Y).any_orthonormal_pair();
                for barb in [side, up, -side, -up] {
                    line([to.lerp(from, 0.18) + barb * 0.06 * from.distance(to), to])?;
                }
            }
            DebugForm::Cuboid { centre, size, rotation } => {
                for side in size.to_array() {
                    check_range("debug box's size", side, 0.0..=1e7)?;
                }
                if !rotation.length().is_normal() {
                    return Err(Error::argument(
                        "debug box's rotation",
                        "it is zero or not finite",
                    ));
                }
                let corner = |bits: u32| {
                    let signs = DVec3::from([1, 2, 4].map(|bit| f64::from(bits & bit != 0) - 0.5));
                    centre + rotation.normalize() * (signs * size)
                };
                for bit in [1, 2, 4] {
                    let mut starts = (0..8).filter(|bits| bits & bit == 0);
                    starts.try_for_each(|bits| line([bits, bits | bit].map(corner)))?;
                }
            }
            DebugForm::Sphere { centre, radius } => {
                check_range("debug sphere's radius", radius, 0.0..=1e7)?;
                for [u, v] in [[DVec3::X, DVec3::Y], [DVec3::Y, DVec3::Z], [DVec3::Z, DVec3::X]] {
                    let point = |step: u32| {
                        let (sin, cos) =
                            (TAU * f64::from(step) / f64::from(CIRCLE_LINES)).sin_cos();
                        centre + radius * (u * cos + v * sin)
                    };
                    (0..CIRCLE_LINES).try_for_each(|step| line([step, step + 1].map(point)))?;
                }
            }
            DebugForm::Label { position, text } => {
                return check_position(position).map(|()| Some(DebugLabel { position, text, pen }));
            }
        }
        Ok(None)
    }
}

fn check_position(point: DVec3) -> Result<()> {
    let check = |coordinate| check_range("debug shape's position", coordinate, COORDINATES);
    point.to_array().into_iter().try_for_each(check)
}
