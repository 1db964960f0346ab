//! What a client has to tell its user.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Mutex;

use crate::share::error::ShareError;
use crate::share::lock;

/// A host that never asks for them must not run out of memory.
const MAX_WAITING: usize = 1024;

/// Something that happened to a [`ShareClient`](super::ShareClient). Each is also logged.
#[derive(Debug)]
#[non_exhaustive]
pub enum ShareEvent {
    /// The mirror cannot be brought up to date. It stays as it is, and the client keeps trying.
    Lost(ShareError),
    /// It is up to date again.
    Reconnected,
    /// The server's edits have reached the mirror.
    #[non_exhaustive]
    Updated {
        /// The files that changed, came or went.
        names: Vec<String>,
    },
    /// The server has an edit of this client's on its disk.
    #[non_exhaustive]
    Uploaded {
        /// The file's.
        name: String,
    },
    /// An edit was not shared, and has left the mirror. The error says where it is kept.
    Refused(ShareError),
}

impl fmt::Display for ShareEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lost(error) => write!(formatter, "{error}; working from the cache"),
            Self::Reconnected => write!(formatter, "the asset server is back"),
            Self::Updated { names } => match &names[..] {
                [name] => write!(formatter, "received {name}"),
                _ => write!(formatter, "received {} files", names.len()),
            },
            Self::Uploaded { name } => write!(formatter, "shared {name}"),
            Self::Refused(error) => write!(formatter, "{error}"),
        }
    }
}

#[derive(Default)]
pub(super) struct ShareEvents(Mutex<VecDeque<ShareEvent>>);

impl ShareEvents {
    pub fn push(&self, event: ShareEvent) {
        let level = match event {
            ShareEvent::Lost(_) => log::Level::Warn,
            ShareEvent::Refused(_) => log::Level::Error,
            _ => log::Level::Info,
        };
        log::log!(level, "{event}");
        let mut waiting = lock(&self.0);
        if waiting.len() == MAX_WAITING {
            waiting.pop_front();
        }
        waiting.push_back(event);
    }

    pub fn take(&self) -> Vec<ShareEvent> {
        lock(&self.0).drain(..).collect()
    }
}
