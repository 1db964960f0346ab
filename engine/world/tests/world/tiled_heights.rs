//! Heights that stream from disk, against the same heights in memory.

use std::path::Path;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use rainshadow_world::glam::{DVec2, DVec3, UVec2};
use rainshadow_world::views::terrain::{
    Halving, HeightHold, HeightLevel, Heightfield, TerrainView, mean_levels,
};
use rainshadow_world::{Brush, Dab, OpenOptions, World};

use crate::{assert_refused, seeded};

const COUNT: UVec2 = UVec2::new(1031, 771);

fn hills(x: u32, z: u32) -> f32 {
    let (x, z) = (x as f32, z as f32);
    500.0 + 80.0 * (x * 0.013).sin() * (z * 0.021).cos() + 3.0 * (x * 0.7 + z * z * 0.01).sin()
}

/// `name` keeps one test's cache apart from another's.
fn open(name: &str, height: impl Fn(u32, u32) -> f32, budget: u32, more: &str) -> World {
    let samples = (0..COUNT.element_product())
        .flat_map(|at| height(at % COUNT.x, at / COUNT.x).to_le_bytes());
    let text = format!(
        "format = 1\n{more}\n[terrain]\nheightmap = '{name}.r32'\nraw.size = [1031, 771]\nsize = [2060, 2310]
        exaggeration = 1.5\nbudget_mib = {budget}\nlayers = [{{}}]"
    );
    OpenOptions::new()
        .file(format!("{name}.r32"), Vec::from_iter(samples))
        .parse(&text, "")
        .unwrap()
}

fn heights(world: &World) -> &Heightfield {
    &TerrainView::of(world).data().heights
}

fn level(world: &World, level: HeightLevel) -> Vec<f32> {
    heights(world).copy(level, UVec2::ZERO, level.count(COUNT))
}

/// Every level of `streamed` is what the samples of `whole` make.
fn assert_alike(streamed: &World, whole: &World) {
    let full = level(whole, HeightLevel::FULL);
    assert!(level(streamed, HeightLevel::FULL) == full);
    assert_eq!(streamed.terrain().height_range(), whole.terrain().height_range());
    let mut finer = full.clone();
    for mip in mean_levels(COUNT).skip(1) {
        let [width, count] = [mip - 1, mip].map(|mip| HeightLevel::Means(mip).count(COUNT));
        let (mut means, at) = (Vec::new(), |x, z| finer[(z * width.x + x) as usize]);
        Halving::to(mip, COUNT)
            .for_each_mean([UVec2::ZERO, count - 1], at, |_, mean| means.push(mean));
        let stored = level(streamed, HeightLevel::Means(mip));
        assert!(stored.iter().zip(&means).all(|(a, b)| (a - b).abs() < 2e-3), "mip {mip}");
        finer = means;
    }
    for step in 0..4 {
        let along = |count: u32| (0..count).step_by(1 << step).chain([count - 1]);
        for (x, z) in along(COUNT.y).flat_map(|z| along(COUNT.x).map(move |x| (x, z))) {
            let height = heights(streamed).vertex_height(step, UVec2::new(x, z).as_dvec2());
            assert_eq!(height, full[(z * COUNT.x + x) as usize]);
        }
    }
    proptest!(seeded(), |(x in -9.0..2070.0, z in -9.0..2320.0, turn in 0.0..6.3)| {
        let [one, other] = [streamed, whole].map(World::terrain);
        prop_assert_eq!((one.height_at(x, z), one.normal_at(x, z)), (other.height_at(x, z), other.normal_at(x, z)));
        let (origin, way) = (DVec3::new(x, 1000.0, z), DVec2::from_angle(turn));
        let [one, other] = [one, other].map(|terrain| terrain.raycast(origin, DVec3::new(way.x, -3.0, way.y)));
        let [one, other] = [one, other].map(|hit| hit.map_or(0.0, |hit| hit.distance));
        prop_assert!((one - other).abs() < 0.01, "{one} and {other}");
    });
}

