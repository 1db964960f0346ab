//! How far a ragdoll's joints turn, learnt from the poses of its rig: the one at rest, and samples of
//! its clips. A joint within a limb that is only ever seen bent one way is a hinge. Any other is a ball.

use glam::{DQuat, DVec3};
use rapier3d_f64::prelude::Pose as Frame;

/// In radians. A hinge is seen to bend by at least the first, and bends by the second.
const TELLING_BEND: f64 = 0.2;
const FULL_BEND: f64 = 2.4;
/// Below a knee, a joint that never comes this near to straight is an ankle.
const STRAIGHT: f64 = 0.8;
/// The length of the sum of a hinge's bends, as a share of the sum of their lengths.
const AGREEMENT: f64 = 0.8;
/// What a ball has beyond its poses: about its bone, and across it for a hip or a shoulder, or any other.
const TWIST: f64 = 0.25;
const LIMB_SWING: f64 = 0.7;
const SWING: f64 = 0.4;
/// The solver's angles wrap at π.
const MOST_TURN: f64 = 2.6;

/// Two segments that meet, each with the direction of its bone in its own frame.
pub struct Meeting {
    pub directions: [DVec3; 2],
    /// How many segments of the same limb are above the second, if it is in one.
    pub place_in_limb: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Freedom {
    /// About an axis in the parent's frame, with its bend from straight between two angles.
    Hinge { axis: DVec3, directions: [DVec3; 2], bend: [f64; 2] },
    /// About each of the axes that `axes` has in the parent's frame and the child's. X is along the bone.
    Ball { axes: [DQuat; 2], least: DVec3, most: DVec3 },
}

/// A joint as the solver takes it. It turns about each of its axes within that one's limits, if any.
pub struct JointLimits {
    /// In the parent's frame and the child's.
    pub frames: [Frame; 2],
    pub turns: [Option<[f64; 2]>; 3],
}

impl Freedom {
    /// `turns` are the child's rotations within the parent, the one at rest first.
    pub fn learn(meeting: &Meeting, turns: &[DQuat]) -> Self {
        Self::hinge(meeting, turns).unwrap_or_else(|| {
            let own = DQuat::from_rotation_arc(DVec3::X, meeting.directions[1]);
            let axes = [turns[0] * own, own];
            let swing = if meeting.place_in_limb == Some(0) { LIMB_SWING } else { SWING };
            let (seen, play) =
                (|| turns.iter().map(|turn| angles(axes, *turn)), DVec3::new(TWIST, swing, swing));
            let [least, most] = [DVec3::min, DVec3::max].map(|pick| seen().fold(DVec3::ZERO, pick));
            Self::Ball { axes, least: least - play, most: most + play }
        })
    }

    fn hinge(&Meeting { directions, place_in_limb }: &Meeting, turns: &[DQuat]) -> Option<Self> {
        let place = place_in_limb.filter(|place| *place > 0)?;
        let bends = || turns.iter().map(|turn| directions[0].cross(*turn * directions[1]));
        // Weighted by their size, as the axis of a slight bend is mostly noise.
        let sum: DVec3 = bends().map(|bend| bend * bend.length()).sum();
        let axis = sum.try_normalize()?;
        let seen = || turns.iter().map(|turn| bend_about(axis, directions, *turn));
        let [least, most] = [seen().fold(f64::MAX, f64::min), seen().fold(0.0, f64::max)];
        let is_hinge = sum.length() > AGREEMENT * bends().map(DVec3::length_squared).sum::<f64>()
            && most > TELLING_BEND
            && (place == 1 || least < STRAIGHT);
        is_hinge.then_some(Self::Hinge {
            axis,
            directions,
            bend: [least.min(0.0), most.max(FULL_BEND)],
        })
    }

    /// For a child that starts at `start` within its parent. That is always allowed, so nothing snaps.
    pub fn limits(self, start: Frame) -> JointLimits {
        let around = |least: f64, now: f64, most: f64| {
            Some([least.max(-MOST_TURN).min(now), most.min(MOST_TURN).max(now)])
        };
        let (axes, turns) = match self {
            Self::Hinge { axis, directions, bend: [least, most] } => {
                let (now, own) = (
                    bend_about(axis, directions, start.rotation),
                    DQuat::from_rotation_arc(DVec3::X, axis),
                );
                (
                    [own, start.rotation.inverse() * own],
                    [around(least - now, 0.0, most - now), None, None],
                )
            }
            Self::Ball { axes, least, most } => {
                let now = angles(axes, start.rotation);
                (axes, [0, 1, 2].map(|axis| around(least[axis], now[axis], most[axis])))
            }
        };
        let frames = [(start.translation, axes[0]), (DVec3::ZERO, axes[1])];
        JointLimits {
            frames: frames.map(|(position, rotation)| Frame::from_parts(position, rotation)),
            turns,
        }
    }
}

fn bend_about(axis: DVec3, [upper, lower]: [DVec3; 2], turn: DQuat) -> f64 {
    let [upper, lower] = [upper, turn * lower].map(|bone| bone.reject_from_normalized(axis));
    upper.cross(lower).dot(axis).atan2(upper.dot(lower))
}

/// About each axis, as the solver measures them.
fn angles([parent, child]: [DQuat; 2], turn: DQuat) -> DVec3 {
    let between = parent.inverse() * turn * child;
    (between.xyz() * between.w.signum()).map(|sine| 2.0 * sine.atan2(between.w.abs()))
}
