//! Ragdolls, judged by the skin and the joints that they leave in the world.

use std::time::Duration;

use glam::{DQuat, DVec3};
use rainshadow_core::math::Random;
use rainshadow_physics::{Walker, WalkerInput};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{Animator, Model, Motion, Object, ObjectId, Transform};

use crate::stage::{Stage, assert_close};

impl Stage {
    fn character(
        &mut self,
        model: &Model,
        clip: impl Into<Motion>,
        transform: Transform,
    ) -> ObjectId {
        let mut animator = Animator::new(model).unwrap();
        animator.play(clip.into().start(0.2)).unwrap();
        self.world.add_object(Object::animated(animator, transform)).unwrap()
    }

    fn limp(&mut self, object: ObjectId, velocity: DVec3) {
        self.physics.start_ragdoll(&mut self.world, object, velocity).unwrap();
    }

    fn in_world(&self, object: ObjectId, point: glam::Vec3) -> DVec3 {
        let pose = self.world.object_pose(object).unwrap();
        pose.position + pose.rotation * (pose.scale * point.as_dvec3())
    }

    fn joint(&self, object: ObjectId, name: &str) -> DVec3 {
        self.in_world(
            object,
            self.world.skeleton_pose(object).unwrap().joint(name).unwrap().translation.into(),
        )
    }

    fn skin(&self, object: ObjectId) -> Vec<DVec3> {
        let corners =
            self.world.skeleton_pose(object).unwrap().triangles().unwrap().into_iter().flatten();
        corners.map(|corner| self.in_world(object, corner)).collect()
    }
}

fn person() -> Model {
    Model::built_in("person").unwrap()
}

fn farthest(one: &[DVec3], other: &[DVec3]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

/// It starts where it stood, stays within its box, and ends asleep on the ground and under `lying` metres high.
fn assert_falls(model: &Model, clip: impl Into<Motion>, scale: DVec3, lying: f64) {
    let mut stage = Stage::flat("");
    let object = stage.character(
        model,
        clip,
        Transform::at(50.0, 0.1, 50.0).with_rotation(DQuat::from_rotation_y(1.0)).with_scale(scale),
    );
    let standing = stage.skin(object);
    stage.limp(object, DVec3::new(1.0, 0.0, -1.5));
    assert!(farthest(&standing, &stage.skin(object)) < 1e-3);
    for _ in 0..40 {
        stage.run(0.25);
        let bounds = ObjectView::of(&stage.world).added().find(object.into()).unwrap().bounds();
        assert!(stage.skin(object).iter().all(|corner| bounds.distance_to(*corner) == 0.0));
    }
    let heights = stage.skin(object).into_iter().map(|corner| corner.y);
    let [low, high] =
        heights.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)]);
    assert!((-0.3 * lying..0.02).contains(&low) && high < lying, "from {low} to {high}");
    assert_eq!(
        (stage.physics.stats().awake, stage.world.is_object_awake(object).unwrap()),
        (0, false)
    );
    assert!((8..=24).contains(&stage.physics.stats().bodies), "{:?}", stage.physics.stats());
}

#[test]
fn a_person_and_a_deer_fall_and_sleep_even_in_a_mirror() {
    assert_falls(&person(), "run", DVec3::ONE, 0.6);
    assert_falls(&person(), "idle", DVec3::new(-2.0, 2.0, 2.0), 1.2);
    assert_falls(&Model::built_in("deer").unwrap(), "walk", DVec3::ONE, 1.1);
}

#[test]
#[ignore = "needs real models in RAINSHADOW_TEST_DATA"]
fn other_peoples_rigs_fall_and_sleep() {
    let folder = std::path::PathBuf::from(
        std::env::var_os("RAINSHADOW_TEST_DATA").expect("RAINSHADOW_TEST_DATA names the folder"),
    );
    assert_falls(
        &Model::open(folder.join("gltf/Fox/Fox.glb")).unwrap(),
        "Run",
        DVec3::splat(0.01),
        0.5,
    );
    assert_falls(
        &Model::open(folder.join("gltf/CesiumMan/CesiumMan.glb")).unwrap(),
        0,
        DVec3::ONE,
        0.6,
    );
}

#[test]
fn all_of_a_crowd_that_is_thrown_about_come_to_sleep() {
    let (mut stage, mut random) = (Stage::flat(""), Random::new(2));
    let models = ["person", "maid", "deer"].map(|name| Model::built_in(name).unwrap());
    let mut crowd = Vec::new();
    for number in 0..48 {
        let place = Transform::at(
            20.0 + 16.0 * f64::from(number % 7),
            0.2,
            20.0 + 16.0 * f64::from(number / 7),
        );
        let scale = DVec3::splat([0.5, 1.0, 1.0, 2.0][number as usize % 4]);
        crowd.push(stage.character(&models[number as usize % 3], "run", place.with_scale(scale)));
        stage.limp(
            crowd[number as usize],
            DVec3::from([(); 3].map(|()| random.between(-4.0, 4.0).into())),
        );
    }
    stage.run(10.0);
    crowd.retain(|object| stage.physics.is_asleep(*object) != Some(true));
    assert_eq!(crowd, []);
}

