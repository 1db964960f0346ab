//! A [`Link`] over WebTransport, which is QUIC: its datagrams, and one stream.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use wtransport::quinn::congestion::{Controller, ControllerFactory, CubicConfig};
use wtransport::quinn::{self, TransportConfig};
use wtransport::{Connection, RecvStream, SendStream};

use super::link::{Ending, Link, Mailbox, Outlet};
use crate::game::error::Refusal;
use crate::game::wire::control::{MAX_FRAME_DOWN, MAX_FRAME_UP, MAX_MESSAGE_DOWN};

/// A connection that is silent for this long is lost.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
/// Of messages that wait to be sent, in bytes. Assets are shared, so none counts as more than a message.
const MAX_BACKLOG: usize = 8 << 20;
/// What a client may send in a second, and at once.
const DATAGRAM_RATE: [f64; 2] = [500.0, 2000.0];
const MESSAGE_RATE: [f64; 2] = [100.0, 500.0];
/// In bytes: a second of the usual budget.
const LEAST_WINDOW: u64 = 32 << 10;
/// Of UDP and IPv4, in bytes.
pub const HEADER_BYTES: u64 = 28;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Server,
    Client,
}

/// CUBIC takes all loss for congestion, and at 5% would hold datagrams back until they are stale. The budget
/// already bounds those, so the window has a floor, and CUBIC governs only large transfers.
struct FlooredCubic(Box<dyn Controller>);

struct FlooredCubicFactory;

impl ControllerFactory for FlooredCubicFactory {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        Box::new(FlooredCubic(Arc::new(CubicConfig::default()).build(now, mtu)))
    }
}

impl Controller for FlooredCubic {
    fn on_ack(
        &mut self,
        now: Instant,
        sent: Instant,
        bytes: u64,
        is_app_limited: bool,
        rtt: &quinn_proto::RttEstimator,
    ) {
        self.0.on_ack(now, sent, bytes, is_app_limited, rtt);
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, is_persistent: bool, lost: u64) {
        self.0.on_congestion_event(now, sent, is_persistent, lost);
    }

    fn on_mtu_update(&mut self, mtu: u16) {
        self.0.on_mtu_update(mtu);
    }

