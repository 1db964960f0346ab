//! The `parent` keys of objects and lights, and which objects they keep in memory.

use std::collections::{HashMap, HashSet};

use rainshadow_core::error::Result;
use rainshadow_core::fields::Field;
use rainshadow_core::id::ThingId;

use super::changes::reference;
use crate::objects::MAX_GENERATIONS;

#[derive(Default)]
pub(super) struct Families<'a> {
    /// For each object or light that has a parent, with the field that names it.
    parent_of: HashMap<ThingId, (ThingId, Field<'a>)>,
    parents: HashSet<ThingId>,
    /// For each object that is a parent or has been removed, whether it has been.
    is_removed: HashMap<ThingId, bool>,
}

impl<'a> Families<'a> {
    /// An empty name is no parent, by which a change can take one away.
    pub fn add_child(&mut self, id: ThingId, parent: Option<Field<'a>>) -> Result<()> {
        if let Some(field) = parent.filter(|field| !field.text().is_ok_and(str::is_empty)) {
            let parent = reference(&field)?;
            self.parents.insert(parent);
            self.parent_of.insert(id, (parent, field));
        }
        Ok(())
    }

    /// Once all parents are known.
    pub fn add_object(&mut self, id: ThingId, is_removed: bool) {
        if is_removed || self.is_parent(id) {
            self.is_removed.insert(id, is_removed);
        }
    }

    pub fn is_parent(&self, id: ThingId) -> bool {
        self.parents.contains(&id)
    }

    pub fn parent_of(&self, id: ThingId) -> Option<ThingId> {
        self.parent_of.get(&id).map(|(parent, _)| *parent)
    }

    /// Whether it or an ancestor has been removed. It fails if its line of ancestors is unsound.
    pub fn is_gone(&self, id: ThingId) -> Result<bool> {
        let (mut line, mut is_gone) = (vec![id], self.is_removed.get(&id) == Some(&true));
        while let Some((parent, field)) = self.parent_of.get(&line[line.len() - 1]) {
            let name = field.text()?;
            is_gone |= *self.is_removed.get(parent).ok_or_else(|| {
                field.error(format!("no object, or more than one, is named `{name}`"))
            })?;
            if line.contains(parent) {
                return Err(field.error(format!("`{name}` would be its own ancestor")));
            }
            if line.len() == MAX_GENERATIONS {
                let cause = format!("a family has at most {MAX_GENERATIONS} generations");
                return Err(field.error(cause));
            }
            line.push(*parent);
        }
        Ok(is_gone)
    }
}
