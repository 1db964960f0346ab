//! The things that are changing, and how each is sampled in a tick.
//!
//! Each has a *drift*: a count that rises a little in every tick, and by much when it does what a client could
//! not have foreseen. A connection remembers the drift at which it last sent a thing, so its priority is a
//! difference, and no connection has an accumulator of its own to update.

use glam::{DQuat, DVec3, Vec3};
use rainshadow_physics::Physics;
use rainshadow_physics::internals::{Carriage, SharedBody, SharedMotion, turn_between};
use rainshadow_world::views::objects::{HeldObject, ObjectView};
use rainshadow_world::{ThingId, Transform, World};

use crate::game::state::look::LookTraits;
use crate::game::wire::RATE;
use crate::game::wire::motion::{PackedMotion, Presence};
use crate::game::wire::snapshot::ThingKey;

/// Drifts: for a tick of a body's motion, in which two solvers part; for one of any other; for an unforeseen
/// 1 m/s or radian a second; for stopping; and for any other news.
const SIMULATED: f32 = 16.0;
const RECKONED: f32 = 2.0;
const PER_SPEED: f32 = 400.0;
const PER_SPIN: f32 = 50.0;
const STOPPING: f32 = 1024.0;
pub const NEWS: f32 = 4096.0;
/// A thing counts half at this many metres, and falls off as the square beyond.
const HALF_WEIGHT_AT: f32 = 32.0;
/// However far it is, it counts this much.
const LEAST_WEIGHT: f32 = 1.0 / 64.0;
/// It is a mover until it has been still for so many ticks.
const LINGER: u8 = 30;

/// All that a connection reads of each mover in every datagram, kept small and together.
#[derive(Clone, Copy, Default)]
pub struct Beacon {
    pub position: Vec3,
    /// Zero for a thing that is nowhere.
    falloff: f32,
    pub drift: u32,
}

impl Beacon {
    #[inline]
    pub fn weighted_drift(&self, viewer: Vec3, sent_drift: u32) -> f32 {
        let weight = 1.0 / (1.0 + self.position.distance_squared(viewer) * self.falloff);
        self.drift.wrapping_sub(sent_drift) as i32 as f32 * weight.max(LEAST_WEIGHT)
    }

    pub fn place(&mut self, position: DVec3) {
        (self.position, self.falloff) = (position.as_vec3(), HALF_WEIGHT_AT.powi(-2));
    }

    /// For a thing that becomes a mover again. Each connection counts from zero.
    pub fn afresh(self) -> Self {
        Self { drift: 0, ..self }
    }

    pub fn ground(&self) -> Option<glam::Vec2> {
        (self.falloff > 0.0).then(|| glam::Vec2::new(self.position.x, self.position.z))
    }

    pub fn add_drift(&mut self, drift: f32) {
        self.drift = self.drift.wrapping_add(drift.min(1e6) as u32);
    }
}

/// A thing's motion as it is sent, and the tick at which anything of it last changed.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub motion: PackedMotion,
    pub changed_at: u32,
}

/// What a thing is sampled from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub world: &'a World,
    pub physics: &'a Physics,
    pub tick: u32,
    pub is_paused: bool,
}

pub struct Mover {
    pub thing: u32,
    pub key: ThingKey,
    pub priority: f32,
    pub sample: Sample,
    /// Of an object: its slot in the world, which may be out of date.
    pub slot: Option<u32>,
    traits: Option<LookTraits>,
    /// Its exact pose at the tick before, and its count of jumps then.
    before: Option<(DVec3, DQuat, u32)>,
    /// How its velocity changed in the tick before.
    acceleration: Vec3,
    still_for: u8,
    /// What the serial pass has to see to.
    pub needs_look: bool,
    pub has_left_slot: bool,
}

impl Mover {
    pub fn new(thing: u32, key: ThingKey, priority: f32, sample: Sample) -> Self {
        let (slot, traits, before, acceleration, still_for, needs_look, has_left_slot) =
            Default::default();
        Self {
            thing,
            key,
            priority,
            sample,
            slot,
            traits,
            before,
            acceleration,
            still_for,
            needs_look,
            has_left_slot,
        }
    }

    /// A client has it where the files do, so only how it leaves that place is news.
    pub fn start_as_filed(&mut self, world: &World, id: ThingId) {
        if let Some(HeldObject { local: Transform { position, rotation, .. }, .. }) =
            world.filed_object(id)
        {
            self.sample.motion = PackedMotion::of(
                SharedMotion { position, rotation, is_resting: true, ..Default::default() },
                0,
            );
        }
    }

    pub fn has_settled(&self) -> bool {
        self.still_for >= LINGER
    }

    pub fn needs_attention(&self) -> bool {
        self.needs_look || self.has_left_slot || self.has_settled()
    }

    pub fn note_news(&mut self, beacon: &mut Beacon, tick: u32) {
        (self.sample.changed_at, self.still_for) = (tick, 0);
        beacon.add_drift(NEWS * self.priority.max(1.0));
    }

