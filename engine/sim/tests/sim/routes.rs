//! Routes, against their closed forms.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_sim::Route;
use rainshadow_world::views::WorldVersion;
use rainshadow_world::{Error, Flags, OpenOptions};

use crate::{assert_refused, named, options, parse, position, run, sample, start};

const FOX: &str = "[[objects]]\nname = 'fox'\nmodel = 'wedge.gltf'\nposition = [0, 2, 0]\n";

#[test]
fn it_goes_there_and_back_facing_ahead_and_turns_smoothly() {
    for is_above_ground in [false, true] {
        let route = "route = { points = [[10, 10], [40, 10], [40, 10], [40, 28]], speed = 3 }";
        let (mut world, mut simulation) =
            start(parse(&format!("{FOX}above_ground = {is_above_ground}\n{route}")).unwrap());
        let (fox, mut facing) = (named(&world, "fox"), DVec3::X);
        assert!(world.object_flags(fox).unwrap().contains(Flags::MOVING));
        for tick in 0..4000 {
            let lap = (f64::from(tick) / 20.0) % 96.0;
            let along = 48.0 - (lap - 48.0).abs();
            let [x, z] = [10.0 + along.min(30.0), 10.0 + (along - 30.0).max(0.0)];
            let y = 2.0 + if is_above_ground { world.terrain().height_at(x, z) } else { 0.0 };
            let pose = world.object_pose(fox).unwrap();
            assert!(
                pose.position.abs_diff_eq(DVec3::new(x, y, z), 1e-5),
                "{tick}: {}",
                pose.position
            );

            let before = std::mem::replace(&mut facing, pose.rotation * DVec3::Z);
            assert!(before.angle_between(facing).to_degrees() < 4.6, "{tick}");
            if [0.0, 30.0, 48.0].iter().all(|corner| (along - corner).abs() > 1.6) {
                let velocity = world.object_velocity(fox).unwrap().xz();
                assert!(velocity.abs_diff_eq(3.0 * facing.xz(), 1e-4), "{tick}: {velocity}");
            }
            simulation.tick(&mut world, &[]).unwrap();
        }
    }
}

#[test]
fn the_stored_sample_moves_alike_from_its_file_and_from_any_pack() {
    let drawn_only = tempfile::NamedTempFile::new().unwrap();
    OpenOptions::new().pack(sample("world.toml"), &drawn_only).unwrap();
    for path in [sample("world.toml"), sample("world.pack"), drawn_only.path().into()] {
        let (mut world, mut simulation) = start(options().open(path).unwrap());
        // 40 m east, 30 m south, and half of the 50 m that close the loop.
        (0..2850).for_each(|_| _ = simulation.tick(&mut world, &[DVec3::splat(5000.0)]).unwrap());
        assert!(position(&world, "load").abs_diff_eq(DVec3::new(120.0, 2.5, 115.0), 1e-6));
        assert!(world.object_flags(named(&world, "load")).unwrap().contains(Flags::MOVING));
    }
}

#[test]
fn a_route_in_code_starts_stops_and_ends_with_its_object() {
    let (mut world, mut simulation) = start(parse(FOX).unwrap());
    let (fox, points) = (named(&world, "fox"), [DVec2::ZERO, DVec2::new(0.0, 50.0)]);
    run(&mut simulation, &mut world, 1);
    let before = WorldVersion::of(&world);
    for (route, words) in [
        (Route::new([DVec2::ONE], 1.0), "two different points"),
        (Route::new([DVec2::ONE; 3], 1.0).looping(true), "two different points"),
        (Route::new([DVec2::ONE, DVec2::NAN], 1.0), "route point"),
        (Route::new(points, -1.0), "route speed"),
        (Route::new(points, 1.0).above_ground(f64::NAN), "route height"),
    ] {
        assert_refused(simulation.set_route(&mut world, fox, Some(route)), &[words]);
    }
    assert_eq!(WorldVersion::of(&world), before);

    simulation.set_route(&mut world, fox, Some(Route::new(points, 2.0))).unwrap();
    run(&mut simulation, &mut world, 4);
    simulation.set_route(&mut world, fox, None).unwrap();
    run(&mut simulation, &mut world, 3);
    assert_eq!(
        (position(&world, "fox"), world.is_object_awake(fox).unwrap()),
        (DVec3::new(0.0, 2.0, 8.0), false)
    );

    simulation.set_route(&mut world, fox, Some(Route::new(points, 2.0))).unwrap();
    world.remove_object(fox).unwrap();
    run(&mut simulation, &mut world, 1);
    assert!(matches!(simulation.set_route(&mut world, fox, None), Err(Error::StaleHandle)));
}

#[test]
fn a_bad_route_in_a_file_is_refused_with_its_line() {
    for (route, words) in [
        ("points = [[1, 1]]", ":7: objects[0].route.points: there must be two"),
        ("points = [[1, 1], [2]]", "route.points[1]"),
        ("points = [[1, 1], [2, 2]], speed = nan", "route.speed"),
        ("point = []", "did you mean `points`"),
    ] {
        assert_refused(parse(&format!("{FOX}route = {{ {route} }}")), &[words]);
    }
}

#[test]
fn live_editing_changes_a_route_and_a_trigger_as_they_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.toml");
    let text = |more: &str| format!("format = 1\nterrain.layers = [{{}}]\n{FOX}{more}");
    for name in ["wedge.gltf", "wedge.bin"] {
        std::fs::copy(sample(name), folder.path().join(name)).unwrap();
    }
    std::fs::write(&path, text("")).unwrap();
    let (mut world, mut simulation) = start(options().open(&path).unwrap());
    let route = |speed| format!("route = {{ points = [[0, 0], [90, 0]], speed = {speed} }}\n");
    let trigger = "[[triggers]]\nname = 'all'\nradius = 500\n";
    for (more, x, events) in [
        (route(2), 2.0, 0),
        (route(10) + trigger, 20.0, 1),
        (route(10) + "tint = 0.5\n" + trigger, 30.0, 0),
        (String::new(), 0.0, 0),
    ] {
        std::fs::write(&path, text(&more)).unwrap();
        let deadline = Instant::now() + Duration::from_secs(300);
        while !world.reload().unwrap() {
            assert!(Instant::now() < deadline, "the edit never came");
            std::thread::sleep(Duration::from_millis(1));
        }
        assert_eq!(run(&mut simulation, &mut world, 1).len(), events);
        assert_eq!(position(&world, "fox"), DVec3::new(x, 2.0, 0.0));
    }
}

#[test]
fn a_routed_object_that_has_been_given_a_parent_moves_in_its_axes() {
    let text = "objects = [
        { name = 'deck', model = 'wedge.gltf', position = [20, 5, 20] },
        { name = 'cat', model = 'wedge.gltf', above_ground = true, route.points = [[1, 0], [4, 0]] }]
        changes = [{ object = 'cat', parent = 'deck' }]";
    let (world, _) = start(parse(text).unwrap());
    assert_eq!(position(&world, "cat"), DVec3::new(21.0, 5.0, 20.0));
}
