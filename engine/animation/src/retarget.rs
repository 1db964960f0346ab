//! Retargeting by name: playing one skeleton's clips on another whose joints have the same names.
//!
//! Two skeletons from the same tool point their joints' axes the same way, so rotations carry over as
//! they are. Between any others, it is the turn away from the pose at rest that carries over.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use glam::{Affine3A, Quat, Vec3, Vec4, Vec4Swizzles};
use rainshadow_asset::model::Model;
use rainshadow_asset::rig::{Clip, Interpolation, Skeleton, Track, TrackTarget};
use rainshadow_core::error::{Error, Result, printable};

use crate::hierarchy::rest_in_model;
use crate::skinned::rig_of;

/// The cosine within which two bones count as pointing the same way in their parents' axes.
const ALIKE: f32 = 0.9;

/// The clips of one model or file, to be played by others.
#[derive(Clone, Debug)]
pub struct Clips(Model);

impl Clips {
    /// Those of a model.
    pub fn of(model: &Model) -> Result<Self> {
        rig_of(model).map(|_| Self(model.clone()))
    }

    /// Those of a glTF file, which needs no mesh.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::of(&Model::open_rig(path.as_ref())?).map_err(|error| Error::file(path, error))
    }

    /// A new model that is `model` with these clips too. They replace any of the same names. Joints are
    /// matched whatever their case, and whatever comes before a colon, as in `rig:Hips`.
    pub fn add_to(&self, model: &Model) -> Result<Model> {
        let (source, mut rig) = (rig_of(&self.0)?, rig_of(model)?.clone());
        let map = JointMap::new(&source.skeleton, &rig.skeleton);
        let clips = Vec::from_iter(source.clips.iter().map(|clip| map.clip(clip)));
        if clips.iter().all(|clip| clip.tracks.is_empty()) {
            let names = |skeleton: &Skeleton| {
                Vec::from_iter(
                    skeleton.joints.iter().take(200).map(|joint| format!("`{}`", joint.name)),
                )
                .join(", ")
            };
            let (theirs, ours) = (names(&source.skeleton), names(&rig.skeleton));
            let cause = format!(
                "they move none of the model's joints: theirs are {theirs}, and it has {ours}"
            );
            return Err(Error::argument("clips", cause));
        }
        let lost = map.unmatched(&source.clips);
        if 4 * lost.len() > source.skeleton.joints.len() {
            log::warn!(
                "the clips move joints that the model lacks: {}",
                printable(lost.join(", "))
            );
        }
        for clip in clips {
            match rig.clips.iter_mut().find(|own| own.name == clip.name && !clip.name.is_empty()) {
                Some(own) => *own = clip,
                None => rig.clips.push(clip),
            }
        }
        Ok(model.with_other_rig(rig))
    }
}

fn plain(name: &str) -> String {
    name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase()
}

/// How one joint's keys change. A rotation q becomes `before` × q × `after`.
struct JointMatch {
    joint: u32,
    before: Quat,
    after: Quat,
    /// For a step away from the place at rest.
    stretch: f32,
}

struct JointMap<'a> {
    skeletons: [&'a Skeleton; 2],
    /// For each of the source's joints.
    joints: Vec<Option<JointMatch>>,
}

