//! The agents' stage of the tick, in its order.

use std::time::Duration;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Area;
use rainshadow_navigation::internals::{Crowd, NavMesh, Obstacle, Reach};
use rainshadow_navigation::{LinkId, PathOutcome};
use rainshadow_world::World;
use rainshadow_world::views::objects::ObjectView;

use super::agent::{Agent, Snapshot};
use super::behaviour::Thought;
use super::commands::Command;
use super::figures::{FigureWriter, Services};
use super::pipeline::run_in_order;
use super::roster::{Group, is_left_behind};
use super::spawning::{TRIES_PER_TICK, short};
use super::{Agents, CrowdSettings, Detail};
use crate::agent_id::{AgentId, GroupId};
use crate::event::{AgentEvent, SimEvent};

fn reach_of<'a>(world: &World, viewers: &'a [DVec3]) -> Reach<'a> {
    Reach { viewers, radius: ObjectView::of(world).streaming_radius() }
}

impl Agents {
    pub(crate) fn tick(
        &mut self,
        services: &mut Services<'_>,
        step: Duration,
        viewers: &[DVec3],
        events: &mut Vec<SimEvent>,
    ) {
        profiling::function_scope!();
        let changes = services.navigation.take_changes();
        std::mem::take(&mut self.orders)
            .into_iter()
            .for_each(|(id, order)| self.obey(services, id, order, events));
        if self.roster.count == 0 {
            return;
        }
        self.ticks = self.ticks.wrapping_add(1);
        self.follow_viewers(services, viewers, events);
        self.place(services, TRIES_PER_TICK, |_| true, events);
        self.hand_out_paths(services, &changes, events);
        let busy_links = self.take_snapshot(services, viewers);
        let mut queue = self.advance(services, &busy_links, Some(step));
        self.run_behaviours(services, step, &mut queue);
        self.carry_out(services, queue, busy_links, events);
    }

    /// Moves all by `step` in parallel, writes them to the world in order, and returns what they asked for.
    fn advance(
        &mut self,
        services: &mut Services<'_>,
        busy_links: &[LinkId],
        step: Option<Duration>,
    ) -> Vec<(usize, Command)> {
        let (Services { world, navigation, physics }, groups) = (services, &self.roster.groups);
        let (tiles, seconds, ticks) =
            (navigation.tiles(), step.unwrap_or_default().as_secs_f64(), self.ticks);
        let is_raining = groups.iter().any(|group| !group.spec.shelters.is_empty())
            && world.weather().rainfall >= super::routine::RAIN;
        let around = Snapshot { tiles, crowd: &self.crowd, busy_links, seconds };
        let (settings, overlap_max) = (tiles.settings(), &mut self.overlap_max);
        let mut writer =
            FigureWriter { world, physics, settings, groups, queue: Vec::new(), overlap_max };
        let work = |index, agent: &mut Agent| {
            if step.is_some() && agent.is_placed() {
                agent.advance(index, &around);
                if agent.thinks_at(ticks) {
                    let elapsed = seconds as f32 * agent.detail.ticks_per_thought() as f32;
                    let group = &groups[agent.record.slot as usize];
                    agent.follow_routine(&group.spec, is_raining, elapsed);
                    agent.think(&around, group.radius, elapsed);
                }
            }
        };
        run_in_order(&mut self.roster.awake, tiles.busy_threads(), work, |first, batch| {
            writer.write(first, batch)
        });
        writer.queue
    }

