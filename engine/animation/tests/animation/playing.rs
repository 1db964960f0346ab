//! What an animator does with its clips, against closed forms.

use glam::{Quat, Vec3};
use rainshadow_animation::{Animator, Footing, JointMask, Model, Motion};
use rainshadow_core::math::Random;

use crate::{animator, assert_near, assert_refused, joint, seconds};

/// Where the ankle is when the hip and the knee are turned about X by these degrees.
fn ankle(hip: f32, knee: f32) -> Vec3 {
    let down = |degrees: f32| Quat::from_rotation_x(degrees.to_radians()) * Vec3::NEG_Y;
    Vec3::Y * 2.0 + down(hip) + down(hip + knee)
}

#[test]
fn a_clip_loops_or_holds_and_plays_at_any_rate() {
    let bend = || Motion::clip("bend");
    for (motion, degrees, has_ended) in [
        (bend(), 22.5, false),
        (bend().start(0.25), 45.0, false),
        (bend().rate(-1.0), 67.5, false),
        (bend().once(), 90.0, true),
        (Motion::clip(0).rate(0.5).once(), 56.25, false),
    ] {
        let mut animator = animator();
        animator.play(motion).unwrap();
        animator.advance(seconds(1.25));
        assert_near(joint(&animator, "ankle"), ankle(0.0, degrees));
        assert_eq!(animator.has_ended(), has_ended);
    }
}

#[test]
fn a_cross_fade_has_no_jump_even_when_it_is_interrupted() {
    let (mut animator, mut random) = (animator(), Random::new(3));
    animator.play(Motion::clip("bend").once().start(1.0)).unwrap();
    animator.cross_fade("kick", seconds(1.0)).unwrap();
    animator.advance(seconds(0.5));
    assert_near(joint(&animator, "ankle"), ankle(-20.0, 45.0));
    for step in 0..300 {
        let before = joint(&animator, "ankle");
        if step % 9 == 0 {
            let motion = Motion::clip(random.bits() as usize % 2).once().start(1.0);
            animator.cross_fade(motion, seconds(random.between(0.3, 0.6))).unwrap();
        }
        assert_near(joint(&animator, "ankle"), before);
        animator.advance(seconds(0.01));
        assert!(joint(&animator, "ankle").distance(before) < 0.15, "{step}");
    }
}

#[test]
fn a_layer_moves_only_the_joints_of_its_mask() {
    let mut animator = animator();
    animator.play("kick").unwrap();
    let bent = Motion::clip("bend").once().start(1.0);
    animator.play_layer("shin", bent.clone(), &JointMask::below("knee"), seconds(0.0)).unwrap();
    assert_near(joint(&animator, "ankle"), ankle(-40.0, 90.0));
    animator.set_layer_weight("shin", 0.5, seconds(0.0)).unwrap();
    assert_near(joint(&animator, "ankle"), ankle(-40.0, 45.0));
    animator
        .play_layer("shin", bent, &JointMask::below("hip").with("knee", 0.0), seconds(0.0))
        .unwrap();
    assert_near(joint(&animator, "ankle"), ankle(0.0, 0.0));
    animator.stop_layer("shin", seconds(0.2));
    animator.advance(seconds(0.3));
    assert_near(joint(&animator, "ankle"), ankle(-40.0, 0.0));
    assert_refused(animator.set_layer_weight("shin", 1.0, seconds(0.0)), &["`shin`"]);
}

#[test]
fn a_gait_covers_the_ground_at_its_speed_and_its_root_stays_put() {
    for speed in [0.0, 0.4, 1.0, 1.7, 3.2, 4.0, 6.0] {
        let mut animator = animator();
        animator.play(Motion::gait([("sprint", 4.0), ("kick", 0.0), ("stroll", 1.0)])).unwrap();
        animator.set_root_motion(Some("root"), false).unwrap();
        animator.set_speed(speed).unwrap();
        let steps = [0.01, 0.7, 3.3, 0.99].map(|step| animator.advance(seconds(step)).root_motion);
        assert_near(steps.iter().map(|step| step.translation).sum(), [0.0, 0.0, 5.0 * speed]);
        assert_near(joint(&animator, "root"), [0.0; 3]);
    }
}

#[test]
fn root_motion_can_take_the_heading_too() {
    let mut animator = animator();
    animator.play("spin").unwrap();
    animator.set_root_motion(Some("root"), true).unwrap();
    let yaws =
        [0.3, 0.9, 0.3].map(|step| animator.advance(seconds(step)).root_motion.yaw.to_degrees());
    assert_near(yaws.into(), [27.0, 81.0, 27.0]);
    assert_near(animator.pose().joint("root").unwrap().transform_vector3(Vec3::Z), Vec3::Z);
}

#[test]
fn each_mark_comes_once_a_loop_whatever_the_steps() {
    let mut random = Random::new(5);
    for (motion, expected) in [
        (Motion::clip("bend"), "abc".repeat(4) + "a"),
        (Motion::clip("bend").rate(-1.0).start(0.9), "cba".repeat(4)),
        (Motion::clip("bend").once(), "abcz".into()),
    ] {
        let (mut animator, mut heard) = (animator(), String::new());
        for (time, name) in [(0.5, "b"), (0.0, "a"), (0.75, "c")]
            .into_iter()
            .chain(expected.contains('z').then_some((1.0, "z")))
        {
            animator.add_mark("bend", time, name).unwrap();
        }
        animator.play(motion).unwrap();
        while animator.time() < 4.1 {
            let step = [0.25, random.between(0.0, 1.5)][random.bits() as usize % 2]
                .min(4.11 - animator.time() as f32);
            heard.extend(animator.advance(seconds(step)).marks.into_iter().map(|mark| mark.name));
        }
        assert_eq!(heard, expected);
    }
}

