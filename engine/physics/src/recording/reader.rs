//! Scrubbing a recording. It holds an index of the blocks and one tick, and a seek replays the
//! changes from the key tick before.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bytemuck::Zeroable;
use rainshadow_core::codec::{Parsed, Reader, decompress};
use rainshadow_core::error::{Error, InFile, Result};

use super::blocks::{
    BlockHeader, END, FORMAT, KEY_TICK, MAX_BLOCK_BYTES, MAX_SHAPES, MAX_TICKS, SHAPE, SIGNATURE,
    TICK, TickSummary, check_room,
};
use super::data::RecordedStep;
use super::shapes::RecordedShape;
use super::state::{ReplayedWorld, TickChanges};

const HEADER_BYTES: u64 = size_of::<BlockHeader>() as u64;
/// A year.
const MAX_SECONDS: f64 = 365.0 * 86_400.0;

#[derive(Clone, Copy)]
struct IndexedBlock {
    offset: u64,
    header: BlockHeader,
}

pub struct Recording {
    path: PathBuf,
    file: BufReader<File>,
    ticks: Vec<IndexedBlock>,
    shapes: Vec<IndexedBlock>,
    shortfall: Option<String>,
    /// The tick that `world` and `step` are of.
    now: Option<usize>,
    world: ReplayedWorld,
    step: RecordedStep,
}

