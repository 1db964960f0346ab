//! One connection as a tick has it: bounded queues of what has come, and a way to send.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bytes::Bytes;

use crate::game::error::{GameError, Refusal};

/// Beyond so many unread datagrams, the oldest are dropped.
const MAX_DATAGRAMS: usize = 256;
/// Beyond so many unread messages, the stream is not read.
const MAX_MESSAGES: usize = 256;

/// Why a connection is over. With no refusal, it was lost.
#[derive(Clone, Debug)]
pub struct Ending {
    pub refusal: Option<Refusal>,
    pub cause: String,
}

impl Ending {
    pub fn lost(cause: impl ToString) -> Self {
        Self { refusal: None, cause: cause.to_string() }
    }

    pub fn refused(refusal: Refusal, cause: impl ToString) -> Self {
        Self { refusal: Some(refusal), cause: cause.to_string() }
    }

    /// Whether joining again could help.
    pub fn may_pass(&self) -> bool {
        matches!(self.refusal, None | Some(Refusal::Closing | Refusal::TooSlow))
    }

    pub fn into_error(self, address: &str) -> GameError {
        match self.refusal {
            Some(refusal) => GameError::Refused { refusal, cause: self.cause },
            None => GameError::network(address, self.cause),
        }
    }
}

/// No call waits.
pub trait Outlet: Send + Sync {
    fn send_datagram(&self, bytes: &[u8]);
    /// A frame, with its length. The connection ends if too many are waiting.
    fn send_message(&self, frame: Bytes);
    fn close(&self, refusal: Refusal, cause: &str);
    /// With the headers of UDP and IPv4.
    fn bytes_sent(&self) -> u64;
}

#[derive(Default)]
pub struct Mailbox {
    datagrams: Mutex<VecDeque<Bytes>>,
    messages: Mutex<VecDeque<Bytes>>,
    ending: OnceLock<Ending>,
}

fn locked(queue: &Mutex<VecDeque<Bytes>>) -> MutexGuard<'_, VecDeque<Bytes>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mailbox {
    pub fn deliver_datagram(&self, bytes: Bytes) {
        let mut queue = locked(&self.datagrams);
        if queue.len() >= MAX_DATAGRAMS {
            queue.pop_front();
        }
        queue.push_back(bytes);
    }

    pub fn is_full(&self) -> bool {
        locked(&self.messages).len() >= MAX_MESSAGES
    }

    pub fn deliver_message(&self, body: Bytes) {
        locked(&self.messages).push_back(body);
    }

    /// The first ending counts.
    pub fn end(&self, ending: Ending) {
        self.ending.get_or_init(|| ending);
    }
}

/// Dropping it closes the connection.
pub struct Link {
    pub(super) mailbox: Arc<Mailbox>,
    pub outlet: Arc<dyn Outlet>,
}

impl Link {
    pub fn take_datagram(&self) -> Option<Bytes> {
        locked(&self.mailbox.datagrams).pop_front()
    }

    pub fn take_message(&self) -> Option<Bytes> {
        locked(&self.mailbox.messages).pop_front()
    }

    pub fn send(&self, message: &impl serde::Serialize) {
        self.outlet.send_message(crate::game::wire::control::frame(message));
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.mailbox.ending.get()
    }

    pub fn close(&self, refusal: Refusal, cause: &str) {
        self.mailbox.end(Ending::refused(refusal, cause));
        self.outlet.close(refusal, cause);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.outlet.close(Refusal::Closing, "it has left");
    }
}
