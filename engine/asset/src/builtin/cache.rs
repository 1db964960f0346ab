//! Keeping generated data between runs. A missing, damaged or unwritable cache only costs time.

use std::convert::Infallible;
use std::io::Write;
use std::sync::{LazyLock, Mutex, PoisonError};

use rainshadow_core::built::BuildKey;
use rainshadow_core::error::InFile;
use rainshadow_core::fs::{cache_folder, replace_file};

/// Changes with the generators' code, so that no edit to them can leave stale data in use.
static FINGERPRINT: LazyLock<u32> = LazyLock::new(|| {
    let sources = [
        include_str!("canvas.rs"),
        include_str!("erosion.rs"),
        include_str!("grid.rs"),
        include_str!("leaves.rs"),
        include_str!("mountains.rs"),
        include_str!("noise.rs"),
        include_str!("plants.rs"),
        include_str!("rivers.rs"),
        include_str!("roads.rs"),
        include_str!("stones.rs"),
        include_str!("surfaces.rs"),
    ];
    crc32fast::hash(sources.concat().as_bytes())
});

/// A cached file is the data, the fingerprint, and a checksum of both. What another machine
/// generated has to pass `is_sound`.
pub(super) fn cached(
    name: &str,
    is_sound: impl Fn(&[u8]) -> bool,
    generate: impl FnOnce() -> Vec<u8>,
) -> Vec<u8> {
    // Threads that want the same thing wait for the first, and do not each generate it.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let path = cache_folder().join(format!("{name}.generated"));
    let key = BuildKey::of([b"generated", name.as_bytes(), &FINGERPRINT.to_le_bytes()]);
    let trailer = |data: &[u8]| {
        let mut checksum = crc32fast::Hasher::new_with_initial(*FINGERPRINT);
        checksum.update(data);
        [FINGERPRINT.to_le_bytes(), checksum.finalize().to_le_bytes()].concat()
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
