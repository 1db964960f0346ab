//! Sea, lakes and rivers, as the CPU knows them.

use std::time::Duration;

use rainshadow_world::glam::DVec2;
use rainshadow_world::{OpenOptions, World};

use crate::{PLAIN, assert_refused, parse};

/// 400 m square, falling 40 m to the east, with a hump across the middle.
fn hillside(water: &str) -> World {
    let folder = tempfile::tempdir().unwrap();
    let height = |x: u32| 40.0 - x as f32 / 5.0 + 6.0 * (-((x as f32 - 100.0) / 8.0).powi(2)).exp();
    let picture = image::ImageBuffer::<image::Luma<u16>, _>::from_fn(201, 201, |x, _| {
        [(height(x) / 50.0 * 65_535.0) as u16].into()
    });
    picture.save(folder.path().join("heights.png")).unwrap();
    let text = format!(
        "format = 1\n[terrain]\nheightmap = 'heights.png'\nsize = 400\nheight_range = [0, 50]{PLAIN}{water}"
    );
    OpenOptions::new().parse(&text, folder.path()).unwrap()
}

#[test]
fn a_river_runs_downhill_with_its_width_and_flow_and_carves_only_if_asked() {
    const RIVER: &str =
        "[[rivers]]\npoints = [[390, 200], [10, 200]]\nwidth = [20, 6]\nflow = [0.5, 3]\n";
    let [bare, laid, carved] = ["".into(), RIVER.into(), format!("{RIVER}carve = true")]
        .map(|water: String| hillside(&water));
    let mut above = f64::INFINITY;
    for x in (12..388).map(f64::from) {
        let water = carved.water_at(x, 200.0).unwrap();
        assert!(
            water.height <= above + 1e-9
                && water.height - carved.terrain().height_at(x, 200.0) > 0.7,
            "at {x}"
        );
        assert!(
            water.flow.abs_diff_eq(DVec2::X * (3.0 - 2.5 * (x - 10.0) / 380.0), 0.01),
            "{water:?} at {x}"
        );
        assert_eq!(laid.terrain().height_at(x, 200.0), bare.terrain().height_at(x, 200.0));
        above = water.height;
    }
    let width = |world: &World, x| {
        (0..400).filter(|step| world.water_at(x, 180.0 + f64::from(*step) / 10.0).is_some()).count()
            as f64
            / 10.0
    };
    assert!((width(&laid, 20.0) - 6.4).abs() < 0.3 && (width(&laid, 380.0) - 19.6).abs() < 0.3);
    assert!((width(&carved, 380.0) / 19.6 - 1.0).abs() < 0.2, "{}", width(&carved, 380.0));
    assert!(laid.water_at(200.0, 200.0).is_none());
}

#[test]
fn lakes_lie_at_their_own_levels_and_the_sea_goes_on_past_the_terrain() {
    let world = hillside(
        "[[water]]\nlevel = 5\nwaves = 0\n[[water]]\ncentre = [100, 100]\nradius = 40\ndig = 4\nwaves = 0",
    );
    let level = |x, z| world.water_at(x, z).map(|water| (water.height * 10.0).round() / 10.0);
    assert_eq!(
        [
            level(380.0, 9.0),
            level(-1e5, 1e5),
            level(100.0, 100.0),
            level(100.0, 139.0),
            level(300.0, 9.0)
        ],
        [Some(5.0), Some(5.0), Some(25.7), None, None]
    );
}

#[test]
fn a_long_lake_is_dug_from_end_to_end_and_reeds_keep_to_its_shore() {
    let reeds = "[[foliage]]\nmodel = 'wedge.gltf'\nshore = 1";
    let world =
        parse(&format!("format = 1{PLAIN}[[water]]\narea = [0, 0, 3000, 400]\ndig = 4\n{reeds}"))
            .unwrap();
    assert!((2..29).all(|step| world.water_at(f64::from(step) * 100.0, 200.0).is_some()));
    let mut reeds = world.plants(DVec2::ZERO, DVec2::splat(400.0)).unwrap().peekable();
    let wet_near = |place: DVec2| {
        (0..64)
            .map(|turn| place + DVec2::from_angle(f64::from(turn) / 10.0) * 8.0)
            .any(|near| world.water_at(near.x, near.y).is_some())
    };
    assert!(
        reeds.peek().is_some()
            && reeds.all(|reed| wet_near(DVec2::new(reed.position.x, reed.position.z)))
    );
}

