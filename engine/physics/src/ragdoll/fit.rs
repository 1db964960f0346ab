//! A ragdoll's plan for one model at one scale: a capsule for each main bone, and a joint between each two.

use glam::{Affine3A, DVec3, Vec3};
use rainshadow_asset::model::{Model, Skin};
use rainshadow_asset::rig::Skeleton;
use rainshadow_core::error::{Error, Result};
use rainshadow_world::{Animator, Pose};

use super::capsule::{FittedCapsule, SkinSample};
use super::frame::frame_of;
use super::limits::{Freedom, Meeting};
use super::segments::{Segment, segments};

/// Limits are learnt from this many poses of each of the first clips.
const POSES_PER_CLIP: usize = 12;
const MOST_CLIPS: usize = 16;
/// As shares of the model's size: the thinnest capsule, and what its box allows for morphs.
const LEAST_RADIUS: f64 = 0.015;
const MORPH_MARGIN: f32 = 0.05;

pub struct RagdollPlan {
    /// The skinned twin.
    pub model: Model,
    pub scale: DVec3,
    /// Parents first.
    pub parts: Vec<PlannedPart>,
    /// Each joint that moves any skin, with how far that lies from it, in the model's units.
    reaches: Vec<(usize, f32)>,
}

pub struct PlannedPart {
    pub joint: usize,
    /// In the joint's frame.
    pub capsule: FittedCapsule,
    /// The part that it hangs from.
    pub parent: Option<(usize, Freedom)>,
}

impl RagdollPlan {
    pub fn new(model: &Model, scale: DVec3) -> Result<Self> {
        profiling::function_scope!();
        let poses = typical_poses(model)?;
        let (rest, skin) = (
            &poses[0],
            model.skin().ok_or_else(|| Error::argument("ragdoll", "the object is not animated"))?,
        );
        let (positions, [min, max]) = (rest.positions()?, rest.bounds()?);
        let frame = |pose: &Pose, joint: usize| frame_of(&pose.joints()[joint], scale);
        let pivots =
            Vec::from_iter((0..rest.joints().len()).map(|joint| frame(rest, joint).translation));
        let size = ((max - min).as_dvec3() * scale.abs()).max_element();
        if !(0.05..=100.0).contains(&size) {
            return Err(Error::argument(
                "ragdoll",
                format!("it is {size:.3} m long, and must be 0.05 to 100 m"),
            ));
        }
        let segments = segments(
            &skin.animation.skeleton,
            &pivots,
            samples(model, skin, &positions, scale),
            size,
        );

        let (mut parts, mut directions) = (Vec::new(), Vec::<DVec3>::new());
        for (number, Segment { joint, parent, samples, .. }) in segments.iter().enumerate() {
            let children = segments.iter().filter(|other| other.parent == Some(number));
            let ends = Vec::from_iter(
                [*joint].into_iter().chain(children.map(|it| it.joint)).map(|it| pivots[it]),
            );
            let capsule = FittedCapsule::new(samples, &ends, LEAST_RADIUS * size);
            let local = frame(rest, *joint).inverse();
            let tip = if let [_, only] = ends[..] { only } else { capsule.centre() };
            directions.push((local * tip).normalize_or(DVec3::Y));
            let parent = parent.map(|parent| {
                let line = std::iter::successors(Some(number), |it| segments[*it].parent);
                let place_in_limb =
                    line.take_while(|it| segments[*it].is_limb).count().checked_sub(1);
                let meeting =
                    Meeting { directions: [directions[parent], directions[number]], place_in_limb };
                let turn = |pose| {
                    frame(pose, segments[parent].joint).rotation.inverse()
                        * frame(pose, *joint).rotation
                };
                (parent, Freedom::learn(&meeting, &Vec::from_iter(poses.iter().map(turn))))
            });
            let capsule = FittedCapsule { ends: capsule.ends.map(|end| local * end), ..capsule };
            parts.push(PlannedPart { joint: *joint, capsule, parent });
        }
        let reaches = reaches(model, skin, rest, MORPH_MARGIN * (max - min).max_element());
        Ok(Self { model: model.clone(), scale, parts, reaches })
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.model.skin().expect("only a skinned model has a plan").animation.skeleton
    }

    /// Around the skin. A vertex is a mean of where its joints would put it, so it lies among their spheres.
    pub fn bounds(&self, model_from_joint: &[Affine3A]) -> [Vec3; 2] {
        self.reaches.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], (joint, reach)| {
            let centre = Vec3::from(model_from_joint[*joint].translation);
            [min.min(centre - reach), max.max(centre + reach)]
        })
    }
}

/// The one at rest first.
fn typical_poses(model: &Model) -> Result<Vec<Pose>> {
    let mut animator = Animator::new(model)?;
    let mut poses = vec![animator.pose()];
    let lengths =
        Vec::from_iter(animator.clips().take(MOST_CLIPS).map(|(_, seconds)| f64::from(seconds)));
    for (clip, seconds) in lengths.into_iter().enumerate() {
        animator.play(clip)?;
        poses.extend(
            (0..POSES_PER_CLIP)
                .map(|it| animator.pose_at(seconds * it as f64 / POSES_PER_CLIP as f64)),
        );
    }
    Ok(poses)
}

/// For each joint, the skin that it moves more than any other does.
fn samples(
    model: &Model,
    skin: &Skin,
    positions: &[Vec<Vec3>],
    scale: DVec3,
) -> Vec<Vec<SkinSample>> {
    let skeleton = &skin.animation.skeleton;
    let mut all = vec![Vec::new(); skeleton.joints.len()];
    for ((submesh, positions), influences) in
        model.data().submeshes.iter().zip(positions).zip(&skin.influences)
    {
        for corners in submesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|corner| positions[corner as usize].as_dvec3() * scale);
            let (middle, area) = ((a + b + c) / 3.0, (b - a).cross(c - a).length() / 6.0);
            // Each corner's third of the triangle, so that large ones count along their length.
            for (corner, point) in corners.iter().zip([a, b, c]) {
                let joint = skeleton.bones[influences[*corner as usize].bones[0] as usize].joint;
                all[joint as usize].push(SkinSample { position: point.midpoint(middle), area });
            }
        }
    }
    all
}

fn reaches(model: &Model, skin: &Skin, rest: &Pose, margin: f32) -> Vec<(usize, f32)> {
    let mut farthest = vec![None::<f32>; rest.joints().len()];
    for (submesh, influences) in model.data().submeshes.iter().zip(&skin.influences) {
        for (vertex, influences) in submesh.vertices.iter().zip(influences) {
            for (bone, _) in influences.iter() {
                let joint = skin.animation.skeleton.bones[bone].joint as usize;
                let place = rest.palette()[bone].transform_point3(vertex.position);
                let reach = farthest[joint].get_or_insert(0.0);
                *reach = reach.max(place.distance(rest.joints()[joint].translation.into()));
            }
        }
    }
    farthest
        .into_iter()
        .enumerate()
        .filter_map(|(joint, reach)| Some((joint, reach? + margin)))
        .collect()
}