    fn run_behaviours(
        &mut self,
        services: &Services<'_>,
        step: Duration,
        queue: &mut Vec<(usize, Command)>,
    ) {
        let (groups, agents) = (&self.roster.groups, &mut self.roster.awake);
        if groups.iter().all(|group| group.behaviours.iter().all(Option::is_none)) {
            return;
        }
        let ids = Vec::from_iter(agents.iter().map(|agent| agent.record.id));
        let work = |index, agent: &mut Agent| {
            if agent.thinks_at(self.ticks) {
                let (group, elapsed) =
                    (&groups[agent.record.slot as usize], step * agent.detail.ticks_per_thought());
                agent.behave(group, services.world, elapsed, |agent| {
                    neighbours(&self.crowd, &ids, agent, index)
                });
            }
        };
        run_in_order(agents, services.navigation.tiles().busy_threads(), work, |first, batch| {
            for (index, agent) in (first..).zip(batch) {
                queue.extend(agent.commands.drain(..).map(|command| (index, command)));
            }
        });
    }

    /// Wakes and places all that are within reach of the viewers, and waits for their ground.
    pub(crate) fn settle(
        &mut self,
        services: &mut Services<'_>,
        viewers: &[DVec3],
        events: &mut Vec<SimEvent>,
    ) -> Result<()> {
        self.follow_viewers(services, viewers, events);
        while self.place(services, usize::MAX, |_| true, events) {
            services.navigation.build_some(services.world)?;
            self.follow_viewers(services, viewers, events);
        }
        let queue = self.advance(services, &[], None);
        self.carry_out(services, queue, Vec::new(), events);
        Ok(())
    }

    /// Places a whole group now. Returns whether it could, which it cannot while a tile is missing.
    pub(crate) fn place_at_once(&mut self, services: &mut Services<'_>, id: GroupId) -> bool {
        Vec::from_iter(self.roster.members(id))
            .into_iter()
            .for_each(|member| _ = self.roster.fetch(member));
        !self.place(services, usize::MAX, |agent| agent.record.id.group == id, &mut Vec::new())
    }

    /// Wakes those that viewers have come near, stores those that they have left, and grades the rest.
    fn follow_viewers(
        &mut self,
        services: &mut Services<'_>,
        viewers: &[DVec3],
        events: &mut Vec<SimEvent>,
    ) {
        let (reach, settings) =
            (reach_of(services.world, viewers), CrowdSettings::of(services.world));
        self.roster.wake_within(reach);
        let (mut leaving, mut queue) = (Vec::new(), Vec::new());
        for (index, agent) in self.roster.awake.iter_mut().enumerate() {
            let at = agent.record.position.xz();
            let distance = reach.distance_to(Area { min: at, max: at });
            if !is_left_behind(reach, distance) {
                agent.detail = settings.level(distance, agent.detail);
            } else if std::mem::replace(&mut agent.detail, Detail::Stored) != Detail::Stored
                && agent.is_placed()
            {
                agent.behave(
                    &self.roster.groups[agent.record.slot as usize],
                    services.world,
                    Duration::ZERO,
                    |_| Vec::new(),
                );
                queue.extend(agent.commands.drain(..).map(|command| (index, command)));
            }
            leaving.extend((agent.detail == Detail::Stored).then_some(agent.record.id));
        }
        self.carry_out(services, queue, Vec::new(), events);
        for id in leaving {
            let Some(mut agent) = self.roster.fetch(id).map(|index| self.roster.take_awake(index))
            else {
                continue;
            };
            agent.vanish(services);
            agent.record.follower.take_if(|_| agent.has_old_path);
            self.roster.store(agent.record);
        }
    }

    fn hand_out_paths(
        &mut self,
        services: &mut Services<'_>,
        changes: &[Area],
        events: &mut Vec<SimEvent>,
    ) {
        let mut blocked = Vec::new();
        for agent in &mut self.roster.awake {
            // One that waits for a path may be given one from before the change.
            agent.doubts_path |=
                changes.iter().any(|area| agent.request.is_some() || agent.is_touched_by(*area));
            if let Some((id, from_end)) = agent.request
                && let Some(path) = services.navigation.take_path(id)
            {
                agent.request = None;
                blocked.extend(
                    agent.take_path(path, from_end).map(|outcome| (agent.record.id, outcome)),
                );
            }
        }
        for (agent, outcome) in blocked {
            let cause = match outcome {
                PathOutcome::StartOffMesh => "they are off the navigation mesh",
                PathOutcome::GoalOffMesh => "it is off the navigation mesh",
                PathOutcome::GaveUp => "the search met its limits",
                _ => "no way leads there",
            };
            let goal = self.state(agent).and_then(|state| state.goal).unwrap_or_default();
            self.warn(agent.group, |_| format!("they cannot reach {}, as {cause}", short(goal)));
            events.push(SimEvent::Agent { agent, event: AgentEvent::Blocked(outcome) });
        }
    }

