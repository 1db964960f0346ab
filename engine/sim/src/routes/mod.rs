//! Objects that follow routes. A pose is a closed form of the time, so no error builds up.

mod file;
mod path;
mod saving;

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{DQuat, DVec2, DVec3};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_physics::internals::mark_moving;
use rainshadow_world::{ObjectId, ThingId, Transform, World};

pub(crate) use file::FiledRoute;
use path::RoutePath;
pub(crate) use saving::SavedRoute;

/// A line of points that an object follows at a steady speed, there and back. Its model's +Z, which is
/// the front in glTF, faces ahead.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Route {
    points: Vec<DVec2>,
    speed: f64,
    is_loop: bool,
    /// Above the ground. Without it, the object keeps its own Y.
    clearance: Option<f64>,
}

impl Route {
    /// Through two `points` or more, each of X and Z, at `speed` m/s. The object keeps its height.
    pub fn new(points: impl IntoIterator<Item = DVec2>, speed: f64) -> Self {
        Self { points: points.into_iter().collect(), speed, is_loop: false, clearance: None }
    }

    /// Has it keep `metres` above the terrain.
    pub fn above_ground(self, metres: f64) -> Self {
        Self { clearance: Some(metres), ..self }
    }

    /// Sets whether it goes on from the last point to the first, in place of turning back.
    pub fn looping(self, is_loop: bool) -> Self {
        Self { is_loop, ..self }
    }

    fn path(&self) -> Result<RoutePath> {
        check_range("route speed", self.speed, file::SPEEDS)?;
        check_range("route height", self.clearance.unwrap_or(0.0), COORDINATES)?;
        RoutePath::new(&self.points, self.is_loop, self.speed)
    }
}

struct Follower {
    object: ObjectId,
    route: Route,
    path: RoutePath,
    start: Duration,
    /// Its Y and its scale stay, and its rotation turns its model before the route does.
    rest: Transform,
}

impl Follower {
    fn pose(&self, world: &World, now: Duration) -> Transform {
        let (DVec2 { x, y: z }, yaw) = self.path.at((now - self.start).as_secs_f64());
        let above = |clearance| world.terrain().height_at(x, z) + clearance;
        let mut pose = self.rest.with_rotation(DQuat::from_rotation_y(yaw) * self.rest.rotation);
        // One that has since been given a parent moves in that object's axes.
        let clearance =
            self.route.clearance.filter(|_| matches!(world.object_parent(self.object), Ok(None)));
        pose.position = DVec3::new(x, clearance.map_or(self.rest.position.y, above), z);
        pose
    }
}

#[derive(Default)]
pub(crate) struct Routes {
    followers: BTreeMap<ThingId, Follower>,
    /// As the files last had them. The host's own route for an object stands until these change.
    filed: BTreeMap<ThingId, FiledRoute>,
}

impl Routes {
    pub fn read_files(&mut self, world: &mut World, now: Duration) -> Result<()> {
        let new = world.resident_data::<FiledRoute>().map(|(id, route)| (id, route.clone()));
        let old = std::mem::replace(&mut self.filed, new.collect());
        self.followers.retain(|id, _| self.filed.contains_key(id) || !old.contains_key(id));
        let all = self.filed.clone();
        let follow = |(id, filed): (ThingId, FiledRoute)| {
            let object = world.object_id(id)?;
            if old.get(&id) != Some(&filed) {
                // As if it had always had this route, so that an edit shows the same as a fresh start.
                return self.start(world, object, &filed.route, filed.pose, [Duration::ZERO, now]);
            }
            let Some(follower) = self.followers.get(&id) else { return Ok(()) };
            // If the rest of its table has changed, the world has put it back where that has it.
            world.teleport_object(object, follower.pose(world, now))?;
            mark_moving(world, object)
        };
        // One that fails keeps no other from starting.
        Vec::from_iter(all.into_iter().map(follow)).into_iter().collect()
    }

    pub fn set(
        &mut self,
        world: &mut World,
        object: ObjectId,
        route: Option<Route>,
        now: Duration,
    ) -> Result<()> {
        let rest = world.object_transform(object)?.with_rotation(DQuat::IDENTITY);
        if route.as_ref().is_some_and(|route| route.clearance.is_some())
            && world.object_parent(object)?.is_some()
        {
            let cause = "an object with a parent moves relative to that, not to the ground";
            return Err(Error::argument("route", cause));
        }
        match route {
            Some(route) => self.start(world, object, &route, rest, [now; 2])?,
            None => _ = self.followers.remove(&object.into()),
        }
        Ok(())
    }

    fn start(
        &mut self,
        world: &mut World,
        object: ObjectId,
        route: &Route,
        rest: Transform,
        [start, now]: [Duration; 2],
    ) -> Result<()> {
        let mut follower =
            Follower { object, route: route.clone(), path: route.path()?, start, rest };
        world.teleport_object(object, follower.pose(world, now))?;
        mark_moving(world, object)?;
        // A handle that was taken while it lay in its cell is slower to use.
        follower.object = world.object_id(object.into())?;
        self.followers.insert(object.into(), follower);
        Ok(())
    }

    pub fn advance(&mut self, world: &mut World, now: Duration) {
        self.followers.retain(|id, follower| {
            match world.move_object(follower.object, follower.pose(world, now)) {
                Ok(()) => return true,
                Err(Error::StaleHandle) => {}
                Err(error) => log::warn!("the object {id} leaves its route: {error}"),
            }
            false
        });
    }
}
