//! The command line. `docs/command-line.md` is its manual.

mod replay;
mod values;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{ArgGroup, Args, CommandFactory, Parser, Subcommand, ValueEnum};
use rainshadow::glam::DVec3;
use rainshadow::{Output, TimeOfDay};
use rainshadow_core::error::printable;
use rainshadow_server::cli::ServerCommand;

pub use replay::{Colouring, ReplayArguments, Stage};
pub use values::{EarthPoint, VIDEO_ENDINGS, has_extension, option_fault};
use values::{
    assignment, corners, on_earth, pair, picture_path, seconds, simulated_seconds, size, triple,
};

const EXAMPLES: &str = "\
Examples:
  rainshadow                                     fly over the built-in world
  rainshadow survey.tif                          fly over a heightmap
  rainshadow fox.glb                             preview a model and its clips
  rainshadow new valley                          start a world of your own
  rainshadow new park --from downloads           start one from a folder of GIS files
  rainshadow inspect survey.tif                  describe a file
  rainshadow render --shot road -o road.png      draw one picture
  rainshadow render --tour -o tour/####.png      draw the frames of a video
  rainshadow locate survey.tif --at 500,800      find a place's longitude and latitude
  rainshadow export --what heights -o out.tif    take a result out
  rainshadow shaders export wgsl                 get the shaders, to edit
  rainshadow --shaders wgsl                      reload them as they are saved
  rainshadow bench --tour --report tour.json     time the world's shots
  rainshadow simulate world.toml --seconds 10    run a world with no GPU
  rainshadow path w.toml --from 0,0,0 --to 9,0,9 find the way between two places
  rainshadow replay fall.rec                     step through what --record wrote
  rainshadow doctor                              check the graphics adapter
  rainshadow scatter --area 4000,5800,4050,5850  list the plants of an area
  rainshadow serve world.toml                    run a world for players
  rainshadow run --join INVITE                   walk in it with them
  rainshadow share valley                        edit a world together
  rainshadow pack world.toml -o world.pack       make one streamable file";

const RENDER_EXAMPLES: &str = "\
Examples:
  rainshadow render --shot lake --time 19:30 -o lake.png
  rainshadow render survey.tif --top-down 2000,2000,4000 --view height -o height.exr
  rainshadow render --tour --frames 900 -o tour/####.png
  rainshadow render world.toml --path valley -o valley.mp4
  rainshadow render survey.tif --path hike.gpx --resume -o hike/####.jpg";

const EXPORT_EXAMPLES: &str = "\
Examples:
  rainshadow export world.toml --what heights -o heights.tif
  rainshadow export world.toml --what mesh --area 0,0,2000,2000 -o ground.glb
  rainshadow export world.toml --what plants --species forest/spruce -o trees.geojson";

const BENCH_EXAMPLES: &str = "\
Examples:
  rainshadow bench --shot road --velocity 0,0,-10
  rainshadow bench --tour --quality high --report tour.json";

/// An open-world renderer. WORLD is a world file, a pack, a heightmap, a model, or the address of a pack.
#[derive(Parser)]
#[command(name = "rainshadow", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunArguments,
}

impl Cli {
    /// Bad usage ends the process, with its message.
    pub fn command_or_exit() -> Command {
        let mut words = std::env::args_os().skip(1).filter_map(|word| word.into_string().ok());
        let parsed = Self::try_parse();
        let is_bare =
            |word: &str| word.chars().all(char::is_alphabetic) && !Path::new(word).exists();
        let word = match &parsed {
            // A word that is no command is taken for the WORLD, and what follows it is then refused.
            Err(error)
                if error.kind() == ErrorKind::ArgumentConflict
                    && error.to_string().contains("[WORLD]") =>
            {
                let words = Vec::from_iter(words);
                let slip = words.iter().find(|word| nearest_command(word).is_some());
                slip.or(words.first().filter(|word| is_bare(word))).cloned()
            }
            _ => words.next().filter(|word| nearest_command(word).is_some()),
        };
        if let Some(word) = word {
            let hint = nearest_command(&word)
                .map_or("`rainshadow help` lists the commands".into(), |nearest| {
                    format!("did you mean `{nearest}`?")
                });
            let message = format!("there is no command or file `{}`; {hint}", printable(word));
            Self::command().error(ErrorKind::InvalidSubcommand, message).exit()
        }
        let Self { command, run } = parsed.unwrap_or_else(|error| error.exit());
        let command = command.unwrap_or(Command::Run(run));
        if let Some(misuse) = command.misuse() {
            Self::command().error(ErrorKind::ArgumentConflict, misuse).exit()
        }
        command
    }
}

