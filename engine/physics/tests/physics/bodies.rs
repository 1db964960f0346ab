//! Rigid bodies against closed forms.

use std::f32::consts::FRAC_PI_6;

use glam::{DQuat, DVec3, Vec3};
use rainshadow_physics::{Body, BodyShape, EventFilter, PhysicsEvent};
use rainshadow_world::{Model, Object, ThingId, Transform};

use crate::solids::assert_near;
use crate::stage::{FLAT, GRAVITY, STEP, Stage, assert_close, assert_refused, options, parse};

pub fn crate_at(position: [f64; 3], body: &str) -> String {
    format!(
        "[[objects]]\nname = 'crate'\nmodel = 'box'\nposition = {position:?}\nbody = {{ {body} }}\n"
    )
}

#[test]
fn a_body_falls_freely_and_comes_to_rest_on_the_ground() {
    for shape in ["hull", "box", "sphere", "capsule"] {
        let mut stage = Stage::flat(&crate_at([50.0, 20.0, 50.0], &format!("shape = '{shape}'")));
        assert!(stage.run(1.0).is_empty());
        assert_near(20.0 - stage.position("crate").y, GRAVITY / 2.0, 0.01);
        assert_near(-stage.velocity("crate").y, GRAVITY, 0.001);
        let events = stage.run(4.0);
        assert_close(stage.position("crate").y, 0.5, 0.01);
        assert!(stage.is_asleep("crate"), "{shape}");
        let [
            PhysicsEvent::Contact { other: None, speed, normal, .. },
            ..,
            PhysicsEvent::Slept { .. },
        ] = events[..]
        else {
            panic!("{events:?}")
        };
        assert_near(speed, (2.0 * GRAVITY * 19.5).sqrt(), 0.02);
        assert!(normal.abs_diff_eq(DVec3::Y, 1e-3));
    }
}

#[test]
fn a_bounce_keeps_its_share_of_the_speed() {
    let mut stage =
        Stage::flat(&crate_at([50.0, 5.5, 50.0], "shape = 'sphere', restitution = 0.7"));
    stage.run(1.2);
    let heights = (0..90).map(|_| (stage.tick(), stage.position("crate").y).1);
    assert_near(heights.fold(0.0, f64::max) - 0.5, 5.0 * 0.49, 0.04);
}

/// How far a block goes in three seconds, across several tiles, down a slope whose tangent is 0.5.
fn slide(friction: f64, size: f64, start: f64) -> f64 {
    let heights =
        Vec::from_iter((0..25).map(|at| ((start - size * f64::from(at % 5) / 4.0) * 0.5) as f32));
    let text =
        format!("format = 1\nterrain = {{ heightmap = 'slope', size = {size}, layers = [{{}}] }}");
    let mut stage =
        Stage::of(options().heightmap("slope", [5; 2], heights).parse(&text, "").unwrap());
    let rotation = DQuat::from_rotation_z(-(0.5f64.atan()));
    let from = DVec3::new(start, stage.world.terrain().height_at(start, start), start)
        + rotation * DVec3::Y * 0.25;
    let block = stage.add_box(from.into(), [1.0, 0.5, 1.0]);
    let pose = stage.world.object_pose(block).unwrap().with_rotation(rotation);
    stage.world.move_object(block, pose).unwrap();
    stage
        .physics
        .set_body(&mut stage.world, block, Some(Body::dynamic().friction(friction)))
        .unwrap();
    stage.run(3.0);
    stage.at(block).distance(from)
}

#[test]
fn a_block_slides_once_the_slope_passes_its_friction_as_exactly_far_out_as_near_by() {
    let (sin, cos) = 0.5f64.atan().sin_cos();
    for (size, start) in [(256.0, 124.0), (131_072.0, 60_028.0)] {
        assert!(slide(0.51, size, start) < 0.01);
        for friction in [0.0, 0.2, 0.4] {
            assert_near(
                slide(friction, size, start),
                0.5 * GRAVITY * (sin - friction * cos) * 9.0,
                0.02,
            );
        }
    }
}

#[test]
fn a_block_slides_to_a_stop_on_the_ground_and_on_an_object() {
    let floor = "[[objects]]\nmodel = 'box'\nposition = [60, 1, 50]\nscale = [80, 2, 10]";
    for (height, floor) in [(0.5, ""), (2.5, floor)] {
        let mut stage = Stage::flat(
            &(crate_at([30.0, height, 50.0], "friction = 0.3, velocity = [10, 0, 0]") + floor),
        );
        stage.run(5.0);
        assert_near(stage.position("crate").x - 30.0, 100.0 / (2.0 * 0.3 * GRAVITY), 0.02);
    }
}

#[test]
fn a_tumble_ends_the_same_sixty_kilometres_out() {
    let end = |x: f64| {
        let body = crate_at([x, 6.0, x], "spin = [100, 40, 200], velocity = [2, 0, 1]");
        let mut stage =
            Stage::new(&format!("terrain = {{ size = 65536, layers = [{{}}] }}\n{body}"));
        stage.run(5.0);
        stage.position("crate") - DVec3::new(x, 0.0, x)
    };
    assert!(end(40.0).abs_diff_eq(end(60_040.0), 1e-5));
}

