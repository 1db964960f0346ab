//! Joining a server, and joining it again when the connection is lost.

use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rainshadow_world::World;
use rainshadow_world::views::objects::WorldSummary;
use tokio::task::JoinHandle;

use super::Client;
use crate::game::error::GameError;
use crate::game::invite::Invite;
use crate::game::transport::dial::Call;
use crate::game::transport::{Ending, Link};
use crate::game::wire::control::{Purpose, own_version};
use crate::runtime::{runtime, wait_for};
use crate::token::Token;

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// How to join a server.
#[derive(Clone, Debug)]
#[must_use]
pub struct JoinOptions {
    pub(in crate::game) secret: Token,
    patience: Duration,
    version: String,
}

impl Default for JoinOptions {
    fn default() -> Self {
        Self { secret: Token::random(), patience: Duration::from_secs(120), version: own_version() }
    }
}

impl JoinOptions {
    /// As a new player, who tries for two minutes to get back a connection that is lost.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets who the player is. Keep 16 random bytes for each server, and the same ones bring back the same player.
    pub fn identity(self, secret: [u8; 16]) -> Self {
        Self { secret: Token(secret), ..self }
    }

    /// Sets how long it tries to get back a connection that is lost.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    #[doc(hidden)]
    pub fn as_version(self, version: &str) -> Self {
        Self { version: version.into(), ..self }
    }

    /// Waits until the server has let the player in. `world` is the client's own copy of the server's, opened with
    /// [`rainshadow_sim::registry`] and not changed since.
    pub fn join(self, invite: &Invite, world: &mut World) -> Result<Client, GameError> {
        let (summary, prepared) = (WorldSummary::of(world), Client::prepare(world)?);
        let link = wait_for(self.dial(invite, &summary))
            .map_err(|ending| ending.into_error(&invite.address))?;
        Client::begin((self, invite.clone()), (summary, prepared), link, world)
    }

    pub(in crate::game) fn dial(
        &self,
        invite: &Invite,
        summary: &WorldSummary,
    ) -> impl Future<Output = Result<Link, Ending>> + use<> {
        let (invite, version) = (invite.clone(), self.version.clone());
        let purpose = Purpose::Play { secret: self.secret, summary: summary.to_bytes() };
        async move { Call::start(&invite, version, &purpose).await?.into_link().await }
    }
}

/// Attempts on another thread, which end when this is dropped.
pub struct Rejoining {
    task: JoinHandle<()>,
    outcome: Mutex<Receiver<Result<Link, Ending>>>,
}

impl Rejoining {
    pub fn start(options: &JoinOptions, invite: &Invite, summary: &WorldSummary) -> Self {
        let ((sender, outcome), start) = (sync_channel(1), Instant::now());
        let (options, invite, summary) = (options.clone(), invite.clone(), summary.clone());
        let task = runtime().spawn(async move {
            _ = sender.send(loop {
                match options.dial(&invite, &summary).await {
                    Err(ending) if ending.may_pass() && start.elapsed() < options.patience => {
                        tokio::time::sleep(RETRY_INTERVAL).await
                    }
                    outcome => break outcome,
                }
            });
        });
        Self { task, outcome: outcome.into() }
    }

    pub fn outcome(&mut self) -> Option<Result<Link, Ending>> {
        self.outcome.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }
}

impl Drop for Rejoining {
    fn drop(&mut self) {
        self.task.abort();
    }
}
