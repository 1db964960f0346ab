//! A motion as it plays. Its phase and its opacity are closed forms of the time, so a character costs
//! nothing between the moments at which it is told something or is seen.

use rainshadow_asset::model::AnimationSet;
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::Result;

use super::bytes::{moment, share};
use super::cadence::PhaseLine;
use super::motion::{ClipChoice, ClipPair, Motion};
use crate::blend::{BlendLayer, JointShares};

/// A whole loop would be its start again.
const NEARLY_WHOLE: f64 = 0.999;

/// An opacity that eases from one value to another.
#[derive(Clone, Copy)]
pub(super) struct Fade {
    pub from: f32,
    pub to: f32,
    /// When it begins and ends.
    pub times: [f64; 2],
}

impl Fade {
    #[inline]
    pub fn at(&self, time: f64) -> f32 {
        let [start, end] = self.times;
        if time >= end || start == end {
            return self.to;
        }
        let t = ((time - start) / (end - start)).max(0.0) as f32;
        self.from + (self.to - self.from) * t * t * (3.0 - 2.0 * t)
    }
}

#[derive(Clone)]
pub(super) struct Playback {
    choice: ClipChoice,
    pair: ClipPair,
    /// At the time `since` it was `phase` loops in.
    since: f64,
    phase: f64,
    /// The time at which a gait's idle clip was at its start.
    idle_start: f64,
    rate: f64,
    pub repeats: bool,
    pub fade: Fade,
    /// For a layer, with its name. The rest move the whole body.
    pub layer: Option<Box<(String, JointShares)>>,
}

impl Playback {
    pub fn new(set: &AnimationSet, motion: &Motion, speed: f32, fade: Fade) -> Result<Self> {
        let (choice, since) = (motion.resolve(set)?, fade.times[0]);
        let pair = choice.at_speed(set, speed);
        let seconds = f64::from(set.clips[pair.clips[1] as usize].seconds);
        let phase = if seconds > 0.0 { motion.start / seconds } else { 0.0 };
        let Motion { rate, repeats, start, .. } = *motion;
        Ok(Self {
            choice,
            pair,
            since,
            phase,
            idle_start: since - start,
            rate,
            repeats,
            fade,
            layer: None,
        })
    }

    pub fn write(&self, to: &mut Writer) {
        let (clips, is_gait) = match &self.choice {
            ClipChoice::One(clip) => (&[(*clip, 0.0)][..], false),
            ClipChoice::BySpeed(all) => (&all[..], true),
        };
        to.put([is_gait, self.repeats].map(u8::from));
        to.each(clips, |to, (clip, speed)| to.put([*clip, speed.to_bits()]));
        to.put([self.rate, self.since, self.phase, self.idle_start]);
        to.put([self.fade.from, self.fade.to]);
        to.put(self.fade.times);
        to.each(self.layer.as_deref(), |to, (name, mask)| {
            to.text(name);
            to.each(mask.shares.iter(), |to, share| to.put((share * 255.0).round() as u8));
        });
    }

    pub fn read(from: &mut Reader<'_>, set: &AnimationSet, speed: f32) -> Parsed<Self> {
        let [is_gait, repeats] = from.get::<[u8; 2]>()?.map(|flag| flag != 0);
        let clips = from.each(|from| Ok((from.get::<u32>()? as usize, from.get::<f32>()?)))?;
        let motion = match clips[..] {
            [(clip, _)] if !is_gait => Motion::clip(clip),
            _ => Motion::gait(clips),
        };
        let motion = motion.rate(from.get()?);
        let (since, phase, idle_start) = (moment(from)?, moment(from)?, moment(from)?);
        let fade =
            Fade { from: share(from)?, to: share(from)?, times: [moment(from)?, moment(from)?] };
        let layer = from.option(|from| {
            let (name, shares) = (from.text()?, from.bytes()?);
            let fits = shares.len() == set.skeleton.joints.len();
            let mask =
                JointShares::of(shares.iter().map(|share| f32::from(*share) / 255.0).collect());
            fits.then(|| Box::new((name, mask))).ok_or("a mask is for another skeleton".into())
        })?;
        let own = Self::new(set, &motion, speed, fade).map_err(|error| error.to_string())?;
        Ok(Self { since, phase, idle_start, repeats, layer, ..own })
    }

