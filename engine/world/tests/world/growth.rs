//! Inputs that are small to write and large to work out. Speed itself is for the benchmarks, so these
//! hold the shortcuts to the long way round, and the limits to their messages.

use std::fmt::Write;

use rainshadow_core::math::Random;
use rainshadow_world::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::{Material, Model, Object, OpenOptions, Spline, Transform, World};

use crate::{PLAIN, assert_refused, parse, sample, sample_copy};

#[test]
fn roads_that_are_levelled_together_give_the_ground_that_they_give_one_by_one() {
    let mut random = Random::new(1);
    let hills = Vec::from_iter((0..65 * 65).map(|_| random.between(0.0, 9.0)));
    let open = |more: &str| {
        let text =
            format!("format = 1\nterrain.heightmap = 'hills'\nterrain.size = 256{PLAIN}{more}");
        OpenOptions::new().heightmap("hills", [65, 65], hills.clone()).parse(&text, "").unwrap()
    };
    let (mut text, mut added, mut ids) = (String::new(), open(""), Vec::new());
    for _ in 0..40 {
        let points =
            [(); 2].map(|()| [(); 2].map(|()| f64::from(random.between(0.0, 256.0).round())));
        writeln!(text, "[[splines]]\npoints = {points:?}\nwidth = 3\nlevel = true").unwrap();
        ids.push(
            added
                .add_spline(Spline::new(Material::new(), points.map(DVec2::from), 3.0).level(6.0))
                .unwrap(),
        );
    }
    let heights = crate::samples;
    assert!(heights(&added) == heights(&open(&text)) && heights(&added) != hills);
    ids.into_iter().for_each(|id| added.remove_decal(id).unwrap());
    assert_eq!(heights(&added), hills);
}

#[test]
fn a_rare_species_grows_exactly_where_a_dense_one_is_near_enough() {
    // The dense one may grow in patches, so that some searches have to widen.
    for (rare, common, reach) in
        [(0.01, "0.3", 0.8), (0.002, "2.5, patches = { size = 60, cover = 0.2 }", 9.0)]
    {
        let places = |near: &str, species: &str| {
            let text = format!(
                "format = 1\nterrain.size = 300\nfoliage = [{{ name = 'rare', model = 'wedge.gltf', density = {rare}{near} }},
                {{ name = 'common', model = 'wedge.gltf', density = {common} }}]{PLAIN}"
            );
            let world = parse(&text).unwrap();
            let plants = world
                .plants(DVec2::ZERO, DVec2::splat(300.0))
                .unwrap()
                .filter(|plant| &*plant.species == species);
            Vec::from_iter(plants.map(|plant| plant.position))
        };
        let (all, common) = (places("", "rare"), places("", "common"));
        let is_near =
            |rare: &&DVec3| common.iter().any(|other| other.xz().distance(rare.xz()) <= reach);
        let expected = Vec::from_iter(all.iter().filter(is_near).copied());
        assert!(
            expected.len() > 20 && expected.len() < all.len() - 20,
            "{} of {}",
            expected.len(),
            all.len()
        );
        assert_eq!(
            places(&format!(", near = [{{ species = 'common', max = {reach} }}]"), "rare"),
            expected
        );
    }
}

#[test]
fn an_object_clears_plants_by_its_size_and_only_at_their_height() {
    let text = format!(
        "format = 1\nterrain.size = 200\nfoliage = [{{ model = 'wedge.gltf', density = 0.2, clearance = 8 }}]{PLAIN}"
    );
    let cleared = |y: f64, scale: f64| {
        let mut world = parse(&text).unwrap();
        let count = |world: &World| world.plants(DVec2::ZERO, DVec2::splat(200.0)).unwrap().count();
        let (before, transform) =
            (count(&world), Transform::at(100.0, y, 100.0).with_scale(DVec3::splat(scale)));
        world
            .add_object(Object::new(Model::open(sample("wedge.gltf")).unwrap(), transform))
            .unwrap();
        before - count(&world)
    };
    assert!(cleared(0.0, 3.0) > 50 && cleared(0.0, 0.025) <= 1);
    assert_eq!([cleared(100.0, 3.0), cleared(-100.0, 3.0)], [0, 0]);
}

#[test]
fn what_would_take_hours_or_gigabytes_is_refused_at_once() {
    let world = parse(&format!("format = 1\nterrain.size = 1048576\nfoliage = [{{ model = 'wedge.gltf', density = 8 }}]{PLAIN}")).unwrap();
    assert_refused(
        world.count_plants(DVec2::ZERO, world.terrain().size()),
        &["area", "count a smaller one"],
    );
    for list in ["rivers", "splines"] {
        let text = format!(
            "format = 1\n{list} = [{}]{PLAIN}",
            "{ points = [[0, 0], [2e6, 0]] },\n".repeat(100)
        );
        assert_refused(parse(&text), &[list, "km beyond the terrain"]);
    }
}

#[test]
fn a_long_line_of_weathers_inherits_from_its_first() {
    let mut options = OpenOptions::new().file("w/0.toml", *b"format = 1\nday.wind_speed = 17");
    for index in 1..3000 {
        options = options.file(
            format!("w/{index}.toml"),
            format!("format = 1\ninherits = '{}'", index - 1).into_bytes(),
        );
    }
    let world = options
        .parse(&format!("format = 1\nweather.folder = 'w'\nsky.weather = '2999'{PLAIN}"), "")
        .unwrap();
    assert!((world.weather().wind.length() - 17.0).abs() < 1e-4);
}

#[test]
fn plants_are_not_listed_around_a_damaged_cell() {
    let folder = sample_copy();
    let path = |name| folder.path().join(name);
    let text = crate::streaming::wedges(2, 300) + "[[foliage]]\nmodel = 'wedge.gltf'";
    std::fs::write(path("world.toml"), text).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
    let mut bytes = std::fs::read(path("world.pack")).unwrap();
    let extent = bytes.windows(7).rposition(|name| name == b"cells/1").unwrap() + 11;
    let offset = u64::from_le_bytes(bytes[extent..extent + 8].try_into().unwrap());
    bytes[offset as usize + 9] ^= 1;
    std::fs::write(path("world.pack"), bytes).unwrap();
    let world = World::open(path("world.pack")).unwrap();
    assert_refused(world.count_plants_in_cell(0, 0), &["world.pack", "`cells/1` is damaged"]);
    assert!(world.count_plants_in_cell(5, 5).unwrap()["0"] > 100);
}
