//! Where every agent is kept: in the dense list of those that are awake, or with its cell.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_navigation::internals::Reach;
use rustc_hash::FxHashMap;

use super::agent::Agent;
use super::behaviour::Behaviour;
use super::detail::Detail;
use super::group::AgentGroup;
use super::record::{AgentRecord, AgentState};
use crate::agent_id::{AgentId, GroupId};

/// The side of the cells that agents are stored with, in metres.
const CELL: f64 = 32.0;

#[derive(Clone, Copy, PartialEq)]
enum Whereabouts {
    Awake(u32),
    Stored(IVec2),
    Gone,
}

pub struct Group {
    pub spec: AgentGroup,
    pub behaviours: [Option<Behaviour>; Detail::COUNT],
    /// Its spread, or more if its agents do not fit that.
    pub radius: f64,
    /// It has been said that one of them has no place, or no way.
    pub has_warned: bool,
    members: Vec<Whereabouts>,
}

#[derive(Default)]
pub struct Roster {
    /// A slot is used again once its group has gone.
    pub groups: Vec<Group>,
    free: Vec<u32>,
    pub slots: BTreeMap<GroupId, u32>,
    pub awake: Vec<Agent>,
    stored: FxHashMap<IVec2, Vec<AgentRecord>>,
    pub count: u32,
}

fn cell_at(position: DVec2) -> IVec2 {
    (position / CELL).floor().as_ivec2()
}

fn area_of(cell: IVec2) -> Area {
    Area::between(cell.as_dvec2() * CELL, (cell + 1).as_dvec2() * CELL)
}

/// Whether an agent there is to be stored. It is some way beyond where it would be woken.
pub fn is_left_behind(reach: Reach<'_>, distance: f64) -> bool {
    distance > reach.radius + 2.0 * CELL
}

impl Roster {
    /// Returns its slot. Its members follow, by [`Self::enrol`].
    pub fn add_group(&mut self, id: GroupId, spec: AgentGroup, radius: f64) -> u32 {
        let members = vec![Whereabouts::Gone; spec.count as usize];
        let group =
            Group { spec, behaviours: Default::default(), radius, has_warned: false, members };
        let slot = self.free.pop().unwrap_or(self.groups.len() as u32);
        match self.groups.get_mut(slot as usize) {
            Some(old) => *old = group,
            None => self.groups.push(group),
        }
        self.slots.insert(id, slot);
        slot
    }

    /// Its members must have been removed.
    pub fn remove_group(&mut self, id: GroupId) {
        self.free.extend(self.slots.remove(&id));
    }

    pub fn group(&self, id: GroupId) -> Option<&Group> {
        Some(&self.groups[*self.slots.get(&id)? as usize])
    }

    pub fn enrol(&mut self, record: AgentRecord) {
        self.count += 1;
        self.store(record);
    }

    fn note(&mut self, slot: u32, id: AgentId, whereabouts: Whereabouts) {
        self.groups[slot as usize].members[id.number as usize] = whereabouts;
    }

    pub fn store(&mut self, record: AgentRecord) {
        let cell = cell_at(record.position.xz());
        self.note(record.slot, record.id, Whereabouts::Stored(cell));
        self.stored.entry(cell).or_default().push(record);
    }

    pub fn wake(&mut self, record: AgentRecord) {
        self.note(record.slot, record.id, Whereabouts::Awake(self.awake.len() as u32));
        self.awake.push(Agent::new(record));
    }

    /// Wakes those of the cells that are within reach, the northmost first.
    pub fn wake_within(&mut self, reach: Reach<'_>) {
        if self.stored.is_empty() {
            return;
        }
        let around = (2.0 * reach.radius / CELL + 2.0).powi(2) * reach.viewers.len() as f64;
        let mut cells = Vec::new();
        if reach.viewers.is_empty() || around > self.stored.len() as f64 {
            cells.extend(self.stored.keys());
        } else {
            for viewer in reach.viewers {
                let [first, last] =
                    [-reach.radius, reach.radius].map(|offset| cell_at(viewer.xz() + offset));
                let all = (first.y..=last.y)
                    .flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
                cells.extend(all.filter(|cell| self.stored.contains_key(cell)));
            }
        }
        cells.retain(|cell| reach.holds(area_of(*cell)));
        cells.sort_unstable_by_key(|cell| [cell.y, cell.x]);
        for cell in cells {
            self.stored.remove(&cell).into_iter().flatten().for_each(|record| self.wake(record));
        }
    }

    /// The last takes its place in the list.
    pub fn take_awake(&mut self, index: usize) -> Agent {
        let agent = self.awake.swap_remove(index);
        if let Some((slot, id)) =
            self.awake.get(index).map(|moved| (moved.record.slot, moved.record.id))
        {
            self.note(slot, id, Whereabouts::Awake(index as u32));
        }
        self.note(agent.record.slot, agent.record.id, Whereabouts::Gone);
        agent
    }

    fn whereabouts(&self, id: AgentId) -> Whereabouts {
        let found = self.group(id.group).and_then(|group| group.members.get(id.number as usize));
        found.copied().unwrap_or(Whereabouts::Gone)
    }

    /// Its place among those that are awake. One that is stored is woken, until the next tick stores it again.
    pub fn fetch(&mut self, id: AgentId) -> Option<usize> {
        match self.whereabouts(id) {
            Whereabouts::Awake(index) => Some(index as usize),
            Whereabouts::Gone => None,
            Whereabouts::Stored(cell) => {
                let records = self.stored.get_mut(&cell)?;
                let record =
                    records.swap_remove(records.iter().position(|record| record.id == id)?);
                if records.is_empty() {
                    self.stored.remove(&cell);
                }
                self.wake(record);
                Some(self.awake.len() - 1)
            }
        }
    }

    pub fn state(&self, id: AgentId) -> Option<AgentState> {
        match self.whereabouts(id) {
            Whereabouts::Awake(index) => Some(self.awake[index as usize].state()),
            Whereabouts::Gone => None,
            Whereabouts::Stored(cell) => {
                let record = self.stored.get(&cell)?.iter().find(|record| record.id == id)?;
                Some(record.state(Detail::Stored, None))
            }
        }
    }

    /// Of all, in no order.
    pub fn records(&self) -> impl Iterator<Item = &AgentRecord> {
        self.awake.iter().map(|agent| &agent.record).chain(self.stored.values().flatten())
    }

    pub fn members(&self, id: GroupId) -> impl Iterator<Item = AgentId> {
        let all = (0..).zip(self.group(id).into_iter().flat_map(|group| &group.members));
        all.filter(|(_, at)| **at != Whereabouts::Gone).map(move |(number, _)| id.member(number))
    }
}
