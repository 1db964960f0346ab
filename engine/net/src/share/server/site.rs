//! All that a server's requests have in common.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use rainshadow_core::error::{InFile, Result};
use tokio::sync::Semaphore;

use super::built::BuiltShelf;
use super::home::ServerHome;
use super::index::FileIndex;
use super::rates::RequestRates;
use crate::share::folder::SealedFolder;
use crate::share::limits::ShareLimits;

/// How many uploads of each kind are received at once. Others wait their turn.
const UPLOADS: usize = 8;

pub(super) struct ShareSite {
    pub home: ServerHome,
    pub index: Arc<FileIndex>,
    pub shelf: BuiltShelf,
    pub rates: RequestRates,
    /// They are apart, so that no edit waits behind large built results.
    pub edit_turns: Semaphore,
    pub built_turns: Semaphore,
    pub limits: ShareLimits,
    pub is_loopback: bool,
}

impl ShareSite {
    pub fn open(path: &Path, listen: IpAddr, limits: ShareLimits) -> Result<Self> {
        let folder = SealedFolder::new(path).in_file(path)?;
        let index = FileIndex::new(folder.clone(), limits.files).in_file(path)?;
        let home = ServerHome::open(folder.root())?;
        Ok(Self {
            shelf: BuiltShelf::new(home.folder.clone(), limits),
            home,
            index: index.into(),
            rates: RequestRates::new(limits.requests_a_second),
            edit_turns: Semaphore::new(UPLOADS),
            built_turns: Semaphore::new(UPLOADS),
            limits,
            is_loopback: listen.is_loopback(),
        })
    }
}
