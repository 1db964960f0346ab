//! The kept shadow and shelter maps, against maps that are drawn afresh.

use std::time::Duration;

use rainshadow::glam::{DQuat, DVec2, DVec3, Vec3};
use rainshadow::{Flags, Object, ObjectId, Output, Transform};
use rainshadow_core::math::Random;

use crate::objects::plain;
use crate::rig::{Files, GREY, Picture, Rig, above, hills, looking, plain_with};

const SUN: &str = "sky.sun={ elevation = 40, azimuth = 120 }";
const RAIN: &str = "sky.weather='heavy-rain'";

fn roof(transform: Transform) -> Object {
    Object::new(plain([0.5, 0.5, 0.5, 1.0], r#", "doubleSided": true"#), transform)
}

fn depth_passes(rig: &mut Rig) -> Vec<&'static str> {
    let mut passes = rig.passes();
    passes.retain(|name| name.ends_with("shadows") || name.ends_with("shelter"));
    passes
}

#[test]
fn kept_maps_match_fresh_ones_through_a_run_of_random_changes() {
    let camera = looking([1000.0, 12.0, 1022.0], [1000.0, 0.0, 995.0]);
    for (output, weather) in [(Output::Shadow, "sky.weather='clear'"), (Output::RainExposure, RAIN)]
    {
        let mut rig = plain_with(&[SUN, weather, "render.taa=false", "render.clouds=false"]);
        let mut random = Random::new(18);
        let mut unit = move || (random.bits() >> 11) as f64 / (1u64 << 53) as f64;
        let somewhere = |unit: &mut dyn FnMut() -> f64| {
            Transform::at(980.0 + 40.0 * unit(), 1.0 + 4.0 * unit(), 950.0 + 60.0 * unit())
                .with_rotation(
                    DQuat::from_rotation_y(6.0 * unit()) * DQuat::from_rotation_x(unit()),
                )
        };
        // One batch is large enough for the GPU to cull. The mast holds the world's bounds still.
        let models = [(); 3].map(|()| plain([0.5; 4], r#", "doubleSided": true"#));
        rig.world.add_object(roof(Transform::at(10.0, 30.0, 10.0))).unwrap();
        let mut ids = Vec::from_iter((0..48).map(|index| {
            let model = models[usize::from(index >= 40)].clone();
            rig.world.add_object(Object::new(model, somewhere(&mut unit))).unwrap()
        }));
        rig.still(&camera, output);
        let (mut travellers, mut seen) = (Vec::<ObjectId>::new(), Vec::new());
        for step in 0..60 {
            let (place, world) = ((unit() * ids.len() as f64) as usize, &mut rig.world);
            let (id, transform) = (ids[place], somewhere(&mut unit));
            match (unit() * 8.0) as u32 {
                0 => ids.push(world.add_object(Object::new(models[0].clone(), transform)).unwrap()),
                1 => world.remove_object(ids.swap_remove(place)).unwrap(),
                2 => world.move_object(id, transform).unwrap(),
                3 => world.set_object_visible(id, !world.is_object_visible(id).unwrap()).unwrap(),
                4 => world.set_object_model(id, models[2].clone()).unwrap(),
                5 | 6 => travellers.push(id),
                _ => travellers.clear(),
            }
            travellers.retain(|id| ids.contains(id));
            for id in &travellers {
                let mut transform = world.object_transform(*id).unwrap();
                transform.position.x += unit() - 0.5;
                world.move_object(*id, transform).unwrap();
            }
            // Long enough for those that have stopped to fall asleep within the run.
            world.advance(Duration::from_millis(300), &[camera.position]).unwrap();
            rig.frame(&camera);
            seen.extend(depth_passes(&mut rig));
            if step % 3 == 2 {
                let kept = rig.picture(&camera);
                assert!(kept.share(|pixel| pixel.x < 0.5) > 0.003, "nothing is shaded");
                assert_eq!(
                    kept.count_unlike(&rig.afresh(&camera), 0.02),
                    0,
                    "{output:?}, step {step}"
                );
            }
        }
        assert!(seen.iter().any(|name| name.starts_with("moving")), "nothing woke");
    }
}

#[test]
fn a_change_redraws_only_the_maps_that_it_touches() {
    let camera = looking([1000.0, 2.0, 1000.0], [1000.0, 0.0, 980.0]);
    let mut rig = plain_with(&[SUN, "sky.weather='sun-shower'", "render.clouds=false"]);
    let near = rig.world.add_object(roof(Transform::at(1000.0, 2.0, 990.0))).unwrap();
    let behind = rig.world.add_object(roof(Transform::at(1000.0, 1.0, 1350.0))).unwrap();
    rig.settle(&camera);
    let mut drive = |id, z: f64| {
        for frame in 0..4 {
            rig.world
                .move_object(id, Transform::at(1000.0 + 0.1 * f64::from(frame), 1.0, z))
                .unwrap();
            rig.step(&camera);
        }
        depth_passes(&mut rig)
    };
    assert_eq!(drive(behind, 1350.0), [""; 0]);
    assert_eq!(drive(near, 990.0), ["moving shadows", "moving shelter"]);

    rig.world.advance(Duration::from_secs(5), &[camera.position]).unwrap();
    rig.step(&camera);
    rig.world.set_object_tint(near, Vec3::X).unwrap();
    rig.step(&camera);
    assert_eq!(depth_passes(&mut rig), [""; 0]);
}

#[test]
fn a_mover_beyond_the_terrain_wears_out_no_map() {
    let mut rig =
        Rig::new(Files::new().world(&format!("size = 200{GREY}"), &[SUN, "render.clouds=false"]));
    let camera = looking([100.0, 2.0, 100.0], [100.0, 0.0, 80.0]);
    let at = |frame: u32| Transform::at(100.0, 1.0, 340.0 + 8.0 * f64::from(frame));
    let ship = rig.world.add_object(roof(at(0)).casts_shadow(false)).unwrap();
    rig.settle(&camera);
    for frame in 1..12 {
        rig.world.move_object(ship, at(frame)).unwrap();
        rig.step(&camera);
        assert_eq!(depth_passes(&mut rig), [""; 0], "frame {frame}");
    }
}

#[test]
fn sculpting_patches_the_shadows_at_once() {
    let mut rig =
        Rig::new(Files::new().world(&format!("size = 128{GREY}"), &[SUN, "render.taa=false"]));
    let camera = above(64.0, 64.0, 100.0);
    let raise = |rig: &mut Rig, x, metres: f64| {
        let centre = DVec2::new(x, 64.0);
        rig.world
            .edit_heights(centre, 4.0, |at, _| metres * (1.0 - at.distance(centre) / 4.0))
            .unwrap();
    };
    raise(&mut rig, 10.0, 20.0);
    let before = rig.still(&camera, Output::Shadow);
    for metres in [15.0, 0.0] {
        raise(&mut rig, 70.0, metres);
        rig.step(&camera);
        let patched = rig.picture(&camera);
        assert_eq!(patched.count_unlike(&rig.afresh(&camera), 0.02), 0);
        assert_eq!(patched.count_unlike(&before, 0.5) > 100, metres > 0.0);
    }
}

#[test]
fn a_moving_sun_is_followed_smoothly_and_closely() {
    let (files, terrain) = hills();
    let sky = [
        "sky.latitude=0",
        "sky.longitude=0",
        "sky.utc_offset=0",
        "sky.date='2026-03-20'",
        "sky.time='07:20'",
        "sky.time_scale=60",
    ];
    let others = ["render.taa=false", "render.clouds=false", "render.shadows.resolution=1024"];
    let mut rig = Rig::new(files.world(&format!("{terrain}{GREY}"), &[&sky[..], &others].concat()));
    let ground = rig.world.terrain().height_at(150.0, 90.0);
    rig.world
        .add_object(roof(
            Transform::at(158.0, ground + 4.0, 90.0)
                .with_rotation(DQuat::from_rotation_y(0.4))
                .with_scale(DVec3::splat(2.0)),
        ))
        .unwrap();
    let camera = looking([150.0, ground + 14.0, 110.0], [150.0, ground, 85.0]);
    let first = rig.still(&camera, Output::Shadow);
    let change = |a: &Picture, b: &Picture| {
        a.pixels.iter().zip(&b.pixels).map(|(a, b)| (a.x - b.x).abs()).sum::<f32>()
    };
    let (mut last, mut steps) = (first.clone(), Vec::new());
    for _ in 0..120 {
        rig.step(&camera);
        let picture = rig.picture(&camera);
        steps.push(change(&picture, &std::mem::replace(&mut last, picture.clone())));
    }
    let (moved, lag) = (change(&last, &first), change(&last, &rig.afresh(&camera)));
    let (largest, all) = (steps.iter().copied().fold(0.0, f32::max), steps.iter().sum::<f32>());
    println!(
        "{moved} pixels' worth has changed, {largest} at most in a frame and {all} in all; {lag} lag"
    );
    // Edges that shimmered would change far more in all than they have in the end.
    assert!(moved > 30.0 && largest < moved / 8.0 && all < 1.3 * moved && lag < moved / 3.0);
}

#[test]
fn a_still_frame_between_two_mouse_events_redraws_nothing() {
    let mut rig = plain_with(&[SUN, "render.clouds=false"]);
    let camera =
        |turn: u32| looking([1000.0, 2.0, 1000.0], [1000.0 + 0.01 * f64::from(turn), 0.0, 980.0]);
    rig.settle(&camera(0));
    for frame in 2..12 {
        rig.frame(&camera(frame / 2));
        assert_eq!(depth_passes(&mut rig), [""; 0], "frame {frame}");
    }
}

#[test]
fn no_dry_or_snowless_patch_follows_a_mover_but_it_shelters_its_load() {
    let camera = looking([1000.0, 1.5, 1009.0], [1000.0, 0.5, 1000.0]);
    for (weather, output) in [(RAIN, Output::Wetness), ("sky.weather='snow'", Output::Albedo)] {
        let mut rig = plain_with(&[weather, "render.clouds=false"]);
        let open = rig.still(&camera, output);
        let at = |x: f64, y, size| Transform::at(x, y, 1000.0).with_scale(DVec3::splat(size));
        let awning = rig.world.add_object(roof(at(999.0, 2.0, 3.0))).unwrap();
        let under = [1000.0, 0.0, 1001.5];
        assert!(rig.still(&camera, output).towards(under).distance(open.towards(under)) > 0.2);

        rig.world.add_object(roof(at(1000.0, 0.6, 0.6)).flags(Flags::MOVING)).unwrap();
        for frame in 0..5 {
            rig.world.move_object(awning, at(999.6 + 0.1 * f64::from(frame), 2.0, 3.0)).unwrap();
            rig.step(&camera);
        }
        assert!(rig.picture(&camera).towards(under).distance(open.towards(under)) < 0.03);
        assert!(rig.still(&camera, Output::RainExposure).towards([1000.0, 0.6, 1000.0]).x < 0.05);
    }
}
