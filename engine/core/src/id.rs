//! One id for each thing, whether it streams from the world's files or a host adds it.

use std::collections::HashMap;

use glam::DVec2;

use crate::math::Random;

/// Set in the ids of added things, and in no others.
const ADDED: u64 = 1 << 63;

/// Names an object, a decal, a light, an item or any other thing in a world.
///
/// A thing of the world's files has the same id on every machine, packed or not, however often its
/// cell is loaded. The id follows from the thing's name if no other in its list has that name, and
/// otherwise from its X and Z too. A thing in no data layer keeps its id when layers add variants of
/// the same name.
///
/// Added things are numbered in the order of their adding, and no number is used twice. So two
/// programs that make the same calls get the same ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ThingId(u64);

impl ThingId {
    /// The id of the one thing with this `name` in a `list` of the world file, such as `objects`.
    pub fn named(list: &str, name: &str) -> Self {
        Self::hashed(&[list.as_bytes(), name.as_bytes()])
    }

    /// As a number, to store or to send.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`Self::to_bits`] gave this number for.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Whether a host added the thing.
    pub const fn is_added(self) -> bool {
        self.0 & ADDED != 0
    }

    /// The id of a thing that a generator places, from the bits that it draws for it.
    #[doc(hidden)]
    pub const fn drawn(bits: u64) -> Self {
        Self(bits & !ADDED)
    }

    /// FNV-1a, mixed by SplitMix64. Users store ids, so it can never change.
    #[doc(hidden)]
    pub fn hashed(parts: &[&[u8]]) -> Self {
        let step = |hash: u64, value: u64| (hash ^ value).wrapping_mul(0x100_0000_01B3);
        let hash = parts.iter().fold(0xCBF2_9CE4_8422_2325, |hash, part| {
            let hash = step(hash, part.len() as u64);
            part.iter().fold(hash, |hash, byte| step(hash, (*byte).into()))
        });
        Self(Random::new(hash).bits() & !ADDED)
    }
}

impl std::fmt::Display for ThingId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl std::fmt::Debug for ThingId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "ThingId({self})")
    }
}

/// Hands out the ids of added things.
#[derive(Default)]
pub struct AddedIds(u64);

impl AddedIds {
    pub fn take(&mut self) -> ThingId {
        self.0 += 1;
        ThingId(ADDED | self.0)
    }

    /// How many numbers have been used.
    pub fn used(&self) -> u64 {
        self.0
    }

    /// Never hands out any of the first `count`.
    pub fn skip(&mut self, count: u64) {
        self.0 = self.0.max(count & !ADDED);
    }
}

/// What a thing's id follows from, apart from its position.
#[derive(Clone, Copy)]
pub struct Label<'a> {
    /// An empty one is no name.
    pub name: &'a str,
    /// Whether it belongs to a data layer.
    pub is_layered: bool,
}

/// Hands out the ids of the things in one list of a world file.
///
/// A thing's place in the list plays no part: deleting one would then pass its id, and all that a
/// game has saved under it, to the next.
pub struct ListIds<'a> {
    list: &'a str,
    /// How many things have each name: outside every data layer, and in some.
    names: HashMap<&'a str, [u32; 2]>,
    /// How many have had each name and position so far.
    twins: HashMap<ThingId, u32>,
}

impl<'a> ListIds<'a> {
    /// `labels` are those of all the list's things.
    pub fn new(list: &'a str, labels: impl IntoIterator<Item = Label<'a>>) -> Self {
        let mut ids = Self { list, names: HashMap::new(), twins: HashMap::new() };
        for label in labels.into_iter().filter(|label| !label.name.is_empty()) {
            ids.names.entry(label.name).or_default()[usize::from(label.is_layered)] += 1;
        }
        ids
    }

    /// `position` is X and Z as the file gives them, so that no edit of the ground moves it.
    pub fn take(&mut self, Label { name, is_layered }: Label<'_>, position: DVec2) -> ThingId {
        if matches!(
            (self.names.get(name), is_layered),
            (Some([1, _]), false) | (Some([0, 1]), true)
        ) {
            return ThingId::named(self.list, name);
        }
        // Adding zero makes −0 and 0 the same.
        let [x, z] = (position + 0.0).to_array().map(f64::to_le_bytes);
        let first = ThingId::hashed(&[self.list.as_bytes(), name.as_bytes(), &x, &z]);
        match *self.twins.entry(first).and_modify(|count| *count += 1).or_default() {
            0 => first,
            twin => ThingId::hashed(&[&first.0.to_le_bytes(), &twin.to_le_bytes()]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn ids_are_those_that_users_have_stored() {
        let labels = ["gate", "", ""].map(|name| Label { name, is_layered: false });
        let mut ids = ListIds::new("objects", labels);
        let all = labels.map(|label| ids.take(label, DVec2::new(10.0, 20.5)).to_bits());
        assert_eq!(all, [0x1619_2FAE_302D_32F8, 0x7449_8271_1E88_E0B6, 0x72C9_60DD_DB02_BDD5]);
        assert_eq!(AddedIds::default().take().to_bits(), 0x8000_0000_0000_0001);
    }

    #[test]
    fn a_variant_in_a_layer_leaves_a_name_with_the_thing_that_is_in_none() {
        let labels = [("gate", true), ("gate", false), ("tent", true)]
            .map(|(name, is_layered)| Label { name, is_layered });
        let mut ids = ListIds::new("objects", labels);
        let is_named = |label: Label<'_>| {
            ids.take(label, DVec2::ZERO) == ThingId::named("objects", label.name)
        };
        assert_eq!(labels.map(is_named), [false, true, true]);
    }

    #[test]
    fn no_two_things_share_an_id_however_alike_they_are() {
        let (mut random, mut added) = (Random::new(3), AddedIds::default());
        let mut seen = HashSet::new();
        for list in ["objects", "lights"] {
            let names = Vec::from_iter((0..20_000).map(|_| match random.bits() % 3 {
                0 => String::new(),
                _ => (random.bits() % 9000).to_string(),
            }));
            let labels = Vec::from_iter(
                names.iter().map(|name| Label { name, is_layered: random.bits() % 2 == 0 }),
            );
            let mut ids = ListIds::new(list, labels.iter().copied());
            for label in labels {
                let position = DVec2::from([(); 2].map(|()| (random.bits() % 40) as f64));
                let (filed, added) = (ids.take(label, position), added.take());
                assert!(!filed.is_added() && seen.insert(filed));
                assert!(added.is_added() && seen.insert(added));
            }
        }
    }
}
