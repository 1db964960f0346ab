//! The brush: undoing its work, and saving it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use rainshadow_world::glam::DVec2;
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::{Brush, Dab, OpenOptions, World};

use crate::{assert_refused, parse, sample, sample_copy, seeded};

const WORLD: &str = "# Mine.
format = 1
terrain = { size = 64, layers = [{ name = 'soil' }, { name = 'moss' }, { name = 'sand', slope = [20, 90] }] }
splines = [{ points = [[0, 30], [64, 34]], level = true }] # A road.
foliage = [{ name = 'tuft', model = 'wedge.gltf', density = 0.2 }]
";

fn open() -> (tempfile::TempDir, PathBuf, World) {
    let folder = sample_copy();
    let path = folder.path().join("world.toml");
    std::fs::write(&path, WORLD).unwrap();
    (folder, path.clone(), World::open(path).unwrap())
}

/// All that a brush can change.
fn likeness(world: &World) -> impl PartialEq + use<> {
    let ground = TerrainView::of(world).data();
    let painted = |values: &[u8], blank| {
        Vec::from_iter(values.iter().copied().enumerate().filter(|(_, value)| *value != blank))
    };
    let masks = ground.layers.iter().flat_map(|layer| [(&layer.mask, 255), (&layer.paint, 0)]);
    let masks =
        masks.map(|(mask, blank)| painted(mask.as_ref().map_or(&[], |mask| &mask.values), blank));
    let plants = Vec::from_iter(world.plants(DVec2::ZERO, DVec2::splat(64.0)).unwrap());
    (crate::samples(world), Vec::from_iter(masks), plants, DecalView::of(world).count())
}

fn dabs() -> impl Strategy<Value = Dab> {
    let brushes = vec![
        Brush::Raise,
        Brush::Smooth,
        Brush::Flatten(3.0),
        Brush::Layer("soil".into()),
        Brush::Layer("moss".into()),
        Brush::Plants(None),
        Brush::Decal("colour.png".into()),
    ];
    let sizes = (-5.0..70.0, -5.0..70.0, 1.0..20.0, 0.0..1.0);
    (prop::sample::select(brushes), sizes).prop_map(|(brush, (x, z, radius, strength))| {
        let sign = if brush == Brush::Plants(None) { -1.0 } else { 1.0 };
        Dab::new(brush, DVec2::new(x, z), radius).strength(sign * strength)
    })
}

fn reload(world: &mut World) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !world.reload().unwrap() {
        assert!(Instant::now() < deadline, "the world was not reloaded");
        std::thread::sleep(Duration::from_millis(1));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..seeded() })]

    #[test]
    fn strokes_are_undone_redone_and_saved_exactly(
        strokes in prop::collection::vec(prop::collection::vec(dabs(), 1..4), 1..5),
    ) {
        let (_folder, path, mut world) = open();
        let mut stages = vec![likeness(&world)];
        for stroke in strokes {
            stroke.into_iter().for_each(|dab| world.dab(dab).unwrap());
            world.end_stroke();
            stages.push(likeness(&world));
        }
        world.save_strokes(&path).unwrap();
        prop_assert!(std::fs::read_to_string(&path).unwrap().starts_with(WORLD));
        prop_assert!(likeness(&World::open(&path).unwrap()) == likeness(&world));
        reload(&mut world);
        for stage in stages.iter().rev().skip(1) {
            prop_assert!(world.undo() && likeness(&world) == *stage);
        }
        prop_assert!(!world.undo());
        for stage in &stages[1..] {
            prop_assert!(world.redo().unwrap() && likeness(&world) == *stage);
        }
    }
}

#[test]
fn the_sample_opens_whole_and_keeps_its_comments() {
    let path = sample("../strokes-1/world.toml");
    let mut world = World::open(&path).unwrap();
    let height = |x| world.terrain().height_at(x, 32.0);
    assert_eq!((height(32.0), height(96.0), DecalView::of(&world).count()), (8.0, -3.0, 1));
    let plants = Vec::from_iter(world.plants(DVec2::ZERO, DVec2::splat(128.0)).unwrap());
    let is_on_moss = |x: f64, z: f64| (4.0..20.0).contains(&(x - 64.0).hypot(z - 96.0));
    assert!(plants.len() > 50 && plants.iter().all(|at| is_on_moss(at.position.x, at.position.z)));

    let (folder, text) = (tempfile::tempdir().unwrap(), std::fs::read_to_string(&path).unwrap());
    let text = text.replace("../format-1/", &sample("").display().to_string().replace('\\', "/"));
    let copy = folder.path().join("world.toml");
    std::fs::write(&copy, &text).unwrap();
    world = World::open(&copy).unwrap();
    world.dab(Dab::new(Brush::Raise, DVec2::ZERO, 5.0)).unwrap();
    world.save_strokes(&copy).unwrap();
    assert!(std::fs::read_to_string(&copy).unwrap().starts_with(&text));
}

