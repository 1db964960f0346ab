//! The character controller, against closed forms.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::math::Random;
use rainshadow_physics::{Body, Cast, Walker, WalkerId, WalkerInput, WalkerState};
use rainshadow_world::{Model, Object, OpenOptions, Transform};

use crate::stage::{STEP, Stage, assert_close};

impl Stage {
    fn walker(&mut self, feet: [f64; 3]) -> WalkerId {
        self.physics.add_walker(&mut self.world, Walker::new(), feet.into()).unwrap()
    }

    fn state(&self, id: WalkerId) -> WalkerState {
        self.physics.walker_state(id).unwrap()
    }

    fn go(&mut self, id: WalkerId, velocity: [f64; 3], seconds: f64) -> WalkerState {
        self.physics.set_walker_input(id, WalkerInput::moving(velocity.into())).unwrap();
        self.run(seconds);
        self.state(id)
    }
}

#[test]
fn it_walks_at_its_speed_near_the_origin_and_60_km_from_it() {
    let text = "format = 1\nterrain = { size = 64000, layers = [{}] }";
    let mut stage = Stage::of(OpenOptions::new().parse(text, "").unwrap());
    let walkers = [20.0, 60_020.0].map(|at| stage.walker([at, 0.0, at]));
    for id in walkers {
        let (start, end) = (stage.state(id), stage.go(id, [3.0, 0.0, 4.0], 6.0));
        // It loses half of the sixth of a second that it takes to reach 5 m/s.
        assert_close(end.position.distance(start.position), 5.0 * (6.0 - 1.0 / 12.0), 0.05);
        assert_close(end.position.y, 0.01, 0.005);
        assert_close(end.yaw, 3f64.atan2(4.0), 1e-9);
    }
}

#[test]
fn it_keeps_to_a_slope_within_its_limit_and_cannot_climb_a_steeper_one() {
    for (degrees, climbs) in [(20f32, true), (42.0, true), (50.0, false), (70.0, false)] {
        let mut stage = Stage::sloping(
            |x| (x - 40.0).midpoint((x - 40.0).hypot(1.0)) * degrees.to_radians().tan(),
            "",
        );
        let id = stage.walker([36.0, 0.0, 50.0]);
        if !climbs {
            let jumping = WalkerInput::moving(DVec3::X * 4.0).jumping(true);
            stage.run_with(6.0, |stage| stage.physics.set_walker_input(id, jumping).unwrap());
            assert!(stage.state(id).position.y < 3.5, "{degrees}: {:?}", stage.state(id));
            stage
                .physics
                .teleport_walker(&mut stage.world, id, DVec3::new(46.0, 0.0, 50.0))
                .unwrap();
            assert!(stage.go(id, [0.0; 3], 4.0).position.x < 42.0, "it slides down");
            continue;
        }
        let up = stage.go(id, [4.0, 0.0, 0.0], 4.0);
        assert_close(up.position.x, 36.0 + 16.0 - 0.25, 0.2);
        let stopped = stage.go(id, [0.0; 3], 0.5).position;
        assert!(stage.go(id, [0.0; 3], 2.0).position.distance(stopped) < 1e-3, "it does not creep");
        stage.physics.set_walker_input(id, WalkerInput::moving(DVec3::X * -6.0)).unwrap();
        stage.run_with(3.0, |stage| {
            assert!(stage.state(id).support.is_some(), "{:?}", stage.state(id))
        });
    }
}

#[test]
fn it_climbs_steps_up_to_its_limit_at_any_speed_and_slides_along_what_is_higher() {
    for speed in [0.3, 1.4, 8.0] {
        for (height, climbs) in
            [(0.15, true), (0.39, true), (0.43, false), (0.65, false), (3.0, false)]
        {
            let mut stage = Stage::flat("");
            stage.add_box([60.0, height / 2.0, 50.0], [20.0, height, 40.0]);
            let id = stage.walker([49.0, 0.0, 50.0]);
            let end = stage.go(id, [speed, 0.0, speed], 0.3 + 2.0 / speed).position;
            assert_close(end.y, if climbs { height } else { 0.0 } + 0.01, 0.006);
            assert_eq!(end.x > 50.0, climbs, "{height} m at {speed} m/s: {end}");
            assert!(end.z > 52.0, "{height} m at {speed} m/s: {end}");
        }
    }
}

