//! Which movers one connection should be sent next.
//!
//! A drift that has not been sent stands for an error in velocity, so the error in position is about that times
//! the time since the last record. That product is the rank.

use glam::Vec3;

use super::movers::{Beacon, NEWS};
use crate::game::wire::snapshot::MAX_RECORDS;

/// A mover is worth sending from this rank. From this weighted drift it is urgent, whatever its age.
const LEAST_RANK: f32 = 16.0;
const URGENT_DRIFT: f32 = 150.0;
/// Set in the sorting key of one that is urgent. A positive number's own top bit is clear.
const URGENT: u32 = 1 << 31;

/// A mover's drift and the tick, as it was last sent.
#[derive(Clone, Copy)]
struct LastSent {
    drift: u32,
    tick: u32,
}

pub struct Ranking {
    /// By the movers' places.
    sent: Vec<LastSent>,
    /// Each is a sorting key and a place. Only those in `listed` count, and the rest is room to work in.
    entries: Vec<u64>,
    listed: std::ops::Range<usize>,
    /// Those of a lower rank were not worth sorting last time.
    cutoff: f32,
}

impl Ranking {
    /// All are news to it.
    pub fn new(beacons: &[Beacon], tick: u32) -> Self {
        let sent = beacons
            .iter()
            .map(|beacon| LastSent { drift: beacon.drift.wrapping_sub(NEWS as u32), tick });
        Self { sent: sent.collect(), entries: Vec::new(), listed: 0..0, cutoff: 0.0 }
    }

    /// Once a tick. Movers have come at the end of the list, and then some have left it.
    pub fn follow(&mut self, count: usize, departures: &[u32], tick: u32) {
        self.sent.resize(count + departures.len(), LastSent { drift: 0, tick: tick - 1 });
        departures.iter().for_each(|place| _ = self.sent.swap_remove(*place as usize));
    }

    pub fn note_sent(&mut self, place: u32, beacon: &Beacon, tick: u32) {
        self.sent[place as usize] = LastSent { drift: beacon.drift, tick };
    }

    pub fn note_lost(&mut self, place: u32) {
        let sent = &mut self.sent[place as usize];
        sent.drift = sent.drift.wrapping_sub(NEWS as u32 / 4);
    }

    /// Lists those that could fit in so many bytes: the urgent ones, and then the rest by rank.
    pub fn rank(&mut self, beacons: &[Beacon], viewer: Vec3, tick: u32, bytes: usize) {
        let (least, mut count) = (self.cutoff.max(LEAST_RANK).to_bits(), 0);
        self.entries.resize(self.entries.len().max(beacons.len()), 0);
        // Each is written, and kept only if it passes, so that there is no branch to mispredict.
        for (place, (beacon, sent)) in beacons.iter().zip(&self.sent).enumerate() {
            let drift = beacon.weighted_drift(viewer, sent.drift).max(0.0);
            let key = (drift * (tick - sent.tick) as i32 as f32).to_bits()
                | (URGENT * u32::from(drift >= URGENT_DRIFT));
            self.entries[count] = u64::from(key) << 32 | place as u64;
            count += usize::from(key >= least);
        }
        let most = (bytes / 8).clamp(1, 2 * MAX_RECORDS);
        self.cutoff /= 2.0;
        if count > most {
            let (_, next, _) = self.entries[..count].select_nth_unstable_by(most, |a, b| b.cmp(a));
            self.cutoff = 0.8 * f32::from_bits((*next >> 32) as u32 & !URGENT);
        }
        self.listed = 0..count.min(most);
        self.entries[self.listed.clone()].sort_unstable_by(|a, b| b.cmp(a));
    }

    /// The next one's place, and whether it is urgent.
    pub fn peek(&self) -> Option<(u32, bool)> {
        self.entries[self.listed.clone()]
            .first()
            .map(|entry| (*entry as u32, (entry >> 32) as u32 >= URGENT))
    }

    pub fn pass(&mut self) {
        self.listed.start += 1;
    }
}
