//! Bounds on a rig's motion, from a box around each bone's vertices that is swept through every clip.
//!
//! A skinned vertex is a weighted mean of where each of its bones would put it, so it stays within any
//! box that holds all of its bones' boxes.

use glam::{Affine3A, BVec3, Vec3};
use rainshadow_asset::rig::{Clip, RiggedMesh, Skeleton, Trs};

use crate::hierarchy::{compose, lineage, palette, rest_in_model, rest_pose};
use crate::keyframes::{sample_joints, weight_tracks};

const SAMPLES_PER_SECOND: f32 = 30.0;
/// For one clip: at least, and at most.
const SAMPLES: [usize; 2] = [8, 1800];
/// All of a rig's clips together are swept at about this many poses of a joint at most.
const MOST_WORK: usize = 50_000_000;
/// As a share of the size, for what lies between samples, for blends, and for feet on a slope.
const MARGIN: f32 = 0.08;

const NOTHING: [Vec3; 2] = [Vec3::INFINITY, Vec3::NEG_INFINITY];

fn include([min, max]: [Vec3; 2], point: Vec3) -> [Vec3; 2] {
    [min.min(point), max.max(point)]
}

pub(super) struct Reach {
    pub bounds: [Vec3; 2],
    pub joint_errors: Vec<f32>,
    pub clip_speeds: Vec<f32>,
}

/// Each bone that moves any vertex, with the corners of its box in the mesh's space.
pub(super) struct BoneBoxes(Vec<(usize, [Vec3; 8])>);

impl BoneBoxes {
    /// They allow for every morph at once, at any weight that a host or a clip may give it.
    pub fn new(skeleton: &Skeleton, clips: &[Clip], meshes: &[RiggedMesh]) -> Self {
        let mut weights =
            Vec::from_iter(skeleton.morphs.iter().map(|morph| morph.weight.abs().max(1.0)));
        for (morph, track) in clips.iter().flat_map(weight_tracks) {
            weights[morph] =
                track.values.iter().map(|value| value.x.abs()).fold(weights[morph], f32::max);
        }
        let mut boxes = vec![NOTHING; skeleton.bones.len()];
        for mesh in meshes {
            let mut play = vec![Vec3::ZERO; mesh.vertices.len()];
            for delta in &mesh.deltas {
                play[delta.vertex as usize] += delta.position.abs() * weights[delta.morph as usize];
            }
            for ((vertex, play), influences) in mesh.vertices.iter().zip(play).zip(&mesh.influences)
            {
                for (bone, _) in influences.iter() {
                    boxes[bone] = include(
                        include(boxes[bone], vertex.position - play),
                        vertex.position + play,
                    );
                }
            }
        }
        let corners = |[min, max]: [Vec3; 2]| {
            std::array::from_fn(|bits| {
                Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), max, min)
            })
        };
        let used = boxes.into_iter().enumerate().filter(|(_, bounds)| *bounds != NOTHING);
        Self(used.map(|(bone, bounds)| (bone, corners(bounds))).collect())
    }

    fn corners(&self, skeleton: &Skeleton, model_from_joint: &[Affine3A]) -> Vec<Vec3> {
        let palette = Vec::from_iter(palette(skeleton, model_from_joint));
        let placed = |(bone, corners): &(usize, [Vec3; 8])| {
            corners.map(|at| palette[*bone].transform_point3(at))
        };
        self.0.iter().flat_map(placed).collect()
    }

    /// For each joint at rest, how far from it lies the farthest vertex that it moves.
    fn levers(&self, skeleton: &Skeleton, rest: &[Affine3A]) -> Vec<f32> {
        let mut levers = vec![0f32; rest.len()];
        for ((bone, _), corners) in self.0.iter().zip(self.corners(skeleton, rest).chunks(8)) {
            for joint in lineage(skeleton, skeleton.bones[*bone].joint).map(|joint| joint as usize)
            {
                let distances =
                    corners.iter().map(|corner| corner.distance(rest[joint].translation.into()));
                levers[joint] = distances.fold(levers[joint], f32::max);
            }
        }
        levers
    }

    pub fn sweep(&self, skeleton: &Skeleton, clips: &[Clip]) -> Reach {
        let rest = rest_in_model(skeleton);
        let levers = self.levers(skeleton, &rest);
        let stray = |joint: usize, local: &Trs| {
            let (at_rest, parent) = (skeleton.joints[joint].rest, skeleton.joints[joint].parent);
            let shift = local.translation - at_rest.translation;
            let shift =
                parent.map_or(shift, |parent| rest[parent as usize].transform_vector3(shift));
            let growth = (local.scale - at_rest.scale).abs().max_element()
                / at_rest.scale.abs().max_element();
            let error = shift.length()
                + levers[joint] * (local.rotation.angle_between(at_rest.rotation) + growth);
            // A part that is scaled to nothing at rest has no lever to judge by.
            if error.is_finite() { error } else { f32::MAX }
        };

        let mut bounds = self.corners(skeleton, &rest).into_iter().fold(NOTHING, include);
        let (mut joint_errors, mut joints) = (vec![0f32; rest.len()], Vec::new());
        let affordable = MOST_WORK / (clips.len() * (rest.len() + self.0.len())).max(1);
        let sweep_clip = |clip: &Clip| {
            let steps = ((clip.seconds * SAMPLES_PER_SECOND) as usize)
                .clamp(SAMPLES[0], SAMPLES[1])
                .min(affordable.max(1));
            let (step, mut before, mut stride) = (clip.seconds / steps as f32, Vec::new(), 0f32);
            for time in (0..=steps).map(|count| count as f32 * step) {
                let mut locals = Vec::from_iter(rest_pose(skeleton));
                sample_joints(clip, time, &mut locals, |_| true);
                for (joint, local) in locals.iter().enumerate() {
                    joint_errors[joint] = joint_errors[joint].max(stray(joint, local));
                }
                compose(skeleton, &locals, &mut joints);
                let corners = self.corners(skeleton, &joints);
                bounds = corners.iter().copied().fold(bounds, include);
                stride = corners
                    .iter()
                    .zip(&before)
                    .map(|(now, then): (_, &Vec3)| then.distance(*now))
                    .fold(stride, f32::max);
                before = corners;
            }
            if step > 0.0 { (stride / step).clamp(f32::MIN_POSITIVE, f32::MAX) } else { 1.0 }
        };
        let clip_speeds = clips.iter().map(sweep_clip).collect();
        let margin = MARGIN * (bounds[1] - bounds[0]).max_element();
        Reach { bounds: [bounds[0] - margin, bounds[1] + margin], joint_errors, clip_speeds }
    }
}
