//! What to play: one clip, or a gait, which is a one-dimensional blend space over ground speed.

use std::ops::RangeInclusive;

use rainshadow_asset::model::AnimationSet;
use rainshadow_core::error::{Error, Result, check_range};

use crate::names::{self, NameOrIndex};

/// Factors on a clip's own speed.
pub const RATES: RangeInclusive<f64> = -1000.0..=1000.0;
/// In seconds.
pub const STARTS: RangeInclusive<f64> = -1e9..=1e9;
/// Over the ground, in any unit, so long as a gait and its animator agree.
pub(super) const SPEEDS: RangeInclusive<f64> = 0.0..=1e6;

/// A clip or a gait, and how to play it. A name or an index turns into one that loops from its start.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Motion {
    /// Each with its ground speed, if it is a gait.
    clips: Vec<(NameOrIndex, Option<f32>)>,
    pub(super) start: f64,
    pub(super) rate: f64,
    pub(super) repeats: bool,
}

impl Motion {
    /// One clip, which loops.
    pub fn clip(clip: impl Into<NameOrIndex>) -> Self {
        Self { clips: vec![(clip.into(), None)], start: 0.0, rate: 1.0, repeats: true }
    }

    /// Clips that are blended by the [animator's speed](crate::Animator::set_speed), each with the speed
    /// at which its feet do not slide. They play in step, so each should begin on the same foot.
    pub fn gait<T: Into<NameOrIndex>>(clips: impl IntoIterator<Item = (T, f32)>) -> Self {
        let clips = clips.into_iter().map(|(clip, speed)| (clip.into(), Some(speed))).collect();
        Self { clips, ..Self::clip(0) }
    }

    /// Begins this many seconds in.
    pub fn start(self, seconds: f64) -> Self {
        Self { start: seconds, ..self }
    }

    /// Plays at a multiple of its own speed, or backwards if that is negative.
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Holds its last pose, in place of looping.
    pub fn once(self) -> Self {
        Self { repeats: false, ..self }
    }

    pub(super) fn resolve(&self, set: &AnimationSet) -> Result<ClipChoice> {
        check_range("motion start", self.start, STARTS)?;
        check_range("motion rate", self.rate, RATES)?;
        if let [(clip, None)] = &self.clips[..] {
            return names::clip(set, clip).map(ClipChoice::One);
        }
        let mut clips = Vec::new();
        for (clip, speed) in &self.clips {
            check_range("gait speed", speed.unwrap_or(0.0).into(), SPEEDS)?;
            clips.push((names::clip(set, clip)?, speed.unwrap_or(0.0)));
        }
        clips.sort_by(|a, b| a.1.total_cmp(&b.1));
        if clips.is_empty() || clips.windows(2).any(|pair| pair[0].1 == pair[1].1) {
            return Err(Error::argument(
                "gait",
                "it needs a clip or more, each at a speed of its own",
            ));
        }
        Ok(ClipChoice::BySpeed(clips.into()))
    }
}

impl<T: Into<NameOrIndex>> From<T> for Motion {
    fn from(clip: T) -> Self {
        Self::clip(clip)
    }
}

#[derive(Clone)]
pub(super) enum ClipChoice {
    One(u32),
    /// The slowest first.
    BySpeed(Box<[(u32, f32)]>),
}

/// The two clips that play at some speed.
#[derive(Clone, Copy, Default)]
pub(super) struct ClipPair {
    pub clips: [u32; 2],
    /// The second's.
    pub share: f32,
    /// The first is for standing still, so it keeps its own time.
    pub is_first_idle: bool,
    pub loops_per_second: f64,
}

impl ClipChoice {
    pub fn at_speed(&self, set: &AnimationSet, speed: f32) -> ClipPair {
        let seconds = |clip: u32| f64::from(set.clips[clip as usize].seconds);
        let per = |amount: f64, over: f64| if over > 0.0 { amount / over } else { 0.0 };
        let all = match self {
            Self::One(clip) => {
                let loops_per_second = per(1.0, seconds(*clip));
                return ClipPair { clips: [*clip; 2], loops_per_second, ..ClipPair::default() };
            }
            Self::BySpeed(all) => all,
        };
        let next = all.partition_point(|(_, own)| *own <= speed);
        let (slow, fast) = (all[next.saturating_sub(1)], all[next.min(all.len() - 1)]);
        let share = per((speed - slow.1).into(), (fast.1 - slow.1).into());
        // Blending two walks blends the lengths of their strides, and the feet must cover `speed`.
        let stride = |(clip, speed): (u32, f32)| f64::from(speed) * seconds(clip);
        let stride = stride(slow) + (stride(fast) - stride(slow)) * share;
        ClipPair {
            clips: [slow.0, fast.0],
            share: share as f32,
            is_first_idle: slow.1 == 0.0,
            loops_per_second: per(speed.into(), stride),
        }
    }
}
