//! One recording, at one tick, with the meshes that the tick needs.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use rainshadow::ThingId;
use rainshadow::glam::{DAffine3, DVec3};
use rainshadow_core::error::printable;
use rainshadow_physics::recording::{
    BodyKey, RecordedCollider, RecordedPart, RecordedPoint, RecordedPose, Recording, ReplayedBody,
};

use super::mesh::{Extent, SolidMesh};
use crate::Result;

/// Meshes that the tick does not need are kept up to this many, for scrubbing back and forth.
const SPARE_MESHES: usize = 1024;

pub struct Track {
    pub recording: Recording,
    pub name: String,
    pub tick: usize,
    /// In seconds, added to its times. It lines up a client that runs behind its server.
    pub offset: f64,
    pub is_shown: bool,
    /// Why the tick cannot be shown, or not whole.
    pub fault: Option<String>,
    meshes: HashMap<u64, SolidMesh>,
}

/// Two colliders, with their bodies.
pub type PairSides<'a> = [(&'a ReplayedBody, &'a RecordedCollider); 2];

impl Track {
    pub fn open(path: &Path) -> Result<Self> {
        let (recording, shown) = (Recording::open(path)?, printable(path.display()));
        match (recording.tick_count(), recording.shortfall()) {
            (0, None) => return Err(format!("{shown}: it holds no ticks").into()),
            (0, Some(why)) => return Err(format!("{shown}: it holds no ticks: {why}").into()),
            (count, Some(why)) => log::warn!("{shown}: {why}; the first {count} ticks are shown"),
            (_, None) => {}
        }
        let name = printable(path.file_name().unwrap_or_default().display());
        let meshes = HashMap::new();
        Ok(Self { recording, name, tick: 0, offset: 0.0, is_shown: true, fault: None, meshes })
    }

    /// On the session's clock.
    pub fn time_of(&self, tick: usize) -> f64 {
        self.recording.summary(tick).seconds + self.offset
    }

    pub fn last_tick(&self) -> usize {
        self.recording.tick_count() - 1
    }

    pub fn tick_at(&self, seconds: f64) -> usize {
        self.recording.tick_at(seconds - self.offset)
    }

    pub fn seek(&mut self, tick: usize) {
        self.tick = tick.min(self.last_tick());
        let outcome = self.recording.seek(self.tick).and_then(|()| self.load_meshes());
        self.fault = outcome.err().map(|error| error.to_string());
    }

    fn load_meshes(&mut self) -> rainshadow_core::error::Result<()> {
        let bodies = self.recording.world().bodies().map(|it| &it.body);
        let colliders = bodies.clone().flat_map(|body| &body.colliders);
        let exact = bodies.flat_map(|body| &body.exact);
        let swept = self.recording.step().queries.iter().flat_map(|query| &query.parts);
        let parts = colliders.flat_map(|collider| &collider.parts).chain(exact).chain(swept);
        let needed = HashSet::<_>::from_iter(parts.map(|part| part.shape));
        if self.meshes.len() > needed.len() + SPARE_MESHES {
            self.meshes.retain(|shape, _| needed.contains(shape));
        }
        for shape in needed {
            if let Entry::Vacant(place) = self.meshes.entry(shape) {
                place.insert(SolidMesh::new(shape, self.recording.shape(shape)?));
            }
        }
        Ok(())
    }

    /// The meshes of some parts, each with its place in the world.
    pub fn place<'a>(
        &'a self,
        parts: &'a [RecordedPart],
        frame: DAffine3,
    ) -> impl Iterator<Item = (&'a SolidMesh, DAffine3)> {
        let placed = move |part: &RecordedPart| {
            Some((self.meshes.get(&part.shape)?, frame * part.pose.transform()))
        };
        parts.iter().filter_map(placed)
    }

    /// A body may have merged shapes for the solver and exact ones for queries.
    pub fn solids<'a>(
        &'a self,
        body: &'a ReplayedBody,
        pose: &RecordedPose,
        wants_exact: bool,
    ) -> impl Iterator<Item = (&'a SolidMesh, DAffine3)> + use<'a> {
        let (body, frame) = (&body.body, pose.transform());
        let exact = if wants_exact { &body.exact[..] } else { &[] };
        let colliders = body.colliders.iter().filter(|_| exact.is_empty());
        let simulated =
            colliders.flat_map(move |it| self.place(&it.parts, frame * it.pose.transform()));
        simulated.chain(self.place(exact, frame))
    }

    /// Round a body, were it at `pose`.
    pub fn extent(&self, body: &ReplayedBody, pose: &RecordedPose) -> Option<Extent> {
        let solids = self.solids(body, pose, false);
        Extent::round(solids.flat_map(|(mesh, frame)| mesh.extent.moved(&frame).ends()))
    }

    /// The middle of its shapes, in its own axes. A cluster's origin is its model's, and may be far outside it.
    pub fn middle(&self, body: &ReplayedBody) -> DVec3 {
        self.extent(body, &RecordedPose::IDENTITY).map_or(DVec3::ZERO, |extent| extent.centre)
    }

    pub fn sides(&self, pair: usize) -> Option<PairSides<'_>> {
        let slots = self.recording.step().pairs.get(pair)?;
        let [first, second] = slots.map(|slot| self.recording.world().collider(slot));
        Some([first?, second?])
    }

    pub fn name_of(&self, key: BodyKey) -> String {
        self.recording.world().body(key).map_or("a body that has gone".into(), label)
    }

    pub fn name_of_thing(&self, thing: ThingId) -> String {
        let found = self.recording.world().bodies().find(|it| it.body.thing == Some(thing));
        found.map_or_else(|| thing.to_string(), |it| printable(&it.body.name))
    }
}

/// Where a contact's points were found, which was before the step.
pub fn places<'a>(
    [(body, collider), _]: PairSides<'_>,
    points: &'a [RecordedPoint],
) -> impl Iterator<Item = DVec3> + use<'a> {
    let frame = body.before.pose.transform() * collider.pose.transform();
    points.iter().map(move |point| frame.transform_point3(point.position.as_dvec3()))
}

/// A contact's, in N s.
pub fn impulse_of(points: &[RecordedPoint]) -> f64 {
    points.iter().map(|point| f64::from(point.impulse)).sum()
}

pub fn label(ReplayedBody { body, .. }: &ReplayedBody) -> String {
    let name = if body.name.is_empty() { "body".into() } else { printable(&body.name) };
    body.part.map_or(name.clone(), |part| format!("{name} #{part}"))
}

/// `text` is in lower case.
pub fn matches(body: &ReplayedBody, text: &str) -> bool {
    label(body).to_lowercase().contains(text)
        || text.len() > 3 && body.body.thing.is_some_and(|id| id.to_string().contains(text))
}
