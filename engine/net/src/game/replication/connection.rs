//! What one client is known to have, and its budget. Nothing here is shared, and it allocates only when the
//! table has grown.

use std::collections::VecDeque;

use glam::{Vec3, Vec3Swizzles};

use super::backlog::Backlog;
use super::history::SentHistory;
use super::journal::JournalCursor;
use super::ranking::Ranking;
use super::table::{Table, TickView};
use crate::game::player::PlayerId;
use crate::game::wire::RATE;
use crate::game::wire::bits::{BitWriter, MAX_PAYLOAD};
use crate::game::wire::input::Acknowledgement;
use crate::game::wire::snapshot::{MAX_RECORDS, Verdict};

/// What QUIC, UDP and IP add to a datagram, with its acknowledgements, in bytes.
pub const DATAGRAM_OVERHEAD: usize = 72;
/// Of the budget. With the savings that it starts with, no five seconds then go over it.
const REFILL_SHARE: f64 = 0.9;
/// In one tick.
pub(super) const MAX_DATAGRAMS: usize = 8;
/// A client that is this many bytes behind in the journal is dropped.
const MAX_JOURNAL_LAG: u64 = 4 << 20;

/// What a client has of one thing.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    /// The tick of the latest record that it has acknowledged, that one's datagram, and its place there.
    pub tick: u32,
    pub sequence: u32,
    pub place: u8,
    /// The tick of the latest that is not known to be lost.
    pub sent_at: u32,
    /// Whether any record has ever been sent under this index.
    pub was_sent: bool,
}

pub struct Connection {
    pub(super) player: PlayerId,
    /// What its next datagrams go by.
    pub viewer: Vec3,
    pub verdict: Verdict,
    acknowledgement: Acknowledgement,
    pub(super) known: Vec<Known>,
    pub(super) ranking: Ranking,
    pub(super) backlog: Backlog,
    /// The things at rest whose records were lost.
    pub(super) retries: VecDeque<u32>,
    pub(super) history: SentHistory,
    pub(super) journal: JournalCursor,
    /// Bytes that it may be sent in each tick, and those that it has saved up, which may be owed.
    pub(super) rate: f32,
    pub(super) tokens: f32,
    /// The share of its datagrams that has lately been lost, and its round trip in ticks.
    pub(super) loss: f32,
    pub(super) round_trip: f32,
    pub(super) heard_at: u32,
    pub(super) writer: BitWriter,
    /// This tick's datagrams, end to end, and where each ends.
    pub(super) output: Vec<u8>,
    pub(super) ends: Vec<usize>,
}

impl Connection {
    /// For a client that is told all of the journal so far in another way.
    pub fn new(player: PlayerId, table: &Table, tick: u32, kilobits_a_second: f64) -> Self {
        let mut own = Self {
            player,
            viewer: Vec3::ZERO,
            verdict: Verdict::default(),
            acknowledgement: Acknowledgement::default(),
            known: Vec::new(),
            ranking: Ranking::new(&table.beacons, tick),
            backlog: Backlog::default(),
            retries: VecDeque::with_capacity(16 * MAX_RECORDS),
            history: SentHistory::new(),
            journal: JournalCursor::new(table.journal.end()),
            rate: 0.0,
            tokens: 0.0,
            loss: 0.0,
            round_trip: 12.0,
            heard_at: tick,
            writer: BitWriter::default(),
            output: Vec::with_capacity(MAX_DATAGRAMS * MAX_PAYLOAD),
            ends: Vec::with_capacity(MAX_DATAGRAMS),
        };
        own.set_budget(kilobits_a_second);
        own
    }

    pub fn set_budget(&mut self, kilobits_a_second: f64) {
        self.rate = (REFILL_SHARE * kilobits_a_second * 1000.0 / 8.0 / f64::from(RATE)) as f32;
    }

    /// Returns false if it claims what was never sent. It is acted on in the next [`Self::update`].
    pub fn acknowledge(&mut self, acknowledgement: Acknowledgement, tick: u32) -> bool {
        let is_possible = acknowledgement.newest <= self.history.newest;
        if is_possible && acknowledgement.newest > self.acknowledgement.newest {
            (self.acknowledgement, self.heard_at) = (acknowledgement, tick);
        }
        is_possible && self.journal.acknowledge(acknowledgement.journal, tick)
    }

    pub fn journal_acknowledged(&self) -> u64 {
        self.journal.acknowledged
    }

    pub fn is_too_far_behind(&self, table: &Table) -> bool {
        table.journal.end() - self.journal.acknowledged > MAX_JOURNAL_LAG
    }

    pub fn silent_ticks(&self, tick: u32) -> u32 {
        tick - self.heard_at
    }

    /// Whether it has acknowledged all that is not moving.
    pub fn has_everything(&self, table: &Table) -> bool {
        let mut unsettled =
            (self.history.settled + 1..=self.history.newest).filter_map(|at| self.history.get(at));
        self.backlog.is_empty()
            && self.retries.is_empty()
            && self.journal.acknowledged == table.journal.end()
            && unsettled.all(|datagram| datagram.records.is_empty())
    }

    /// The second pass of a tick.
    pub fn update(&mut self, view: TickView<'_>) {
        let table = view.table;
        self.known.resize(table.things.len(), Known::default());
        self.ranking.follow(table.beacons.len(), &table.departures, view.tick);
        self.backlog.follow(&table.cells, self.viewer.xz());
        while self.history.settled < self.acknowledgement.newest {
            self.settle_next(view);
        }
        self.write_datagrams(view);
    }

    /// A client drops a datagram that comes after a later one. So one that is not acknowledged by then never is.
    pub(super) fn settle_next(&mut self, TickView { table, tick }: TickView<'_>) {
        self.history.settled += 1;
        let Some(datagram) = self.history.get(self.history.settled) else { return };
        let has_come = self.acknowledgement.has(datagram.sequence);
        self.loss += (f32::from(!has_come) - self.loss) / 64.0;
        if datagram.sequence == self.acknowledgement.newest {
            self.round_trip += ((tick - datagram.tick) as f32 - self.round_trip) / 8.0;
        }
        for (place, (index, _)) in datagram.records.iter().enumerate() {
            let known = &mut self.known[*index as usize];
            if has_come {
                (known.tick, known.sequence, known.place) =
                    (datagram.tick, datagram.sequence, place as u8);
            } else if known.sent_at == datagram.tick {
                known.sent_at = known.tick;
                match table.things[*index as usize].mover {
                    Some(place) => self.ranking.note_lost(place),
                    None => self.retries.push_back(*index),
                }
            }
        }
    }

    /// Those that the latest [`Self::update`] wrote.
    pub fn datagrams(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| &self.output[*start..*end])
    }
}