#[test]
fn it_runs_up_and_down_stairs_without_leaving_them_and_stops_under_a_low_beam() {
    let mut stage = Stage::flat("");
    for step in (0..12).map(f64::from) {
        stage.add_box([60.0 + 0.28 * step, 0.09 + 0.18 * step, 50.0], [20.0, 0.18, 3.0]);
    }
    stage.add_box([57.0, 2.16 + 1.8, 50.0], [0.4, 0.4, 3.0]);
    let id = stage.walker([48.0, 0.0, 50.0]);
    for (speed, end) in [(3.0, DVec2::new(56.53, 2.17)), (-3.0, DVec2::new(44.7, 0.01))] {
        stage.physics.set_walker_input(id, WalkerInput::moving(DVec3::X * speed)).unwrap();
        stage.run_with(4.0, |stage| assert!(stage.state(id).support.is_some()));
        assert!(stage.state(id).position.xy().abs_diff_eq(end, 0.1), "{:?}", stage.state(id));
    }
}

#[test]
fn a_jump_has_its_height_and_its_time_and_a_long_fall_stops_on_a_thin_floor() {
    let mut stage = Stage::flat("");
    let (id, mut top, mut ticks) = (stage.walker([50.0, 0.0, 50.0]), 0f64, 0.0);
    stage.physics.set_walker_input(id, WalkerInput::default().jumping(true)).unwrap();
    stage.physics.set_walker_input(id, WalkerInput::default()).unwrap();
    stage.run_with(2.0, |stage| {
        top = top.max(stage.state(id).position.y - 0.01);
        ticks += f64::from(stage.state(id).support.is_none());
    });
    assert_close(top, 0.9, 0.01);
    assert_close(ticks / 60.0, (8.0 * 0.9 / 9.81f64).sqrt(), 0.025);

    stage.add_box([90.0, 20.0, 90.0], [4.0, 0.01, 4.0]);
    stage.physics.teleport_walker(&mut stage.world, id, DVec3::new(90.0, 300.0, 90.0)).unwrap();
    assert_close(stage.go(id, [0.0; 3], 9.0).position.y, 20.015, 0.006);
}

#[test]
fn a_platform_carries_and_turns_it_and_a_jump_lands_where_it_left() {
    let mut stage = Stage::flat("");
    let (platform, size) =
        (stage.add_box([50.0, 2.0, 50.0], [8.0, 0.5, 8.0]), DVec3::new(8.0, 0.5, 8.0));
    let (id, mut time) = (stage.walker([52.0, 2.25, 50.0]), 0.0);
    let mut ride = |stage: &mut Stage, turning: f64, seconds| {
        stage.run_with(seconds, |stage| {
            time += STEP.as_secs_f64();
            let turn = DQuat::from_rotation_y(turning * STEP.as_secs_f64())
                * stage.world.object_pose(platform).unwrap().rotation;
            let pose = Transform::at(50.0 + 3.0 * time, 2.0 + time.sin(), 50.0)
                .with_scale(size)
                .with_rotation(turn.normalize());
            stage.world.move_object(platform, pose).unwrap();
        });
        let pose = stage.world.object_pose(platform).unwrap();
        pose.rotation.inverse() * (stage.state(id).position - pose.position)
    };
    let start = ride(&mut stage, 0.0, 0.5);
    assert!(ride(&mut stage, 0.5, 5.0).distance(start) < 0.01);
    assert_close(stage.state(id).yaw, 2.5, 1e-3);
    ride(&mut stage, 0.0, 0.1);
    stage.physics.set_walker_input(id, WalkerInput::default().jumping(true)).unwrap();
    assert!(ride(&mut stage, 0.0, 0.3).y > start.y + 0.5);
    assert!(ride(&mut stage, 0.0, 1.2).distance(start) < 0.1);
}

