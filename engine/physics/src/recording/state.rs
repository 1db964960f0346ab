//! The bodies at one tick, and the changes that take them to the next. The writer keeps the same
//! state as a reader, and makes its key ticks from it.

use std::collections::BTreeMap;

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rustc_hash::FxHashMap;

use super::blocks::check_size;
use super::columns;
use super::data::{BodyKey, RecordedBody, RecordedCollider, RecordedMotion};

#[derive(Default)]
pub struct TickChanges {
    pub removed: Vec<BodyKey>,
    /// Those that are new, or whose colliders have changed.
    pub described: Vec<(RecordedBody, RecordedMotion)>,
    /// Of those that were moved, pushed or woken between the steps.
    pub before: Vec<RecordedMotion>,
    /// Of those that the step changed.
    pub after: Vec<RecordedMotion>,
}

impl TickChanges {
    pub fn write(&self, to: &mut Writer) {
        to.list(&self.removed);
        to.each(&self.described, |to, (body, _)| body.write(to));
        columns::write(to, &Vec::from_iter(self.described.iter().map(|(_, motion)| *motion)));
        columns::write(to, &self.before);
        columns::write(to, &self.after);
    }

    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let (removed, bodies) = (from.list()?, from.each(RecordedBody::read)?);
        let motions = RecordedMotion::read_list(from)?;
        if !bodies.iter().map(|body| body.key).eq(motions.iter().map(|motion| motion.body)) {
            return Err("its bodies and their motions differ".into());
        }
        Ok(Self {
            removed,
            described: bodies.into_iter().zip(motions).collect(),
            before: RecordedMotion::read_list(from)?,
            after: RecordedMotion::read_list(from)?,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReplayedBody {
    pub body: RecordedBody,
    pub before: RecordedMotion,
    pub after: RecordedMotion,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplayedWorld {
    bodies: BTreeMap<BodyKey, ReplayedBody>,
    /// For each collider's slot, its body and its place there.
    colliders: FxHashMap<u32, (BodyKey, usize)>,
    /// Those whose `after` differs from their `before`.
    stepped: Vec<BodyKey>,
    bytes: usize,
}

impl ReplayedWorld {
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = &ReplayedBody> + Clone {
        self.bodies.values()
    }

    pub fn body(&self, key: BodyKey) -> Option<&ReplayedBody> {
        self.bodies.get(&key)
    }

    pub fn collider(&self, slot: u32) -> Option<(&ReplayedBody, &RecordedCollider)> {
        let (key, place) = self.colliders.get(&slot)?;
        let body = self.bodies.get(key)?;
        Some((body, body.body.colliders.get(*place)?))
    }

    pub(super) fn apply(&mut self, changes: TickChanges) -> Parsed<()> {
        for key in std::mem::take(&mut self.stepped) {
            let body = self.body_mut(key)?;
            body.before = body.after;
        }
        // All go before any comes, as a slot may pass from one body to another.
        let replaced = changes.described.iter().map(|(body, _)| &body.key);
        changes.removed.iter().chain(replaced).for_each(|key| self.remove(*key));
        changes.described.into_iter().try_for_each(|(body, motion)| self.insert(body, motion))?;
        for motion in changes.before {
            let body = self.body_mut(motion.body)?;
            (body.before, body.after) = (motion, motion);
        }
        for motion in changes.after {
            self.body_mut(motion.body)?.after = motion;
            self.stepped.push(motion.body);
        }
        Ok(())
    }

    /// The changes that lead here from nothing.
    pub(super) fn as_changes(&self) -> TickChanges {
        TickChanges {
            described: self.bodies().map(|it| (it.body.clone(), it.before)).collect(),
            after: self.stepped.iter().map(|key| self.bodies[key].after).collect(),
            ..TickChanges::default()
        }
    }

    fn body_mut(&mut self, key: BodyKey) -> Parsed<&mut ReplayedBody> {
        self.bodies.get_mut(&key).ok_or_else(|| "it moves a body that is not there".into())
    }

    fn insert(&mut self, body: RecordedBody, motion: RecordedMotion) -> Parsed<()> {
        // A key tick must have room for them all.
        self.bytes += body.bytes() + 2 * size_of::<RecordedMotion>();
        check_size(self.bytes)?;
        let slots = body.colliders.iter().enumerate();
        self.colliders.extend(slots.map(|(place, collider)| (collider.slot, (body.key, place))));
        self.bodies.insert(body.key, ReplayedBody { body, before: motion, after: motion });
        Ok(())
    }

    fn remove(&mut self, key: BodyKey) {
        let Some(ReplayedBody { body, .. }) = self.bodies.remove(&key) else { return };
        self.bytes -= body.bytes() + 2 * size_of::<RecordedMotion>();
        for collider in &body.colliders {
            self.colliders.remove(&collider.slot);
        }
    }
}
