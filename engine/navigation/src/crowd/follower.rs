//! Following a path's points. It holds no polygon, so tiles may come and go under it. Rays along the mesh
//! tell it when a corner can be cut, and when the crowd has pushed it off its way.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::coarse::Onward;
use crate::mesh::{Missing, NavMesh, Place};
use crate::path::{Corner, Path, PathOutcome};

/// In metres. From this near a corner it looks for the next in every tick, and from the second it goes on even if it sees none.
const AT_CORNER: [f64; 2] = [0.4, 0.05];
/// One that goes round no wall is left behind from this near, if the next can be seen.
const NEAR: f64 = 2.5;
/// A corner is aimed this far wide of, so that the next comes into sight before it is reached.
const BERTH: f64 = 0.15;
/// In seconds. It needs a new path after so long with its next point out of sight.
const LOST_AFTER: f32 = 1.0;

#[derive(Clone, Debug)]
pub struct PathFollower {
    path: Path,
    /// The point that it is going to.
    next: usize,
    /// Where it steers for that, and the length of the path from there on.
    aim: DVec2,
    beyond: f64,
    /// Seconds for which it has not seen that point.
    lost: f32,
}

impl PathFollower {
    /// It is `None` for a path with no points.
    pub fn new(path: Path) -> Option<Self> {
        let first = path.corners.first()?;
        let next = usize::from(first.link.is_none() && path.corners.len() > 1);
        let mut follower = Self { path, next, aim: DVec2::ZERO, beyond: 0.0, lost: 0.0 };
        follower.go_to(next);
        Some(follower)
    }

    /// Adds a leg that starts where it ends, and forgets most of what lies behind.
    pub fn extend(&mut self, mut leg: Path) {
        let kept = self.next.saturating_sub(1);
        let end = self.path.corners.len() - usize::from(!leg.corners.is_empty());
        leg.corners.splice(..0, self.path.corners[kept..end].iter().copied());
        self.path = leg;
        self.go_to(self.next - kept);
    }

    fn go_to(&mut self, next: usize) {
        let corners = &self.path.corners;
        let (point, rest) = (corners[next].position.xz(), corners[next..].windows(2));
        self.beyond = rest.map(|ends| ends[0].position.distance(ends[1].position)).sum();
        self.aim = match (next.checked_sub(1), corners.get(next + 1)) {
            (Some(before), Some(after)) if corners[next].link.is_none() => {
                let from = |other: &Corner| (point - other.position.xz()).normalize_or_zero();
                point
                    + (10.0 * (from(&corners[before]) + from(after))).clamp_length_max(1.0) * BERTH
            }
            _ => point,
        };
        self.next = next;
    }

    pub fn outcome(&self) -> PathOutcome {
        self.path.outcome
    }

    /// The route, if the path is only a leg of it.
    pub fn onward(&self) -> Option<&Onward> {
        self.path.onward.as_ref()
    }

    /// The goal as the search found it, before any offset.
    pub fn goal(&self) -> DVec3 {
        self.path.goal
    }

    /// The points that it has yet to pass. There is always one.
    pub fn ahead(&self) -> &[Corner] {
        &self.path.corners[self.next..]
    }

    pub fn end(&self) -> DVec3 {
        self.path.corners[self.path.corners.len() - 1].position
    }

    pub fn aim(&self) -> DVec2 {
        self.aim
    }

    /// In metres, to its end.
    pub fn remaining(&self, from: DVec2) -> f64 {
        from.distance(self.aim) + self.beyond
    }

    /// The same, but to the goal itself. It orders a group whose members each have a spot of their own there.
    pub fn rank(&self, from: DVec2) -> f64 {
        let last_corner = match self.ahead() {
            [.., corner, _] => corner.position.xz(),
            _ => from,
        };
        self.remaining(from) - last_corner.distance(self.end().xz())
            + last_corner.distance(self.path.goal.xz())
    }

    /// Whether no wall or link is left between it and its end.
    pub fn is_on_last_stretch(&self) -> bool {
        self.path.onward.is_none()
            && self.ahead().iter().all(|corner| !corner.is_tight && corner.link.is_none())
    }

    pub fn is_lost(&self) -> bool {
        self.lost > LOST_AFTER
    }

    /// Goes on to the point after a link that has been crossed.
    pub fn land(&mut self) {
        self.go_to((self.next + 2).min(self.path.corners.len() - 1));
    }

    /// Leaves behind a corner that it has got round. It is cheap enough for every tick.
    pub fn pass_corner(&mut self, mesh: &impl NavMesh, place: Place) {
        let [Corner { link: None, position, .. }, after, ..] = self.ahead() else { return };
        let at = place.position.xz();
        let gap = at.distance_squared(self.aim).min(at.distance_squared(position.xz())).sqrt();
        if gap < AT_CORNER[1] || gap < AT_CORNER[0] && sees(mesh, place, after) != Ok(false) {
            self.go_to(self.next + 1);
        }
    }

    /// Looks along the mesh, `seconds` after it last did.
    pub fn look(&mut self, mesh: &impl NavMesh, place: Place, seconds: f32) {
        let (at, sees) = (place.position.xz(), |corner: &Corner| sees(mesh, place, corner));
        for _ in 0..3 {
            let [corner @ Corner { link: None, .. }, after, ..] = self.ahead() else { break };
            let (from, to) = (corner.position.xz(), after.position.xz());
            let is_done =
                corner.is_tight || from.distance(at) < NEAR || (at - from).dot(to - from) > 0.0;
            if !(is_done && sees(after) == Ok(true)) {
                break;
            }
            self.go_to(self.next + 1);
            self.lost = 0.0;
        }
        if sees(&self.ahead()[0]) != Ok(false) {
            self.lost = 0.0;
            return;
        }
        self.lost += seconds;
        let before = self.next.checked_sub(1).map(|at| self.path.corners[at]);
        if before.is_some_and(|at| {
            at.is_tight
                && at.position.xz().distance(place.position.xz()) > 2.0 * AT_CORNER[0]
                && sees(&at) == Ok(true)
        }) {
            self.go_to(self.next - 1);
        }
    }

    /// Moves `distance` along the path with no mesh, as far as a link or the end.
    pub fn coast(&mut self, mut at: DVec3, mut distance: f64) -> DVec3 {
        loop {
            let corner = self.ahead()[0];
            let gap = at.xz().distance(corner.position.xz());
            if gap > distance {
                return at.lerp(corner.position, distance / gap);
            }
            if corner.link.is_some() || self.ahead().len() == 1 {
                return corner.position;
            }
            (at, distance) = (corner.position, distance - gap);
            self.go_to(self.next + 1);
        }
    }
}

/// A ray that ends over or under a point is on another floor.
fn sees(mesh: &impl NavMesh, from: Place, corner: &Corner) -> Result<bool, Missing> {
    let offset = mesh.ray(from, corner.position.xz())?.0.position - corner.position;
    Ok(offset.xz().length() < 0.05 && offset.y.abs() < mesh.settings().storey())
}
