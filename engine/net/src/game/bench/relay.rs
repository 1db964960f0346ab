//! A relay on loopback that delays and loses real datagrams. All clients go through its one socket.

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::net::UdpSocket;
use tokio::task::{JoinHandle, JoinSet};

use crate::game::transport::simulated::{DelayLine, NetworkConditions};
use crate::runtime::{runtime, wait_for};

/// However slow the ticks are, nothing is held for longer, or QUIC would give the connection up.
const LONGEST_HOLD: Duration = Duration::from_secs(2);

struct Parcel {
    bytes: Vec<u8>,
    socket: Arc<UdpSocket>,
    to: SocketAddr,
    since: Instant,
}

struct Shelf(Mutex<DelayLine<Parcel>>);

impl Shelf {
    fn line(&self) -> MutexGuard<'_, DelayLine<Parcel>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn put(&self, bytes: &[u8], socket: &Arc<UdpSocket>, to: SocketAddr) {
        self.line().put(
            Parcel { bytes: bytes.into(), socket: socket.clone(), to, since: Instant::now() },
            false,
        );
        self.release();
    }

    fn release(&self) {
        let mut line = self.line();
        while let Some(parcel) = line.take_if(|parcel| parcel.since.elapsed() > LONGEST_HOLD) {
            _ = parcel.socket.try_send_to(&parcel.bytes, parcel.to);
        }
    }
}

pub struct Relay {
    pub address: SocketAddr,
    shelf: Arc<Shelf>,
    task: JoinHandle<std::io::Result<()>>,
}

async fn bind() -> std::io::Result<Arc<UdpSocket>> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    socket.writable().await.map(|()| socket.into())
}

impl Relay {
    pub fn start(server: SocketAddr) -> std::io::Result<Self> {
        let (front, shelf) = (
            wait_for(bind())?,
            Arc::new(Shelf(DelayLine::new(NetworkConditions::default(), 1).into())),
        );
        let (address, own) = (front.local_addr()?, shelf.clone());
        let task = runtime().spawn(async move {
            let (mut backs, mut tasks, mut buffer) = (HashMap::new(), JoinSet::new(), [0; 2048]);
            loop {
                let (length, client) = front.recv_from(&mut buffer).await?;
                if let std::collections::hash_map::Entry::Vacant(entry) = backs.entry(client) {
                    let (back, front, shelf) =
                        (entry.insert(bind().await?).clone(), front.clone(), own.clone());
                    tasks.spawn(async move {
                        let mut buffer = [0; 2048];
                        while let Ok((length, _)) = back.recv_from(&mut buffer).await {
                            shelf.put(&buffer[..length], &front, client);
                        }
                    });
                }
                own.put(&buffer[..length], &backs[&client], server);
            }
        });
        Ok(Self { address, shelf, task })
    }

    pub fn set_conditions(&self, conditions: NetworkConditions) {
        self.shelf.line().conditions = conditions;
    }

    pub fn advance(&self, step: Duration) {
        self.shelf.line().advance(step);
        self.shelf.release();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.task.abort();
    }
}
