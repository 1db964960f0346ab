//! Trigger volumes: their events against trying everything, and their actions.

use std::collections::BTreeSet;
use std::time::Duration;

use glam::{DQuat, DVec2, DVec3};
use rainshadow_core::math::Random;
use rainshadow_sim::{Occupant, SimEvent, Trigger, TriggerId};
use rainshadow_world::{Error, Model, Object, Transform, World};

use crate::{assert_refused, options, parse, run, sample, start};

#[test]
fn the_events_add_up_to_who_is_inside() {
    let (mut world, mut simulation) = start(parse("").unwrap());
    let (mut random, model) = (Random::new(1), Model::open(sample("wedge.gltf")).unwrap());
    let mut point = move || DVec3::from([(); 3].map(|()| random.between(0.0, 20.0).into()));
    let (centre, turn) = (DVec3::splat(10.0), DQuat::from_rotation_z(0.7));
    let sphere = simulation.add_trigger(&world, Trigger::sphere(centre, 7.0)).unwrap();
    let cuboid = simulation
        .add_trigger(&world, Trigger::cuboid(centre, DVec3::new(18.0, 6.0, 12.0), turn))
        .unwrap();
    let add =
        |_| world.add_object(Object::new(model.clone(), Transform::at(99.0, 0.0, 0.0))).unwrap();
    let (ids, mut inside, mut count) = (Vec::from_iter((0..40).map(add)), BTreeSet::new(), 0);
    for round in 0..200 {
        for id in ids.iter().filter(|_| round % 3 != 0).skip(round % 7).step_by(5) {
            let at = point();
            world.move_object(*id, Transform::at(at.x, at.y, at.z)).unwrap();
            world.set_object_visible(*id, point().x > 3.0).unwrap();
        }
        let viewers = Vec::from_iter((0..round % 4).map(|_| point()));
        for event in simulation.tick(&mut world, &viewers).unwrap() {
            count += 1;
            assert!(match event {
                SimEvent::Entered { trigger, occupant, .. } => inside.insert((trigger, occupant)),
                SimEvent::Left { trigger, occupant, .. } => inside.remove(&(trigger, occupant)),
                _ => false,
            });
        }
        let shown = ids.iter().filter(|id| world.is_object_visible(**id).unwrap());
        // The wedge's box stands on its origin, and is 1 m tall.
        let objects = shown.map(|id| {
            (
                Occupant::Object((*id).into()),
                world.object_pose(*id).unwrap().position + DVec3::Y / 2.0,
            )
        });
        let mut expected = BTreeSet::new();
        for (who, at) in objects.chain((0..).map(Occupant::Viewer).zip(viewers)) {
            expected.extend((at.distance(centre) <= 7.0).then_some((sphere, who)));
            let local = (turn.inverse() * (at - centre)).abs();
            expected.extend(local.cmple(DVec3::new(9.0, 3.0, 6.0)).all().then_some((cuboid, who)));
        }
        assert_eq!(inside, expected);
        let listed = simulation.occupants(sphere).unwrap().iter().map(|who| (sphere, *who));
        assert!(listed.eq(expected.into_iter().filter(|(id, _)| *id == sphere)));
    }
    assert!(count > 300, "{count}");
}

fn is_on(world: &World) -> bool {
    world.layers().next().unwrap().1
}

#[test]
fn the_stored_sample_loads_a_cellar_and_releases_it() {
    for name in ["world.toml", "world.pack"] {
        let (mut world, mut simulation) = start(options().open(sample(name)).unwrap());
        let mut state_after = |seconds| {
            let events = run(&mut simulation, &mut world, seconds).len();
            world.wait_for_cells();
            let is_loaded = simulation.is_loaded(TriggerId::named("gate")).unwrap();
            (events, is_on(&world), is_loaded, world.streaming().cells_resident)
        };
        // The cart and its load pass the gate at 10 s, and cross the yard from 28 to 32 s.
        assert_eq!(state_after(9), (0, false, false, 0));
        assert_eq!(state_after(11), (4, true, true, 1));
        assert_eq!(state_after(10), (2, false, false, 1));
        assert_eq!(state_after(10), (2, true, false, 0));
    }
}

#[test]
fn a_fast_viewer_crosses_a_thin_trigger_and_one_that_jumps_does_not() {
    let text = "layers = [{ name = 'hall', on = false }]
        triggers = [{ name = 'door', position = [50, 0, 0], size = [2, 9, 9], layers_on = 'hall' }]";
    for (reach, events) in [(10.0, 2), (5000.0, 0)] {
        let (mut world, mut simulation) = start(parse(text).unwrap());
        simulation.tick(&mut world, &[DVec3::X * (50.0 - reach)]).unwrap();
        let crossing =
            simulation.update(&mut world, Duration::from_millis(250), &[DVec3::X * (50.0 + reach)]);
        assert_eq!((crossing.unwrap().len(), is_on(&world)), (events, events > 0));
    }
}

#[test]
fn a_bad_trigger_is_refused() {
    for (keys, words) in [
        ("", ":3: triggers[0]: expected either"),
        ("radius = -1", "triggers[0].radius"),
        ("radius = 1\nlayers_on = 'hall'", ":6: triggers[0].layers_on: unknown layer `hall`"),
        ("radius = 1\nrelease = 'doors'", "did you mean `door`"),
        ("radius = 1\nload = [[5, 5, 1, 1]]", "lesser corner"),
        ("radius = 1\n[[triggers]]\nname = 'door'\nradius = 1", "also named"),
    ] {
        assert_refused(parse(&format!("[[triggers]]\nname = 'door'\n{keys}")), &[words]);
    }
    let (world, mut simulation) = start(parse("").unwrap());
    let ball = Trigger::sphere(DVec3::ZERO, 1.0);
    assert_refused(simulation.add_trigger(&world, Trigger::sphere(DVec3::NAN, 1.0)), &["centre"]);
    assert_refused(
        simulation.add_trigger(&world, ball.clone().switch_layer("hall", true)),
        &["hall"],
    );
    assert_refused(
        simulation.add_trigger(&world, ball.clone().load(DVec2::NAN, DVec2::ONE)),
        &["corner"],
    );
    let id = simulation.add_trigger(&world, ball).unwrap();
    simulation.remove_trigger(id).unwrap();
    assert!(matches!(simulation.remove_trigger(id), Err(Error::StaleHandle)));
}

#[test]
fn events_outlast_a_command_that_fails() {
    let (mut world, mut simulation) = start(parse("").unwrap());
    simulation.add_trigger(&world, Trigger::sphere(DVec3::ZERO, 5.0)).unwrap();
    let mut outcomes = [Ok(()), Err(Error::StaleHandle)].into_iter();
    let commands = |_: &mut World, _| outcomes.next().unwrap();
    let failed =
        simulation.update_with(&mut world, Duration::from_millis(50), &[DVec3::ZERO], commands);
    assert!(matches!(failed, Err(Error::StaleHandle)));
    let events = simulation.tick(&mut world, &[DVec3::ZERO]).unwrap();
    assert!(matches!(events[..], [SimEvent::Entered { .. }]), "{events:?}");
}
