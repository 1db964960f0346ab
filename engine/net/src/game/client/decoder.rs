//! Reading a server's datagrams: undoing the deltas, and putting the journal together again.

use std::collections::BTreeMap;

use rainshadow_core::codec::Parsed;

use crate::game::replication::JournalEntry;
use crate::game::wire::bits::BitReader;
use crate::game::wire::decode;
use crate::game::wire::input::Acknowledgement;
use crate::game::wire::motion::PackedMotion;
use crate::game::wire::snapshot::{
    HISTORY, MAX_RECORDS, RecordHead, SnapshotHeader, ThingKey, Verdict,
};

/// Of the journal that has come but cannot be read yet, in bytes.
const MAX_UNREAD: usize = 16 << 20;

/// What a datagram says of one thing.
pub struct Record {
    pub index: u32,
    pub key: ThingKey,
    pub tick: u32,
    /// How much of the journal there was by then.
    pub journal_end: u64,
    pub motion: PackedMotion,
    pub look: Option<Vec<u8>>,
    pub properties: Option<Vec<u8>>,
    /// The thing that had its index before, and is gone.
    pub replaces: Option<ThingKey>,
}

/// What some datagrams have brought.
#[derive(Default)]
pub struct Received {
    pub tick: Option<u32>,
    pub verdict: Option<Verdict>,
    pub records: Vec<Record>,
    pub entries: Vec<JournalEntry>,
}

#[derive(Clone, Default)]
struct ReceivedDatagram {
    sequence: u32,
    tick: u32,
    records: Vec<(u32, PackedMotion)>,
}

pub struct Decoder {
    pub acknowledgement: Acknowledgement,
    ring: Vec<ReceivedDatagram>,
    /// The latest of each, by index.
    pub things: Vec<Option<(ThingKey, PackedMotion)>>,
    /// The start of an entry of the journal, and the stretches that lie beyond a gap.
    unread: Vec<u8>,
    early: BTreeMap<u64, Vec<u8>>,
    early_bytes: usize,
}

impl Decoder {
    pub fn new(journal: u64) -> Self {
        let (things, unread, early, early_bytes) = Default::default();
        let acknowledgement = Acknowledgement { journal, ..Acknowledgement::default() };
        Self {
            acknowledgement,
            ring: vec![ReceivedDatagram::default(); HISTORY as usize],
            things,
            unread,
            early,
            early_bytes,
        }
    }

    /// One that comes after a later one counts as lost, but for its part of the journal.
    pub fn read(&mut self, bytes: &[u8], received: &mut Received) -> Parsed<()> {
        let from = &mut BitReader::new(bytes);
        let header = SnapshotHeader::read(from)?;
        if let Some((offset, stretch)) = from.option(|from| Ok((from.count()?, from.blob()?)))? {
            self.take_stretch(offset, stretch, &mut received.entries)?;
        }
        let Some(ahead) =
            header.sequence.checked_sub(self.acknowledgement.newest).filter(|ahead| *ahead > 0)
        else {
            return Ok(());
        };
        let place = (header.sequence % HISTORY) as usize;
        let mut own = ReceivedDatagram {
            sequence: header.sequence,
            tick: header.tick,
            ..std::mem::take(&mut self.ring[place])
        };
        own.records.clear();
        while from.flag()? {
            if own.records.len() == MAX_RECORDS {
                return Err("it has too many records".into());
            }
            let record = self.read_record(from, &header)?;
            own.records.push((record.index, record.motion));
            received.records.push(record);
        }
        self.ring[place] = own;
        self.acknowledgement.newest = header.sequence;
        self.acknowledgement.mask = self.acknowledgement.mask.checked_shl(ahead).unwrap_or(0) | 1;
        (received.tick, received.verdict) =
            (Some(header.tick), header.verdict.or(received.verdict));
        Ok(())
    }

    fn read_record(&mut self, from: &mut BitReader<'_>, header: &SnapshotHeader) -> Parsed<Record> {
        let RecordHead { index, baseline, key, look, properties } =
            RecordHead::read(from, header.index_bits)?;
        let baseline = baseline.map(|back| {
            let sequence = header.sequence.checked_sub(back.into())?;
            let own = Some(&self.ring[(sequence % HISTORY) as usize])
                .filter(|own| own.sequence == sequence)?;
            Some((
                own.records.iter().find(|(other, _)| *other == index)?.1,
                header.tick.checked_sub(own.tick)?,
            ))
        });
        let (baseline, ticks) = baseline
            .unwrap_or(Some(Default::default()))
            .ok_or("it names a baseline that never came")?;
        let motion = PackedMotion::read(from, &baseline, ticks)?;
        self.things.resize(self.things.len().max(index as usize + 1), None);
        let former = self.things[index as usize].map(|(key, _)| key);
        let key = key.or(former).ok_or("it names a thing that never came")?;
        self.things[index as usize] = Some((key, motion));
        let (tick, journal_end, replaces) =
            (header.tick, header.journal_end, former.filter(|former| *former != key));
        Ok(Record { index, key, tick, journal_end, motion, look, properties, replaces })
    }

    fn take_stretch(
        &mut self,
        offset: u64,
        stretch: Vec<u8>,
        entries: &mut Vec<JournalEntry>,
    ) -> Parsed<()> {
        let kept = self.early.entry(offset).or_default();
        if stretch.len() > kept.len() {
            self.early_bytes += stretch.len() - kept.len();
            *kept = stretch;
        }
        while let Some(first) =
            self.early.first_entry().filter(|first| *first.key() <= self.acknowledgement.journal)
        {
            let (offset, stretch) = first.remove_entry();
            let new =
                stretch.get((self.acknowledgement.journal - offset) as usize..).unwrap_or_default();
            self.unread.extend_from_slice(new);
            self.acknowledgement.journal += new.len() as u64;
            self.early_bytes -= stretch.len();
        }
        if self.unread.len() + self.early_bytes + self.early.len() > MAX_UNREAD {
            return Err("its journal has too long a gap".into());
        }
        let mut rest = &self.unread[..];
        while let Some((length, after)) = rest.split_first_chunk()
            && let Some((entry, after)) =
                after.split_at_checked(u32::from_le_bytes(*length) as usize)
        {
            entries.push(decode(entry)?);
            rest = after;
        }
        self.unread.drain(..self.unread.len() - rest.len());
        Ok(())
    }
}
