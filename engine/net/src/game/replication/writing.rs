//! Filling one connection's datagrams: the journal first, and then the things that matter most, within a
//! token bucket.

use std::ops::Range;

use super::connection::{Connection, DATAGRAM_OVERHEAD, MAX_DATAGRAMS};
use super::table::TickView;
use crate::game::wire::RATE;
use crate::game::wire::bits::MAX_PAYLOAD;
use crate::game::wire::motion::{PackedMotion, Presence};
use crate::game::wire::snapshot::{MAX_INLINE_LOOK, MAX_RECORDS, RecordHead, SnapshotHeader};

/// A client is sent a datagram in one tick of so many, or more often for a break. Half are sent in each.
const INTERVAL: u32 = 2;
/// One that has been silent for a second is sent only this often, and nothing but the time.
const SILENT_INTERVAL: u32 = 30;
/// The share of the tokens that is spent in the ordinary way. The rest is saved for bursts, for so many ticks.
const STEADY_SHARE: f32 = 0.96;
const SAVED_TICKS: f32 = 30.0;
/// What has come to rest within so many metres may take half of a datagram from the movers, and the rest a quarter.
const NEAR: u32 = 128;
/// So many entries of cells are looked at in a tick.
const MAX_SCANNED: u32 = 2048;
/// Past this share of loss the path is taken to be congested, and is sent less.
const BEARABLE_LOSS: f32 = 0.2;
/// The most that a header, and the place and length of a stretch of the journal, take.
const HEADER_BYTES: usize = 120;

/// How far a tick's datagrams have got.
struct Progress {
    /// The bytes of those that are finished, and those that ordinary and urgent records may bring that to.
    spent: usize,
    limits: [usize; 2],
    scanned: u32,
    /// The datagram has no more room, and something is waiting.
    is_full: bool,
}

impl Connection {
    pub(super) fn write_datagrams(&mut self, view: TickView<'_>) {
        let TickView { table, tick } = view;
        self.output.clear();
        self.ends.clear();
        let savings = self.rate * SAVED_TICKS;
        self.tokens = (self.tokens + self.rate).min(savings);
        let (phase, is_silent) = (
            tick.wrapping_add(self.player.0),
            self.silent_ticks(tick) > RATE + 2 * self.round_trip as u32,
        );
        if is_silent {
            if phase.is_multiple_of(SILENT_INTERVAL) {
                self.begin(view, 0..0, true);
                self.finish();
            }
            return;
        }
        let is_due = phase.is_multiple_of(INTERVAL);
        // Breaks may run up a debt, which the things then pay.
        let room = ((self.tokens + savings).max(0.0) as usize)
            .min((MAX_DATAGRAMS - 3) * (MAX_PAYLOAD - HEADER_BYTES));
        let patience = self.round_trip as u32 + 2 * INTERVAL;
        let mut stretches =
            self.journal.take_due(table.journal.end(), room as u64, [tick, patience], is_due);
        if !is_due && stretches.iter().all(Range::is_empty) {
            return;
        }
        let relief = (1.0 - 2.0 * (self.loss - BEARABLE_LOSS)).clamp(0.25, 1.0);
        let steady = if is_due { INTERVAL as f32 * self.rate * STEADY_SHARE * relief } else { 0.0 };
        // Even in debt, what is urgent is not left out altogether.
        let limits = [steady.min(self.tokens), (self.tokens * relief).max(steady / 2.0)]
            .map(|bytes| bytes.max(0.0) as usize);
        let mut progress = Progress { spent: 0, limits, scanned: 0, is_full: false };
        self.ranking.rank(&table.beacons, self.viewer, tick, limits[1]);

        while self.ends.len() < MAX_DATAGRAMS {
            let stretch = stretches.iter_mut().find(|own| !own.is_empty()).map_or(0..0, |own| {
                let end = own.end.min(own.start + (MAX_PAYLOAD - HEADER_BYTES) as u64);
                std::mem::replace(&mut own.start, end)..end
            });
            self.begin(view, stretch, is_due && self.ends.is_empty());
            progress.is_full = false;
            self.write_resting(view, &mut progress, true);
            self.write_movers(view, &mut progress);
            self.write_resting(view, &mut progress, false);
            progress.spent += self.finish();
            let is_worth_another = progress.is_full
                && progress.spent + 2 * DATAGRAM_OVERHEAD < self.limit_now(&progress);
            if !is_worth_another && stretches.iter().all(Range::is_empty) {
                break;
            }
        }
    }

