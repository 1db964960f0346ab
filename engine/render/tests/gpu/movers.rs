//! What moves, over time: anti-aliasing, ticks, and the plants around it.

use std::collections::BTreeSet;
use std::time::Duration;

use rainshadow::glam::{DQuat, DVec3, Vec3};
use rainshadow::{Camera, Flags, Object, Output, Transform};

use crate::objects::plain;
use crate::rig::{Files, GREY, Picture, Rig, above, assert_near, flat, looking, plain_with};

const TICK: Duration = Duration::from_micros(16_667);
const GRASS: &str = "model = 'builtin:grass'\ndensity = 12";

fn planted(species: &str, overrides: &[&str]) -> Rig {
    let overrides = [&["render.clouds=false", "render.bloom=false"], overrides].concat();
    Rig::new(Files::new().world(&format!("size = 40{GREY}[[foliage]]\n{species}"), &overrides))
}

fn upright(x: f64, y: f64) -> Transform {
    let standing = DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
    Transform::at(x, y, 20.0).with_rotation(standing).with_scale(DVec3::splat(0.6))
}

#[test]
fn a_mover_over_grass_leaves_no_trail() {
    let camera = looking([20.0, 3.5, 25.0], [20.0, 0.3, 20.0]);
    // A host that ticks at a third of its frame rate must fare no worse.
    for (frames_per_tick, rejects) in [(1, true), (3, true), (1, false)] {
        let mut rig = planted(GRASS, &["render.exposure=14", "render.ao=false"]);
        let keeps = "f32(in.index), was_covered";
        let _files =
            (!rejects).then(|| rig.edit_shader("post/taa.wgsl", "1.0, was_covered", keeps));
        let card = Object::new(plain([1.0, 0.0, 1.0, 1.0], ""), upright(17.0, 0.6));
        let id = rig.world.add_object(card.casts_shadow(false).clears_plants(false)).unwrap();
        rig.settle(&camera);
        for tick in 1..=18 {
            rig.world.move_object(id, upright(17.0 + 0.25 * f64::from(tick), 0.6)).unwrap();
            rig.step(&camera);
            (1..frames_per_tick).filter(|_| tick < 18).for_each(|_| _ = rig.frame(&camera));
        }
        let picture = rig.picture(&camera).encoded();
        // Nothing else in the scene is redder than it is green.
        let is_purple = |pixel: Vec3| pixel.x.min(pixel.z) > pixel.y + 6.0;
        let behind = |(origin, direction): (DVec3, DVec3)| {
            origin.x + direction.x * (20.0 - origin.z) / direction.z < 20.8
        };
        let trail = picture.rays().filter(|(ray, pixel)| behind(*ray) && is_purple(*pixel)).count();
        println!("a trail of {trail} pixels");
        assert!(picture.share(is_purple) > 0.005 && (trail == 0) == rejects, "{trail}");
    }
}

#[test]
fn a_host_that_draws_faster_than_it_ticks_gets_every_jitter_and_keeps_its_clouds() {
    let camera = looking([1000.0, 2.0, 1000.0], [1000.0, 400.0, 0.0]);
    let [steady, stepped] = [1, 4].map(|frames_per_tick| {
        let mut rig = plain_with(&["sky.weather='sun-shower'"]);
        rig.still(&camera, Output::CloudOpacity);
        let pictures = Vec::from_iter((0..24).map(|frame| {
            let step =
                if frame % frames_per_tick == 0 { TICK * frames_per_tick } else { Duration::ZERO };
            rig.world.advance(step, &[camera.position]).unwrap();
            rig.frame(&camera);
            rig.picture(&camera)
        }));
        pictures.windows(2).map(|pair| pair[0].rms_difference(&pair[1])).fold(0.0, f64::max)
    });
    assert!(steady > 0.0 && stepped < 1.3 * steady, "{stepped} against {steady}");

    let mut rig = Rig::new(flat(64.0));
    rig.settle(&camera);
    let jitters = BTreeSet::from_iter((0..8).map(|frame| {
        _ = if frame % 4 == 0 { rig.step(&camera) } else { rig.frame(&camera) };
        rig.view.clip_from_relative().to_cols_array().map(f32::to_bits)
    }));
    assert_eq!(jitters.len(), 8);
}

#[test]
fn a_frame_between_two_ticks_draws_a_mover_between_them_and_a_teleport_has_no_motion() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 16.0));
    let at = |x| Transform::at(x, 1.0, 30.0);
    let id = rig.world.add_object(Object::new(plain([1.0; 4], ""), at(24.0))).unwrap();
    rig.view.set_output(Output::Motion);
    for x in [26.0, 28.0, 30.0] {
        rig.world.advance(TICK, &[]).unwrap();
        rig.world.move_object(id, at(x)).unwrap();
    }
    for blend in [0.25, 0.75] {
        rig.world.set_frame_blend(blend).unwrap();
        rig.frame(&camera);
    }
    assert_eq!(rig.world.drawn_object_pose(id).unwrap().position.x, 29.5);
    // 16 pixels to a metre.
    let motion = rig.picture(&camera);
    for (x, pixels) in [(28.3, 0.0), (28.7, 16.0), (30.3, 16.0), (30.7, 0.0)] {
        assert_near(motion.at(x, 30.0), [pixels, 0.0, 0.0], 0.05);
    }
    rig.world.teleport_object(id, at(34.0)).unwrap();
    rig.frame(&camera);
    assert_near(rig.picture(&camera).at(34.0, 30.0), Vec3::ZERO, 0.05);
    assert_near(rig.still(&camera, Output::Height).at(34.5, 30.0), Vec3::ONE, 0.01);
}

