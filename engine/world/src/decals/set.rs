//! A world's decals, indexed so that a page finds only those that touch it and are large enough.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec2, UVec2, Vec2};
use rainshadow_asset::material::MapsKey;
use rainshadow_core::geometry::Area;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use slotmap::SlotMap;

use super::{DecalDraw, DecalEntry, DecalGeometry, DecalShape};
use crate::terrain::{ExclusionZone, Heightfield, RoadBed};

slotmap::new_key_type! { pub(crate) struct DecalKey; }

/// The rectangle of one part of an entry, and that part's number.
type IndexedPart = GeomWithData<Rectangle<[f64; 2]>, (DecalKey, usize)>;

/// What splines must share to join: order, images and constants.
type JoinKey = (i32, MapsKey, [Option<u32>; 6]);

/// Decals that share a depth test: meshes that hide each other, or splines that join. Groups are
/// drawn in the order in which they sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DepthGroup {
    order: i32,
    kind: DecalKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum DecalKind {
    Scattered,
    Spline { first_joined: u64 },
    Single,
}

struct StoredDecal {
    entry: DecalEntry,
    /// Breaks ties of order.
    sequence: u64,
    group: DepthGroup,
}

#[derive(Default)]
pub(crate) struct DecalSet {
    stored: SlotMap<DecalKey, StoredDecal>,
    /// A tree for each power of two of size, so that a coarse page never visits small decals.
    trees: BTreeMap<i32, RTree<IndexedPart>>,
    /// The splines and scatter rules, by their sequence.
    rules: BTreeMap<u64, DecalKey>,
    scatters: Vec<DecalKey>,
    /// Of the splines that level the ground. A part is a run of road beds here.
    beds: RTree<IndexedPart>,
    /// The sequence of the first of the splines that join, and how many they are.
    joins: HashMap<JoinKey, (u64, usize)>,
    added: u64,
}

fn size_class(size: f64) -> i32 {
    size.log2().floor() as i32
}

fn parts(key: DecalKey, entry: &DecalEntry) -> impl Iterator<Item = IndexedPart> + use<> {
    let rectangle = |area: Area| Rectangle::from_corners(area.min.to_array(), area.max.to_array());
    entry
        .areas()
        .into_iter()
        .enumerate()
        .map(move |(part, area)| IndexedPart::new(rectangle(area), (key, part)))
}

/// Road beds are short, so they are indexed this many at a time.
const BED_RUN: usize = 32;

fn bed_runs(key: DecalKey, entry: &DecalEntry) -> impl Iterator<Item = IndexedPart> {
    entry.road_beds().chunks(BED_RUN).enumerate().filter_map(move |(run, beds)| {
        let area = beds.iter().map(RoadBed::area).reduce(Area::union)?;
        Some(IndexedPart::new(area.envelope().into(), (key, run)))
    })
}

fn join_key(entry: &DecalEntry) -> Option<JoinKey> {
    let DecalShape::Spline(_) = entry.shape else { return None };
    let constants = entry.material.maps().constants();
    let [red, green, blue] =
        [0, 1, 2].map(|channel| constants.albedo.map(|albedo| albedo[channel]));
    let values = [red, green, blue, constants.roughness, constants.height, Some(constants.opacity)];
    Some((entry.order, entry.material.maps().key(), values.map(|value| value.map(f32::to_bits))))
}

impl DecalSet {
    pub fn count(&self) -> usize {
        self.stored.len()
    }

    pub fn get(&self, key: DecalKey) -> Option<&DecalEntry> {
        self.stored.get(key).map(|stored| &stored.entry)
    }

    pub fn insert(&mut self, entry: DecalEntry) -> DecalKey {
        // Those of the world's files, which are in cells, take the numbers below.
        self.added += 1;
        self.insert_at(entry, u64::from(u32::MAX) + self.added)
    }

    pub fn insert_at(&mut self, entry: DecalEntry, sequence: u64) -> DecalKey {
        let first_joined = join_key(&entry).map_or(0, |join| {
            let (group, members) = self.joins.entry(join).or_insert((sequence, 0));
            *members += 1;
            *group
        });
        let kind = match entry.shape {
            DecalShape::Scatter(_) => DecalKind::Scattered,
            DecalShape::Spline(_) => DecalKind::Spline { first_joined },
            DecalShape::Single(..) => DecalKind::Single,
        };
        let (is_rule, group) = (kind != DecalKind::Single, DepthGroup { order: entry.order, kind });
        let key = self.stored.insert(StoredDecal { entry, sequence, group });
        self.rules.extend(is_rule.then_some((sequence, key)));
        self.scatters.extend((kind == DecalKind::Scattered).then_some(key));
        self.index(key);
        key
    }

    /// Changes a flat or mesh decal without changing its place in the order.
    pub fn replace(&mut self, key: DecalKey, entry: DecalEntry) -> DecalEntry {
        self.unindex(key);
        let before = std::mem::replace(&mut self.stored[key].entry, entry);
        self.index(key);
        before
    }

