//! Reading, decoding and freeing on other threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use rainshadow_core::error::Result;

use super::CellStore;
use super::assets::Asset;
use super::index::UnitId;
use super::store::Payload;
use crate::registry::Registry;
use crate::tasks::spawn_io;

pub(super) type Arrival = (UnitId, Result<Payload>);

pub(super) struct Job {
    pub store: Arc<CellStore>,
    pub registry: Arc<Registry>,
    pub unit: UnitId,
    pub needs: Vec<Asset>,
}

impl Job {
    pub fn run(self) -> Arrival {
        profiling::function_scope!();
        let load = AssertUnwindSafe(|| self.store.load(self.unit, &self.needs, &self.registry));
        // A host's decoder may panic, and the streamer would then wait for ever.
        let panicked = |_| Err(self.store.fault(self.unit, "decoding it panicked"));
        (self.unit, catch_unwind(load).unwrap_or_else(panicked))
    }
}

/// The tests have one that is slow, fails, and answers out of order.
pub(super) trait Loader: Send {
    fn start(&mut self, job: Job);
    /// With `waits`, a job must be under way.
    fn take(&mut self, waits: bool) -> Option<Arrival>;
    fn free(&mut self, payloads: Vec<Payload>);
}

pub(super) struct Background(Sender<Arrival>, Receiver<Arrival>);

impl Background {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self(sender, receiver)
    }
}

impl Loader for Background {
    fn start(&mut self, job: Job) {
        let sender = self.0.clone();
        // Sending fails only if the streamer is gone, and then nobody wants the unit.
        spawn_io(move || _ = sender.send(job.run()));
    }

    fn take(&mut self, waits: bool) -> Option<Arrival> {
        if waits { self.1.recv().ok() } else { self.1.try_recv().ok() }
    }

    fn free(&mut self, payloads: Vec<Payload>) {
        spawn_io(move || drop(payloads));
    }
}
