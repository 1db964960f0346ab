//! A skinned model's skeleton, clips, weights and morph targets, as they are stored. The morph targets
//! of each mesh level are an entry of their own, which is read only when that level is drawn.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use rainshadow_asset::model::{AnimationSet, MorphLevel, MorphSource, Skin, SkinLevel, Submesh};
use rainshadow_asset::rig::{
    Bone, Clip, Influences, Interpolation, Joint, Morph, MorphDelta, Skeleton, Track, TrackTarget,
    Trs,
};
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer, decompress};

const TARGETS: [fn(u32) -> TrackTarget; 4] =
    [TrackTarget::Translation, TrackTarget::Rotation, TrackTarget::Scale, TrackTarget::Weight];
const INTERPOLATIONS: [Interpolation; 3] =
    [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic];

/// Where a stored model's morph targets lie.
#[derive(Clone)]
pub(crate) struct MorphEntries {
    pub id: (u64, u32),
    /// By a level's number.
    pub read: Arc<dyn Fn(u32) -> Parsed<Vec<u8>> + Send + Sync>,
}

fn check(holds: bool) -> Parsed<()> {
    holds.then_some(()).ok_or_else(|| STRAY_INDEX.into())
}

pub(super) fn write(to: &mut Writer, Skin { animation, influences, levels, .. }: &Skin) {
    let AnimationSet { skeleton, clips, joint_errors, clip_speeds } = &**animation;
    to.each(
        skeleton.joints.iter().zip(joint_errors),
        |to, (Joint { name, parent, rest }, error)| {
            to.text(name);
            to.list(parent.as_slice());
            to.put([rest.translation, rest.scale]);
            to.put(rest.rotation);
            to.put(*error);
        },
    );
    to.each(&skeleton.bones, |to, bone| {
        to.put(bone.joint);
        to.put(bone.inverse_bind.to_cols_array());
    });
    to.each(&skeleton.morphs, |to, morph| {
        to.text(&morph.name);
        to.put(morph.weight);
    });
    to.each(clips.iter().zip(clip_speeds), |to, (clip, speed)| {
        to.text(&clip.name);
        to.put([clip.seconds, *speed]);
        to.each(&clip.tracks, write_track);
        to.each(&clip.marks, |to, (time, name)| {
            to.put(*time);
            to.text(name);
        });
    });
    to.each(influences, |to, all| to.list(all));
    to.each(levels, |to, level| {
        to.put([level.number, level.deltas]);
        to.put(level.error);
        to.list(&level.vertices);
    });
}

fn write_track(to: &mut Writer, track: &Track) {
    to.put(match track.target {
        TrackTarget::Translation(joint) => [0, joint],
        TrackTarget::Rotation(joint) => [1, joint],
        TrackTarget::Scale(joint) => [2, joint],
        TrackTarget::Weight(morph) => [3, morph],
    });
    to.put(track.interpolation as u32);
    to.list(&track.times);
    to.list(&track.values);
}

fn read_track(from: &mut Reader<'_>, skeleton: &Skeleton) -> Parsed<Track> {
    let (kind, number): (_, u32) = (from.pick(&TARGETS)?, from.get()?);
    let (target, interpolation) = (kind(number), *from.pick(&INTERPOLATIONS)?);
    let track =
        Track { target, interpolation, times: from.list()?.into(), values: from.list()?.into() };
    let count = if let TrackTarget::Weight(_) = target {
        skeleton.morphs.len()
    } else {
        skeleton.joints.len()
    };
    let values = track.times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
    check(
        (number as usize) < count
            && values > 0
            && values == track.values.len()
            && track.times.is_sorted(),
    )?;
    Ok(track)
}

fn read_animation(from: &mut Reader<'_>) -> Parsed<AnimationSet> {
    let (mut joint_errors, mut clip_speeds) = (Vec::new(), Vec::new());
    let joints = from.each(|from| {
        let (name, parent) = (from.text()?, from.option(Reader::get::<u32>)?);
        check(parent.is_none_or(|parent| (parent as usize) < joint_errors.len()))?;
        let ([translation, scale], rotation): ([Vec3; 2], Quat) = (from.get()?, from.get()?);
        check(rotation.is_normalized())?;
        joint_errors.push(from.get()?);
        Ok(Joint { name, parent, rest: Trs { translation, rotation, scale } })
    })?;
    let bones = from.each(|from| {
        Ok(Bone { joint: from.get()?, inverse_bind: Affine3A::from_cols_array(&from.get()?) })
    })?;
    check(bones.iter().all(|bone| (bone.joint as usize) < joints.len()))?;
    let morphs = from.each(|from| Ok(Morph { name: from.text()?, weight: from.get()? }))?;
    let skeleton = Skeleton { joints, bones, morphs };
    let clips = from.each(|from| {
        let (name, [seconds, speed]): (_, [f32; 2]) = (from.text()?, from.get()?);
        check(seconds.is_finite() && seconds >= 0.0)?;
        clip_speeds.push(speed);
        let tracks = from.each(|from| read_track(from, &skeleton))?;
        Ok(Clip {
            name,
            seconds,
            tracks,
            marks: from.each(|from| Ok((from.get()?, from.text()?)))?,
        })
    })?;
    Ok(AnimationSet { skeleton, clips, joint_errors, clip_speeds })
}

pub(super) fn read(
    from: &mut Reader<'_>,
    submeshes: &[Submesh],
    entries: MorphEntries,
) -> Parsed<Skin> {
    let animation = read_animation(from)?;
    let (bones, morphs) = (animation.skeleton.bones.len(), animation.skeleton.morphs.len());
    let influences: Vec<Vec<Influences>> = from.each(Reader::list)?;
    check(
        influences.iter().map(Vec::len).eq(submeshes.iter().map(|submesh| submesh.vertices.len())),
    )?;
    check(influences.iter().flatten().flat_map(Influences::iter).all(|(bone, _)| bone < bones))?;
    let levels = from.each(|from| {
        let level = SkinLevel {
            number: from.get()?,
            deltas: from.get()?,
            error: from.get()?,
            vertices: from.list()?,
        };
        let fits = |(count, all): (&u32, &Vec<_>)| *count as usize <= all.len();
        check(
            level.vertices.len() == influences.len()
                && level.vertices.iter().zip(&influences).all(fits),
        )?;
        Ok(level)
    })?;
    check(
        !levels.is_empty()
            && submeshes.iter().all(|submesh| submesh.lods().len() + 1 == levels.len()),
    )?;
    let mut source =
        MorphSource::new(move |level| read_morphs(&(entries.read)(level.number)?, level, morphs));
    source.id = entries.id;
    Ok(Skin { animation: animation.into(), influences, levels, morphs: source })
}

pub(super) fn write_morphs(level: &MorphLevel) -> Vec<u8> {
    let mut to = Writer::default();
    to.each(level, |to, deltas| to.list(deltas));
    to.compressed()
}

fn read_morphs(bytes: &[u8], level: &SkinLevel, morphs: usize) -> Parsed<MorphLevel> {
    let most = u64::from(level.deltas) * size_of::<MorphDelta>() as u64
        + 4 * (level.vertices.len() as u64 + 1);
    let all: MorphLevel = Reader(&decompress(bytes, most)?).each(Reader::list)?;
    let fits = |(deltas, count): (&Vec<MorphDelta>, &u32)| {
        deltas.is_sorted_by_key(|delta| delta.vertex)
            && deltas.iter().all(|delta| delta.vertex < *count && (delta.morph as usize) < morphs)
    };
    check(all.len() == level.vertices.len() && all.iter().zip(&level.vertices).all(fits))
        .map(|()| all)
}
