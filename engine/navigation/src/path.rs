//! A path, and what came of looking for it.

use glam::DVec3;

use crate::coarse::Onward;
use crate::links::{LinkId, LinkKind};

/// What came of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathOutcome {
    /// The path ends at the goal.
    Reached,
    /// There is no mesh near the start, and the path is empty.
    StartOffMesh,
    /// There is none near the goal. The path goes as near to it as it can.
    GoalOffMesh,
    /// No way leads there. The path goes to the nearest point.
    Unreachable,
    /// The search met its limits before it knew. The path goes to the nearest point that it found.
    GaveUp,
    /// The way leads, or may lead, through cells that are beyond every viewer. The path goes as near as it can.
    Closed,
}

/// A point of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    /// On the mesh.
    pub position: DVec3,
    /// The path bends here only to get round a wall, so whoever can see the next point may cut it.
    pub is_tight: bool,
    /// The link that leads from here to the next point.
    pub link: Option<(LinkId, LinkKind)>,
}

impl Corner {
    pub(crate) fn at(position: DVec3) -> Self {
        Self { position, is_tight: false, link: None }
    }
}

/// A way over the mesh, pulled straight.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub(crate) corners: Vec<Corner>,
    pub(crate) outcome: PathOutcome,
    /// If it is only one leg of a long way, the rest of that.
    pub(crate) onward: Option<Onward>,
    /// The goal, on the mesh if it is near that.
    pub(crate) goal: DVec3,
}

impl Path {
    /// Why it ends where it does.
    pub fn outcome(&self) -> PathOutcome {
        self.outcome
    }

    /// Whether it ends at the goal.
    pub fn is_reached(&self) -> bool {
        self.outcome == PathOutcome::Reached
    }

    /// Its start, each corner and its end, with more between wherever the ground would otherwise rise or
    /// fall a quarter of a metre from the line.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.corners.iter().map(|corner| corner.position)
    }

    /// The links that it takes, each with the number of the point that it leaves from.
    pub fn links(&self) -> impl Iterator<Item = (usize, LinkId)> {
        self.corners.iter().enumerate().filter_map(|(at, corner)| Some((at, corner.link?.0)))
    }

    /// In metres, with its rises and falls.
    pub fn length(&self) -> f64 {
        self.corners
            .windows(2)
            .fold(0.0, |sum, ends| sum + ends[0].position.distance(ends[1].position))
    }
}
