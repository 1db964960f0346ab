//! A client's side of replication. Its physics breaks nothing by itself. It makes the server's changes
//! when they are due, and simulates between the server's reports of each body.

mod correction;
mod structures;

use std::time::Duration;

use rainshadow_core::error::Result;
use rainshadow_world::World;
use rustc_hash::FxHashMap;

use super::Physics;
use crate::event::PhysicsEvent;
use crate::shared::{SharedBody, StructureChange};
use correction::Residual;
pub use correction::{BodyReport, SNAP_DISTANCE, fading_share};

/// How well a replica has kept up.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReplicaCounts {
    /// Since it first joined.
    pub breaks: u64,
    /// Those of them that were made after their tick.
    pub late_breaks: u64,
    /// Errors that were too large to be smoothed away.
    pub snaps: u64,
}

#[derive(Default)]
pub struct Replica {
    /// Those that are due, each with the ticks by which it is late.
    changes: Vec<(StructureChange, u32)>,
    /// The latest of each body, until it has been taken in. One may wait for its body.
    reports: FxHashMap<SharedBody, BodyReport>,
    residuals: FxHashMap<SharedBody, Residual>,
    counts: ReplicaCounts,
}

// For the engine's other crates.
#[doc(hidden)]
impl Physics {
    /// Becomes a replica, or starts again as one: all is mended, and every body rests. `time` is the server's.
    pub fn start_replica(&mut self, world: &mut World, time: Duration) -> Result<()> {
        self.undo_damage(world)?;
        let counts = self.replica_counts();
        self.replica = Some(Replica { counts, ..Replica::default() });
        (self.time, self.files.anticipated) = (time, time);
        Vec::from_iter(self.solver.awake())
            .into_iter()
            .for_each(|body| self.solver.pin(body, true));
        Ok(())
    }

    /// Keeps the time of its recording and of the files' blasts, for ticks that are skipped.
    pub fn set_time(&mut self, time: Duration) {
        self.time = time;
    }

    /// The sum of its steps.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// For the next [`Self::step_replica`].
    pub fn queue_change(&mut self, change: StructureChange, ticks_late: u32) {
        self.replica.get_or_insert_default().changes.push((change, ticks_late));
    }

    /// The same. With `None`, the body is gone.
    pub fn queue_report(&mut self, body: SharedBody, report: Option<BodyReport>) {
        let reports = &mut self.replica.get_or_insert_default().reports;
        match report {
            Some(report) => reports.insert(body, report),
            None => reports.remove(&body),
        };
    }

    /// One tick. Errors fade with the time constant `fade`, in seconds.
    pub fn step_replica(
        &mut self,
        world: &mut World,
        step: Duration,
        viewers: &[glam::DVec3],
        fade: f64,
    ) -> Result<Vec<PhysicsEvent>> {
        self.gather(world, step, viewers)?;
        (self.time, self.ticks) = (self.time + step, self.ticks + 1);
        self.step_solver(step);
        self.finder.find(&mut self.solver);
        let mut replica = self.replica.take().unwrap_or_default();
        self.make_changes(world, &mut replica);
        self.take_reports(world, &mut replica, step.as_secs_f64());
        self.fade_residuals(&mut replica, fading_share(step.as_secs_f64(), fade));
        self.replica = Some(replica);
        self.publish(world)
    }

    pub fn replica_counts(&self) -> ReplicaCounts {
        self.replica.as_ref().map(|replica| replica.counts).unwrap_or_default()
    }

    /// Whether it has done all that it was told.
    pub fn is_replica_settled(&self) -> bool {
        self.replica.as_ref().is_none_or(|own| own.changes.is_empty() && own.residuals.is_empty())
    }
}
