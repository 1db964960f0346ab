//! What can go wrong in sharing a folder.

use std::path::PathBuf;

use rainshadow_core::error::printable;

/// Why a folder could not be served, mirrored or edited. No message holds the token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShareError {
    /// A file of this machine cannot be read or written, or an argument is malformed.
    #[error(transparent)]
    Local(#[from] rainshadow_world::Error),
    /// The server cannot be reached, or cannot answer for now.
    #[error("{address}: the asset server is away: {}", printable(cause))]
    #[non_exhaustive]
    Away {
        /// The server's.
        address: String,
        /// What happened.
        cause: String,
    },
    /// Some other kind of web server answered.
    #[error("{address}: it is not an asset server")]
    #[non_exhaustive]
    NotAServer {
        /// That server's.
        address: String,
    },
    /// The server's answer is malformed, of another version, or lacks what was asked for.
    #[error("{address}: {}", printable(cause))]
    #[non_exhaustive]
    Answer {
        /// The server's.
        address: String,
        /// What is wrong.
        cause: String,
    },
    /// The address has no token, or the wrong one.
    #[error("{address}: this needs the server's token; use the address that has it")]
    #[non_exhaustive]
    Token {
        /// The server's.
        address: String,
    },
    /// An edit was made against a version that the server no longer has.
    #[error("{name}: conflict: someone else changed it first; your version is kept in {}", printable(kept.display()))]
    #[non_exhaustive]
    Conflict {
        /// The file's, within the shared folder.
        name: String,
        /// A copy of the edit.
        kept: PathBuf,
    },
    /// An edit was not taken for some other reason.
    #[error("{name}: not shared: {}; your version is kept in {}", printable(cause), printable(kept.display()))]
    #[non_exhaustive]
    Refused {
        /// The file's, within the shared folder.
        name: String,
        /// Why.
        cause: String,
        /// A copy of the edit.
        kept: PathBuf,
    },
}

pub(super) type ShareResult<T> = Result<T, ShareError>;
