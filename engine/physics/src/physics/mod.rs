//! [`Physics`], which owns all the parts and offers them to a host.

mod bodies;
mod damage;
mod debris;
mod files;
mod following;
mod publishing;
mod ragdolls;
mod recorded;
mod replica;
mod saving;
mod tick;
mod walkers;

use std::time::Duration;

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::{ThingId, World};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blast::Blast;
use crate::body::SolidCache;
use crate::breaking::{Blow, Breaking};
use crate::budget::BreakBudget;
use crate::building::Building;
use crate::debris::Debris;
use crate::dormancy::Dormancy;
use crate::event::{EventFilter, PhysicsEvent};
use crate::impacts::{Impact, ImpactFinder};
use crate::joints::Joints;
use crate::queries::{Cast, CastHit};
use crate::ragdoll::Ragdolls;
use crate::scenery::Scenery;
use crate::settings::PhysicsSettings;
use crate::shared::StructureChange;
use crate::solver::Solver;
use crate::walker::Walkers;
use bodies::ObjectBody;
pub use bodies::mark_moving;
pub use damage::Damage;
use files::FileState;
use following::Occupants;
pub use publishing::{Carriage, Published};
pub use replica::{BodyReport, ReplicaCounts, SNAP_DISTANCE, fading_share};

/// A cast makes the tiles along this many metres at a time, and stops at the first hit.
const STRETCH: f64 = 16.0;

/// How much a [`Physics`] has to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicsStats {
    /// Dynamic bodies, among them loose pieces and clusters.
    pub bodies: usize,
    /// Those of them that move.
    pub awake: usize,
    /// Breaks since the start.
    pub breaks: u64,
    /// The most in one step.
    pub breaks_per_step_max: u64,
    /// Those that wait their turn.
    pub breaks_waiting: usize,
    /// The tiles of ground that collide.
    pub tiles: usize,
}

/// The rigid bodies of one world. A `rainshadow_sim::Simulation` has one, and steps it in its tick.
pub struct Physics {
    world: u64,
    settings: PhysicsSettings,
    /// The sum of its steps, and their number.
    time: Duration,
    ticks: u64,
    solver: Solver,
    scenery: Scenery,
    occupants: Occupants,
    dormancy: Dormancy,
    /// Where the latest tick had them.
    viewers: Vec<DVec3>,
    bodies: FxHashMap<ThingId, ObjectBody>,
    solids: SolidCache,
    joints: Joints,
    walkers: Walkers,
    ragdolls: Ragdolls,
    debris: Option<Debris>,
    finder: ImpactFinder,
    /// The latest step's, and the blasts that go off in the next.
    impacts: Vec<Impact>,
    blasts: Vec<Blast>,
    breaking: Breaking,
    building: Building,
    /// Of an object and one of its pieces. A built part has no piece.
    budget: BreakBudget<(ThingId, Option<u32>), Blow>,
    /// The built parts that break in this tick.
    freed_parts: Vec<(ThingId, DVec3)>,
    files: FileState,
    filter: EventFilter,
    subscribed: FxHashSet<ThingId>,
    stats: PhysicsStats,
    names: recorded::ObjectNames,
    /// On a server, the blasts that its clients have yet to be told of.
    unpublished: Vec<StructureChange>,
    /// Present on a client.
    replica: Option<replica::Replica>,
}

impl Physics {
    /// Starts the bodies, joints and blasts of a world that was opened with [`registry`](crate::registry).
    /// It waits for the pieces that the blasts of the first ten seconds need.
    pub fn new(world: &mut World) -> Result<Self> {
        let settings = PhysicsSettings::default();
        let mut physics = Self {
            world: WorldVersion::of(world).id,
            settings,
            time: Duration::ZERO,
            ticks: 0,
            solver: Solver::default(),
            scenery: Scenery::new(world),
            occupants: Occupants::default(),
            dormancy: Dormancy::default(),
            viewers: Vec::new(),
            bodies: FxHashMap::default(),
            solids: SolidCache::default(),
            joints: Joints::default(),
            walkers: Walkers::default(),
            ragdolls: Ragdolls::default(),
            debris: None,
            finder: ImpactFinder::default(),
            impacts: Vec::new(),
            blasts: Vec::new(),
            breaking: Breaking::default(),
            building: Building::default(),
            budget: BreakBudget::new(settings.breaks_per_step, settings.break_patience)?,
            freed_parts: Vec::new(),
            files: FileState::default(),
            filter: EventFilter::default(),
            subscribed: FxHashSet::default(),
            stats: PhysicsStats::default(),
            names: Default::default(),
            unpublished: Vec::new(),
            replica: None,
        };
        physics.read_files(world)?;
        physics.catch_up(world)?;
        physics.lay_ground(world, 0.0)?;
        // One that fails is reported when its blast goes off.
        physics.anticipate_blasts(world)?.iter().for_each(|pending| _ = pending.wait());
        Ok(physics)
    }

    fn check(&self, world: &World) -> Result<()> {
        let is_own = WorldVersion::of(world).id == self.world;
        is_own.then_some(()).ok_or_else(|| Error::argument("world", "the physics is another's"))
    }

    /// The first thing that a ray or a swept shape meets: the ground, an object, a trunk or a body.
    /// Collision is made along the way if it is not there, so the answer does not depend on what is
    /// loaded. It does not meet the bodies that every viewer has left behind.
    pub fn cast(&mut self, world: &World, cast: &Cast) -> Result<Option<CastHit>> {
        self.check(world)?;
        cast.check()?;
        self.catch_up(world)?;
        let (length, mut tested, mut hit) = (cast.from.distance(cast.to), Vec::new(), None);
        for stretch in 0..=(length / STRETCH) as u32 {
            let span = [stretch, stretch + 1].map(|end| length.min(f64::from(end) * STRETCH));
            self.scenery.ensure(&mut self.solver, world, cast.bounds(span).area())?;
            hit = self.solver.cast(cast, span, |collider| tested.push(collider));
            if hit.is_some() {
                break;
            }
        }
        self.solver.record_cast(cast, &tested, hit);
        Ok(hit)
    }

    /// Chooses the events that each tick returns.
    pub fn set_event_filter(&mut self, filter: EventFilter) {
        self.filter = filter;
    }

    /// Sets whether every event of one object is returned, whatever the filter.
    pub fn subscribe(&mut self, object: impl Into<ThingId>, is_subscribed: bool) {
        let id = object.into();
        _ = if is_subscribed { self.subscribed.insert(id) } else { self.subscribed.remove(&id) };
    }

    fn take_events(&mut self) -> Vec<PhysicsEvent> {
        let mut events = std::mem::take(&mut self.solver.events);
        self.record_events(&events);
        self.publish_blasts(&events);
        let breaks =
            events.iter().filter(|event| matches!(event, PhysicsEvent::Break { .. })).count()
                as u64;
        self.stats.breaks += breaks;
        self.stats.breaks_per_step_max = self.stats.breaks_per_step_max.max(breaks);
        events.retain(|event| self.filter.takes(event, &self.subscribed));
        events
    }

    /// Its counts, as of the latest tick.
    pub fn stats(&self) -> PhysicsStats {
        PhysicsStats {
            bodies: self.solver.body_count(),
            awake: self.solver.awake().count(),
            breaks_waiting: self.budget.waiting(),
            tiles: self.scenery.tile_count(),
            ..self.stats
        }
    }
}

impl std::fmt::Debug for Physics {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Physics").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
