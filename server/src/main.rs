//! The `rainshadow-server` command: those of `rainshadow` that serve, in a program with no GPU code.

use std::process::ExitCode;

use clap::Parser;
use rainshadow_server::cli::ServerCommand;

/// Rainshadow's servers. They are the same as those of the `rainshadow` command.
#[derive(Parser)]
#[command(name = "rainshadow-server", version)]
struct Cli {
    #[command(subcommand)]
    command: ServerCommand,
}

fn main() -> ExitCode {
    let Cli { command } = Cli::parse();
    rainshadow_server::console::install_logger();
    let builds = rainshadow_server::address::share_builds();
    rainshadow_server::finish(builds.and_then(|_held| rainshadow_server::run(&command)))
}
