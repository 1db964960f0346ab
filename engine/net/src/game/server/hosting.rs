//! What a host does with its server between ticks: players, properties and messages.

use glam::DVec3;
use rainshadow_core::error::check_range;
use rainshadow_physics::WalkerState;
use rainshadow_world::{ThingId, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Server;
use super::players::Player;
use crate::game::error::{GameError, Refusal};
use crate::game::player::{Audience, PlayerId, host_bytes};
use crate::game::state::properties::ThingProperties;
use crate::game::wire::control::{MAX_MESSAGE_DOWN, ToClient, frame};
use crate::game::wire::decode;
use crate::game::wire::snapshot::MAX_PROPERTIES;

impl Server {
    /// Those who are connected, in the order in which they joined.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.players.iter().map(|player| player.id)
    }

    /// Whom a viewer of the latest tick's events stands for. Viewer 0 is the spawn point.
    pub fn player_of_viewer(&self, viewer: usize) -> Option<PlayerId> {
        Some(self.players.get(viewer.checked_sub(1)?)?.id)
    }

    fn player(&self, id: PlayerId) -> Result<&Player, GameError> {
        let found = self.players.iter().find(|player| player.id == id);
        found.ok_or_else(|| GameError::argument("player", format!("{id} is not connected")))
    }

    /// Where a player is, and how it moves.
    pub fn walker_state(&self, player: PlayerId) -> Result<WalkerState, GameError> {
        Ok(self.simulation.physics().walker_state(self.player(player)?.walker)?)
    }

    /// Puts a player's feet somewhere else.
    pub fn teleport(
        &mut self,
        world: &mut World,
        player: PlayerId,
        feet: DVec3,
    ) -> Result<(), GameError> {
        let walker = self.player(player)?.walker;
        Ok(self.simulation.physics_mut().teleport_walker(world, walker, feet)?)
    }

    /// Ends a player's connection, and tells it why. It does not come back by itself.
    pub fn remove_player(&mut self, player: PlayerId, cause: &str) -> Result<(), GameError> {
        self.player(player).map(|own| own.link.close(Refusal::Removed, cause))
    }

    /// Sends a player a message of up to 64 KiB. Messages come in order, unless the connection is lost.
    pub fn send(&self, player: PlayerId, message: &impl Serialize) -> Result<(), GameError> {
        let message = ToClient::Message(host_bytes("message", message, MAX_MESSAGE_DOWN)?);
        self.player(player).map(|own| own.link.send(&message))
    }

    /// Sends one to every player.
    pub fn broadcast(&self, message: &impl Serialize) -> Result<(), GameError> {
        let shared = frame(&ToClient::Message(host_bytes("message", message, MAX_MESSAGE_DOWN)?));
        self.players.iter().for_each(|player| player.link.outlet.send_message(shared.clone()));
        Ok(())
    }

    /// Gives a thing a value, which is replicated and saved with it. A client always ends up with the latest, but
    /// may miss some on the way. A thing's properties take at most 512 bytes in all, with their names.
    ///
    /// Any id will do. One that is no object's, such as `ThingId::named("game", "score")`, is near to everyone.
    pub fn set_property(
        &mut self,
        thing: impl Into<ThingId>,
        name: &str,
        value: &impl Serialize,
        audience: Audience,
    ) -> Result<(), GameError> {
        let (thing, value) = (thing.into(), host_bytes(name, value, MAX_PROPERTIES)?);
        let mut edited = self.properties.get(&thing).cloned().unwrap_or_default();
        edited.values.insert(name.into(), (audience, value));
        if edited.bytes_for(true).len() > MAX_PROPERTIES {
            return Err(GameError::argument(
                name,
                format!("a thing's properties take at most {MAX_PROPERTIES} bytes"),
            ));
        }
        self.edit_properties(thing, |own| *own = edited);
        Ok(())
    }

    /// Reads a property back, as after going on from a save. It is `None` if there is none of this name and type.
    pub fn property<T: DeserializeOwned>(
        &self,
        thing: impl Into<ThingId>,
        name: &str,
    ) -> Option<T> {
        decode(&self.properties.get(&thing.into())?.values.get(name)?.1).ok()
    }

    /// Takes one property away.
    pub fn remove_property(&mut self, thing: impl Into<ThingId>, name: &str) {
        self.edit_properties(thing.into(), |own| _ = own.values.remove(name));
    }

    /// Takes away a thing's properties, owner and priority. They otherwise outlast its object.
    pub fn clear_properties(&mut self, thing: impl Into<ThingId>) {
        self.edit_properties(thing.into(), |own| *own = ThingProperties::default());
    }

    /// Says who is sent a thing's [owner-only](Audience::Owner) properties. Each player owns its figure.
    pub fn set_owner(&mut self, thing: impl Into<ThingId>, owner: Option<PlayerId>) {
        self.edit_properties(thing.into(), |own| own.owner = owner);
    }

    /// Has a thing's motion count for so many others', from 0.1 to 1,000. It is 1 at first, and 4 for a player.
    pub fn set_priority(
        &mut self,
        thing: impl Into<ThingId>,
        priority: f32,
    ) -> Result<(), GameError> {
        check_range("priority", priority.into(), 0.1..=1000.0)?;
        self.edit_properties(thing.into(), |own| own.priority = priority);
        Ok(())
    }

    pub(super) fn edit_properties(
        &mut self,
        thing: ThingId,
        edit: impl FnOnce(&mut ThingProperties),
    ) {
        let own = self.properties.entry(thing).or_default();
        let before = own.clone();
        edit(own);
        if *own != before {
            self.table.set_properties(thing, own);
        }
        if *own == ThingProperties::default() {
            self.properties.remove(&thing);
        }
    }
}
