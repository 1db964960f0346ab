//! The journal: every break and other change of structure, in order, as one run of bytes that all
//! connections share. It goes in datagrams and not on the stream, where one loss would hold up all that follows.

use std::ops::Range;

use rainshadow_physics::internals::StructureChange;

use crate::game::wire::control::frame;

/// A tick, and its changes.
pub type JournalEntry = (u32, Vec<StructureChange>);

/// A new break goes out in so many ticks running. At 5% loss, one in 8,000 then misses them all.
const COPIES: usize = 3;
/// While no more bytes than this are unacknowledged, every datagram has them all.
const ALWAYS_REPEATED: u64 = 200;

#[derive(Default)]
pub struct Journal {
    start: u64,
    bytes: Vec<u8>,
}

impl Journal {
    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    pub fn append(&mut self, entry: &JournalEntry) {
        self.bytes.extend_from_slice(&frame(entry));
    }

    pub fn get(&self, range: Range<u64>) -> &[u8] {
        &self.bytes[(range.start - self.start) as usize..(range.end - self.start) as usize]
    }

    /// Forgets what everyone has.
    pub fn trim(&mut self, acknowledged: u64) {
        let spare = (acknowledged - self.start) as usize;
        if 2 * spare > self.bytes.len() {
            self.bytes.drain(..spare);
            self.start = acknowledged;
        }
    }
}

/// How much of it one connection has been sent.
pub struct JournalCursor {
    pub acknowledged: u64,
    /// How much had been sent at the end of each of the last ticks, the latest first.
    sent: [u64; COPIES],
    /// When the oldest byte that is not acknowledged was last sent or became the oldest.
    waited_since: u32,
}

impl JournalCursor {
    pub fn new(offset: u64) -> Self {
        Self { acknowledged: offset, sent: [offset; _], waited_since: 0 }
    }

    /// Returns false if it claims more than was sent.
    pub fn acknowledge(&mut self, offset: u64, tick: u32) -> bool {
        let is_possible = offset <= self.sent[0];
        if is_possible && offset > self.acknowledged {
            (self.acknowledged, self.waited_since) = (offset, tick);
        }
        is_possible
    }

    /// What to send in this tick, which is up to `room` bytes. New bytes come before repeats. The first range is for
    /// what was lost: it is sent once `patience` ticks have brought no word of it.
    pub fn take_due(
        &mut self,
        end: u64,
        room: u64,
        [tick, patience]: [u32; 2],
        is_sending: bool,
    ) -> [Range<u64>; 2] {
        let (acknowledged, sent) = (self.acknowledged, self.sent[0]);
        let until = end.min(sent + room);
        let mut from =
            self.sent[COPIES - 1].max(acknowledged).max(until.saturating_sub(room)).min(sent);
        if is_sending && until - acknowledged <= ALWAYS_REPEATED.min(room) {
            from = acknowledged;
        }
        let mut repair = acknowledged..acknowledged;
        if acknowledged == sent {
            self.waited_since = tick;
        } else if tick - self.waited_since > patience {
            repair.end = from.min(acknowledged + room - (until - from));
            self.waited_since = if repair.is_empty() { self.waited_since } else { tick };
        }
        self.sent.rotate_right(1);
        self.sent[0] = until;
        [repair, from..until]
    }
}