#[test]
fn streamed_heights_are_exact_through_roads_edits_and_undo_within_their_budget() {
    let road =
        "splines = [{ points = [[0, 300], [900, 770], [2060, 2300]], width = 9, level = true }]";
    let mut worlds = [2, 99].map(|budget| open("edited", hills, budget, road));
    assert_eq!(worlds.each_ref().map(|world| heights(world).is_streamed()), [true, false]);
    for world in &mut worlds {
        for (centre, strength) in
            [([512.0, 768.0], 400.0), ([2060.0, 2310.0], -300.0), ([90.0, 90.0], 500.0)]
        {
            world.dab(Dab::new(Brush::Raise, centre.into(), 70.0).strength(strength)).unwrap();
            world.end_stroke();
        }
        assert!(world.undo());
    }
    assert_alike(&worlds[0], &worlds[1]);
    assert!(heights(&worlds[0]).bytes() <= 2 << 20);
}

#[test]
fn held_tiles_arrive_in_the_background() {
    let (world, deadline) = (open("held", hills, 0, ""), Instant::now() + Duration::from_secs(120));
    let (heights, all, mut hold) =
        (heights(&world), [UVec2::ZERO, COUNT - 1], HeightHold::default());
    assert!(!heights.hold(HeightLevel::FULL, all, &mut hold));
    while !heights.hold(HeightLevel::FULL, all, &mut hold) {
        assert!(Instant::now() < deadline, "the tiles never came");
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(heights.bytes(), 4 * COUNT.element_product() as usize);
}

#[test]
fn voids_of_any_size_are_filled_with_the_slope_around_them() {
    let plane = |x: u32, z: u32| 0.3 * x as f32 + 0.1 * z as f32;
    let is_void = |x: u32, z: u32| {
        x.abs_diff(500).pow(2) + z.abs_diff(380).pow(2) < 40_000 || (x * 7 + z * 13) % 97 == 50
    };
    let world = open("voids", |x, z| if is_void(x, z) { -9999.0 } else { plane(x, z) }, 0, "");
    for (at, height) in (0..).zip(level(&world, HeightLevel::FULL)) {
        let error = height / 1.5 - plane(at % COUNT.x, at / COUNT.x);
        assert!(error.abs() < 3.0, "{error} at {at}");
    }
}

fn assert_is_the_sample(world: &World) {
    assert!(heights(world).is_streamed());
    assert_eq!(
        [(0.0, 0.0), (2570.0, 10.0), (2990.0, 20.0)].map(|(x, z)| world.terrain().height_at(x, z)),
        [0.0, 1514.0, 2598.0]
    );
    let origin = world.terrain().georeference().unwrap().to_grid(DVec2::ZERO);
    assert_eq!(origin, DVec2::new(500_000.0, 5_000_020.0));
}

#[test]
fn a_pack_holds_the_tiles_in_place_of_the_file() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/heights-1");
    assert_is_the_sample(&World::open(sample.join("world.pack")).unwrap());

    let pack = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    OpenOptions::new().pack(sample.join("world.toml"), &pack).unwrap();
    assert_is_the_sample(&World::open(&pack).unwrap());
    let flatter = OpenOptions::new().set("terrain.exaggeration=1").open(&pack).unwrap();
    assert_eq!(flatter.terrain().height_range(), [0.0, 1299.0]);
    assert_refused(OpenOptions::new().set("terrain.nodata=7").open(&pack), &["as tiles"]);
    let bytes = std::fs::read(&pack).unwrap();
    assert!(!bytes.windows(6).any(|word| word == b"files/"));

    // Wherever it is damaged, it is refused or coarser ground stands in.
    for place in (40..bytes.len()).step_by(37) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1;
        std::fs::write(&pack, damaged).unwrap();
        assert!(
            World::open(&pack)
                .ok()
                .is_none_or(|world| (world.terrain().height_at(2570.0, 10.0) - 1514.0).abs() < 9.0)
        );
    }
}
