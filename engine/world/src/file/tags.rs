//! The `name`, `layers` and `group` keys, which every thing in a cell has.

use std::collections::HashMap;

use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{Field, Table};

use crate::keys::scene::DATA_LAYER;
use crate::streaming::{DataLayer, Tag};

/// Any value may stand for a name, but only text can be referred to.
pub(super) fn name_of<'a>(thing: &Field<'a>) -> &'a str {
    thing.peek("name").and_then(|name| name.text().ok()).unwrap_or_default()
}

pub(super) struct Tags<'a> {
    layers: Vec<&'a str>,
    /// For each name: the layers that hide it, and whether anything has it.
    hiders: HashMap<&'a str, (Vec<u32>, bool)>,
}

impl<'a> Tags<'a> {
    pub fn new(layers: &'a [DataLayer]) -> Self {
        let mut hiders = HashMap::<_, (Vec<u32>, bool)>::new();
        for (index, layer) in (0..).zip(layers) {
            layer
                .hides
                .iter()
                .for_each(|name| hiders.entry(name.as_str()).or_default().0.push(index));
        }
        Self { layers: layers.iter().map(|layer| layer.name.as_str()).collect(), hiders }
    }

    /// A thing that is removed, or of an ignored list, may be what a layer hides.
    pub fn allow_for(&mut self, thing: &Field<'_>) {
        let group = thing.peek("group").and_then(|group| group.text().ok());
        for name in group.into_iter().chain([name_of(thing)]) {
            self.hiders.get_mut(name).into_iter().for_each(|(_, is_known)| *is_known = true);
        }
    }

    /// Fails if a layer hides a name that nothing has.
    pub fn check_hides(&self, root: &Table<'_>) -> Result<()> {
        for table in root.tables("layers", DATA_LAYER)? {
            for field in table.get("hides").iter().flat_map(Field::one_or_more) {
                let name = field.text()?;
                if !self.hiders[name].1 {
                    return Err(field.error(format!(
                        "no object, decal, light, item or group is named `{name}`"
                    )));
                }
            }
        }
        Ok(())
    }

    pub fn read<'t>(&mut self, table: &Table<'t>, name: &str) -> Result<Tag<'t>> {
        let group = table.read("group", Field::text)?;
        let mut tag = Tag { layers: Vec::new(), hidden_by: Vec::new(), group, residence: None };
        for field in table.get("layers").iter().flat_map(Field::one_or_more) {
            let name = field.text()?;
            let index = self.layers.iter().position(|known| *known == name);
            tag.layers.push(
                index.ok_or_else(|| field.error(unknown("layer", name, &self.layers)))? as u32,
            );
        }
        for name in group.into_iter().chain([name]) {
            if let Some((layers, is_known)) = self.hiders.get_mut(name) {
                // An overlay may replace a thing by one of the same name.
                tag.hidden_by.extend(layers.iter().filter(|layer| !tag.layers.contains(layer)));
                *is_known = true;
            }
        }
        for list in [&mut tag.layers, &mut tag.hidden_by] {
            list.sort_unstable();
            list.dedup();
        }
        Ok(tag)
    }
}
