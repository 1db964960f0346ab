//! Routes in a save. Those that the files give follow from the time, so only the host's changes are kept.

use std::time::Duration;

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::Result;
use rainshadow_world::{ThingId, Transform, World};

use super::{Route, Routes};

pub(crate) struct SavedRoute {
    id: ThingId,
    pub start: Duration,
    /// With the object's pose at rest. Absent if the host has stopped it.
    route: Option<(Route, Transform)>,
}

impl SavedRoute {
    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let (id, start) = (ThingId::from_bits(from.get()?), Duration::from_nanos(from.get()?));
        let route = from.option(|from| {
            let (points, speed, is_loop) = (from.list()?, from.get()?, from.get::<u8>()? != 0);
            let route = Route { points, speed, is_loop, clearance: from.option(Reader::get)? };
            route.path().map_err(|error| error.to_string())?;
            let rest = Transform::at(0.0, from.get()?, 0.0);
            Ok((route, rest.with_rotation(from.get()?).with_scale(from.get()?)))
        })?;
        Ok(Self { id, start, route })
    }
}

impl Routes {
    pub fn write(&self, to: &mut Writer) {
        let is_own = |id: &&ThingId| match (self.followers.get(id), self.filed.get(id)) {
            (Some(own), Some(filed)) => own.route != filed.route || !own.start.is_zero(),
            _ => true,
        };
        let stopped = self.filed.keys().filter(|id| !self.followers.contains_key(id));
        to.each(Vec::from_iter(self.followers.keys().chain(stopped).filter(is_own)), |to, id| {
            let follower = self.followers.get(id);
            to.put([id.to_bits(), follower.map_or(0, |own| own.start.as_nanos() as u64)]);
            to.each(follower, |to, own| {
                to.list(&own.route.points);
                to.put(own.route.speed);
                to.put(u8::from(own.route.is_loop));
                to.each(own.route.clearance, Writer::put);
                to.put(own.rest.position.y);
                to.put(own.rest.rotation);
                to.put(own.rest.scale);
            });
        });
    }

    pub fn restore(
        &mut self,
        world: &mut World,
        saved: Vec<SavedRoute>,
        now: Duration,
    ) -> Result<()> {
        self.followers.clear();
        let filed = self
            .filed
            .iter()
            .map(|(id, own)| (*id, (Duration::ZERO, Some((own.route.clone(), own.pose)))));
        let changed = saved.into_iter().map(|own| (own.id, (own.start, own.route)));
        for (id, (start, route)) in std::collections::BTreeMap::from_iter(filed.chain(changed)) {
            if let (Ok(object), Some((route, rest))) = (world.object_id(id), route) {
                self.start(world, object, &route, rest, [start, now])?;
            }
        }
        Ok(())
    }
}
