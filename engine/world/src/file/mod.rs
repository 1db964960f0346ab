//! The world file, from TOML to plain data. `docs/world-file.md` describes every key, and
//! `world/open.rs` calls these readers in order.

pub(crate) mod biomes;
pub(crate) mod bridges;
pub(crate) mod buildings;
pub(crate) mod cells;
pub(crate) mod changes;
mod characters;
mod coverage;
pub(crate) mod curves;
pub(crate) mod decals;
pub(crate) mod derived;
pub(crate) mod description;
pub(crate) mod emitters;
mod families;
mod folder;
pub(crate) mod foliage;
mod heights;
pub(crate) mod imagery;
mod include;
pub(crate) mod input;
mod lakes;
mod land_cover;
mod landscape;
mod lengths;
mod lights;
pub(crate) mod materials;
mod misplaced;
pub(crate) mod objects;
mod options;
pub(crate) mod paths;
pub(crate) mod rewrite;
pub(crate) mod settings;
mod shots;
pub(crate) mod sky;
pub(crate) mod splines;
pub(crate) mod stage;
pub(crate) mod streaming;
pub(crate) mod strokes;
mod tags;
pub(crate) mod terrain;
pub(crate) mod vectors;
pub(crate) mod water;
pub(crate) mod weather;
mod weather_file;
mod world_source;
pub(crate) mod write;

use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::{Field, Table};

use crate::keys::{self, LATER_ROOT, ROOT};
use crate::registry::{KeyReader, Registry};

pub(crate) use curves::{check as check_curve, save as save_curves};
pub use options::OpenOptions;
pub(crate) use shots::Shots;
pub(crate) use weather_file::open as open_weather;
pub use world_source::WorldSource;

/// The newest format that this release reads.
const FORMAT: u32 = 1;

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

/// The top of a document, once its format and its keys are known to be right.
pub(crate) fn root<'a>(document: &Field<'a>, registry: &Registry) -> Result<Table<'a>> {
    check_registry(registry)?;
    check_format(document, FORMAT)?;
    let registered = registry
        .entries
        .iter()
        .filter(|entry| !matches!(entry.reader, KeyReader::Component { .. }));
    let keys = ROOT
        .iter()
        .chain(LATER_ROOT)
        .map(|key| key.name)
        .chain(registered.map(|entry| entry.key))
        .chain(registry.ignored_in(None));
    let root = document.table(&Vec::from_iter(keys))?;
    root.require("format")?;
    Ok(root)
}

/// Fails if a registered key is one that something else reads.
fn check_registry(registry: &Registry) -> Result<()> {
    for (index, entry) in registry.entries.iter().enumerate() {
        let is_built_in = match entry.reader {
            KeyReader::Component { lists, .. } => cells::lists(registry)
                .any(|(list, keys)| lists.contains(&list) && keys.contains(&entry.key)),
            _ => false,
        };
        let is_claimed = registry.entries[..index].iter().any(|other| other.key == entry.key);
        if is_built_in || is_claimed || keys::has(ROOT, entry.key) {
            return Err(Error::argument(
                "registry",
                format!("the key `{}` is already taken", entry.key),
            ));
        }
    }
    Ok(())
}
