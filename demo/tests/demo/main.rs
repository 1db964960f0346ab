//! Tests that run the `rainshadow` command.

mod adapter;
mod characters;
mod command_line;
mod destruction;
mod editor;
mod places;
mod process;
mod released;
#[cfg(target_os = "linux")]
mod remote;
mod replay;
mod safety;
mod serving;
mod sharing;
mod simulation;
#[cfg(target_os = "linux")]
mod window;
