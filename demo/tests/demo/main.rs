//! Tests that run the `rainshadow` command.

mod command_line;
mod process;
mod released;
#[cfg(target_os = "linux")]
mod window;