    pub fn remove(&mut self, key: DecalKey) -> DecalEntry {
        self.unindex(key);
        let StoredDecal { entry, sequence, group } =
            self.stored.remove(key).expect("the caller checked the key");
        self.rules.remove(&sequence);
        if group.kind == DecalKind::Scattered {
            self.scatters.retain(|other| *other != key);
        }
        if let Some(join) = join_key(&entry) {
            match self.joins.get_mut(&join) {
                Some((_, members @ 2..)) => *members -= 1,
                _ => _ = self.joins.remove(&join),
            }
        }
        entry
    }

    fn index(&mut self, key: DecalKey) {
        let entry = &self.stored[key].entry;
        let tree = self.trees.entry(size_class(entry.size())).or_default();
        parts(key, entry).for_each(|part| tree.insert(part));
        bed_runs(key, entry).for_each(|run| self.beds.insert(run));
    }

    fn unindex(&mut self, key: DecalKey) {
        let entry = &self.stored[key].entry;
        let tree = self.trees.entry(size_class(entry.size())).or_default();
        for part in parts(key, entry) {
            tree.remove(&part);
        }
        for run in bed_runs(key, entry) {
            self.beds.remove(&run);
        }
    }

    pub fn rule_keys(&self) -> impl Iterator<Item = DecalKey> {
        self.rules.values().copied()
    }

    fn rules(&self) -> impl Iterator<Item = &DecalEntry> {
        self.rules.values().map(|key| &self.stored[*key].entry)
    }

    pub fn road_beds(&self) -> impl Iterator<Item = &RoadBed> {
        self.rules().flat_map(DecalEntry::road_beds)
    }

    /// Those that may touch `area`, oldest first.
    pub fn road_beds_near(&self, area: Area) -> impl Iterator<Item = &RoadBed> {
        let runs = self.beds.locate_in_envelope_intersecting(&area.envelope());
        let mut runs = Vec::from_iter(runs.map(|run| (&self.stored[run.data.0], run.data.1)));
        runs.sort_unstable_by_key(|(stored, run)| (stored.sequence, *run));
        runs.into_iter().flat_map(|(stored, run)| {
            stored.entry.road_beds()[run * BED_RUN..].iter().take(BED_RUN)
        })
    }

    /// The ends and half the width of each piece of the splines that are at least `width` wide.
    pub fn stretches_in(&self, area: Area, width: f64) -> impl Iterator<Item = ([DVec2; 2], f64)> {
        let trees = self.trees.range(size_class(width)..);
        let parts =
            trees.flat_map(move |(_, tree)| tree.locate_in_envelope_intersecting(&area.envelope()));
        let stretches = parts.filter_map(|part| match &self.stored[part.data.0].entry.shape {
            DecalShape::Spline(path) => Some(path.stretch(part.data.1)),
            _ => None,
        });
        stretches.filter(move |(_, half_width)| 2.0 * half_width >= width)
    }

    pub fn exclusions(&self) -> impl Iterator<Item = ExclusionZone> {
        self.rules().flat_map(DecalEntry::exclusions)
    }

    pub fn largest_scattered(&self) -> Option<f64> {
        self.scatters.iter().map(|key| self.stored[*key].entry.size()).reduce(f64::max)
    }

    pub fn pieces_in(
        &self,
        area: Area,
        texel: f64,
        heights: &Heightfield,
        seed: u64,
    ) -> Vec<DecalDraw<'_>> {
        // Edges are smoothed over a texel, so a decal just outside still tints the rim.
        let area = area.grown(2.0 * texel);
        let envelope = area.envelope();
        let mut found: Vec<_> = (self.trees.range(size_class(texel)..))
            .flat_map(|(_, tree)| tree.locate_in_envelope_intersecting(&envelope))
            .map(|part| (&self.stored[part.data.0], part.data.1))
            .filter(|(stored, _)| stored.entry.size() > texel)
            .collect();
        found.sort_unstable_by_key(|(stored, part)| (stored.group, stored.sequence, *part));

        let mut pieces = Vec::with_capacity(found.len());
        for (StoredDecal { entry, group, sequence }, part) in found {
            let piece = |geometry| {
                let size = match geometry {
                    DecalGeometry::Flat(at) | DecalGeometry::Mesh(at, _) => {
                        at.size.max_element().into()
                    }
                    DecalGeometry::Ribbon { .. } => entry.size(),
                };
                DecalDraw {
                    material: &entry.material,
                    geometry,
                    size,
                    group: *group,
                    sequence: *sequence,
                }
            };
            match &entry.shape {
                DecalShape::Single(placement, None) => {
                    pieces.push(piece(DecalGeometry::Flat(*placement)))
                }
                DecalShape::Single(placement, Some(mesh)) => {
                    pieces.push(piece(DecalGeometry::Mesh(*placement, mesh)))
                }
                DecalShape::Spline(path) => pieces.push(piece(path.piece(part))),
                DecalShape::Scatter(rule) => {
                    let aspect: Vec2 = UVec2::from(entry.material.maps().size()).as_vec2();
                    pieces.extend(
                        rule.place(area, texel, aspect, heights, seed).into_iter().map(piece),
                    );
                }
            }
        }
        pieces
    }
}
