//! The same sky for everyone.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::DVec3;
use rainshadow_net::game::{ClientEvent, JoinOptions, ServerEvent};
use rainshadow_sim::SimEvent;
use rainshadow_world::{Event, TimeOfDay};

use crate::stage::{Stage, tick_of};

#[test]
fn clients_have_the_servers_weather_time_and_lightning() {
    let mut stage = Stage::new("");
    stage.world.set_weather("thunderstorm", Duration::from_secs(5)).unwrap();
    stage.world.set_time(TimeOfDay::from_hours(23.9));
    stage.world.set_time_scale(600.0).unwrap();
    stage.run(3.0);
    stage.join(JoinOptions::new());
    stage.run(1.0);
    stage.events.clear();
    stage.seats.iter_mut().for_each(|seat| seat.events.clear());
    stage.world.strike_lightning(DVec3::new(200.0, 0.0, 200.0)).unwrap();
    let mut past = BTreeMap::new();
    for _ in 0..3600 {
        stage.tick();
        let world = &stage.world;
        past.insert(
            tick_of(world),
            (world.weather().rainfall, world.weather().wetness, world.time().hours(), world.date()),
        );
    }
    let strike = |event: &Event| {
        if let Event::Strike(own) = event { Some((own.time, own.position)) } else { None }
    };
    let strikes = Vec::from_iter(stage.events.iter().filter_map(|event| match event {
        ServerEvent::Simulation(SimEvent::Weather { viewer: 1, event, .. }) => strike(event),
        _ => None,
    }));
    assert!(strikes.len() > 2);
    for seat in &stage.seats {
        let (world, (rainfall, wetness, hours, date)) = (&seat.world, past[&tick_of(&seat.world)]);
        assert_eq!(
            (world.weather().rainfall, world.weather().wetness, world.date()),
            (rainfall, wetness, date)
        );
        assert!(rainfall > 0.0 && (world.time().hours() - hours).abs() < 1e-6);
        let seen = seat.events.iter().filter_map(|event| {
            if let ClientEvent::Weather(own) = event { strike(own) } else { None }
        });
        assert_eq!(
            Vec::from_iter(seen),
            Vec::from_iter(strikes.iter().copied().filter(|(time, _)| *time <= world.clock()))
        );
    }
}
