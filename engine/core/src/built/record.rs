//! A built result as it is stored and sent: `RAINBILT`, a version, its key, the 128-bit XXH3 of the
//! rest, and then the result in Zstandard.

use xxhash_rust::xxh3::xxh3_128;

use super::BuildKey;
use crate::codec::{Parsed, Reader, decompress};

const MAGIC: [u8; 8] = *b"RAINBILT";
const VERSION: u32 = 1;
/// Of one result, before it is compressed.
pub const MAX_RESULT_BYTES: u64 = 2 << 30;
/// A larger record stays on the machine that built it, and a store need not read one.
pub const MAX_SHARED_BYTES: u64 = 256 << 20;

pub fn seal(key: BuildKey, result: &[u8]) -> Vec<u8> {
    let body = zstd::bulk::compress(result, 3).expect("compressing in memory cannot fail");
    let checksum = xxh3_128(&body).to_le_bytes();
    [&MAGIC[..], &VERSION.to_le_bytes(), key.bytes(), &checksum, &body].concat()
}

/// Returns the compressed result, if the record is whole and is that of `key`.
pub fn check(key: BuildKey, record: &[u8]) -> Parsed<&[u8]> {
    let mut from = Reader(record.strip_prefix(&MAGIC).ok_or("it is not a built result")?);
    let version = from.get::<u32>()?;
    if version != VERSION {
        return Err(format!("its format is version {version}, but this release reads {VERSION}"));
    }
    if from.get::<[u8; 16]>()? != *key.bytes() {
        return Err("it was built from other inputs".into());
    }
    let is_whole = from.get::<[u8; 16]>()? == xxh3_128(from.0).to_le_bytes();
    is_whole.then_some(from.0).ok_or("its checksum does not match".into())
}

pub fn open(key: BuildKey, record: &[u8]) -> Parsed<Vec<u8>> {
    decompress(check(key, record)?, MAX_RESULT_BYTES)
}
