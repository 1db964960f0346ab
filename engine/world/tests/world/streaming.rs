//! Cells, layers, the host's items, several files, and packs of them.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rainshadow_core::geometry::Area;
use rainshadow_world::glam::{DVec2, DVec3};
use rainshadow_world::views::cells::{CellView, HlodCut, StreamingCamera, VisibleCell};
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::{Camera, CellEvent, Item, ItemKind, OpenOptions, Target, World};

use crate::{PLAIN, assert_refused, parse, sample, sample_copy};

/// Loads what a camera sees, for as long as the first of the result is kept.
pub fn look(world: &World, camera: &Camera) -> (Arc<()>, Vec<VisibleCell>) {
    let (view, sight) = (Arc::new(()), StreamingCamera::new(camera, [1280, 720], world.terrain()));
    CellView::lock(world).look(&view, sight);
    world.wait_for_cells();
    (view, CellView::lock(world).cut(&mut HlodCut::default(), sight, 1.0, |_| true))
}

pub fn stand(world: &mut World, x: f64, z: f64) -> Vec<CellEvent> {
    for seconds in [60, 60] {
        world.advance(Duration::from_secs(seconds), &[DVec3::new(x, 2.0, z)]).unwrap();
        world.wait_for_cells();
    }
    world.cell_events()
}

/// The name of what lies under a place.
pub fn under(world: &World, x: f64, z: f64) -> String {
    match world.raycast(DVec3::new(x, 900.0, z), DVec3::NEG_Y).unwrap().target {
        Target::Streamed { name, .. } => name,
        other => format!("{other:?}"),
    }
}

pub fn cells_sample(name: &str) -> PathBuf {
    sample("../cells-1").join(name)
}

/// `count`² wedges, `pitch` apart and named by their places.
pub fn wedges(count: u32, pitch: u32) -> String {
    let mut text = format!("format = 1\nterrain.size = {}{PLAIN}", count * pitch);
    for [x, z] in
        (0..count * count).map(|index| [index % count, index / count].map(|n| n * pitch + 20))
    {
        writeln!(text, "[[objects]]\nname = '{x} {z}'\nmodel = 'wedge.gltf'\nposition = [{x}, 0, {z}]\nscale = 5").unwrap();
    }
    text
}

#[derive(Debug, PartialEq)]
struct Spawn(String, f64, DVec3);

impl ItemKind for Spawn {
    const KIND: &'static str = "spawn";

    fn decode(item: &Item) -> Result<Self, String> {
        let team = item.text("team").ok_or("a spawn needs a team")?;
        Ok(Self(team.into(), item.number("count").unwrap_or(1.0), item.position))
    }
}

#[test]
fn the_samples_with_cells_open_whole() {
    for name in ["world.toml", "world.pack", "../pack-3/world.pack"] {
        let mut world = OpenOptions::new().items::<Spawn>().open(cells_sample(name)).unwrap();
        assert_eq!(Vec::from_iter(world.layers()), [("siege".into(), false), ("map".into(), true)]);
        assert_eq!((world.streaming().reads, world.streaming().bytes_budget), (0, 8 << 20));

        let cells =
            Vec::from_iter(stand(&mut world, 100.0, 100.0).into_iter().map(|event| match event {
                CellEvent::Loaded(cell) => cell,
                other => panic!("{other:?}"),
            }));
        let spawns = Vec::from_iter(cells.iter().flat_map(|cell| cell.decoded::<Spawn>()));
        assert_eq!(spawns, [&Spawn("red".into(), 3.0, DVec3::new(120.0, 1.0, 100.0))]);
        let item = cells.iter().flat_map(|cell| cell.items()).next().unwrap();
        assert_eq!((&item.name[..], item.size.x, item.flag("armed")), ("start", 4.0, Some(true)));
        // A group comes whole, however far its members reach.
        assert_eq!(
            [100.0, 700.0, 3000.0].map(|x| under(&world, x, if x < 1e3 { 100.0 } else { x })),
            ["left", "right", "Terrain"]
        );

        let (_view, shown) =
            look(&world, &Camera::look_at(DVec3::new(100.0, 9.0, 120.0), DVec3::ZERO));
        assert_eq!(shown.iter().flat_map(|shown| &shown.content.lights).count(), 1);
        assert_eq!(under(&world, 3000.0, 3000.0), "Proxy");
        let area = Area::around(DVec2::new(110.0, 100.0), DVec2::ONE);
        let sizes = |texel| {
            DecalView::of(&world).draws_in(area, texel, |all| {
                Vec::from_iter(all.iter().map(|piece| piece.size as f32))
            })
        };
        assert_eq!((sizes(0.01), sizes(5.0)), (vec![0.2, 30.0], vec![30.0]));

        world.set_layer("siege", true).unwrap();
        assert!(matches!(world.cell_events()[0], CellEvent::Unloaded(_)));
        assert_eq!(under(&world, 700.0, 100.0), "Terrain");
        world.wait_for_cells();
        assert_eq!(under(&world, 100.0, 100.0), "rubble");
        assert_refused(world.set_layer("seige", true), &["did you mean `siege`"]);

        let largest = |width| {
            let (_view, shown) =
                look(&world, &Camera::top_down(DVec3::new(100.0, 500.0, 100.0), width));
            shown
                .iter()
                .flat_map(|shown| &shown.content.objects)
                .map(|object| object.largest_scale)
                .fold(0.0, f64::max)
        };
        assert_eq!([1900.0, 2100.0].map(largest), [1.0, 50.0]);
    }
}

