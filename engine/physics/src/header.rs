//! The frame round the simulation's stored forms: a tag and a version in front, and a checksum behind.

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::id::ThingId;

fn checksum(bytes: &[u8]) -> u64 {
    ThingId::hashed(&[bytes]).to_bits()
}

/// What `write` writes, in its frame.
pub fn framed(tag: [u8; 4], version: u32, write: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut to = Writer::default();
    to.put(tag);
    to.put(version);
    write(&mut to);
    to.put(checksum(&to.0));
    to.0
}

/// What `read` makes of all that is in a frame.
pub fn unframed<'a, T>(
    bytes: &'a [u8],
    tag: [u8; 4],
    version: u32,
    read: impl FnOnce(&mut Reader<'a>) -> Parsed<T>,
) -> Parsed<T> {
    let (body, stored) = bytes.split_last_chunk().ok_or("it ends too soon")?;
    let mut from = Reader(body);
    if from.get::<[u8; 4]>()? != tag {
        return Err("it is another kind of data".into());
    }
    let found = from.get::<u32>()?;
    if found != version {
        return Err(format!("it has format {found}, and this release reads format {version}"));
    }
    if u64::from_le_bytes(*stored) != checksum(body) {
        return Err("it is damaged".into());
    }
    let value = read(&mut from)?;
    from.0.is_empty().then_some(value).ok_or_else(|| "it goes on after its end".into())
}
