//! The tick: its stages in their order, and how many ticks a frame is due.

mod saving;

use std::ops::DerefMut;
use std::time::{Duration, Instant};

use glam::DVec3;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_navigation::Navigation;
use rainshadow_physics::Physics;
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::packs::CollisionPrefetch;
use rainshadow_world::{ObjectId, World};

use crate::access::{Shared, WorldAccess};
use crate::agent_id::GroupId;
use crate::agents::{AgentGroup, Agents, Services};
use crate::encounters::{Director, Onlookers, warn_of_homeless};
use crate::event::{Occupant, SimEvent, TriggerId};
use crate::routes::{Route, Routes};
use crate::timestep::Timestep;
use crate::triggers::{Trigger, Triggers};

const STAGES: [&str; 8] =
    ["clock", "commands", "routes", "navigation", "agents", "animation", "physics", "triggers"];
/// In m/s. A viewer that moves faster has jumped, and has passed through nothing on its way.
const JUMP_SPEED: f64 = 3000.0;
const LONGEST_CATCH_UP: Duration = Duration::from_secs(3600);

/// How long a tick took. Nothing in the simulation depends on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TickTimes([Duration; STAGES.len()]);

impl TickTimes {
    /// The whole tick.
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }

    /// Each stage by its name, in the order in which they ran.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        STAGES.into_iter().zip(self.0)
    }
}

/// Runs one world in ticks of a fixed length. The same world, viewers and commands give the same result.
///
/// A tick moves the world's clock, runs the host's commands, moves objects along their routes and [agents](Agents) along their paths,
/// [animates](World::animate) them, steps the [physics](Physics), and then finds who has entered and left each trigger.
pub struct Simulation {
    /// The world's id, and the edition of its files that the routes and triggers came from.
    world: (u64, u64),
    timestep: Timestep,
    catch_up: Duration,
    /// Where the latest tick had them.
    viewers: Vec<DVec3>,
    /// The way that each of them faces, as far as the host has said.
    facings: Vec<DVec3>,
    routes: Routes,
    navigation: Navigation,
    agents: Agents,
    director: Director,
    physics: Physics,
    triggers: Triggers,
    prefetch: CollisionPrefetch,
    times: Vec<TickTimes>,
    /// Those that no call has returned yet.
    events: Vec<SimEvent>,
}

impl Simulation {
    /// Starts a world, at 60 ticks a second, and puts its routed objects at their first points. Its
    /// files' routes and triggers count if it was opened with [`registry`](crate::registry).
    pub fn new(world: &mut World) -> Result<Self> {
        // Routes come first, so that physics finds their objects where they start.
        let (mut routes, mut triggers) = (Routes::default(), Triggers::default());
        triggers.read_files(world);
        routes.read_files(world, Duration::ZERO)?;
        let (mut navigation, mut physics) = (Navigation::new(world), Physics::new(world)?);
        let mut agents = Agents::default();
        warn_of_homeless(world);
        agents.read_files(&mut Services {
            world,
            navigation: &mut navigation,
            physics: &mut physics,
        })?;
        Ok(Self {
            world: (WorldVersion::of(world).id, world.edition()),
            timestep: Timestep::new(60),
            catch_up: Duration::from_millis(250),
            viewers: Vec::new(),
            facings: Vec::new(),
            routes,
            navigation,
            agents,
            director: Director::default(),
            physics,
            triggers,
            prefetch: CollisionPrefetch::default(),
            times: Vec::new(),
            events: Vec::new(),
        })
    }

    /// Its bodies.
    pub fn physics(&self) -> &Physics {
        &self.physics
    }

    /// The same, to add to them, push them or query them between ticks.
    pub fn physics_mut(&mut self) -> &mut Physics {
        &mut self.physics
    }

    /// Its navigation mesh.
    pub fn navigation(&self) -> &Navigation {
        &self.navigation
    }

    /// The same, to ask it for paths or to add links.
    pub fn navigation_mut(&mut self) -> &mut Navigation {
        &mut self.navigation
    }

    /// Its agents.
    pub fn agents(&self) -> &Agents {
        &self.agents
    }

    /// The same, to give them orders and behaviours.
    pub fn agents_mut(&mut self) -> &mut Agents {
        &mut self.agents
    }

    /// Adds a group of agents. Each appears once a viewer is near and its tile has been built.
    pub fn add_agents(&mut self, world: &World, group: AgentGroup) -> Result<GroupId> {
        self.check(world)?;
        self.agents.add_group(world, group)
    }

    /// Removes a group, with its agents and their objects.
    pub fn remove_agents(&mut self, world: &mut World, group: GroupId) -> Result<()> {
        self.check(world)?;
        let Self { navigation, physics, .. } = self;
        self.agents.remove_group(&mut Services { world, navigation, physics }, group)
    }

