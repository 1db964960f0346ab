//! Sampling a clip: each of its tracks sets one property of one joint or morph.

use glam::Vec4Swizzles;
use rainshadow_asset::rig::{Clip, Track, TrackTarget, Trs, unit_rotation};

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
                locals[joint as usize].translation = track.sample(time).xyz();
            }
            TrackTarget::Rotation(joint) if wants(joint as usize) => {
                locals[joint as usize].rotation = unit_rotation(track.sample(time));
            }
            TrackTarget::Scale(joint) if wants(joint as usize) => {
                locals[joint as usize].scale = track.sample(time).xyz();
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
