//! The world file: `docs/world-file.md` describes every key.

mod biomes;
mod cells;
mod curves;
mod decals;
mod document;
mod field;
mod folder;
mod foliage;
mod heights;
mod include;
mod input;
mod library;
mod lights;
mod materials;
mod objects;
mod options;
mod packing;
mod rewrite;
mod settings;
mod sky;
mod source;
mod stamps;
mod strokes;
mod supplies;
mod terrain;
mod water;
mod weather;
mod weather_file;

pub(crate) use curves::{check as check_curve, save as save_curves};
pub(crate) use library::BUILT_IN;
pub use options::OpenOptions;
pub(crate) use options::Recipe;
pub(crate) use rewrite::is_same;
pub use source::decode_text;
pub(crate) use source::{read_file, read_start};
pub(crate) use stamps::Stamps;
pub(crate) use strokes::{save as save_strokes, template};
pub(crate) use weather_file::open as open_weather;

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::error::Result;
use crate::settings::Quality;
use crate::streaming::{Catalogue, Streamer};
use crate::world::World;
use field::Field;
use input::Input;
use library::{Decoded, Library};

/// The newest format that this release reads.
const FORMAT: u32 = 1;

const KEYS: &[&str] = &[
    "format",
    "seed",
    "terrain",
    "decals",
    "splines",
    "scatter",
    "objects",
    "sky",
    "shots",
    "render",
    "lights",
    "weather",
    "foliage",
    "biomes",
    "strokes",
    "water",
    "rivers",
    "streaming",
    "layers",
    "items",
    "include",
];

/// The version comes before all else: a newer file's keys are not mistakes.
fn check_format(root: &Field<'_>, newest: u32) -> Result<()> {
    let Some(format) = root.peek("format") else { return Ok(()) };
    match format.integer(1.0..=f64::from(u32::MAX))? as u32 {
        version if version <= newest => Ok(()),
        version => {
            Err(format.error(format!("this release reads formats up to {newest}, not {version}")))
        }
    }
}

/// For each section of a world, a hash of its keys and of the stamps of the files that they name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sections {
    pub ground: u64,
    /// Splines and scatter rules.
    pub rules: u64,
    pub flora: u64,
    pub weather: u64,
    pub sky: u64,
    pub layers: u64,
}

/// Builds the world of a document. Its imagery is left to the caller, who may want to pack it.
fn read_world<'a>(
    root: &Field<'a>,
    input: &Input,
    options: &OpenOptions,
    decoded: Decoded,
) -> Result<Parts<'a>> {
    check_format(root, FORMAT)?;
    let (root, source) = (root.table(KEYS)?, &input.source);
    root.require("format")?;
    let seed = root.read("seed", Field::seed)?.unwrap_or(0);
    let settings = settings::read(&root, options.quality.unwrap_or(Quality::Medium))?;
    let (rules, layers) = (cells::read_rules(&root)?, cells::read_layers(&root)?);
    let mut sky = sky::read(&root)?;
    let ((catalogue, plan), weather_files) = source.recording(|| weather::read(&root, source))?;
    let mut weather = sky::start(&root, seed, catalogue, plan)?;

    let mut library = Library::new(source, seed, options, decoded);
    let (mut ground, terrain_files) = source.recording(|| terrain::read(&root, &mut library))?;
    if let Some([latitude, longitude]) = ground.location {
        sky::locate(&root, &mut sky, latitude, longitude);
    }
    let waters = water::read(&root, &ground.terrain.0)?;
    let (biomes, biome_files) = source.recording(|| biomes::open(&root, source))?;
    let (mut species, cover_files) = source.recording(|| {
        // A pack's cells and imagery are known only by its own stamp.
        source.pack.iter().for_each(|_| source.note(""));
        ground.imagery.iter().flat_map(Field::file_name).for_each(|name| source.note(&name));
        biomes::place(&biomes, &mut library, ground.terrain.edit(), &mut weather, seed)
    })?;
    species.splice(0..0, foliage::entries(&root, "", None)?);
    let (flora, flora_files) =
        source.recording(|| foliage::read(&species, &mut library, &ground.terrain.0))?;
    let mut world =
        World::new(seed, ground.terrain, sky, weather, settings).with_nature(waters, flora);
    let ((), rule_files) =
        source.recording(|| decals::read_rules(&root, &mut library, &mut world))?;

    strokes::read(&root, &mut library, &mut world)?;

    let cells = match input.packed_cells() {
        Some(pack) => Catalogue::open(pack.clone(), layers.len())?,
        None => cells::read(&root, &mut library, world.terrain(), (rules.grid, &layers), options)?,
    };
    let world =
        world.with_cells(Streamer::new(cells.into(), rules, layers, options.kinds.clone().into()));
    let shots = sky::read_shots(&root, &world)?;

    let section = |keys: &[&str], files: &[_]| {
        let mut hasher = DefaultHasher::new();
        (root.0.node.to_toml(|key| keys.contains(&key)), files).hash(&mut hasher);
        hasher.finish()
    };
    let ground_keys = ["seed", "terrain", "water", "rivers", "biomes"];
    let sections = Sections {
        ground: section(&ground_keys, &[terrain_files, biome_files, cover_files]),
        rules: section(&["splines", "scatter"], &[rule_files]),
        flora: section(&["foliage"], &[flora_files]),
        weather: section(&["weather"], &[weather_files]),
        sky: section(&["sky"], &[]),
        layers: section(&["layers"], &[]),
    };
    Ok(Parts { world, shots, imagery: ground.imagery, sections, decoded: library.decoded })
}

struct Parts<'a> {
    world: World,
    shots: Vec<crate::camera::Shot>,
    imagery: Option<Field<'a>>,
    sections: Sections,
    decoded: Decoded,
}
