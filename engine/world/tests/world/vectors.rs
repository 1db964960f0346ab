//! Roads, water, biomes, objects and buildings from the features of a `source`.

use rainshadow_world::glam::DVec2;
use rainshadow_world::{OpenOptions, World};
use serde_json::{Value, json};

use crate::assert_refused;
use crate::places::{Survey, object_top};

/// A survey with `map.geojson`, in longitude and latitude. Each feature is its type, its coordinates as
/// X and Z, and its properties.
fn mapped(features: &[(&str, Value, Value)]) -> Survey {
    fn on_earth(world: &World, value: &Value) -> Value {
        match value[0].as_f64().zip(value[1].as_f64()) {
            Some((x, z)) => json!(world.terrain().lonlat_at(x, z).unwrap().to_array()),
            None => value.as_array().unwrap().iter().map(|part| on_earth(world, part)).collect(),
        }
    }
    let survey = Survey::new();
    let world = survey.open("").unwrap();
    let feature = |(kind, coordinates, properties): &(&str, Value, Value)| {
        let geometry = json!({ "type": kind, "coordinates": on_earth(&world, coordinates) });
        json!({ "type": "Feature", "properties": properties, "geometry": geometry })
    };
    let features = Vec::from_iter(features.iter().map(feature));
    survey.with(
        "map.geojson",
        &json!({ "type": "FeatureCollection", "features": features }).to_string(),
    )
}

fn rectangle([x0, z0, x1, z1]: [i32; 4]) -> Value {
    json!([[x0, z0], [x1, z0], [x1, z1], [x0, z1], [x0, z0]])
}

fn is_level(world: &World, x: f64, z: f64) -> bool {
    world.terrain().normal_at(x, z).y > 0.9999
}

#[test]
fn roads_are_chosen_and_sized_by_their_properties_and_cut_at_the_edge() {
    let road = |x: i32, properties| ("LineString", json!([[x, -9000], [x, 9000]]), properties);
    let survey = mapped(&[
        road(200, json!({ "highway": "Primary", "width": "60 m" })),
        road(400, json!({ "highway": "primary", "lanes": 2 })),
        road(600, json!({ "highway": "path" })),
        road(800, json!({ "highway": "primary", "tunnel": "yes" })),
    ]);
    let keys = "[[splines]]
        source = { file = 'map.geojson', where = { highway = ['primary'] }, unless = { tunnel = true } }
        width = { property = 'width', default = { property = 'lanes', factor = 10 } }
        level = true";
    let world = survey.open(keys).unwrap();
    let level = [200.0, 228.0, 400.0, 435.0, 600.0, 800.0].map(|x| is_level(&world, x, 500.0));
    assert_eq!(level, [true, true, true, false, false, false]);
}

#[test]
fn a_lake_fills_its_outline_but_not_its_island_or_the_lower_ground_beside_it() {
    let shore =
        json!([[300, 200], [500, 200], [500, 700], [420, 700], [420, 400], [300, 400], [300, 200]]);
    let survey = mapped(&[("Polygon", json!([shore, rectangle([360, 260, 440, 340])]), json!({}))]);
    let world =
        survey.open("water = [{ source = 'map.geojson', level = 150, waves = 0 }]").unwrap();
    let is_wet = |[x, z]: [f64; 2]| world.water_at(x, z).is_some();
    assert_eq!(
        [[304.0, 300.0], [460.0, 690.0], [424.0, 600.0], [350.0, 396.0]].map(is_wet),
        [true; 4]
    );
    assert_eq!(
        [[296.0, 300.0], [400.0, 300.0], [416.0, 600.0], [350.0, 600.0]].map(is_wet),
        [false; 4]
    );
    assert!(world.terrain().height_at(470.0, 500.0) <= 146.0);
}

