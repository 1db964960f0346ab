//! The world file: `docs/world-file.md` describes every key.

mod biomes;
mod decals;
mod document;
mod field;
mod folder;
mod foliage;
mod heights;
mod library;
mod lights;
mod materials;
mod objects;
mod options;
mod settings;
mod sky;
mod source;
mod strokes;
mod terrain;
mod water;
mod weather;
mod weather_file;

pub use options::OpenOptions;
pub(crate) use source::{decode_text, read_file, read_start};
pub(crate) use strokes::save as save_strokes;
pub(crate) use weather_file::open as open_weather;

use crate::error::Result;
use crate::settings::Quality;
use crate::world::World;
use field::Field;
use library::Library;
use source::Source;

/// The newest format that this release reads.
const FORMAT: u32 = 1;

const KEYS: &[&str] = &[
    "format", "seed", "terrain", "decals", "splines", "scatter", "objects", "sky", "shots",
    "render", "lights", "weather", "foliage", "biomes", "strokes", "water", "rivers",
];
/// Tables that later releases will read. Passing over one would draw a world with parts missing.
const RESERVED_KEYS: &[&str] = &["streaming"];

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

/// Builds the world of a document. Its imagery is left to the caller, who may want to pack it.
fn read_world<'a>(root: &Field<'a>, source: &Source, options: &OpenOptions) -> Result<Parts<'a>> {
    check_format(root, FORMAT)?;
    if let Some(reserved) = RESERVED_KEYS.iter().find_map(|key| root.peek(key)) {
        return Err(reserved.error("this release does not draw this part of a world"));
    }
    let root = root.table(KEYS)?;
    root.require("format")?;
    let seed = root.read("seed", Field::seed)?.unwrap_or(0);
    let settings = settings::read(&root, options.quality.unwrap_or(Quality::Medium))?;
    let mut sky = sky::read(&root)?;
    let (catalogue, plan) = weather::read(&root, source)?;
    let mut weather = sky::start(&root, seed, catalogue, plan)?;

    let mut library = Library::new(source, seed, &options.progress);
    let mut ground = terrain::read(&root, &mut library)?;
    if let Some([latitude, longitude]) = ground.location {
        sky::locate(&root, &mut sky, latitude, longitude);
    }
    let waters = water::read(&root, &ground.terrain.0)?;
    let biomes = biomes::open(&root, source)?;
    let mut species =
        biomes::place(&biomes, &mut library, ground.terrain.edit(), &mut weather, seed)?;
    species.splice(0..0, foliage::entries(&root, "", None)?);
    let flora = foliage::read(&species, &mut library, &ground.terrain.0)?;
    let strokes = strokes::read(&root, &flora)?;
    let mut world = World::new(seed, ground.terrain, sky, weather, settings)
        .with_nature(waters, flora, strokes);
    decals::read(&root, &mut library, &mut world)?;
    objects::read(&root, &mut library, &mut world)?;
    lights::read(&root, &mut world)?;
    let shots = sky::read_shots(&root, &world)?;
    Ok(Parts { world, shots, imagery: ground.imagery })
}

struct Parts<'a> {
    world: World,
    shots: Vec<crate::camera::Shot>,
    imagery: Option<Field<'a>>,
}