#[test]
fn a_fast_body_goes_through_no_thin_wall() {
    for wall in ["", "body = { density = 100000 }"] {
        for start in [10.0, 11.3, 13.9] {
            let mut stage = Stage::flat(&format!(
                "{}scale = 0.05\n[[objects]]\nmodel = 'box'\nposition = [100, 4, 50]\nscale = [0.02, 8, 8]\n{wall}",
                crate_at([start, 3.0, 50.0], "shape = 'sphere', velocity = [390, 0, 0]"),
            ));
            stage.run(0.5);
            assert!(
                (90.0..100.0).contains(&stage.position("crate").x),
                "{}",
                stage.position("crate")
            );
        }
    }
}

#[test]
fn a_moving_object_carries_what_lies_on_it() {
    for body in [None, Some(Body::kinematic().shape(BodyShape::Box))] {
        let mut stage = Stage::flat(&crate_at([50.0, 2.7, 50.0], ""));
        let platform = stage.add_box([50.0, 2.0, 50.0], [4.0, 0.4, 4.0]);
        stage.physics.set_body(&mut stage.world, platform, body).unwrap();
        stage.run(2.0);
        assert!(stage.is_asleep("crate"));
        for _ in 0..60 * 30 {
            stage.world.advance(STEP, &[]).unwrap();
            let mut pose = stage.world.object_pose(platform).unwrap();
            pose.position += DVec3::new(2.0, 0.2, 0.0) / 60.0;
            stage.world.move_object(platform, pose).unwrap();
            stage.physics.step(&mut stage.world, STEP, &[]).unwrap();
        }
        let offset = stage.position("crate") - stage.at(platform);
        assert!(offset.x.abs() < 0.6 && (offset.y - 0.7).abs() < 0.01, "{offset}");
    }
}

#[test]
fn a_body_follows_what_the_host_does_to_its_object() {
    let mut stage = Stage::flat(&crate_at([50.0, 0.5, 50.0], ""));
    let object = stage.object("crate");
    let child = Object::new(crate::stage::unit_box(), Transform::at(0.3, 0.3, 0.0)).parent(object);
    stage.world.add_object(child).unwrap();
    stage.run(2.0);
    assert!(stage.position("crate").abs_diff_eq([50.0, 0.5, 50.0].into(), 0.01));
    stage
        .world
        .teleport_object(object, Transform::at(900.0, 3.0, 700.0).with_scale(DVec3::splat(2.0)))
        .unwrap();
    stage.run(3.0);
    assert!(stage.position("crate").abs_diff_eq([900.0, 1.0, 700.0].into(), 0.02));
    assert_near(stage.physics.mass(object).unwrap(), 4000.0, 1e-6);

    stage.physics.push(&stage.world, object, DVec3::Y * 20_000.0, None).unwrap();
    assert_near(stage.velocity("crate").y, 5.0, 1e-6);
    stage.run(0.25);
    let height = stage.position("crate").y;
    stage.world.set_object_visible(object, false).unwrap();
    stage.run(1.0);
    assert_eq!((stage.position("crate").y, stage.is_asleep("crate")), (height, true));
    stage.world.set_object_visible(object, true).unwrap();
    stage.tick();
    assert!(stage.position("crate").y > height);
    stage.physics.set_body(&mut stage.world, object, None).unwrap();
    assert_eq!(
        stage.ray([899.2, 9.0, 700.0], [899.2, 0.0, 700.0]).unwrap().thing,
        Some(object.into())
    );
    stage.physics.set_body(&mut stage.world, object, Some(Body::dynamic())).unwrap();
    stage.world.remove_object(object).unwrap();
    stage.run(6.0);
    assert_eq!((stage.physics.stats().bodies, stage.physics.stats().tiles), (0, 0));
}

#[test]
fn a_filter_drops_events_but_not_a_subscribers() {
    let two = crate_at([50.0, 3.0, 50.0], "")
        + &crate_at([60.0, 3.0, 50.0], "").replace("crate", "other");
    let mut stage = Stage::flat(&two);
    let id = ThingId::named("objects", "other");
    stage.physics.set_event_filter(EventFilter::none());
    stage.physics.subscribe(id, true);
    let events = stage.run(3.0);
    assert!(
        matches!(events[..], [PhysicsEvent::Contact { thing, .. }, PhysicsEvent::Slept { .. }] if thing == id),
        "{events:?}"
    );
    let object = stage.object("other");
    stage.physics.push(&stage.world, object, DVec3::Y * 1000.0, None).unwrap();
    assert!(matches!(stage.tick()[..], [PhysicsEvent::Woke { thing, .. }] if thing == id));
}

