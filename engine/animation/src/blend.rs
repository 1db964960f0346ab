//! Pose blending. Whatever plays is a stack of clips, each laid over those below it with an opacity,
//! as the layers of a picture are. Cross-fades, gaits and masks differ only in their opacities.

use std::sync::Arc;

use rainshadow_asset::model::AnimationSet;
use rainshadow_asset::rig::Trs;
use rainshadow_core::error::Result;

use crate::names;

/// The joints that a layer moves: some with all their descendants, less some others with theirs.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct JointMask(Vec<(String, f32)>);

impl JointMask {
    /// A joint and its descendants.
    pub fn below(joint: &str) -> Self {
        Self::default().with(joint, 1.0)
    }

    /// Gives a joint and its descendants a share of the layer, from 0 to 1. A joint has the share of
    /// its nearest ancestor that is named, so a share of 0 cuts a branch out.
    pub fn with(mut self, joint: &str, share: f32) -> Self {
        self.0.push((joint.into(), share));
        self
    }

    pub(crate) fn resolve(&self, set: &AnimationSet) -> Result<JointShares> {
        let mut named = vec![None; set.skeleton.joints.len()];
        for (name, share) in &self.0 {
            rainshadow_core::error::check_range("mask share", (*share).into(), 0.0..=1.0)?;
            named[names::joint(set, name)? as usize] = Some(*share);
        }
        let mut shares = Vec::<f32>::new();
        for (joint, own) in set.skeleton.joints.iter().zip(named) {
            shares.push(own.or(joint.parent.map(|parent| shares[parent as usize])).unwrap_or(0.0));
        }
        Ok(JointShares::of(shares))
    }
}

/// A mask on one skeleton.
#[derive(Clone)]
pub(crate) struct JointShares {
    pub shares: Arc<[f32]>,
    /// A hash of them.
    key: u64,
}

impl JointShares {
    pub fn of(shares: Vec<f32>) -> Self {
        let key = shares.iter().fold(1, |key, share| mix(key, share.to_bits().into()));
        Self { shares: shares.into(), key }
    }
}

/// One clip at one moment.
#[derive(Clone, Copy)]
pub(crate) struct BlendLayer<'a> {
    pub clip: u32,
    /// In seconds.
    pub time: f32,
    pub opacity: f32,
    pub mask: Option<&'a JointShares>,
}

/// The greatest power of two that is no more than a positive number.
#[inline]
pub(crate) fn power_of_two_below(value: f32) -> f32 {
    f32::from_bits(value.to_bits() & f32::INFINITY.to_bits())
}

/// The finaliser of SplitMix64, over a running hash.
#[inline]
pub(crate) fn mix(key: u64, more: u64) -> u64 {
    let bits = (key.rotate_left(23) ^ more).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 29).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 32
}

/// A hash of some morph weights, unless all are zero.
#[inline]
pub(crate) fn weights_key(weights: &[f32]) -> Option<u64> {
    let key = || weights.iter().fold(2, |key, weight| mix(key, weight.to_bits().into()));
    weights.iter().any(|weight| *weight != 0.0).then(key)
}

impl BlendLayer<'_> {
    /// With its time and opacity rounded so that no vertex strays by more than about `tolerance`, in
    /// a model of that `size`. Far characters thus change pose more rarely, and many share each pose.
    #[inline]
    pub fn rounded(self, set: &AnimationSet, tolerance: f32, size: f32) -> Self {
        /// In seconds, and of the opacity.
        const STEPS: [f32; 2] = [1.0 / 65_536.0, 0.25];
        if tolerance == 0.0 {
            return self;
        }
        let round = |value: f32, step: f32| {
            let step = power_of_two_below(step.clamp(STEPS[0], STEPS[1]));
            (value / step + 0.5) as u32 as f32 * step
        };
        let time = round(self.time, 2.0 * tolerance / set.clip_speeds[self.clip as usize]);
        let opacity = if self.opacity < 1.0 { round(self.opacity, tolerance / size) } else { 1.0 };
        Self { time, opacity, ..self }
    }

    #[inline]
    pub fn add_to(self, key: u64) -> u64 {
        let moment = u64::from(self.time.to_bits()) << 32 | u64::from(self.opacity.to_bits());
        mix(mix(key, moment), u64::from(self.clip) ^ self.mask.map_or(0, |mask| mask.key))
    }

    /// Lays its `sampled` joints over `locals`.
    pub fn lay_over(self, sampled: &[Trs], locals: &mut [Trs]) {
        for (joint, (local, over)) in locals.iter_mut().zip(sampled).enumerate() {
            let share = self.opacity * self.mask.map_or(1.0, |mask| mask.shares[joint]);
            lay_joint_over(local, over, share);
        }
    }
}

#[inline]
pub(crate) fn lay_joint_over(local: &mut Trs, over: &Trs, share: f32) {
    if share >= 1.0 {
        *local = *over;
    } else if share > 0.0 {
        local.translation = local.translation.lerp(over.translation, share);
        local.rotation = local.rotation.lerp(over.rotation, share);
        local.scale = local.scale.lerp(over.scale, share);
    }
}
