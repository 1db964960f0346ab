//! Sky visibility and bounced light, against closed forms, and in motion against stills.

use rainshadow::glam::{DQuat, DVec3, Vec3};
use rainshadow::{ObjectId, Output, TimeOfDay};

use crate::path_traced::{MIDDLE, Stage};
use crate::rig::{Picture, looking, luminance, plain_with};

/// The light of the open plain.
fn outdoors(stage: &mut Stage) -> f32 {
    let camera = stage.camera([0.0, 1.7, 1.0], [0.0; 3]);
    luminance(stage.radiance(&camera).mean())
}

/// A room with walls of 20 cm, which reaches `half` from the middle. Returns its roof.
fn add_room(stage: &mut Stage, half: f32) -> ObjectId {
    let outer = half + 0.2;
    for (low, high) in [(-outer, -half), (half, outer)] {
        stage.add_box([low, -0.5, -outer], [high, 3.0, outer], 190);
        stage.add_box([-outer, -0.5, low], [outer, 3.0, high], 190);
    }
    stage.add_box([-outer, 3.0, -outer], [outer, 3.2, outer], 190)
}

/// The mean difference of blocks of two pictures, as a share of the second's light.
fn difference(live: &Picture, still: &Picture) -> f32 {
    let [live, still] = [live, still].map(|picture| picture.shrunk(8).pixels);
    let sum = |pixels: Vec<Vec3>| pixels.into_iter().map(luminance).sum::<f32>();
    sum(live.iter().zip(&still).map(|(a, b)| (a - b).abs()).collect()) / sum(still)
}

#[test]
fn the_floor_of_a_trench_gets_the_share_of_the_sky_that_it_sees() {
    let mut stage = Stage::new(&[]);
    let open = outdoors(&mut stage);
    for (width, depth, degrees) in [(4.0f32, 3.0f32, 0f64), (6.0, 9.0, 30.0), (2.0, 2.0, 65.0)] {
        stage.clear();
        stage.turn = DQuat::from_rotation_y(degrees.to_radians());
        stage.add_box([-9.0, -1.0, -200.0], [-width / 2.0, depth, 200.0], 0);
        stage.add_box([width / 2.0, -1.0, -200.0], [9.0, depth, 200.0], 0);
        let picture = stage.radiance(&stage.camera([0.0, 1.7, 1.0], [0.0; 3]));
        let share = luminance(picture.towards(MIDDLE)) / open;
        let error = share / (width / width.hypot(2.0 * depth)) - 1.0;
        println!("a trench of {width} × {depth} m: {error:+.3}");
        assert!(error.abs() < 0.15);
    }
}

#[test]
fn no_light_leaks_into_a_closed_room() {
    let mut stage = Stage::new(&["sky.sun={ elevation = 40, azimuth = 120 }"]);
    let open = outdoors(&mut stage);
    // The hall's far corner is in the third cascade, whose nodes are a metre apart.
    for (half, degrees) in [(2.0, 0f64), (2.5, 33.0), (9.0, 12.0)] {
        stage.clear();
        stage.turn = DQuat::from_rotation_y(degrees.to_radians());
        add_room(&mut stage, half);
        let near = half - 0.4;
        let picture = stage.radiance(&stage.camera([near, 1.6, near], [-half, 1.4, -half]));
        let share = luminance(picture.mean()) / open;
        let bright = picture.share(|light| luminance(light) > 0.02 * open);
        println!(
            "a closed room of {} m: {share:.4} of outdoors; {bright:.4} is over 2%",
            2.0 * half
        );
        assert!(share < 0.02 && bright < 0.002);
    }
}

#[test]
fn live_frames_follow_a_roof_the_sun_and_the_camera_and_settle_to_one_picture() {
    let mut stage = Stage::new(&["sky.time='10:00'", "render.gi_cascades=3"]);
    stage.turn = DQuat::from_rotation_y(0.4);
    let roof = add_room(&mut stage, 3.0);
    let camera = stage.camera([2.0, 1.6, 2.0], [-3.0, 0.2, -3.0]);
    let closed = stage.radiance(&camera);
    let run = |stage: &mut Stage, frames| {
        (0..frames).for_each(|_| _ = stage.rig.step(&camera));
        (stage.rig.picture(&camera), stage.radiance(&camera))
    };

    stage.rig.world.remove_object(roof).unwrap();
    let (live, morning) = run(&mut stage, 56);
    println!("after the roof has gone: {:.3}", difference(&live, &morning));
    assert!(difference(&closed, &morning) > 0.9 && difference(&live, &morning) < 0.07);

    // Each step is too short to count as a cut.
    for step in 1..=50 {
        stage.rig.world.set_time(TimeOfDay::from_hours(10.0 + 0.1 * f64::from(step)));
        stage.rig.step(&camera);
    }
    let (live, afternoon) = run(&mut stage, 24);
    println!("after the sun has moved: {:.3}", difference(&live, &afternoon));
    assert!(difference(&morning, &afternoon) > 0.15 && difference(&live, &afternoon) < 0.04);

    // On the way down from 13 m, the spot passes through all the cascades, and they scroll.
    let (spot, mut lights) = (MIDDLE + stage.turn * DVec3::new(-1.0, 0.0, -1.0), Vec::new());
    for step in (0..60).rev() {
        let from = camera.position + DVec3::new(0.04, 0.2, 0.03) * f64::from(step);
        let walking = looking(from.into(), spot.into());
        stage.rig.step(&walking);
        lights.push(luminance(stage.rig.picture(&walking).towards(spot)));
    }
    let jump =
        lights[1..].windows(2).map(|pair| (pair[1] / pair[0] - 1.0).abs()).fold(0.0, f32::max);
    println!("the greatest change from a frame to the next, in motion: {jump:.3}");
    assert!(jump < 0.05);
    stage.rig.world.set_time(TimeOfDay::from_hours(15.0));
    let (walked, output) = (stage.radiance(&camera), stage.rig.view.output());
    stage.rig.view = stage.rig.renderer.create_view(walked.size, stage.rig.view.format()).unwrap();
    assert!(difference(&walked, &stage.rig.still(&camera, output)) < 1e-3);
}

#[test]
fn a_forest_shades_its_floor_and_a_plain_keeps_its_light() {
    let camera = looking([1000.0, 1.7, 1000.0], [1000.0, 0.0, 999.0]);
    let oaks = "foliage=[{ name = 'oak', model = 'builtin:oak', density = 0.012, distance = 150 }]";
    let share = |plants: &[&str]| {
        // With the sun down, all the light is the sky's.
        let dusk = ["sky.sun={ elevation = -2, azimuth = 270 }", "render.clouds=false"];
        let mut rig = plain_with(&[&dusk, plants].concat());
        let open = luminance(rig.still(&camera, Output::Radiance).mean());
        let mut settings = rig.world.settings().clone();
        (settings.gi, settings.gi_cascades) = (true, 3);
        rig.renderer.set_settings(settings).unwrap();
        luminance(rig.still(&camera, Output::Radiance).mean()) / open
    };
    let (plain, forest) = (share(&[]), share(&[oaks]));
    println!("of the open sky's light, a plain has {plain:.3} and a forest's floor {forest:.3}");
    assert!((plain - 1.0).abs() < 0.03 && (0.1..0.7).contains(&forest));
}
