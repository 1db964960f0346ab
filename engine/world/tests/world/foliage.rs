//! Placing plants, against brute force.

use proptest::prelude::*;
use rainshadow_world::glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::{
    Flags, Model, Object, OpenOptions, Plant, Spline, Texture, Transform, World,
};

use crate::{assert_refused, sample, sample_copy, seeded};

fn text(seed: u32, terrain: &str, species: &[&str]) -> String {
    let species = species.iter().map(|keys| format!("[[foliage]]\nmodel = 'wedge.gltf'\n{keys}\n"));
    format!(
        "format = 1\nseed = {seed}\n[terrain]\nsize = 400\n{terrain}\n[[terrain.layers]]\nname = 'soil'\n{}",
        String::from_iter(species)
    )
}

fn field(seed: u32, species: &[&str]) -> World {
    crate::parse(&text(seed, "", species)).unwrap()
}

fn plants(world: &World, min: impl Into<DVec2>, max: impl Into<DVec2>) -> Vec<Plant> {
    let mut plants = Vec::from_iter(world.plants(min.into(), max.into()).unwrap());
    plants.sort_by(|a, b| a.position.to_array().partial_cmp(&b.position.to_array()).unwrap());
    plants
}

fn all(world: &World) -> Vec<Plant> {
    plants(world, [0.0; 2], [400.0; 2])
}

fn places(plants: &[Plant], species: &str) -> Vec<DVec2> {
    plants
        .iter()
        .filter(|plant| &*plant.species == species)
        .map(|plant| plant.position.xz())
        .collect()
}

fn nearest(place: DVec2, others: &[DVec2]) -> f64 {
    others
        .iter()
        .filter(|other| **other != place)
        .map(|other| other.distance(place))
        .fold(f64::INFINITY, f64::min)
}

fn cases(count: u32) -> ProptestConfig {
    ProptestConfig { cases: count, ..seeded() }
}

#[test]
fn density_and_spacing_are_as_asked() {
    proptest!(cases(40), |(seed in 0..1000u32, power in -1.5..1.3f64, tightness in 0.0..1.0f64, x in 0.0..200.0, z in 0.0..200.0)| {
        let density = 10f64.powf(power);
        let (spacing, side) = (tightness / density.sqrt(), 30.0 / density.sqrt());
        let world = field(seed, &[&format!("density = {density}\nspacing = {spacing}")]);
        let found = places(&plants(&world, [x, z], [x + side, z + side]), "0");
        prop_assert!((found.len() as f64 / 900.0 - 1.0).abs() < 0.08, "{} plants", found.len());
        prop_assert!(found.iter().all(|place| nearest(*place, &found) >= spacing - 1e-9));
    });
}

#[test]
fn affinities_hold_across_borders_and_any_cutting_gives_the_same_plants() {
    proptest!(cases(16), |(seed in 0..1000u32, min in 0.0..2.0f64, width in 0.3..2.0f64, cut in [50.0..80.0, 50.0..80.0])| {
        let grass = format!("name = 'grass'\ndensity = 2\nnear = [{{ species = 'bush', min = {min}, max = {} }}, {{ species = 'tree', min = 3 }}]", min + width);
        let world = field(seed, &[&grass, "name = 'bush'\ndensity = 0.08\nnear = [{ species = 'tree', max = 9 }]", "name = 'tree'\ndensity = 0.01"]);
        let (inner, around) = (plants(&world, [50.0; 2], [80.0; 2]), plants(&world, [30.0; 2], [100.0; 2]));
        let [bushes, trees] = ["bush", "tree"].map(|name| places(&around, name));
        // Exactly those of the unruled grass that keep the rules are left.
        let unruled = plants(&field(seed, &["name = 'grass'\ndensity = 2"]), [50.0; 2], [80.0; 2]);
        let mut expected = places(&unruled, "grass");
        expected.retain(|place| (min..=min + width).contains(&nearest(*place, &bushes)) && nearest(*place, &trees) >= 3.0);
        prop_assert!(expected.len() > 10);
        prop_assert_eq!(places(&inner, "grass"), expected);
        prop_assert!(places(&inner, "bush").iter().all(|bush| nearest(*bush, &trees) <= 9.0));

        let mut quarters = Vec::from_iter([[80.0, 80.0], [50.0, 80.0], [80.0, 50.0], [50.0, 50.0]].into_iter().flat_map(|corner| plants(&world, cut, corner)));
        quarters.sort_by(|a, b| a.position.to_array().partial_cmp(&b.position.to_array()).unwrap());
        prop_assert_eq!(quarters, inner);
    });
}