    fn window(&self) -> u64 {
        self.0.window().max(LEAST_WINDOW)
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self(self.0.clone_box()))
    }

    fn initial_window(&self) -> u64 {
        LEAST_WINDOW
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

pub fn transport_config(side: Side) -> TransportConfig {
    let mut config = TransportConfig::default();
    config
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .keep_alive_interval(Some(IDLE_TIMEOUT / 5))
        .congestion_controller_factory(Arc::new(FlooredCubicFactory))
        .mtu_discovery_config(None)
        .datagram_send_buffer_size(LEAST_WINDOW as usize)
        // HTTP/3 takes one of the first kind and three of the second.
        .max_concurrent_bidi_streams(2u32.into())
        .max_concurrent_uni_streams(4u32.into());
    if side == Side::Server {
        config.receive_window((64u32 << 10).into()).datagram_receive_buffer_size(Some(64 << 10));
    }
    config
}

pub fn close(connection: &Connection, refusal: Refusal, cause: &str) {
    let code = Refusal::ALL.iter().position(|own| *own == refusal).unwrap_or_default();
    connection.close((code as u32).into(), cause.as_bytes());
}

pub async fn ending_of(connection: &Connection) -> Ending {
    match connection.quic_connection().closed().await {
        quinn::ConnectionError::ApplicationClosed(close) => Ending {
            refusal: Refusal::ALL.get(close.error_code.into_inner() as usize).copied(),
            cause: String::from_utf8_lossy(&close.reason).into(),
        },
        quinn::ConnectionError::TimedOut => {
            Ending::lost("nothing has come from it for ten seconds")
        }
        other => Ending::lost(other),
    }
}

pub enum FrameFault {
    Closed,
    TooLong(usize),
}

/// Memory grows with what has come, and not with what is claimed.
pub async fn read_frame(stream: &mut RecvStream, limit: usize) -> Result<Bytes, FrameFault> {
    let length = stream.read_u32_le().await.map_err(|_| FrameFault::Closed)? as usize;
    if length > limit {
        return Err(FrameFault::TooLong(limit));
    }
    let mut body = Vec::new();
    let read = stream.take(length as u64).read_to_end(&mut body).await;
    read.is_ok_and(|count| count == length).then(|| body.into()).ok_or(FrameFault::Closed)
}

/// A token bucket.
struct RateLimit {
    rate: [f64; 2],
    tokens: f64,
    at: Instant,
}

impl RateLimit {
    fn new(rate: [f64; 2]) -> Self {
        Self { rate, tokens: rate[1], at: Instant::now() }
    }

    fn allows(&mut self) -> bool {
        let seconds = std::mem::replace(&mut self.at, Instant::now()).elapsed().as_secs_f64();
        self.tokens = (self.tokens + seconds * self.rate[0]).min(self.rate[1]) - 1.0;
        self.tokens >= 0.0
    }
}

struct QuicOutlet {
    connection: Connection,
    mailbox: Arc<Mailbox>,
    frames: UnboundedSender<Bytes>,
    backlog: Arc<AtomicUsize>,
}

fn weight(frame: &Bytes) -> usize {
    frame.len().min(MAX_MESSAGE_DOWN) + size_of::<Bytes>()
}

impl Outlet for QuicOutlet {
    fn send_datagram(&self, bytes: &[u8]) {
        // It fails only once the connection is over, and the mailbox says so.
        _ = self.connection.send_datagram(bytes);
    }

    fn send_message(&self, frame: Bytes) {
        if self.backlog.fetch_add(weight(&frame), Ordering::Relaxed) > MAX_BACKLOG {
            return self.close(Refusal::TooSlow, "over 8 MiB of messages were waiting for it");
        }
        _ = self.frames.send(frame);
    }

    fn close(&self, refusal: Refusal, cause: &str) {
        self.mailbox.end(Ending::refused(refusal, cause));
        close(&self.connection, refusal, cause);
    }

    fn bytes_sent(&self) -> u64 {
        let sent = self.connection.quic_connection().stats().udp_tx;
        sent.bytes + HEADER_BYTES * sent.datagrams
    }
}

/// Starts the tasks that fill its mailbox and empty its queue. `keep` lives as long as the connection.
pub fn link(
    connection: Connection,
    (mut sending, mut receiving): (SendStream, RecvStream),
    side: Side,
    first: Option<Bytes>,
    keep: impl Send + 'static,
) -> Link {
    let (mailbox, (frames, mut queued)) = (Arc::<Mailbox>::default(), unbounded_channel::<Bytes>());
    first.into_iter().for_each(|message| mailbox.deliver_message(message));
    let backlog = Arc::<AtomicUsize>::default();
    let outlet = Arc::new(QuicOutlet { connection, mailbox: mailbox.clone(), frames, backlog });
    let own = outlet.clone();
    tokio::spawn(async move {
        let QuicOutlet { connection, mailbox, backlog, .. } = &*own;
        let datagrams = async {
            let mut limit = RateLimit::new(DATAGRAM_RATE);
            while let Ok(datagram) = connection.receive_datagram().await {
                if side == Side::Server && !limit.allows() {
                    return own.close(Refusal::Misconduct, "it sent over 500 datagrams a second");
                }
                mailbox.deliver_datagram(datagram.payload());
            }
        };
        let messages = async {
            let mut limit = RateLimit::new(MESSAGE_RATE);
            let longest = if side == Side::Server { MAX_FRAME_UP } else { MAX_FRAME_DOWN };
            let cause = loop {
                match read_frame(&mut receiving, longest).await {
                    Ok(_) if side == Side::Server && !limit.allows() => {
                        break "it sent over 100 messages a second".into();
                    }
                    Ok(body) => mailbox.deliver_message(body),
                    Err(FrameFault::TooLong(limit)) => {
                        break format!("it sent a message of over {limit} bytes");
                    }
                    Err(FrameFault::Closed) => return,
                }
                while mailbox.is_full() {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                }
            };
            own.close(Refusal::Misconduct, &cause);
        };
        let writes = async {
            while let Some(frame) = queued.recv().await
                && sending.write_all(&frame).await.is_ok()
            {
                backlog.fetch_sub(weight(&frame), Ordering::Relaxed);
            }
        };
        let work = async {
            tokio::join!(datagrams, messages, writes);
            std::future::pending().await
        };
        mailbox.end(
            tokio::select! { ending = ending_of(connection) => ending, never = work => never },
        );
        drop(keep);
    });
    Link { mailbox, outlet }
}
