//! Asking the server for the assets and the large looks that its records name.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use rainshadow_core::codec::Parsed;
use rainshadow_world::ThingId;
use rustc_hash::FxHashMap;

use super::things::ShownThings;
use crate::game::state::assets::Asset;
use crate::game::transport::Link;
use crate::game::wire::control::ToServer;
use crate::runtime::runtime;

/// So many assets are on their way at once.
const IN_FLIGHT: usize = 4;
/// One thing is asked for in so many ticks, which leaves most of the server's limit to the host.
const INTERVAL: u32 = 2;

type Decoded = (u64, Parsed<Asset>);

pub struct Fetcher {
    assets: BTreeSet<u64>,
    /// Each with the latest tick that had come when it was asked for.
    looks: FxHashMap<ThingId, u32>,
    sender: Sender<Decoded>,
    decoded: Mutex<Receiver<Decoded>>,
}

impl Fetcher {
    pub fn new() -> Self {
        let (sender, decoded) = channel();
        Self {
            assets: BTreeSet::new(),
            looks: FxHashMap::default(),
            sender,
            decoded: decoded.into(),
        }
    }

    /// Once a tick.
    pub fn step(&mut self, things: &mut ShownThings, link: &Link, now: u32) {
        for (id, asset) in self.decoded.get_mut().unwrap_or_else(PoisonError::into_inner).try_iter()
        {
            self.assets.remove(&id);
            things.wanted_assets.remove(&id);
            things.assets.assets.insert(id, asset);
        }
        if !now.is_multiple_of(INTERVAL) {
            return;
        }
        let next = things
            .wanted_assets
            .difference(&self.assets)
            .next()
            .filter(|_| self.assets.len() < IN_FLIGHT);
        if let Some(id) = next.copied() {
            self.assets.insert(id);
            link.send(&ToServer::WantAsset(id));
        } else if !things.wanted_looks.is_empty() {
            let id = things.wanted_looks.remove(0);
            self.looks.insert(id, now);
            link.send(&ToServer::WantLook(id.to_bits()));
        }
    }

    /// It is decoded on another thread. One that was not asked for is dropped.
    pub fn take_asset(&self, id: u64, bytes: Parsed<Vec<u8>>) {
        let sender = self.sender.clone();
        if self.assets.contains(&id) {
            runtime().spawn_blocking(move || {
                _ = sender.send((id, bytes.and_then(|bytes| Asset::from_bytes(&bytes))))
            });
        }
    }

    pub fn take_look(&mut self, things: &mut ShownThings, id: ThingId, bytes: &[u8]) -> Parsed<()> {
        self.looks.remove(&id).map_or(Ok(()), |tick| things.take_look(id, bytes, tick))
    }
}
