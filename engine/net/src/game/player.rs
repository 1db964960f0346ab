//! Who is in a game, and what they may see.

use rainshadow_world::ThingId;

/// Names a player. It stays the same when the player comes back, and when the server goes on from a save.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub struct PlayerId(pub(crate) u32);

impl PlayerId {
    /// The id of the object that shows the player, who owns it.
    pub fn figure(self) -> ThingId {
        ThingId::hashed(&[b"player", &self.0.to_le_bytes()])
    }
}

impl std::fmt::Display for PlayerId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "player {}", self.0)
    }
}

/// Who is sent a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Audience {
    /// Every player.
    Everyone,
    /// Only the thing's owner.
    Owner,
}

/// A host's message, as it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameMessage(pub(crate) Vec<u8>);

impl GameMessage {
    /// Reads it as the type that was sent. A client may send anything, so check what this gives.
    pub fn read<T: serde::de::DeserializeOwned>(&self) -> Result<T, super::GameError> {
        super::wire::decode(&self.0).map_err(|cause| super::GameError::argument("message", cause))
    }
}

/// A value of a host's, in at most `limit` bytes.
pub(crate) fn host_bytes(
    name: &str,
    value: &impl serde::Serialize,
    limit: usize,
) -> Result<Vec<u8>, super::GameError> {
    let bytes =
        postcard::to_stdvec(value).map_err(|error| super::GameError::argument(name, error))?;
    let cause = || format!("it takes {} bytes, and the limit is {limit}", bytes.len());
    if bytes.len() > limit { Err(super::GameError::argument(name, cause())) } else { Ok(bytes) }
}
