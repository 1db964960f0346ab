//! Adding and removing groups, and finding their agents a place.

use glam::{DVec3, Vec2, Vec3Swizzles};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::math::Random;
use rainshadow_navigation::internals::{Missing, NavMesh, NavigationSettings};
use rainshadow_world::World;
use rainshadow_world::views::terrain::TerrainView;

use super::Agents;
use super::agent::Agent;
use super::figures::Services;
use super::file::FiledGroups;
use super::formation::Formation;
use super::group::{AgentGroup, MAX_AGENTS};
use super::look::Look;
use super::placing::{Occupancy, Placement, WIDE, on_land, site};
use super::record::{AgentRecord, Intent};
use crate::agent_id::{AgentId, GroupId};
use crate::event::{AgentEvent, SimEvent};

/// Sites that are tried in a tick.
pub const TRIES_PER_TICK: usize = 128;

impl Agents {
    /// A group that has changed starts afresh, and the others go on as they were.
    pub(crate) fn read_files(&mut self, services: &mut Services<'_>) -> Result<()> {
        let new = services.world.section().map(|FiledGroups(all)| all.clone()).unwrap_or_default();
        let old =
            std::collections::BTreeMap::from_iter(std::mem::replace(&mut self.filed, new.clone()));
        let kept = std::collections::BTreeSet::from_iter(new.iter().map(|(id, _)| *id));
        old.keys()
            .filter(|id| !kept.contains(id))
            .for_each(|id| _ = self.remove_group(services, *id));
        for (id, spec) in new.into_iter().filter(|(id, spec)| old.get(id) != Some(spec)) {
            let behaviours =
                self.roster.group(id).map(|group| group.behaviours.clone()).unwrap_or_default();
            _ = self.remove_group(services, id);
            let slot = self.spawn(services.world, id, spec)?;
            self.roster.groups[slot as usize].behaviours = behaviours;
        }
        Ok(())
    }

    pub(crate) fn add_group(&mut self, world: &World, spec: AgentGroup) -> Result<GroupId> {
        spec.check()?;
        let id = GroupId(self.ids.take());
        self.spawn(world, id, spec).map(|_| id)
    }

    /// Adds a group with no members yet. Returns its slot, and how they stand.
    pub(super) fn open_group(
        &mut self,
        world: &World,
        id: GroupId,
        mut spec: AgentGroup,
    ) -> Result<(u32, Formation)> {
        if self.roster.count + spec.count > MAX_AGENTS {
            return Err(Error::argument("agents", format!("a world has at most {MAX_AGENTS}")));
        }
        if spec.looks.is_empty() {
            spec.looks.push(Look::person()?);
        }
        let formation =
            Formation::new(spec.count, spec.spread, NavigationSettings::of(world).radius);
        let radius = spec.spread.max(formation.least_radius());
        Ok((self.roster.add_group(id, spec, radius), formation))
    }

    /// They are stored until a viewer is near. Returns the group's slot.
    pub(crate) fn spawn(&mut self, world: &World, id: GroupId, spec: AgentGroup) -> Result<u32> {
        let AgentGroup { position: middle, count, spread, goal, speed, health, .. } = spec;
        let (slot, formation) = self.open_group(world, id, spec)?;
        let (radius, seed) =
            (self.roster.groups[slot as usize].radius, TerrainView::of(world).noise_seed());
        for number in 0..count {
            let mut random = Random::for_cell(seed.into(), id.0.to_bits() as i64, number.into());
            let first = site(world, middle, spread, formation.start(number, &mut random));
            let position = on_land(world, middle, spread, first, &mut random);
            let offset = if spread > WIDE {
                Vec2::ZERO
            } else {
                formation.spot(number, &mut random).as_vec2()
            };
            let ahead = goal.map(|goal| (goal - middle).xz().as_vec2());
            self.roster.enrol(AgentRecord {
                id: id.member(number),
                slot,
                position,
                yaw: ahead.map_or_else(
                    || random.between(0.0, std::f32::consts::TAU),
                    |way| way.x.atan2(way.y),
                ),
                velocity: Vec2::ZERO,
                speed: speed as f32,
                health: health as f32,
                memory: 0,
                intent: goal.map_or(Intent::Wander(middle.xz()), |goal| Intent::Go {
                    goal,
                    offset,
                    radius: radius as f32,
                }),
                follower: None,
                crossing: None,
                rest: if goal.is_some() { 0.0 } else { random.between(0.0, 3.0) },
                tries: Some(0),
                sent_to: None,
                has_arrived: false,
                is_parked: false,
                random,
            });
        }
        Ok(slot)
    }

