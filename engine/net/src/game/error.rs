//! Why a server could not start, or a client could not join or stay.

use rainshadow_core::error::printable;

/// Why a server ended a connection, or would not begin it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The invite's token is not the server's.
    Token,
    /// The two are different releases.
    Version,
    /// The two have different worlds.
    World,
    /// It has as many players as it takes.
    Full,
    /// The client sent something malformed, or too much.
    Misconduct,
    /// The client fell too far behind.
    TooSlow,
    /// The host removed the player, or the same player joined from elsewhere.
    Removed,
    /// The other end is stopping.
    Closing,
}

impl Refusal {
    /// Their places in this list are their codes, in every release.
    pub(crate) const ALL: [Self; 8] = [
        Self::Closing,
        Self::Token,
        Self::Version,
        Self::World,
        Self::Full,
        Self::Misconduct,
        Self::TooSlow,
        Self::Removed,
    ];
}

/// What went wrong in a game.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GameError {
    /// A file or a value is wrong.
    #[error(transparent)]
    World(#[from] rainshadow_world::Error),
    /// An address cannot be listened on or reached, or a connection was lost.
    #[error("{}: {}", printable(address), printable(cause))]
    #[non_exhaustive]
    Network {
        /// The host and the port.
        address: String,
        /// What happened.
        cause: String,
    },
    /// The server said no.
    #[error("the server refused: {}", printable(cause))]
    #[non_exhaustive]
    Refused {
        /// The kind of reason.
        refusal: Refusal,
        /// The reason, in the server's words.
        cause: String,
    },
}

impl GameError {
    pub(crate) fn network(address: impl ToString, cause: impl ToString) -> Self {
        Self::Network { address: address.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn argument(name: &str, cause: impl std::fmt::Display) -> Self {
        rainshadow_world::Error::argument(name, cause).into()
    }
}

pub(crate) type GameResult<T> = Result<T, GameError>;
