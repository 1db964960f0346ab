//! Following saved files.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rainshadow_world::glam::DVec2;
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::{Decal, Error, Material, World};
use tempfile::TempDir;

use crate::streaming::{stand, under};
use crate::{assert_refused, sample_copy};

const WORLD: &str =
    "format = 1\ninclude = 'things.toml'\nweather.folder = 'weathers'\nsky.weather = 'mine'
terrain = { size = 900, layers = [{ albedo = 'colour.png' }] }
splines = [{ points = [[0, 400], [900, 400]] }]
foliage = [{ name = 'tuft', model = 'plant.gltf', density = 0.5 }]\n";
const THINGS: &str = "objects = [{ name = 'a', model = 'wedge.gltf', position = [100, 0, 100] },
{ name = 'b', model = 'wedge.gltf', position = [300, 0, 100] }]";

fn open() -> (TempDir, World) {
    let folder = sample_copy();
    let path = |name| folder.path().join(name);
    std::fs::create_dir(path("weathers")).unwrap();
    std::fs::copy(path("wedge.gltf"), path("plant.gltf")).unwrap();
    for (name, text) in [
        ("world.toml", WORLD),
        ("things.toml", THINGS),
        ("weathers/mine.toml", "format = 1\ninherits = 'clear'"),
    ] {
        std::fs::write(path(name), text).unwrap();
    }
    let mut world = World::open(path("world.toml")).unwrap();
    stand(&mut world, 200.0, 100.0);
    (folder, world)
}

/// Saves as an editor does, by renaming, and waits for the outcome.
pub fn save(
    folder: &TempDir,
    world: &mut World,
    name: &str,
    bytes: impl AsRef<[u8]>,
) -> Result<(), Error> {
    assert!(!world.reload().unwrap());
    let file = tempfile::NamedTempFile::new_in(folder).unwrap();
    std::fs::write(&file, bytes).unwrap();
    // The file system's own clock may not have ticked since the last save.
    file.as_file().set_modified(SystemTime::now()).unwrap();
    file.persist(folder.path().join(name)).unwrap();
    for _ in 0..60_000 {
        if world.reload()? {
            world.wait_for_cells();
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("{name} was not reloaded");
}

/// What has been replaced or read: the terrain, splines, species and units.
fn versions(world: &World) -> [u64; 4] {
    let species = Arc::as_ptr(FoliageView::of(world).species()).addr() as u64;
    let splines = TerrainView::of(world).changes().revision();
    [WorldVersion::of(world).terrain_edition, splines, species, world.streaming().reads]
}

#[test]
fn only_what_was_saved_is_reloaded() {
    let (folder, mut world) = open();
    let decal = world.add_decal(Decal::new(Material::new())).unwrap();
    world.erase_plants(Some("tuft"), DVec2::splat(700.0), 50.0, 1.0).unwrap();
    let read = |name| std::fs::read(folder.path().join(name)).unwrap();
    let model = String::from_utf8(read("wedge.gltf")).unwrap().replace("[2, 1, 1]", "[40, 1, 20]");
    // Each with whether the terrain, splines and species change, and how many units are read.
    let cases = [
        ("world.toml", format!("{WORLD}# A comment").into_bytes(), [false; 3], 0),
        ("things.toml", THINGS.replace("300", "310").into(), [false; 3], 1),
        ("wedge.gltf", model.clone().into(), [false; 3], 3),
        ("plant.gltf", model.into(), [false, false, true], 0),
        ("world.toml", WORLD.replace("400", "450").into(), [false, true, false], 0),
        ("weathers/mine.toml", "format = 1\ninherits = 'heavy-rain'".into(), [false; 3], 0),
        ("colour.png", read("corner.png"), [true; 3], 0),
    ];
    for (name, bytes, changes, reads) in cases {
        let (before, clock) = (versions(&world), world.clock());
        save(&folder, &mut world, name, bytes).unwrap();
        let after = versions(&world);
        assert_eq!(
            ([0, 1, 2].map(|at| before[at] != after[at]), after[3] - before[3]),
            (changes, reads),
            "{name}"
        );
        assert_eq!(world.clock(), clock);
    }
    assert_eq!([under(&world, 310.0, 100.0), under(&world, 100.0, 95.0)], ["b", "a"]);
    assert!(world.weather().wetness > 0.9);
    let plants =
        |x, z| world.plants(DVec2::new(x, z) - 2.0, DVec2::new(x, z) + 2.0).unwrap().count();
    assert!(
        plants(700.0, 700.0) + plants(700.0, 450.0) + plants(330.0, 100.0) == 0
            && plants(700.0, 400.0) > 0
    );
    world.remove_decal(decal).unwrap();
}

#[test]
fn a_broken_save_is_one_error_and_keeps_the_last_good_world() {
    let (folder, mut world) = open();
    assert_refused(save(&folder, &mut world, "things.toml", &THINGS[..40]), &["things.toml:1"]);
    assert_refused(
        save(&folder, &mut world, "things.toml", THINGS.replace("wedge", "new")),
        &["new.gltf"],
    );
    assert_eq!(under(&world, 300.0, 100.0), "b");
    // The file that was missing is watched too.
    let model = std::fs::read(folder.path().join("wedge.gltf")).unwrap();
    save(&folder, &mut world, "new.gltf", model).unwrap();
    assert_eq!(under(&world, 300.0, 100.0), "b");
}

#[test]
fn a_weather_that_the_host_loaded_is_followed() {
    let (folder, mut world) = open();
    std::fs::write(folder.path().join("own.toml"), "format = 1\ninherits = 'clear'").unwrap();
    let name = world.load_weather(folder.path().join("own.toml")).unwrap();
    world.set_weather(&name, Duration::ZERO).unwrap();
    save(&folder, &mut world, "own.toml", "format = 1\ninherits = 'heavy-rain'").unwrap();
    save(&folder, &mut world, "weathers/mine.toml", "format = 1\ninherits = 'fog'").unwrap();
    assert!(world.weather().name == "own" && world.weather().wetness > 0.9);
}
