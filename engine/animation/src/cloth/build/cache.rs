//! Keeping built garments between runs. A missing, damaged or unwritable cache only costs time.

use std::io::Write;
use std::path::Path;

use rainshadow_core::built::BuildKey;
use rainshadow_core::error::InFile;
use rainshadow_core::fs::replace_file;
use rainshadow_core::id::ThingId;

/// The format's version is the code that fills it, so no edit can leave stale data in use.
const SOURCES: [&str; 11] = [
    include_str!("../body.rs"),
    include_str!("../frames.rs"),
    include_str!("../recipe/paint.rs"),
    include_str!("../recipe/read.rs"),
    include_str!("../../surface.rs"),
    include_str!("geodesic.rs"),
    include_str!("level.rs"),
    include_str!("mod.rs"),
    include_str!("remesh.rs"),
    include_str!("source.rs"),
    include_str!("transfer.rs"),
];

pub fn hash(parts: &[&[u8]]) -> u64 {
    ThingId::hashed(parts).to_bits()
}

/// A file is the data, and a checksum of that with the version and the `inputs`. What has other
/// inputs under the same `name` replaces it, so editing a recipe does not fill the disk. What
/// another machine built has to pass `is_sound`.
pub fn cached<E>(
    folder: &Path,
    name: u64,
    inputs: &[&[u8]],
    is_sound: impl Fn(&[u8]) -> bool,
    build: impl FnOnce() -> Result<Vec<u8>, E>,
) -> Result<Vec<u8>, E> {
    let path = folder.join(format!("{name:016x}.garment"));
    let key = BuildKey::of([&SOURCES.map(str::as_bytes)[..], inputs].concat());
    let checksum = |data: &[u8]| hash(&[key.bytes(), data]).to_le_bytes();
    if let Ok(mut bytes) = std::fs::read(&path) {
        let stored = bytes.split_off(bytes.len().saturating_sub(8));
        if stored == checksum(&bytes) {
            key.offer(|| Some(&bytes));
            return Ok(bytes);
        }
    }
    let data = key.shared(is_sound, build)?;
    let saved = std::fs::create_dir_all(folder).in_file(folder).and_then(|()| {
        replace_file(&path, |file| {
            file.write_all(&data).and_then(|()| file.write_all(&checksum(&data))).in_file(&path)
        })
    });
    if let Err(error) = saved {
        log::warn!("cannot cache a garment: {error}");
    }
    Ok(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_file_with_the_same_inputs_is_used() {
        let folder = tempfile::tempdir().unwrap();
        let get = |inputs: &[u8], made: &[u8]| {
            cached::<()>(folder.path(), 1, &[inputs], |_| true, || Ok(made.to_vec())).unwrap()
        };
        assert_eq!(get(b"wool", b"first"), b"first");
        assert_eq!(get(b"wool", b"second"), b"first");
        assert_eq!(get(b"silk", b"third"), b"third");

        let path = folder.path().join("0000000000000001.garment");
        let whole = std::fs::read(&path).unwrap();
        for place in 0..whole.len() {
            let mut changed = whole.clone();
            changed[place] ^= 1;
            for damaged in [&changed[..], &whole[..place]] {
                std::fs::write(&path, damaged).unwrap();
                assert_eq!(get(b"silk", b"again"), b"again");
            }
        }
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
