//! The writing thread: from captured ticks to compressed blocks.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Weak};

use rainshadow_core::codec::{Parsed, Writer};
use rainshadow_core::id::ThingId;
use rapier3d_f64::math::Pose;
use rapier3d_f64::parry::shape::{Shape, SharedShape};
use rustc_hash::FxHashMap;

use super::blocks::{
    BlockHeader, END, FORMAT, KEY_TICK, MAX_SHAPES, MAX_TICKS, SHAPE, SIGNATURE, TICK, TickSummary,
    check_room, check_size,
};
use super::capture::{CapturedBodies, pose_of};
use super::contacts;
use super::data::{RecordedEvent, RecordedPart, RecordedQuery, RecordedStep};
use super::query_log::CapturedQueries;
use super::shapes::{RecordedShape, parts_of};
use super::state::ReplayedWorld;

/// One of zstd's fast levels, as this thread shares the cores with the solver.
const COMPRESSION: i32 = -4;
/// A key tick is due when the ticks since the last are this many times its size. So key ticks take
/// little of a file, and a seek reads little more than one of them does.
const KEY_SPACING: usize = 16;
/// Reading a block takes as long as this many bytes do, however small it is.
const BLOCK_OVERHEAD: usize = 4096;

#[derive(Default)]
pub struct CapturedTick {
    pub seconds: f64,
    pub awake: u32,
    pub bodies: CapturedBodies,
    pub batches: Vec<RecordedStep>,
    pub queries: CapturedQueries,
    pub events: Vec<RecordedEvent>,
}

pub struct RecordingWriter {
    file: BufWriter<File>,
    compressor: zstd::bulk::Compressor<'static>,
    world: ReplayedWorld,
    /// These three keep their memory from tick to tick, since fresh pages cost as much as filling them.
    scratch: (RecordedStep, [Writer; 2]),
    compressed: Vec<u8>,
    payload: Writer,
    ticks: usize,
    bytes_until_key: usize,
    shapes_by_content: FxHashMap<ThingId, u64>,
    /// Spares making the triangles again. The weak pointer keeps the address from being reused.
    shapes_by_address: FxHashMap<usize, (Weak<dyn Shape>, u64)>,
}

impl RecordingWriter {
    pub fn new(mut file: File) -> std::io::Result<Self> {
        file.write_all(&[&SIGNATURE[..], &FORMAT.to_le_bytes()].concat())?;
        Ok(Self {
            file: BufWriter::new(file),
            compressor: zstd::bulk::Compressor::new(COMPRESSION)?,
            world: ReplayedWorld::default(),
            scratch: Default::default(),
            compressed: Vec::new(),
            payload: Writer::default(),
            ticks: 0,
            bytes_until_key: 0,
            shapes_by_content: FxHashMap::default(),
            shapes_by_address: FxHashMap::default(),
        })
    }

    /// Until the recorder hangs up, or a write fails.
    pub fn run(mut self, ticks: Receiver<CapturedTick>) -> Parsed<()> {
        for tick in ticks {
            self.write_tick(tick)?;
        }
        self.write_block(END, TickSummary::default(), &[])?;
        self.flush()
    }

    fn write_tick(&mut self, tick: CapturedTick) -> Parsed<()> {
        profiling::function_scope!();
        check_room(self.ticks, MAX_TICKS, "ticks")?;
        let CapturedBodies { mut changes, shapes } = tick.bodies;
        for ((body, _), shapes) in changes.described.iter_mut().zip(shapes) {
            for (collider, shape) in body.colliders.iter_mut().zip(&shapes.colliders) {
                collider.parts = self.store_parts(parts_of(shape))?;
            }
            body.exact = self.store_parts(shapes.exact)?;
        }
        let (mut step, mut sections) = std::mem::take(&mut self.scratch);
        contacts::join(&mut step, &tick.batches);
        (step.events, step.queries_left_out) = (tick.events, tick.queries.left_out);
        step.queries.clear();
        for (query, shape) in tick.queries.kept {
            let parts = self.store_parts(shape.as_ref().map(parts_of).unwrap_or_default())?;
            step.queries.push(RecordedQuery { parts, ..query });
        }

        let is_key = self.bytes_until_key == 0;
        sections.iter_mut().for_each(|section| section.0.clear());
        if is_key {
            self.world.apply(changes)?;
            self.world.as_changes().write(&mut sections[0]);
            self.shapes_by_address.retain(|_, (shape, _)| shape.strong_count() > 0);
        } else {
            changes.write(&mut sections[0]);
            self.world.apply(changes)?;
        }
        step.write(&mut sections[1]);
        let summary = TickSummary {
            seconds: tick.seconds,
            awake: tick.awake,
            contacts: step.contacts.len() as u32,
            queries: step.queries.len() as u32,
            events: step.events.len() as u32,
        };
        let kind = if is_key { KEY_TICK } else { TICK };
        let cost = self.write_block(kind, summary, &sections)? + BLOCK_OVERHEAD;
        self.bytes_until_key =
            if is_key { KEY_SPACING * cost } else { self.bytes_until_key.saturating_sub(cost) };
        (self.ticks, self.scratch) = (self.ticks + 1, (step, sections));
        // From here the tick is safe, even if the process is killed.
        self.flush()
    }

    fn store_parts(&mut self, parts: Vec<(Pose, SharedShape)>) -> Parsed<Vec<RecordedPart>> {
        let part = |(pose, shape)| {
            Ok(RecordedPart { pose: pose_of(&pose), shape: self.store_shape(&shape)? })
        };
        parts.into_iter().map(part).collect()
    }

    /// Returns its number, which counts the shapes before it in the file.
    fn store_shape(&mut self, shape: &SharedShape) -> Parsed<u64> {
        let address = Arc::as_ptr(&shape.0).addr();
        if let Some((_, number)) = self.shapes_by_address.get(&address) {
            return Ok(*number);
        }
        let mut section = Writer::default();
        RecordedShape::of(&*shape.0).write(&mut section);
        let (content, count) = (ThingId::hashed(&[&section.0]), self.shapes_by_content.len());
        let number = *self.shapes_by_content.entry(content).or_insert(count as u64);
        if number == count as u64 {
            check_room(count, MAX_SHAPES, "shapes")?;
            self.write_block(SHAPE, TickSummary::default(), &[section])?;
        }
        self.shapes_by_address.insert(address, (Arc::downgrade(&shape.0), number));
        Ok(number)
    }

    /// Each section is compressed alone, so that a seek can pass over the contacts. Returns the
    /// payload's length.
    fn write_block(
        &mut self,
        kind: [u8; 4],
        summary: TickSummary,
        sections: &[Writer],
    ) -> Parsed<usize> {
        let Self { compressor, compressed, payload, .. } = self;
        payload.0.clear();
        for Writer(section) in sections {
            check_size(section.len())?;
            compressed.clear();
            compressed.reserve(zstd::zstd_safe::compress_bound(section.len()));
            compressor
                .compress_to_buffer(section, compressed)
                .map_err(|error| error.to_string())?;
            payload.list(compressed);
        }
        check_size(payload.0.len())?;
        let header = BlockHeader::new(kind, summary, &payload.0);
        (self.file.write_all(bytemuck::bytes_of(&header)))
            .and_then(|()| self.file.write_all(&payload.0))
            .map_err(|error| error.to_string())?;
        Ok(payload.0.len())
    }

    fn flush(&mut self) -> Parsed<()> {
        self.file.flush().map_err(|error| error.to_string())
    }
}
