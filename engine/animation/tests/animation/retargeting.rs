//! One skeleton's clips on another.

use glam::{Quat, Vec3};
use rainshadow_animation::{Animator, Clips, Model, Motion};

use crate::{animator, assert_near, assert_refused, joint, leg};

#[test]
fn clips_carry_over_to_other_names_sizes_and_axes() {
    let clips = Clips::of(&Model::from_rig(leg()).unwrap()).unwrap();
    for turn in [Quat::IDENTITY, Quat::from_rotation_z(1.5) * Quat::from_rotation_y(0.7)] {
        // Twice the size, with every joint's axes turned below the root.
        let mut other = leg();
        other.clips.clear();
        for (number, joint) in other.skeleton.joints.iter_mut().enumerate() {
            joint.name = format!("rig:{}", joint.name.to_uppercase());
            joint.rest.rotation = if number == 1 { turn } else { Quat::IDENTITY };
            joint.rest.translation = if number > 1 { turn.inverse() } else { Quat::IDENTITY }
                * joint.rest.translation
                * 2.0;
        }
        let mut other =
            Animator::new(&clips.add_to(&Model::from_rig(other).unwrap()).unwrap()).unwrap();
        let mut own = animator();
        for clip in ["bend", "kick", "stroll", "swell"] {
            [&mut own, &mut other]
                .into_iter()
                .for_each(|at| at.play(Motion::clip(clip).start(0.6)).unwrap());
            assert_near(joint(&other, "rig:ANKLE"), joint(&own, "ankle") * Vec3::splat(2.0));
            assert_eq!(other.pose().morph_weights(), own.pose().morph_weights());
        }
    }
}

#[test]
fn clips_for_another_skeleton_are_refused_with_both_lists() {
    let mut stranger = leg();
    stranger.skeleton.morphs[0].name = "other".into();
    stranger.skeleton.joints.iter_mut().for_each(|joint| joint.name += "-x");
    let clips = Clips::of(&Model::from_rig(leg()).unwrap()).unwrap();
    assert_refused(clips.add_to(&Model::from_rig(stranger).unwrap()), &["`knee`", "`knee-x`"]);
}
