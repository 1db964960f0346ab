//! Parents and children: a transform hierarchy, whose poses in the world are kept up to date at
//! each move.

use rainshadow_core::error::{Error, Result};
use rainshadow_core::id::ThingId;

use super::instance::Placement;
use super::set::ObjectSlot;
use super::{ObjectSet, Transform, Travel};

/// The most objects in a line from an ancestor to its descendant.
pub(crate) const MAX_GENERATIONS: usize = 64;

#[derive(Default)]
pub(super) struct Family {
    /// With its pose within that parent.
    parent: Option<(u32, Transform)>,
    children: Vec<u32>,
}

impl ObjectSet {
    pub(crate) fn parent(&self, slot: u32) -> Option<u32> {
        Some(self.held(slot).family.as_ref()?.parent?.0)
    }

    pub(crate) fn children(&self, slot: u32) -> &[u32] {
        self.held(slot).family.as_ref().map_or(&[], |family| &family.children)
    }

    /// Relative to its parent, if it has one.
    pub(crate) fn local(&self, slot: u32) -> Transform {
        let held = self.held(slot);
        let link = held.family.as_ref().and_then(|family| family.parent);
        link.map_or(held.object.transform, |(_, local)| local)
    }

    /// Fails if `parent` may not have `child`. `None` stands for an object that has no family yet.
    pub(crate) fn check_link(&self, child: Option<u32>, parent: Option<u32>) -> Result<()> {
        let line = || std::iter::successors(parent, |slot| self.parent(*slot));
        if line().any(|ancestor| Some(ancestor) == child) {
            return Err(Error::ParentCycle);
        }
        let below = child.map_or(1, |child| self.generations(child));
        if line().count().max(1) + below > MAX_GENERATIONS {
            let cause = format!("a family has at most {MAX_GENERATIONS} generations");
            return Err(Error::argument("object parent", cause));
        }
        Ok(())
    }

    fn generations(&self, slot: u32) -> usize {
        1 + self.children(slot).iter().map(|child| self.generations(*child)).max().unwrap_or(0)
    }

    /// Gives it a checked parent, with its present pose within that, or none. It does not move.
    pub(crate) fn link(&mut self, slot: u32, link: Option<(u32, Transform)>) {
        if let Some(parent) = self.parent(slot) {
            self.edit_family(parent, |family| family.children.retain(|child| *child != slot));
        }
        if self.parent(slot) != link.map(|(parent, _)| parent) {
            // Nothing moves, but a server has to hear of it.
            self.edit(slot, |_| ());
        }
        self.edit_family(slot, |family| family.parent = link);
        if let Some((parent, _)) = link {
            self.edit_family(parent, |family| family.children.push(slot));
        }
        self.inherit(slot);
    }

    fn edit_family(&mut self, slot: u32, change: impl FnOnce(&mut Family)) {
        let family = &mut self.held_mut(slot).family;
        change(family.get_or_insert_default());
        family.take_if(|family| family.parent.is_none() && family.children.is_empty());
    }

    pub(crate) fn is_visible(&self, slot: u32) -> bool {
        self.held(slot).is_visible
    }

    pub(crate) fn set_visible(&mut self, slot: u32, is_visible: bool) {
        if self.is_visible(slot) != is_visible {
            self.edit(slot, |held| held.is_visible = is_visible);
        }
        self.inherit(slot);
    }

    pub(crate) fn set_in_layers(&mut self, slot: u32, is_in_layers: bool) {
        self.edit_standing(slot, |held| held.is_in_layers = is_in_layers);
        self.inherit(slot);
    }

    pub(crate) fn set_replaced(&mut self, slot: u32, is_replaced: bool) {
        self.edit(slot, |held| held.is_replaced = is_replaced);
        self.inherit(slot);
    }

    /// A replaced object never shows, so `inherit` would not notice that its footprint came or went.
    fn edit_standing(&mut self, slot: u32, change: impl FnOnce(&mut ObjectSlot)) {
        if self.held(slot).is_replaced {
            self.edit(slot, change)
        } else {
            change(self.held_mut(slot))
        }
    }

    /// Hands showing and waking down from its parent, to it and its descendants.
    fn inherit(&mut self, slot: u32) {
        let (held, parent) = (self.held(slot), self.parent(slot).map(|slot| self.held(slot)));
        let is_shown = held.is_visible
            && held.is_in_layers
            && !held.is_replaced
            && parent.is_none_or(|at| at.is_shown);
        let wakes = !held.object.is_awake && parent.is_some_and(|at| at.object.is_awake);
        if is_shown != held.is_shown || wakes {
            let moved_at = held.moved_at.max(parent.and_then(|parent| parent.moved_at));
            self.edit(slot, |held| {
                (held.is_shown, held.moved_at) = (is_shown, moved_at);
                held.object.is_awake |= wakes;
            });
            self.children(slot).to_vec().into_iter().for_each(|child| self.inherit(child));
        }
    }

    pub(super) fn move_family(&mut self, slot: u32, local: Transform, how: Travel) -> Result<()> {
        if local == self.local(slot) && how == Travel::Smooth {
            return Ok(());
        }
        local.check()?;
        let parent = self.parent(slot);
        let pose = parent.map_or(local, |parent| self.object(parent).transform.compose(&local));
        // Every pose is checked before any is taken.
        let placed = |slot, pose| {
            Placement::of(self.object(slot).model_bounds(), pose).map(|placement| (slot, placement))
        };
        let (mut all, mut next) = (vec![placed(slot, pose)?], 0);
        while let Some((slot, pose)) = all.get(next).map(|(slot, at)| (*slot, at.transform)) {
            for child in self.children(slot) {
                all.push(placed(*child, pose.compose(&self.local(*child)))?);
            }
            next += 1;
        }
        self.edit_family(slot, |family| family.parent = parent.map(|parent| (parent, local)));
        for (slot, placement) in &all {
            let is_carried = self.parent(*slot).is_some_and(|parent| self.object(parent).is_awake);
            if is_carried && !self.object(*slot).is_awake {
                self.edit(*slot, |held| held.object.is_awake = true);
            }
            self.place(*slot, placement, how);
        }
        Ok(())
    }

    /// Removes it and its descendants, and returns their ids.
    pub(crate) fn remove(&mut self, slot: u32) -> Vec<ThingId> {
        if let Some(parent) = self.parent(slot) {
            self.edit_family(parent, |family| family.children.retain(|child| *child != slot));
        }
        let (mut left, mut removed) = (vec![slot], Vec::new());
        while let Some(slot) = left.pop() {
            left.extend(self.children(slot));
            removed.push(self.object(slot).id);
            self.vacate(slot);
        }
        removed
    }
}
