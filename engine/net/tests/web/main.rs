//! Packs on the web, from real servers and from one that misbehaves to order.

mod confinement;
mod decoders;
mod faults;
#[cfg(target_os = "linux")]
mod nginx;
#[cfg(target_os = "linux")]
mod s3;
mod scripted;
#[cfg_attr(not(target_os = "linux"), allow(unused))]
mod servers;
mod waiting;

use std::fmt::Write;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use rainshadow_net::web::{S3Access, WebClient, WebError, WebErrorKind};
use rainshadow_world::glam::{DVec2, DVec3};
use rainshadow_world::{CellEvent, OpenOptions, ThingId, World};

const SIDE: f64 = 4096.0;

/// A rock every 64 m. One is at 32, 32, and `more` follows them.
fn town_text(more: &str) -> String {
    let mut text = format!("format = 1\nterrain = {{ size = {SIDE}, layers = [{{}}] }}\n");
    for [x, z] in (0..64 * 64).map(|index| [index % 64, index / 64].map(|at| 64 * at + 32)) {
        writeln!(text, "[[objects]]\nmodel = 'builtin:rock'\nposition = [{x}, 0, {z}]").unwrap();
    }
    text + more
}

fn packed(text: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (name, bytes) in files.iter().chain([&("world.toml", text.as_bytes())]) {
        std::fs::write(path(name), bytes).unwrap();
    }
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
    std::fs::read(path("world.pack")).unwrap()
}

/// As a stranger might make one: with these entries, and none of the files that they name.
fn forged(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let extent = |bytes: &[u8], offset: usize| {
        let place = [offset as u64, bytes.len() as u64].map(u64::to_le_bytes);
        [&crc32fast::hash(bytes).to_le_bytes(), place.as_flattened()].concat()
    };
    let (mut body, mut index) = (Vec::new(), Vec::new());
    for (name, bytes) in entries {
        index.extend((name.len() as u32).to_le_bytes().iter().chain(name.as_bytes()));
        index.extend(extent(bytes, 32 + body.len()));
        body.extend_from_slice(bytes);
    }
    [&b"RAINPACK\x01\0\0\0"[..], &extent(&index, 32 + body.len()), &body, &index].concat()
}

static TOWN: LazyLock<Vec<u8>> = LazyLock::new(|| packed(&town_text(""), &[]));
/// The same, with one more rock in its last cell.
static NEWER_TOWN: LazyLock<Vec<u8>> = LazyLock::new(|| {
    packed(&town_text("[[objects]]\nmodel = 'builtin:rock'\nposition = [4090, 0, 4090]"), &[])
});

/// It has no cache, knows nothing of the environment's buckets, and never gives up on a busy machine.
fn client() -> WebClient {
    WebClient::new().cache("", 0).s3(S3Access::new()).timeout(Duration::from_secs(300)).retries(0)
}

fn open(client: &WebClient, address: &str) -> World {
    client.open(address, &OpenOptions::new()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused(client: &WebClient, address: &str, expected: WebErrorKind, words: &str) {
    let error = client.open(address, &OpenOptions::new()).expect_err("it opened");
    let told = format!("{error} {error:?}");
    assert!(matches!(error, WebError::Address { kind, .. } if kind == expected), "{told}");
    assert!(told.contains(words) && !told.replace("AWS_SECRET", "").contains("SECRET"), "{told}");
}

/// Streams a square of the town, and gives all that arrives.
fn stream(world: &mut World, corner: f64, side: f64) -> Vec<ThingId> {
    let corner = DVec2::splat(corner);
    let _held = world.prefetch_area(corner, corner + side).unwrap();
    world.wait_for_cells();
    let loaded = world.cell_events().into_iter().flat_map(|event| match event {
        CellEvent::Loaded(cell) => Vec::from_iter(cell.things()),
        _ => Vec::new(),
    });
    let mut things = Vec::from_iter(loaded);
    things.sort();
    things
}

/// The height of the rock in a column and row, as gameplay finds it.
fn rock_top(world: &mut World, place: u32) -> Result<f64, String> {
    world.advance(Duration::ZERO, &[DVec3::splat(-9000.0)]).unwrap();
    let at = f64::from(64 * place + 32);
    let hit = world.viewer(0).unwrap().raycast(DVec3::new(at, 50.0, at), DVec3::NEG_Y, 100.0);
    Ok(hit.map_err(|error| error.to_string())?.unwrap().position.y)
}

/// Streams the same as the town on disk.
#[track_caller]
fn assert_is_town(world: &mut World) {
    static LOCAL: LazyLock<(Vec<ThingId>, f64)> = LazyLock::new(|| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &*TOWN).unwrap();
        let mut world = World::open(&file).unwrap();
        (stream(&mut world, 1.0, 500.0), rock_top(&mut world, 20).unwrap())
    });
    assert!(LOCAL.0.len() == 64 && LOCAL.1 > 0.0);
    assert_eq!((stream(world, 1.0, 500.0), rock_top(world, 20).unwrap()), *LOCAL);
}

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Those that name a server. The first call starts to keep them.
fn warnings_of(server: &str) -> Vec<String> {
    struct Keeper;
    impl log::Log for Keeper {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }
        fn log(&self, record: &log::Record<'_>) {
            WARNINGS.lock().unwrap().push(record.args().to_string());
        }
        fn flush(&self) {}
    }
    _ = log::set_logger(&Keeper);
    log::set_max_level(log::LevelFilter::Warn);
    WARNINGS.lock().unwrap().iter().filter(|text| text.contains(server)).cloned().collect()
}
