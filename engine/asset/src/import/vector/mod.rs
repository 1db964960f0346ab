//! Vector files: features with properties, in the simple features model of points, lines and polygons.

mod dbase;
mod geojson;
mod geopackage;
mod gpx;
mod shapefile;
mod sqlite;
mod wkb;

use std::path::Path;

use glam::DVec2;
use rainshadow_core::fs::decode_text;
use serde_json::{Map, Value};

use super::crs::Crs;
use super::{Result, extension, foreign_format};

pub use crate::ring::double_area;

/// A file is read whole, and GeoJSON then takes about ten times its size.
const MAX_BYTES: usize = 1 << 30;
/// Collections within collections.
const MAX_NESTING: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Point(DVec2),
    Line(Vec<DVec2>),
    /// Its outline and then its holes, each of which may run either way.
    Polygon(Vec<Vec<DVec2>>),
}

impl Shape {
    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        let (own, rings): (&[DVec2], &[Vec<DVec2>]) = match self {
            Self::Point(point) => (std::slice::from_ref(point), &[]),
            Self::Line(points) => (points, &[]),
            Self::Polygon(rings) => (&[], rings),
        };
        own.iter().chain(rings.iter().flatten()).copied()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feature {
    /// Several, if its geometry has several parts.
    pub shapes: Vec<Shape>,
    pub properties: Map<String, Value>,
}

pub struct VectorFile {
    pub features: Vec<Feature>,
    /// `None` if the file does not say. An error is one that it names and we do not know.
    pub crs: Option<Result<Crs>>,
}

impl VectorFile {
    /// Whether a name is that of a file that [`Self::read`] takes.
    pub fn is_named(path: &Path) -> bool {
        ["geojson", "geojsonl", "geojsons", "gpx", "shp", "gpkg"].contains(&&*extension(path))
    }

    /// `beside` reads the file of the same name with another extension. `layer` picks a table of a
    /// GeoPackage.
    pub fn read(
        bytes: &[u8],
        path: &Path,
        layer: Option<&str>,
        beside: &dyn Fn(&str) -> Option<Vec<u8>>,
    ) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(format!("a vector file is at most {} GiB", MAX_BYTES >> 30));
        }
        let file = if bytes.starts_with(sqlite::MAGIC) {
            geopackage::read(bytes, layer)?
        } else if layer.is_some() {
            return Err("only a GeoPackage has a `layer`".into());
        } else if bytes.starts_with(&shapefile::MAGIC) {
            shapefile::read(bytes, &|own| beside(own).or_else(|| beside(&own.to_uppercase())))?
        } else if let Some(cause) = foreign_format(bytes, path) {
            return Err(cause);
        } else {
            let text = decode_text(bytes);
            match text.as_deref().map(|text| text.trim_start().as_bytes()) {
                Ok([b'{' | 0x1E, ..]) => geojson::read(&text.unwrap_or_default())?,
                Ok([b'<', ..]) => gpx::read(&text.unwrap_or_default())?,
                // Older GPS receivers write Latin-1, which only their names use.
                Err(_) if bytes.starts_with(b"<") => gpx::read(&latin_1(bytes))?,
                Err(line) if bytes.starts_with(b"{") => {
                    return Err(format!("line {line} is not UTF-8 text, which GeoJSON must be"));
                }
                _ => return Err("not a GeoJSON, GPX, Shapefile (.shp) or GeoPackage file".into()),
            }
        };
        let is_sound = |feature: &Feature| {
            feature
                .shapes
                .iter()
                .flat_map(Shape::points)
                .all(|at| at.abs().cmplt(DVec2::splat(1e12)).all())
        };
        match file.features.iter().position(|feature| !is_sound(feature)) {
            Some(index) => Err(format!("feature {}: a coordinate is out of range", index + 1)),
            None => Ok(file),
        }
    }
}

fn latin_1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// Takes `count` bytes off the front.
fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).ok_or_else(|| "it is cut short, or damaged".into())
}

fn take_array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N]> {
    Ok(take(bytes, N)?.try_into().expect("that many were taken"))
}