    pub fn set_presence(&mut self, presence: Presence, beacon: &mut Beacon, tick: u32) {
        if self.sample.motion.presence != presence {
            (self.sample.motion, self.traits, self.before) =
                (self.sample.motion.with(presence), None, None);
            self.note_news(beacon, tick);
        }
    }

    #[inline]
    pub fn update(&mut self, beacon: &mut Beacon, sources: Sources<'_>) {
        self.still_for = self.still_for.saturating_add(1);
        let jumps = self.sample.motion.jumps;
        let found = match self.key {
            ThingKey::Plant(_) => return,
            ThingKey::Body(SharedBody::Object(id)) => {
                let held = self.slot.and_then(|slot| sources.world.held_object(slot));
                let Some(held) = held.filter(|held| held.object.id == id) else {
                    self.has_left_slot = self.slot.is_some();
                    let is_gone = ObjectView::of(sources.world).added().slot_of(id).is_none();
                    if is_gone && self.sample.motion.is_placed() {
                        self.set_presence(Presence::Gone, beacon, sources.tick);
                    }
                    return;
                };
                beacon.place(held.object.transform.position);
                let Some(found) = self.sample_object(&held, sources) else {
                    return self.still_for = 0;
                };
                found
            }
            ThingKey::Body(body) => {
                let Some(motion) = sources.physics.shared_motion(body) else {
                    return self.set_presence(Presence::Gone, beacon, sources.tick);
                };
                beacon.place(motion.position);
                (motion, jumps, true)
            }
        };
        self.take(found, beacon, sources);
    }

    /// Its motion, its jumps, and whether a client simulates it. One that an assembly carries has none while that moves.
    #[inline]
    fn sample_object(
        &mut self,
        held: &HeldObject<'_>,
        sources: Sources<'_>,
    ) -> Option<(SharedMotion, u8, bool)> {
        let traits = Some(LookTraits::of(held));
        if self.traits != traits {
            (self.traits, self.needs_look) = (traits, true);
        }
        let (position, rotation, object) = (held.local.position, held.local.rotation, held.object);
        let before = self.before.replace((position, rotation, object.jumps));
        let (jumps, resting) = (
            self.sample.motion.jumps,
            SharedMotion { position, rotation, is_resting: true, ..Default::default() },
        );
        // A prop follows its joint by itself.
        let has_jumped =
            held.parent.is_none() && before.is_some_and(|(.., count)| count != object.jumps);
        Some(match sources.physics.carriage(object.id) {
            Carriage::Assembled { is_resting } if !(is_resting || sources.is_paused) => {
                return None;
            }
            Carriage::Assembled { .. } => (resting, jumps, false),
            Carriage::Own(motion) => {
                // The host has put it elsewhere since the step, and its body will follow.
                let is_put = motion.position.distance_squared(position) > 1e-6;
                let was_resting = before.is_none() && self.sample.motion.is_placed();
                let is_far =
                    was_resting && self.sample.motion.unpacked().position.distance(position) > 2.0;
                (
                    if is_put { resting } else { motion },
                    jumps + u8::from(has_jumped || is_far),
                    true,
                )
            }
            Carriage::Free => match before {
                Some((from, turned, _)) if (from, turned) == (position, rotation) => {
                    (resting, jumps, false)
                }
                Some((from, turned, _)) if object.is_awake && !has_jumped => {
                    let spin = if turned == rotation {
                        DVec3::ZERO
                    } else {
                        turn_between(turned, rotation)
                    };
                    let [velocity, spin] =
                        [position - from, spin].map(|step| step * f64::from(RATE));
                    (SharedMotion { velocity, spin, is_resting: false, ..resting }, jumps, false)
                }
                // What is moved once is put there. What has only just begun to move has gone a short way.
                _ => {
                    let is_far = self.sample.motion.unpacked().position.distance(position) > 0.5;
                    (resting, jumps + u8::from(has_jumped || is_far), false)
                }
            },
        })
    }

    #[inline]
    fn take(
        &mut self,
        (motion, jumps, is_simulated): (SharedMotion, u8, bool),
        beacon: &mut Beacon,
        sources: Sources<'_>,
    ) {
        let motion = SharedMotion { is_resting: motion.is_resting || sources.is_paused, ..motion };
        let (was, now) = (self.sample.motion, PackedMotion::of(motion, jumps));
        if now.presence == Presence::Resting && now == was {
            return;
        }
        self.sample.motion = now;
        if !was.is_placed() || was.jumps != now.jumps {
            return self.note_news(beacon, sources.tick);
        }
        let [change, turn] = now.speeds_since(&was);
        // A client foresees gravity, and whatever else stays the same from tick to tick.
        let foreseen = if is_simulated {
            std::mem::replace(&mut self.acceleration, change)
        } else {
            Vec3::ZERO
        };
        let surprise = PER_SPEED * (change - foreseen).length().min(change.length())
            + PER_SPIN * turn.length();
        let switch = if now.presence != was.presence && is_simulated { STOPPING } else { 0.0 };
        let steady = if is_simulated { SIMULATED } else { RECKONED };
        beacon.add_drift((steady + surprise + switch) * self.priority);
        (self.sample.changed_at, self.still_for) = (sources.tick, 0);
    }
}
