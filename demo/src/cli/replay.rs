//! The options of `rainshadow replay`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use rainshadow::glam::DVec3;

use super::values::{png_path, seconds, size, triple};

pub const EXAMPLES: &str = "\
Examples:
  rainshadow simulate world.toml --seconds 10 --record fall.rec
  rainshadow replay fall.rec
  rainshadow replay fall.rec --at 2.5 --stage contacts --select barn -o contacts.png
  rainshadow replay server.rec client.rec";

#[derive(Args)]
pub struct ReplayArguments {
    /// Files that --record wrote. The first is drawn solid, and the others over it
    #[arg(value_name = "RECORDING", required = true, num_args = 1..=8)]
    pub recordings: Vec<PathBuf>,
    /// Writes a .png picture, and opens no window
    #[arg(short, long, value_name = "FILE", value_parser = png_path)]
    pub output: Option<PathBuf>,
    /// The simulation's time to show [default: the first tick]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    pub at: Option<Duration>,
    /// The stage of that tick
    #[arg(long, value_enum, default_value = "after")]
    pub stage: Stage,
    /// What the bodies' colours mean
    #[arg(long, value_enum, default_value = "state")]
    pub colour: Colouring,
    /// Selects the first body with this text in its name or id
    #[arg(long, value_name = "TEXT")]
    pub select: Option<String>,
    /// The picture's size; a window's is in logical pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The camera's position, in metres east, up and south [default: it frames what moves]
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub camera: Option<DVec3>,
    /// The point that it looks at, and orbits
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub look_at: Option<DVec3>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Stage {
    /// Poses and velocities before the step
    Before,
    /// The broad phase's boxes and pairs
    Pairs,
    /// Contact points and normals
    Contacts,
    /// Poses, impulses and events after the solver
    After,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Colouring {
    /// Awake, asleep, kinematic, fixed or disabled
    State,
    /// Box, sphere, hull and so on
    Shape,
    /// A colour for each body
    Body,
}
