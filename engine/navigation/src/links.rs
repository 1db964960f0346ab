//! Off-mesh links: doors, ladders and jumps, which join two places that the mesh does not.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::fields::Key;
use rainshadow_core::fields::Shape;
use rainshadow_core::geometry::{Area, COORDINATES};
use rainshadow_core::id::AddedIds;
use rainshadow_core::keys;
use rainshadow_world::registry::{Field, ReadContext, Section, Table};
use rainshadow_world::{ThingId, World};
use rustc_hash::FxHashMap;

use crate::mesh::Snap;
use crate::settings::NavigationSettings;

const MAX_LINKS: usize = 65_536;
/// In metres.
const LONGEST: f64 = 200.0;
const KEYS: &[Key] = keys! {
    "name": Shape::Text => like "'link'", "By which a program opens and shuts it";
    "kind": Shape::Choice(&Shape::words(&KINDS)) => needs "'door'", "How it is crossed";
    "from": Shape::Point => needs "[0, 0, 0]", "One end";
    "to": Shape::Point => needs "[2, 0, 0]", "The other, up to 200 m away";
    "above_ground": Shape::Boolean => or "false", "Both heights count from the ground";
    "both_ways": Shape::Boolean => like "true", "Left out, all but a jump go both ways";
    "open": Shape::Boolean => or "true", "Whether agents may take it";
};
const KINDS: [(&str, LinkKind); 3] =
    [("door", LinkKind::Door), ("ladder", LinkKind::Ladder), ("jump", LinkKind::Jump)];

/// Names a link in a [`Navigation`](crate::Navigation).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LinkId(ThingId);

impl LinkId {
    /// That of the world file's link with this `name`.
    pub fn named(name: &str) -> Self {
        Self(ThingId::named("links", name))
    }
}

/// How a link is crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkKind {
    /// By walking straight through.
    Door,
    /// Straight up or down at its lower end, and level at its upper.
    Ladder,
    /// In an arc.
    Jump,
}

/// A way between two places on the mesh, which one agent takes at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Link {
    pub(crate) kind: LinkKind,
    pub(crate) ends: [DVec3; 2],
    is_both_ways: bool,
    is_open: bool,
}

impl Link {
    /// An open one, of at most 200 m. A jump goes one way, and the others both.
    pub fn new(kind: LinkKind, from: DVec3, to: DVec3) -> Self {
        Self { kind, ends: [from, to], is_both_ways: kind != LinkKind::Jump, is_open: true }
    }

    /// Sets whether it can be taken backwards too.
    pub fn both_ways(self, is_both_ways: bool) -> Self {
        Self { is_both_ways, ..self }
    }

    /// Sets whether it can be taken at all.
    pub fn open(self, is_open: bool) -> Self {
        Self { is_open, ..self }
    }

    /// In metres of level ground. It is never less than its length, as the search's estimate needs.
    pub(crate) fn cost(&self) -> f64 {
        let effort = if self.kind == LinkKind::Door { 1.0 } else { 2.0 };
        1.0 + effort * self.ends[0].distance(self.ends[1])
    }

    pub(crate) fn area(&self) -> Area {
        Area::between(self.ends[0].xz(), self.ends[1].xz())
    }

    fn check(&self) -> Result<()> {
        let mut coordinates = self.ends.iter().flat_map(DVec3::to_array);
        coordinates.try_for_each(|value| check_range("link end", value, COORDINATES))?;
        check_range("link length", self.ends[0].distance(self.ends[1]), 0.01..=LONGEST)
    }
}

pub(crate) struct FiledLinks(BTreeMap<LinkId, Link>);

impl Section for FiledLinks {
    const KEY: &'static str = "links";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[KEYS]));
    const HELP: &'static str = "Doors, ladders and jumps for agents";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let (items, mut all) = (field.list()?, BTreeMap::new());
        if let Some(extra) = items.get(MAX_LINKS) {
            return Err(extra.error(format!("a world has at most {MAX_LINKS} links")));
        }
        for item in &items {
            let table = item.table(KEYS)?;
            let link = read(&table, context)?;
            let place = link.ends.map(|end| end.xz().to_array().map(f64::to_le_bytes));
            let unnamed = LinkId(ThingId::hashed(&[
                place.as_flattened().as_flattened(),
                &all.len().to_le_bytes(),
            ]));
            let name = table.read("name", Field::text)?;
            if all.insert(name.map_or(unnamed, LinkId::named), link).is_some() {
                return Err(table.error(format!(
                    "an earlier link is also named `{}`",
                    name.unwrap_or_default()
                )));
            }
        }
        Ok(Self(all))
    }
}

