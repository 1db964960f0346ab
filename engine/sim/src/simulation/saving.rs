//! Saving a simulation, and going on from that.

use std::time::Duration;

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::{Error, Result};
use rainshadow_physics::internals::{framed, unframed};
use rainshadow_world::World;

use super::Simulation;
use crate::agents::{SavedAgents, Services};
use crate::routes::SavedRoute;

const TAG: [u8; 4] = *b"RSSM";
const VERSION: u32 = 1;

struct SavedSimulation<'a> {
    ticks: u64,
    time: Duration,
    routes: Vec<SavedRoute>,
    agents: SavedAgents,
    /// When each encounter last began.
    began: Vec<(String, Duration)>,
    breakables: &'a [u8],
    physics: &'a [u8],
}

fn read<'a>(from: &mut Reader<'a>) -> Parsed<SavedSimulation<'a>> {
    let time = |from: &mut Reader<'_>| from.get().map(Duration::from_nanos);
    let saved = SavedSimulation {
        ticks: from.get()?,
        time: time(from)?,
        routes: from.each(SavedRoute::read)?,
        agents: SavedAgents::read(from)?,
        began: from.each(|from| Ok((from.text()?, time(from)?)))?,
        breakables: from.bytes()?,
        physics: from.bytes()?,
    };
    let starts = saved.routes.iter().map(|route| route.start);
    let is_past = starts.chain(saved.began.iter().map(|(_, at)| *at)).all(|at| at <= saved.time);
    (is_past && saved.ticks < 1 << 62).then_some(saved).ok_or("a time in it is out of range".into())
}

fn fault(cause: String) -> Error {
    Error::argument("saved simulation", cause)
}

impl Simulation {
    /// Its time, routes, agents, bodies, damage and buildings. Later releases read it too. It leaves out the
    /// world's own objects and weather, encounters that are under way, and the host's behaviours, triggers,
    /// links, joints, walkers and ragdolls.
    pub fn save(&mut self, world: &World) -> Result<Vec<u8>> {
        self.check(world)?;
        let (physics, mut agents, mut breakables) =
            (self.physics.save(world)?, Writer::default(), Writer::default());
        self.agents.write(&mut agents).map_err(fault)?;
        self.physics.write_breakables(&mut breakables);
        Ok(framed(TAG, VERSION, |to| {
            to.put([self.ticks(), self.time().as_nanos() as u64]);
            self.routes.write(to);
            to.0.append(&mut agents.0);
            to.each(&self.director.began, |to, (name, at)| {
                to.text(name);
                to.put(at.as_nanos() as u64);
            });
            to.list(&breakables.0);
            to.list(&physics);
        }))
    }

    /// Goes on from a [`Self::save`] of the same world, which must have the same objects. Behaviours stay
    /// with the groups that are there already. If the save is damaged or lacks a body, nothing moves.
    pub fn restore(&mut self, world: &mut World, saved: &[u8]) -> Result<()> {
        self.check(world)?;
        let saved = unframed(saved, TAG, VERSION, read).map_err(fault)?;
        self.physics.read_breakables(&mut Reader(saved.breakables)).map_err(fault)?;
        self.physics.restore(world, saved.physics)?;
        self.timestep.resume(saved.ticks, saved.time);
        self.routes.restore(world, saved.routes, saved.time)?;
        let mut services =
            Services { world, navigation: &mut self.navigation, physics: &mut self.physics };
        self.director.restart(&mut self.agents, &mut services, saved.began);
        self.agents.restore(&mut services, saved.agents).map_err(fault)
    }
}
