//! The commands that serve, and all that they share with the `rainshadow` command. It has no GPU code. It serves
//! those two programs, and may change with any release.

pub mod address;
mod bench;
pub mod cli;
pub mod console;
pub mod fuses;
pub mod mirror;
mod serve;
mod share;
pub mod ticks;
pub mod wish;

use std::process::ExitCode;

use cli::ServerCommand;

/// Every error ends as one message for the user.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each deals with an interrupt by itself.
pub fn run(command: &ServerCommand) -> Result<()> {
    match command {
        ServerCommand::Serve(arguments) => serve::run(arguments),
        ServerCommand::BenchServer(arguments) => bench::run(arguments),
        ServerCommand::Share(arguments) => share::run(arguments),
    }
}

/// The end of every command.
pub fn finish(outcome: Result<()>) -> ExitCode {
    mirror::close();
    outcome
        .inspect_err(|error| log::error!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Prints a command's result, as its last act.
pub fn print_result(text: &str) -> Result<()> {
    unless_unread(std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes()))
}

/// A reader such as `head` that stops early has had all that it wants, so that is no error.
pub fn unless_unread(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        other => Ok(other?),
    }
}

/// Ends the process at once, as after Ctrl+C, and leaves no half-written file.
pub fn abandon() -> ! {
    /// What a shell reports for an interrupted command.
    const INTERRUPTED: i32 = 130;
    rainshadow_core::fs::discard_partial_files();
    std::process::exit(INTERRUPTED)
}

/// With none, one a core.
pub fn use_threads(count: Option<u32>) -> Result<()> {
    let pool = count.map(|count| rayon::ThreadPoolBuilder::new().num_threads(count as usize));
    Ok(pool.map_or(Ok(()), rayon::ThreadPoolBuilder::build_global)?)
}
