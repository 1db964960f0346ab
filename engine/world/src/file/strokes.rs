//! The `[[strokes]]` tables, which hold the brush's work.

use std::path::Path;

use rainshadow_asset::material::Material;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fields::document::{self, steps};
use rainshadow_core::fields::{BUILT_IN, Field, Table};
use rainshadow_core::fs::is_same;
use rainshadow_core::geometry::COORDINATES;
use toml_edit::{ArrayOfTables, DocumentMut, Item, RawString, Value, value};

use super::WorldSource;
use super::input::bare_heightmap;
use super::rewrite::rewrite;
use crate::assets::AssetCache;
use crate::brush::{Brush, Dab, DabChanges, NOISE_SIZES, survivors};
use crate::keys::{
    self,
    ground::{BRUSH, BRUSHES, STROKE},
};
use crate::terrain::HEIGHTS;

/// Hands each dab to `add`, with the material that it names.
pub(crate) fn read(
    root: &Table<'_>,
    assets: &mut AssetCache,
    mut add: impl FnMut(Dab, Option<Material>) -> Result<()>,
) -> Result<()> {
    for (table, dab) in read_dabs(root)? {
        let material = table.read("material", |field| match field.text()? {
            name if name.starts_with(BUILT_IN) => assets.built_in_material(field),
            name => Ok(assets.texture(field, name, None)?.as_colour().into()),
        })?;
        add(dab, material).map_err(|error| table.error(error))?;
    }
    Ok(())
}

fn read_dabs<'a>(root: &Table<'a>) -> Result<Vec<(Table<'a>, Dab)>> {
    let read = |table: Table<'a>| {
        let brush = read_brush(&table)?;
        let dab = Dab {
            centre: table.require("centre")?.numbers(COORDINATES)?.into(),
            radius: table.require("radius")?.number(0.001..=1e7)?,
            strength: table.number("strength", brush.strengths())?.unwrap_or(1.0),
            rotation: table.number("rotation", -1e9..=1e9)?.unwrap_or(0.0),
            brush,
        };
        Ok((table, dab))
    };
    root.tables("strokes", &[STROKE, BRUSH].concat())?.into_iter().map(read).collect()
}

fn read_brush(table: &Table<'_>) -> Result<Brush> {
    let names = BRUSHES.map(|name| (name, name));
    let text = |key| Ok::<_, Error>(table.require(key)?.text()?.to_owned());
    let (brush, own): (_, &[&str]) = match table.read("brush", |field| field.choice(&names))? {
        Some("layer") => (Brush::Layer(text("layer")?), &["layer"]),
        Some("raise") => (Brush::Raise, &[]),
        Some("smooth") => (Brush::Smooth, &[]),
        Some("flatten") => (Brush::Flatten(table.require("height")?.number(HEIGHTS)?), &["height"]),
        Some("decal") => (Brush::Decal(text("material")?), &["material", "rotation"]),
        Some("hole") => (Brush::Hole, &[]),
        Some("ramp") => {
            let height = table.require("height")?.number(HEIGHTS)?;
            let to = table.require("to")?.numbers(COORDINATES)?.into();
            (Brush::Ramp(height, to), &["height", "to"])
        }
        Some("noise") => (Brush::Noise(table.require("size")?.number(NOISE_SIZES)?), &["size"]),
        Some("erode") => (Brush::Erode, &[]),
        _ => (Brush::Plants(table.read("species", Field::text)?.map(Into::into)), &["species"]),
    };
    table.0.table(&[&keys::names(STROKE), own].concat())?;
    Ok(brush)
}

pub(crate) fn to_table(dab: &Dab) -> toml_edit::Table {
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
        Brush::Hole => table["brush"] = value("hole"),
        Brush::Erode => table["brush"] = value("erode"),
        Brush::Ramp(height, to) => {
            table["brush"] = value("ramp");
            table["height"] = value(*height);
            table["to"] = value(toml_edit::Array::from_iter(to.to_array()));
        }
        Brush::Noise(size) => {
            table["brush"] = value("noise");
            table["size"] = value(*size);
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

/// The text of a new world file at `path`, for a world that has none.
pub(crate) fn template(
    path: &Path,
    source: &WorldSource,
    overrides: &[String],
) -> Result<Option<String>> {
    let WorldSource::Heightmap(heightmap) = source else {
        return Ok((*source == WorldSource::BuiltIn).then(|| rainshadow_assets::WORLD.into()));
    };
    let name = Path::new(heightmap.file_name().unwrap_or_default());
    let whole = std::path::absolute(heightmap).in_file(heightmap)?;
    let is_beside = is_same(&path.with_file_name(name), heightmap);
    // Strokes mean nothing without the scale that they were made at.
    let mut world = document::parse(&bare_heightmap(if is_beside { name } else { &whole })?, path)?;
    let mut shaping = overrides.iter().filter(|assignment| steps(assignment)[0] != "render");
    shaping.try_for_each(|assignment| world.set(assignment))?;
    Ok(Some(world.to_toml(|_| true)))
}

/// Makes a world file's strokes `dabs`. If it held `filed` when it was read, only the difference is
/// applied, so that what others have done to it since stays.
pub(crate) fn save(
    path: &Path,
    template: impl FnOnce() -> Result<Option<String>>,
    dabs: &[Dab],
    filed: Option<&[Dab]>,
) -> Result<()> {
    rewrite(path, "world file", template, |document| with_strokes(document, path, dabs, filed))
}

/// The text of a document whose strokes are changed as by [`save`].
pub(crate) fn with_strokes(
    mut document: DocumentMut,
    path: &Path,
    dabs: &[Dab],
    filed: Option<&[Dab]>,
) -> Result<String> {
    if ["day", "transition", "inherits"].iter().any(|key| document.contains_key(key)) {
        return Err(Error::file(path, "it is not a world file"));
    }
    let parsed = document::parse(&document.to_string(), path)?;
    let written = read_dabs(&Table(Field::root(&parsed, path)))?;
    let written = Vec::from_iter(written.into_iter().map(|(_, dab)| dab));
    let DabChanges { undone, added } = DabChanges::between(filed.unwrap_or(&written), dabs);
    let mut stays = survivors(&written, undone).into_iter();

    // What stands above a stroke that goes may be about anything, so it stays.
    let mut comments = String::new();
    let mut keeps = |above: Option<&RawString>| {
        let above = above.and_then(RawString::as_str).filter(|text| text.contains('#'));
        let does_stay = stays.next() == Some(true);
        comments.extend(above.filter(|_| !does_stay));
        does_stay
    };
    let mut tables = ArrayOfTables::from_iter(added.iter().map(to_table));
    match document.get_mut("strokes") {
        Some(Item::ArrayOfTables(old)) => old.retain(|table| keeps(table.decor().prefix())),
        Some(Item::Value(Value::Array(old))) => {
            old.retain(|table| keeps(table.decor().prefix()));
            for table in std::mem::take(&mut tables).into_array() {
                old.push_formatted(table.decorated("\n  ", ""));
            }
        }
        _ => {}
    }
    let mut ending = DocumentMut::new();
    ending["strokes"] = tables.into();
    let parts = [document.to_string(), comments, ending.to_string()];
    let parts = parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty());
    Ok(Vec::from_iter(parts).join("\n\n") + "\n")
}