#[test]
fn rings_follow_each_viewer_and_reach_ahead() {
    let mut world = parse(&wedges(40, 100)).unwrap();
    let viewers = |x| [DVec3::new(x, 2.0, 1020.0), DVec3::new(3520.0, 2.0, 3520.0)];
    world.advance(Duration::ZERO, &viewers(1620.0)).unwrap();
    world.advance(Duration::from_secs(1), &viewers(2020.0)).unwrap();
    world.wait_for_cells();
    let found = [(2920.0, 1020.0), (1120.0, 1020.0), (2020.0, 1920.0), (3620.0, 3520.0)]
        .map(|(x, z)| under(&world, x, z));
    assert_eq!(found, ["2920 1020", "Terrain", "Terrain", "3620 3520"]);
}

#[test]
fn a_camera_from_above_loads_what_it_sees_and_no_more() {
    let world = parse(&wedges(40, 100)).unwrap();
    let (_view, _) = look(&world, &Camera::top_down(DVec3::new(2020.0, 5000.0, 2020.0), 1200.0));
    let found =
        [(1520.0, 1720.0), (2520.0, 2320.0), (2020.0, 3020.0)].map(|(x, z)| under(&world, x, z));
    assert_eq!(found, ["1520 1720", "2520 2320", "Proxy"]);
}

#[test]
fn a_prefetch_loads_a_place_until_it_is_dropped() {
    let mut world = parse(&wedges(40, 100)).unwrap();
    stand(&mut world, 0.0, 0.0);
    let prefetch = world.prefetch(DVec3::new(3020.0, 2.0, 3020.0)).unwrap();
    assert!(!prefetch.is_ready());
    stand(&mut world, 0.0, 0.0);
    assert!(prefetch.is_ready() && under(&world, 3020.0, 3020.0) == "3020 3020");
    drop(prefetch);
    stand(&mut world, 0.0, 0.0);
    assert_eq!(under(&world, 3020.0, 3020.0), "Terrain");
    assert_refused(world.prefetch(DVec3::NAN), &["position"]);
}

#[test]
fn a_ray_meets_streamed_objects_where_it_meets_added_ones() {
    let (mut streamed, mut added) = (
        parse(&wedges(8, 30)).unwrap(),
        parse(&format!("format = 1\nterrain.size = 240{PLAIN}")).unwrap(),
    );
    stand(&mut streamed, 120.0, 120.0);
    let model = rainshadow_world::Model::open(sample("wedge.gltf")).unwrap();
    for [x, z] in (0..64).map(|index| [index % 8, index / 8].map(|n| f64::from(n * 30 + 20))) {
        let transform = rainshadow_world::Transform::at(x, 0.0, z).with_scale(DVec3::splat(5.0));
        added.add_object(rainshadow_world::Object::new(model.clone(), transform)).unwrap();
    }
    let mut hits = 0;
    for angle in (0..1000).map(|step| f64::from(step) * 0.0063) {
        let [one, other] = [&streamed, &added].map(|world| {
            let hit = world.raycast(
                DVec3::new(125.0, 3.0, 125.0),
                DVec3::new(angle.cos(), -0.01, angle.sin()),
            );
            hit.filter(|hit| hit.target != Target::Terrain).map(|hit| (hit.position, hit.normal))
        });
        assert_eq!(one, other);
        hits += u32::from(one.is_some());
    }
    assert!(hits > 200, "{hits}");
}

