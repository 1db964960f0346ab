//! The decoders of what comes from the network, for a fuzzer. None may panic, hang or allocate without bound.

use std::ops::Range;
use std::sync::Arc;

use rainshadow_world::views::packs::{HEADER_BYTES, PackExtent, RemotePack, verify};
use reqwest::StatusCode;

use super::address::WebAddress;
use super::{S3Access, cache, ranges, status, without_secrets};

/// A server that has these bytes.
struct PackInMemory(Vec<u8>);

impl RemotePack for PackInMemory {
    fn address(&self) -> &str {
        "fuzz://pack"
    }

    fn length(&self) -> u64 {
        self.0.len() as u64
    }

    fn header(&self) -> &[u8] {
        &self.0[..self.0.len().min(HEADER_BYTES as usize)]
    }

    fn fetch(&self, range: Range<u64>) -> Result<Vec<u8>, String> {
        Ok(self.0[range.start as usize..range.end as usize].to_vec())
    }

    fn cached(&self, _: &str, _: PackExtent) -> Option<Vec<u8>> {
        None
    }

    fn keep(&self, _: &str, _: PackExtent, _: &[u8]) {}

    fn check_unchanged(&self) -> Result<(), String> {
        Ok(())
    }

    fn is_cut_off(&self) -> bool {
        false
    }
}

/// A whole pack: its header, its index and its entries' checksums. Returns whether it is sound.
pub fn pack(bytes: &[u8]) -> bool {
    verify(Arc::new(PackInMemory(bytes.into()))).is_ok()
}

/// A pack's index, behind a header with the right checksum, which a fuzzer would never find.
pub fn pack_index(bytes: &[u8]) -> bool {
    let numbers = [4, crc32fast::hash(bytes)].map(u32::to_le_bytes);
    let extent = [HEADER_BYTES, bytes.len() as u64].map(u64::to_le_bytes);
    pack(&[b"RAINPACK", numbers.as_flattened(), extent.as_flattened(), bytes].concat())
}

/// A file of the disk cache.
pub fn cache_file(bytes: &[u8]) -> bool {
    cache::decode(bytes).inspect(|(key, own)| assert_eq!(cache::encode(*key, own), bytes)).is_some()
}

/// An address, as it is parsed, shown and signed.
pub fn address(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    without_secrets(&text);
    let access = S3Access::new().credentials("id", "secret");
    match WebAddress::parse(&text) {
        Ok(WebAddress::S3 { bucket, key }) => (access.url(&bucket, &key))
            .and_then(|url| access.sign(&Default::default(), &url, &Default::default()))
            .is_ok(),
        other => other.is_ok(),
    }
}

/// A `Content-Range`, the start of a body, and the body of an error.
pub fn reply(bytes: &[u8]) -> bool {
    _ = ranges::check_start(bytes);
    status::refusal(StatusCode::FORBIDDEN, &Default::default(), bytes);
    let parsed = ranges::parse_content_range(&String::from_utf8_lossy(bytes));
    parsed.inspect(|(range, length)| assert!(!range.is_empty() && range.end <= *length)).is_some()
}