    pub(crate) fn remove_group(&mut self, services: &mut Services<'_>, id: GroupId) -> Result<()> {
        self.roster.group(id).ok_or(Error::StaleHandle)?;
        Vec::from_iter(self.roster.members(id))
            .into_iter()
            .for_each(|member| self.remove(services, member));
        self.roster.remove_group(id);
        Ok(())
    }

    pub(super) fn remove(&mut self, services: &mut Services<'_>, id: AgentId) {
        if let Some(index) = self.roster.fetch(id) {
            self.roster.take_awake(index).vanish(services);
            self.roster.count -= 1;
        }
    }

    /// Tries up to `budget` sites for those that are awake and have none. Returns whether any still has none.
    pub(super) fn place(
        &mut self,
        services: &mut Services<'_>,
        mut budget: usize,
        takes: impl Fn(&Agent) -> bool,
        events: &mut Vec<SimEvent>,
    ) -> bool {
        let (mut taken, mut hopeless, mut is_left) = (None, Vec::new(), false);
        for index in 0..self.roster.awake.len() {
            let agent = &self.roster.awake[index];
            if agent.is_placed() || !takes(agent) {
                continue;
            }
            let (tiles, urgency) = (services.navigation.tiles(), 2 * agent.detail as u8 + 1);
            let mut outcome = tiles
                .tile(tiles.settings().tile_at(agent.record.position.xz()))
                .map(|_| Placement::Moved);
            while budget > 0 && matches!(outcome, Ok(Placement::Moved)) {
                let taken = taken.get_or_insert_with(|| Occupancy::new(tiles, &self.roster.awake));
                let agent = &mut self.roster.awake[index];
                let group = &self.roster.groups[agent.record.slot as usize];
                outcome = agent.try_placing(services.world, tiles, group, taken);
                budget -= usize::from(outcome.is_ok());
                // The next site of a wide group may be beyond every viewer.
                if group.spec.spread > WIDE {
                    break;
                }
            }
            is_left |= !matches!(outcome, Ok(Placement::Placed | Placement::Hopeless));
            match outcome {
                Err(Missing(tile)) => services.navigation.tiles_mut().want(tile, urgency),
                Ok(Placement::Hopeless) => hopeless.push(self.roster.awake[index].record.id),
                Ok(_) => {}
            }
        }
        for agent in hopeless {
            self.warn(agent.group, |spec| {
                format!("there is no room on the navigation mesh near {}", short(spec.position))
            });
            self.remove(services, agent);
            events.push(SimEvent::Agent { agent, event: AgentEvent::OffMesh });
        }
        is_left
    }

    /// Once for each group of the files. A host has the events.
    pub(super) fn warn(&mut self, id: GroupId, cause: impl FnOnce(&AgentGroup) -> String) {
        let Some(group) =
            self.roster.slots.get(&id).map(|slot| &mut self.roster.groups[*slot as usize])
        else {
            return;
        };
        if !id.0.is_added() && !std::mem::replace(&mut group.has_warned, true) {
            log::warn!("the agents `{}`: {}", group.spec.name, cause(&group.spec));
        }
    }
}

pub fn short(point: DVec3) -> String {
    format!("{:.1},{:.1},{:.1}", point.x, point.y, point.z)
}
