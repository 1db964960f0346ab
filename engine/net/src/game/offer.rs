//! Getting the world to a player who has only the invite.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rainshadow_core::error::{Error, InFile};
use rainshadow_core::fs::{cache_folder, replace_file};
use ring::digest::{Context, SHA256};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;
use wtransport::SendStream;

use super::error::{GameError, GameResult};
use super::invite::Invite;
use super::transport::dial::Call;
use super::wire::control::{OfferedWorld, Purpose, ToClient, ToServer, frame, own_version};
use super::wire::decode;
use crate::runtime::wait_for;
use crate::token::to_hex;

/// Of a pack that a server sends, in bytes. A larger one belongs on a web server.
const MAX_PACK_BYTES: u64 = 16 << 30;
const CHUNK_BYTES: u64 = 256 << 10;
/// A transfer ends if a chunk takes this long.
const STALL: Duration = Duration::from_secs(60);
/// The cache keeps so many servers' worlds.
const KEPT_PACKS: usize = 4;

/// Where a server's world is to be had.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorldOffer {
    /// Every program has it.
    BuiltIn,
    /// At an `http://`, `https://` or `s3://` address, which every player is told.
    Address(String),
    /// In a pack, which the server sends. A client's copy is in its cache folder.
    Pack(PathBuf),
}

/// What [`Invite::fetch_world`] gives. It comes from the server, so open it as a world from an address is opened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FetchedWorld {
    /// The world.
    pub offer: WorldOffer,
    /// Each `KEY=VALUE` that the server opened it with.
    pub overrides: Vec<String>,
}

pub(crate) type OfferMaker = Arc<dyn Fn() -> Result<WorldOffer, Error> + Send + Sync>;

/// An offer, with a pack's length and SHA-256.
type Prepared = (WorldOffer, (u64, [u8; 32]));

#[derive(Default)]
pub(crate) struct Offerer {
    make: Option<OfferMaker>,
    overrides: Vec<String>,
    prepared: Mutex<Option<Prepared>>,
    pub is_stale: AtomicBool,
}

fn digest_of(path: &Path) -> Result<(u64, [u8; 32]), Error> {
    let (mut file, mut context, mut length) =
        (File::open(path).in_file(path)?, Context::new(&SHA256), 0);
    let mut chunk = vec![0; CHUNK_BYTES as usize];
    loop {
        match file.read(&mut chunk).in_file(path)? {
            0 => return Ok((length, context.finish().as_ref().try_into().in_file(path)?)),
            count => {
                context.update(&chunk[..count]);
                length += count as u64;
            }
        }
    }
}

impl Offerer {
    pub fn new(make: Option<OfferMaker>, overrides: Vec<String>) -> Self {
        Self { make, overrides, ..Self::default() }
    }

    /// The server's own paths stay in its log.
    fn prepare(&self) -> Result<Prepared, String> {
        let make =
            self.make.as_ref().ok_or("it does not hand out its world; name your own copy of it")?;
        let mut prepared = self.prepared.lock().unwrap_or_else(PoisonError::into_inner);
        prepared.take_if(|_| self.is_stale.swap(false, Ordering::Relaxed));
        if let Some(known) = prepared.clone() {
            return Ok(known);
        }
        let made = make().and_then(|offer| match &offer {
            WorldOffer::Pack(path) => digest_of(path).map(|digest| (offer, digest)),
            _ => Ok((offer, Default::default())),
        });
        let made = made.inspect_err(|error| log::warn!("the world cannot be handed out: {error}"));
        Ok(prepared
            .insert(made.map_err(|_| "it cannot hand out its world; name your own copy of it")?)
            .clone())
    }

