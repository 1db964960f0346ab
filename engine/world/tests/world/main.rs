//! Tests of the world crate through its files and its API.

mod edits;
mod files;
mod heightmaps;
mod packs;

use std::path::{Path, PathBuf};

use rainshadow_world::{Error, OpenOptions, World};

/// One plain layer, which spares generating the built-in ones.
const PLAIN: &str = "\n[[terrain.layers]]\n";

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/format-1").join(name)
}

/// A copy of the sample world, to damage.
fn sample_copy() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in sample("").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

fn parse(text: &str) -> Result<World, Error> {
    OpenOptions::new().parse(text, sample(""))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

/// Property tests try the same cases on every run.
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
