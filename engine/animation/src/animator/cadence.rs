//! The usual case of a crowd, summed up in a cache line or two: one clip or gait that loops with nothing over
//! it. Its rounded pose is then a few small integers, which many characters share.

use rainshadow_asset::model::AnimationSet;

use super::Animator;
use crate::blend::{BlendLayer, mix, power_of_two_below, weights_key};
use crate::keyframes::weight_tracks;
use crate::pose::skin_of;

/// A loop, or the blend between two clips, has at most this many steps.
const MOST_STEPS: f32 = 65_536.0;

/// A clip's phase, in loops, as a line in time.
#[derive(Clone, Copy, Default)]
pub(super) struct PhaseLine {
    pub at_zero: f64,
    pub rate: f64,
    /// How far its fastest vertex goes in a loop, for the share of the pose that is the clip's.
    pub travel: f32,
    pub clip: u32,
}

/// By default it never holds.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct Cadence {
    /// It holds from this time on.
    from: Option<f64>,
    /// A hash of the model, its root joint and the clips.
    key: u64,
    lines: [PhaseLine; 2],
    /// The second clip's.
    share: f32,
    pub size: f32,
    /// A hash of the morph weights, unless all are zero or a clip changes them.
    pub weights: Option<std::num::NonZeroU64>,
    pub has_steady_weights: bool,
}

/// Both clips' phases and the second's share, each as a step among so many.
pub(super) type Rounding = [(u32, f32); 3];

impl Cadence {
    pub(super) fn of(animator: &Animator) -> Self {
        let (set, [min, max]) = (animator.set(), animator.model.data().bounds);
        let has_tracks = |clip: u32| weight_tracks(&set.clips[clip as usize]).next().is_some();
        let has_steady_weights =
            !animator.stack.iter().any(|at| has_tracks(at.clip(0)) || has_tracks(at.clip(1)));
        let mut weights = Vec::new();
        animator.morph_weights_into(&mut weights, animator.now);
        let (owner, unit) = skin_of(&animator.model).morphs.id;
        let root =
            animator.root.as_ref().map_or(0, |root| 2 * root.joint + 2 + u32::from(root.turns));
        let unsteady = Self {
            key: mix(mix(3, owner), u64::from(unit) << 32 | u64::from(root)),
            size: (max - min).max_element(),
            weights: weights_key(&weights).and_then(|key| (key | 1).try_into().ok()),
            has_steady_weights,
            ..Self::default()
        };
        let Some(top) = animator.stack.last().filter(|top| top.layer.is_none() && top.repeats)
        else {
            return unsteady;
        };
        let ([start, end], (lines, share)) = (top.fade.times, top.phase_lines(set));
        // A pose that is held at its clip's end must not be rounded up to its start.
        if lines[0].rate == 0.0 || animator.is_held() {
            return unsteady;
        }
        let key = mix(unsteady.key, u64::from(lines[0].clip) << 32 | u64::from(lines[1].clip));
        let released = animator.held.as_ref().map_or(f64::MIN, |held| held.opacity.times[1]);
        Self {
            from: Some(released.max(if start < end { end } else { f64::MIN })),
            key,
            lines,
            share,
            ..unsteady
        }
    }

    #[inline]
    pub(super) fn holds(&self, time: f64, tolerance: f32) -> bool {
        self.from.is_some_and(|from| time >= from) && tolerance > 0.0
    }

    /// Its animator's [`Animator::pose_key`], if it holds.
    #[inline]
    pub fn pose_key(&self, time: f64, tolerance: f32) -> Option<u64> {
        let tolerance = power_of_two_below(tolerance);
        self.holds(time, tolerance).then(|| {
            // Each count of steps is a power of two above its step, so their sum says both.
            let [a, b, c] =
                self.round(time, tolerance).map(|(step, steps)| u64::from(step + 2 * steps as u32));
            mix(self.key(tolerance), a << 40 | b << 20 | c)
        })
    }

    /// What all poses of this animator have in common.
    #[inline]
    pub(super) fn key(&self, tolerance: f32) -> u64 {
        self.key ^ u64::from(tolerance.to_bits())
    }

    /// No step moves a vertex by more than twice `tolerance`, which must be over zero.
    #[inline]
    pub(super) fn round(&self, time: f64, tolerance: f32) -> Rounding {
        let per_unit = tolerance.recip();
        let steps = |travel: f32| power_of_two_below((travel * per_unit).clamp(1.0, MOST_STEPS));
        let [first, second] = self.lines.map(|PhaseLine { at_zero, rate, travel, .. }| {
            let steps = steps(travel);
            // Far from zero the cast rounds down, and the mask then takes away whole loops.
            let step =
                ((at_zero + rate * time) * f64::from(steps) + (0.5 + (1u64 << 48) as f64)) as i64;
            (step as u32 & (steps as u32 - 1), steps)
        });
        // Two poses of one model differ by about a third of its box at most.
        let shares = steps(self.size / 3.0);
        [first, second, ((self.share * shares + 0.5) as u32, shares)]
    }

    pub(super) fn layers<'a>(&self, set: &AnimationSet, rounding: Rounding) -> [BlendLayer<'a>; 2] {
        let [first, second, share] = rounding.map(|(step, steps)| step as f32 / steps);
        [(0, first, 1.0), (1, second, share)].map(|(side, phase, opacity): (usize, _, _)| {
            let clip = self.lines[side].clip;
            BlendLayer { clip, time: phase * set.clips[clip as usize].seconds, opacity, mask: None }
        })
    }
}