impl Recording {
    /// A file that was cut short opens with its whole blocks, and has a [`Self::shortfall`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let metadata = path.metadata().in_file(path)?;
        if !metadata.is_file() {
            return Err(Error::file(path, "not a file"));
        }
        let mut file = BufReader::new(File::open(path).in_file(path)?);
        let (mut signature, mut format) = ([0; SIGNATURE.len()], [0; 4]);
        let start = file.read_exact(&mut signature).and_then(|()| file.read_exact(&mut format));
        if start.is_err() || signature != SIGNATURE {
            return Err(Error::file(path, "it is not a recording; --record writes one"));
        }
        let format = u32::from_le_bytes(format);
        if format != FORMAT {
            let cause = format!("it has format {format}, and this release reads format {FORMAT}");
            return Err(Error::file(path, cause));
        }
        let mut recording = Self {
            path: path.into(),
            file,
            ticks: Vec::new(),
            shapes: Vec::new(),
            shortfall: None,
            now: None,
            world: ReplayedWorld::default(),
            step: RecordedStep::default(),
        };
        recording.shortfall = recording.index(metadata.len()).err();
        Ok(recording)
    }

    fn index(&mut self, length: u64) -> Parsed<()> {
        let mut offset = (SIGNATURE.len() + size_of_val(&FORMAT)) as u64;
        loop {
            let cut_short = || format!("it is cut short at byte {offset}, as when a run is killed");
            if offset + HEADER_BYTES > length {
                return Err(cut_short());
            }
            let mut header = BlockHeader::zeroed();
            let read = self.file.read_exact(bytemuck::bytes_of_mut(&mut header));
            let in_block = |cause| in_block(offset, cause);
            read.map_err(|error| error.to_string()).and(header.check()).map_err(in_block)?;
            let next = offset + HEADER_BYTES + u64::from(header.length);
            match header.kind {
                _ if next > length => return Err(cut_short()),
                END if next < length => {
                    return Err(format!("it goes on after its end, at byte {next}"));
                }
                END => return Ok(()),
                _ => self.list(IndexedBlock { offset, header }).map_err(in_block)?,
            }
            self.file.seek_relative(header.length.into()).map_err(|error| error.to_string())?;
            offset = next;
        }
    }

    fn list(&mut self, block: IndexedBlock) -> Parsed<()> {
        let latest = self.ticks.last().map_or(0.0, |tick| tick.header.summary.seconds);
        match block.header.kind {
            SHAPE => {
                check_room(self.shapes.len(), MAX_SHAPES, "shapes")?;
                self.shapes.push(block);
            }
            TICK if self.ticks.is_empty() => return Err("no key tick comes before it".into()),
            TICK | KEY_TICK if !(latest..=MAX_SECONDS).contains(&block.header.summary.seconds) => {
                return Err("its time is out of order".into());
            }
            TICK | KEY_TICK => {
                check_room(self.ticks.len(), MAX_TICKS, "ticks")?;
                self.ticks.push(block);
            }
            _ => return Err("it is of no known kind".into()),
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Why the ticks stop before the run's end, if they do.
    pub fn shortfall(&self) -> Option<&str> {
        self.shortfall.as_deref()
    }

    pub fn tick_count(&self) -> usize {
        self.ticks.len()
    }

    /// `tick` is below [`Self::tick_count`].
    pub fn summary(&self, tick: usize) -> TickSummary {
        self.ticks[tick].header.summary
    }

    /// The tick that ends nearest to a time.
    pub fn tick_at(&self, seconds: f64) -> usize {
        let next = self.ticks.partition_point(|tick| tick.header.summary.seconds < seconds);
        let gap = |tick: &usize| (self.summary(*tick).seconds - seconds).abs();
        let near = (next.saturating_sub(1)..=next).filter(|tick| *tick < self.ticks.len());
        near.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
    }

    /// Of the latest seek. After one that failed, there is nothing.
    pub fn world(&self) -> &ReplayedWorld {
        &self.world
    }

    pub fn step(&self) -> &RecordedStep {
        &self.step
    }

    /// A damaged tick spoils those up to the next key tick, and no others.
    pub fn seek(&mut self, tick: usize) -> Result<()> {
        if self.now == Some(tick) {
            return Ok(());
        }
        let (now, mut world) = (self.now.take(), std::mem::take(&mut self.world));
        self.step = RecordedStep::default();
        let Some(so_far) = self.ticks.get(..=tick) else {
            return Err(Error::file(&self.path, format!("it has no tick {tick}")));
        };
        let key = so_far.iter().rposition(|it| it.header.kind == KEY_TICK).unwrap_or(0);
        let first = now.filter(|now| (key..tick).contains(now)).map_or(key, |now| now + 1);
        if first == key {
            world = ReplayedWorld::default();
        }
        for number in first..=tick {
            self.step = self.read(self.ticks[number], |payload| {
                world.apply(section(payload, TickChanges::read)?)?;
                if number == tick {
                    section(payload, RecordedStep::read)
                } else {
                    Ok(Default::default())
                }
            })?;
        }
        (self.now, self.world) = (Some(tick), world);
        Ok(())
    }

    pub fn shape(&mut self, number: u64) -> Result<RecordedShape> {
        let block = usize::try_from(number).ok().and_then(|number| self.shapes.get(number));
        let block =
            *block.ok_or_else(|| Error::file(&self.path, format!("it has no shape {number}")))?;
        self.read(block, |payload| section(payload, RecordedShape::read))
    }

    fn read<T>(
        &mut self,
        IndexedBlock { offset, header }: IndexedBlock,
        parse: impl FnOnce(&mut Reader<'_>) -> Parsed<T>,
    ) -> Result<T> {
        let mut payload = vec![0; header.length as usize];
        (self.file.seek(SeekFrom::Start(offset + HEADER_BYTES)))
            .and_then(|_| self.file.read_exact(&mut payload))
            .map_err(|error| error.to_string())
            .and_then(|()| header.check_payload(&payload))
            .and_then(|()| parse(&mut Reader(&payload)))
            .map_err(|cause| Error::file(&self.path, in_block(offset, cause)))
    }
}

fn in_block(offset: u64, cause: String) -> String {
    format!("the block at byte {offset}: {cause}")
}

fn section<T>(
    payload: &mut Reader<'_>,
    parse: impl FnOnce(&mut Reader<'_>) -> Parsed<T>,
) -> Parsed<T> {
    let plain = decompress(payload.bytes()?, MAX_BLOCK_BYTES as u64)?;
    let mut from = Reader(&plain);
    let value = parse(&mut from)?;
    from.0.is_empty().then_some(value).ok_or_else(|| "it goes on after its end".into())
}
