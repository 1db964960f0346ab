//! Keeping generated data between runs. A missing, damaged or unwritable cache only costs time.

use std::convert::Infallible;
use std::io::Write;
use std::sync::{LazyLock, Mutex, PoisonError};

use rainshadow_core::built::BuildKey;
use rainshadow_core::error::InFile;
use rainshadow_core::fs::{cache_folder, replace_file};

/// A checksum of some generators' code, so that no edit to them can leave stale data in use.
macro_rules! fingerprint {
    ($($file:literal)*) => {
        LazyLock::new(|| crc32fast::hash(concat!($(include_str!($file)),*).as_bytes()))
    };
}

/// Of materials and the mountains.
pub(super) static PAINTERS: LazyLock<u32> = fingerprint!(
    "canvas.rs" "erosion.rs" "grid.rs" "leaves.rs" "mountains.rs" "noise.rs" "plants.rs" "rivers.rs"
    "roads.rs" "stones.rs" "surfaces.rs"
);
/// Of the characters' shells.
pub(super) static SCULPTORS: LazyLock<u32> = fingerprint!(
    "characters/sculpt/field.rs" "characters/sculpt/mod.rs" "characters/sculpt/shell.rs"
    "characters/sculpt/surface_nets.rs" "characters/deer/body.rs" "characters/deer/mod.rs"
    "characters/person/accessories.rs" "characters/person/body.rs" "characters/person/clothes.rs"
    "characters/person/hair.rs" "characters/person/head.rs" "characters/person/mod.rs"
    "characters/person/outfits.rs" "characters/person/skeleton.rs"
);

/// A cached file is the data, the fingerprint, and a checksum of both. What another machine
/// generated has to pass `is_sound`.
pub(super) fn cached(
    name: &str,
    fingerprint: u32,
    is_sound: impl Fn(&[u8]) -> bool,
    generate: impl FnOnce() -> Vec<u8>,
) -> Vec<u8> {
    // Threads that want the same thing wait for the first, and do not each generate it.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let path = cache_folder().join(format!("{name}.generated"));
    let key = BuildKey::of([b"generated", name.as_bytes(), &fingerprint.to_le_bytes()]);
    let trailer = |data: &[u8]| {
        let mut checksum = crc32fast::Hasher::new_with_initial(fingerprint);
        checksum.update(data);
        [fingerprint.to_le_bytes(), checksum.finalize().to_le_bytes()].concat()
    };
    if let Ok(mut bytes) = std::fs::read(&path) {
        let stored = bytes.split_off(bytes.len().saturating_sub(8));
        if stored == trailer(&bytes) {
            key.offer(|| Some(&bytes));
            return bytes;
        }
    }
    let Ok(data) = key.shared(is_sound, || Ok::<_, Infallible>(generate()));
    let saved = std::fs::create_dir_all(cache_folder()).in_file(cache_folder()).and_then(|()| {
        replace_file(&path, |file| {
            file.write_all(&data).and_then(|()| file.write_all(&trailer(&data))).in_file(&path)
        })
    });
    if let Err(error) = saved {
        log::warn!("cannot cache the generated {name}: {error}");
    }
    data
}