#[test]
fn a_model_sheds_its_finest_mips_and_meshes_as_it_shrinks_on_screen() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let text = format!(
        "format = 1\nstreaming.radius = 1e4\nobjects = [{{ model = 'builtin:rock' }}]{PLAIN}"
    );
    std::fs::write(path("world.toml"), text).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
    let [source, packed] = ["world.toml", "world.pack"].map(|name| {
        [1.0, 2000.0].map(|distance| {
            let world = World::open(path(name)).unwrap();
            let (_view, shown) = look(&world, &Camera::look_at(DVec3::X * distance, DVec3::ZERO));
            let model = &shown[0].models[0];
            let side =
                model.data().submeshes[0].material.colour_map.as_ref().unwrap().texture.size()[0];
            (model.triangles(), side, world.streaming().bytes)
        })
    });
    let ([near, far], whole) = (source, rainshadow_world::Model::built_in("rock").unwrap());
    assert_eq!((source, near.0), (packed, whole.triangles()));
    assert!(far.0 < near.0 && far.1 < near.1 / 2 && far.2 < near.2 / 2, "{source:?}");
}

#[test]
fn a_damaged_cell_is_reported_once_and_its_proxy_stays() {
    let folder = sample_copy();
    let path = |name| folder.path().join(name);
    std::fs::write(path("world.toml"), wedges(2, 300)).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
    // The model is the first unit, and the first cell the next.
    let mut bytes = std::fs::read(path("world.pack")).unwrap();
    let extent = bytes.windows(7).rposition(|name| name == b"cells/1").unwrap() + 11;
    let offset = u64::from_le_bytes(bytes[extent..extent + 8].try_into().unwrap());
    bytes[offset as usize + 9] ^= 1;
    std::fs::write(path("world.pack"), bytes).unwrap();

    assert_refused(OpenOptions::new().inspect(path("world.pack"), None), &["`cells/1` is damaged"]);
    let mut world = World::open(path("world.pack")).unwrap();
    let mut events = stand(&mut world, 200.0, 200.0);
    events.extend(stand(&mut world, 200.0, 200.0));
    let failures =
        Vec::from_iter(events.iter().filter(|event| matches!(event, CellEvent::Failed { .. })));
    assert_eq!((failures.len(), events.len()), (1, 4));
    let message = format!("{failures:?}");
    assert!(
        ["world.pack", "cell [0, 0]", "checksum"].iter().all(|word| message.contains(word)),
        "{message}"
    );
    let (_view, _) = look(&world, &Camera::look_at(DVec3::splat(200.0), DVec3::ZERO));
    assert_eq!([under(&world, 20.0, 20.0), under(&world, 320.0, 20.0)], ["Proxy", "320 20"]);
}

#[test]
fn overrides_reach_into_a_pack() {
    let open = |set: &str| OpenOptions::new().set(set).open(cells_sample("world.pack")).unwrap();
    for (set, x, name) in [
        ("objects.far.position=[200, 0, 100]", 200.0, "far"),
        ("layers.siege.on=true", 100.0, "rubble"),
    ] {
        let mut world = open(set);
        stand(&mut world, 100.0, 100.0);
        assert_eq!(under(&world, x, 100.0), name);
    }
}

#[test]
fn plants_keep_off_objects_that_are_not_loaded() {
    let text = format!(
        "format = 1\nterrain.size = 2000\nobjects = [{{ model = 'wedge.gltf', position = [1500, 0, 1500], scale = 10 }}]\nfoliage = [{{ name = 'tuft', model = 'wedge.gltf', density = 1 }}]{PLAIN}"
    );
    let world = parse(&text).unwrap();
    let count = |x: f64| {
        world.plants(DVec2::new(x - 19.0, 1491.0), DVec2::new(x + 19.0, 1509.0)).unwrap().count()
    };
    assert!(count(1500.0) == 0 && count(1600.0) > 500 && world.streaming().reads == 0);
}