    /// Fills the crowd. Returns the links that are being crossed.
    fn take_snapshot(&mut self, services: &Services<'_>, viewers: &[DVec3]) -> Vec<LinkId> {
        let (mut movers, mut busy_links) =
            (Vec::with_capacity(self.roster.awake.len()), Vec::new());
        for (index, agent) in
            self.roster.awake.iter().enumerate().filter(|(_, agent)| agent.is_placed())
        {
            movers.extend(agent.detail.avoids().then(|| agent.mover(index)));
            movers.extend(agent.mover_ahead(index).filter(|_| agent.detail.avoids()));
            busy_links.extend(agent.record.crossing.as_ref().map(|crossing| crossing.link));
        }
        let around = movers
            .iter()
            .map(|mover| Area { min: mover.position, max: mover.position })
            .reduce(Area::union);
        let obstacles =
            around.map(|around| obstacles(services, viewers, around)).unwrap_or_default();
        self.crowd.fill(services.navigation.tiles().settings(), &movers, obstacles);
        busy_links
    }
}

/// The viewers, and the objects on the move that could come into an area. What an agent carries is not in its way.
fn obstacles(services: &Services<'_>, viewers: &[DVec3], around: Area) -> Vec<Obstacle> {
    let (world, set) = (&*services.world, ObjectView::of(services.world).added());
    let near = around.grown(60.0);
    let objects = services.navigation.obstacles().filter_map(|slot| set.at(slot));
    let objects =
        objects.filter(|object| near.touches(object.bounds().area())).filter_map(|object| {
            let handle = world.object_id(object.id).ok()?;
            let mut ancestors =
                std::iter::successors(Some(handle), |own| world.object_parent(*own).ok()?).skip(1);
            let is_carried = ancestors
                .any(|holder| set.find(holder.into()).is_some_and(|holder| holder.is_agent));
            (!is_carried).then(|| {
                Obstacle::of_object(
                    services.navigation.tiles().settings(),
                    object,
                    world.object_velocity(handle).unwrap_or_default(),
                )
            })
        });
    objects
        .chain(viewers.iter().copied().map(Obstacle::of_viewer))
        .filter(|at| at.reach().touches(around))
        .collect()
}

fn neighbours(
    crowd: &Crowd,
    ids: &[AgentId],
    agent: &Agent,
    index: usize,
) -> Vec<(AgentId, DVec3)> {
    let mut found = Vec::new();
    crowd.for_each_near(&agent.mover(index), |other, _| {
        found.push((ids[other.index as usize], other.position.extend(other.height.into()).xzy()));
    });
    found.sort_by_key(|(id, _)| *id);
    found.dedup_by_key(|(id, _)| *id);
    found
}

impl Agent {
    /// Runs the host's behaviour for its level of detail, if there is one.
    fn behave(
        &mut self,
        group: &Group,
        world: &World,
        elapsed: Duration,
        neighbours: impl FnOnce(&Self) -> Vec<(AgentId, DVec3)>,
    ) {
        if let Some(behaviour) = &group.behaviours[self.detail as usize] {
            let (agent, neighbours) = (self.state(), &neighbours(self));
            let (random, commands) = (&mut self.record.random, &mut self.commands);
            behaviour(&mut Thought { agent, world, elapsed, neighbours, random, commands });
        }
    }
}
