//! What crosses the network. Datagrams are packed by the bit, and the reliable stream carries postcard.

pub mod bits;
pub mod control;
pub mod input;
pub mod motion;
pub mod snapshot;
pub mod walker;

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use rainshadow_core::codec::Parsed;

/// Ticks a second.
pub const RATE: u32 = 60;
pub const TICK_SECONDS: f64 = 1.0 / RATE as f64;

/// The length of the tick with this number. Steps differ by a nanosecond, so that 60 make a second.
pub fn step_of(tick: u32) -> Duration {
    let nanos = |ticks: u32| u64::from(ticks) * 1_000_000_000 / u64::from(RATE);
    Duration::from_nanos(nanos(tick % RATE + 1) - nanos(tick % RATE))
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the engine's own types all have a known length")
}

/// Nothing may follow the value.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Parsed<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        Ok(_) => Err("it goes on after its end".into()),
        Err(error) => Err(error.to_string()),
    }
}
