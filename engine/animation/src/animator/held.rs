//! A pose that is set from outside in each tick, as a ragdoll's is, and lies over all that plays.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3};
use rainshadow_asset::rig::Trs;
use rainshadow_core::error::{Error, Result};

use super::Animator;
use super::playback::Fade;
use crate::blend::{lay_joint_over, mix};

#[derive(Clone)]
pub(super) struct HeldPose {
    /// Each joint within its parent, at the tick before and at the latest.
    keyframes: [Arc<[Trs]>; 2],
    times: [f64; 2],
    /// Around both, in the model.
    bounds: [[Vec3; 2]; 2],
    /// A hash of the keyframes.
    keys: [u64; 2],
    pub opacity: Fade,
}

impl HeldPose {
    fn share_at(&self, time: f64) -> f32 {
        let [start, end] = self.times;
        if time < end { ((time - start) / (end - start)).max(0.0) as f32 } else { 1.0 }
    }

    pub fn is_released(&self) -> bool {
        self.opacity.to == 0.0
    }

    /// Returns its opacity.
    pub fn lay_over(&self, time: f64, locals: &mut [Trs]) -> f32 {
        let (share, opacity) = (self.share_at(time), self.opacity.at(time));
        let [before, after] = &self.keyframes;
        for ((local, mut own), after) in locals.iter_mut().zip(before.iter().copied()).zip(&**after)
        {
            lay_joint_over(&mut own, after, share);
            lay_joint_over(local, &own, opacity);
        }
        opacity
    }

    pub fn add_to(&self, key: u64, time: f64) -> u64 {
        let moment = [self.share_at(time), self.opacity.at(time)].map(|it| it.to_bits().into());
        self.keys.into_iter().chain(moment).fold(key, mix)
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Animator {
    /// Holds each joint at its place in `locals`, which it has reached over the last `step`. The skin
    /// then lies within `bounds`. Clips play on unseen, and report nothing.
    pub fn hold_pose(
        &mut self,
        locals: Arc<[Trs]>,
        bounds: [Vec3; 2],
        step: Duration,
    ) -> Result<()> {
        let is_sound = |local: &Trs| local.matrix().is_finite();
        if locals.len() != self.joints().len() || !locals.iter().all(is_sound) {
            return Err(Error::argument("pose", "it needs a finite place for each joint"));
        }
        let numbers = locals.iter().flat_map(|local| local.matrix().to_cols_array());
        let key = numbers.fold(4, |key, number| mix(key, number.to_bits().into()));
        let (before, earlier_bounds, earlier_key) =
            match self.held.take().filter(|held| !held.is_released()) {
                Some(held) => (held.keyframes[1].clone(), held.bounds[1], held.keys[1]),
                None => (locals.clone(), bounds, key),
            };
        self.held = Some(Box::new(HeldPose {
            keyframes: [before, locals],
            times: [self.now - step.as_secs_f64().max(1e-9), self.now],
            bounds: [earlier_bounds, bounds],
            keys: [earlier_key, key],
            opacity: self.fade(1.0, 1.0, Duration::ZERO),
        }));
        self.changed()
    }

    /// Goes back to its clips over `fade`.
    pub fn release_pose(&mut self, fade: Duration) -> Result<()> {
        let opacity = self.fade(1.0, 0.0, fade);
        self.held
            .iter_mut()
            .filter(|held| !held.is_released())
            .for_each(|held| held.opacity = opacity);
        self.drop_hidden();
        self.changed()
    }

    pub fn is_held(&self) -> bool {
        self.held.as_ref().is_some_and(|held| !held.is_released())
    }

    /// Around the pose that is held, if there is one.
    pub fn held_bounds(&self) -> Option<[DVec3; 2]> {
        let [[min, max], [low, high]] = self.held.as_ref()?.bounds;
        Some([min.min(low).as_dvec3(), max.max(high).as_dvec3()])
    }
}