    pub fn motion(&self) -> Motion {
        let motion = match &self.choice {
            ClipChoice::One(clip) => Motion::clip(*clip as usize),
            ClipChoice::BySpeed(all) => {
                Motion::gait(all.iter().map(|(clip, speed)| (*clip as usize, *speed)))
            }
        };
        (if self.repeats { motion } else { motion.once() }).rate(self.rate)
    }

    pub fn is_gait(&self) -> bool {
        matches!(self.choice, ClipChoice::BySpeed(_))
    }

    pub fn set_speed(&mut self, set: &AnimationSet, speed: f32, now: f64) {
        (self.phase, self.since) = (self.phase_at(now), now);
        self.pair = self.choice.at_speed(set, speed);
    }

    #[inline]
    fn phase_at(&self, time: f64) -> f64 {
        let phase = self.phase + (time - self.since) * self.rate * self.pair.loops_per_second;
        if self.repeats { phase } else { phase.clamp(0.0, 1.0) }
    }

    pub fn has_ended(&self, time: f64) -> bool {
        let end = if self.rate < 0.0 { 0.0 } else { 1.0 };
        !self.repeats && (self.phase_at(time) == end || self.pair.loops_per_second == 0.0)
    }

    /// How many loops in the first or the second of its clips is.
    #[inline]
    pub fn loops_at(&self, set: &AnimationSet, side: usize, time: f64) -> f64 {
        if side == 0 && self.pair.is_first_idle {
            let seconds = f64::from(set.clips[self.pair.clips[0] as usize].seconds);
            return if seconds > 0.0 { (time - self.idle_start) / seconds } else { 0.0 };
        }
        self.phase_at(time)
    }

    /// Its one or two clips, each with its side, as layers that together have its opacity.
    #[inline]
    pub fn layers<'a>(
        &'a self,
        set: &'a AnimationSet,
        time: f64,
    ) -> impl Iterator<Item = (usize, BlendLayer<'a>)> {
        let (opacity, share) = (self.fade.at(time), self.pair.share);
        (0..1 + usize::from(share > 0.0)).map(move |side| {
            let (clip, loops) = (self.pair.clips[side], self.loops_at(set, side, time));
            let within = if self.repeats { loops - loops.floor() } else { loops };
            let above = opacity * share;
            let opacity =
                if side == 1 { above } else { (opacity - above) / (1.0 - above).max(1e-6) };
            let time = within as f32 * set.clips[clip as usize].seconds;
            (
                side,
                BlendLayer { clip, time, opacity, mask: self.layer.as_ref().map(|layer| &layer.1) },
            )
        })
    }

    /// Its two clips' phases, if it loops, and the second's share.
    pub fn phase_lines(&self, set: &AnimationSet) -> ([PhaseLine; 2], f32) {
        let ClipPair { clips, share, is_first_idle, .. } = self.pair;
        let travels =
            clips.map(|clip| set.clip_speeds[clip as usize] * set.clips[clip as usize].seconds);
        let travels = match share > 0.0 && !is_first_idle {
            // Clips that play in step are rounded alike, or there would be more poses between them.
            true => [travels[0].max(travels[1]); 2],
            false => [travels[0], travels[1] * f32::from(share > 0.0)],
        };
        let line = |side: usize| {
            let [at_zero, later] = [0.0, 1.0].map(|time| self.loops_at(set, side, time));
            PhaseLine { at_zero, rate: later - at_zero, travel: travels[side], clip: clips[side] }
        };
        ([line(0), line(1)], share)
    }

    /// The side of the clip that shows most.
    pub fn leading_side(&self) -> usize {
        usize::from(self.pair.share > 0.5)
    }

    pub fn clip(&self, side: usize) -> u32 {
        self.pair.clips[side]
    }

    /// The one clip that it loops, with where that is at the time 0 and its rate. A clip that plays once
    /// counts as holding the pose that it ends in.
    pub fn as_loop(&self, set: &AnimationSet) -> (u32, f64, f64) {
        let clip = self.clip(self.leading_side());
        let seconds = f64::from(set.clips[clip as usize].seconds);
        if !self.repeats {
            return (clip, if self.rate < 0.0 { 0.0 } else { seconds * NEARLY_WHOLE }, 0.0);
        }
        let [start, next] =
            [0.0, 1.0].map(|time| self.loops_at(set, self.leading_side(), time) * seconds);
        (clip, start, if let ClipChoice::One(_) = self.choice { self.rate } else { next - start })
    }
}