#[test]
fn a_road_crosses_a_river_by_a_bridge_unless_it_is_told_not_to() {
    let survey = mapped(&[
        (
            "LineString",
            json!([[100, 500], [900, 500]]),
            json!({ "waterway": "river", "width": 30 }),
        ),
        ("LineString", json!([[500, 100], [500, 900]]), json!({ "highway": "primary" })),
    ]);
    let open = |more: &str| {
        let keys = "[[rivers]]
            source = { file = 'map.geojson', where = { waterway = true } }
            width = { property = 'width' }
            carve = true
            [[splines]]
            source = { file = 'map.geojson', where = { highway = true } }
            level = true";
        survey.open(&format!("{keys}\n{more}")).unwrap()
    };
    let world = open("");
    let water = world.water_at(500.0, 500.0).unwrap();
    assert!(water.flow.x < 0.0 && object_top(&world, 500.0, 500.0).unwrap() > water.height + 1.0);
    let deck =
        Vec::from_iter((440..560).filter_map(|z| Some((z, object_top(&world, 500.0, z.into())?))));
    for (z, top) in [deck[0], deck[deck.len() - 1]] {
        assert!((top - world.terrain().height_at(500.0, z.into())).abs() < 0.3, "{z}: {top}");
    }
    assert_eq!(object_top(&open("bridge = false"), 500.0, 500.0), None);
}

#[test]
fn footprints_rise_from_level_pads_and_points_become_objects_packed_or_not() {
    let survey = mapped(&[
        (
            "Polygon",
            json!([rectangle([200, 200, 260, 240]), rectangle([220, 210, 240, 230])]),
            json!({ "height": "12" }),
        ),
        ("Polygon", json!([rectangle([590, 200, 610, 230])]), json!({ "height": "tall" })),
        ("MultiPoint", json!([[700, 700], [5000, 700]]), json!({ "size": "large" })),
    ]);
    let keys =
        "buildings = [{ source = 'map.geojson', height = { property = 'height', default = 5 } }]
        [[objects]]
        source = 'map.geojson'
        model = 'builtin:rock'
        position = [0, 30, 0]
        scale = { property = 'size', values = { large = 10 } }";
    let world = survey.open(keys).unwrap();
    OpenOptions::new().pack(survey.path("world.toml"), survey.path("world.pack")).unwrap();
    std::fs::remove_file(survey.path("map.geojson")).unwrap();
    for world in [world, World::open(survey.path("world.pack")).unwrap()] {
        let top = |x, z| object_top(&world, x, z).map(f64::round);
        assert_eq!(
            [top(205.0, 205.0), top(230.0, 220.0), top(600.0, 215.0)],
            [Some(135.0), None, Some(165.0)]
        );
        assert!(
            [201.0, 259.0]
                .iter()
                .all(|x| (world.terrain().height_at(*x, 239.0) - 123.0).abs() < 0.01)
        );
        assert!(top(701.0, 701.0) > Some(200.0));
    }
}

#[test]
fn a_biome_grows_within_its_polygons() {
    let biome =
        "format = 1\nfoliage = [{ name = 'stone', model = 'builtin:rock', density = 0.01 }]";
    let rings = json!([rectangle([100, 100, 600, 600]), rectangle([200, 200, 400, 400])]);
    let survey = mapped(&[("Polygon", rings, json!({}))]).with("field.toml", biome);
    let world = survey
        .open("biomes = [{ biome = 'field.toml', source = 'map.geojson', blend = 4 }]")
        .unwrap();
    let count = |from, to| world.plants(DVec2::splat(from), DVec2::splat(to)).unwrap().count();
    assert_eq!([count(205.0, 395.0), count(605.0, 1000.0)], [0, 0]);
    assert!((1900..2300).contains(&count(0.0, 1000.0)));
}