/// The command that a word is a slip for. A command's place may also hold a WORLD, so clap cannot tell.
fn nearest_command(word: &str) -> Option<String> {
    if word.starts_with('-') || word.contains(['.', '/', '\\', ':']) || Path::new(word).exists() {
        return None;
    }
    let command = Cli::command();
    let names = command.get_subcommands().map(|known| known.get_name()).chain(["help"]);
    let slips = names.map(|name| (strsim::damerau_levenshtein(&word.to_lowercase(), name), name));
    let (slips, name) = slips.min()?;
    (word != name && (slips <= name.len().div_ceil(3) || word.len() > 1 && name.starts_with(word)))
        .then(|| name.into())
}

#[derive(Subcommand)]
pub enum Command {
    /// Fly over a world in a window (the default)
    Run(RunArguments),
    /// Draw one picture to a file, or the frames and the video of a flight
    #[command(after_help = RENDER_EXAMPLES)]
    Render(RenderArguments),
    /// Time frames
    #[command(after_help = BENCH_EXAMPLES)]
    Bench(BenchArguments),
    /// Run a world with no GPU, and print where its named objects end up as JSON
    Simulate(SimulateArguments),
    /// Find the way between two places with no GPU, and print it as JSON
    Path(PathArguments),
    /// Step through recordings of the physics in a window, or draw a picture of one moment
    #[command(after_help = replay::EXAMPLES)]
    Replay(ReplayArguments),
    /// Print the JSON Schema of world files, for a text editor to complete and check them by
    Schema,
    /// Check and time the graphics adapter, and print a report to paste into a bug
    Doctor {
        /// Runs just these checks, with commas between
        #[arg(long, value_enum, value_name = "CHECK", value_delimiter = ',')]
        only: Vec<CheckName>,
    },
    /// Describe a heightmap, a texture, a model or a world
    Inspect {
        /// The file
        file: PathBuf,
        /// What to read it as [default: what it looks like]
        #[arg(long = "as", value_enum, value_name = "KIND")]
        kind: Option<Kind>,
        /// Prints one JSON object
        #[arg(long)]
        json: bool,
        /// Gives a model's bounds as one of its clips poses it
        #[arg(long, value_name = "NAME|INDEX")]
        clip: Option<String>,
        /// How far into that clip [default: 0]
        #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "clip", allow_hyphen_values = true)]
        at: Option<Duration>,
    },
    /// Turn a longitude and latitude into X and Z, or the reverse, and print them as JSON
    Locate(LocateArguments),
    /// Write heights, albedo, layer weights, a mesh or plants for other programs
    #[command(after_help = EXPORT_EXAMPLES)]
    Export(ExportArguments),
    /// List the plants of an area as CSV
    Scatter(ScatterArguments),
    /// Write a small commented world to start from
    New {
        /// The folder to write it in
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Makes it of the heightmaps, imagery, land cover and vector files in a folder
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
    /// Write a world, with all that it names, as one streamable file
    Pack {
        /// A world file or a heightmap
        world: PathBuf,
        /// The pack to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    #[command(flatten)]
    Server(ServerCommand),
    /// Get the WGSL to edit, or check edited files
    #[command(subcommand)]
    Shaders(ShaderCommand),
}

impl Command {
    /// What is wrong with options that depend on each other's values.
    fn misuse(&self) -> Option<String> {
        use ExportKind::{Albedo, Heights, Mesh, Plants, Weights};
        match self {
            Self::Render(render) if !render.tour && render.scene.path.is_none() => VIDEO_ENDINGS
                .iter()
                .any(|ending| has_extension(&render.output, ending))
                .then(|| "a video needs --path or --tour".into()),
            Self::Export(export) => {
                let options: [(_, _, &[_]); 4] = [
                    ("--spacing", export.spacing.is_some(), &[Heights, Mesh]),
                    ("--pixels", export.pixels.is_some(), &[Albedo, Weights, Mesh]),
                    ("--no-texture", export.no_texture, &[Mesh]),
                    ("--species", !export.species.is_empty(), &[Plants]),
                ];
                let endings: &[_] = match export.what {
                    Heights | Albedo | Weights => &["tif", "tiff", "png"],
                    Mesh => &["glb"],
                    Plants => &["csv", "geojson", "json"],
                };
                let what = name_of(export.what);
                if !endings.iter().any(|ending| has_extension(&export.output, ending)) {
                    return Some(format!(
                        "for {what}, the name must end in .{}",
                        endings.join(" or .")
                    ));
                }
                let stray = options
                    .iter()
                    .find(|(_, is_given, kinds)| *is_given && !kinds.contains(&export.what));
                stray.map(|(option, ..)| format!("{option} does not go with --what {what}"))
            }
            _ => None,
        }
    }
}

#[derive(Subcommand)]
pub enum ShaderCommand {
    /// Write the built-in shaders into a folder, for use with --shaders
    Export {
        /// The folder. No file in it is overwritten
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Validate a folder of edited shaders, with no GPU
    Check {
        /// The folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Args, Clone, Default)]
pub struct SceneArguments {
    /// A world file, a pack, a heightmap, or a model to preview [default: the built-in world]
    pub world: Option<PathBuf>,
    /// Dresses a previewed model by a recipe file, or in builtin:cloak; repeatable
    #[arg(long, value_name = "RECIPE", requires = "world")]
    pub garment: Vec<PathBuf>,
    /// The picture's size; a window's is in logical pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The camera's position, in metres east, up and south
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub camera: Option<DVec3>,
    /// The point that it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub look_at: Option<DVec3>,
    /// The camera's place on the Earth, and its metres above the ground [default height: 1.7]
    #[arg(long, value_name = "LON,LAT[,H]", value_parser = on_earth, allow_hyphen_values = true, conflicts_with_all = ["camera", "top_down"])]
    pub lonlat: Option<EarthPoint>,
    /// The same for the point that it looks at [default height: 0]
    #[arg(long, value_name = "LON,LAT[,H]", value_parser = on_earth, allow_hyphen_values = true, conflicts_with_all = ["look_at", "top_down"])]
    pub look_at_lonlat: Option<EarthPoint>,
    /// Its vertical field of view [default: 60]
    #[arg(long, value_name = "DEG", allow_hyphen_values = true)]
    pub fov: Option<f64>,
    /// An orthographic camera over X,Z with north up, WIDTH metres across
    #[arg(long, value_name = "X,Z,WIDTH", value_parser = triple, allow_hyphen_values = true, conflicts_with_all = ["camera", "look_at", "fov"])]
    pub top_down: Option<DVec3>,
    /// A camera, time and weather named in the world file
    #[arg(long, value_name = "NAME")]
    pub shot: Option<String>,
    /// Flies a camera path of the world file, or along a GPX or other vector file
    #[arg(long, value_name = "NAME", conflicts_with_all = ["shot", "camera", "look_at", "lonlat", "look_at_lonlat", "top_down"])]
    pub path: Option<String>,
    /// The local time
    #[arg(long, value_name = "HH:MM[:SS]")]
    pub time: Option<TimeOfDay>,
    /// A weather, such as cloudy or heavy-rain, or a .toml file that describes one
    #[arg(long, value_name = "NAME")]
    pub weather: Option<String>,
    /// The time since the weather began on dry ground [default: fully developed]
    #[arg(long, value_name = "S", value_parser = seconds, allow_hyphen_values = true)]
    pub seconds: Option<Duration>,
    /// Runs the world for S seconds before the first frame
    #[arg(long, value_name = "S", value_parser = simulated_seconds, allow_hyphen_values = true)]
    pub simulate: Option<Duration>,
    /// A preset for the world's [render] table [default: medium; low in a window on a software adapter]
    #[arg(long, value_enum)]
    pub quality: Option<Quality>,
    /// Overrides a key of the world file, as in render.vt.cache_mib=8; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
    /// Takes WGSL from a folder, and reloads it whenever it changes
    #[arg(long, value_name = "DIR")]
    pub shaders: Option<PathBuf>,
    /// Records the physics, for `rainshadow replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

#[derive(Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// Walks in a server's world, by the line that `serve` prints. With no WORLD, the server hands out its own
    #[arg(long, value_name = "INVITE", conflicts_with_all = ["garment", "camera", "lonlat", "look_at_lonlat", "top_down", "shot", "path", "time", "weather", "seconds", "simulate"])]
    pub join: Option<String>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("flight").args(["tour", "path"]))]
pub struct RenderArguments {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// A .png, .jpg or .exr file. In a flight, a run of # in its name stands for the frame's number,
    /// and a .mp4, .mkv, .mov or .webm file is a video
    #[arg(short, long, value_name = "FILE", value_parser = picture_path)]
    pub output: PathBuf,
    /// What to show
    #[arg(long, value_enum, value_name = "NAME", default_value = "lit")]
    pub view: ViewName,
    /// Stops after exactly N frames; a path is fitted into them [default: once the picture has settled; with --tour, 3 s a shot;
    /// with --path, its own length]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Writes every frame of a flight through the world's shots, for video
    #[arg(long, conflicts_with_all = ["shot", "camera", "look_at", "lonlat", "look_at_lonlat", "top_down", "fov"])]
    pub tour: bool,
    /// A flight's frames a second
    #[arg(long, value_name = "N", default_value_t = 30, requires = "flight", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub fps: u32,
    /// Keeps the frames of a path that are there already, and draws the rest
    #[arg(long, requires = "path")]
    pub resume: bool,
    /// Writes measurements as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct BenchArguments {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// How many frames to time, 1/60 s apart [default: 60; with --path, its own length]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Moves the camera, in m/s
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true, conflicts_with = "path")]
    pub velocity: Option<DVec3>,
    /// Spreads the frames over the world's shots, moving the camera at each
    #[arg(long, conflicts_with_all = ["velocity", "path", "shot", "camera", "look_at", "lonlat", "look_at_lonlat", "top_down", "fov"])]
    pub tour: bool,
    /// Writes measurements as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct SimulateArguments {
    /// A world file or a pack [default: the built-in world]
    pub world: Option<PathBuf>,
    /// How long to run it, in ticks of 1/60 s
    #[arg(long, value_name = "S", value_parser = simulated_seconds, allow_hyphen_values = true)]
    pub seconds: Duration,
    /// How many threads may work at once. It makes no difference to the result [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub threads: Option<u32>,
    /// Records the physics, for `rainshadow replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Overrides a key of the world file, as in objects.cart.route.speed=5; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
    /// Writes measurements as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct PathArguments {
    /// A world file, a pack or a heightmap [default: the built-in world]
    pub world: Option<PathBuf>,
    /// The start, in metres east, up and south
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub from: DVec3,
    /// The goal
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    pub to: DVec3,
    /// Takes both heights as metres above the terrain
    #[arg(long)]
    pub above_ground: bool,
    /// Overrides a key of the world file, as in navigation.radius=0.3; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
}

#[derive(Args)]
pub struct ScatterArguments {
    /// A world file or a pack [default: the built-in world]
    pub world: Option<PathBuf>,
    /// Two corners, in metres east and south [default: the whole terrain]
    #[arg(long, value_name = "X0,Z0,X1,Z1", value_parser = corners, allow_hyphen_values = true)]
    pub area: Option<[f64; 4]>,
    /// Prints only how many there are of each species
    #[arg(long)]
    pub count: bool,
    /// Overrides a key of the world file, as in foliage.grass.density=4; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("place").args(["lonlat", "at"]).required(true))]
pub struct LocateArguments {
    /// A world file, a pack or a heightmap
    pub world: PathBuf,
    /// Degrees east and north, in WGS 84
    #[arg(long, value_name = "LON,LAT", value_parser = pair, allow_hyphen_values = true)]
    pub lonlat: Option<[f64; 2]>,
    /// Metres east and south
    #[arg(long, value_name = "X,Z", value_parser = pair, allow_hyphen_values = true)]
    pub at: Option<[f64; 2]>,
    /// Overrides a key of the world file, as in terrain.crs=EPSG:27700; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
}

#[derive(Args)]
pub struct ExportArguments {
    /// A world file, a pack or a heightmap [default: the built-in world]
    pub world: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, value_name = "WHAT")]
    pub what: ExportKind,
    /// A .tif or .png file; for a mesh, .glb; for plants, .csv or .geojson
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Two corners, in metres east and south [default: the whole terrain]
    #[arg(long, value_name = "X0,Z0,X1,Z1", value_parser = corners, allow_hyphen_values = true)]
    pub area: Option<[f64; 4]>,
    /// Metres between the samples of heights or a mesh [default: the heightmap's]
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub spacing: Option<f64>,
    /// The longer side of the albedo, the weights or a mesh's texture [default: 2048]
    #[arg(long, value_name = "N")]
    pub pixels: Option<u32>,
    /// Leaves a mesh bare, which needs no GPU
    #[arg(long)]
    pub no_texture: bool,
    /// Writes only these plants, with commas between
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub species: Vec<String>,
    /// Overrides a key of the world file, as in terrain.exaggeration=2; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ExportKind {
    Heights,
    Albedo,
    Weights,
    Mesh,
    Plants,
}

/// In the order in which they run. A slow adapter may not reach the end.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CheckName {
    Heights,
    Colours,
    Shadow,
    Shelter,
    Water,
    Light,
    Compressed,
    Plants,
    WarmUp,
    Frames,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    Heightmap,
    Texture,
    Model,
    World,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Quality {
    Low,
    Medium,
    High,
}

impl From<Quality> for rainshadow::Quality {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Low => Self::Low,
            Quality::Medium => Self::Medium,
            Quality::High => Self::High,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ViewName {
    Lit,
    Albedo,
    Roughness,
    Metallic,
    Normal,
    Relief,
    Flags,
    Height,
    Depth,
    Shadow,
    Motion,
    CloudOpacity,
    RainExposure,
    Wetness,
    VtMip,
    VtCache,
    Lod,
    Cells,
    Navigation,
}

/// As the command line spells it.
pub fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl From<ViewName> for Output {
    fn from(name: ViewName) -> Self {
        match name {
            // Its lines are debug shapes, which are drawn over the lit picture.
            ViewName::Lit | ViewName::Navigation => Self::Lit,
            ViewName::Albedo => Self::Albedo,
            ViewName::Roughness => Self::Roughness,
            ViewName::Normal => Self::Normal,
            ViewName::Relief => Self::Relief,
            ViewName::Flags => Self::Flags,
            ViewName::Height => Self::Height,
            ViewName::Depth => Self::Depth,
            ViewName::Shadow => Self::Shadow,
            ViewName::Metallic => Self::Metallic,
            ViewName::Motion => Self::Motion,
            ViewName::CloudOpacity => Self::CloudOpacity,
            ViewName::RainExposure => Self::RainExposure,
            ViewName::Wetness => Self::Wetness,
            ViewName::VtMip => Self::VtMip,
            ViewName::VtCache => Self::VtCache,
            ViewName::Lod => Self::Lod,
            ViewName::Cells => Self::Cells,
        }
    }
}
