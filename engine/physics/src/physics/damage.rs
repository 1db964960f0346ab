//! Blasts, breakable objects and built parts, as a host has them.

use rainshadow_core::error::{Error, Result};
use rainshadow_world::{ObjectId, ThingId, World};

use super::Physics;
use super::bodies::mark_moving;
use crate::blast::Blast;
use crate::body::Body;
use crate::breaking::Breakable;
use crate::building::BuiltPart;

/// What has become of an object that can break.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Damage {
    /// How many separate parts it is in. All that still stands counts as one.
    pub clusters: usize,
    /// The highest Y of any of them.
    pub top: f64,
    /// The share of its volume that has come loose or been shattered.
    pub loose: f64,
    /// Whether any of it moves.
    pub is_awake: bool,
}

impl Physics {
    /// Has a blast go off in the next tick. That tick waits for any pieces that are not ready.
    pub fn blast(&mut self, blast: Blast) -> Result<()> {
        blast.check().map(|()| self.blasts.push(blast))
    }

    /// Starts to get ready, on other threads, the pieces that a blast would need. Call it when the fuse
    /// is lit. It returns whether they are all ready, and may be called again until they are.
    pub fn prepare_blast(&mut self, world: &World, blast: Blast) -> Result<bool> {
        self.check(world)?;
        blast.check()?;
        let pending = self.breaking.anticipate_blast(world, &self.solver, &blast)?;
        Ok(pending.iter().all(|pieces| pieces.is_ready()))
    }

    /// Says how an object breaks, or with `None` that it does not, whatever the files say. It is mended.
    pub fn set_breakable(
        &mut self,
        world: &mut World,
        object: ObjectId,
        breakable: Option<Breakable>,
    ) -> Result<()> {
        breakable.iter().try_for_each(Breakable::check)?;
        if self.building.has(object.into()) {
            return Err(Error::argument("object", "it is a part of a building"));
        }
        self.mend(world, object)?;
        self.breaking.catalogue.given.insert(object.into(), breakable.map(Into::into));
        Ok(())
    }

    /// Takes an object's pieces away, and shows it whole where it was when it broke.
    pub fn mend(&mut self, world: &mut World, object: ObjectId) -> Result<()> {
        self.check(world)?;
        world.object_pose(object)?;
        self.clear_ruin(world, object.into());
        Ok(())
    }

    pub(super) fn clear_ruin(&mut self, world: &mut World, id: ThingId) {
        self.budget.spare(|(thing, _)| *thing == id);
        self.breaking.mend(world, &mut self.solver, &mut self.scenery, id);
    }

    /// It is `None` for an object that cannot break.
    pub fn damage(&mut self, world: &World, object: ObjectId) -> Result<Option<Damage>> {
        self.check(world)?;
        let (id, at) = (ThingId::from(object), world.object_pose(object)?);
        if let Some(ruin) = self.breaking.ruins.get(&id).filter(|ruin| ruin.is_broken) {
            let (mut top, mut standing) = (None, 0.0);
            let whole: f64 =
                (0..ruin.prefab.count()).map(|piece| ruin.prefab.convex(piece).volume).sum();
            for piece in (0..ruin.prefab.count()).filter(|piece| ruin.graph.contains(*piece)) {
                let (pose, convex) =
                    (ruin.motion_of(&self.solver, piece).pose, ruin.prefab.convex(piece));
                let own =
                    convex.hull.points().iter().map(|corner| (pose * *corner).y).reduce(f64::max);
                top = top.into_iter().chain(own).reduce(f64::max);
                standing += if ruin.graph.is_grounded(piece) { convex.volume } else { 0.0 };
            }
            let (top, mut bodies) = (top.unwrap_or(at.position.y), ruin.bodies.values());
            let clusters = bodies.len() + usize::from(standing > 0.0);
            let is_awake = bodies.any(|body| self.solver.state(*body).is_awake);
            return Ok(Some(Damage { clusters, top, loose: 1.0 - standing / whole, is_awake }));
        }
        if self.breaking.catalogue.find(world, id, world.object_bounds_of(object)?)?.is_none() {
            return Ok(None);
        }
        let model = world.object_model(object)?;
        let vertices = model.data().submeshes.iter().flat_map(|submesh| &submesh.vertices);
        let heights =
            vertices.map(|vertex| (at.rotation * (vertex.position.as_dvec3() * at.scale)).y);
        let (top, is_awake) =
            (at.position.y + heights.fold(f64::MIN, f64::max), self.is_asleep(id) == Some(false));
        Ok(Some(Damage { clusters: 1, top, loose: 0.0, is_awake }))
    }

    /// Makes an object a part of a building, and joins it to every part whose shape it touches. It stands
    /// while a chain of joints leads to a part that rests on the ground or on a fixed object. Otherwise it
    /// falls, with all that it is joined to. `body` gives its shape and matter.
    ///
    /// Removing the object from the world removes the part.
    pub fn add_part(&mut self, world: &mut World, object: ObjectId, body: Body) -> Result<()> {
        self.check(world)?;
        let part = self.make_part(world, object, body)?;
        self.catch_up(world)?;
        self.building.add(world, &mut self.solver, &mut self.scenery, part)
    }

    pub(super) fn make_part(
        &mut self,
        world: &mut World,
        object: ObjectId,
        body: Body,
    ) -> Result<BuiltPart> {
        body.check()?;
        let id = ThingId::from(object);
        if self.building.has(id)
            || self.breaking.ruins.contains_key(&id)
            || world.object_parent(object)?.is_some()
        {
            return Err(Error::argument(
                "part",
                "the object is a part already, is broken, or has a parent",
            ));
        }
        let solid = self.solids.get(
            &world.object_model(object)?,
            world.object_pose(object)?.scale,
            body.shape,
        )?;
        self.drop_body(id);
        self.breaking.catalogue.given.insert(id, None);
        Ok(BuiltPart { object: world.hold_object(object)?.0, body, solid })
    }

    /// Takes a part out of its building. The object stays where it is, and is fixed.
    pub fn remove_part(&mut self, object: ObjectId) -> Result<()> {
        self.building.remove(object.into())
    }

    /// Joins two parts, whether or not they touch.
    pub fn join_parts(&mut self, one: ObjectId, other: ObjectId) -> Result<()> {
        self.building
            .graph
            .join(self.building.number(one.into())?, self.building.number(other.into())?)
    }

    /// Breaks the joint between two parts, if they have one.
    pub fn cut_parts(&mut self, one: ObjectId, other: ObjectId) -> Result<()> {
        self.building
            .graph
            .cut(self.building.number(one.into())?, self.building.number(other.into())?)
    }

    /// Whether the ground holds a part up.
    pub fn is_grounded(&self, part: ObjectId) -> Result<bool> {
        Ok(self.building.graph.is_grounded(self.building.number(part.into())?))
    }

    pub(super) fn settle_building(&mut self, world: &mut World) -> Result<()> {
        for object in self.building.settle(
            world,
            &mut self.solver,
            &mut self.scenery,
            self.settings.merge_error,
        )? {
            if self.solver.carrier(object.into()).is_some() {
                mark_moving(world, object)?;
            }
            self.follow_family(world, object)?;
        }
        Ok(())
    }
}
