//! A player who is connected: taking in what it sends, and moving its figure.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::codec::Parsed;
use rainshadow_core::error::Result;
use rainshadow_physics::{Physics, WalkerId, WalkerState};
use rainshadow_world::{ObjectId, ThingId, World};

use super::ServerEvent;
use super::inputs::InputQueue;
use crate::game::error::Refusal;
use crate::game::player::{GameMessage, PlayerId};
use crate::game::replication::{Connection, Table};
use crate::game::transport::Link;
use crate::game::wire::control::{ToClient, ToServer};
use crate::game::wire::input::InputPacket;
use crate::game::wire::snapshot::{ThingKey, Verdict};
use crate::game::wire::{RATE, decode, step_of};
use crate::runtime::runtime;

/// One that acknowledges nothing for so many ticks is dropped.
const LONGEST_SILENCE: u32 = 120 * RATE;
/// So many of a player's datagrams and messages are read in a tick.
const READS_PER_TICK: usize = 16;

pub struct Player {
    pub id: PlayerId,
    pub link: Link,
    /// Absent until it has been welcomed, at the end of its first tick.
    pub connection: Option<Connection>,
    pub walker: WalkerId,
    pub figure: ObjectId,
    pub state: WalkerState,
    inputs: InputQueue,
    gait_speed: f32,
}

impl Player {
    pub fn new(
        id: PlayerId,
        link: Link,
        (walker, figure): (WalkerId, ObjectId),
        state: WalkerState,
    ) -> Self {
        Self {
            id,
            link,
            connection: None,
            walker,
            figure,
            state,
            inputs: InputQueue::new(),
            gait_speed: 0.0,
        }
    }

    pub fn eyes(&self) -> DVec3 {
        /// In metres.
        const EYE_HEIGHT: f64 = 1.65;
        self.state.position + DVec3::Y * EYE_HEIGHT
    }

    /// Closes the link of one that is malformed or too slow.
    pub fn receive(&mut self, table: &Table, tick: u32, events: &mut Vec<ServerEvent>) {
        self.inputs.pass_tick();
        if let Err(cause) =
            self.read_datagrams(tick).and_then(|()| self.read_messages(table, events))
        {
            self.link.close(Refusal::Misconduct, &format!("it sent something malformed: {cause}"));
        }
        let is_slow = |own: &Connection| {
            own.is_too_far_behind(table) || own.silent_ticks(tick) > LONGEST_SILENCE
        };
        if self.connection.as_ref().is_some_and(is_slow) {
            self.link.close(Refusal::TooSlow, "it fell too far behind");
        }
    }

    fn read_datagrams(&mut self, tick: u32) -> Parsed<()> {
        let Some(connection) = &mut self.connection else { return Ok(()) };
        for bytes in std::iter::from_fn(|| self.link.take_datagram()).take(READS_PER_TICK) {
            let packet = InputPacket::read(&bytes)?;
            if !connection.acknowledge(packet.acknowledgement, tick)
                || !self.inputs.take_in(&packet)
            {
                return Err("its numbers are out of step".into());
            }
        }
        Ok(())
    }

    fn read_messages(&self, table: &Table, events: &mut Vec<ServerEvent>) -> Parsed<()> {
        for bytes in std::iter::from_fn(|| self.link.take_message()).take(READS_PER_TICK) {
            match decode(&bytes)? {
                ToServer::Message(bytes) => events
                    .push(ServerEvent::Message { player: self.id, message: GameMessage(bytes) }),
                ToServer::WantAsset(id) => match table.assets.get(id).cloned() {
                    Some(asset) => {
                        let outlet = self.link.outlet.clone();
                        runtime().spawn_blocking(move || outlet.send_message(asset.frame()));
                    }
                    None => self
                        .link
                        .send(&ToClient::Asset { id, bytes: Err("it is no longer in use".into()) }),
                },
                ToServer::WantLook(thing) => {
                    let own = table.find(ThingKey::object(ThingId::from_bits(thing)));
                    let bytes = own.and_then(|own| Some(own.description.as_ref()?.look.clone()));
                    self.link.send(&ToClient::Look { thing, bytes: bytes.unwrap_or_default() });
                }
                ToServer::WantPack => {
                    return Err("it asked for the world in the middle of a game".into());
                }
            }
        }
        Ok(())
    }

    /// Once the bodies have moved.
    pub fn walk(&mut self, world: &mut World, physics: &mut Physics, top_speed: f64) -> Result<()> {
        // Both ends take the same step for every input.
        let step = step_of(0);
        for input in self.inputs.due() {
            physics.drive_walker(world, self.walker, input.unpacked(top_speed), step)?;
        }
        self.state = physics.walker_state(self.walker)?;
        let speed = self.state.velocity.xz().length() as f32;
        if (speed - self.gait_speed).abs() > 0.05 {
            self.gait_speed = speed;
            // The host may have removed it.
            _ = world.set_gait_speed(self.figure, speed);
        }
        Ok(())
    }

    pub fn verdict(&self) -> Verdict {
        Verdict { received: self.inputs.received(), run: self.inputs.run, state: self.state }
    }
}
