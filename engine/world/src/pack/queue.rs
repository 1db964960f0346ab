//! The reads of one pack that wait for a thread. Each thread takes the most urgent, with all the
//! neighbours that merge with it, as an elevator scheduler does. What is asked for twice is read once.
//!
//! A failure goes only to those who waited for that read. Whoever asks later gets a new one, as the
//! cause may have passed.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::extent::{PackExtent, merge};
use super::medium::Medium;
use crate::tasks::{PendingRead, ReadOutcome, goes_without, spawn_download, spawn_io, was_awaited};

/// How many downloads that nobody waited for are held, lest no cache keep them until they are asked for again.
const UNCLAIMED: usize = 4;

struct QueuedRead {
    name: String,
    extent: PackExtent,
    read: Arc<PendingRead>,
}

#[derive(Default)]
struct QueueState {
    /// The most urgent first.
    waiting: Vec<QueuedRead>,
    /// Those that are under way, or whose outcome somebody still holds. The oldest comes first.
    known: HashMap<PackExtent, Vec<Weak<PendingRead>>>,
    /// Those that nobody holds are swept out when there are this many in all.
    sweep_at: usize,
    unclaimed: VecDeque<Arc<PendingRead>>,
}

pub(super) struct ReadQueue {
    pub medium: Medium,
    state: Mutex<QueueState>,
}

