//! What a recording holds, as plain data, and its bytes. No type of the solver shows here, so a
//! recording outlives the solver that made it.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};
use rainshadow_core::id::ThingId;

use super::columns;

/// Names a body within one recording, and is never used again. Between recordings, bodies are
/// matched by [`RecordedBody::thing`] and [`RecordedBody::part`].
pub type BodyKey = u64;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RecordedPose {
    pub position: DVec3,
    pub rotation: [f32; 4],
}

impl RecordedPose {
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: [0.0, 0.0, 0.0, 1.0] };

    pub fn new(position: DVec3, rotation: DQuat) -> Self {
        Self { position, rotation: rotation.as_quat().to_array() }
    }

    pub fn transform(&self) -> DAffine3 {
        let rotation = Quat::from_array(self.rotation).as_dquat().normalize();
        DAffine3::from_rotation_translation(rotation, self.position)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BodyStatus {
    Awake,
    Asleep,
    Kinematic,
    Fixed,
    /// Out of the simulation for now, as when its ground is not loaded.
    Disabled,
}

impl BodyStatus {
    /// In the order of their stored numbers.
    pub const ALL: [Self; 5] =
        [Self::Awake, Self::Asleep, Self::Kinematic, Self::Fixed, Self::Disabled];
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RecordedMotion {
    pub body: BodyKey,
    pub pose: RecordedPose,
    /// Of the centre of mass, in m/s.
    pub velocity: Vec3,
    /// In radians a second.
    pub spin: Vec3,
    /// In kg.
    pub mass: f32,
    pub(super) status: u32,
}

impl RecordedMotion {
    pub fn status(&self) -> BodyStatus {
        BodyStatus::ALL[self.status as usize]
    }

    pub(super) fn read_list(from: &mut Reader<'_>) -> Parsed<Vec<Self>> {
        let motions = columns::read::<Self>(from)?;
        let is_sound = motions.iter().all(|it| (it.status as usize) < BodyStatus::ALL.len());
        is_sound.then_some(motions).ok_or_else(|| STRAY_INDEX.into())
    }
}

/// One shape of a collider, which has several if it is a compound.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RecordedPart {
    /// Within its collider, or its body or query if it has no collider.
    pub pose: RecordedPose,
    pub shape: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedCollider {
    /// The number by which pairs name it. Another takes the number once it has gone.
    pub slot: u32,
    /// Within its body.
    pub pose: RecordedPose,
    pub friction: f32,
    pub restitution: f32,
    pub parts: Vec<RecordedPart>,
}

/// What seldom changes about a body.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedBody {
    pub key: BodyKey,
    pub thing: Option<ThingId>,
    /// Which of the thing's bodies it is, where it has several.
    pub part: Option<u32>,
    pub name: String,
    pub colliders: Vec<RecordedCollider>,
    /// What queries meet in place of its colliders, unless it is empty.
    pub exact: Vec<RecordedPart>,
}

impl RecordedBody {
    pub(super) fn write(&self, to: &mut Writer) {
        to.put(self.key);
        to.each(self.thing.map(ThingId::to_bits), Writer::put);
        to.each(self.part, Writer::put);
        to.text(&self.name);
        to.each(&self.colliders, |to, collider| {
            to.put(collider.slot);
            to.put(collider.pose);
            to.put([collider.friction, collider.restitution]);
            to.list(&collider.parts);
        });
        to.list(&self.exact);
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let collider = |from: &mut Reader<'_>| {
            let (slot, pose) = (from.get()?, from.get()?);
            let [friction, restitution] = from.get()?;
            Ok(RecordedCollider { slot, pose, friction, restitution, parts: from.list()? })
        };
        Ok(Self {
            key: from.get()?,
            thing: from.option(Reader::get)?.map(ThingId::from_bits),
            part: from.option(Reader::get)?,
            name: from.text()?,
            colliders: from.each(collider)?,
            exact: from.list()?,
        })
    }

    /// About what it takes in memory, and no less than it takes in a file.
    pub(super) fn bytes(&self) -> usize {
        let parts = self.colliders.iter().map(|collider| size_of_val(&*collider.parts));
        let lists = size_of_val(&*self.colliders) + size_of_val(&*self.exact);
        size_of::<Self>() + self.name.len() + lists + parts.sum::<usize>()
    }
}

