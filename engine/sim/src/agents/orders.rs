//! The deferred command queue: all that must be serial, done in the order in which agents are listed.

use glam::{Vec2, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_navigation::LinkId;
use rainshadow_navigation::internals::NavMesh;

use super::Agents;
use super::commands::{Command, Order};
use super::crossing::LinkCrossing;
use super::figures::Services;
use super::record::Intent;
use crate::agent_id::AgentId;
use crate::event::{AgentEvent, SimEvent};

impl Agents {
    /// Orders come last, as they may take agents out of the list.
    pub(super) fn carry_out(
        &mut self,
        services: &mut Services<'_>,
        queue: Vec<(usize, Command)>,
        mut busy_links: Vec<LinkId>,
        events: &mut Vec<SimEvent>,
    ) {
        let mut orders = Vec::new();
        for (index, command) in queue {
            let agent = &mut self.roster.awake[index];
            let mut tell = |agent, event| events.push(SimEvent::Agent { agent, event });
            let mut outcome = Ok(());
            match command {
                Command::Want(tile) => {
                    services.navigation.tiles_mut().want(tile, 2 * agent.detail as u8)
                }
                Command::Plan(request, from_end) => {
                    agent.request = Some((services.navigation.request(*request), from_end))
                }
                Command::Claim(link) if !services.navigation.is_link_open(link) => {
                    agent.doubts_path = true
                }
                Command::Claim(link) if busy_links.contains(&link) => {}
                Command::Claim(link) => {
                    if let Some([start, end, ..]) =
                        agent.record.follower.as_ref().map(|follower| follower.ahead())
                        && let Some((_, kind)) = start.link
                    {
                        let ends = [agent.record.position, end.position];
                        agent.record.crossing =
                            Some(LinkCrossing { link, kind, ends, elapsed: 0.0 }.into());
                        // A path from this side would lead it back.
                        agent.doubts_path |= agent.request.is_some();
                        agent.cancel_request(services.navigation);
                        busy_links.push(link);
                        tell(agent.record.id, AgentEvent::Crossing(link));
                    }
                }
                Command::Tell(event) => tell(agent.record.id, event),
                Command::Order(id, order) => {
                    outcome = order.check().map(|()| orders.push((id, order)))
                }
                Command::Push(object, impulse) => {
                    outcome = services.physics.push(services.world, object, impulse, None)
                }
                Command::Blast(blast) => outcome = services.physics.blast(blast),
            }
            warn_of(outcome);
        }
        orders.into_iter().for_each(|(id, order)| self.obey(services, id, order, events));
    }

    /// An order for one that has gone is dropped.
    pub(super) fn obey(
        &mut self,
        services: &mut Services<'_>,
        id: AgentId,
        order: Order,
        events: &mut Vec<SimEvent>,
    ) {
        let Some(agent) = self.roster.fetch(id).map(|index| &mut self.roster.awake[index]) else {
            return;
        };
        let radius = services.navigation.tiles().settings().radius as f32;
        let intent = match order {
            Order::GoTo(goal) => Intent::Go { goal, offset: Vec2::ZERO, radius },
            Order::Wander => Intent::Wander(agent.record.position.xz()),
            Order::Stand => Intent::Stand,
            Order::Speed(speed) => return agent.record.speed = speed as f32,
            Order::Remember(memory) => return agent.record.memory = memory,
            Order::Remove => return self.remove(services, id),
            Order::Damage(damage) => {
                agent.record.health -= damage as f32;
                if agent.record.health <= 0.0 {
                    self.remove(services, id);
                    events.push(SimEvent::Agent { agent: id, event: AgentEvent::Died });
                }
                return;
            }
            Order::Teleport(place) => {
                agent.vanish(services);
                let record = &mut agent.record;
                (record.position, record.sent_to, record.tries) =
                    (place, Some(place.into()), Some(0));
                (record.crossing, record.velocity, agent.place) = (None, Vec2::ZERO, None);
                let is_wandering = matches!(record.intent, Intent::Wander(_));
                return record.intend(if is_wandering {
                    Intent::Wander(place.xz())
                } else {
                    record.intent
                });
            }
        };
        // A behaviour may say the same at every thought.
        let is_same = intent == agent.record.intent
            || matches!([intent, agent.record.intent], [Intent::Wander(_), Intent::Wander(_)]);
        if !is_same {
            // One that chases goes on along its old path until it has the new.
            let is_chase =
                matches!([intent, agent.record.intent], [Intent::Go { .. }, Intent::Go { .. }]);
            let old = agent.record.follower.take().filter(|_| is_chase && !agent.record.is_parked);
            agent.record.intend(intent);
            (agent.record.follower, agent.doubts_path, agent.has_old_path) = (old, true, true);
            agent.cancel_request(services.navigation);
        }
    }
}

fn warn_of(outcome: Result<()>) {
    if let Err(error) = outcome {
        log::warn!("what a behaviour asked for is not done: {error}");
    }
}
