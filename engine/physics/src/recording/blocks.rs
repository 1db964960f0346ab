//! The file: a signature, and then blocks that are only ever appended. Each has a checksum of its
//! header and another of its payload, so a reader can index a file by the headers alone.

use bytemuck::{Pod, Zeroable};
use rainshadow_core::codec::Parsed;

pub const SIGNATURE: [u8; 12] = *b"RAINSHADOWPR";
pub const FORMAT: u32 = 1;

/// Of a payload, and of each of its sections once it is decompressed.
pub const MAX_BLOCK_BYTES: usize = 256 << 20;
/// Over 38 hours at 60 ticks a second.
pub const MAX_TICKS: usize = 1 << 23;
pub const MAX_SHAPES: usize = 1 << 22;

pub const SHAPE: [u8; 4] = *b"SHAP";
/// A tick that lists every body, and so needs none before it.
pub const KEY_TICK: [u8; 4] = *b"KEYT";
pub const TICK: [u8; 4] = *b"TICK";
pub const END: [u8; 4] = *b"DONE";

/// What a timeline shows of a tick without reading it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct TickSummary {
    /// The simulation's time at the end of the step.
    pub seconds: f64,
    pub awake: u32,
    pub contacts: u32,
    pub queries: u32,
    pub events: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct BlockHeader {
    pub kind: [u8; 4],
    pub length: u32,
    /// Zeros, unless it is a tick.
    pub summary: TickSummary,
    payload_checksum: u32,
    checksum: u32,
}

impl BlockHeader {
    pub fn new(kind: [u8; 4], summary: TickSummary, payload: &[u8]) -> Self {
        let (length, payload_checksum) = (payload.len() as u32, crc32fast::hash(payload));
        let header = Self { kind, length, summary, payload_checksum, checksum: 0 };
        Self { checksum: header.own_checksum(), ..header }
    }

    fn own_checksum(&self) -> u32 {
        crc32fast::hash(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, checksum)])
    }

    pub fn check(&self) -> Parsed<()> {
        if self.checksum != self.own_checksum() {
            return Err("its header is damaged".into());
        }
        check_size(self.length as usize)
    }

    pub fn check_payload(&self, payload: &[u8]) -> Parsed<()> {
        let is_sound = crc32fast::hash(payload) == self.payload_checksum;
        is_sound.then_some(()).ok_or_else(|| "it is damaged".into())
    }
}

pub fn check_size(bytes: usize) -> Parsed<()> {
    let fault = || format!("it is over the limit of {} MiB a block", MAX_BLOCK_BYTES >> 20);
    (bytes <= MAX_BLOCK_BYTES).then_some(()).ok_or_else(fault)
}

/// `count` are there already.
pub fn check_room(count: usize, limit: usize, what: &str) -> Parsed<()> {
    (count < limit).then_some(()).ok_or_else(|| format!("it is over the limit of {limit} {what}"))
}
