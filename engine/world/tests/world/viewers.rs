//! What each viewer meets, whatever is drawn and whoever else is there.

use std::time::Duration;

use rainshadow_core::math::Random;
use rainshadow_world::glam::DVec3;
use rainshadow_world::{Camera, Event, Hit, Model, Object, OpenOptions, Target, Transform, World};

use crate::reloading::save;
use crate::streaming::{cells_sample, look, stand, under};
use crate::{PLAIN, assert_refused, parse, sample_copy};

const STORM: &str = "format = 1
seed = 4
terrain.size = 6000
weather.schedule = { weathers = { clear = 1, thunderstorm = 1 }, period = 70, transition = 9 }
weather.regions = [{ weather = 'thunderstorm', area = [0, 0, 1000, 1000], transition = 5 },
{ weather = 'snow', centre = [4000, 500], radius = 600, strength = 0.7 }]";

/// Three ways through the regions, by the second.
fn walks(second: u32) -> [DVec3; 3] {
    let metres = f64::from(second) * 20.0;
    [
        DVec3::new(5500.0, 2.0, 5500.0),
        DVec3::new(300.0 + metres, 2.0, 500.0),
        DVec3::new(5000.0 - metres, 2.0, 700.0),
    ]
}

#[test]
fn each_viewer_has_the_weather_and_the_thunder_that_it_would_have_alone() {
    let open = || parse(&format!("{STORM}{PLAIN}")).unwrap();
    let (mut shared, mut alone, mut thunders) = (open(), [open(), open(), open()], [0; 3]);
    let mut present = vec![0, 1, 2];
    for second in 0..260 {
        for world in alone.iter_mut().chain([&mut shared]) {
            match second {
                30 => world.strike_lightning(DVec3::new(3000.0, 0.0, 3000.0)).unwrap(),
                50 => world.set_weather("fog", Duration::from_secs(12)).unwrap(),
                _ => {}
            }
        }
        if second == 200 {
            shared.remove_viewer(0).unwrap();
            present.remove(0);
        }
        let positions = Vec::from_iter(present.iter().map(|walk| walks(second)[*walk]));
        let first = shared.advance(Duration::from_secs(1), &positions).unwrap();
        assert_eq!(
            (&first[..], shared.weather()),
            (shared.viewer(0).unwrap().events(), shared.viewer(0).unwrap().weather())
        );
        for (index, walk) in present.iter().copied().enumerate() {
            let events = alone[walk].advance(Duration::from_secs(1), &[positions[index]]).unwrap();
            let viewer = shared.viewer(index).unwrap();
            assert_eq!((viewer.events(), viewer.weather()), (&events[..], alone[walk].weather()));
            thunders[walk] +=
                events.iter().filter(|event| matches!(event, Event::Thunder(_))).count();
        }
    }
    assert!(
        thunders[0] > 0 && thunders[0] != thunders[1] && thunders[1] != thunders[2],
        "{thunders:?}"
    );
    assert!(shared.viewer(2).is_none());
    assert_refused(shared.remove_viewer(2), &["viewer", "there are 2"]);
}

#[test]
fn a_viewer_that_joins_has_its_region_at_once_and_hears_no_old_thunder() {
    let mut world = parse(&format!("{STORM}{PLAIN}")).unwrap();
    let (first, near, far) =
        (walks(0)[0], DVec3::new(4000.0, 2.0, 500.0), DVec3::new(1000.0, 2.0, 5000.0));
    world.strike_lightning(near).unwrap();
    world.advance(Duration::from_secs(5), &[first]).unwrap();
    world.advance(Duration::from_secs(20), &[first, near, far]).unwrap();
    let names = |world: &World| [0, 1, 2].map(|index| world.viewer(index).unwrap().weather().name);
    assert_eq!(names(&world), ["clear", "snow", "clear"]);
    assert!(world.viewer(1).unwrap().weather().snow > 0.5);
    assert_eq!([0, 1, 2].map(|index| world.viewer(index).unwrap().events().len()), [1, 0, 1]);

    world.restore_weather(&world.save_weather()).unwrap();
    assert_eq!(names(&world), ["clear", "snow", "clear"]);

    // So does one that finds the world empty.
    (0..3).for_each(|_| world.remove_viewer(0).unwrap());
    world.advance(Duration::from_secs(1), &[near]).unwrap();
    assert!(world.weather().snow > 0.5);
}

#[test]
fn a_saved_edit_leaves_every_viewer_its_weather() {
    let folder = sample_copy();
    let text = |radius: &str| format!("{}{PLAIN}", STORM.replace("radius = 600", radius));
    std::fs::write(folder.path().join("storm.toml"), text("radius = 600")).unwrap();
    let mut world = World::open(folder.path().join("storm.toml")).unwrap();
    // The third is half way through the change into the snow.
    for second in 0..24 {
        world.advance(Duration::from_secs(1), &walks(second)).unwrap();
    }
    let weathers = |world: &World| [0, 1, 2].map(|index| world.viewer(index).unwrap().weather());
    let before = weathers(&world);
    save(&folder, &mut world, "storm.toml", text("radius = 601")).unwrap();
    assert_eq!(weathers(&world), before);
}

