//! Moving datagrams and messages. A tick sees only a [`Link`], and never waits for one.

pub mod dial;
pub mod identity;
mod link;
pub mod listen;
mod quic;
pub mod simulated;

pub use link::{Ending, Link};