#[test]
fn counts_agree_by_cell_by_area_and_on_any_number_of_threads() {
    let world =
        field(1, &["name = 'a'\ndensity = 1", "name = 'b'\nnear = [{ species = 'a', min = 0.5 }]"]);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| world.count_plants(DVec2::splat(-50.0), DVec2::splat(900.0)).unwrap())
    };
    let by_cell: u64 =
        (0..49).map(|cell| world.count_plants_in_cell(cell % 7, cell / 7).unwrap()["b"]).sum();
    assert_eq!(on(1), on(5));
    assert_eq!([by_cell, on(1)["b"]], [places(&all(&world), "b").len() as u64; 2]);
}

#[test]
fn a_mask_weights_the_chance_within_its_rectangle() {
    let folder = sample_copy();
    proptest!(cases(12), |(seed in 0..1000u32, grey in 40..220u8, x in 0.0..200.0f64, z in 0.0..300.0f64)| {
        let row = |column: u32| [0, grey, 255][column as usize / 20];
        image::GrayImage::from_fn(60, 2, |column, y| [row(column) * (1 - y as u8)].into()).save(folder.path().join("mask.png")).unwrap();
        let keys = format!("density = 4\nmask = 'mask.png'\nmask_area = [{x}, {z}, {}, {}]", x + 90.0, z + 80.0);
        let found = places(&all(&OpenOptions::new().parse(&text(seed, "", &[&keys]), folder.path()).unwrap()), "0");
        prop_assert!(found.iter().all(|place| (x + 30.0..x + 90.0).contains(&place.x) && (z..z + 40.0).contains(&place.y)));
        for (start, chance) in [(32.0, f64::from(grey) / 255.0), (62.0, 1.0)] {
            let count = found.iter().filter(|place| (0.0..26.0).contains(&(place.x - x - start)) && place.y < z + 20.0).count();
            prop_assert!((count as f64 / (4.0 * 26.0 * 20.0 * chance) - 1.0).abs() < 0.2, "{count} for a chance of {chance}");
        }
    });
}

#[test]
fn slope_altitude_layer_scale_and_tilt_keep_to_their_rules() {
    let terrain = "heightmap = 'heights.png'\nheight_range = [0, 150]";
    let species = [
        "name = 'ruled'\nslope = [10, 25]\naltitude = [40, 90]\nscale = [2, 3]\ntilt = [5, 10]\nfollows_slope = 0",
        "name = 'high'\nlayers = 'scree'",
    ];
    let world = crate::parse(
        &(text(0, terrain, &species)
            + "[[terrain.layers]]\nname = 'scree'\naltitude = [80, 999]\naltitude_blend = 0"),
    )
    .unwrap();
    let (ruled, high): (Vec<_>, Vec<_>) =
        all(&world).into_iter().partition(|plant| &*plant.species == "ruled");
    assert!(ruled.len() > 100 && high.len() > 100, "{} and {}", ruled.len(), high.len());
    assert!(high.iter().all(|plant| plant.position.y > 79.99));
    for Plant { position: DVec3 { x, y, z }, scale, up, .. } in ruled {
        let [slope, tilt] =
            [world.terrain().normal_at(x, z), up].map(|normal| normal.y.acos().to_degrees());
        assert_eq!(y, world.terrain().height_at(x, z));
        assert!(
            (9.99..25.01).contains(&slope)
                && (40.0..=90.0).contains(&y)
                && (2.0..=3.0).contains(&scale)
                && (4.99..10.01).contains(&tilt)
        );
    }
}

