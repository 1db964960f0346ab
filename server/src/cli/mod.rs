//! The commands that serve. `docs/command-line.md` is their manual.

mod share;
pub mod values;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand, value_parser};
use rainshadow_world::glam::DVec3;
pub use share::{ShareArguments, USUAL_SHARE_PORT};
pub use values::has_extension;
use values::{assignment, seconds, simulated_seconds, socket, triple};

const SERVE_EXAMPLES: &str = "\
Examples:
  rainshadow serve valley.toml                             for the windows of this machine
  rainshadow serve valley.toml --listen 192.168.1.5:4781   for others too
  rainshadow run --join INVITE                             walk in it, with the line that it prints";

#[derive(Subcommand)]
pub enum ServerCommand {
    /// Run a world for players with no GPU, and print their invite
    #[command(after_help = SERVE_EXAMPLES)]
    Serve(ServeArguments),
    /// Measure a game server with clients on loopback, and print the figures as JSON
    BenchServer(BenchServerArguments),
    /// Serve a world's folder, and send each saved edit to every window that has opened its address
    #[command(after_help = share::EXAMPLES)]
    Share(ShareArguments),
}

#[derive(Args)]
pub struct ServedWorld {
    /// A world file, a pack, a heightmap or an address [default: the built-in world]
    pub world: Option<PathBuf>,
    /// Overrides a key of the world file, as in physics.gravity=3; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
    /// How many threads may run the tick and replicate it [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    pub threads: Option<u32>,
}

#[derive(Args)]
pub struct ServeArguments {
    #[command(flatten)]
    pub served: ServedWorld,
    /// HOST or HOST:PORT, for UDP [default: 127.0.0.1, on the port that it last had or else any]
    #[arg(long, value_name = "ADDRESS", value_parser = |text: &str| socket(text, 0))]
    pub listen: Option<SocketAddr>,
    /// The HOST or HOST:PORT that the invite gives, if players reach it by another than it listens on
    #[arg(long, value_name = "ADDRESS")]
    pub host: Option<String>,
    /// The file that it saves to and goes on from [default: the world's name with .save]
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Seconds between saves
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds, allow_hyphen_values = true)]
    pub save_every: Duration,
    /// Starts afresh, and saves nothing
    #[arg(long, conflicts_with_all = ["save", "save_every"])]
    pub no_save: bool,
    /// Where new players' feet start [default: the ground under the first shot's camera]
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub spawn: Option<DVec3>,
    /// The most players at once
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u32).range(1..=4096))]
    pub max_players: u32,
    /// Records the physics, for `rainshadow replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

#[derive(Args)]
pub struct BenchServerArguments {
    #[command(flatten)]
    pub served: ServedWorld,
    /// How many clients connect
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=4096))]
    pub clients: u32,
    /// How long to measure, in ticks of 1/60 s
    #[arg(long, value_name = "S", value_parser = simulated_seconds, allow_hyphen_values = true)]
    pub seconds: Duration,
    /// Delays every packet by half of so many milliseconds, each way
    #[arg(long, value_name = "MS", default_value = "0", value_parser = |text: &str| within(text, 1000.0), allow_hyphen_values = true)]
    pub rtt: f64,
    /// Loses this share of the packets, each way
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = |text: &str| within(text, 0.5), allow_hyphen_values = true)]
    pub loss: f64,
    /// How many of the clients have a world of their own, and give the errors. The rest decode all and show nothing
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..))]
    pub showing: u32,
    /// Records the server's physics, and the first client's as NAME-client beside it
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Writes the figures to a file too
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

fn within(text: &str, most: f64) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| (0.0..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from 0 to {most}"))
}