#[test]
fn it_floats_on_the_waves_dives_and_wades_ashore() {
    let mut stage = Stage::sloping(
        |x| (x - 60.0) / 5.0,
        "sky.weather = 'windy'\n[[water]]\nlevel = 0\nwaves = 0.3",
    );
    let id = stage.walker([30.0, 3.0, 50.0]);
    stage.run(5.0);
    let mut range = [f64::MAX, f64::MIN];
    stage.run_with(6.0, |stage| {
        let WalkerState { position, is_swimming, .. } = stage.state(id);
        let surface = stage.world.water_at(position.x, position.z).unwrap().height;
        range = [range[0].min(surface), range[1].max(surface)];
        assert!(is_swimming);
        assert_close(surface - position.y, 0.8 * 1.75, 0.15);
    });
    assert!(range[1] - range[0] > 0.2, "{range:?}");
    assert!(stage.go(id, [0.0, -2.0, 0.0], 3.0).position.y < -3.5);
    let ashore = stage.go(id, [4.0, 0.0, 0.0], 18.0);
    assert!(
        ashore.position.x > 62.0 && ashore.support.is_some() && !ashore.is_swimming,
        "{ashore:?}"
    );
}

#[test]
fn a_river_carries_it_and_it_climbs_on_to_a_jetty() {
    let mut stage = Stage::sloping(
        |x| -x / 100.0,
        "[[rivers]]\npoints = [[0, 50], [128, 50]]\nwidth = 14\ndepth = 3\nflow = 1.5",
    );
    let id = stage.walker([20.0, 1.5, 50.0]);
    let [first, second] = [3.0, 4.0].map(|seconds| stage.go(id, [0.0; 3], seconds).position);
    assert_close((second - first).x / 4.0, 1.5, 0.03);
    let deck = stage.world.water_at(36.0, 50.0).unwrap().height + 0.25;
    stage.add_box([36.0, deck - 2.0, 55.0], [30.0, 4.0, 6.0]);
    let out = stage.go(id, [0.0, 0.0, 2.0], 3.8);
    assert_close(out.position.y, deck + 0.01, 0.006);
}

#[test]
fn it_pushes_what_its_strength_can_slide() {
    // 600 N against a friction of 0.6 moves up to 102 kg.
    for (kilograms, moves) in [(5.0, true), (80.0, true), (130.0, false)] {
        let mut stage = Stage::flat("");
        let block = stage.add_box([51.0, 0.5, 50.0], [1.0; 3]);
        stage
            .physics
            .set_body(&mut stage.world, block, Some(Body::dynamic().density(kilograms)))
            .unwrap();
        let id = stage.walker([50.0, 0.0, 50.0]);
        stage.go(id, [1.0, 0.0, 0.0], 3.0);
        let moved = stage.world.object_pose(block).unwrap().position.x - 51.0;
        assert!(
            if moves { (1.5..3.1).contains(&moved) } else { moved < 0.05 },
            "{kilograms} kg: {moved} m"
        );
    }
}

#[test]
fn it_gets_out_of_what_moves_into_it_and_on_to_ground_that_is_raised() {
    let mut stage = Stage::flat("");
    let (wall, id) =
        (stage.add_box([48.0, 1.5, 50.0], [1.0, 3.0, 6.0]), stage.walker([50.0, -7.0, 50.0]));
    assert_close(stage.state(id).position.y, 0.01, 0.006);
    stage.run_with(2.0, |stage| {
        let mut pose = stage.world.object_pose(wall).unwrap();
        pose.position.x += 0.05;
        stage.world.move_object(wall, pose).unwrap();
    });
    assert_close(stage.state(id).position.x, 54.0 + 0.5 + 0.31, 0.01);
    stage.world.edit_heights(DVec2::new(55.0, 50.0), 10.0, |_, _| 5.0).unwrap();
    assert_close(stage.go(id, [0.0; 3], 0.1).position.y, 5.01, 0.02);
}

