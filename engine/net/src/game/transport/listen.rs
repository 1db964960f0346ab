//! Taking connections. A stranger costs the tick nothing: only one with the token and the version reaches it.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinHandle;
use wtransport::endpoint::IncomingSession;
use wtransport::endpoint::endpoint_side::Server;
use wtransport::{Connection, Endpoint, RecvStream, SendStream, ServerConfig};

use super::Link;
use super::identity::ServerIdentity;
use super::quic::{self, IDLE_TIMEOUT, Side};
use crate::game::error::{GameError, GameResult, Refusal};
use crate::game::offer::Offerer;
use crate::game::wire::control::{Hello, MAX_FRAME_UP, Purpose, own_version};
use crate::runtime::{runtime, wait_for};
use crate::token::Token;

/// Connections that have not yet shown a token, and those that are fetching the world.
const MAX_STRANGERS: usize = 128;
const MAX_FETCHES: usize = 16;
/// Those that wait for the tick.
const MAX_ARRIVALS: usize = 256;

/// One who has come to play.
pub struct Arrival {
    pub link: Link,
    pub secret: Token,
    pub summary: Vec<u8>,
}

struct Door {
    token: Token,
    arrivals: SyncSender<Arrival>,
    offerer: Arc<Offerer>,
    fetches: Semaphore,
}

pub struct Listener {
    endpoint: Arc<Endpoint<Server>>,
    accepting: JoinHandle<()>,
    pub address: SocketAddr,
    pub arrivals: Receiver<Arrival>,
}

impl Listener {
    pub fn start(
        mut address: SocketAddr,
        identity: &ServerIdentity,
        offerer: Arc<Offerer>,
    ) -> GameResult<Self> {
        let fault =
            move |cause: String| GameError::network(address, format!("cannot listen: {cause}"));
        let former = (address.port() == 0).then(|| UdpSocket::bind((address.ip(), identity.port)));
        let socket = former.and_then(Result::ok).map_or_else(|| UdpSocket::bind(address), Ok);
        let socket = socket.map_err(|error| fault(error.to_string()))?;
        address = socket.local_addr().map_err(|error| fault(error.to_string()))?;
        let config = ServerConfig::builder()
            .with_bind_socket(socket)
            .with_custom_transport(
                identity.for_tls().map_err(fault)?,
                quic::transport_config(Side::Server),
            )
            .build();
        let _context = runtime().enter();
        let endpoint =
            Arc::new(Endpoint::server(config).map_err(|error| fault(error.to_string()))?);

        let ((sender, arrivals), own) = (sync_channel(MAX_ARRIVALS), endpoint.clone());
        let door = Arc::new(Door {
            token: identity.token,
            arrivals: sender,
            offerer,
            fetches: Semaphore::new(MAX_FETCHES),
        });
        let strangers = Arc::new(Semaphore::new(MAX_STRANGERS));
        let accepting = tokio::spawn(async move {
            loop {
                let incoming = own.accept().await;
                // Once it is busy, a forged address cannot take up a place.
                if strangers.available_permits() < MAX_STRANGERS / 2
                    && !incoming.remote_address_validated()
                {
                    incoming.retry();
                } else if let Ok(place) = strangers.clone().try_acquire_owned() {
                    tokio::spawn(door.clone().receive(incoming, place));
                } else {
                    incoming.refuse();
                }
            }
        });
        Ok(Self { endpoint, accepting, address, arrivals })
    }
}

impl Drop for Listener {
    /// Gives the clients a moment to hear of it, which also frees the port.
    fn drop(&mut self) {
        self.accepting.abort();
        self.endpoint.close(0u32.into(), b"it is stopping");
        let endpoint = self.endpoint.clone();
        wait_for(async move {
            _ = tokio::time::timeout(Duration::from_secs(1), endpoint.wait_idle()).await
        });
    }
}

async fn greet(
    incoming: IncomingSession,
) -> Option<(Connection, (SendStream, RecvStream), Option<Hello>)> {
    let connection = incoming.await.ok()?.accept().await.ok()?;
    let mut streams = connection.accept_bi().await.ok()?;
    let hello = quic::read_frame(&mut streams.1, MAX_FRAME_UP).await.ok();
    Some((connection, streams, hello.and_then(|bytes| Hello::read(&bytes).ok())))
}

impl Door {
    async fn receive(self: Arc<Self>, incoming: IncomingSession, place: OwnedSemaphorePermit) {
        let Ok(Some((connection, streams, hello))) =
            tokio::time::timeout(IDLE_TIMEOUT, greet(incoming)).await
        else {
            return;
        };
        drop(place);
        let refuse = |refusal, cause: &str| quic::close(&connection, refusal, cause);
        let Some(hello) = hello else {
            return refuse(Refusal::Misconduct, "its greeting is malformed");
        };
        if hello.token != self.token {
            return refuse(
                Refusal::Token,
                "the invite's token is wrong, or is from an earlier server",
            );
        }
        if hello.version != own_version() {
            let own = String::from_iter(hello.version.chars().take(64));
            return refuse(
                Refusal::Version,
                &format!("it is Rainshadow {}, and this is {own}", own_version()),
            );
        }
        match hello.purpose() {
            Err(_) => refuse(Refusal::Misconduct, "its greeting is malformed"),
            Ok(Purpose::FetchWorld) => {
                let Ok(_place) = self.fetches.try_acquire() else {
                    return refuse(
                        Refusal::Full,
                        "too many are fetching its world; try again soon",
                    );
                };
                let (mut sending, mut receiving) = streams;
                let wants_pack =
                    async { quic::read_frame(&mut receiving, MAX_FRAME_UP).await.is_ok() };
                match self.offerer.serve(&mut sending, wants_pack).await {
                    Ok(()) => {
                        _ = tokio::time::timeout(6 * IDLE_TIMEOUT, quic::ending_of(&connection))
                            .await
                    }
                    Err(cause) => refuse(Refusal::World, &cause),
                }
            }
            Ok(Purpose::Play { secret, summary }) => {
                let link = quic::link(connection.clone(), streams, Side::Server, None, ());
                if let Err(_kept) = self.arrivals.try_send(Arrival { link, secret, summary }) {
                    refuse(Refusal::Full, "too many are joining at once; try again soon");
                }
            }
        }
    }
}
