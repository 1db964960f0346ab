//! Moving objects, and their waking and sleeping. What keeps moving is awake, and is left out of all
//! that is kept for still things. What is moved once is only edited.

use std::sync::Arc;
use std::time::Duration;

use rainshadow_asset::model::Model;
use rainshadow_core::error::Result;

use super::instance::Placement;
use super::{ObjectInstance, ObjectSet, Transform};
use crate::characters::Character;

/// Two moves at different instants within this wake an object.
const WAKES_WITHIN: Duration = Duration::from_secs(1);
/// It sleeps after this long without a move.
const SLEEPS_AFTER: Duration = Duration::from_secs(2);

/// How an object gets to its new pose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Travel {
    Smooth,
    Jump,
}

pub(super) fn slots_in(word: usize, mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then(|| 64 * word as u32 + bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(slot)
    })
}

impl ObjectSet {
    /// `transform` is relative to its parent, if it has one. On an error nothing changes.
    #[inline]
    pub(crate) fn move_to(&mut self, slot: u32, transform: Transform, how: Travel) -> Result<()> {
        let held = self.held(slot);
        if held.family.is_some() {
            return self.move_family(slot, transform, how);
        }
        if held.object.transform != transform || how == Travel::Jump {
            let placement = Placement::of(held.object.model_bounds(), transform)?;
            self.place(slot, &placement, how);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn place(&mut self, slot: u32, placement: &Placement, how: Travel) {
        let now = self.now;
        self.edit(slot, |held| {
            let (last, object) = (held.moved_at.replace(now), &mut held.object);
            if !object.is_awake {
                object.is_awake = last.is_some_and(|at| at != now && now - at <= WAKES_WITHIN);
            }
            if how == Travel::Jump {
                (object.jumps, object.is_interpolated) = (object.jumps.wrapping_add(1), false);
            } else if object.is_awake && !std::mem::replace(&mut object.is_interpolated, true) {
                match &mut object.previous {
                    Some(previous) => **previous = object.transform,
                    None => object.previous = Some(object.transform.into()),
                }
            }
            object.put(placement);
        });
    }

    /// On an error nothing changes.
    pub(crate) fn set_model(
        &mut self,
        slot: u32,
        model: Model,
        character: Option<Arc<Character>>,
    ) -> Result<()> {
        let bounds =
            character.as_ref().map_or_else(|| model.bounds(), |character| character.bounds);
        let placement = Placement::of(bounds, self.object(slot).transform)?;
        self.preparation.start(&model);
        self.edit(slot, |held| {
            (held.object.model, held.object.character) = (model, character);
            held.object.put(&placement);
        });
        Ok(())
    }

    /// Puts another version of an object in its slot, which must have no parent. Its children follow.
    pub(crate) fn replace(&mut self, slot: u32, mut object: ObjectInstance) -> Result<()> {
        self.preparation.start(&object.model);
        let pose = object.transform;
        object.jumps = self.object(slot).jumps;
        self.edit(slot, |held| held.object = object);
        self.move_to(slot, pose, Travel::Jump)
    }

    /// The sum of the world's steps, by which clips play.
    pub(crate) fn seconds(&self) -> f64 {
        self.now.as_secs_f64()
    }

    /// For moving its animator's time on, which changes nothing that is drawn.
    pub(crate) fn character_mut(&mut self, slot: u32) -> Option<&mut Arc<Character>> {
        self.held_mut(slot).object.character.as_mut()
    }

    /// Begins a tick, unless the clock stands still.
    pub(crate) fn advance(&mut self, step: Duration) {
        self.preparation.forget_finished();
        if step.is_zero() {
            return;
        }
        self.now += step;
        let now = self.now;
        for word in 0..self.awake.len() {
            for slot in slots_in(word, self.awake[word]) {
                let held = self.held_mut(slot);
                held.object.is_interpolated = false;
                if held.moved_at.is_none_or(|at| now - at >= SLEEPS_AFTER) {
                    self.edit(slot, |held| {
                        (held.object.is_awake, held.object.previous) = (false, None)
                    });
                }
            }
        }
    }
}