#[test]
fn it_flies_on_with_the_speed_that_it_had() {
    let mut stage = Stage::flat("");
    let object = stage.character(&person(), "idle", Transform::at(20.0, 50.0, 50.0));
    stage.run_with(0.5, |stage| {
        let DVec3 { x, y, z } = stage.world.object_pose(object).unwrap().position;
        stage.world.move_object(object, Transform::at(x + 0.1, y, z)).unwrap();
    });
    let start = stage.joint(object, "hips");
    stage.limp(object, DVec3::Y * 3.0);
    stage.run(2.0);
    let flown = stage.joint(object, "hips") - start;
    assert!(flown.abs_diff_eq(DVec3::new(12.0, 6.0 - 9.81 * 2.0, 0.0), 0.15), "{flown}");
}

#[test]
fn down_a_flight_of_stairs_its_bones_keep_their_lengths_and_its_knees_bend_one_way() {
    let mut stage = Stage::flat("");
    for step in (0..10).map(f64::from) {
        stage.add_box([50.0, 0.2 + 0.4 * step, 45.0 - 0.4 * step], [6.0, 0.4, 18.0]);
    }
    let object = stage.character(&person(), "run", Transform::at(50.0, 4.0, 50.0));
    let leg = |stage: &Stage| ["thigh_l", "shin_l", "foot_l"].map(|name| stage.joint(object, name));
    let (lengths, mut most) = (|[a, b, c]: [DVec3; 3]| [a.distance(b), b.distance(c)], 0f64);
    let whole = lengths(leg(&stage));
    stage.limp(object, DVec3::Z * 4.0);
    stage.run_with(4.0, |stage| {
        lengths(leg(stage))
            .into_iter()
            .zip(whole)
            .for_each(|(now, whole)| assert_close(now, whole, 0.02));
        let pose = stage.world.skeleton_pose(object).unwrap();
        for side in ["l", "r"] {
            let [thigh, shin] =
                ["thigh", "shin"].map(|name| pose.joint(&format!("{name}_{side}")).unwrap());
            let turn = (thigh.inverse() * shin).to_scale_rotation_translation().1;
            let bend = (turn * turn.w.signum()).to_scaled_axis();
            assert!((-0.3..2.6).contains(&bend.x) && bend.with_x(0.0).length() < 0.3, "{bend}");
            most = most.max(bend.x.into());
        }
    });
    assert!(most > 1.0 && stage.joint(object, "hips").y < 3.0, "{most}");
}

#[test]
fn it_floats_follows_its_object_and_goes_with_it() {
    let mut stage = Stage::flat("[[water]]\nlevel = 5\nwaves = 0");
    let object = stage.character(&person(), "idle", Transform::at(50.0, 5.0, 50.0));
    stage.limp(object, DVec3::Z);
    stage.run(12.0);
    assert_close(stage.joint(object, "chest").y, 4.85, 0.3);
    let (mut pose, before) =
        (stage.world.object_pose(object).unwrap(), stage.joint(object, "foot_l"));
    pose.position.x += 40.0;
    stage.world.teleport_object(object, pose).unwrap();
    stage.run(0.1);
    assert!(stage.joint(object, "foot_l").distance(before + DVec3::X * 40.0) < 0.05);
    stage.world.remove_object(object).unwrap();
    stage.run(0.1);
    assert_eq!((stage.physics.stats().bodies, stage.physics.is_ragdoll(object)), (0, false));
}

#[test]
fn it_ends_where_it_lay_and_its_walker_goes_on_from_there() {
    let mut stage = Stage::flat("");
    let [object, twin] =
        [50.0, 20.0].map(|x| stage.character(&person(), "walk", Transform::at(x, 0.0, 50.0)));
    let walker = stage
        .physics
        .add_walker(&mut stage.world, Walker::new().carrying(object), DVec3::new(50.0, 0.0, 50.0))
        .unwrap();
    stage.physics.set_walker_input(walker, WalkerInput::moving(DVec3::X * 4.0)).unwrap();
    stage.run(1.0);
    stage.limp(object, DVec3::ZERO);
    assert!(stage.physics.start_ragdoll(&mut stage.world, object, DVec3::ZERO).is_err());
    stage.physics.set_walker_input(walker, WalkerInput::default()).unwrap();
    stage.run(4.0);
    let (lying, hips) = (stage.skin(object), stage.joint(object, "hips"));
    assert!(hips.x > 55.0 && hips.y < 0.4, "{hips}");
    stage.physics.end_ragdoll(&mut stage.world, object, Duration::from_millis(500)).unwrap();
    assert!(farthest(&lying, &stage.skin(object)) < 1e-3);
    stage.run(0.6);
    assert!(stage.physics.walker_state(walker).unwrap().position.distance(hips.with_y(0.0)) < 0.02);
    let [own, usual] =
        [object, twin].map(|id| stage.world.skeleton_pose(id).unwrap().joint("hand_r").unwrap());
    assert!(own.abs_diff_eq(usual, 1e-4) && stage.physics.stats().bodies == 0);

    let block = stage.add_box([5.0; 3], [1.0; 3]);
    let fault = stage.physics.start_ragdoll(&mut stage.world, block, DVec3::ZERO).unwrap_err();
    assert!(fault.to_string().contains("no skin"), "{fault}");
}
