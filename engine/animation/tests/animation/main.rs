//! Clips, blends and mesh levels, on rigs made here and on other people's.

mod levels;
mod playing;
mod real_data;
mod retargeting;

use std::time::Duration;

use glam::{Affine3A, Quat, Vec3, Vec4};
use rainshadow_animation::{Animator, Error, Model};
use rainshadow_asset::model::Vertex;
use rainshadow_asset::rig::{
    Bone, Clip, Influences, Interpolation, Joint, Morph, MorphDelta, Rig, RiggedMesh, Skeleton,
    Track, TrackTarget, Trs,
};

fn clip(name: &str, seconds: f32, target: TrackTarget, keys: &[Vec4]) -> Clip {
    let times = (0..keys.len()).map(|key| seconds * key as f32 / (keys.len() - 1) as f32).collect();
    let track = Track { target, interpolation: Interpolation::Linear, times, values: keys.into() };
    Clip { name: name.into(), seconds, tracks: vec![track], marks: Vec::new() }
}

fn about_x(degrees: f32) -> Vec4 {
    Quat::from_rotation_x(degrees.to_radians()).into()
}

/// A tube 2 m high and 0.2 m thick, with joints from the top down: root, hip, knee and ankle.
fn leg() -> Rig {
    const SIDES: u32 = 24;
    const RINGS: u32 = 81;
    let joints = [("root", 0.0), ("hip", 2.0), ("knee", -1.0), ("ankle", -1.0)];
    let joints = Vec::from_iter((0u32..).zip(joints).map(|(number, (name, y))| Joint {
        name: name.into(),
        parent: number.checked_sub(1),
        rest: Trs::at(Vec3::Y * y),
    }));
    let bones = [(1, 2.0), (2, 1.0)].map(|(joint, y)| Bone {
        joint,
        inverse_bind: Affine3A::from_translation(Vec3::NEG_Y * y),
    });
    let place = |index: u32| {
        let (sine, cosine) =
            (std::f32::consts::TAU * (index % SIDES) as f32 / SIDES as f32).sin_cos();
        Vec3::new(0.1 * cosine, 2.0 * (index / SIDES) as f32 / (RINGS - 1) as f32, -0.1 * sine)
    };
    let all = || (0..SIDES * RINGS).map(place);
    let lower = |at: Vec3| ((1.1 - at.y) / 0.2).clamp(0.0, 1.0);
    let quad = |first: u32| {
        let next = first / SIDES * SIDES + (first + 1) % SIDES;
        [first, next, next + SIDES, first, next + SIDES, first + SIDES]
    };
    let swell = |(vertex, at): (u32, Vec3)| MorphDelta {
        vertex,
        morph: 0,
        position: at.with_y(0.0) * 0.5,
        normal: Vec3::ZERO,
    };
    let mesh = RiggedMesh {
        material: Default::default(),
        vertices: all().map(Vertex::at).collect(),
        indices: (0..SIDES * (RINGS - 1)).flat_map(quad).collect(),
        influences: all()
            .map(|at| Influences::new([(0, 1.0 - lower(at)), (1, lower(at))]))
            .collect(),
        deltas: (0..).zip(all()).map(swell).collect(),
    };
    let clips = vec![
        clip("bend", 1.0, TrackTarget::Rotation(2), &[about_x(0.0), about_x(90.0)]),
        clip("kick", 1.0, TrackTarget::Rotation(1), &[about_x(-40.0); 2]),
        clip("stroll", 2.0, TrackTarget::Translation(0), &[Vec4::ZERO, Vec4::Z * 2.0]),
        clip("sprint", 1.0, TrackTarget::Translation(0), &[Vec4::ZERO, Vec4::Z * 4.0]),
        clip("swell", 1.0, TrackTarget::Weight(0), &[Vec4::ZERO, Vec4::X]),
        clip(
            "spin",
            1.0,
            TrackTarget::Rotation(0),
            &[0.0f32, 90.0].map(|yaw| Quat::from_rotation_y(yaw.to_radians()).into()),
        ),
    ];
    let morphs = vec![Morph { name: "thick".into(), weight: 0.0 }];
    Rig { skeleton: Skeleton { joints, bones: bones.into(), morphs }, clips, meshes: vec![mesh] }
}

fn animator() -> Animator {
    Animator::new(&Model::from_rig(leg()).unwrap()).unwrap()
}

fn seconds(count: f32) -> Duration {
    Duration::from_secs_f32(count)
}

fn joint(animator: &Animator, name: &str) -> Vec3 {
    animator.pose().joint(name).unwrap().translation.into()
}

#[track_caller]
fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 1e-3), "{actual} is not {expected}");
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
