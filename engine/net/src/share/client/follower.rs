//! Keeping a mirror and its server alike: send the edits, wait for news, and take that in.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use rainshadow_core::progress::Progress;
use tokio::sync::{Notify, watch};

use super::event::ShareEvent;
use super::fetch::FileFetcher;
use super::link::ShareLink;
use super::mirror::Mirror;
use super::state::write_whole;
use crate::runtime::wait_for;
use crate::share::error::{ShareError, ShareResult};
use crate::share::listing::FileListing;
use crate::share::version::FileVersion;

/// The wait before trying a lost server again. It doubles from the first to the second.
const RETRY_TIMES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
/// How often a download may come damaged before the server counts as away.
const TRIES: u32 = 6;
/// After this many, a file that keeps changing, such as a log, no longer holds up the others.
const STRICT_TRIES: u32 = 2;
const TRIM_INTERVAL: Duration = Duration::from_secs(600);
/// So that a server which answers at once cannot keep a core busy.
const LEAST_POLL_TIME: Duration = Duration::from_millis(10);

/// How a client and its thread tell each other things.
#[derive(Default)]
pub(super) struct FollowerSignals {
    pub is_connected: AtomicBool,
    /// There is an edit to send.
    pub wake: Notify,
    pub is_closing: watch::Sender<bool>,
}

pub(super) struct MirrorFollower {
    pub mirror: Arc<Mirror>,
    pub link: ShareLink,
    pub signals: Arc<FollowerSignals>,
    /// The last listing that any of this server's mirrors took in.
    pub listing_path: PathBuf,
    /// The listing that this one has.
    pub known: Option<FileVersion>,
}

impl MirrorFollower {
    /// Fills the mirror from the server, or from the cache if that is away.
    pub fn start(&mut self, progress: &Progress) -> ShareResult<()> {
        match self.exchange(progress) {
            Ok(_) => self.signals.is_connected.store(true, SeqCst),
            Err(error @ ShareError::Away { .. }) if self.fill_from_cache()? => {
                self.mirror.events.push(ShareEvent::Lost(error));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Until the client is dropped.
    pub fn run(mut self) {
        let (mut rest, mut next_trim) = (RETRY_TIMES[0], Instant::now());
        while !*self.signals.is_closing.borrow() {
            if next_trim <= Instant::now() {
                self.mirror.contents.trim();
                next_trim = Instant::now() + TRIM_INTERVAL;
            }
            let outcome = self.exchange(&Progress::default());
            let was_connected = self.signals.is_connected.swap(outcome.is_ok(), SeqCst);
            match outcome {
                Ok(names) => {
                    let back = (!was_connected).then_some(ShareEvent::Reconnected);
                    let news = (!names.is_empty()).then_some(ShareEvent::Updated { names });
                    back.into_iter().chain(news).for_each(|event| self.mirror.events.push(event));
                    rest = RETRY_TIMES[0];
                    self.rest(LEAST_POLL_TIME);
                }
                Err(error) => {
                    if was_connected {
                        self.mirror.events.push(ShareEvent::Lost(error));
                    }
                    self.known = None;
                    self.rest(rest);
                    rest = RETRY_TIMES[1].min(2 * rest);
                }
            }
        }
        // A save just before the end still goes out.
        if self.signals.is_connected.load(SeqCst) {
            _ = self.send_edits();
        }
        for name in self.mirror.edited() {
            let path = name.below(self.mirror.folder.root());
            log::warn!("{} is not shared yet, and is sent at the next connection", path.display());
        }
    }

    fn rest(&self, time: Duration) {
        self.unless_closing(async move { tokio::time::sleep(time).await });
    }

    fn unless_closing<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let mut is_closing = self.signals.is_closing.subscribe();
        wait_for(async move {
            tokio::select! {
                outcome = work => Some(outcome),
                _ = is_closing.wait_for(|is_closing| *is_closing) => None,
            }
        })
    }

    fn send_edits(&mut self) -> ShareResult<()> {
        for name in self.mirror.edited() {
            // Whatever comes of it, the file has to be compared with the server's again.
            self.known = None;
            let Some(edit) = self.mirror.pending(&name)? else { continue };
            let link = self.link.clone();
            let (outcome, edit) = wait_for(async move {
                (link.upload(&edit.name, edit.base, edit.bytes.clone()).await, edit)
            });
            match outcome? {
                Ok(()) => self.mirror.acknowledge(&edit)?,
                Err(why) => self.mirror.reject(&name, why)?,
            }
        }
        Ok(())
    }

    /// Returns the names that changed. Once it has a listing, it waits for the next.
    fn exchange(&mut self, progress: &Progress) -> ShareResult<Vec<String>> {
        // An edit that waits is not given up for a wrong token, or sent to some other kind of server.
        if !self.signals.is_connected.load(SeqCst) && !self.mirror.edited().is_empty() {
            let link = self.link.clone();
            self.unless_closing(async move { link.greet().await }).transpose()?;
        }
        self.send_edits()?;
        for attempt in 0..TRIES {
            let (link, signals, known) = (self.link.clone(), self.signals.clone(), self.known);
            let poll = async move {
                tokio::select! {
                    news = link.listing(known) => news,
                    () = signals.wake.notified(), if known.is_some() => Ok(None),
                }
            };
            let Some(news) = self.unless_closing(poll).transpose()?.flatten() else {
                return Ok(Vec::new());
            };
            let (link, progress) = (Some(self.link.clone()), progress.clone());
            let fetcher = FileFetcher {
                link,
                progress,
                is_lenient: attempt >= STRICT_TRIES,
                ..self.fetcher()
            };
            if let Some(names) = self.take_in(&news.listing, fetcher)? {
                self.known = Some(news.version);
                return Ok(names);
            }
            self.known = None;
            self.rest(attempt * RETRY_TIMES[0]);
        }
        Err(self.link.away("its files do not match their checksums"))
    }

    fn fetcher(&self) -> FileFetcher {
        let (mirror, progress) = (self.mirror.clone(), Progress::default());
        FileFetcher { mirror, link: None, progress, is_lenient: false }
    }

    /// The mirror takes all of a listing or none, so that a world never sees half of a save.
    fn take_in(
        &self,
        listing: &FileListing,
        fetcher: FileFetcher,
    ) -> ShareResult<Option<Vec<String>>> {
        let is_from_server = fetcher.link.is_some();
        let staged = self.unless_closing(fetcher.stage(self.mirror.lacking(listing)));
        let Some(staged) = staged.transpose()?.flatten() else { return Ok(None) };
        let (names, bytes) = (self.mirror.install(listing, staged)?, listing.encode());
        if is_from_server && std::fs::read(&self.listing_path).ok().as_ref() != Some(&bytes) {
            write_whole(&self.listing_path, &bytes)?;
        }
        Ok(Some(names))
    }

    /// Returns whether there is a world to work from.
    fn fill_from_cache(&self) -> ShareResult<bool> {
        let time = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
        // Another window may have seen more. If not, this one may hold an upload that no listing has yet.
        let is_behind = time(&self.listing_path) > time(&self.mirror.slot.state_path());
        if (is_behind || !self.mirror.is_filled())
            && let Ok(bytes) = std::fs::read(&self.listing_path)
            && let Ok(listing) = FileListing::decode(&bytes)
        {
            self.take_in(&listing, self.fetcher())?;
        }
        Ok(self.mirror.is_filled() || !self.mirror.edited().is_empty())
    }
}
