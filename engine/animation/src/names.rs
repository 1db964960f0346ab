//! Finding a clip, a joint or a morph, with an error that lists what there is.

use rainshadow_asset::model::AnimationSet;
use rainshadow_core::error::{Error, Result};

/// An error lists at most this many names.
const MOST_LISTED: usize = 200;

/// A clip or a morph, by its name or by its place in the file. Make one with `into()`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NameOrIndex {
    /// If nothing has this name and it is a whole number, it counts as an index.
    Name(String),
    /// From 0.
    Index(usize),
}

impl From<&str> for NameOrIndex {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<usize> for NameOrIndex {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

fn find<'a>(
    what: &str,
    wanted: &NameOrIndex,
    names: impl ExactSizeIterator<Item = &'a String> + Clone,
) -> Result<u32> {
    let (found, shown) = match wanted {
        NameOrIndex::Index(index) => (Some(*index), index.to_string()),
        NameOrIndex::Name(name) => {
            let named = names.clone().position(|known| known == name && !name.is_empty());
            (named.or(name.parse().ok()), format!("`{name}`"))
        }
    };
    found.filter(|index| *index < names.len()).map(|index| index as u32).ok_or_else(|| {
        let label = |(index, name): (usize, &String)| match name.is_empty() {
            true => index.to_string(),
            false => format!("`{name}`"),
        };
        let mut all = Vec::from_iter(names.clone().enumerate().take(MOST_LISTED).map(label));
        all.extend((names.len() > all.len()).then(|| format!("{} more", names.len() - all.len())));
        let known = if all.is_empty() { "none".into() } else { all.join(", ") };
        Error::argument(what, format!("there is no {what} {shown}; the model has {known}"))
    })
}

pub(crate) fn clip(set: &AnimationSet, wanted: &NameOrIndex) -> Result<u32> {
    find("clip", wanted, set.clips.iter().map(|clip| &clip.name))
}

pub(crate) fn morph(set: &AnimationSet, wanted: &NameOrIndex) -> Result<u32> {
    find("morph", wanted, set.skeleton.morphs.iter().map(|morph| &morph.name))
}

pub(crate) fn joint(set: &AnimationSet, name: &str) -> Result<u32> {
    find("joint", &name.into(), set.skeleton.joints.iter().map(|joint| &joint.name))
}
