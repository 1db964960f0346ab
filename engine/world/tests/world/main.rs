//! Tests of the world crate through its files and its API.

mod brush;
mod characters;
mod curves;
mod edits;
mod effects;
mod exports;
mod files;
mod flights;
mod foliage;
mod geotiff;
mod growth;
mod heightmaps;
mod ids;
mod landscapes;
mod models;
mod objects;
mod packs;
mod places;
mod queries;
mod rasters;
mod real_data;
mod region;
mod registry;
mod reloading;
mod saving;
mod streamed_edits;
mod streaming;
mod supplies;
mod systems;
mod textures;
mod tiled_heights;
mod vector_files;
mod vectors;
mod viewers;
mod water;
mod waves;
mod weather;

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

/// All of a world's heights, row by row.
fn samples(world: &World) -> Vec<f32> {
    use rainshadow_world::views::terrain::{HeightLevel, TerrainView};
    let heights = &TerrainView::of(world).data().heights;
    heights.copy(HeightLevel::FULL, [0; 2].into(), heights.count())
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

/// Reads `bytes` as a file called `name`.
fn inspect(
    name: &str,
    bytes: &[u8],
    kind: rainshadow_world::FileKind,
) -> Result<rainshadow_world::FileInfo, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    OpenOptions::new().inspect(folder.path().join(name), Some(kind))
}

/// Cuts and overwrites `bytes` in seeded ways. Every cut must be refused, and every error must name the file.
fn assert_survives_damage(name: &str, bytes: &[u8], kind: rainshadow_world::FileKind, rounds: u32) {
    use proptest::prelude::*;
    inspect(name, bytes, kind).unwrap();
    for length in [0, 5, bytes.len() / 3, bytes.len() * 9 / 10] {
        assert_refused(inspect(name, &bytes[..length], kind), &[name]);
    }
    // Most of what can go wrong is in headers.
    let place = prop_oneof![0..bytes.len(), 0..bytes.len().min(200)];
    let value = prop_oneof![any::<u8>(), prop::sample::select(b"0129-\xff\x00")];
    proptest!(ProptestConfig { cases: rounds, ..seeded() }, |(damage in prop::collection::vec((place, value), 1..4))| {
        let mut damaged = bytes.to_vec();
        damage.into_iter().for_each(|(place, byte)| damaged[place] = byte);
        prop_assert!(inspect(name, &damaged, kind).err().is_none_or(|error| error.to_string().contains(name)));
    });
}
