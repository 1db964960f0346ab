//! Keyframe interpolation, as glTF defines it: step, linear (spherical for rotations) and cubic Hermite.

use glam::{Quat, Vec4, Vec4Swizzles};
use rainshadow_asset::rig::{Clip, Interpolation, Track, TrackTarget, Trs};

/// Before its first key and after its last, a track holds their values.
pub(crate) fn sample(track: &Track, time: f32) -> Vec4 {
    let Track { times, values, interpolation, target } = track;
    let is_cubic = *interpolation == Interpolation::Cubic;
    let value = |key: usize| values[if is_cubic { 3 * key + 1 } else { key }];
    let next = times.partition_point(|key| *key <= time);
    if next == 0 || next == times.len() || *interpolation == Interpolation::Step {
        return value(next.saturating_sub(1));
    }
    let (key, span) = (next - 1, times[next] - times[next - 1]);
    let t = (time - times[key]) / span;
    if is_cubic {
        let (leaving, arriving) = (values[3 * key + 2] * span, values[3 * next] * span);
        let hermite = value(key).lerp(value(next), t * t * (3.0 - 2.0 * t));
        hermite + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t))
    } else if matches!(target, TrackTarget::Rotation(_)) {
        rotation(value(key)).slerp(rotation(value(next)), t).into()
    } else {
        value(key).lerp(value(next), t)
    }
}

/// Quantised and cubic keys are not of unit length.
fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

/// Sets what a clip has tracks for, in those of the joints that `wants` is true of.
pub(crate) fn sample_joints(
    clip: &Clip,
    time: f32,
    locals: &mut [Trs],
    wants: impl Fn(usize) -> bool,
) {
    for track in &clip.tracks {
        match track.target {
            TrackTarget::Translation(joint) if wants(joint as usize) => {
                locals[joint as usize].translation = sample(track, time).xyz();
            }
            TrackTarget::Rotation(joint) if wants(joint as usize) => {
                locals[joint as usize].rotation = rotation(sample(track, time));
            }
            TrackTarget::Scale(joint) if wants(joint as usize) => {
                locals[joint as usize].scale = sample(track, time).xyz();
            }
            _ => {}
        }
    }
}

/// A clip's tracks of morph weights, each with its morph. A skinned model's clips have them last.
#[inline]
pub(crate) fn weight_tracks(clip: &Clip) -> impl Iterator<Item = (usize, &Track)> {
    clip.tracks.iter().rev().map_while(|track| match track.target {
        TrackTarget::Weight(morph) => Some((morph as usize, track)),
        _ => None,
    })
}