    pub async fn serve(
        self: &Arc<Self>,
        sending: &mut SendStream,
        wants_pack: impl Future<Output = bool>,
    ) -> Result<(), String> {
        let (own, cause) = (self.clone(), |_| String::from("the transfer failed"));
        let prepared = tokio::task::spawn_blocking(move || own.prepare()).await;
        let (offer, (length, sha256)) = prepared.map_err(|error| error.to_string())??;
        let world = match &offer {
            WorldOffer::BuiltIn => OfferedWorld::BuiltIn,
            WorldOffer::Address(address) => OfferedWorld::Address(address.clone()),
            WorldOffer::Pack(_) => OfferedWorld::Pack { length, sha256 },
        };
        let work = async {
            let message = frame(&ToClient::Offer { world, overrides: self.overrides.clone() });
            timeout(STALL, tokio::io::AsyncWriteExt::write_all(sending, &message)).await??;
            // The client first hashes the copy that it may have.
            let (WorldOffer::Pack(path), Ok(true)) = (offer, timeout(10 * STALL, wants_pack).await)
            else {
                return Ok(());
            };
            let mut file = tokio::fs::File::open(path).await?;
            while timeout(STALL, tokio::io::copy(&mut (&mut file).take(CHUNK_BYTES), sending))
                .await??
                > 0
            {}
            std::io::Result::Ok(())
        };
        work.await.map_err(cause)
    }
}

impl Invite {
    /// Asks the server for its world, and waits for it. `progress` is told the share of a pack that has come.
    pub fn fetch_world(&self, progress: impl Fn(f32)) -> Result<FetchedWorld, GameError> {
        let (own, fault) = (self.clone(), |cause: &str| GameError::network(&self.address, cause));
        let answer = wait_for(async move {
            let mut call = Call::start(&own, own_version(), &Purpose::FetchWorld).await?;
            call.next_message().await.map(|message| (call, message))
        });
        let (call, message) = answer.map_err(|ending| ending.into_error(&self.address))?;
        let Ok(ToClient::Offer { world, overrides }) = decode(&message) else {
            return Err(fault("its answer is malformed"));
        };
        let offer = match world {
            OfferedWorld::BuiltIn => WorldOffer::BuiltIn,
            OfferedWorld::Address(address) => {
                let is_remote = ["http://", "https://", "s3://"]
                    .iter()
                    .any(|scheme| address.to_lowercase().starts_with(scheme));
                WorldOffer::Address(
                    Some(address)
                        .filter(|_| is_remote)
                        .ok_or(fault("it names a world that is not at an address"))?,
                )
            }
            OfferedWorld::Pack { length, .. } if length > MAX_PACK_BYTES => {
                return Err(fault("its world is over 16 GiB; ask for a copy, or for its address"));
            }
            OfferedWorld::Pack { length, sha256 } => {
                WorldOffer::Pack(self.download(call, (length, sha256), progress)?)
            }
        };
        Ok(FetchedWorld { offer, overrides })
    }

    fn download(
        &self,
        mut call: Call,
        digest: (u64, [u8; 32]),
        progress: impl Fn(f32),
    ) -> GameResult<PathBuf> {
        let folder = cache_folder().join("worlds");
        let path = folder.join(format!("{}.pack", to_hex(&digest.1[..16])));
        if digest_of(&path).is_ok_and(|own| own == digest) {
            return Ok(path);
        }
        std::fs::create_dir_all(&folder).in_file(&folder)?;
        drop_oldest(&folder);
        replace_file(&path, |file| {
            let (mut context, mut left) = (Context::new(&SHA256), digest.0);
            call = wait_for(async move {
                _ = call.sending.write_all(&frame(&ToServer::WantPack)).await;
                call
            });
            while left > 0 {
                let mut chunk = vec![0; left.min(CHUNK_BYTES) as usize];
                let read = wait_for(async move {
                    timeout(STALL, call.receiving.read_exact(&mut chunk))
                        .await
                        .ok()?
                        .ok()
                        .map(|()| (call, chunk))
                });
                (call, chunk) =
                    read.ok_or_else(|| Error::argument(&self.address, "its world stopped coming"))?;
                context.update(&chunk);
                file.write_all(&chunk).in_file(&path)?;
                left -= chunk.len() as u64;
                progress(1.0 - left as f32 / digest.0 as f32);
            }
            let is_whole = context.finish().as_ref() == digest.1;
            is_whole.then_some(()).ok_or_else(|| {
                Error::argument(&self.address, "its world changed as it was sent; try again")
            })
        })?;
        Ok(path)
    }
}

/// Makes room for one more.
fn drop_oldest(folder: &Path) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut packs = Vec::from_iter(
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))),
    );
    packs.sort_unstable();
    packs
        .into_iter()
        .rev()
        .skip(KEPT_PACKS - 1)
        .for_each(|(_, path)| _ = std::fs::remove_file(path));
}
