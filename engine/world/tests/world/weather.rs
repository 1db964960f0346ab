//! Weather: its files, its course through time, and lightning.

use std::path::PathBuf;
use std::time::Duration;

use proptest::prelude::*;
use rainshadow_world::glam::DVec3;
use rainshadow_world::views::environment::EnvironmentView;
use rainshadow_world::{Event, StrikeKind, ThunderKind, World};

use crate::{PLAIN, assert_refused, parse, sample, seeded};

const HERE: DVec3 = DVec3::new(2000.0, 2.0, 2000.0);

fn stored(name: &str) -> PathBuf {
    sample("../weather-1").join(name)
}

fn stormy() -> World {
    World::open(stored("world.toml")).unwrap()
}

fn plain() -> World {
    parse(&format!("format = 1{PLAIN}")).unwrap()
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Steps at `rate` a second until the clock reads `until` seconds.
fn run(world: &mut World, rate: u32, until: u64) -> Vec<Event> {
    let mut events = Vec::new();
    while world.clock() < seconds(until) {
        let step = (seconds(1) / rate).min(seconds(until) - world.clock());
        events.extend(world.advance(step, &[HERE]).unwrap());
    }
    events
}

#[test]
fn the_stored_files_and_state_of_version_1_open() {
    let mut world = stormy();
    let weather = world.weather();
    assert_eq!((weather.name.as_str(), weather.rainfall, weather.puddles), ("squall", 10.0, 0.5));
    assert!((weather.wind.x - 11.0).abs() < 1e-4 && weather.wind.y.abs() < 1e-4, "{weather:?}");

    let mut joined = stormy();
    world.set_weather_at(seconds(30), "shower", seconds(40)).unwrap();
    world.set_weather_at(seconds(70), "fog", seconds(5)).unwrap();
    run(&mut world, 1, 50);
    joined.restore_weather(&std::fs::read(stored("state.bin")).unwrap()).unwrap();
    assert_eq!((joined.clock(), joined.weather().name), (seconds(50), "shower".into()));
    assert!((joined.time().hours() - 21.0 - 50.0 / 60.0).abs() < 1e-9);
    // It was saved in mid-change with no grade, which has to count as a neutral one.
    let contrast = EnvironmentView::of(&joined).conditions().grade.contrast;
    assert!((1.0..1.2).contains(&contrast), "{contrast}");
    assert_eq!(run(&mut joined, 1, 80), run(&mut world, 1, 80));
    assert_eq!(joined.weather().name, "fog");
}

#[test]
fn any_frame_rate_and_a_late_joiner_give_the_same_state_and_strikes() {
    let [mut slow, mut fast, mut late] = [(); 3].map(|()| stormy());
    for world in [&mut slow, &mut fast] {
        world.set_weather_at(Duration::from_millis(40_321), "thunderstorm", seconds(30)).unwrap();
        world.set_weather_at(Duration::from_millis(55_007), "snow", seconds(30)).unwrap();
    }
    assert_eq!(run(&mut slow, 30, 47), run(&mut fast, 144, 47));
    let saved = slow.save_weather();
    assert!(saved.len() < 3000, "{} bytes", saved.len());
    late.restore_weather(&saved).unwrap();
    let events = [(&mut slow, 30), (&mut fast, 144), (&mut late, 1)]
        .map(|(world, rate)| run(world, rate, 400));
    assert!(events[0].len() > 50 && events[0] == events[1] && events[0] == events[2]);
    assert!(
        slow.save_weather() == fast.save_weather() && slow.save_weather() == late.save_weather()
    );
}

#[test]
fn water_comes_in_order_and_recedes_in_reverse() {
    let mut world = plain();
    for (name, is_rising) in [("heavy-rain", true), ("clear", false)] {
        world.set_weather(name, seconds(10)).unwrap();
        let mut arrivals = [None; 3];
        for second in 0..1000 {
            world.advance(seconds(1), &[]).unwrap();
            let weather = world.weather();
            assert!(weather.wetness >= weather.puddles && weather.puddles >= weather.flow);
            for (arrival, value) in
                arrivals.iter_mut().zip([weather.wetness, weather.puddles, weather.flow])
            {
                *arrival = arrival.or((value == f64::from(is_rising)).then_some(second));
            }
        }
        let [wetness, puddles, flow] = arrivals.map(Option::unwrap);
        assert!((wetness < puddles) == is_rising && (puddles < flow) == is_rising, "{arrivals:?}");
    }
}

#[test]
fn thunder_follows_at_the_speed_of_sound() {
    let events = run(&mut stormy(), 10, 300);
    let mut kinds = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let Event::Thunder(thunder) = event else { continue };
        let distance = thunder.strike.position.distance(HERE);
        assert!(events[..index].contains(&Event::Strike(thunder.strike)));
        assert!(
            ((thunder.time - thunder.strike.time).as_secs_f64() - distance / 343.0).abs() < 1e-6
        );
        kinds.push((thunder.strike.kind, thunder.kind));
    }
    use {StrikeKind::*, ThunderKind::*};
    let seen = [(Ground, Crack), (Ground, Rumble), (InCloud, Rumble), (InCloud, Crack)];
    assert_eq!(seen.map(|kind| kinds.contains(&kind)), [true, true, true, false]);
}

