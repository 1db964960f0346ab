//! The datagrams that one connection has been sent lately. One that is acknowledged holds baselines.

use crate::game::wire::motion::PackedMotion;
use crate::game::wire::snapshot::{HISTORY, MAX_RECORDS};

pub struct SentDatagram {
    pub sequence: u32,
    pub tick: u32,
    pub records: Vec<(u32, PackedMotion)>,
}

pub struct SentHistory {
    ring: Vec<SentDatagram>,
    /// The latest that was sent, and the latest whose fate is known.
    pub newest: u32,
    pub settled: u32,
}

impl SentHistory {
    pub fn new() -> Self {
        let empty =
            |_| SentDatagram { sequence: 0, tick: 0, records: Vec::with_capacity(MAX_RECORDS) };
        Self { ring: (0..HISTORY).map(empty).collect(), newest: 0, settled: 0 }
    }

    /// Whether another would take the place of one whose fate is not known.
    pub fn is_full(&self) -> bool {
        self.newest - self.settled >= HISTORY
    }

    pub fn get(&self, sequence: u32) -> Option<&SentDatagram> {
        Some(&self.ring[(sequence % HISTORY) as usize])
            .filter(|own| own.sequence == sequence && sequence > 0)
    }

    pub fn begin(&mut self, tick: u32) {
        self.newest += 1;
        let sequence = self.newest;
        let own = self.current();
        (own.sequence, own.tick) = (sequence, tick);
        own.records.clear();
    }

    pub fn current(&mut self) -> &mut SentDatagram {
        &mut self.ring[(self.newest % HISTORY) as usize]
    }
}