impl<'a> JointMap<'a> {
    fn new(from: &'a Skeleton, to: &'a Skeleton) -> Self {
        let named = to.joints.iter().enumerate().rev().filter(|(_, joint)| !joint.name.is_empty());
        let by_name: HashMap<_, _> =
            named.map(|(index, joint)| (plain(&joint.name), index)).collect();
        let matches = Vec::from_iter(
            from.joints.iter().map(|joint| by_name.get(&plain(&joint.name)).copied()),
        );
        let has_same_parent = |source: usize, target: usize| {
            let parent = from.joints[source].parent.and_then(|parent| matches[parent as usize]);
            parent.is_some() && parent == to.joints[target].parent.map(|parent| parent as usize)
        };
        let pairs =
            matches.iter().enumerate().filter_map(|(source, target)| Some((source, (*target)?)));
        let inner =
            Vec::from_iter(pairs.filter(|(source, target)| has_same_parent(*source, *target)));

        let rests = [from, to].map(rest_in_model);
        let above = |side: usize, joint: usize| {
            [from, to][side].joints[joint]
                .parent
                .map_or(Affine3A::IDENTITY, |parent| rests[side][parent as usize])
        };
        let length = |side: usize, joint: usize| {
            rests[side][joint].translation.distance(above(side, joint).translation)
        };
        let (source_size, target_size) =
            inner.iter().fold((0.0, 0.0), |(a, b), (source, target)| {
                (a + length(0, *source), b + length(1, *target))
            });
        let growth =
            if source_size > 0.0 && target_size > 0.0 { target_size / source_size } else { 1.0 };
        let cosine = |(source, target): &(usize, usize)| {
            let [a, b] = [&from.joints[*source], &to.joints[*target]]
                .map(|joint| joint.rest.translation.try_normalize());
            a.zip(b).map_or(1.0, |(a, b)| a.dot(b))
        };
        let has_same_axes =
            5 * inner.iter().filter(|pair| cosine(pair) < ALIKE).count() <= inner.len();

        let split = |matrix: Affine3A| {
            let (scale, rotation, _) = matrix.to_scale_rotation_translation();
            (scale.abs().max_element(), Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)))
        };
        let convert = |(source, target): (usize, &Option<usize>)| {
            let target = (*target)?;
            let [(source_scale, source_parent), (target_scale, target_parent)] =
                [above(0, source), above(1, target)].map(split);
            let mut before = target_parent.inverse() * source_parent;
            let mut after = split(rests[0][source]).1.inverse() * split(rests[1][target]).1;
            if has_same_axes {
                after = Quat::IDENTITY;
                before = if has_same_parent(source, target) { Quat::IDENTITY } else { before };
            }
            let stretch =
                Some(growth * source_scale / target_scale).filter(|stretch| stretch.is_finite());
            Some(JointMatch {
                joint: target as u32,
                before,
                after,
                stretch: stretch.unwrap_or(1.0),
            })
        };
        Self { skeletons: [from, to], joints: matches.iter().enumerate().map(convert).collect() }
    }

    /// The names of the joints that the clips turn and that have no match.
    fn unmatched(&self, clips: &[Clip]) -> Vec<&'a str> {
        let tracks = clips.iter().flat_map(|clip| &clip.tracks);
        let turned = tracks.filter_map(|track| {
            if let TrackTarget::Rotation(joint) = track.target {
                Some(joint as usize)
            } else {
                None
            }
        });
        let lost = BTreeSet::from_iter(turned.filter(|joint| self.joints[*joint].is_none()));
        lost.into_iter().map(|joint| self.skeletons[0].joints[joint].name.as_str()).collect()
    }

    fn clip(&self, clip: &Clip) -> Clip {
        Clip {
            tracks: clip.tracks.iter().filter_map(|track| self.track(track)).collect(),
            ..clip.clone()
        }
    }

    fn track(&self, track: &Track) -> Option<Track> {
        let [from, to] = self.skeletons;
        // The tangents of cubic keys are directions, so they take no `offset`.
        let changed = |target, linear: &dyn Fn(Vec4) -> Vec4, offset: Vec3| {
            let is_value =
                |index: usize| track.interpolation != Interpolation::Cubic || index % 3 == 1;
            let value = |(index, value): (usize, &Vec4)| {
                linear(*value) + offset.extend(0.0) * f32::from(is_value(index))
            };
            Some(Track {
                target,
                values: track.values.iter().enumerate().map(value).collect(),
                ..track.clone()
            })
        };
        let matched = |source: u32| {
            let found = self.joints[source as usize].as_ref()?;
            Some((found, from.joints[source as usize].rest, to.joints[found.joint as usize].rest))
        };
        match track.target {
            TrackTarget::Rotation(source) => {
                let (JointMatch { joint, before, after, .. }, ..) = matched(source)?;
                // Products of quaternions are linear in each, so this holds for tangents too.
                let turn = |value: Vec4| {
                    let unit = Quat::from_vec4(value.normalize_or(Vec4::W));
                    Vec4::from(*before * unit * *after) * value.length()
                };
                changed(TrackTarget::Rotation(*joint), &turn, Vec3::ZERO)
            }
            TrackTarget::Translation(source) => {
                let (found, old, new) = matched(source)?;
                let step = |step: Vec3| found.before * step * found.stretch;
                let offset = new.translation - step(old.translation);
                changed(
                    TrackTarget::Translation(found.joint),
                    &|value| step(value.xyz()).extend(0.0),
                    offset,
                )
            }
            TrackTarget::Scale(source) => {
                let (found, old, new) = matched(source)?;
                let factor = Some(new.scale / old.scale)
                    .filter(|factor| factor.is_finite())
                    .unwrap_or(Vec3::ONE);
                changed(
                    TrackTarget::Scale(found.joint),
                    &|value| value * factor.extend(0.0),
                    Vec3::ZERO,
                )
            }
            TrackTarget::Weight(source) => {
                // Morphs may share a name, or have none, and then go by their order.
                let name = &from.morphs[source as usize].name;
                let earlier = from.morphs[..source as usize]
                    .iter()
                    .filter(|morph| morph.name == *name)
                    .count();
                let morph = (0..to.morphs.len())
                    .filter(|morph| to.morphs[*morph].name == *name)
                    .nth(earlier)?;
                Some(Track { target: TrackTarget::Weight(morph as u32), ..track.clone() })
            }
        }
    }
}
