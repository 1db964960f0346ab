//! A client of the asset server: a mirror of its folder, which a thread keeps up to date.

mod address;
mod contents;
mod event;
mod fetch;
mod follower;
mod keeper;
mod link;
mod mirror;
mod options;
mod state;
mod store;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::JoinHandle;

use bytes::Bytes;
use rainshadow_core::built::{Attachment, attach};
use rainshadow_core::error::Error;
use rainshadow_core::fs::cache_folder;

use super::error::ShareError;
use super::name::SharedName;
use super::version::FileVersion;
use crate::runtime::wait_for;
pub(super) use address::ShareAddress;
use contents::ContentCache;
pub use event::ShareEvent;
use follower::{FollowerSignals, MirrorFollower};
use keeper::EditKeeper;
use link::ShareLink;
use mirror::Mirror;
pub use options::ShareOptions;
use store::ServerStore;

/// A live mirror of a server's folder. Dropping it sends the last edits, and stops following.
pub struct ShareClient {
    mirror: Arc<Mirror>,
    link: ShareLink,
    signals: Arc<FollowerSignals>,
    thread: Option<JoinHandle<()>>,
    _store: Option<Attachment>,
}

impl ShareOptions {
    /// Waits until the mirror is up to date. If the server is away, an earlier copy in the cache serves.
    /// `address` is `http://HOST:PORT`, with `TOKEN@` before the host, and perhaps a world's name after it.
    pub fn connect(&self, address: &str) -> Result<ShareClient, ShareError> {
        let link = ShareLink::new(ShareAddress::parse(address)?)?;
        let cache = self.cache.clone().unwrap_or_else(|| cache_folder().join("shared"));
        let server = cache.join(link.address.folder_name());
        let keeper = EditKeeper { chosen: self.refused.clone(), spare: server.join("refused") };
        let contents = ContentCache::open(cache.join("contents"))?;
        let mirror =
            Arc::new(Mirror::open(&server, link.address.token.is_some(), contents, keeper)?);
        state::delete_unused_mirrors(&cache);
        let signals = Arc::<FollowerSignals>::default();
        let mut follower = MirrorFollower {
            mirror: mirror.clone(),
            link: link.clone(),
            signals: signals.clone(),
            listing_path: server.join("files.json"),
            known: None,
        };
        follower.start(&self.progress)?;
        let store = || attach(Arc::new(ServerStore::new(link.clone(), signals.clone())));
        let (_store, thread) =
            ((!self.builds_alone).then(store), std::thread::spawn(|| follower.run()));
        Ok(ShareClient { mirror, link, signals, thread: Some(thread), _store })
    }
}

impl ShareClient {
    /// The mirror. Give it to `OpenOptions::within`, so that its worlds can name no other file.
    pub fn folder(&self) -> &Path {
        self.mirror.folder.root()
    }

    /// The file that the address names. If that is a folder, it is its `world.toml`, or its only TOML file.
    pub fn world_file(&self) -> Result<PathBuf, ShareError> {
        let named = self.link.address.name.as_ref();
        let path = named.map_or(self.folder().into(), |name| name.below(self.folder()));
        if let Some(file) =
            [path.join("world.toml"), path.clone()].into_iter().find(|at| at.is_file())
        {
            return Ok(file);
        }
        let names = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut names = Vec::from_iter(names.filter_map(|name| name.into_string().ok()));
        names.retain(|name| name.ends_with(".toml") && !name.contains(".unsaved"));
        names.sort();
        Err(self.link.malformed(match (&names[..], named) {
            ([only], _) => return Ok(path.join(only)),
            ([], Some(name)) => format!("it has no world `{name}`"),
            ([], None) => "it has no world.toml; add a world's name to the address".into(),
            _ => format!(
                "add a world's name to the address, such as {}",
                names[..names.len().min(8)].join(" or ")
            ),
        }))
    }

    /// False while it works from the cache.
    pub fn is_connected(&self) -> bool {
        self.signals.is_connected.load(SeqCst)
    }

    /// What has happened since the last call, up to the latest 1,024.
    pub fn events(&self) -> Vec<ShareEvent> {
        self.mirror.events.take()
    }

    /// Runs `save`, and shares every file that it writes in the mirror. No edit of the server's arrives
    /// meanwhile, so each is an edit against the version that `save` could read.
    ///
    /// It does not wait for the network. Each file ends in [`ShareEvent::Uploaded`] or
    /// [`ShareEvent::Refused`], and until then it waits in the mirror, even from one run to the next. With no
    /// token, `save` is not run. It must not call this itself.
    pub fn edit<T>(&self, save: impl FnOnce() -> T) -> Result<T, ShareError> {
        self.link.address.token.ok_or_else(|| self.link.denied())?;
        let outcome = self.mirror.edit(save);
        self.signals.wake.notify_one();
        Ok(outcome?)
    }

    /// Replaces the server's file `name`, and waits until its disk holds `bytes`. `base` is the version
    /// that they were made from, or none for a new file. The mirror follows a moment later.
    ///
    /// After [`ShareError::Away`] the server may have them or not, and the same call is safe to repeat.
    pub fn upload(
        &self,
        name: &str,
        base: Option<FileVersion>,
        bytes: &[u8],
    ) -> Result<FileVersion, ShareError> {
        let name = SharedName::new(name).map_err(|cause| Error::argument("name", cause))?;
        self.link.address.token.ok_or_else(|| self.link.denied())?;
        let (link, own, body) = (self.link.clone(), name.clone(), Bytes::copy_from_slice(bytes));
        match wait_for(async move { link.upload(&own, base, body).await })? {
            Ok(()) => Ok(FileVersion::of(bytes)),
            Err(why) => Err(self.mirror.keeper.keep(&name, bytes, why)?),
        }
    }
}

impl Drop for ShareClient {
    fn drop(&mut self) {
        self.signals.is_closing.send_replace(true);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl std::fmt::Debug for ShareClient {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("ShareClient");
        fields.field("address", &self.link.address.origin).finish_non_exhaustive()
    }
}