#[test]
fn grass_lies_down_behind_a_mover_and_stands_up_again() {
    let (mut rig, camera) =
        (planted(GRASS, &["render.taa=false"]), looking([20.0, 7.0, 20.1], [20.0, 0.0, 20.0]));
    let height_near = |picture: &Picture, z: f64| {
        let is_near = |(origin, direction): (DVec3, DVec3)| {
            let place = origin - direction * origin.y / direction.y;
            (place.x - 20.0).abs() < 2.0 && (place.z - z).abs() < 0.4
        };
        picture.rays().filter(|(ray, _)| is_near(*ray)).map(|(_, pixel)| pixel.x).sum::<f32>()
    };
    let standing = rig.still(&camera, Output::Height);
    let sledge = |x| Transform::at(x, 0.1, 20.0).with_scale(DVec3::splat(0.5));
    let id = rig
        .world
        .add_object(Object::new(plain([1.0; 4], ""), sledge(16.0)).flags(Flags::MOVING))
        .unwrap();
    for tick in 0..20 {
        rig.world.move_object(id, sledge(16.0 + 0.5 * f64::from(tick))).unwrap();
        rig.step(&camera);
    }
    let share = |picture: &Picture, z| height_near(picture, z) / height_near(&standing, z);
    let trodden = rig.picture(&camera);
    let (trail, beside) = (share(&trodden, 20.0), share(&trodden, 17.5));
    rig.world.advance(Duration::from_secs(3), &[]).unwrap();
    let recovered = rig.still(&camera, Output::Height);
    // The wind has moved on, so it is held against grass that nothing has touched, at the same moment.
    let mut untouched = planted(GRASS, &["render.taa=false"]);
    untouched
        .world
        .advance(Duration::from_secs(1) / 60 * 20 + Duration::from_secs(3), &[])
        .unwrap();
    let later = share(&recovered, 20.0) / share(&untouched.still(&camera, Output::Height), 20.0);
    println!("{trail} in the trail, {beside} beside it, and {later} later");
    assert!(trail < 0.6 && (beside - 1.0).abs() < 0.15 && (later - 1.0).abs() < 0.15);
}

#[test]
fn the_shadows_of_near_plants_sway() {
    let camera = Camera::look_at(DVec3::new(20.0, 2.0, 26.0), DVec3::new(20.0, 0.0, 23.0));
    let [stiff, swaying] = [0, 3].map(|sway| {
        let species = format!("model = 'builtin:oak'\ndensity = 0.02\nsway = {sway}");
        let mut rig = planted(
            &species,
            &["render.taa=false", "render.shadows.resolution=1024", "sky.weather='windy'"],
        );
        let before = rig.still(&camera, Output::Shadow);
        let flags = rig.still(&camera, Output::Flags);
        rig.world.advance(Duration::from_secs(1), &[]).unwrap();
        let after = rig.still(&camera, Output::Shadow);
        let is_ground = |at: &usize| {
            Flags::from_byte((flags.pixels[*at].x * 255.0).round() as u8) == Flags::TERRAIN
        };
        (0..flags.pixels.len())
            .filter(is_ground)
            .filter(|at| (before.pixels[*at].x - after.pixels[*at].x).abs() > 0.3)
            .count()
    });
    assert!(stiff == 0 && swaying > 180, "{stiff} and {swaying}");
}

#[test]
fn chips_of_debris_are_drawn_among_objects_that_come_before_and_after() {
    let (mut rig, camera) = (Rig::new(flat(40.0)), above(20.0, 20.0, 16.0));
    let card = |colour: Vec3| plain(colour.extend(1.0).to_array().map(Into::into), "");
    let at = |x: f64| Transform::at(x, 1.0, 20.0).with_scale(DVec3::splat(0.6));
    rig.world.add_object(Object::new(card(Vec3::X), at(14.0))).unwrap();
    let ground = rig.albedo(&camera).at(20.0, 20.0) / 255.0;
    let white = card(Vec3::ONE);
    let chips = [17.0, 20.0].map(|x| rig.world.add_chip(white.clone(), at(x), Vec3::Y).unwrap());
    rig.world.add_object(Object::new(card(Vec3::Z), at(26.0))).unwrap();
    for expected in
        [[Vec3::X, Vec3::Y, Vec3::Y, ground, Vec3::Z], [Vec3::X, ground, ground, Vec3::Y, Vec3::Z]]
    {
        let picture = rig.albedo(&camera);
        for (x, colour) in [14.0, 17.0, 20.0, 23.0, 26.0].into_iter().zip(expected) {
            assert!(
                picture.at(x, 20.0).abs_diff_eq(colour * 255.0, 3.0),
                "{} at {x}",
                picture.at(x, 20.0)
            );
        }
        rig.world.remove_chip(chips[0]);
        rig.world.move_chip(chips[1], at(23.0)).unwrap();
    }
}
