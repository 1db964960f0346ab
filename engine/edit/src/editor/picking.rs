//! Finding entries by where they are.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::views::editing::EditableWorld;
use rainshadow_world::{ThingId, World};

use super::Editor;
use crate::entry::Entry;
use crate::text::is_outline;
use crate::value::Value;

impl Editor {
    /// The world's id for the entry of an object, once the world has taken it in.
    pub fn thing(&self, entry: Entry) -> Option<ThingId> {
        self.follower.objects.ids.get(&entry).copied()
    }

    /// The entry of one of the world's objects. One that comes from a vector file has none.
    pub fn entry_of(&self, thing: ThingId) -> Option<Entry> {
        self.follower
            .objects
            .entries
            .get(&thing)
            .copied()
            .filter(|entry| self.label(*entry).is_some())
    }

    /// The least and greatest corner of an object's model, in its own axes.
    pub fn model_bounds(&self, world: &World, entry: Entry) -> Option<[DVec3; 2]> {
        EditableWorld::model_bounds(world, self.thing(entry)?)
    }

    /// What a ray meets: an object, or else the decal, road, river or lake at the ground that it reaches.
    pub fn pick(&self, world: &World, origin: DVec3, direction: DVec3) -> Option<Entry> {
        let hit = world.raycast(origin, direction)?;
        if let Some(thing) = hit.id {
            return self.entry_of(thing);
        }
        let place = hit.position.xz();
        let mut kinds = ["decals", "splines", "rivers", "water"]
            .into_iter()
            .filter_map(|kind| self.texts.kind_named(kind));
        kinds.find_map(|kind| {
            let is_near = |row: &crate::text::Row| {
                const LARGEST_DECAL: f64 = 100.0;
                let centre = row.marker.as_ref().and_then(|spot| spot.place(world.terrain()));
                centre.is_some_and(|centre| {
                    self.texts.kinds[usize::from(kind)].name() != "decals"
                        || centre.distance(place) < LARGEST_DECAL
                })
            };
            let near = self.texts.of_kind(kind).filter(|(_, row)| is_near(row));
            near.map(|(entry, _)| entry).filter(|entry| self.covers(world, *entry, place)).last()
        })
    }

    fn covers(&self, world: &World, entry: Entry, place: DVec2) -> bool {
        let (Ok(table), kind) = (self.table(entry), self.kind(entry)) else { return false };
        let points =
            Vec::from_iter(self.points(world, entry).iter().map(|point| point.position.xz()));
        let widest = |key: &str| {
            let own = table.get(key).cloned().or_else(|| {
                Value::parse(kind.key(key).filter(|key| key.is_default)?.sample).ok()
            })?;
            own.items().iter().filter_map(Value::as_number).reduce(f64::max)
        };
        let reach = widest("radius")
            .or(widest("width").or(widest("size")).map(|width| width / 2.0))
            .unwrap_or(0.0);
        match points[..] {
            [centre] => centre.distance(place) <= reach,
            [min, max] if table.get("area").is_some() => {
                place.clamp(min, max.max(min)).distance(place) <= reach
            }
            // By the parity of the edges that a ray to the east crosses.
            _ if is_outline(kind) => {
                let edges = points.iter().zip(points.iter().cycle().skip(1));
                let crosses = |(a, b): &(&DVec2, &DVec2)| {
                    (a.y > place.y) != (b.y > place.y)
                        && place.x < a.x + (b.x - a.x) * (place.y - a.y) / (b.y - a.y)
                };
                edges.filter(crosses).count() % 2 == 1
            }
            _ => points.windows(2).any(|ends| {
                let way = ends[1] - ends[0];
                let along =
                    ((place - ends[0]).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0);
                place.distance(ends[0] + way * along) <= reach.max(1.0)
            }),
        }
    }

    /// The entries within `reach` of a place that no ray meets, such as lamps, triggers and shots, each with
    /// where to draw a marker for it.
    pub fn markers(&self, world: &World, around: DVec2, reach: f64) -> Vec<(Entry, DVec3)> {
        let kinds = (0..)
            .zip(self.kinds())
            .filter(|(_, kind)| !matches!(kind.name(), "objects" | "strokes"));
        let marker = |(entry, row): (Entry, &crate::text::Row)| {
            let spot = row.marker.as_ref()?;
            (spot.place(world.terrain())?.distance(around) <= reach).then_some(())?;
            Some((entry, spot.position(world.terrain())?))
        };
        kinds.flat_map(|(number, _)| self.texts.of_kind(number)).filter_map(marker).collect()
    }
}