impl ReadQueue {
    pub fn new(medium: Medium) -> Arc<Self> {
        Arc::new(Self { medium, state: Mutex::default() })
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It never waits, even for the disk.
    pub fn start<'a>(
        self: &Arc<Self>,
        entries: impl IntoIterator<Item = (&'a str, PackExtent)>,
    ) -> Vec<Arc<PendingRead>> {
        let (reads, fresh) = self.register(entries);
        if self.medium.remote().is_none() {
            self.enqueue(fresh, false);
        } else if !fresh.is_empty() {
            // On the disk's threads, so that what is cached never waits behind a slow server.
            let queue = self.clone();
            spawn_io(move || queue.enqueue(queue.uncached(fresh), false));
        }
        reads
    }

    /// Waits for one entry, unless that would be for the network and this thread [may not](goes_without).
    pub fn read(self: &Arc<Self>, name: &str, extent: PackExtent) -> ReadOutcome {
        if self.medium.remote().is_none() {
            return self.medium.entry(name, extent);
        }
        let (mut reads, fresh) = self.register([(name, extent)]);
        let (read, missing) = (reads.remove(0), self.uncached(fresh));
        let is_new = !missing.is_empty();
        self.enqueue(missing, true);
        if !goes_without(&read) {
            return read.wait().clone();
        }
        if is_new {
            let queue = self.clone();
            read.clone().then(move || queue.hold(read));
        }
        Err("has not arrived yet".into())
    }

    fn hold(&self, read: Arc<PendingRead>) {
        if read.wait().is_ok() {
            let unclaimed = &mut self.lock().unclaimed;
            unclaimed.truncate(UNCLAIMED - 1);
            unclaimed.push_front(read);
        }
    }

    /// A promise for each entry, and those of them that nobody had asked for.
    fn register<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a str, PackExtent)>,
    ) -> (Vec<Arc<PendingRead>>, Vec<QueuedRead>) {
        let (QueueState { known, sweep_at, .. }, mut fresh) = (&mut *self.lock(), Vec::new());
        if known.len() >= *sweep_at {
            known.retain(|_, reads| reads.iter().any(|read| read.strong_count() > 0));
            *sweep_at = 2 * known.len() + 16;
            known.shrink_to(*sweep_at);
        }
        let promise = |(name, extent): (&str, PackExtent)| {
            let reads = known.entry(extent).or_default();
            reads.retain(|read| read.strong_count() > 0);
            let serves = |read: &Arc<PendingRead>| !read.has_failed() || was_awaited(read);
            reads.iter().filter_map(Weak::upgrade).find(serves).unwrap_or_else(|| {
                let read = Arc::<PendingRead>::default();
                reads.push(Arc::downgrade(&read));
                fresh.push(QueuedRead { name: name.into(), extent, read: read.clone() });
                read
            })
        };
        (entries.into_iter().map(promise).collect(), fresh)
    }

    /// Finishes those that the cache has, and returns the rest.
    fn uncached(&self, mut reads: Vec<QueuedRead>) -> Vec<QueuedRead> {
        reads.retain(|QueuedRead { name, extent, read }| {
            self.medium.cached(name, *extent).map(|bytes| read.finish(Ok(bytes))).is_none()
        });
        reads
    }

    fn enqueue(self: &Arc<Self>, reads: Vec<QueuedRead>, is_urgent: bool) {
        let (count, mut state) = (reads.len(), self.lock());
        let place = if is_urgent { 0 } else { state.waiting.len() };
        state.waiting.splice(place..place, reads);
        drop(state);
        for _ in 0..count {
            let queue = self.clone();
            match self.medium {
                Medium::File(_) => spawn_io(move || queue.serve()),
                Medium::Remote(_) => spawn_download(move || queue.serve()),
            }
        }
    }

    /// Reads one run, unless other threads have taken them all.
    fn serve(&self) {
        profiling::function_scope!();
        let mut state = self.lock();
        let runs = merge(state.waiting.iter().map(|queued| queued.extent));
        let Some(mut run) = runs.into_iter().find(|run| run.members.contains(&0)) else { return };
        run.members.sort_unstable();
        let members =
            Vec::from_iter(run.members.iter().rev().map(|index| state.waiting.remove(*index)));
        drop(state);

        let read_all = AssertUnwindSafe(|| {
            let all = self.medium.read(run.bytes.clone());
            for QueuedRead { name, extent, read } in members.iter().rev() {
                let start = (extent.offset - run.bytes.start) as usize;
                read.finish(match (&all, &self.medium) {
                    (Ok(all), medium) => {
                        let own = all.get(start..start + extent.length as usize);
                        medium.accept(name, *extent, own.unwrap_or_default().to_vec())
                    }
                    // A bad sector spoils only the entry that lies on it.
                    (Err(_), Medium::File(_)) => self.medium.entry(name, *extent),
                    (Err(cause), Medium::Remote(_)) => Err(cause.clone()),
                });
            }
        });
        // Or their readers would wait for ever.
        if catch_unwind(read_all).is_err() {
            members.iter().for_each(|it| it.read.finish(Err("made its reader panic".into())));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;
    use std::sync::mpsc::{Receiver, Sender, channel};

    use super::*;
    use crate::pack::RemotePack;
    use crate::tasks::Downloads;

    /// Each fetch waits for the reply that the test sends next.
    struct Prompted(Mutex<Receiver<ReadOutcome>>);

    impl RemotePack for Prompted {
        fn address(&self) -> &str {
            "test://pack"
        }
        fn length(&self) -> u64 {
            1
        }
        fn header(&self) -> &[u8] {
            &[]
        }
        fn fetch(&self, _: Range<u64>) -> ReadOutcome {
            self.0.lock().unwrap().recv().map_err(|error| error.to_string())?
        }
        fn cached(&self, _: &str, _: PackExtent) -> Option<Vec<u8>> {
            None
        }
        fn keep(&self, _: &str, _: PackExtent, _: &[u8]) {}
        fn check_unchanged(&self) -> Result<(), String> {
            Ok(())
        }
        fn is_cut_off(&self) -> bool {
            false
        }
    }

    /// Its one entry is the byte 7.
    fn prompted() -> (Arc<ReadQueue>, PackExtent, Sender<ReadOutcome>) {
        let (replies, receiver) = channel();
        let medium = Medium::Remote(AssertUnwindSafe(Arc::new(Prompted(receiver.into()))));
        let extent = PackExtent { checksum: crc32fast::hash(&[7]), offset: 0, length: 1 };
        (ReadQueue::new(medium), extent, replies)
    }

    #[test]
    fn a_failure_that_somebody_still_holds_is_not_given_to_a_later_reader() {
        let (queue, extent, replies) = prompted();
        replies.send(Err("away".into())).unwrap();
        let held = queue.start([("a", extent)]).remove(0);
        assert!(held.wait().is_err());
        replies.send(Ok(vec![7])).unwrap();
        assert_eq!(queue.read("a", extent), Ok(vec![7]));
    }

    #[test]
    fn an_attempt_gets_the_failure_that_it_waited_for_and_no_other() {
        let (queue, extent, replies) = prompted();
        let attempt = |downloads: &mut Downloads| downloads.attempt(|| queue.read("a", extent));
        let answer = |reply| {
            let read = queue.start([("a", extent)]).remove(0);
            replies.send(reply).unwrap();
            read.wait();
        };
        let [mut early, mut late] = <[Downloads; 2]>::default();
        assert_eq!(attempt(&mut early), None);
        answer(Err("away".into()));
        assert_eq!(attempt(&mut late), None);
        assert_eq!(attempt(&mut early), Some(Err("cannot be read: away".into())));
        answer(Ok(vec![7]));
        assert_eq!(attempt(&mut late), Some(Ok(vec![7])));
    }
}