#[test]
fn a_file_that_misses_the_terrain_says_why_and_swapped_axes_can_be_put_right() {
    let line = |points| json!({ "type": "LineString", "coordinates": points }).to_string();
    let survey = Survey::new()
        .with("swapped.json", &line(json!([[45.133, 11.033], [45.137, 11.037]])))
        .with("far.json", &line(json!([[-105.6, 40.3], [-105.5, 40.3]])))
        .with("grid.json", &line(json!([[659_600, 5_000_000], [660_400, 5_000_000]])));
    let fly = |source: &str| survey.open(&format!("paths = [{{ name = 'a', source = {source} }}]"));
    assert_refused(
        fly("'swapped.json'"),
        &["swapped.json", "axes are swapped", "swap_axes = true"],
    );
    assert_refused(fly("'far.json'"), &["far.json", "wholly outside the terrain", "-105.6000"]);
    assert_refused(fly("{ file = 'far.json', crs = 'EPSG:1' }"), &["source.crs", "not a known"]);
    fly("{ file = 'swapped.json', swap_axes = true }").unwrap();
    fly("'grid.json'").unwrap();
    assert_refused(
        survey.open("water = [{ source = 'grid.json' }]"),
        &["grid.json has no polygons"],
    );
}

#[test]
fn an_edited_vector_file_is_taken_in_while_the_world_runs() {
    let house = |x| mapped(&[("Polygon", json!([rectangle([x, 200, x + 20, 220])]), json!({}))]);
    let survey = house(200);
    let mut world = survey.open("buildings = [{ source = 'map.geojson' }]").unwrap();
    let moved = std::fs::read_to_string(house(700).path("map.geojson")).unwrap();
    let _survey = survey.with("map.geojson", &format!("{moved}{}", " ".repeat(50)));
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(600);
    while !world.reload().unwrap() {
        assert!(std::time::Instant::now() < deadline);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let stands = |x| (is_level(&world, x, 210.0), object_top(&world, x, 210.0).is_some());
    assert_eq!([stands(210.0), stands(710.0)], [(false, false), (true, true)]);
}

#[test]
fn a_folder_of_downloads_makes_a_world_that_opens() {
    let survey = mapped(&[
        (
            "Polygon",
            json!([rectangle([200, 200, 260, 240])]),
            json!({ "building": "yes", "height": 12 }),
        ),
        ("Polygon", json!([rectangle([600, 600, 700, 800])]), json!({ "natural": "water" })),
        ("LineString", json!([[500, 100], [500, 900]]), json!({ "highway": "primary" })),
    ]);
    let heights = std::fs::read_to_string(survey.path("survey.asc")).unwrap();
    let system = include_str!("../oracles/plots.prj");
    let survey = (survey.with("survey.prj", system).with("south.prj", system))
        .with("south.asc", &heights.replace("4999500", "4998500"))
        .with("a walk.gpx", "<gpx><rte><rtept lat='45.13' lon='11.03'/><rtept lat='45.135' lon='11.035'/></rte></gpx>")
        .with("far.geojson", r#"{ "type": "Point", "coordinates": [-105, 40] }"#)
        .with("broken.tif", "II*");
    let text = OpenOptions::new().draft(survey.0.path(), survey.path("new/park")).unwrap();
    for words in
        ["\"../../south.asc\"", "far.geojson\": it lies wholly outside", "#   \"../../broken.tif"]
    {
        assert!(text.contains(words), "{text}");
    }
    std::fs::create_dir_all(survey.path("new/park")).unwrap();
    let world = OpenOptions::new()
        .set("terrain.landscape=none")
        .set("terrain.layers=[{}]")
        .set("terrain.relief=0");
    let world = world.parse(&text, survey.path("new/park")).unwrap();
    assert_eq!(world.terrain().size(), DVec2::new(1000.0, 2000.0));
    assert_eq!(object_top(&world, 230.0, 220.0).map(f64::round), Some(135.0));
    assert!(world.water_at(650.0, 700.0).is_some() && is_level(&world, 500.0, 500.0));
    assert_eq!(
        Vec::from_iter(world.paths().iter().map(|path| path.name())),
        ["a walk", "overview"]
    );
    assert_refused(OpenOptions::new().draft(survey.path("new"), ""), &["no heightmap"]);
}
