//! The `rainshadow` command: fly over, render, simulate, replay, benchmark and pack worlds.

#[cfg(feature = "audio")]
mod audio;
mod bench;
mod cli;
mod device;
mod doctor;
mod export;
mod film;
mod flight;
mod graphics;
mod inspect;
mod locate;
mod navigation_view;
mod new;
mod offscreen;
mod output;
mod painter;
mod path;
mod render;
mod replay;
mod report;
mod scatter;
mod scene;
mod shaders;
mod simulate;
#[cfg(any(feature = "audio", test))]
mod synth;
mod tour;
mod video;
mod window;

use std::process::ExitCode;
use std::time::Instant;

use cli::{Cli, Command};
use rainshadow_server::{Result, abandon, address, console, mirror, ticks};

fn main() -> ExitCode {
    let started = Instant::now();
    let command = Cli::command_or_exit();
    console::install_logger();
    // The window has a handler of its own, which keeps unsaved edits, and so has a server.
    if !matches!(command, Command::Run(_) | Command::Server(_))
        && let Err(error) = ctrlc::set_handler(|| abandon())
    {
        log::warn!("an interrupt may leave a .partial file: {error}");
    }
    let _build_cache = match address::share_builds() {
        Ok(cache) => cache,
        Err(error) => {
            log::error!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let outcome = match command {
        Command::Run(arguments) => window::run(&arguments, started),
        Command::Render(arguments) => render::run(&arguments, started),
        Command::Bench(arguments) => bench::run(&arguments, started),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Path(arguments) => path::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Schema => {
            let schema = rainshadow_edit::json_schema(&console::open_options());
            rainshadow_server::print_result(&schema)
        }
        Command::Doctor { only } => doctor::run(&only),
        Command::Inspect { file, kind, json, clip, at } => {
            inspect::run(&file, kind, json, clip.map(|clip| (clip, at.unwrap_or_default())))
        }
        Command::Locate(arguments) => locate::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Scatter(arguments) => scatter::run(&arguments),
        Command::Server(command) => rainshadow_server::run(&command),
        Command::Shaders(command) => shaders::run(&command),
        Command::New { folder, from } => new::run(&folder, from.as_deref()),
        Command::Pack { world, output } => address::pack(&world, &output, &console::open_options()),
    };
    rainshadow_server::finish(outcome)
}
