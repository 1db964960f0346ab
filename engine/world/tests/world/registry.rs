//! Keys that another crate adds, as this one does here.

use std::path::Path;

use rainshadow_world::glam::DVec3;
use rainshadow_world::registry::{
    CellData, Component, Field, ReadContext, Registry, Section, Table, ThingList,
};
use rainshadow_world::{CellEvent, Error, OpenOptions, ThingId, World};
use tempfile::TempDir;

use crate::reloading::save;
use crate::streaming::stand;
use crate::{PLAIN, assert_refused, sample_copy};

/// `[navigation]`, with a file that it names.
#[derive(Debug, PartialEq)]
struct Navigation(f64, Vec<u8>);

impl Section for Navigation {
    const KEY: &'static str = "navigation";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self, Error> {
        let table = field.table(&["radius", "costs"])?;
        let costs = table.read("costs", |field| context.file(field))?;
        Ok(Self(table.number("radius", 0.1..=10.0)?.unwrap_or(0.6), costs.unwrap_or_default()))
    }
}

/// An object's `body`, in one version of its bytes or another.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Body<const VERSION: u32 = 1>(f64);

impl<const VERSION: u32> CellData for Body<VERSION> {
    const KEY: &'static str = "body";
    const VERSION: u32 = VERSION;

    fn encode(&self) -> Vec<u8> {
        (self.0 * f64::from(VERSION)).to_le_bytes().into()
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        Ok(Self(
            f64::from_le_bytes(bytes.try_into().map_err(|_| "not a body")?) / f64::from(VERSION),
        ))
    }
}

impl<const VERSION: u32> Component for Body<VERSION> {
    const LISTS: &'static [&'static str] = &["objects", "herds"];

    fn read(field: &Field<'_>, _: &mut ReadContext<'_>) -> Result<Self, Error> {
        Ok(Self(field.table(&["density"])?.require("density")?.number(1.0..=1e5)?))
    }
}

/// `[[herds]]`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Herd(DVec3);

impl CellData for Herd {
    const KEY: &'static str = "herds";
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        self.0.to_array().map(f64::to_le_bytes).concat()
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let numbers: [[u8; 8]; 3] = bytes.as_chunks().0.try_into().map_err(|_| "not a herd")?;
        Ok(Self(numbers.map(f64::from_le_bytes).into()))
    }
}

impl ThingList for Herd {
    const KEYS: &'static [&'static str] = &["position", "above_ground"];

    fn read(table: &Table<'_>, context: &mut ReadContext<'_>) -> Result<Self, Error> {
        context.position(table).map(Self)
    }

    fn position(&self) -> DVec3 {
        self.0
    }
}

const WORLD: &str = "format = 1
include = 'things.toml'
terrain = { size = 4000, layers = [{}] }
navigation = { radius = 0.5, costs = 'costs.txt' }
layers = [{ name = 'winter', on = false, hides = 'deer' }]
";
const THINGS: &str = "[[objects]]
name = 'crate'
model = 'wedge.gltf'
position = [100, 0, 100]
body = { density = 500 }

[[herds]]
name = 'deer'
position = [300, 2, 100]

[[herds]]
name = 'elk'
position = [3000, 0, 3000]
body = { density = 900 }
";

