//! The asset server: a folder over HTTP, with conditional uploads (RFC 9110) and long polling.

mod access;
mod built;
mod download;
mod gate;
mod home;
mod index;
mod pace;
mod rates;
mod refusal;
mod routes;
mod site;
mod upload;
mod watcher;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use rainshadow_core::error::Error;
use tokio::task::JoinHandle;

use super::error::ShareError;
use super::limits::ShareLimits;
use crate::runtime::{runtime, wait_for};
use gate::{HttpGate, HttpPeer};
use site::ShareSite;
use watcher::FolderWatcher;

/// Serves a folder until it is dropped.
///
/// On a loopback address, any program of this machine may read, and share built results. An edit
/// always needs the token, and on any other address so does everything.
pub struct ShareServer {
    site: Arc<ShareSite>,
    socket: SocketAddr,
    task: Option<JoinHandle<()>>,
    _watcher: FolderWatcher,
}

impl ShareServer {
    /// Hashes the folder's files, and listens. A port of 0 takes any that is free. The token and the
    /// built results are kept in `.rainshadow` within the folder, so they outlast the server.
    pub fn start(folder: impl AsRef<Path>, listen: SocketAddr) -> Result<Self, ShareError> {
        Self::start_with(folder, listen, ShareLimits::default())
    }

    #[doc(hidden)]
    pub fn start_with(
        folder: impl AsRef<Path>,
        listen: SocketAddr,
        limits: ShareLimits,
    ) -> Result<Self, ShareError> {
        let bind = || {
            let (listener, _context) = (TcpListener::bind(listen)?, runtime().enter());
            listener.set_nonblocking(true)?;
            std::io::Result::Ok((
                listener.local_addr()?,
                tokio::net::TcpListener::from_std(listener)?,
            ))
        };
        let (socket, listener) = bind()
            .map_err(|cause| Error::argument(listen, format!("cannot listen there: {cause}")))?;
        let site = Arc::new(ShareSite::open(folder.as_ref(), listen.ip(), limits)?);
        let watcher = FolderWatcher::start(site.index.clone());
        let router = axum::Router::new().fallback(routes::answer).with_state(site.clone());
        let service = router.into_make_service_with_connect_info::<HttpPeer>();
        let gate = HttpGate::new(listener, limits);
        let task = runtime().spawn(async move { _ = axum::serve(gate, service).await });
        Ok(Self { site, socket, task: Some(task), _watcher: watcher })
    }

    /// Where it listens.
    pub fn socket(&self) -> SocketAddr {
        self.socket
    }

    /// The address that opens its world. It has the token only if reading needs that.
    pub fn address(&self) -> String {
        if self.site.is_loopback {
            format!("http://{}", self.socket)
        } else {
            self.address_with_token()
        }
    }

    /// The address with which a client may also edit. If it listens on every address of this
    /// machine, the host is loopback, and other machines put this one's name there.
    pub fn address_with_token(&self) -> String {
        let host = match self.socket.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            own => own,
        };
        format!(
            "http://{}@{}",
            self.site.home.token.to_hex(),
            SocketAddr::new(host, self.socket.port())
        )
    }
}

impl Drop for ShareServer {
    fn drop(&mut self) {
        if let Some(task) = self.task.take() {
            task.abort();
            // Its port is free once the task has gone.
            _ = wait_for(task);
        }
    }
}

impl std::fmt::Debug for ShareServer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("ShareServer").field("socket", &self.socket).finish_non_exhaustive()
    }
}
