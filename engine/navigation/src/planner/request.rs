//! What a path is asked for with.

use glam::{DVec2, DVec3};

use crate::coarse::Onward;
use crate::mesh::Snap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The mesh within `snap` of a point. The path goes on from there by `offset`, as far as a wall allows.
    At { point: DVec3, snap: Snap, offset: DVec2 },
    /// Anywhere over or under a point, or else as near as a short detour gets.
    Near(DVec3),
}

impl Goal {
    pub fn point(&self) -> DVec3 {
        match self {
            Self::At { point, .. } | Self::Near(point) => *point,
        }
    }
}

#[derive(Clone, Debug)]
pub struct PathRequest {
    pub from: DVec3,
    pub snap: Snap,
    pub goal: Goal,
    /// If not, a long path ends after its first leg.
    pub is_whole: bool,
    /// The least comes first.
    pub urgency: u8,
    /// The route that an earlier leg followed as far as `from`.
    pub onward: Option<Onward>,
}
