//! As much of an animator as a world file can say and a cell can store.

use rainshadow_animation::{Animator, Motion};
use rainshadow_asset::model::Model;
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::Result;

use super::Character;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Playing {
    /// Its number, where it is at the time 0 in seconds, and its rate.
    pub clip: Option<(u32, f64, f64)>,
    pub morphs: Vec<(u32, f32)>,
    /// The names of the ankles.
    pub feet: Vec<String>,
}

impl Playing {
    pub fn of(Character { animator, epoch, .. }: &Character) -> Self {
        let name =
            |joint: u32| animator.joints().nth(joint as usize).unwrap_or_default().to_owned();
        // To a microsecond, so that rounding in the animator's clock makes no difference.
        let at_zero = |start: f64, rate: f64| ((start - epoch * rate) * 1e6).round() / 1e6;
        Self {
            clip: animator
                .looped_clip()
                .map(|(clip, start, rate)| (clip, at_zero(start, rate), rate)),
            morphs: animator.held_morphs().into(),
            feet: animator.feet().map(name).collect(),
        }
    }

    pub fn start(&self, model: &Model) -> Result<Character> {
        let mut animator = Animator::new(model)?;
        if let Some((clip, start, rate)) = self.clip {
            animator.play(Motion::clip(clip as usize).start(start).rate(rate))?;
        }
        self.morphs
            .iter()
            .try_for_each(|(morph, weight)| animator.set_morph(*morph as usize, *weight))?;
        animator.set_feet(&Vec::from_iter(self.feet.iter().map(String::as_str)))?;
        Ok(Character::new(animator))
    }

    pub fn write(&self, to: &mut Writer) {
        to.each(self.clip, |to, (clip, start, rate)| {
            to.put(clip);
            to.put([start, rate]);
        });
        to.each(&self.morphs, |to, (morph, weight)| to.put([*morph, weight.to_bits()]));
        to.each(&self.feet, |to, name| to.text(name));
    }

    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        Ok(Self {
            clip: from.option(|from| Ok((from.get()?, from.get()?, from.get()?)))?,
            morphs: from.each(|from| Ok((from.get()?, from.get()?)))?,
            feet: from.each(Reader::text)?,
        })
    }
}
