//! How a server is to run.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_physics::Walker;
use rainshadow_physics::internals::check_vector;
use rainshadow_world::Model;

use crate::game::offer::{OfferMaker, WorldOffer};

/// How a server is to run.
#[derive(Clone)]
#[must_use]
pub struct ServerOptions {
    pub(super) address: SocketAddr,
    pub(super) max_players: usize,
    pub(super) budget: f64,
    pub(super) save: Option<(PathBuf, Duration)>,
    pub(super) spawn: Option<DVec3>,
    pub(super) walker: Walker,
    pub(super) top_speed: f64,
    pub(super) figure: Option<Model>,
    pub(super) offer: Option<OfferMaker>,
    pub(super) overrides: Vec<String>,
}

impl Default for ServerOptions {
    fn default() -> Self {
        let (save, spawn, walker, figure, offer, overrides) = Default::default();
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        Self {
            address,
            max_players: 128,
            budget: 256.0,
            save,
            spawn,
            walker,
            top_speed: 6.0,
            figure,
            offer,
            overrides,
        }
    }
}

impl ServerOptions {
    /// On a free port of loopback, for up to 128 players, with no save.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets its UDP address. With port 0 it takes the port that it had at its last save if it can, or else any.
    pub fn listen(self, address: SocketAddr) -> Self {
        Self { address, ..self }
    }

    /// Sets the most players at once, from 1 to 4,096.
    pub fn max_players(self, max_players: usize) -> Self {
        Self { max_players, ..self }
    }

    /// Sets what each client is sent on average, from 64 to 4,000 kbit/s, with all headers. It is 256 unless it is
    /// set. Messages and models come on top.
    pub fn budget(self, kilobits_a_second: f64) -> Self {
        Self { budget: kilobits_a_second, ..self }
    }

    /// Has it go on from this file if that is there, and save to it after each `interval` and as it stops.
    /// Its invite then stays the same from run to run.
    pub fn save(self, path: impl Into<PathBuf>, interval: Duration) -> Self {
        Self { save: Some((path.into(), interval)), ..self }
    }

    /// Sets where new players' feet start. It is otherwise the ground under the world's default camera.
    pub fn spawn(self, feet: DVec3) -> Self {
        Self { spawn: Some(feet), ..self }
    }

    /// Sets the players' size and strength, and their top speed, which is otherwise 6 m/s.
    pub fn walker(self, walker: Walker, top_speed: f64) -> Self {
        Self { walker, top_speed, ..self }
    }

    /// Sets the players' model, which plays any clips named `idle`, `walk` and `run`. It is otherwise the built-in person.
    pub fn figure(self, model: Model) -> Self {
        Self { figure: Some(model), ..self }
    }

    /// Lets players [fetch the world](crate::game::Invite::fetch_world), with the `overrides` that it was opened
    /// with. `make` is called on another thread when the first asks, and again after the world is reloaded.
    pub fn offer(
        self,
        make: impl Fn() -> std::result::Result<WorldOffer, Error> + Send + Sync + 'static,
        overrides: impl IntoIterator<Item = String>,
    ) -> Self {
        Self { offer: Some(Arc::new(make)), overrides: overrides.into_iter().collect(), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("most players", self.max_players as f64, 1.0..=4096.0)?;
        check_range("budget, in kbit/s", self.budget, 64.0..=4000.0)?;
        check_range("top speed", self.top_speed, 0.0..=100.0)?;
        check_vector("spawn point", self.spawn.unwrap_or_default(), COORDINATES)?;
        Walker::of_figures(self.walker.figures()).map(drop)
    }
}

impl std::fmt::Debug for ServerOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("ServerOptions")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
