//! A bad network on demand. Its delays go by the game's own time, so that a slow machine does not shorten them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use rainshadow_core::math::Random;

use super::link::{Ending, Link, Mailbox, Outlet};
use crate::game::error::Refusal;
use crate::game::replication::DATAGRAM_OVERHEAD;

/// The same in both directions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NetworkConditions {
    /// Half of it goes each way.
    pub round_trip: Duration,
    /// The share of datagrams that is lost.
    pub loss: f64,
}

/// Holds things back for half a round trip, and loses some.
pub struct DelayLine<T> {
    pub conditions: NetworkConditions,
    random: Random,
    now: Duration,
    queue: VecDeque<(Duration, T)>,
}

impl<T> DelayLine<T> {
    pub fn new(conditions: NetworkConditions, seed: u64) -> Self {
        Self { conditions, random: Random::new(seed), now: Duration::ZERO, queue: VecDeque::new() }
    }

    /// What `is_reliable` is sent again, a round trip later, each time that it is lost.
    pub fn put(&mut self, item: T, is_reliable: bool) {
        let NetworkConditions { round_trip, loss } = self.conditions;
        let losses = (0..8).take_while(|_| f64::from(self.random.unit()) < loss).count() as u32;
        if is_reliable || losses == 0 {
            self.queue.push_back((self.now + round_trip / 2 + round_trip * losses, item));
        }
    }

    pub fn advance(&mut self, step: Duration) {
        self.now += step;
    }

    pub fn take_if(&mut self, is_overdue: impl Fn(&T) -> bool) -> Option<T> {
        self.queue
            .pop_front_if(|(due, item)| *due <= self.now || is_overdue(item))
            .map(|(_, item)| item)
    }
}

/// One direction of a connection that has no socket.
struct MemoryOutlet {
    /// Datagrams, and messages.
    lines: Mutex<[DelayLine<Bytes>; 2]>,
    to: Arc<Mailbox>,
    sent: AtomicU64,
}

impl MemoryOutlet {
    fn lines(&self) -> MutexGuard<'_, [DelayLine<Bytes>; 2]> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count(&self, bytes: usize) {
        self.sent.fetch_add((bytes + DATAGRAM_OVERHEAD) as u64, Ordering::Relaxed);
    }
}

impl Outlet for MemoryOutlet {
    fn send_datagram(&self, bytes: &[u8]) {
        self.count(bytes.len());
        self.lines()[0].put(Bytes::copy_from_slice(bytes), false);
    }

    fn send_message(&self, frame: Bytes) {
        self.count(frame.len());
        self.lines()[1].put(frame.slice(4..), true);
    }

    fn close(&self, refusal: Refusal, cause: &str) {
        self.to.end(Ending::refused(refusal, cause));
    }

    fn bytes_sent(&self) -> u64 {
        self.sent.load(Ordering::Relaxed)
    }
}

/// A connection within one program, on which every run is the same.
pub struct MemoryWire([Arc<MemoryOutlet>; 2]);

impl MemoryWire {
    pub(crate) fn new(conditions: NetworkConditions, seed: u64) -> (Self, [Link; 2]) {
        let mailboxes = [(); 2].map(|()| Arc::<Mailbox>::default());
        let outlets = [0, 1].map(|end: usize| {
            let lines = [0, 2].map(|kind| DelayLine::new(conditions, 4 * seed + kind + end as u64));
            Arc::new(MemoryOutlet {
                lines: lines.into(),
                to: mailboxes[1 - end].clone(),
                sent: 0.into(),
            })
        });
        let links = [0, 1]
            .map(|end| Link { mailbox: mailboxes[end].clone(), outlet: outlets[end].clone() });
        (Self(outlets), links)
    }

    /// Delivers what is due once `step` has passed.
    pub fn advance(&self, step: Duration) {
        for outlet in &self.0 {
            let [datagrams, messages] = &mut *outlet.lines();
            datagrams.advance(step);
            messages.advance(step);
            std::iter::from_fn(|| datagrams.take_if(|_| false))
                .for_each(|it| outlet.to.deliver_datagram(it));
            std::iter::from_fn(|| messages.take_if(|_| false))
                .for_each(|it| outlet.to.deliver_message(it));
        }
    }

    /// For what is sent from now on.
    pub fn set_conditions(&self, conditions: NetworkConditions) {
        self.0.iter().for_each(|outlet| {
            outlet.lines().iter_mut().for_each(|line| line.conditions = conditions)
        });
    }

    /// Sends the server a datagram as its client would.
    pub fn inject(&self, datagram: &[u8]) {
        self.0[1].to.deliver_datagram(Bytes::copy_from_slice(datagram));
    }
}