#[test]
fn what_makes_no_sense_is_refused_or_given_a_thickness() {
    for (body, words) in [
        ("density = 0", ["world text:7", "objects[0].body.density"]),
        ("friction = nan", [":7", "body.friction"]),
        ("shape = 'cube'", ["body.shape", "hull, box"]),
        ("velocity = [0, 500, 0]", ["velocity[1]", "400"]),
        ("mass = 3", ["mass", "density"]),
    ] {
        assert_refused(parse(&format!("{FLAT}\n{}", crate_at([0.0; 3], body))), &words);
    }
    assert_refused(
        parse(&format!("{FLAT}\n{}scale = 5000", crate_at([0.0; 3], ""))),
        &["body", "size", "1000"],
    );

    let mut stage = Stage::flat("");
    let sheet = Model::from_triangles(&[Vec3::ZERO, Vec3::Z, Vec3::X], &[0, 1, 2], [9; 3]).unwrap();
    for (shape, x) in [(BodyShape::Hull, 20.0), (BodyShape::Box, 30.0)] {
        let object = stage
            .world
            .add_object(Object::new(sheet.clone(), Transform::at(x, 2.0, 50.0)))
            .unwrap();
        let nan = Body::dynamic().velocity(DVec3::NAN);
        assert_refused(stage.physics.set_body(&mut stage.world, object, Some(nan)), &["velocity"]);
        stage
            .physics
            .set_body(&mut stage.world, object, Some(Body::dynamic().shape(shape)))
            .unwrap();
        assert_refused(
            stage.physics.push(&stage.world, object, DVec3::INFINITY, None),
            &["impulse"],
        );
        stage.run(3.0);
        assert!(
            stage.at(object).abs_diff_eq([x, 0.005, 50.0].into(), 0.05),
            "{}",
            stage.at(object)
        );
    }
}

#[test]
fn an_edited_body_starts_again_and_the_others_go_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.toml");
    let save = |body: &str| {
        let other = crate_at([60.0, 3.0, 50.0], "").replace("crate", "other");
        std::fs::write(
            &path,
            format!("format = 1\n{FLAT}\n{}{other}", crate_at([50.0, 9.0, 50.0], body)),
        )
        .unwrap();
    };
    save("");
    let mut stage = Stage::of(options().open(&path).unwrap());
    stage.run(3.0);
    save("density = 700");
    stage.reload();
    stage.tick();
    assert!(
        stage.position("crate").y > 8.9
            && stage.position("other").y < 0.51
            && stage.is_asleep("other")
    );
    assert_near(stage.physics.mass(stage.object("crate")).unwrap(), 700.0, 1e-6);
}

#[test]
fn a_body_that_lands_on_a_sleeper_does_not_drive_it_in_or_bounce() {
    let mut stage = Stage::flat(
        &(crate_at([50.0, 30.0, 50.0], "")
            + &crate_at([50.0, 0.5, 50.0], "").replace("crate", "other")),
    );
    stage.run(2.35);
    for tick in 0..60 {
        stage.tick();
        assert!(tick < 30 || (stage.position("other").y > 0.4 && stage.position("crate").y < 1.6));
    }
}

#[test]
fn a_body_is_not_pressed_or_placed_through_the_ground() {
    let weight =
        crate_at([50.0, 9.0, 50.0], "density = 100000").replace("crate", "weight") + "scale = 2\n";
    let sunk = crate_at([60.0, -0.2, 50.0], "").replace("crate", "sunk");
    let mut stage = Stage::flat(
        &(crate_at([50.0, 0.05, 50.0], "density = 100") + "scale = 0.1\n" + &weight + &sunk),
    );
    stage.run(5.0);
    assert!(stage.position("crate").y > -0.1);
    assert_close(stage.position("sunk").y, 0.5, 0.01);
}

#[test]
fn a_body_rests_level_on_a_face_with_many_corners() {
    let ring = |y: f32| {
        (0..12).map(move |at| {
            Vec3::new((at as f32 * FRAC_PI_6).cos(), y, (at as f32 * FRAC_PI_6).sin())
        })
    };
    let corners = Vec::from_iter(ring(0.0).chain(ring(0.4)));
    let sides = (0..12)
        .flat_map(|at| [at, at + 12, (at + 1) % 12, (at + 1) % 12, at + 12, (at + 1) % 12 + 12]);
    let drum = Model::from_triangles(&corners, &Vec::from_iter(sides), [9; 3]).unwrap();
    let mut stage = Stage::flat("");
    let object = stage.world.add_object(Object::new(drum, Transform::at(50.0, 0.5, 40.0))).unwrap();
    stage.physics.set_body(&mut stage.world, object, Some(Body::dynamic())).unwrap();
    stage.run(4.0);
    let pose = stage.world.object_pose(object).unwrap();
    assert!(pose.position.y.abs() < 0.005 && (pose.rotation * DVec3::Y).y > 0.9999, "{pose:?}");
    assert_eq!(stage.physics.is_asleep(object), Some(true));
}
