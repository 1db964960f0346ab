//! The arguments of `rainshadow share`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;

pub const USUAL_SHARE_PORT: u16 = 4780;

pub const EXAMPLES: &str = "\
Examples:
  rainshadow share valley                          for the windows of this machine
  rainshadow share valley --listen 192.168.1.5     for others too, who need the token
  rainshadow http://127.0.0.1:4780                 open its world, and follow every edit";

#[derive(Args)]
pub struct ShareArguments {
    /// The folder of a world's files
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// HOST or HOST:PORT, where port 0 is any [default: 127.0.0.1:4780, or any port if that is taken]
    #[arg(long, value_name = "ADDRESS", value_parser = |text: &str| super::values::socket(text, USUAL_SHARE_PORT))]
    pub listen: Option<SocketAddr>,
}
