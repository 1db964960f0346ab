//! A server's datagram: a header, a stretch of the journal, and a record for each of some things.
//!
//! A record leaves out whatever the client has acknowledged: the thing's key, its look and its properties.

use rainshadow_core::codec::Parsed;
use rainshadow_physics::WalkerState;
use rainshadow_physics::internals::SharedBody;
use rainshadow_world::ThingId;

use super::bits::{BitReader, BitWriter};
use super::walker::{read_walker, write_walker};

/// Both ends keep so many datagrams, as baselines.
pub const HISTORY: u32 = 256;
pub const MAX_RECORDS: usize = 128;
/// A server replicates up to 2²² things at once.
pub const MAX_INDEX_BITS: u32 = 22;
/// A look of more bytes is asked for over the stream.
pub const MAX_INLINE_LOOK: usize = 400;
/// Of all the properties of one thing, with their names, in bytes.
pub const MAX_PROPERTIES: usize = 512;

/// What a record is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ThingKey {
    Body(SharedBody),
    Plant(ThingId),
}

impl ThingKey {
    pub fn object(id: ThingId) -> Self {
        Self::Body(SharedBody::Object(id))
    }

    fn write(self, to: &mut BitWriter) {
        let (kind, id, number) = match self {
            Self::Body(SharedBody::Object(id)) => (0, Some(id), None),
            Self::Body(SharedBody::Cluster(id, number)) => (1, Some(id), Some(number)),
            Self::Body(SharedBody::Assembly(number)) => (2, None, Some(number)),
            Self::Plant(id) => (3, Some(id), None),
        };
        to.put(kind, 2);
        id.into_iter().for_each(|id| to.id(id.to_bits()));
        number.into_iter().for_each(|number| to.count(number));
    }

    fn read(from: &mut BitReader<'_>) -> Parsed<Self> {
        Ok(match from.get(2)? {
            0 => Self::object(ThingId::from_bits(from.id()?)),
            1 => Self::Body(SharedBody::Cluster(ThingId::from_bits(from.id()?), from.count()?)),
            2 => Self::Body(SharedBody::Assembly(from.count()?)),
            _ => Self::Plant(ThingId::from_bits(from.id()?)),
        })
    }
}

/// What the server has made of a player's inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    /// How many it has received, and how many of those it has run.
    pub received: u32,
    pub run: u32,
    pub state: WalkerState,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SnapshotHeader {
    /// From 1.
    pub sequence: u32,
    pub tick: u32,
    /// The journal's length at that tick.
    pub journal_end: u64,
    pub index_bits: u32,
    pub verdict: Option<Verdict>,
}

impl SnapshotHeader {
    pub fn write(&self, to: &mut BitWriter) {
        [self.sequence.into(), self.tick.into(), self.journal_end]
            .into_iter()
            .for_each(|it| to.count(it));
        to.put(self.index_bits, 5);
        to.flag(self.verdict.is_some());
        if let Some(Verdict { received, run, state }) = &self.verdict {
            to.count((*run).into());
            to.count((received - run).into());
            write_walker(to, state);
        }
    }

    pub fn read(from: &mut BitReader<'_>) -> Parsed<Self> {
        let (sequence, tick, journal_end) = (from.number()?, from.number()?, from.count()?);
        let index_bits = Some(from.get(5)?)
            .filter(|bits| *bits <= MAX_INDEX_BITS)
            .ok_or("it has too many things")?;
        let verdict = from.option(|from| {
            let (run, waiting) = (from.number()?, from.number()?);
            Ok(Verdict { received: run.saturating_add(waiting), run, state: read_walker(from)? })
        })?;
        Ok(Self { sequence, tick, journal_end, index_bits, verdict })
    }
}

/// All of a record but its motion, which follows. `Blob` is borrowed on the server, and owned on a client.
pub struct RecordHead<Blob> {
    pub index: u32,
    /// How many datagrams back its baseline is.
    pub baseline: Option<u8>,
    pub key: Option<ThingKey>,
    /// It is empty if it has to be asked for.
    pub look: Option<Blob>,
    pub properties: Option<Blob>,
}

impl RecordHead<&[u8]> {
    #[inline]
    pub fn write(&self, to: &mut BitWriter, index_bits: u32) {
        to.put(self.index, index_bits);
        to.flag(self.baseline.is_some());
        self.baseline.into_iter().for_each(|back| to.put(back.into(), 8));
        let has_more = self.key.is_some() || self.look.is_some() || self.properties.is_some();
        to.flag(has_more);
        if has_more {
            to.flag(self.key.is_some());
            self.key.into_iter().for_each(|key| key.write(to));
            for blob in [self.look, self.properties] {
                to.flag(blob.is_some());
                blob.into_iter().for_each(|bytes| to.blob(bytes));
            }
        }
    }
}

impl RecordHead<Vec<u8>> {
    pub fn read(from: &mut BitReader<'_>, index_bits: u32) -> Parsed<Self> {
        let (index, baseline) =
            (from.get(index_bits)?, from.option(|from| Ok(from.get(8)? as u8))?);
        let more = from.option(|from| {
            Ok((
                from.option(ThingKey::read)?,
                from.option(BitReader::blob)?,
                from.option(BitReader::blob)?,
            ))
        })?;
        let (key, look, properties) = more.unwrap_or_default();
        Ok(Self { index, baseline, key, look, properties })
    }
}
