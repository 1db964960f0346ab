//! A value that two threads hold by turns: a ticket lock, whose guard borrows nothing.
//!
//! The frame's thread keeps its guard in a struct, and lets go only while it waits. The standard
//! mutex allows neither that nor fairness, and an unfair lock would let ticks starve the frames.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

struct Queue<T> {
    /// Absent during a turn.
    value: Option<Box<T>>,
    tickets_given: u64,
    turns_over: u64,
}

/// It stands for the value only while it is held.
pub struct Turn<T> {
    queue: Arc<(Mutex<Queue<T>>, Condvar)>,
    value: Option<Box<T>>,
}

impl<T> Turn<T> {
    /// It starts out held.
    pub fn new(value: T) -> Self {
        let queue = Queue { value: None, tickets_given: 1, turns_over: 0 };
        Self { queue: Arc::new((Mutex::new(queue), Condvar::new())), value: Some(Box::new(value)) }
    }

    /// Another on the same value, which is not held.
    pub fn share(&self) -> Self {
        Self { queue: self.queue.clone(), value: None }
    }

    /// Waits for those who asked earlier, unless it is held already.
    pub fn hold(&mut self) {
        if self.value.is_some() {
            return;
        }
        let mut queue = self.queue.0.lock().unwrap_or_else(PoisonError::into_inner);
        let ticket = queue.tickets_given;
        queue.tickets_given += 1;
        let waited = self.queue.1.wait_while(queue, |queue| queue.turns_over < ticket);
        self.value = waited.unwrap_or_else(PoisonError::into_inner).value.take();
    }

    pub fn release(&mut self) {
        if let Some(value) = self.value.take() {
            let mut queue = self.queue.0.lock().unwrap_or_else(PoisonError::into_inner);
            (queue.value, queue.turns_over) = (Some(value), queue.turns_over + 1);
            self.queue.1.notify_all();
        }
    }

    /// Lets others have the value for as long as `wait` takes.
    pub fn lend<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        self.release();
        let outcome = wait();
        self.hold();
        outcome
    }
}

impl<T> Deref for Turn<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("it is used only while it is held")
    }
}

impl<T> DerefMut for Turn<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("it is used only while it is held")
    }
}

impl<T> Drop for Turn<T> {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_who_waits_is_served_before_one_who_asks_again() {
        let mut mine = Turn::new(Vec::new());
        let mut theirs = mine.share();
        let thread = std::thread::spawn(move || {
            theirs.hold();
            theirs.push("theirs");
        });
        while mine.queue.0.lock().unwrap().tickets_given < 2 && !thread.is_finished() {
            std::thread::yield_now();
        }
        mine.lend(|| ());
        mine.push("mine");
        assert_eq!(*mine, ["theirs", "mine"]);
    }
}
