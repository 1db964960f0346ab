//! Work that must not wait for the network.
//!
//! Heights, colliders and footprints read a pack from deep within their callers. While a thread is in an
//! attempt, a read that needs a download starts it and fails at once, and the attempt is made again later.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::LocalKey;

use super::PendingRead;

type Missed = Vec<Arc<PendingRead>>;

thread_local! {
    /// Present during an attempt.
    static MISSED: RefCell<Option<Missed>> = const { RefCell::new(None) };
    /// What the earlier attempts at the same work did without.
    static AWAITED: RefCell<Missed> = const { RefCell::new(Vec::new()) };
}

/// Runs `work` with `start` in a thread's slot, and gives what the slot then held.
fn lending<S: Default, T>(
    slot: &'static LocalKey<RefCell<S>>,
    start: S,
    work: impl FnOnce() -> T,
) -> (T, S) {
    struct Restore<S: Default + 'static>(&'static LocalKey<RefCell<S>>, S);
    impl<S: Default> Drop for Restore<S> {
        fn drop(&mut self) {
            self.0.set(std::mem::take(&mut self.1));
        }
    }
    let _outer = Restore(slot, slot.replace(start));
    (work(), slot.take())
}

fn with_missed<T>(start: Option<Missed>, work: impl FnOnce() -> T) -> (T, Missed) {
    let (value, missed) = lending(&MISSED, start, work);
    (value, missed.unwrap_or_default())
}

/// Whether this thread's attempt was put off until `read` had finished.
pub(crate) fn was_awaited(read: &Arc<PendingRead>) -> bool {
    AWAITED.with_borrow(|awaited| awaited.iter().any(|other| Arc::ptr_eq(other, read)))
}

/// Whether this thread has to do without `read` for now.
pub(crate) fn goes_without(read: &Arc<PendingRead>) -> bool {
    MISSED.with_borrow_mut(|missed| {
        let Some(missed) = missed.as_mut().filter(|_| !read.is_finished()) else { return false };
        if !missed.iter().any(|other| Arc::ptr_eq(other, read)) {
            missed.push(read.clone());
        }
        true
    })
}

/// What `work` gives, with a download that it did without.
pub(crate) fn noting_miss<T>(work: impl FnOnce() -> T) -> (T, Option<Arc<PendingRead>>) {
    let start = MISSED.with_borrow(|missed| missed.as_ref().map(|_| Vec::new()));
    let (value, missed) = with_missed(start, work);
    MISSED.with_borrow_mut(|outer| outer.iter_mut().for_each(|all| all.extend(missed.clone())));
    (value, missed.into_iter().next())
}

/// For work whose result is kept for good, and so has to be whole even within an attempt.
pub(crate) fn waiting<T>(work: impl FnOnce() -> T) -> T {
    with_missed(None, work).0
}

/// Runs queries of a world so that none waits for the network. What has not yet arrived of a pack from an
/// address is asked for, and meanwhile its ground is coarse, and a query that needs its objects fails.
///
/// It is for answers that last one frame, such as the height under a camera. Edit nothing within it.
pub fn without_waiting<T>(queries: impl FnOnce() -> T) -> T {
    with_missed(Some(Vec::new()), queries).0
}

/// What the attempts at one piece of work have asked for. It holds their bytes and their failures, so each
/// attempt gets further than the last even if no cache keeps them.
#[derive(Default)]
pub(crate) struct Downloads(Missed);

impl Downloads {
    /// What `work` gives, unless it did without something.
    pub fn attempt<T>(&mut self, work: impl FnOnce() -> T) -> Option<T> {
        if self.outstanding().is_some() {
            return None;
        }
        let ((value, missed), _) =
            lending(&AWAITED, self.0.clone(), || with_missed(Some(Vec::new()), work));
        let is_whole = missed.is_empty();
        self.0.extend(missed);
        is_whole.then_some(value)
    }

    fn outstanding(&self) -> Option<Arc<PendingRead>> {
        self.0.iter().find(|read| !read.is_finished()).cloned()
    }
}

/// Hands work to a pool of threads.
pub type Spawn = fn(Box<dyn FnOnce() + Send>);

/// Has `spawn` run `work` until it lacks nothing, and gives the result to `done`. No thread of that pool
/// waits for the network meanwhile, so a frame that shares the pool does not either.
pub fn spawn_reading<T>(
    spawn: Spawn,
    work: impl Fn() -> T + Send + 'static,
    done: impl FnOnce(T) + Send + 'static,
) {
    resume(Downloads::default(), spawn, work, done);
}

fn resume<T>(
    mut downloads: Downloads,
    spawn: Spawn,
    work: impl Fn() -> T + Send + 'static,
    done: impl FnOnce(T) + Send + 'static,
) {
    spawn(Box::new(move || match (downloads.attempt(&work), downloads.outstanding()) {
        (Some(value), _) => done(value),
        (None, Some(read)) => read.then(move || resume(downloads, spawn, work, done)),
        (None, None) => resume(downloads, spawn, work, done),
    }));
}
