//! The `[[strokes]]` tables, which hold the brush's work.

use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, value};

use super::field::{Field, Table};
use super::input::bare_heightmap;
use super::library::{BUILT_IN, Library};
use super::rewrite::{is_same, rewrite};
use crate::brush::{Brush, Dab, shared_start};
use crate::camera::COORDINATES;
use crate::error::{Error, InFile, Result};
use crate::terrain::HEIGHTS;
use crate::world::{World, WorldSource};

const KEYS: &[&str] = &["brush", "centre", "radius", "strength"];
const BRUSH_KEYS: &[&str] = &["species", "layer", "height", "material", "rotation"];

pub(super) fn read(root: &Table<'_>, library: &mut Library<'_>, world: &mut World) -> Result<()> {
    for table in root.tables("strokes", &[KEYS, BRUSH_KEYS].concat())? {
        let brush = read_brush(&table)?;
        let material = table.read("material", |field| match field.text()? {
            name if name.starts_with(BUILT_IN) => library.built_in_material(field),
            name => Ok(library.texture(field, name, None)?.as_colour().into()),
        })?;
        let dab = Dab {
            centre: table.require("centre")?.numbers(COORDINATES)?.into(),
            radius: table.require("radius")?.number(0.001..=1e7)?,
            strength: table.number("strength", brush.strengths())?.unwrap_or(1.0),
            rotation: table.number("rotation", -1e9..=1e9)?.unwrap_or(0.0),
            brush,
        };
        world.file_dab(dab, material).map_err(|error| table.0.error(error))?;
    }
    Ok(())
}

fn read_brush(table: &Table<'_>) -> Result<Brush> {
    let names = ["plants", "layer", "raise", "smooth", "flatten", "decal"].map(|name| (name, name));
    let text = |key| Ok::<_, Error>(table.require(key)?.text()?.to_owned());
    let (brush, own): (_, &[&str]) = match table.read("brush", |field| field.choice(&names))? {
        Some("layer") => (Brush::Layer(text("layer")?), &["layer"]),
        Some("raise") => (Brush::Raise, &[]),
        Some("smooth") => (Brush::Smooth, &[]),
        Some("flatten") => (Brush::Flatten(table.require("height")?.number(HEIGHTS)?), &["height"]),
        Some("decal") => (Brush::Decal(text("material")?), &["material", "rotation"]),
        _ => (Brush::Plants(table.read("species", Field::text)?.map(Into::into)), &["species"]),
    };
    table.0.table(&[KEYS, own].concat())?;
    Ok(brush)
}

fn to_table(dab: &Dab) -> toml_edit::Table {
    let mut table = toml_edit::Table::new();
    match &dab.brush {
        Brush::Plants(species) => table.extend(species.as_ref().map(|name| ("species", name))),
        Brush::Layer(name) => table.extend([("brush", "layer"), ("layer", name)]),
        Brush::Raise => table["brush"] = value("raise"),
        Brush::Smooth => table["brush"] = value("smooth"),
        Brush::Flatten(height) => {
            table["brush"] = value("flatten");
            table["height"] = value(*height);
        }
        Brush::Decal(name) => {
            table.extend([("brush", "decal"), ("material", name)]);
            table["rotation"] = value(dab.rotation);
        }
    }
    table["centre"] = value(toml_edit::Array::from_iter(dab.centre.to_array()));
    table["radius"] = value(dab.radius);
    table["strength"] = value(dab.strength);
    table
}

/// Replaces a world file's strokes. `filed` are those that it holds, if that is known: as far as
/// they are unchanged they stay as written.
pub(crate) fn save(path: &Path, source: &WorldSource, dabs: &[Dab], filed: &[Dab]) -> Result<()> {
    let template = || match source {
        WorldSource::BuiltIn => Ok(Some(rainshadow_assets::WORLD.to_owned())),
        WorldSource::Heightmap(heightmap) => {
            let name = Path::new(heightmap.file_name().unwrap_or_default());
            let whole = std::path::absolute(heightmap).in_file(heightmap)?;
            let is_beside = is_same(&path.with_file_name(name), heightmap);
            bare_heightmap(if is_beside { name } else { &whole }).map(Some)
        }
        _ => Ok(None),
    };
    rewrite(path, "world file", template, |mut document| {
        if document.contains_key("day") || document.contains_key("inherits") {
            return Err(Error::file(path, "it is not a world file"));
        }
        let written = document.get_mut("strokes").and_then(|item| item.as_array_of_tables_mut());
        let mut kept = 0;
        if let Some(written) = written.filter(|written| written.len() == filed.len()) {
            kept = shared_start(filed, dabs);
            (kept..filed.len()).rev().for_each(|index| _ = written.remove(index));
        } else {
            document.remove("strokes");
        }
        let mut added = DocumentMut::new();
        added["strokes"] = ArrayOfTables::from_iter(dabs[kept..].iter().map(to_table)).into();
        Ok(format!("{}\n\n{added}", document.to_string().trim_end()).trim_end().to_owned() + "\n")
    })
}
