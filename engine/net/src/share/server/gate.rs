//! Taking connections, up to a limit. At the limit the idlest makes room, so idle ones shut nobody out.

use std::net::IpAddr;
use std::sync::{Arc, Weak};

use axum::extract::connect_info::Connected;
use axum::serve::{IncomingStream, Listener};
use tokio::net::TcpListener;

use super::pace::{ConnectionPace, PacedStream};
use crate::share::limits::ShareLimits;

#[derive(Clone)]
pub(super) struct HttpPeer {
    pub address: IpAddr,
    pub pace: Weak<ConnectionPace>,
}

impl std::fmt::Debug for HttpPeer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.address.fmt(formatter)
    }
}

impl Connected<IncomingStream<'_, HttpGate>> for HttpPeer {
    fn connect_info(stream: IncomingStream<'_, HttpGate>) -> Self {
        stream.remote_addr().clone()
    }
}

/// Dropping it ends them all.
struct OpenConnections {
    limits: ShareLimits,
    open: Vec<HttpPeer>,
}

impl OpenConnections {
    fn admit(&mut self, address: IpAddr) -> Option<(HttpPeer, Arc<ConnectionPace>)> {
        let pace =
            self.make_room(address).then(|| Arc::new(ConnectionPace::new(self.limits.patience)))?;
        let peer = HttpPeer { address, pace: Arc::downgrade(&pace) };
        self.open.push(peer.clone());
        Some((peer, pace))
    }

    /// Returns whether there is room for one more from `address`.
    fn make_room(&mut self, address: IpAddr) -> bool {
        self.open.retain(|peer| peer.pace.strong_count() > 0);
        let own = self.open.iter().filter(|peer| peer.address == address).count();
        let has_had_its_share = own >= self.limits.connections_each && !address.is_loopback();
        if !has_had_its_share && self.open.len() < self.limits.connections {
            return true;
        }
        let rivals = self.open.iter().enumerate();
        let idlest = rivals
            .filter(|(_, peer)| !has_had_its_share || peer.address == address)
            .filter_map(|(place, peer)| Some((peer.pace.upgrade()?.deadline()?, place)))
            .min();
        let pace = idlest.and_then(|(_, place)| self.open.swap_remove(place).pace.upgrade());
        pace.iter().for_each(|pace| pace.cut());
        idlest.is_some()
    }
}

impl Drop for OpenConnections {
    fn drop(&mut self) {
        self.open.iter().filter_map(|peer| peer.pace.upgrade()).for_each(|pace| pace.cut());
    }
}

pub(super) struct HttpGate {
    listener: TcpListener,
    connections: OpenConnections,
}

impl HttpGate {
    pub fn new(listener: TcpListener, limits: ShareLimits) -> Self {
        Self { listener, connections: OpenConnections { limits, open: Vec::new() } }
    }
}

impl Listener for HttpGate {
    type Io = PacedStream;
    type Addr = HttpPeer;

    async fn accept(&mut self) -> (PacedStream, HttpPeer) {
        loop {
            let (stream, from) = Listener::accept(&mut self.listener).await;
            if let Some((peer, pace)) = self.connections.admit(from.ip().to_canonical()) {
                _ = stream.set_nodelay(true);
                return (PacedStream::new(stream, pace), peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<HttpPeer> {
        Ok(HttpPeer { address: self.listener.local_addr()?.ip(), pace: Weak::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_displaces_only_its_own_connections_and_none_that_is_at_work() {
        let limits = ShareLimits { connections: 5, connections_each: 2, ..Default::default() };
        let mut connections = OpenConnections { limits, open: Vec::new() };
        let [quiet, greedy] = [1, 2].map(|last| IpAddr::from([10, 0, 0, last]));
        let paces = [quiet, greedy, greedy, greedy].map(|from| connections.admit(from).unwrap().1);
        assert!(connections.open.iter().map(|peer| peer.address).eq([quiet, greedy, greedy]));
        let _at_work = paces.each_ref().map(|pace| pace.excuse());
        assert!(connections.admit(greedy).is_none() && connections.admit(quiet).is_some());
    }
}