    fn begin(&mut self, view: TickView<'_>, stretch: Range<u64>, has_verdict: bool) {
        if self.history.is_full() {
            self.settle_next(view);
        }
        self.history.begin(view.tick);
        self.writer.rewind(0);
        let header = SnapshotHeader {
            sequence: self.history.newest,
            tick: view.tick,
            journal_end: view.table.journal.end(),
            index_bits: view.table.index_bits(),
            verdict: has_verdict.then_some(self.verdict),
        };
        header.write(&mut self.writer);
        self.writer.flag(!stretch.is_empty());
        if !stretch.is_empty() {
            self.writer.count(stretch.start);
            self.writer.blob(view.table.journal.get(stretch));
        }
    }

    /// Returns what it costs.
    fn finish(&mut self) -> usize {
        self.writer.flag(false);
        self.output.extend_from_slice(self.writer.bytes());
        self.ends.push(self.output.len());
        let cost = self.writer.bytes().len() + DATAGRAM_OVERHEAD;
        self.tokens -= cost as f32;
        cost
    }

    fn spent(&self, progress: &Progress) -> usize {
        progress.spent + self.writer.bytes().len() + DATAGRAM_OVERHEAD
    }

    /// That of the next mover, or else of what is at rest.
    fn limit_now(&self, progress: &Progress) -> usize {
        progress.limits[usize::from(self.ranking.peek().is_some_and(|(_, is_urgent)| is_urgent))]
    }

    fn write_movers(&mut self, view: TickView<'_>, progress: &mut Progress) {
        while let Some((place, _)) = self.ranking.peek()
            && !progress.is_full
            && self.spent(progress) < self.limit_now(progress)
        {
            if self.write_record(view, view.table.mover_thing(place)) {
                self.ranking.pass();
            } else {
                progress.is_full = true;
            }
        }
    }

    /// Before the movers have had their turn, it takes only its share.
    fn write_resting(&mut self, view: TickView<'_>, progress: &mut Progress, is_first: bool) {
        while !progress.is_full && progress.scanned < MAX_SCANNED {
            let retry = self.retries.front().copied();
            let next = retry
                .map(|index| (Some(index), 0))
                .or_else(|| self.backlog.peek(&view.table.cells));
            let Some((thing, distance)) = next else { return };
            let parts = if !is_first {
                1
            } else if distance < NEAR {
                2
            } else {
                4
            };
            if self.spent(progress) >= progress.limits[0] / parts {
                return;
            }
            progress.scanned += 1;
            if thing.is_some_and(|index| !self.write_record(view, index)) {
                progress.is_full = true;
            } else if retry.is_some() {
                self.retries.pop_front();
            } else {
                self.backlog.pass();
            }
        }
    }

    /// Returns false if it does not fit. A thing that has nothing new takes no room.
    fn write_record(&mut self, TickView { table, tick }: TickView<'_>, index: u32) -> bool {
        let (thing, known) = (&table.things[index as usize], self.known[index as usize]);
        let sample = table.sample(thing);
        let is_moot = sample.motion.presence == Presence::Gone
            && !(thing.is_filed || known.was_sent || thing.properties_at > 0);
        if known.sent_at < sample.changed_at && !is_moot {
            let is_new = |at: u32| at > known.tick;
            let baseline = self.history.get(known.sequence).filter(|_| !is_new(thing.born_at));
            let description = thing.description.as_deref();
            let look = description.filter(|_| is_new(thing.look_at)).map(|own| &own.look[..]);
            let head = RecordHead {
                index,
                baseline: baseline.map(|own| (self.history.newest - own.sequence) as u8),
                key: is_new(thing.born_at).then_some(thing.key),
                look: look.map(|bytes| if bytes.len() > MAX_INLINE_LOOK { &[] } else { bytes }),
                properties: description
                    .filter(|_| is_new(thing.properties_at))
                    .map(|own| &own.properties[usize::from(own.owner == Some(self.player))][..]),
            };
            let (mark, to) = (self.writer.mark(), &mut self.writer);
            to.flag(true);
            head.write(to, table.index_bits());
            match baseline {
                Some(own) => sample.motion.write(
                    to,
                    &own.records[usize::from(known.place)].1,
                    tick - own.tick,
                ),
                None => sample.motion.write(to, &PackedMotion::default(), 0),
            }
            let records = &mut self.history.current().records;
            if self.writer.mark() >= 8 * MAX_PAYLOAD || records.len() == MAX_RECORDS {
                self.writer.rewind(mark);
                return false;
            }
            records.push((index, sample.motion));
            let known = &mut self.known[index as usize];
            (known.sent_at, known.was_sent) = (tick, true);
        }
        if let Some(place) = thing.mover {
            self.ranking.note_sent(place, &table.beacons[place as usize], tick);
        }
        true
    }
}
