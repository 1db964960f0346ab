//! A game server and its clients, over QUIC. The server runs the world and alone decides what breaks. A client
//! sends only its inputs, and shows the world a little behind the server.
//!
//! ```
//! # use std::time::Duration;
//! use rainshadow_net::game::{Client, ServerOptions};
//! use rainshadow_world::OpenOptions;
//!
//! let open = || {
//!     let options = OpenOptions::new().register(rainshadow_sim::registry());
//!     options.parse("format = 1\nterrain.layers = [{}]", "")
//! };
//! let (mut world, mut copy) = (open()?, open()?);
//! let mut server = ServerOptions::new().start(&mut world)?;
//! let invite = server.invite().clone();
//!
//! let player = std::thread::spawn(move || {
//!     let mut client = Client::join(&invite, &mut copy)?;
//!     client.update(&mut copy, Duration::from_millis(16)).map(|_| client.player())
//! });
//! while !player.is_finished() {
//!     server.wait_for_tick();
//!     server.tick(&mut world)?;
//! }
//! println!("{} has played", player.join().unwrap()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod bench;
mod client;
mod error;
#[doc(hidden)]
pub mod fuzz;
mod invite;
mod offer;
mod player;
mod replication;
mod server;
mod state;
mod transport;
mod wire;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/game-server.md")]
struct GameManual;

pub use client::{Client, ClientEvent, ClientStats, JoinOptions};
pub use error::{GameError, Refusal};
pub use invite::Invite;
pub use offer::{FetchedWorld, WorldOffer};
pub use player::{Audience, GameMessage, PlayerId};
pub use server::{Server, ServerEvent, ServerOptions, ServerStats};