/// A contact manifold: the points at which two colliders touch along one normal.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RecordedContact {
    /// Its place in [`RecordedStep::pairs`].
    pub pair: u32,
    /// How many of [`RecordedStep::points`] are its own, after those of the contacts before it.
    pub points: u32,
    /// In the world, from the pair's first collider to its second.
    pub normal: Vec3,
    /// Of the deepest point, in metres. Below 0 they have yet to touch.
    pub depth: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RecordedPoint {
    /// Within the pair's first collider.
    pub position: Vec3,
    /// Along the normal, over the whole step, in N s.
    pub impulse: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QueryKind {
    Ray,
    Sweep,
    /// One of the sweeps of a walker's step.
    Walk,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RecordedHit {
    pub body: BodyKey,
    pub position: DVec3,
    pub normal: DVec3,
    /// How far the query had gone, in metres.
    pub distance: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedQuery {
    pub kind: QueryKind,
    pub start: RecordedPose,
    /// Where it would have ended had nothing stopped it.
    pub end: DVec3,
    /// The shape that was swept.
    pub parts: Vec<RecordedPart>,
    /// The bodies that the broad phase offered it.
    pub tested: Vec<BodyKey>,
    /// What stopped it.
    pub hit: Option<RecordedHit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedEvent {
    /// Such as `break`. It is text, so that a new kind needs no new format.
    pub kind: String,
    pub things: Vec<ThingId>,
    pub position: Option<DVec3>,
    /// Such as an impulse, with its unit.
    pub figure: Option<(f64, String)>,
}

/// What one tick did, apart from moving bodies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordedStep {
    /// The slots of colliders whose boxes overlap, and of which one at least is awake.
    pub pairs: Vec<[u32; 2]>,
    pub contacts: Vec<RecordedContact>,
    pub points: Vec<RecordedPoint>,
    /// Those made since the tick before ended.
    pub queries: Vec<RecordedQuery>,
    /// How many more were made than a tick keeps.
    pub queries_left_out: u32,
    pub events: Vec<RecordedEvent>,
}

impl RecordedStep {
    /// Each contact with its points.
    pub fn manifolds(&self) -> impl Iterator<Item = (&RecordedContact, &[RecordedPoint])> {
        self.contacts.iter().scan(&*self.points, |rest, contact| {
            Some((contact, rest.split_off(..contact.points as usize)?))
        })
    }

    pub(super) fn write(&self, to: &mut Writer) {
        columns::write(to, &self.pairs);
        columns::write(to, &self.contacts);
        columns::write(to, &self.points);
        to.each(&self.queries, |to, query| {
            to.put(query.kind as u32);
            to.put(query.start);
            to.put(query.end);
            to.list(&query.parts);
            to.list(&query.tested);
            to.each(query.hit, Writer::put);
        });
        to.put(self.queries_left_out);
        to.each(&self.events, |to, event| {
            to.text(&event.kind);
            to.each(&event.things, |to, thing| to.put(thing.to_bits()));
            to.each(event.position, Writer::put);
            to.each(&event.figure, |to, (value, unit)| {
                to.put(*value);
                to.text(unit);
            });
        });
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let query = |from: &mut Reader<'_>| {
            Ok(RecordedQuery {
                kind: *from.pick(&[QueryKind::Ray, QueryKind::Sweep, QueryKind::Walk])?,
                start: from.get()?,
                end: from.get()?,
                parts: from.list()?,
                tested: from.list()?,
                hit: from.option(Reader::get)?,
            })
        };
        let event = |from: &mut Reader<'_>| {
            Ok(RecordedEvent {
                kind: from.text()?,
                things: from.each(|from| from.get().map(ThingId::from_bits))?,
                position: from.option(Reader::get)?,
                figure: from.option(|from| Ok((from.get()?, from.text()?)))?,
            })
        };
        let step = Self {
            pairs: columns::read(from)?,
            contacts: columns::read(from)?,
            points: columns::read(from)?,
            queries: from.each(query)?,
            queries_left_out: from.get()?,
            events: from.each(event)?,
        };
        let points = step.contacts.iter().map(|contact| u64::from(contact.points));
        let is_sound = points.sum::<u64>() == step.points.len() as u64
            && step.contacts.iter().all(|contact| (contact.pair as usize) < step.pairs.len());
        is_sound.then_some(step).ok_or_else(|| STRAY_INDEX.into())
    }
}
