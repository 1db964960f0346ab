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
use crate::tasks::{PendingRead, spawn_io};

pub(super) type Arrival = (UnitId, Result<Payload>);

pub(super) struct Job {
    pub store: Arc<CellStore>,
    pub registry: Arc<Registry>,
    pub unit: UnitId,
    pub needs: Vec<Asset>,
}

impl Job {
    /// `read` has finished, if it is given.
    pub fn run(self, read: Option<&PendingRead>) -> Arrival {
        profiling::function_scope!();
        let load =
            AssertUnwindSafe(|| self.store.load((self.unit, read), &self.needs, &self.registry));
        // A host's decoder may panic, and the streamer would then wait for ever.
        let panicked = |_| Err(self.store.fault(self.unit, "decoding it panicked"));
        (self.unit, catch_unwind(load).unwrap_or_else(panicked))
    }
}

/// The tests have one that is slow, fails, and answers out of order.
pub(super) trait Loader: Send {
    fn start(&mut self, job: Job);
    /// Follows the starts of one update, which may be held back until then to be read together.
    fn flush(&mut self) {}
    /// With `waits`, a job must be under way.
    fn take(&mut self, waits: bool) -> Option<Arrival>;
    fn free(&mut self, payloads: Vec<Payload>);
}

pub(super) struct Background {
    batch: Vec<Job>,
    sender: Sender<Arrival>,
    receiver: Receiver<Arrival>,
}

impl Background {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self { batch: Vec::new(), sender, receiver }
    }
}

impl Loader for Background {
    fn start(&mut self, job: Job) {
        self.batch.push(job);
    }

    fn flush(&mut self) {
        let Some(first) = self.batch.first() else { return };
        let mut reads =
            first.store.start_reading(self.batch.iter().map(|job| job.unit)).into_iter();
        for job in self.batch.drain(..) {
            let (sender, read) = (self.sender.clone(), reads.next());
            let own = read.clone();
            // Sending fails only if the streamer is gone, and then nobody wants the unit.
            let decode = move || spawn_io(move || _ = sender.send(job.run(own.as_deref())));
            match read {
                Some(read) => read.then(decode),
                None => decode(),
            }
        }
    }

    fn take(&mut self, waits: bool) -> Option<Arrival> {
        if waits { self.receiver.recv().ok() } else { self.receiver.try_recv().ok() }
    }

    fn free(&mut self, payloads: Vec<Payload>) {
        spawn_io(move || drop(payloads));
    }
}
