//! The fixed tick, under frames of any length.

use std::time::Duration;

use glam::DVec3;
use rainshadow_core::math::Random;
use rainshadow_world::Transform;
use rainshadow_world::views::objects::ObjectView;

use crate::{assert_refused, named, options, parse, position, sample, start};

#[test]
fn the_result_is_the_same_however_the_frames_fall_and_each_frame_is_on_time() {
    let [steady, uneven] = [1, 2].map(|seed| {
        let (mut world, mut simulation) = start(options().open(sample("world.toml")).unwrap());
        let (mut random, mut passed, mut events) = (Random::new(seed), Duration::ZERO, Vec::new());
        let (cart, end) = (named(&world, "cart"), Duration::from_secs(35));
        // It runs on a thread of its own.
        let run = move || {
            while passed < end {
                let step = if seed == 1 { 0.004 } else { random.between(0.0, 0.2) };
                let step = Duration::from_secs_f32(step).min(end - passed);
                events.extend(simulation.update(&mut world, step, &[]).unwrap());
                passed += step;
                let drawn = ObjectView::of(&world).drawn_pose(cart.into()).unwrap().translation;
                assert!(
                    passed.as_secs() >= 19
                        || (drawn.x - 100.0 - 2.0 * passed.as_secs_f64()).abs() < 1e-4
                );
            }
            (simulation.ticks(), world.clock(), position(&world, "load"), format!("{events:?}"))
        };
        std::thread::spawn(run).join().unwrap()
    });
    assert_eq!(steady, uneven);
    assert!(steady.0 == 2100 && steady.3.contains("Entered"));
}

#[test]
fn a_stall_is_caught_up_only_so_far_and_commands_run_in_every_tick() {
    let (mut world, mut simulation) =
        start(parse("objects = [{ name = 'a', model = 'wedge.gltf' }]").unwrap());
    let (object, mut x) = (named(&world, "a"), 0.0);
    simulation.set_rate(100).unwrap();
    let events = simulation.update_with(&mut world, Duration::MAX, &[], |world, step| {
        x += 4.0 * step.as_secs_f64();
        world.move_object(object, Transform::at(x, 0.0, 0.0))
    });
    assert!(events.unwrap().is_empty() && simulation.tick_times().len() == 25);
    assert_eq!((simulation.time(), world.clock()), (Duration::from_millis(250), simulation.time()));
    assert!((world.object_velocity(object).unwrap().x - 4.0).abs() < 1e-9);

    assert_refused(simulation.set_rate(0), &["ticks a second"]);
    assert_refused(simulation.tick(&mut world, &[DVec3::NAN]), &["viewer"]);
    assert_refused(simulation.tick(&mut parse("").unwrap(), &[]), &["another"]);
    assert_eq!(simulation.ticks(), 25);
}