#[test]
fn mistakes_in_layers_items_and_included_files_are_named() {
    let folder = sample_copy();
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    let object = "[[objects]]\nmodel = '../wedge.gltf'\n";
    let cases: &[(&str, &str, &[&str])] = &[
        ("", "\n[[objects]]\nmodel = 'wedge.gltf'", &["a.toml:3", "parts/wedge.gltf"]),
        ("seed = 1", "seed = 2", &["a.toml:1", "`seed` is already set", "world.toml:3"]),
        ("", "include = 'a.toml'", &["a.toml:1", "already part"]),
        ("", "include = '../world.toml'", &["a.toml:1", "already part"]),
        ("", "include = 'b.toml'", &["a.toml:1", "b.toml"]),
        ("", "format = 9", &["a.toml:1", "up to 1"]),
        ("", "strokes = []", &["a.toml:1", "main file"]),
        ("", "objcts = []", &["a.toml:1", "did you mean `objects`"]),
        (
            "layers = [{ name = 'night' }]",
            &format!("{object}layers = 'nigth'"),
            &["a.toml:3", "did you mean `night`"],
        ),
        ("layers = [{ name = 'a', hides = 'x' }]", object, &["world.toml:3", "is named `x`"]),
        ("layers = [{ name = 'a' }, { name = 'a' }]", "seed = 1", &["two layers"]),
        (
            "layers = [{ name = 'a' }]",
            &format!("{object}group = 'g'\n{object}group = 'g'\nlayers = 'a'"),
            &["a.toml:4", "group `g`"],
        ),
        ("", "[[items]]\nkind = 'spawn'", &["a.toml:1", "needs a team"]),
        ("", "[[items]]\nkind = 'x'\ndata = 3", &["a.toml:3", "expected a table"]),
    ];
    for (main, part, words) in cases {
        let world = folder.path().join("world.toml");
        std::fs::write(&world, format!("format = 1\ninclude = 'parts/a.toml'\n{main}{PLAIN}"))
            .unwrap();
        std::fs::write(folder.path().join("parts/a.toml"), part).unwrap();
        assert_refused(OpenOptions::new().items::<Spawn>().open(world), words);
    }
}

#[test]
fn only_a_decal_that_is_large_on_screen_holds_its_finest_mips() {
    let folder = tempfile::tempdir().unwrap();
    let mut text = format!("format = 1\nterrain.size = 9000\nstreaming.budget_mib = 3{PLAIN}");
    for index in 0..9 {
        image::RgbImage::new(512, 512).save(folder.path().join(format!("{index}.png"))).unwrap();
        writeln!(
            text,
            "[[decals]]\nalbedo = '{index}.png'\nposition = [{index}500, 500]\nsize = 300"
        )
        .unwrap();
    }
    let world = OpenOptions::new().parse(&text.replace("[0500", "[500"), folder.path()).unwrap();
    let (_view, _) = look(&world, &Camera::look_at(DVec3::new(500.0, 50.0, 500.0), DVec3::ZERO));
    let side = |x| {
        let area = Area::around(DVec2::new(x, 500.0), DVec2::ONE);
        DecalView::of(&world).draws_in(area, 1.0, |pieces| pieces[0].material.maps().size()[0])
    };
    assert_eq!([500.0, 4500.0, 8500.0].map(side), [512, 128, 128]);
}

#[test]
fn the_nearest_cell_loads_under_every_budget_that_has_room_for_it() {
    let text = wedges(40, 100).replace("wedge.gltf", "builtin:rock");
    for mib in [0.08, 0.12, 0.2, 0.4, 1.0] {
        let world =
            OpenOptions::new().set(format!("streaming.budget_mib={mib}")).parse(&text, "").unwrap();
        let (_view, _) =
            look(&world, &Camera::look_at(DVec3::new(1920.0, 9.0, 1920.0), DVec3::ZERO));
        assert_eq!(under(&world, 1920.0, 1920.0), "1920 1920", "{mib}");
    }
}

#[test]
fn decals_follow_the_layers_of_the_camera_and_rays_those_of_the_viewer() {
    let text = "format = 1\nlayers = [{ name = 'near', distance = [0, 100] }]
        decals = [{ albedo = '#ff0000', layers = 'near', size = 9 }]\nobjects = [{ name = 'hut', model = 'wedge.gltf', layers = 'near' }]";
    let mut world = parse(&format!("{text}{PLAIN}")).unwrap();
    let (_view, _) = look(&world, &Camera::top_down(DVec3::Y * 900.0, 500.0));
    world.advance(Duration::ZERO, &[DVec3::ONE]).unwrap();
    world.wait_for_cells();
    let decals =
        DecalView::of(&world).draws_in(Area::around(DVec2::ZERO, DVec2::ONE), 0.1, |all| all.len());
    assert_eq!(
        (world.cell_events().len(), decals, under(&world, 0.01, 0.01)),
        (1, 0, "hut".into())
    );
}