#[test]
fn waves_grow_with_the_wind_and_run_with_it() {
    let sea = |weather: &str| {
        parse(&format!("format = 1{PLAIN}[[water]]\nlevel = 50\n[sky]\nweather = '{weather}'"))
            .unwrap()
    };
    let heights = |world: &World, shift: DVec2| {
        let place = |index: u32| DVec2::new((index % 40).into(), (index / 40).into()) * 7.3 + shift;
        Vec::from_iter(
            (0..1600)
                .map(place)
                .map(|place| world.water_at(place.x, place.y).unwrap().height - 50.0),
        )
    };
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / 1600.0;
    let (calm, mut windy) = (heights(&sea("clear"), DVec2::ZERO), sea("windy"));
    let before = heights(&windy, DVec2::ZERO);
    assert!(product(&calm, &calm).sqrt() < 0.05 && product(&before, &before).sqrt() > 0.3);
    windy.advance(Duration::from_secs(1), &[]).unwrap();
    let downwind = windy.weather().wind.normalize() * 9.0;
    assert!(
        product(&before, &heights(&windy, downwind))
            > 2.0 * product(&before, &heights(&windy, -downwind))
    );
}

#[test]
fn bad_water_is_refused_by_key() {
    for (text, words) in [
        ("[[water]]\ndig = 2", &["water[0].dig", "centre"][..]),
        ("[[water]]\ncentre = [1, 1]", &["water[0]", "radius"]),
        ("[[rivers]]\npoints = [[1, 1], [1, 1]]", &["rivers[0].points", "two different"]),
        ("[[rivers]]\npoints = []", &["rivers[0].points"]),
        (
            "[[rivers]]\npoints = [[0, 0], [9, 9]]\nwidth = [1, 2, 3]",
            &["rivers[0].width", "found 3"],
        ),
    ] {
        assert_refused(parse(&format!("format = 1{PLAIN}{text}")), words);
    }
}

/// A slope that falls 4 m in each 100 to the east, with a carved river down its middle.
fn river_on_a_slope(more: &str) -> World {
    let slope = Vec::from_iter((0..201 * 201).map(|index| 20.0 - 0.04 * (index % 201) as f32));
    let text = format!(
        "format = 1\nterrain = {{ heightmap = 'slope', size = 200, layers = [{{}}] }}
rivers = [{{ points = [[10, 100], [150, 100]], carve = true, waves = 0 }}]\n{more}"
    );
    rainshadow_world::OpenOptions::new()
        .heightmap("slope", [201, 201], slope)
        .parse(&text, "")
        .unwrap()
}

#[test]
fn a_river_comes_down_to_a_lake_and_ends_there() {
    let world =
        river_on_a_slope("water = [{ centre = [150, 100], radius = 35, dig = 4, waves = 0 }]");
    let surfaces = Vec::from_iter((12..165).map(|x| world.water_at(x.into(), 100.0).unwrap()));
    assert!(
        surfaces.windows(2).all(|pair| (-0.001..0.15).contains(&(pair[0].height - pair[1].height)))
    );
    let lake = world.water_at(160.0, 105.0).unwrap().height;
    for x in [140.0, 145.0, 149.0] {
        let water = world.water_at(x, 100.0).unwrap();
        assert!((water.height - lake).abs() < 0.001 && water.flow.length() == 0.0);
    }
}

#[test]
fn a_levelled_road_crosses_a_river_as_a_ford() {
    let worlds = ["", "splines = [{ points = [[80, 20], [80, 180]], width = 7, level = true }]"]
        .map(river_on_a_slope);
    for x in 60..100 {
        let [alone, crossed] = worlds.each_ref().map(|world| {
            (900..1100).filter(|z| world.water_at(x.into(), f64::from(*z) / 10.0).is_some()).count()
        });
        assert!(alone > 50 && crossed as f64 > 0.9 * alone as f64, "{crossed} of {alone} at {x}");
    }
}
