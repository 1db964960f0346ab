//! The director.

use std::time::Duration;

use glam::DVec3;
use rainshadow_sim::{GroupId, SimEvent};
use rainshadow_world::TimeOfDay;

use crate::stage::Stage;

/// A viewer at 500, 500 sees the first marker, and not the others, which are behind a wall.
const PLACES: &str = "layers = [{ name = 'war' }]
    objects = [{ model = 'block', position = [530, 0, 500], scale = [1, 10, 120] }]
    markers = [
        { position = [440, 0, 500], tags = ['road', 'open'] },
        { position = [560, 0, 480], tags = 'road', radius = 6 },
        { position = [560, 0, 520], tags = ['road', 'ford'], radius = 2 },
        { position = [580, 0, 500], tags = ['camp'], radius = 12 },
        { position = [900, 0, 500], tags = ['far'] }]";

fn stage(text: &str) -> Stage {
    let mut stage = Stage::new(&format!("{text}\n{PLACES}"));
    stage.viewers = vec![DVec3::new(500.0, 1.7, 500.0)];
    stage
}

fn encounter(keys: &str) -> String {
    format!(
        "encounters = [{{ name = 'wolves', {keys}, group = {{ count = [3, 5], model = 'block' }} }}]"
    )
}

fn begun(events: &[SimEvent]) -> Vec<GroupId> {
    let began = |event: &SimEvent| {
        if let SimEvent::EncounterBegan { group, .. } = event { Some(*group) } else { None }
    };
    events.iter().filter_map(began).collect()
}

#[test]
fn a_group_appears_whole_in_one_tick_and_is_cleared_when_left_behind() {
    let mut stage = stage(&encounter("tags = 'road', radius = 4"));
    let mut tick = |_| {
        let group = begun(&stage.tick()).pop();
        assert_eq!(group.is_some(), stage.everyone().count() > 0);
        group
    };
    let group = (0..120).find_map(&mut tick).unwrap();
    let members = Vec::from_iter(stage.simulation.agents().members(group));
    assert!((3..=5).contains(&members.len()));
    assert!(members.iter().all(
        |at| at.object.is_some() && at.position.distance(DVec3::new(560.0, 0.0, 480.0)) <= 6.0
    ));

    stage.viewers = vec![DVec3::new(300.0, 1.7, 500.0)];
    let events = stage.run(1.1);
    assert!(
        matches!(&events[..], [SimEvent::EncounterEnded { name, group: own, .. }] if name == "wolves" && *own == group)
    );
    assert!(
        stage.everyone().count() == 0
            && stage.world.object_pose(members[0].object.unwrap()).is_err()
    );
}

#[test]
fn nothing_begins_until_all_that_it_needs_holds() {
    type Change = fn(&mut Stage);
    let cases: [(&str, Change); 5] = [
        ("tags = 'open'", |stage| stage.simulation.set_facings(&[DVec3::X]).unwrap()),
        ("tags = 'far'", |stage| {
            stage.viewers = vec![DVec3::new(800.0, 1.7, 500.0)];
            stage.simulation.set_facings(&[DVec3::Z]).unwrap();
        }),
        ("time = ['22:00', '04:00']", |stage| stage.world.set_time(TimeOfDay::from_hours(1.0))),
        ("weather = ['fog', 'mist']", |stage| {
            stage.world.set_weather("mist", Duration::ZERO).unwrap()
        }),
        ("layers = 'war'", |stage| stage.world.set_layer("war", true).unwrap()),
    ];
    for (keys, change) in cases {
        let mut stage = stage(&encounter(keys));
        stage.world.set_layer("war", false).unwrap();
        assert_eq!(begun(&stage.run(3.0)), [], "{keys}");
        change(&mut stage);
        assert_eq!(begun(&stage.run(3.0)).len(), 1, "{keys}");
    }
    for keys in [
        "tags = 'ford', radius = 3",
        "tags = ['road', 'camp']",
        "distance = [100, 200]",
        "chance = 0",
    ] {
        assert_eq!(begun(&stage(&encounter(keys)).run(3.0)), [], "{keys}");
    }
}

#[test]
fn cooldowns_and_the_cap_hold_and_all_follows_from_the_seed() {
    let run = |head: &str| {
        let mut stage = stage(&format!("{head}\n{}", encounter("cooldown = 4")));
        let counts = [3.0, 4.0, 10.0].map(|seconds| begun(&stage.run(seconds)).len());
        (counts, Vec::from_iter(stage.everyone().map(|agent| agent.position)))
    };
    let first = run("crowd.encounters = 2");
    assert_eq!((first.0, run("crowd.encounters = 1").0), ([1, 1, 0], [1, 0, 0]));
    assert_eq!(first, run("crowd.encounters = 2"));
    assert_ne!(first.1, run("seed = 99\ncrowd.encounters = 2").1);
}
