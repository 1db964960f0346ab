//! Reaching a server by its invite.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::task::JoinSet;
use wtransport::endpoint::endpoint_side::Client;
use wtransport::{ClientConfig, Connection, Endpoint, RecvStream, SendStream};

use super::identity::{WRONG_CERTIFICATE, pinned_verifier};
use super::quic::{self, FrameFault, Side};
use super::{Ending, Link};
use crate::game::invite::Invite;
use crate::game::wire::control::{Hello, MAX_FRAME_DOWN, Purpose, frame};

/// A server answers in its next tick, which may be one that waits for a long cut.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);

/// A connection on which the greeting has been sent.
pub struct Call {
    endpoint: Endpoint<Client>,
    connection: Connection,
    pub sending: SendStream,
    pub receiving: RecvStream,
}

async fn connect(
    address: SocketAddr,
    certificate: [u8; 32],
) -> Result<(Endpoint<Client>, Connection), Ending> {
    let local = match address {
        _ if address.ip().is_loopback() => address.ip(),
        SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let roots = Arc::new(rustls::RootCertStore::empty());
    let tls = wtransport::tls::client::build_default_tls_config(
        roots,
        Some(pinned_verifier(certificate)),
    );
    let config = ClientConfig::builder()
        .with_bind_address((local, 0).into())
        .with_custom_tls_and_transport(tls, quic::transport_config(Side::Client))
        .build();
    let endpoint = Endpoint::client(config).map_err(Ending::lost)?;
    let attempt = async || {
        endpoint.connect(format!("https://{address}/")).await.map_err(|error| error.to_string())
    };
    let mut outcome = attempt().await;
    // On a busy machine, the HTTP/3 handshake now and then breaks off. Nothing has been said yet, so
    // it is safe to begin again.
    if outcome.as_ref().is_err_and(|cause| cause.contains("closed by peer")) {
        outcome = attempt().await;
    }
    match outcome {
        Ok(connection) => Ok((endpoint, connection)),
        Err(cause) if cause.contains(WRONG_CERTIFICATE) => Err(Ending::lost(format!(
            "{WRONG_CERTIFICATE}, so it is another server; ask for a new invite"
        ))),
        Err(cause) if cause.contains("timed out") => {
            Err(Ending::lost("no server answers there; is it running, and can UDP reach it?"))
        }
        Err(cause) => Err(Ending::lost(cause)),
    }
}

impl Call {
    /// Of a name's several addresses, the first that answers is used.
    pub async fn start(
        invite: &Invite,
        version: String,
        purpose: &Purpose,
    ) -> Result<Self, Ending> {
        let addresses = tokio::net::lookup_host(&invite.address).await.map_err(Ending::lost)?;
        let mut attempts =
            JoinSet::from_iter(addresses.take(8).map(|at| connect(at, invite.certificate)));
        let mut outcome = Err(Ending::lost("the name has no address"));
        while outcome.is_err()
            && let Some(attempt) = attempts.join_next().await
        {
            outcome = attempt.map_err(Ending::lost)?;
        }
        let (endpoint, connection) = outcome?;
        let opening = connection.open_bi().await.map_err(Ending::lost)?;
        let (mut sending, receiving) = opening.await.map_err(Ending::lost)?;
        let hello = frame(&Hello::new(version, invite.token, purpose));
        sending.write_all(&hello).await.map_err(Ending::lost)?;
        Ok(Self { endpoint, connection, sending, receiving })
    }

    pub async fn next_message(&mut self) -> Result<Bytes, Ending> {
        match quic::read_frame(&mut self.receiving, MAX_FRAME_DOWN).await {
            Ok(body) => Ok(body),
            Err(FrameFault::TooLong(limit)) => {
                Err(Ending::lost(format!("it sent a message of over {limit} bytes")))
            }
            Err(FrameFault::Closed) => Err(quic::ending_of(&self.connection).await),
        }
    }

    /// Waits for the server's first message, and leaves it in the link.
    pub async fn into_link(mut self) -> Result<Link, Ending> {
        let answer = tokio::time::timeout(ANSWER_TIMEOUT, self.next_message()).await;
        let first = answer.map_err(|_| Ending::lost("the server does not answer"))??;
        let streams = (self.sending, self.receiving);
        Ok(quic::link(self.connection, streams, Side::Client, Some(first), self.endpoint))
    }
}