#[test]
fn nothing_grows_on_roads_in_buildings_or_under_water() {
    let mut world = crate::parse(&(text(0, "", &["density = 1\nclearance = 0.5"]) + "[[water]]\nlevel = 1\ncentre = [300, 300]\nradius = 30\n[[rivers]]\npoints = [[0, 350], [400, 350]]")).unwrap();
    let before = all(&world);
    assert!(
        before.iter().all(|plant| world.water_at(plant.position.x, plant.position.z).is_none())
    );
    let road = world
        .add_spline(Spline::new(
            Texture::value(0.0),
            [[0.0, 50.0], [400.0, 50.0]].map(DVec2::from),
            6.0,
        ))
        .unwrap();
    let (model, turn) = (Model::built_in("cottage").unwrap(), DQuat::from_rotation_y(0.6));
    let house = world
        .add_object(Object::new(
            model.clone(),
            Transform::at(100.0, 0.0, 200.0).with_rotation(turn),
        ))
        .unwrap();
    world
        .add_object(
            Object::new(model.clone(), Transform::at(200.0, 0.0, 200.0)).flags(Flags::MOVING),
        )
        .unwrap();

    let [min, max] = model.bounds().map(|corner| corner.xz());
    let mut expected = before.clone();
    expected.retain(|plant| {
        let indoors = (turn.inverse() * (plant.position - DVec3::new(100.0, 0.0, 200.0))).xz();
        (plant.position.z - 50.0).abs() > 3.5 && indoors.distance(indoors.clamp(min, max)) > 0.5
    });
    assert_eq!(all(&world), expected);
    world.remove_decal(road).unwrap();
    world.remove_object(house).unwrap();
    assert_eq!(all(&world), before);
}

#[test]
fn the_brush_keeps_the_rules_and_its_strokes_are_saved_with_the_world() {
    let folder = sample_copy();
    let (path, species) = (
        folder.path().join("garden.toml"),
        [
            "name = 'rose'\nwild = false\ndensity = 1\nnear = [{ species = 'oak', min = 3 }]",
            "name = 'oak' # old\ndensity = 0.01",
        ],
    );
    let written = format!("# Mine.\n{}", text(0, "", &species)).replace('\n', "\r\n");
    std::fs::write(&path, &written).unwrap();
    let (mut world, centre) = (World::open(&path).unwrap(), DVec2::new(64.0, 128.0));
    world.paint_plants("rose", centre, 30.0, 1.0).unwrap();
    world.save_strokes(&path).unwrap();
    world.erase_plants(Some("rose"), centre, 10.0, 1.0).unwrap();
    world.erase_plants(None, DVec2::splat(300.0), 50.0, 1.0).unwrap();
    let [roses, oaks] = ["rose", "oak"].map(|name| places(&all(&world), name));
    assert!(roses.len() > 1200 && nearest(DVec2::splat(300.0), &oaks) > 40.0);
    assert!(
        roses.iter().all(
            |rose| (8.0..30.0).contains(&rose.distance(centre)) && nearest(*rose, &oaks) >= 3.0
        )
    );

    world.save_strokes(&path).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().starts_with(&written));
    assert_eq!(all(&World::open(&path).unwrap()), all(&world));
    assert_refused(world.paint_plants("rise", centre, 1.0, 1.0), &["rise", "rose"]);
    assert_refused(world.save_strokes(folder.path().join("heights.png")), &["heights.png"]);
}

#[test]
fn bad_rules_are_refused_by_name() {
    for (species, words) in [
        (
            &[
                "name = 'a'\nnear = [{ species = 'b', max = 1 }]",
                "name = 'b'\nnear = [{ species = 'a', min = 1 }]",
            ][..],
            &["cycle", "a → b → a"][..],
        ),
        (&["name = 'a'\nnear = [{ species = 'a', min = 1 }]"], &["cycle", "a → a"]),
        (
            &["name = 'bush'", "near = [{ species = 'busch', min = 1 }]"],
            &["foliage[1].near[0].species", "bush"],
        ),
        (&["name = 'a'", "near = [{ species = 'a', min = 3, max = 2 }]"], &["near[0].max"]),
        (
            &["name = 'a'\ndensity = 900", "near = [{ species = 'a', max = 900 }]"],
            &["foliage[1].near", "more than"],
        ),
        (&["name = 'a'", "name = 'a'"], &["two species"]),
        (&["layers = ['soyl']"], &["soyl", "soil"]),
        (&["mask_area = [0, 0, 1, 1]"], &["mask_area", "no `mask`"]),
    ] {
        assert_refused(crate::parse(&text(0, "", species)), words);
    }
}