#[test]
fn unsaved_dabs_outlast_a_new_terrain_and_a_failed_save() {
    let (folder, path, mut world) = open();
    world.dab(Dab::new(Brush::Raise, DVec2::splat(10.0), 5.0).strength(2.0)).unwrap();
    world.save_strokes(&path).unwrap();
    world.dab(Dab::new(Brush::Raise, DVec2::splat(10.0), 5.0).strength(3.0)).unwrap();
    let text = std::fs::read_to_string(&path).unwrap().replace("size = 64", "size = 100");
    std::fs::write(&path, &text).unwrap();
    reload(&mut world);
    assert_eq!((world.terrain().size().x, world.terrain().height_at(10.0, 10.0)), (100.0, 5.0));

    std::fs::write(&path, "format = 1\n[half").unwrap();
    assert_refused(world.save_strokes(&path), &["world.toml"]);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "format = 1\n[half");
    assert_refused(world.save_strokes(folder.path().join("no/such.toml")), &["such.toml"]);
    std::fs::write(&path, &text).unwrap();
    world.save_strokes(&path).unwrap();
    assert_eq!(World::open(&path).unwrap().terrain().height_at(10.0, 10.0), 5.0);
}

#[test]
fn a_bare_heightmap_gets_a_world_file_and_stays_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let (grid, path) = (folder.path().join("hill.asc"), folder.path().join("hill.toml"));
    let text = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 10\n0 0 0\n0 50 0\n0 0 0\n";
    std::fs::write(&grid, text).unwrap();
    let mut world = OpenOptions::new().set("terrain.height_range=[0, 2]").open(&grid).unwrap();
    world.dab(Dab::new(Brush::Raise, DVec2::splat(10.0), 5.0)).unwrap();
    world.save_strokes(&path).unwrap();
    let pack = folder.path().join("hill.pack");
    OpenOptions::new().pack(&path, &pack).unwrap();
    let summit = |path: &Path| World::open(path).unwrap().terrain().height_at(10.0, 10.0);
    assert_eq!([summit(&grid), summit(&path), summit(&pack)], [50.0, 101.0, 101.0]);
}

#[test]
fn bad_dabs_are_refused_by_name() {
    for (keys, word) in [
        ("brush = 'rase'", "raise"),
        ("brush = 'layer'", "`layer` is missing"),
        ("brush = 'layer', layer = 'mos'", "moss"),
        ("brush = 'raise', species = 'tuft'", "species"),
        ("brush = 'smooth', strength = -1", "strength"),
        ("brush = 'decal', material = 'absent.png'", "absent.png"),
    ] {
        let text = format!("{WORLD}strokes = [{{ centre = [1, 1], radius = 1, {keys} }}]");
        assert_refused(parse(&text), &[":6", "strokes[0]", word]);
    }
    let mut world = parse(WORLD).unwrap();
    assert_refused(world.dab(Dab::new(Brush::Flatten(f64::NAN), DVec2::ONE, 1.0)), &["height"]);
    assert!(!world.undo());
}

fn raise(world: &mut World, x: f64) {
    world.dab(Dab::new(Brush::Raise, DVec2::new(x, 5.0), 2.0)).unwrap();
    world.end_stroke();
}

fn edit(path: &Path, change: impl FnOnce(String) -> String) {
    std::fs::write(path, change(std::fs::read_to_string(path).unwrap())).unwrap();
}

#[test]
fn a_save_keeps_what_others_have_written() {
    const THEIRS: &str = "# Theirs.\n[[strokes]]\nbrush = 'raise'\ncentre = [20, 5]\nradius = 2\n";
    let (_folder, path, mut world) = open();
    edit(&path, |text| format!("\u{feff}{text}# Notes.\n"));
    raise(&mut world, 10.0);
    world.save_strokes(&path).unwrap();
    edit(&path, |text| format!("{text}{THEIRS}strenght = 2\n"));
    assert_refused(world.save_strokes(&path), &["strenght"]);
    edit(&path, |text| text.replace("strenght", "strength"));
    world.undo();
    raise(&mut world, 30.0);
    world.save_strokes(&path).unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(
        text.starts_with('\u{feff}') && text.contains("# Notes.") && text.contains(THEIRS),
        "{text}"
    );
    reload(&mut world);
    assert_eq!([10.0, 20.0, 30.0].map(|x| world.terrain().height_at(x, 5.0)), [0.0, 2.0, 1.0]);

    let inline = "strokes = [\n  # Bare.\n  { centre = [1, 1], radius = 1 }";
    std::fs::write(&path, format!("{WORLD}{inline},\n]")).unwrap();
    world = World::open(&path).unwrap();
    raise(&mut world, 10.0);
    world.save_strokes(&path).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().contains(inline));
    assert!(likeness(&World::open(&path).unwrap()) == likeness(&world));
}

#[test]
fn no_reload_loses_a_dab() {
    let (_folder, path, mut world) = open();
    raise(&mut world, 10.0);
    world.save_strokes(&path).unwrap();
    raise(&mut world, 10.0);
    world.dab(Dab::new(Brush::Layer("moss".into()), DVec2::ONE, 9.0)).unwrap();
    let before = likeness(&world);
    for (from, to) in [("'moss'", "'mos'"), ("'mos'", "'moss'")] {
        edit(&path, |text| text.replace(from, to));
        reload(&mut world);
    }
    assert!(likeness(&world) == before);

    world.save_strokes(&path).unwrap();
    std::fs::write(&path, WORLD).unwrap();
    reload(&mut world);
    assert!(likeness(&world) != before && world.redo().unwrap() && likeness(&world) == before);
}