#[test]
fn a_clip_plays_morphs_and_the_host_holds_over_it() {
    let mut animator = animator();
    let radius = |animator: &Animator| animator.pose().bounds().unwrap()[1].x;
    animator.play(Motion::clip("swell").start(0.5)).unwrap();
    assert!((radius(&animator) - 0.125).abs() < 1e-5);
    animator.set_morph("thick", -1.0).unwrap();
    assert!((radius(&animator) - 0.05).abs() < 1e-5);
}

#[test]
fn feet_meet_a_slope_and_no_bone_changes_its_length() {
    let mut person = Animator::new(&Model::built_in("person").unwrap()).unwrap();
    person.set_feet(&["foot_l", "foot_r"]).unwrap();
    person.play("walk").unwrap();
    let (slope, height) =
        (Vec3::new(-0.3, 1.0, -0.25).normalize(), |at: Vec3| 0.3 * at.x + 0.25 * at.z);
    for _ in 0..20 {
        person.advance(seconds(0.061));
        let poses = [person.pose(), person.pose_on(|at| Footing::new(height(at), slope))];
        for side in ["l", "r"] {
            let at = |name: &str| {
                poses.each_ref().map(|pose| {
                    Vec3::from(pose.joint(&format!("{name}_{side}")).unwrap().translation)
                })
            };
            let (hip, knee, foot) = (at("thigh"), at("shin"), at("foot"));
            assert_near(foot[1], foot[0] + Vec3::Y * height(foot[0]));
            let lengths = |pose: usize| {
                Vec3::new(hip[pose].distance(knee[pose]), knee[pose].distance(foot[pose]), 0.0)
            };
            assert_near(lengths(1), lengths(0));
            assert!(knee[1].z >= hip[1].midpoint(foot[1]).z - 1e-3, "the knee bends backwards");
        }
    }
}

#[test]
fn four_hooves_meet_a_slope() {
    let mut deer = Animator::new(&Model::built_in("deer").unwrap()).unwrap();
    let hooves = ["fore_hoof_l", "fore_hoof_r", "hind_hoof_l", "hind_hoof_r"];
    deer.set_feet(&hooves).unwrap();
    let normal = Vec3::new(-0.1, 1.0, 0.45).normalize();
    let pose = deer.pose_on(|at| Footing::new(0.1 * at.x - 0.45 * at.z, normal));
    for hoof in hooves {
        let clearance = Vec3::from(pose.joint(hoof).unwrap().translation).dot(normal);
        assert!((clearance - joint(&deer, hoof).y).abs() < 0.005, "{hoof}: {clearance}");
    }
}

#[test]
fn what_is_unknown_is_refused_with_a_list_of_what_there_is_and_changes_nothing() {
    let mut animator = animator();
    animator.play("kick").unwrap();
    assert_refused(animator.play("Bend"), &["`Bend`", "`bend`, `kick`, `stroll`"]);
    assert_refused(animator.play(6), &["clip 6", "`spin`"]);
    assert_refused(animator.set_morph("thin", 1.0), &["`thin`", "`thick`"]);
    assert_refused(animator.set_morph("thick", f32::NAN), &["morph weight"]);
    assert_refused(animator.set_feet(&["toe"]), &["`toe`", "`root`, `hip`, `knee`, `ankle`"]);
    assert_refused(animator.set_feet(&["hip"]), &["no knee"]);
    assert_refused(
        animator.play(Motion::gait([("bend", 1.0), ("kick", 1.0)])),
        &["speed of its own"],
    );
    assert_refused(animator.add_mark("bend", 1.5, "late"), &["out of range"]);
    assert_refused(
        Animator::new(&Model::built_in("lamp-post").unwrap()),
        &["no skin, morph or clip"],
    );
    assert_near(joint(&animator, "ankle"), ankle(-40.0, 0.0));
}

#[test]
fn a_held_pose_moves_between_ticks_and_fades_back_to_the_clips() {
    let mut animator = animator();
    animator.play(Motion::clip("bend").rate(0.0)).unwrap();
    let mut keys = vec![animator.pose_key(0.0, 0.01)];
    for degrees in [20f32, 60.0] {
        let mut locals =
            Vec::from_iter(crate::leg().skeleton.joints.iter().map(|joint| joint.rest));
        locals[1].rotation = Quat::from_rotation_x(degrees.to_radians());
        animator.advance(seconds(1.0));
        animator.hold_pose(locals.into(), [Vec3::ZERO, Vec3::ONE], seconds(1.0)).unwrap();
    }
    animator.advance(seconds(1.0));
    animator.release_pose(seconds(1.0)).unwrap();
    for (time, hip) in [(1.0, 20.0), (1.5, 40.0), (2.5, 60.0), (3.5, 30.0), (4.0, 0.0)] {
        let place = animator.pose_at(time).joint("ankle").unwrap().translation;
        assert!(place.abs_diff_eq(ankle(hip, 0.0).into(), 1e-4), "{place} at {time}");
        assert!(!keys.contains(&animator.pose_key(time, 0.01)));
        keys.push(animator.pose_key(time, 0.01));
    }
    assert_refused(animator.hold_pose([].into(), [Vec3::ZERO; 2], seconds(1.0)), &["each joint"]);
}
