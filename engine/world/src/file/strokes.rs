//! The `[[strokes]]` tables, which hold the brush's work.

use std::io::Write;
use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, value};

use super::field::Table;
use super::source::{decode_text, read_file};
use crate::camera::COORDINATES;
use crate::error::{Error, InFile, Result};
use crate::foliage::{Flora, Stroke};
use crate::output::replace_file;

pub(super) fn read(root: &Table<'_>, flora: &Flora) -> Result<Vec<Stroke>> {
    let stroke = |table: &Table<'_>| {
        Ok(Stroke {
            species: table.read("species", |field| {
                flora.find(field.text()?).map_err(|cause| field.error(cause))
            })?,
            centre: table.require("centre")?.numbers(COORDINATES)?.into(),
            radius: table.require("radius")?.number(0.001..=1e7)?,
            strength: table.number("strength", -1.0..=1.0)?.unwrap_or(1.0),
        })
    };
    root.tables("strokes", &["species", "centre", "radius", "strength"])?
        .iter()
        .map(stroke)
        .collect()
}

/// Replaces a world file's strokes, and leaves the rest of it as it is written.
pub(crate) fn save(path: &Path, strokes: &[Stroke], flora: &Flora) -> Result<()> {
    let (bytes, not_a_world) = (read_file(path)?, || Error::file(path, "it is not a world file"));
    let mut document: DocumentMut =
        decode_text(&bytes).map_err(|_| not_a_world())?.parse().in_file(path)?;
    if !document.contains_key("format") {
        return Err(not_a_world());
    }
    let table = |stroke: &Stroke| {
        let mut table = toml_edit::Table::new();
        table.extend(stroke.species.map(|index| ("species", &*flora.species[index].name)));
        table["centre"] = value(toml_edit::Array::from_iter(stroke.centre.to_array()));
        table["radius"] = value(stroke.radius);
        table["strength"] = value(stroke.strength);
        table
    };
    document.remove("strokes");
    let mut tables = DocumentMut::new();
    tables["strokes"] = ArrayOfTables::from_iter(strokes.iter().map(table)).into();
    let mut text =
        format!("{}\n\n{tables}", document.to_string().trim_end()).trim_end().to_owned() + "\n";
    if bytes.windows(2).any(|pair| pair == b"\r\n") {
        text = text.replace('\n', "\r\n");
    }
    // Through a link, it is the file that is replaced and not the link.
    replace_file(&path.canonicalize().in_file(path)?, |file| {
        file.write_all(text.as_bytes()).in_file(path)
    })
}