#[test]
fn it_carries_an_object_that_casts_meet_and_rides_a_raft_with_it() {
    let mut stage = Stage::sloping(
        |x| -x / 200.0,
        "[[rivers]]\npoints = [[0, 50], [128, 50]]\nwidth = 14\ndepth = 3",
    );
    let raft = stage.add_box([20.0, 2.9, 50.0], [4.0, 0.4, 4.0]);
    stage.physics.set_body(&mut stage.world, raft, Some(Body::dynamic())).unwrap();
    let person = stage
        .world
        .add_object(Object::new(Model::built_in("person").unwrap(), Transform::at(0.0, 0.0, 0.0)))
        .unwrap();
    let id = stage
        .physics
        .add_walker(&mut stage.world, Walker::new().carrying(person), DVec3::new(20.0, 3.2, 50.0))
        .unwrap();
    let feet = stage.go(id, [0.0; 3], 8.0).position;
    assert!(
        feet.x > 26.0
            && feet.xz().distance(stage.world.object_pose(raft).unwrap().position.xz()) < 0.1,
        "{feet}"
    );
    assert_eq!(stage.world.object_pose(person).unwrap().position, feet);
    let hit = stage
        .physics
        .cast(&stage.world, &Cast::ray(feet + DVec3::new(0.0, 1.0, 3.0), feet + DVec3::Y))
        .unwrap()
        .unwrap();
    assert_eq!(hit.thing, Some(person.into()));

    stage.world.teleport_object(person, Transform::at(100.0, 0.0, 100.0)).unwrap();
    assert!(
        stage.go(id, [0.0; 3], 1.0).position.abs_diff_eq(DVec3::new(100.0, -0.49, 100.0), 0.02)
    );
}

#[test]
fn at_random_among_buildings_it_stays_out_of_them_and_its_steps_can_be_replayed() {
    let objects =
        ["barn", "cottage", "fence", "rock"].iter().zip([[50, 50], [62, 46], [56, 58], [57, 52]]);
    let table = |(name, [x, z]): (_, [u32; 2])| {
        format!(
            "[[objects]]\nmodel = 'builtin:{name}'\nposition = [{x}, 0, {z}]\nabove_ground = true\nrotation = 25\n"
        )
    };
    let mut stage = Stage::sloping(|x| (x / 3.0).sin(), &String::from_iter(objects.map(table)));
    let (id, mut random, mut history) =
        (stage.walker([57.0, 3.0, 40.0]), Random::new(5), Vec::new());
    let (start, mut input) = (stage.state(id), WalkerInput::default());
    for tick in 0..3000 {
        let before = stage.state(id).position;
        if tick % 40 == 0 {
            let goal = DVec3::new(
                random.between(45.0, 66.0).into(),
                before.y,
                random.between(42.0, 60.0).into(),
            );
            input = WalkerInput::moving(
                (goal - before).normalize() * f64::from(random.between(1.0, 12.0)),
            );
        }
        let input = input.jumping(random.unit() < 0.02);
        stage.physics.set_walker_input(id, input).unwrap();
        stage.run(1.0 / 60.0);
        let after = stage.state(id);
        let chest = Cast::sphere(before + DVec3::Y * 0.9, after.position + DVec3::Y * 0.9, 0.2);
        assert_eq!(stage.physics.cast(&stage.world, &chest).unwrap(), None, "at tick {tick}");
        assert!(
            after.position.y
                > stage.world.terrain().height_at(after.position.x, after.position.z) - 0.03
        );
        history.push((input, after));
    }
    history.into_iter().fold(start, |state, (input, expected)| {
        assert_eq!(
            stage.physics.predict_walker(&stage.world, id, state, input, STEP).unwrap(),
            expected
        );
        expected
    });
}

#[test]
fn what_is_out_of_range_is_refused_by_name() {
    let mut stage = Stage::flat("");
    let id = stage.walker([50.0; 3]);
    let (world, physics) = (&mut stage.world, &mut stage.physics);
    let faults = [
        (
            physics.add_walker(world, Walker::new().size(0.5, 0.9), DVec3::ZERO).map(drop),
            "walker height",
        ),
        (
            physics.add_walker(world, Walker::new().slope(90.0), DVec3::ZERO).map(drop),
            "walker slope",
        ),
        (physics.teleport_walker(world, id, DVec3::NAN), "walker position"),
        (physics.set_walker_input(id, WalkerInput::moving(DVec3::INFINITY)), "walker velocity"),
        (
            physics.remove_walker(world, id).and_then(|()| physics.walker_state(id).map(drop)),
            "removed",
        ),
    ];
    for (outcome, words) in faults {
        assert!(outcome.unwrap_err().to_string().contains(words), "{words}");
    }
}