fn folder() -> TempDir {
    let folder = sample_copy();
    for (name, text) in [("world.toml", WORLD), ("things.toml", THINGS), ("costs.txt", "mud 3")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn extended<const VERSION: u32>() -> OpenOptions {
    let registry = Registry::new().section::<Navigation>().component::<Body<VERSION>>();
    OpenOptions::new().register(registry).register(Registry::new().list::<Herd>())
}

fn only_drawing() -> OpenOptions {
    OpenOptions::new()
        .register(Registry::new().ignore("navigation").ignore("herds").ignore("objects.body"))
}

/// What newly loads around a place.
fn arrivals<T: CellData + Copy>(world: &mut World, x: f64, z: f64) -> Vec<(ThingId, T)> {
    let cells = stand(world, x, z).into_iter().filter_map(|event| match event {
        CellEvent::Loaded(cell) => Some(cell),
        _ => None,
    });
    cells.flat_map(|cell| Vec::from_iter(cell.data().map(|(id, value)| (id, *value)))).collect()
}

fn assert_whole<const VERSION: u32>(path: &Path) {
    let open = || extended::<VERSION>().open(path).unwrap();
    assert_eq!(open().section(), Some(&Navigation(0.5, b"mud 3".into())));
    let (named, mut world) = (ThingId::named, open());
    assert_eq!(
        arrivals(&mut world, 200.0, 100.0),
        [(named("objects", "crate"), Body::<VERSION>(500.0))]
    );
    assert_eq!(
        arrivals(&mut world, 3000.0, 3000.0),
        [(named("herds", "elk"), Body::<VERSION>(900.0))]
    );
    let deer = (named("herds", "deer"), Herd(DVec3::new(300.0, 2.0, 100.0)));
    assert_eq!(arrivals(&mut world, 200.0, 100.0), [deer]);
    let mut world = open();
    world.set_layer("winter", true).unwrap();
    assert_eq!(arrivals::<Herd>(&mut world, 200.0, 100.0), []);
}

#[test]
fn registered_keys_stream_from_the_files_and_from_a_pack() {
    let (folder, elsewhere) = (folder(), tempfile::tempdir().unwrap());
    let (source, pack) = (folder.path().join("world.toml"), elsewhere.path().join("world.pack"));
    assert_whole::<1>(&source);
    extended::<1>().pack(source, &pack).unwrap();
    drop(folder);
    assert_whole::<1>(&pack);
    // A later release of the crate has other bytes.
    assert_whole::<2>(&pack);

    for (set, density) in [("objects.crate.body.density=7", 7.0), ("navigation.radius=2", 500.0)] {
        let mut world = extended::<1>().set(set).open(&pack).unwrap();
        assert_eq!(arrivals::<Body>(&mut world, 0.0, 0.0)[0].1, Body(density));
        assert_eq!(world.section::<Navigation>().unwrap().0 == 2.0, density == 500.0);
    }
    let mut world = extended::<1>().set("herds.elk.position=[9, 0, 9]").open(&pack).unwrap();
    assert_eq!(arrivals::<Herd>(&mut world, 200.0, 100.0).len(), 2);
}

#[test]
fn a_program_without_the_crate_refuses_its_keys_unless_it_ignores_them() {
    let folder = folder();
    let path = |name| folder.path().join(name);
    assert_refused(World::open(path("world.toml")), &["things.toml:7", "unknown key `herds`"]);
    extended::<1>().pack(path("world.toml"), path("full.pack")).unwrap();
    let lacks_herds = Registry::new().section::<Navigation>();
    let opened = OpenOptions::new().register(lacks_herds).open(path("full.pack"));
    assert_refused(opened, &["unknown key `herds`"]);

    for name in ["world.toml", "full.pack"] {
        let mut world = only_drawing().open(path(name)).unwrap();
        assert!(world.section::<Navigation>().is_none());
        assert_eq!(arrivals::<Body>(&mut world, 200.0, 100.0), []);
        assert_eq!(crate::streaming::under(&world, 100.0, 100.0), "crate");
    }

    // What it packs is still whole for a program that has the crate.
    let options = only_drawing().register(Registry::new().section::<Navigation>());
    options.pack(path("world.toml"), path("drawn.pack")).unwrap();
    assert_whole::<1>(&path("drawn.pack"));
}

#[test]
fn mistakes_in_registered_keys_are_named_like_any_other() {
    let folder = folder();
    let path = |name| folder.path().join(name);
    for (from, to, words) in [
        (
            "density = 500",
            "density = -1",
            "things.toml:5: objects[0].body.density: -1 is out of range",
        ),
        (
            "density = 900",
            "densty = 900",
            "things.toml:14: herds[1].body: unknown key `densty`; did you mean `density`?",
        ),
        ("body = { density = 500", "boddy = { density = 500", "did you mean `body`?"),
        (
            "[300, 2, 100]",
            "[300, 2]",
            "things.toml:9: herds[0].position: expected a list of 3 numbers",
        ),
        ("[[herds]]\nname = 'elk'", "[[herd]]\nname = 'elk'", "did you mean `herds`?"),
    ] {
        std::fs::write(path("things.toml"), THINGS.replace(from, to)).unwrap();
        assert_refused(extended::<1>().open(path("world.toml")), &[words]);
    }
    std::fs::write(path("things.toml"), THINGS).unwrap();
    let open = |set| extended::<1>().set(set).open(path("world.toml"));
    assert_refused(
        open("navigation.radius=wide"),
        &["`navigation.radius=wide`", "expected a number"],
    );
    assert_refused(open("navigation.costs=gone.txt"), &["navigation.costs", "gone.txt"]);
    let twice = extended::<1>().register(Registry::new().component::<Body<2>>());
    assert_refused(twice.open(path("world.toml")), &["the key `body` is already taken"]);
}

#[test]
fn live_editing_follows_registered_keys_and_their_files() {
    let folder = folder();
    let mut world = extended::<1>().open(folder.path().join("world.toml")).unwrap();
    stand(&mut world, 200.0, 100.0);

    save(&folder, &mut world, "costs.txt", "mud 9").unwrap();
    assert_eq!(world.section::<Navigation>().unwrap().1, b"mud 9");
    assert!(stand(&mut world, 200.0, 100.0).is_empty());

    save(&folder, &mut world, "things.toml", THINGS.replace("500", "250")).unwrap();
    let events = stand(&mut world, 200.0, 100.0);
    let [CellEvent::Unloaded(_), CellEvent::Loaded(cell)] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(
        Vec::from_iter(cell.data()),
        [(ThingId::named("objects", "crate"), &Body::<1>(250.0))]
    );

    let broken = save(&folder, &mut world, "world.toml", WORLD.replace("0.5", "50"));
    assert_refused(broken, &["world.toml:4: navigation.radius"]);
    assert_eq!(world.section::<Navigation>().unwrap().0, 0.5);
}

/// Large when stored, and it says nothing of its heap.
struct Padding(usize);

impl CellData for Padding {
    const KEY: &'static str = "padding";
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        vec![7; self.0]
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        Ok(Self(bytes.len()))
    }
}

impl Component for Padding {
    const LISTS: &'static [&'static str] = &["objects"];

    fn read(field: &Field<'_>, _: &mut ReadContext<'_>) -> Result<Self, Error> {
        Ok(Self(field.number(0.0..=1e8)? as usize))
    }
}

#[test]
fn data_that_is_larger_stored_than_loaded_comes_back_from_a_pack() {
    let (folder, options) =
        (sample_copy(), OpenOptions::new().register(Registry::new().component::<Padding>()));
    let text = format!(
        "format = 1\nobjects = [{{ model = 'wedge.gltf', position = [9, 0, 9], padding = 3e6 }}]{PLAIN}"
    );
    let pack = folder.path().join("padded.pack");
    std::fs::write(folder.path().join("padded.toml"), text).unwrap();
    options.pack(folder.path().join("padded.toml"), &pack).unwrap();
    let events = stand(&mut options.open(pack).unwrap(), 9.0, 9.0);
    let [CellEvent::Loaded(cell)] = &events[..] else { panic!("{events:?}") };
    assert_eq!(Vec::from_iter(cell.data::<Padding>().map(|(_, padding)| padding.0)), [3_000_000]);
}
