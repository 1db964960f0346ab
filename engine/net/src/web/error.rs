//! Why something could not be had from an address.

use std::time::Duration;

use rainshadow_core::error::printable;

/// Why a world or a build cache at an address could not be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WebError {
    /// The address or its server is at fault.
    #[error("{}: {}", printable(address), printable(cause))]
    #[non_exhaustive]
    Address {
        /// Without its secrets.
        address: String,
        /// What sort of fault it is.
        kind: WebErrorKind,
        /// What is wrong.
        cause: String,
    },
    /// The pack was found, but the world in it could not be read.
    #[error(transparent)]
    World(#[from] rainshadow_world::Error),
}

/// What is wrong with an address or its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WebErrorKind {
    /// The address, or a setting that goes with it, makes no sense.
    Malformed,
    /// The server cannot be reached, is too slow or has failed. It may work later.
    Unavailable,
    /// Its certificate is not trusted.
    Untrusted,
    /// It refuses access.
    Denied,
    /// It has nothing at that address.
    NotFound,
    /// What it has there is no pack.
    NotAPack,
    /// It answers in a way that cannot be streamed from, as by ignoring ranges.
    Unsuitable,
}

/// A [`WebError`] that does not yet name its address.
#[derive(Clone, Debug)]
pub(super) struct WebFault {
    pub kind: WebErrorKind,
    pub cause: String,
    /// How long the server asked to be left alone.
    pub retry_after: Option<Duration>,
}

impl WebErrorKind {
    pub(super) fn because(self, cause: impl ToString) -> WebFault {
        WebFault { kind: self, cause: cause.to_string(), retry_after: None }
    }
}

impl WebFault {
    pub fn at(self, address: &str) -> WebError {
        WebError::Address { address: address.into(), kind: self.kind, cause: self.cause }
    }
}