fn read(table: &Table<'_>, context: &ReadContext<'_>) -> Result<Link> {
    let is_above_ground = table.read("above_ground", Field::boolean)? == Some(true);
    let end = |key| {
        let [x, y, z] = table.require(key)?.numbers(COORDINATES)?;
        let base = if is_above_ground { context.terrain().height_at(x, z) } else { 0.0 };
        Ok::<_, Error>(DVec3::new(x, y + base, z))
    };
    let mut link = Link::new(table.require("kind")?.choice(&KINDS)?, end("from")?, end("to")?);
    link.is_both_ways = table.read("both_ways", Field::boolean)?.unwrap_or(link.is_both_ways);
    link.is_open = table.read("open", Field::boolean)?.unwrap_or(true);
    link.check().map(|()| link).map_err(|error| table.error(error))
}

/// One way over a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    pub id: LinkId,
    /// With its ends in the order in which they are passed.
    pub link: Link,
}

#[derive(Default)]
pub struct Links {
    all: BTreeMap<LinkId, Link>,
    /// As the files last had them.
    filed: BTreeMap<LinkId, Link>,
    ids: AddedIds,
    /// The open ways that may start in each tile. It is made when it is next needed.
    by_tile: Option<FxHashMap<IVec2, Vec<Crossing>>>,
}

impl Links {
    /// How far a link's end may be from the mesh.
    pub fn snap(settings: &NavigationSettings) -> Snap {
        Snap {
            across: 2.0 * settings.radius + 2.0 * settings.cell[0],
            up_or_down: settings.storey(),
        }
    }

    /// What the host has done to a link of the files stands until the files change it.
    pub fn read_files(&mut self, world: &World) {
        let new = world.section().map(|FiledLinks(all)| all.clone()).unwrap_or_default();
        self.all.retain(|id, _| id.0.is_added() || new.contains_key(id));
        self.all.extend(new.iter().filter(|(id, link)| self.filed.get(id) != Some(link)));
        (self.filed, self.by_tile) = (new, None);
    }

    pub fn add(&mut self, link: Link) -> Result<LinkId> {
        link.check()?;
        if self.all.len() >= MAX_LINKS {
            return Err(Error::argument("link", format!("there are {MAX_LINKS} already")));
        }
        let id = LinkId(self.ids.take());
        self.all.insert(id, link);
        self.by_tile = None;
        Ok(id)
    }

    pub fn remove(&mut self, id: LinkId) -> Result<Link> {
        self.by_tile = None;
        self.all.remove(&id).ok_or(Error::StaleHandle)
    }

    pub fn set_open(&mut self, id: LinkId, is_open: bool) -> Result<Link> {
        let link = self.all.get_mut(&id).ok_or(Error::StaleHandle)?;
        (link.is_open, self.by_tile) = (is_open, None);
        Ok(*link)
    }

    pub fn is_open(&self, id: LinkId) -> bool {
        self.all.get(&id).is_some_and(|link| link.is_open)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Link, bool)> {
        self.all.values().map(|link| (link, link.is_open))
    }

    pub fn starting_in(&mut self, settings: &NavigationSettings, tile: IVec2) -> &[Crossing] {
        let index = self.by_tile.get_or_insert_with(|| {
            let (mut index, reach) =
                (FxHashMap::<_, Vec<_>>::default(), Self::snap(settings).across);
            for (&id, &link) in self.all.iter().filter(|(_, link)| link.is_open) {
                let back = link
                    .is_both_ways
                    .then_some(Link { ends: [link.ends[1], link.ends[0]], ..link });
                for link in std::iter::once(link).chain(back) {
                    let tiles =
                        settings.tiles_in(Area::around(link.ends[0].xz(), DVec2::splat(reach)));
                    tiles.for_each(|key| index.entry(key).or_default().push(Crossing { id, link }));
                }
            }
            index
        });
        index.get(&tile).map_or(&[], Vec::as_slice)
    }
}