#[test]
fn rays_follow_the_layers_of_a_viewer_and_not_those_of_a_view() {
    let mut world = World::open(cells_sample("world.toml")).unwrap();
    // The map's marker shows only from 2 km up, and covers all else here.
    let (_map, _) = look(&world, &Camera::top_down(DVec3::new(100.0, 2.0, 100.0), 2100.0));
    assert_eq!(under(&world, 100.0, 100.0), "marker");
    let viewers = [2.0, 2500.0].map(|y| DVec3::new(100.0, y, 100.0));
    world.advance(Duration::ZERO, &viewers).unwrap();
    world.wait_for_cells();
    assert_eq!(under(&world, 100.0, 100.0), "left");
    let names = [0, 1].map(|index| {
        let hit = world.viewer(index).unwrap().raycast(
            DVec3::new(100.0, 900.0, 100.0),
            DVec3::NEG_Y,
            1e3,
        );
        let Target::Stored { name, .. } = hit.unwrap().unwrap().target else { panic!() };
        name
    });
    assert_eq!(names, ["left", "marker"]);
}

#[test]
fn a_ray_meets_the_full_mesh_with_no_view_or_five_packed_or_not() {
    let places = [[200.0, 200.0], [260.0, 230.0], [3000.0, 200.0]];
    let tables =
        places.map(|[x, z]| format!("{{ model = 'builtin:barn', position = [{x}, 0, {z}] }}"));
    let text =
        format!("format = 1\nstreaming.radius = 5000\nobjects = [{}]{PLAIN}", tables.join(", "));
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("world.toml"), text).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();

    let (mut added, barn) =
        (parse(&format!("format = 1{PLAIN}")).unwrap(), Model::built_in("barn").unwrap());
    for [x, z] in places {
        added.add_object(Object::new(barn.clone(), Transform::at(x, 0.0, z))).unwrap();
    }
    let mut random = Random::new(5);
    let mut near = |[x, z]: [f64; 2], spread: f32| {
        DVec3::new(x, 0.0, z)
            + DVec3::from([-1.0, 0.1, -1.0].map(|low| f64::from(random.between(low, 1.0) * spread)))
    };
    let rays = Vec::from_iter(places.repeat(100).into_iter().map(|place| {
        let origin = near(place, 40.0);
        (origin, near(place, 5.0) - origin)
    }));
    let met = |hit: Option<Hit>| hit.map(|hit| (hit.position, hit.normal, hit.id.is_some()));
    let expected = Vec::from_iter(
        rays.iter().map(|(origin, direction)| met(added.raycast(*origin, *direction))),
    );
    assert!(expected.iter().flatten().filter(|(.., is_object)| *is_object).count() > 200);

    for (name, views) in [("world.toml", 0), ("world.pack", 0), ("world.pack", 5)] {
        let mut world = World::open(path(name)).unwrap();
        let of_viewer = |world: &World| {
            let cast = |(origin, direction): &_| {
                world.viewer(0).unwrap().raycast(*origin, *direction, f64::INFINITY)
            };
            Vec::from_iter(rays.iter().map(|ray| met(cast(ray).unwrap())))
        };
        // Nothing has had time to load.
        world.advance(Duration::ZERO, &[DVec3::new(4000.0, 2.0, 2000.0)]).unwrap();
        assert_eq!(of_viewer(&world), expected);

        stand(&mut world, 4000.0, 2000.0);
        let camera = |view: u32| {
            Camera::look_at(DVec3::new(200.0 + 700.0 * f64::from(view), 9.0, 220.0), DVec3::ZERO)
        };
        let _views = Vec::from_iter((0..views).map(|view| look(&world, &camera(view))));
        assert_eq!(of_viewer(&world), expected);
        assert_eq!(
            Vec::from_iter(
                rays.iter().map(|(origin, direction)| met(world.raycast(*origin, *direction)))
            ),
            expected
        );
    }
}

#[test]
fn a_viewers_ray_stops_at_its_reach_and_reports_what_is_wrong() {
    let folder = sample_copy();
    let path = |name| folder.path().join(name);
    std::fs::write(path("world.toml"), crate::streaming::wedges(2, 300)).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
    let mut bytes = std::fs::read(path("world.pack")).unwrap();
    let extent = bytes.windows(7).rposition(|name| name == b"cells/1").unwrap() + 7;
    bytes[extent] ^= 1;
    let index = u64::from_le_bytes(bytes[16..24].try_into().unwrap()) as usize;
    let checksum = crc32fast::hash(&bytes[index..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    std::fs::write(path("world.pack"), bytes).unwrap();

    let mut world = World::open(path("world.pack")).unwrap();
    world.advance(Duration::ZERO, &[DVec3::ZERO]).unwrap();
    let viewer = world.viewer(0).unwrap();
    let down = |x, reach| viewer.raycast(DVec3::new(x, 900.0, 20.0), DVec3::NEG_Y, reach);
    let distance = down(320.0, 1e3).unwrap().unwrap().distance;
    assert!(distance < 900.0 && down(320.0, distance - 1e-3).unwrap().is_none());
    assert_refused(down(20.0, 1e3), &["world.pack", "`cells/1` is damaged"]);
    assert_refused(down(320.0, f64::NAN), &["reach"]);
    assert_refused(down(f64::NAN, 1.0), &["origin"]);
    assert_refused(viewer.raycast(DVec3::ZERO, DVec3::ZERO, 1.0), &["direction"]);
}
