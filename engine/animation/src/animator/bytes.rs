//! What an animator plays as bytes, for a server's clients and its saves. It leaves out a held pose and
//! the host's marks.

use rainshadow_asset::model::Model;
use rainshadow_core::codec::{Parsed, Reader, Writer};

use super::playback::Playback;
use super::{Animator, MOST_FADES, MOST_LAYERS, Motion};

/// Stopped layers stay while they fade.
const MOST_PLAYBACKS: usize = MOST_FADES + 4 * MOST_LAYERS;

/// A time or a phase.
pub(super) fn moment(from: &mut Reader<'_>) -> Parsed<f64> {
    Some(from.get::<f64>()?).filter(|it| it.abs() < 1e15).ok_or("a time is out of range".into())
}

pub(super) fn share(from: &mut Reader<'_>) -> Parsed<f32> {
    let share = Some(from.get::<f32>()?).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("a share is out of range".into())
}

#[doc(hidden)]
impl Animator {
    /// Saves hold this, so it can never change.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut to = Writer::default();
        to.put(self.now);
        to.put(self.speed);
        to.each(self.stack.iter().take(MOST_PLAYBACKS), |to, playback| playback.write(to));
        to.each(&self.morphs, |to, (morph, weight)| to.put([*morph, weight.to_bits()]));
        to.list(&Vec::from_iter(self.feet()));
        to.each(self.root.as_ref(), |to, root| to.put([root.joint, root.turns.into()]));
        to.put(u8::from(self.marks.is_some()));
        to.0
    }

    pub fn from_bytes(model: &Model, bytes: &[u8]) -> Parsed<Self> {
        let cause = |error: rainshadow_core::error::Error| error.to_string();
        let (mut own, from) = (Self::new(model).map_err(cause)?, &mut Reader(bytes));
        let joints = Vec::from_iter(own.joints().map(str::to_owned));
        own.now = moment(from)?;
        own.set_speed(from.get()?).map_err(cause)?;
        own.stack = from.each(|from| Playback::read(from, own.set(), own.speed))?;
        let is_ordered = own.stack.is_sorted_by_key(|playback| playback.layer.is_some());
        if own.stack.len() > MOST_PLAYBACKS || !is_ordered {
            return Err("its motions are too many, or out of order".into());
        }
        for (morph, weight) in from.each(|from| Ok((from.get::<u32>()?, from.get()?)))? {
            own.set_morph(morph as usize, weight).map_err(cause)?;
        }
        own.set_feet(&from.each(|from| from.pick(&joints).map(String::as_str))?).map_err(cause)?;
        if let Some((joint, turns)) = from.option(|from| Ok((from.pick(&joints)?, from.get()?)))? {
            own.set_root_motion(Some(joint), u32::ne(&turns, &0)).map_err(cause)?;
        }
        own.marks = (from.get::<u8>()? != 0).then(Vec::new);
        own.changed().map_err(cause).map(|()| own)
    }

    /// What the body was last told to play, from its start.
    pub fn motion(&self) -> Option<Motion> {
        self.stack.iter().rfind(|playback| playback.layer.is_none()).map(Playback::motion)
    }

    /// Whether the body plays a gait, which follows [`Self::set_speed`].
    pub fn plays_gait(&self) -> bool {
        self.stack.iter().any(Playback::is_gait)
    }
}