    /// Has all the agents near `viewers` appear now, and waits for their tiles, as a loading screen would.
    pub fn place_agents(&mut self, world: &mut World, viewers: &[DVec3]) -> Result<()> {
        self.begin(world, viewers)?;
        let Self { navigation, physics, events, .. } = self;
        self.agents.settle(&mut Services { world, navigation, physics }, viewers, events)
    }

    /// Says which way each viewer faces, so that an encounter may begin behind its back. One that is left out
    /// sees all round.
    pub fn set_facings(&mut self, directions: &[DVec3]) -> Result<()> {
        let unit = |way: &DVec3| {
            way.try_normalize().ok_or_else(|| Error::argument("facing", "it has no direction"))
        };
        self.facings = directions.iter().map(unit).collect::<Result<_>>()?;
        Ok(())
    }

    /// Sets the ticks a second, from 1 to 1,000.
    pub fn set_rate(&mut self, rate: u32) -> Result<()> {
        check_range("ticks a second", rate.into(), 1.0..=1000.0)?;
        self.timestep.set_rate(rate);
        Ok(())
    }

    /// Sets the most time that one [`Self::update`] catches up: 0.25 s unless it is set, and an hour at
    /// most. The rest is dropped, so that a slow frame does not make the next slower still.
    pub fn set_catch_up(&mut self, most: Duration) {
        self.catch_up = most.min(LONGEST_CATCH_UP);
    }

    /// How many ticks have run.
    pub fn ticks(&self) -> u64 {
        self.timestep.ticks
    }

    /// The sum of their steps. Unlike the world's clock, it is never set back.
    pub fn time(&self) -> Duration {
        self.timestep.time()
    }

    /// The times of the ticks that the latest call ran.
    pub fn tick_times(&self) -> &[TickTimes] {
        &self.times
    }

    /// Runs the ticks that are due once `elapsed` more has passed, which may be none, and tells the world
    /// [where between them](World::set_frame_blend) the next frame lies. Call it once a frame.
    pub fn update(
        &mut self,
        world: &mut World,
        elapsed: Duration,
        viewers: &[DVec3],
    ) -> Result<Vec<SimEvent>> {
        self.update_with(world, elapsed, viewers, |_, _| Ok(()))
    }

    /// The same, and `commands` is called in each tick, with its step. What it moves is drawn moving
    /// smoothly. An error of its own ends that tick, and drops those that were still due. The next call
    /// returns the events so far.
    pub fn update_with(
        &mut self,
        world: &mut World,
        elapsed: Duration,
        viewers: &[DVec3],
        commands: impl FnMut(&mut World, Duration) -> Result<()>,
    ) -> Result<Vec<SimEvent>> {
        self.run_ticks(world, elapsed, viewers, commands)
    }

    /// [`Self::update`] for a thread of its own, which shares the world with one that draws. `lock` is
    /// called whenever the world is needed, and what it gives is dropped while the solver runs. A frame that is
    /// drawn meanwhile shows the tick before.
    ///
    /// With a pack from an address, no time passes until what lies around the objects near the viewers has
    /// been downloaded. A tick would otherwise wait for that with the world locked.
    pub fn update_shared<Guard: DerefMut<Target = World>>(
        &mut self,
        lock: impl FnMut() -> Guard,
        elapsed: Duration,
        viewers: &[DVec3],
    ) -> Result<Vec<SimEvent>> {
        let mut access = Shared { lock, guard: None };
        let is_ready = self.prefetch.is_ready(access.world(), viewers);
        let elapsed = if is_ready { elapsed } else { Duration::ZERO };
        self.run_ticks(&mut access, elapsed, viewers, |_, _| Ok(()))
    }

    fn run_ticks(
        &mut self,
        access: &mut impl WorldAccess,
        elapsed: Duration,
        viewers: &[DVec3],
        mut commands: impl FnMut(&mut World, Duration) -> Result<()>,
    ) -> Result<Vec<SimEvent>> {
        self.begin(access.world(), viewers)?;
        let due = self.timestep.pass(elapsed.min(self.catch_up));
        for left in (1..=due).rev() {
            // Viewers go evenly through the ticks, so that they have a speed and cross what they pass.
            let reach = JUMP_SPEED * self.timestep.next_step().as_secs_f64() * left as f64;
            let place = |(index, to): (usize, &DVec3)| match self.viewers.get(index) {
                Some(from) if left > 1 && from.distance(*to) < reach => {
                    from.lerp(*to, 1.0 / left as f64)
                }
                _ => *to,
            };
            self.viewers = viewers.iter().enumerate().map(place).collect();
            self.run_tick(access, &mut commands)?;
        }
        access.world().set_frame_blend(self.timestep.blend())?;
        Ok(std::mem::take(&mut self.events))
    }

    /// Runs one tick, as a server or a test does. The next frame shows that tick.
    pub fn tick(&mut self, world: &mut World, viewers: &[DVec3]) -> Result<Vec<SimEvent>> {
        self.timestep.align();
        let (step, catch_up) = (self.timestep.next_step(), self.catch_up);
        self.catch_up = step;
        let events = self.update(world, step, viewers);
        self.catch_up = catch_up;
        events
    }