#[test]
fn a_stored_biome_brings_its_species_layers_and_weather_and_packs() {
    let (path, folder) = (sample("../nature-1/world.toml"), tempfile::tempdir().unwrap());
    let mut world = World::open(&path).unwrap();
    assert_eq!(Vec::from_iter(world.species()), ["post", "planted", "heath/shrub", "heath/moss"]);
    let found = all(&world);
    assert!(
        world.species().all(|name| places(&found, name).len() > 20),
        "{:?}",
        world.count_plants(DVec2::ZERO, DVec2::splat(400.0))
    );
    assert!(
        places(&found, "heath/moss").iter().all(|moss| moss.distance(DVec2::splat(300.0)) < 81.0)
    );
    assert!(world.water_at(100.0, 100.0).is_some() && world.water_at(90.0, 300.0).is_some());
    for (x, weather) in [(300.0, "mist"), (150.0, "clear")] {
        world.advance(std::time::Duration::from_secs(1), &[DVec3::new(x, 0.0, 300.0)]).unwrap();
        assert_eq!(world.weather().name, weather);
    }
    OpenOptions::new().pack(&path, folder.path().join("a.pack")).unwrap();
    assert_eq!(all(&World::open(folder.path().join("a.pack")).unwrap()), found);
}

#[test]
fn each_built_in_biome_grows_all_its_species_and_covers_those_before_it() {
    for (name, _) in rainshadow_assets::BIOMES {
        let text = format!(
            "format = 1\n[terrain]\nsize = 2000{}[[biomes]]\nbiome = '{name}'\n[[biomes]]\nname = 'later'\nbiome = 'builtin:desert'\narea = [1000, -99, 2099, 2099]",
            crate::PLAIN
        );
        let world = crate::parse(&text).unwrap();
        for (x, is_later) in [(0.0, false), (1100.0, true)] {
            for (species, count) in
                world.count_plants(DVec2::new(x, 0.0), DVec2::new(x + 400.0, 400.0)).unwrap()
            {
                assert_eq!(
                    count > 0,
                    species.starts_with("later/") == is_later,
                    "{species} in {name}"
                );
            }
        }
    }
}

#[test]
fn the_built_in_world_has_over_ten_million_plants_in_its_valley_alone() {
    let counts = World::built_in()
        .unwrap()
        .count_plants(DVec2::new(3400.0, 4000.0), DVec2::new(4600.0, 5600.0))
        .unwrap();
    assert!(counts.values().sum::<u64>() > 10_000_000, "{counts:?}");
}

#[test]
fn a_species_with_an_area_fills_it_and_grows_nowhere_else() {
    let text = "format = 1\nterrain = { size = 200, layers = [{}] }\n\
        foliage = [{ name = 'crop', model = 'builtin:wheat', density = 2, area = [50, 60, 80, 100] }]";
    let world = rainshadow_world::OpenOptions::new().parse(text, "").unwrap();
    let count = |min, max| world.count_plants(min, max).unwrap()["crop"];
    let inside = count(DVec2::new(50.0, 60.0), DVec2::new(80.0, 100.0));
    assert!(inside.abs_diff(2400) < 120, "{inside}");
    assert_eq!(count(DVec2::ZERO, DVec2::splat(200.0)), inside);
}

#[test]
fn the_built_in_world_opens_with_its_biomes_replaced() {
    let options = rainshadow_world::OpenOptions::new().set("biomes=[{biome='builtin:desert'}]");
    assert_eq!(options.built_in().err().map(|error| error.to_string()), None);
}
