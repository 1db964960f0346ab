//! The messages of the reliable stream. Each is its length in four bytes, and then itself.

use bytes::Bytes;
use rainshadow_core::codec::Parsed;
use rainshadow_physics::internals::StructureChange;
use serde::{Deserialize, Serialize};

use super::{decode, encode};
use crate::token::Token;

/// Rises with any change to what is sent. Releases differ in their physics too, so both must match.
const PROTOCOL: u32 = 1;
const MAGIC: [u8; 4] = *b"RSGM";

/// Of a host's message to a client, and of one to the server, in bytes.
pub const MAX_MESSAGE_DOWN: usize = 64 << 10;
pub const MAX_MESSAGE_UP: usize = 4 << 10;
/// Of anything on the stream. A model or a late joiner's damage may be large.
pub const MAX_FRAME_DOWN: usize = 256 << 20;
pub const MAX_FRAME_UP: usize = MAX_MESSAGE_UP + 16;

pub fn own_version() -> String {
    format!("{} (protocol {PROTOCOL})", env!("CARGO_PKG_VERSION"))
}

pub fn frame(message: &impl Serialize) -> Bytes {
    let body = encode(message);
    [&(body.len() as u32).to_le_bytes()[..], &body].concat().into()
}

/// The first message. Every release begins it alike, so that any can tell another of its version.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    magic: [u8; 4],
    pub version: String,
    pub token: Token,
    /// A [`Purpose`].
    purpose: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Purpose {
    FetchWorld,
    /// `secret` is the same whenever one player comes back.
    Play {
        secret: Token,
        summary: Vec<u8>,
    },
}

impl Hello {
    pub fn new(version: String, token: Token, purpose: &Purpose) -> Self {
        Self { magic: MAGIC, version, token, purpose: encode(purpose) }
    }

    pub fn read(bytes: &[u8]) -> Parsed<Self> {
        Some(decode::<Self>(bytes)?)
            .filter(|hello| hello.magic == MAGIC)
            .ok_or("it is no greeting".into())
    }

    pub fn purpose(&self) -> Parsed<Purpose> {
        decode(&self.purpose)
    }
}

/// What a viewer's sky is doing, and which data layers are on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub weather: Vec<u8>,
    pub date: String,
    pub layers: Vec<(String, bool)>,
}

#[derive(Serialize, Deserialize)]
pub struct Welcome {
    pub player: u32,
    pub tick: u32,
    /// The physics' time, in nanoseconds, and that by which clips play, in seconds.
    pub time: u64,
    pub object_seconds: f64,
    /// As [`rainshadow_physics::Walker::figures`] gives them.
    pub walker: [f64; 6],
    pub top_speed: f64,
    pub feet: [f64; 3],
    pub environment: Environment,
    /// The journal goes on from this offset, and `structures` stand for all before it.
    pub journal: u64,
    pub structures: Vec<StructureChange>,
}

#[derive(Serialize, Deserialize)]
pub enum OfferedWorld {
    BuiltIn,
    Address(String),
    /// Its bytes follow, if the client asks for them.
    Pack {
        length: u64,
        sha256: [u8; 32],
    },
}

#[derive(Serialize, Deserialize)]
pub enum ToClient {
    Offer {
        world: OfferedWorld,
        overrides: Vec<String>,
    },
    Welcome(Box<Welcome>),
    /// `cuts` rises when the weather has jumped, and not just changed course.
    Environment {
        tick: u32,
        environment: Environment,
        cuts: u64,
    },
    /// The server's files have changed, and now have this summary.
    Edited(Vec<u8>),
    Asset {
        id: u64,
        bytes: Result<Vec<u8>, String>,
    },
    Look {
        thing: u64,
        bytes: Vec<u8>,
    },
    Message(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
pub enum ToServer {
    WantPack,
    WantAsset(u64),
    WantLook(u64),
    Message(Vec<u8>),
}