#[test]
fn regions_blend_in_by_priority_without_a_jump() {
    let mut world = stormy();
    let mut before = world.weather();
    for step in 0..800 {
        let x = (2500.0 + 2.5 * f64::from(step)).min(3500.0);
        world.advance(seconds(1) / 10, &[DVec3::new(x, 2.0, 500.0)]).unwrap();
        let now = world.weather();
        assert!(
            now.wind.distance(before.wind) < 0.3 && (now.rainfall - before.rainfall).abs() < 0.3,
            "{now:?}"
        );
        before = now;
    }
    assert_eq!((before.name.as_str(), before.rainfall), ("snow", 0.0));
    assert!((before.snowfall - 0.75).abs() < 1e-3, "{before:?}");
}

#[test]
fn editing_a_parent_changes_its_children() {
    let (mut world, folder) = (plain(), tempfile::tempdir().unwrap());
    let path = folder.path().join("clear.toml");
    std::fs::write(&path, "format = 1\n[day]\nwind_speed = 1\nwind_direction = 0").unwrap();
    world.load_weather(&path).unwrap();
    world.set_weather("overcast", Duration::ZERO).unwrap();
    assert!(world.weather().wind.abs_diff_eq([0.0, 4.0].into(), 1e-5), "{:?}", world.weather());
    assert_eq!(world.weathers().count(), 15);
}

#[test]
fn a_file_can_amend_its_namesake_and_key_the_end_of_the_day() {
    let (mut world, folder) = (plain(), tempfile::tempdir().unwrap());
    let path = folder.path().join("heavy-rain.toml");
    std::fs::write(
        &path,
        "format = 1\ninherits = 'heavy-rain'\n[day]\nwind_speed = [['00:00', 0], ['24:00', 24]]",
    )
    .unwrap();
    world.load_weather(&path).unwrap();
    world.set_weather("heavy-rain", Duration::ZERO).unwrap();
    assert!(world.weather().rainfall == 25.0 && (world.weather().wind.length() - 8.0).abs() < 1e-4);
}

#[test]
fn the_ground_dries_under_a_schedule_that_never_rests() {
    let schedule =
        "[weather.schedule]\nweathers = { clear = 1, cloudy = 1 }\nperiod = 60\ntransition = 60";
    let mut world =
        parse(&format!("format = 1{PLAIN}[sky]\nweather = 'heavy-rain'\n{schedule}")).unwrap();
    world.advance(seconds(1500), &[]).unwrap();
    assert_eq!(world.weather().wetness, 0.0);
}

#[test]
fn a_bad_weather_file_is_refused_by_place_and_changes_nothing() {
    let (mut world, folder) = (plain(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("other.toml"), "format = 1\ninherits = 'mine'").unwrap();
    for (text, words) in [
        ("format = 1\ninherits = 'other'", &["cycle", "mine → other → mine"][..]),
        ("format = 1\ninherits = 'clowdy'", &["mine.toml:2", "cloudy"]),
        ("format = 1\n[day]\nfog_densty = 1", &["mine.toml:3", "fog_densty", "fog_density"]),
        ("format = 1\n[day]\nrainfall = 1", &["mine.toml:3", "[transition]"]),
        ("format = 1\n[day]\ngusts = [[9, 0], [8, 1]]", &["mine.toml:3", "later"]),
        ("format = 1\n[day]\ngusts = nan", &["mine.toml:3", "gusts"]),
        ("format = 1\n[day]\ncontrast = 0", &["mine.toml:3", "contrast", "0.5"]),
        ("format = 1\n[day]\nshadow_tint = [1, 1]", &["mine.toml:3", "shadow_tint"]),
        ("format = 1\n[transition]\nsnow = [[9, 1], [10, 0]]", &["mine.toml:3", "never fall"]),
        ("format = 2\nnovelty = 1", &["mine.toml:1", "up to 1"]),
    ] {
        std::fs::write(folder.path().join("mine.toml"), text).unwrap();
        assert_refused(world.load_weather(folder.path().join("mine.toml")), words);
    }
    assert_eq!(world.weathers().count(), 15);
}

#[test]
fn a_damaged_state_is_refused_and_a_forged_one_does_no_harm() {
    let saved = std::fs::read(stored("state.bin")).unwrap();
    let world = std::cell::RefCell::new(stormy());
    proptest!(seeded(), |(place in 0..saved.len() - 4, flip in 1..=255u8)| {
        let (mut bytes, mut world) = (saved.clone(), world.borrow_mut());
        bytes[place] ^= flip;
        prop_assert!(world.restore_weather(&bytes).is_err() && world.restore_weather(&saved[..place]).is_err());
        let (body, sum) = bytes.split_last_chunk_mut().unwrap();
        *sum = crc32fast::hash(body).to_le_bytes();
        if world.restore_weather(&bytes).is_ok() {
            world.advance(seconds(3), &[HERE]).unwrap();
            prop_assert!(world.weather().wind.is_finite());
        }
    });
}
