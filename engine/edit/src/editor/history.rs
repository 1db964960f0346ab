//! One history for undo. A step holds the other versions of the chunks that it changed, so undoing it and
//! redoing it are the same swap, and give back every byte.

use std::collections::{BTreeMap, VecDeque};

use rainshadow_core::error::Result;
use rainshadow_world::views::editing::EditableWorld;
use rainshadow_world::{Dab, WeatherCurve, World};

use super::Editor;
use crate::text::{Patch, Slot};

const DEPTH: usize = 10_000;

#[derive(Default)]
pub(super) struct Step {
    label: String,
    others: BTreeMap<u32, Slot>,
    /// What the world was shown ahead of the text.
    pub dabs: Vec<Dab>,
    /// Each with its weather, as it was on the other side of the step.
    pub curves: Vec<(String, WeatherCurve)>,
}

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// The step of a gesture that is under way.
    pub open: Option<Step>,
}

impl History {
    pub fn has_touched(&self, id: u32) -> bool {
        self.done
            .iter()
            .chain(&self.undone)
            .chain(&self.open)
            .any(|step| step.others.contains_key(&id))
    }
}

impl Editor {
    /// Makes all edits until [`Self::end_gesture`] one step, as those of a drag are. Without it, each call
    /// is a step.
    pub fn begin_gesture(&mut self) {
        self.history.open.get_or_insert_default();
    }

    /// Ends a gesture, or a stroke of the brush. One that has changed nothing is no step.
    pub fn end_gesture(&mut self, world: &mut World) {
        let Some(mut step) = self.history.open.take() else { return };
        world.end_stroke();
        let text = |slot: Option<&std::sync::Arc<crate::text::Chunk>>| {
            slot.map(|chunk| chunk.text.clone())
        };
        step.others.retain(|id, other| text(other.as_ref()) != text(self.texts.now.get(*id)));
        if !step.others.is_empty() {
            self.history.undone.clear();
            self.history.done.push_back(step);
        }
        if self.history.done.len() > DEPTH {
            self.history.done.pop_front();
        }
    }

    /// Takes back a gesture that is under way.
    pub fn cancel_gesture(&mut self, world: &mut World) {
        let Some(mut step) = self.history.open.take() else { return };
        self.take_back(world, &mut step);
    }

    /// What [`Self::undo`] would take back, in a word or two.
    pub fn undoable(&self) -> Option<&str> {
        let open = self.history.open.as_ref().filter(|step| !step.others.is_empty());
        open.or(self.history.done.back()).map(|step| step.label.as_str())
    }

    /// What [`Self::redo`] would do again.
    pub fn redoable(&self) -> Option<&str> {
        self.history.undone.last().map(|step| step.label.as_str())
    }

    /// Takes back the latest step, and returns whether there was one. It reaches back 10,000, past saves.
    pub fn undo(&mut self, world: &mut World) -> bool {
        self.end_gesture(world);
        let Some(mut step) = self.history.done.pop_back() else { return false };
        self.take_back(world, &mut step);
        self.history.undone.push(step);
        true
    }

    /// Makes the step that was last undone again, and returns whether there was one.
    pub fn redo(&mut self, world: &mut World) -> bool {
        self.end_gesture(world);
        let Some(mut step) = self.history.undone.pop() else { return false };
        // One that no longer fits the world is reported when the text is read.
        step.dabs.iter().for_each(|dab| _ = world.dab(dab.clone()));
        world.end_stroke();
        self.cross(world, &mut step);
        self.history.done.push_back(step);
        true
    }

    fn take_back(&mut self, world: &mut World, step: &mut Step) {
        // If the world cannot, its ground is made again from the text.
        EditableWorld(world).undo_stroke(step.dabs.len());
        self.cross(world, step);
    }

    /// Goes to the other side of a step.
    fn cross(&mut self, world: &mut World, step: &mut Step) {
        for (id, other) in &mut step.others {
            *other = self.put(world, (*id, other.take()));
        }
        for (weather, other) in &mut step.curves {
            self.show_curve(world, weather, other.clone()).into_iter().for_each(|own| *other = own);
        }
        if !step.dabs.is_empty() {
            self.follower.outrun();
        }
        self.keep_unsaved();
    }

    /// Makes `work` one step, or part of the gesture that is under way. If it fails, a step of its own is
    /// taken back.
    pub(super) fn step<T>(
        &mut self,
        world: &mut World,
        label: &str,
        work: impl FnOnce(&mut Self, &mut World) -> Result<T>,
    ) -> Result<T> {
        let is_own = self.history.open.is_none();
        let step = self.history.open.get_or_insert_default();
        if step.others.is_empty() && (is_own || step.label.is_empty()) {
            step.label = label.into();
        }
        let outcome = work(self, world);
        match (is_own, &outcome) {
            (true, Ok(_)) => self.end_gesture(world),
            (true, Err(_)) => self.cancel_gesture(world),
            (false, _) => {}
        }
        self.keep_unsaved();
        outcome
    }

    /// Within a [step](Self::step).
    pub(super) fn apply(&mut self, world: &mut World, (id, slot): Patch) {
        if slot.as_ref().map(|own| &own.text) != self.texts.now.get(id).map(|own| &own.text) {
            let old = self.put(world, (id, slot));
            self.history.open.get_or_insert_default().others.entry(id).or_insert(old);
        }
    }
}
