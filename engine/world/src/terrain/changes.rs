//! Edits to the ground, as its readers learn of them.

use rainshadow_core::geometry::Area;

/// What an edit changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeKind {
    /// A decal came or went. It does not show in texels larger than `size` metres.
    Decal {
        size: f64,
    },
    /// The heights, or the holes.
    Heights,
    Masks,
}

/// One edit, with the ground that it touched.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub area: Area,
    pub kind: ChangeKind,
}