    fn begin(&mut self, world: &mut World, viewers: &[DVec3]) -> Result<()> {
        self.check(world)?;
        let mut coordinates = viewers.iter().flat_map(DVec3::to_array);
        coordinates.try_for_each(|value| check_range("viewer", value, COORDINATES))?;
        self.times.clear();
        if std::mem::replace(&mut self.world.1, world.edition()) != world.edition() {
            self.read_files(world)?;
        }
        Ok(())
    }

    fn check(&self, world: &World) -> Result<()> {
        let is_own = WorldVersion::of(world).id == self.world.0;
        is_own.then_some(()).ok_or_else(|| Error::argument("world", "the simulation runs another"))
    }

    fn read_files(&mut self, world: &mut World) -> Result<()> {
        self.triggers.read_files(world);
        warn_of_homeless(world);
        let routed = self.routes.read_files(world, self.timestep.time());
        let Self { navigation, physics, .. } = self;
        self.agents.read_files(&mut Services { world, navigation, physics }).and(routed)
    }

    fn run_tick(
        &mut self,
        access: &mut impl WorldAccess,
        commands: &mut impl FnMut(&mut World, Duration) -> Result<()>,
    ) -> Result<()> {
        profiling::function_scope!();
        let world = access.world();
        let (step, mut last) = (self.timestep.next_step(), Instant::now());
        let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed();

        let events = &mut self.events;
        let first = world.advance(step, &self.viewers)?;
        self.timestep.count_tick();
        events.extend(first.into_iter().map(|event| SimEvent::Weather { viewer: 0, event }));
        for viewer in 1..self.viewers.len() {
            let own = world.viewer(viewer).into_iter().flat_map(|viewer| viewer.events());
            events.extend(own.cloned().map(|event| SimEvent::Weather { viewer, event }));
        }
        let clock = lap();
        commands(world, step)?;
        let commands = lap();
        self.routes.advance(world, self.timestep.time());
        let routes = lap();
        self.navigation.update(world, &self.viewers)?;
        let searching = lap();
        let mut services =
            Services { world, navigation: &mut self.navigation, physics: &mut self.physics };
        let onlookers = Onlookers { positions: &self.viewers, facings: &self.facings };
        self.director.tick(
            (&mut self.agents, &mut services),
            self.timestep.time(),
            onlookers,
            events,
        );
        self.agents.tick(&mut services, step, &self.viewers, events);
        let agents = lap();
        events.extend(
            world.animate().into_iter().map(|(object, mark)| SimEvent::Mark { object, mark }),
        );
        let animation = lap();
        self.physics.gather(world, step, &self.viewers)?;
        access.release()?;
        self.physics.solve(step)?;
        let solving = lap();
        self.navigation.wait_for_tiles();
        let navigation = searching + lap();
        let world = access.world();
        // Waiting for a frame to let go of the world is not the tick's work.
        lap();
        events.extend(self.physics.publish(world)?.into_iter().map(SimEvent::Physics));
        let physics = solving + lap();
        self.triggers.sense(world, &self.viewers, events);
        self.times.push(TickTimes([
            clock,
            commands,
            routes,
            navigation,
            agents,
            animation,
            physics,
            lap(),
        ]));
        Ok(())
    }

    /// Puts an object at a route's first point, from where the ticks move it. It and its descendants
    /// become [`Flags::MOVING`](rainshadow_world::Flags::MOVING). The route sets its whole rotation, so give a model that
    /// does not face +Z a parent that does. `None` stops it where it is, and leaves its flags.
    pub fn set_route(
        &mut self,
        world: &mut World,
        object: ObjectId,
        route: Option<Route>,
    ) -> Result<()> {
        self.check(world)?;
        self.routes.set(world, object, route, self.timestep.time())
    }

    /// Adds a trigger. Whoever is in it enters at the next tick.
    pub fn add_trigger(&mut self, world: &World, trigger: Trigger) -> Result<TriggerId> {
        self.check(world)?;
        self.triggers.add(world, trigger)
    }

    /// Removes a trigger with no events, and releases the cells that it holds.
    pub fn remove_trigger(&mut self, id: TriggerId) -> Result<()> {
        self.triggers.remove(id)
    }

    /// Who was in a trigger at the latest tick: viewers first, and then objects by their ids.
    pub fn occupants(&self, id: TriggerId) -> Result<&[Occupant]> {
        self.triggers.occupants(id)
    }

    /// Whether a trigger holds cells, and they are [ready](rainshadow_world::Prefetch::is_ready). A
    /// corridor's far door can wait for this.
    pub fn is_loaded(&self, id: TriggerId) -> Result<bool> {
        self.triggers.is_loaded(id)
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Simulation").field("ticks", &self.ticks()).finish_non_exhaustive()
    }
}
