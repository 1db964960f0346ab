//! Predictive interpolation, as in LEGO Fortnite. A body takes the server's velocity at once, and its
//! error in position becomes one more velocity: that error over the round-trip time. Rotation is treated alike.
//!
//! That velocity is integrated beside the solver, so that friction cannot take it and it adds no energy.
//! A body that rests on the server is pinned, so it costs nothing and cannot drift.

use glam::{DQuat, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_world::World;
use rainshadow_world::views::objects::ObjectView;
use rapier3d_f64::prelude::{Pose, RigidBodyHandle};

use super::super::Physics;
use super::Replica;
use crate::dormancy::Reach;
use crate::shared::{SharedBody, SharedMotion, turn_between};
use crate::solver::Kinematics;

/// An error of more metres is not smoothed away.
pub const SNAP_DISTANCE: f64 = 10.0;
/// An error of less, in metres and radians, is ended at once.
const NEGLIGIBLE: f64 = 2e-4;
/// A report is carried forward by no more seconds than this.
const LONGEST_GUESS: f64 = 0.25;

/// What a server has said of a body.
#[derive(Clone, Copy, Debug)]
pub struct BodyReport {
    /// At the end of one of its ticks.
    pub motion: SharedMotion,
    /// The seconds by which it is older than the end of the next step.
    pub age: f64,
    /// The body was put there, and did not get there.
    pub is_jump: bool,
}

/// What is left of a body's error.
pub struct Residual {
    offset: DVec3,
    turn: DVec3,
}

/// The share of an error that goes in a step, if it fades with the time constant `fade`.
pub fn fading_share(seconds: f64, fade: f64) -> f64 {
    1.0 - (-seconds / fade).exp()
}

/// The pose that has this centre of mass, which is at `local` in the body's axes.
fn pose_about(centre: DVec3, rotation: DQuat, local: DVec3) -> Pose {
    Pose::from_parts(centre - rotation * local, rotation)
}

impl Physics {
    pub(super) fn take_reports(&mut self, world: &mut World, replica: &mut Replica, seconds: f64) {
        let mut reports = Vec::from_iter(replica.reports.drain());
        reports.sort_unstable_by_key(|(name, _)| *name);
        for (name, report) in reports {
            // A cluster's centre of mass depends on which pieces it has.
            let is_outdated = replica.changes.iter().any(|(change, _)| match name {
                SharedBody::Cluster(id, _) => change.ruin() == Some(id),
                SharedBody::Assembly(_) => change.ruin().is_none(),
                SharedBody::Object(_) => false,
            });
            match self.handle_of(name).filter(|_| !is_outdated) {
                Some(body) => self.take_report(world, replica, body, report),
                None if matches!(name, SharedBody::Object(_)) => {}
                None => {
                    _ = replica
                        .reports
                        .insert(name, BodyReport { age: report.age + seconds, ..report })
                }
            }
        }
    }

    fn take_report(
        &mut self,
        world: &mut World,
        replica: &mut Replica,
        body: RigidBodyHandle,
        report: BodyReport,
    ) {
        let (state, motion) = (self.solver.state(body), report.motion);
        let (name, local) = (state.name, state.form.mass.centre);
        let pose = match (name, state.riders.first()) {
            (SharedBody::Object(_), Some(rider)) => {
                Pose::from_parts(motion.position, motion.rotation) * rider.local.inverse()
            }
            _ => pose_about(motion.position, motion.rotation, local),
        };
        let velocity = motion.velocity + motion.spin.cross(pose * local - motion.position);
        let target =
            SharedMotion { position: pose * local, rotation: pose.rotation, velocity, ..motion }
                .after(report.age.min(LONGEST_GUESS));

        let (now, at) = (self.solver.motion(body).pose, target.position.xz());
        let reach =
            Reach { viewers: &self.viewers, radius: ObjectView::of(world).streaming_radius() };
        let is_unseen = reach.has_left(Area { min: at, max: at });
        self.dormancy.recall(&mut self.solver, body);
        self.solver.pin(body, motion.is_resting || is_unseen);
        if !(motion.is_resting || is_unseen) {
            let moving = Kinematics { pose: now, centre: now * local, velocity, spin: motion.spin };
            self.solver.set_motion(body, moving);
        }
        let offset = target.position - now * local;
        let is_snap = offset.length() > SNAP_DISTANCE;
        if report.is_jump || is_unseen || is_snap {
            replica.counts.snaps += u64::from(!(report.is_jump || is_unseen));
            replica.residuals.remove(&name);
            self.solver.place(body, pose_about(target.position, target.rotation, local));
            self.place_riders(world, body, World::teleport_object);
        } else {
            let turn = turn_between(now.rotation, target.rotation);
            replica.residuals.insert(name, Residual { offset, turn });
        }
    }

    pub(super) fn fade_residuals(&mut self, replica: &mut Replica, share: f64) {
        replica.residuals.retain(|name, Residual { offset, turn }| {
            let Some(body) = self.handle_of(*name) else { return false };
            let is_over = offset.length() < NEGLIGIBLE && turn.length() < NEGLIGIBLE;
            let share = if is_over { 1.0 } else { share };
            let (now, local) =
                (self.solver.motion(body).pose, self.solver.state(body).form.mass.centre);
            let rotation = (DQuat::from_scaled_axis(*turn * share) * now.rotation).normalize();
            self.solver.place(body, pose_about(now * local + *offset * share, rotation, local));
            (*offset, *turn) = (*offset * (1.0 - share), *turn * (1.0 - share));
            !is_over
        });
    }
}
