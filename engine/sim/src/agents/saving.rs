//! Agents in a save. Each keeps its place, its goal and what it knows, and asks for its path again.

use glam::{DVec2, DVec3, Vec2};
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::math::Random;
use rainshadow_world::ThingId;

use super::Agents;
use super::figures::Services;
use super::group::{AgentGroup, MAX_AGENTS, SPEEDS, check_point};
use super::look::Look;
use super::record::{AgentRecord, Intent};
use crate::agent_id::GroupId;

pub(crate) struct SavedGroup {
    id: GroupId,
    /// Absent for one of the files.
    spec: Option<AgentGroup>,
    members: Vec<AgentRecord>,
}

pub(crate) struct SavedAgents {
    ids: u64,
    groups: Vec<SavedGroup>,
}

fn point(from: &mut Reader<'_>) -> Parsed<DVec3> {
    let point = from.get()?;
    check_point("a place", point).map(|()| point).map_err(|error| error.to_string())
}

fn write_spec(to: &mut Writer, spec: &AgentGroup) -> Parsed<()> {
    to.text(&spec.name);
    to.put(spec.position);
    to.put(spec.count);
    to.each(spec.goal, Writer::put);
    to.put([spec.spread, spec.speed, spec.scale, spec.health]);
    to.put(spec.looks.len() as u32);
    spec.looks.iter().try_for_each(|look| look.write(to))
}

fn read_spec(from: &mut Reader<'_>) -> Parsed<AgentGroup> {
    let (name, position, count, goal) =
        (from.text()?, point(from)?, from.get()?, from.option(point)?);
    let ([spread, speed, scale, health], looks) = (from.get()?, from.each(Look::read)?);
    let spec = AgentGroup {
        name,
        spread,
        goal,
        speed,
        scale,
        health,
        looks,
        ..AgentGroup::new(position, count)
    };
    spec.check().map(|()| spec).map_err(|error| error.to_string())
}

fn write_record(to: &mut Writer, record: &AgentRecord) {
    to.put(record.id.number);
    // Halfway up a ladder is not on the mesh.
    to.put(record.crossing.as_ref().map_or(record.position, |crossing| crossing.ends[0]));
    to.put([record.yaw, record.speed, record.health, record.rest]);
    to.put([record.memory, record.random.state()]);
    to.put([record.tries.is_none(), record.has_arrived, record.is_parked].map(u8::from));
    let (kind, place, offset, radius) = match record.intent {
        Intent::Stand => (0u8, DVec3::ZERO, Vec2::ZERO, 0.0),
        Intent::Wander(middle) => (1, middle.extend(0.0), Vec2::ZERO, 0.0),
        Intent::Go { goal, offset, radius } => (2, goal, offset, radius),
    };
    to.put(kind);
    to.put(place);
    to.put(offset.extend(radius));
}

fn read_record(from: &mut Reader<'_>, group: GroupId) -> Parsed<AgentRecord> {
    let (id, position) = (group.member(from.get()?), point(from)?);
    let ([yaw, speed, health, rest], [memory, seed]): ([f32; 4], _) = (from.get()?, from.get()?);
    let [is_placed, has_arrived, is_parked] = from.get::<[u8; 3]>()?.map(|flag| flag != 0);
    let (kind, place, [x, z, radius]): (u8, _, [f32; 3]) = (from.get()?, point(from)?, from.get()?);
    let intent = match kind {
        0 => Intent::Stand,
        1 => Intent::Wander(DVec2::new(place.x, place.y)),
        _ => Intent::Go { goal: place, offset: Vec2::new(x, z), radius },
    };
    let is_finite = [yaw, health, rest, x, z, radius].iter().all(|number| number.is_finite());
    if !is_finite || !(0.0..=*SPEEDS.end()).contains(&speed.into()) || kind > 2 {
        return Err("a number of an agent is out of range".into());
    }
    Ok(AgentRecord {
        id,
        slot: 0,
        position,
        yaw,
        velocity: Vec2::ZERO,
        speed,
        health,
        memory,
        random: Random::new(seed),
        intent,
        follower: None,
        crossing: None,
        rest,
        tries: (!is_placed).then_some(0),
        sent_to: None,
        has_arrived,
        is_parked: is_parked && has_arrived,
    })
}

impl SavedAgents {
    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let group = |from: &mut Reader<'_>| {
            let (id, spec) = (GroupId(ThingId::from_bits(from.get()?)), from.option(read_spec)?);
            let members = from.each(|from| read_record(from, id))?;
            let is_ordered = members.is_sorted_by(|a, b| a.id < b.id);
            is_ordered
                .then_some(SavedGroup { id, spec, members })
                .ok_or("its agents are out of order".into())
        };
        let saved = Self { ids: from.get()?, groups: from.each(group)? };
        let counts =
            saved.groups.iter().flat_map(|group| &group.spec).map(|spec| u64::from(spec.count));
        (counts.sum::<u64>() <= MAX_AGENTS.into())
            .then_some(saved)
            .ok_or("it has too many agents".into())
    }
}

impl Agents {
    /// It leaves out the groups of encounters, which last only while a viewer is near.
    pub(crate) fn write(&self, to: &mut Writer) -> Parsed<()> {
        let mut records = Vec::from_iter(self.roster.records());
        records.sort_unstable_by_key(|record| record.id);
        let is_filed = |id: &GroupId| self.filed.iter().any(|(own, _)| own == id);
        let groups =
            Vec::from_iter(self.roster.slots.keys().filter(|id| id.0.is_added() || is_filed(id)));
        to.put(self.ids.used());
        to.put(groups.len() as u32);
        for id in groups {
            to.put(id.0.to_bits());
            let own = self.roster.group(*id).filter(|_| id.0.is_added());
            to.put(u32::from(own.is_some()));
            own.into_iter().try_for_each(|group| write_spec(to, &group.spec))?;
            let [first, end] = [false, true].map(|takes_own| {
                records.partition_point(|at| at.id.group < *id || takes_own && at.id.group == *id)
            });
            to.each(&records[first..end], |to, record| write_record(to, record));
        }
        Ok(())
    }

    /// A group that the files have gained since stays as it is, and one that they have lost is left out.
    pub(crate) fn restore(
        &mut self,
        services: &mut Services<'_>,
        saved: SavedAgents,
    ) -> Parsed<()> {
        let is_kept = |id: &GroupId| saved.groups.iter().any(|group| group.id == *id);
        let others = self.roster.slots.keys().filter(|id| id.0.is_added() && !is_kept(id));
        Vec::from_iter(others.copied())
            .into_iter()
            .for_each(|id| _ = self.remove_group(services, id));
        self.ids.skip(saved.ids);
        self.orders.clear();
        for SavedGroup { id, spec, members } in saved.groups {
            let filed =
                || self.filed.iter().find(|(own, _)| *own == id).map(|(_, spec)| spec.clone());
            let Some(spec) = spec.or_else(filed) else { continue };
            let behaviours = self.roster.group(id).map(|group| group.behaviours.clone());
            _ = self.remove_group(services, id);
            let count = spec.count;
            let (slot, _) =
                self.open_group(services.world, id, spec).map_err(|error| error.to_string())?;
            self.roster.groups[slot as usize].behaviours = behaviours.unwrap_or_default();
            for record in members.into_iter().filter(|record| record.id.number < count) {
                self.roster.enrol(AgentRecord { slot, ..record });
            }
        }
        Ok(())
    }
}
