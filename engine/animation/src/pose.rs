//! A skeleton at one moment, and linear blend skinning on the CPU, which the GPU's is tested against.

use glam::{Affine3A, Vec3};
use rainshadow_asset::model::{AnimationSet, Model, Skin};
use rainshadow_asset::rig::{Influences, Trs};
use rainshadow_core::error::{Error, Result};

use crate::blend::BlendLayer;
use crate::feet::{self, Footing, Leg};
use crate::hierarchy::{compose, palette, rest_pose};
use crate::keyframes::sample_joints;
use crate::names;
use crate::root_motion::RootJoint;

/// Where every joint of a model stands, and the weight of every morph.
#[derive(Clone)]
pub struct Pose {
    model: Model,
    /// Within their parents: blended so far, and of the clip that is being laid over those.
    locals: Vec<Trs>,
    sampled: Vec<Trs>,
    model_from_joint: Vec<Affine3A>,
    palette: Vec<Affine3A>,
    pub(crate) morph_weights: Vec<f32>,
    held_share: f32,
}

pub(crate) fn skin_of(model: &Model) -> &Skin {
    model.skin().expect("only a skinned twin is animated")
}

pub(crate) fn animation_of(model: &Model) -> &AnimationSet {
    &skin_of(model).animation
}

impl Pose {
    pub(crate) fn empty(model: Model) -> Self {
        let (locals, sampled, model_from_joint, palette, morph_weights) = Default::default();
        Self { model, locals, sampled, model_from_joint, palette, morph_weights, held_share: 0.0 }
    }

    /// A joint that moves no vertex by half of `tolerance` is left at rest, as fingers are from afar.
    pub(crate) fn blend<'a>(
        &mut self,
        model: &Model,
        layers: impl Iterator<Item = BlendLayer<'a>>,
        root: Option<&RootJoint>,
        tolerance: f32,
    ) {
        (self.model, self.held_share) = (model.clone(), 0.0);
        let set @ AnimationSet { skeleton, .. } = animation_of(model);
        let matters = |joint: usize| set.joint_errors[joint] >= tolerance / 2.0;
        self.locals.clear();
        self.locals.extend(rest_pose(skeleton));
        for layer in layers.filter(|layer| layer.opacity > 0.0) {
            let clip = &set.clips[layer.clip as usize];
            self.sampled.clear();
            self.sampled.extend(rest_pose(skeleton));
            sample_joints(clip, layer.time, &mut self.sampled, matters);
            if let Some(root) = root.filter(|root| matters(root.joint as usize)) {
                root.hold(set, clip, layer.time, &mut self.sampled);
            }
            layer.lay_over(&self.sampled, &mut self.locals);
        }
        compose(skeleton, &self.locals, &mut self.model_from_joint);
        self.fill_palette();
    }

    /// `lay_over` changes the joints within their parents, and says how much.
    pub(crate) fn hold(&mut self, lay_over: impl FnOnce(&mut [Trs]) -> f32) {
        self.held_share = lay_over(&mut self.locals);
        compose(&animation_of(&self.model).skeleton, &self.locals, &mut self.model_from_joint);
        self.fill_palette();
    }

    pub(crate) fn plant(&mut self, legs: &[Leg], ground: impl Fn(Vec3) -> Footing) {
        feet::plant(&animation_of(&self.model).skeleton, legs, &mut self.model_from_joint, ground);
        self.fill_palette();
    }

    fn fill_palette(&mut self) {
        self.palette.clear();
        self.palette.extend(palette(&animation_of(&self.model).skeleton, &self.model_from_joint));
    }

    /// From a joint's axes to the model's. It is where a prop would be held.
    pub fn joint(&self, name: &str) -> Result<Affine3A> {
        Ok(self.model_from_joint[names::joint(animation_of(&self.model), name)? as usize])
    }

    /// Each morph's weight, in the model's order.
    pub fn morph_weights(&self) -> &[f32] {
        &self.morph_weights
    }

    /// The triangles of the whole mesh, morphed and then skinned. It fails only if the morph targets
    /// lie in a pack that cannot be read.
    pub fn triangles(&self) -> Result<Vec<[Vec3; 3]>> {
        let submeshes = self.model.data().submeshes.iter().zip(self.positions()?);
        let triangles = submeshes.flat_map(|(submesh, positions)| {
            let corners = submesh.indices.as_chunks::<3>().0.iter();
            corners.map(move |corners| corners.map(|corner| positions[corner as usize]))
        });
        Ok(triangles.collect())
    }

    /// The least and the greatest corner of the box around those.
    pub fn bounds(&self) -> Result<[Vec3; 2]> {
        let all = self.positions()?.into_iter().flatten();
        Ok(all.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], at| {
            [min.min(at), max.max(at)]
        }))
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Pose {
    /// For each bone, what takes a vertex from where it is bound to where it is now.
    pub fn palette(&self) -> &[Affine3A] {
        &self.palette
    }

    /// For each joint, from its axes to the model's.
    pub fn joints(&self) -> &[Affine3A] {
        &self.model_from_joint
    }

    /// How much of it is a [held pose](crate::Animator::hold_pose), from 0 to 1.
    pub fn held_share(&self) -> f32 {
        self.held_share
    }

    /// For each vertex of each submesh.
    pub fn positions(&self) -> Result<Vec<Vec<Vec3>>> {
        let (skin, submeshes) = (skin_of(&self.model), &self.model.data().submeshes);
        let bound =
            submeshes.iter().map(|submesh| submesh.vertices.iter().map(|at| at.position).collect());
        let mut all: Vec<Vec<Vec3>> = bound.collect();
        if self.morph_weights.iter().any(|weight| *weight != 0.0) {
            let level = skin
                .morphs
                .read(&skin.levels[0])
                .map_err(|cause| Error::argument("morphs", cause))?;
            for (positions, deltas) in all.iter_mut().zip(level) {
                for delta in deltas {
                    positions[delta.vertex as usize] +=
                        delta.position * self.morph_weights[delta.morph as usize];
                }
            }
        }
        for (positions, influences) in all.iter_mut().zip(&skin.influences) {
            for (position, influences) in positions.iter_mut().zip(influences) {
                *position = self.skin(*position, influences);
            }
        }
        Ok(all)
    }

    fn skin(&self, bound: Vec3, influences: &Influences) -> Vec3 {
        influences
            .iter()
            .map(|(bone, weight)| self.palette[bone].transform_point3(bound) * weight)
            .sum()
    }
}

impl std::fmt::Debug for Pose {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Pose").field("joints", &self.locals.len()).finish_non_exhaustive()
    }
}
