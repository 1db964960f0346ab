//! Shares a Rainshadow world. It has no GPU code, and each of its parts is a cargo feature.

#![warn(missing_docs)]

#[cfg(feature = "game")]
pub mod game;
mod runtime;
#[cfg(feature = "share")]
pub mod share;
mod token;
#[cfg(feature = "web")]
pub mod web;
