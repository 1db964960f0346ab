//! The agents' stage of the tick, in its order.

use std::time::Duration;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Area;
use rainshadow_navigation::PathOutcome;
use rainshadow_navigation::internals::{NavMesh, Obstacle, Reach};
use rainshadow_world::World;
use rainshadow_world::views::objects::ObjectView;
use rayon::prelude::*;

use super::agent::{Agent, Snapshot};
use super::behaviour::Thought;
use super::commands::Command;
use super::figures::Services;
use super::roster::{Group, is_left_behind};
use super::spawning::{TRIES_PER_TICK, short};
use super::{Agents, CrowdSettings, Detail};
use crate::agent_id::{AgentId, GroupId};
use crate::event::{AgentEvent, SimEvent};

/// Fewer agents than this are not worth another thread.
const LEAST_BATCH: usize = 48;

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

        let (groups, ticks) = (&self.roster.groups, self.ticks);
        let (world, tiles) = (&*services.world, services.navigation.tiles());
        let around = Snapshot {
            world,
            tiles,
            crowd: &self.crowd,
            busy_links: &busy_links,
            seconds: step.as_secs_f64(),
        };
        let has_behaviours =
            groups.iter().any(|group| group.behaviours.iter().any(Option::is_some));
        let ids = Vec::from_iter(
            self.roster.awake.iter().take_while(|_| has_behaviours).map(|agent| agent.record.id),
        );
        self.roster.awake.par_iter_mut().enumerate().with_min_len(LEAST_BATCH).for_each(
            |(index, agent)| {
                let (group, interval) =
                    (&groups[agent.record.slot as usize], agent.detail.ticks_per_thought());
                if agent.is_placed() {
                    agent.advance(index, &around);
                    // Their numbers spread their thoughts over the ticks.
                    if ticks
                        .wrapping_add(agent.record.id.number)
                        .wrapping_add(agent.record.slot)
                        .is_multiple_of(interval)
                    {
                        agent.think(&around, group.radius, step.as_secs_f32() * interval as f32);
                        agent.behave(group, world, step * interval, |agent| {
                            neighbours(&around, &ids, agent, index)
                        });
                    }
                }
            },
        );

        let queue = self.show(services);
        self.carry_out(services, queue, busy_links, events);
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
        let queue = self.show(services);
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
    fn take_snapshot(
        &mut self,
        services: &Services<'_>,
        viewers: &[DVec3],
    ) -> Vec<rainshadow_navigation::LinkId> {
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

    /// Writes where they are to the world, and gathers their commands.
    fn show(&mut self, services: &mut Services<'_>) -> Vec<(usize, Command)> {
        profiling::function_scope!();
        let mut queue = Vec::new();
        for (index, agent) in
            self.roster.awake.iter_mut().enumerate().filter(|(_, agent)| agent.is_placed())
        {
            self.overlap_max = self.overlap_max.max(agent.overlap);
            if let Err(error) =
                agent.show(&self.roster.groups[agent.record.slot as usize].spec, services)
            {
                if !matches!(error, Error::StaleHandle) {
                    log::warn!("an agent is removed: {error}");
                }
                agent.commands.push(Command::Order(agent.record.id, super::Order::Remove));
            }
            if !agent.commands.is_empty() {
                queue.extend(agent.commands.drain(..).map(|command| (index, command)));
            }
        }
        queue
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
    around: &Snapshot<'_>,
    ids: &[AgentId],
    agent: &Agent,
    index: usize,
) -> Vec<(AgentId, DVec3)> {
    let mut found = Vec::new();
    around.crowd.for_each_near(&agent.mover(index), |other, _| {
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
