//! Every key of the world file that this crate reads. The readers in `file` check their tables against
//! these lists, and editors are made from them. `docs/world-file.md` has the full meaning of each.

pub(crate) mod ground;
pub(crate) mod plants;
pub(crate) mod scene;
pub(crate) mod things;

use rainshadow_core::fields::Shape::{self, *};
use rainshadow_core::fields::{Key, Named};
use rainshadow_core::keys;

const SHARE: Shape = Number(0.0, 1.0);
const ANGLE: Shape = Number(-1e9, 1e9);
const SEED: Shape = Integer(i64::MIN as f64, u64::MAX as f64);
const SLOPES: Shape = Numbers(2, 0.0, 90.0);
const ALTITUDES: Shape = Numbers(2, -1e9, 1e9);
const FACTORS: Shape = Numbers(3, 0.0, 16.0);
const DIRECTION: Shape = Numbers(3, -1e9, 1e9);
const WEATHER: Shape = Name(Named::Weather);
const FILE: Shape = Name(Named::File);
const IMAGE: Shape = Name(Named::Image);
const OBJECT: Shape = Name(Named::Entry("objects"));
/// One point, or the points of a line.
const ON_EARTH: Shape = List(&LonLat);
/// A file, its tiles, or a table that says how to read it. `docs/rasters.md` has those tables.
const RASTER: Shape = Either(&[IMAGE, List(&IMAGE), Map(&Any)]);
const SOURCE: Shape = Either(&[FILE, Table(&[VECTOR_SOURCE])]);

pub(crate) const VECTOR_SOURCE: &[Key] = keys! {
    "file": FILE => needs "''", "GeoJSON, GPX, a Shapefile or a GeoPackage";
    "layer": Text => like "''", "One table of a GeoPackage";
    "crs": Text => like "'world'", "The file's coordinate system, if it does not say";
    "swap_axes": Boolean => or "false", "The file has the latitude or the northing first";
    "where": Map(&Any) => like "{}", "Properties that a feature must all have";
    "unless": Map(&Any) => like "{}", "Properties that it may have none of";
};

/// Beside a `source`, a value may come from each feature's properties.
pub const PROPERTY: &[Key] = keys! {
    "property": Text => needs "''", "The property's name";
    "factor": Number(f64::MIN, f64::MAX) => or "1", "Multiplies a number";
    "values": Map(&Any) => like "{}", "A value for each of the property's";
    "default": Any => like "0", "For a feature with no fit value";
};

/// The top-level keys of the first release. The lists that go into cells get their keys from
/// `file/cells.rs`.
pub(crate) const ROOT: &[Key] = keys! {
    "format": Integer(1.0, 1.0) => needs "1", "The version of the file's format";
    "seed": SEED => or "0", "Varies all that is generated or scattered";
    "terrain": Table(&[ground::TERRAIN]) => like "{}", "The ground's shape and its layers";
    "decals": Any => like "[]", "Images that are baked into the ground";
    "splines": List(&Table(&[ground::SPLINE, ground::MATERIAL])) => like "[]", "Roads and other lines on the ground";
    "scatter": List(&Table(&[ground::SCATTER, ground::MATERIAL])) => like "[]", "Rules that strew decals";
    "objects": Any => like "[]", "Models that stand in the world";
    "sky": Table(&[scene::SKY]) => like "{}", "The place, the date, the time and the first weather";
    "render": Table(&[scene::RENDER]) => like "{}", "Settings that replace those of the quality preset";
    "lights": Any => like "[]", "Lamps";
    "weather": Table(&[scene::WEATHER_PLAN]) => like "{}", "Which weathers there are, and where and when";
    "foliage": List(&Table(&[plants::SPECIES])) => like "[]", "Species of plants, and where they grow";
    "biomes": List(&Table(&[plants::BIOME, ground::COVERAGE])) => like "[]", "Areas with layers, plants and a weather of their own";
    "strokes": List(&Table(&[ground::STROKE, ground::BRUSH])) => like "[]", "The dabs of the brush";
    "water": List(&Table(&[ground::WATER, ground::LAKE])) => like "[]", "The sea and lakes";
    "rivers": List(&Table(&[ground::WATER, ground::RIVER])) => like "[]", "Rivers";
    "streaming": Table(&[scene::STREAMING]) => like "{}", "How cells load";
    "layers": List(&Table(&[scene::DATA_LAYER])) => like "[]", "Data layers, which switch things on and off";
    "include": OneOrMore(&FILE) => like "[]", "Other files that are part of this world";
};

/// Those that came later, which give way to a host's own of the same names.
pub(crate) const LATER_ROOT: &[Key] = keys! {
    "changes": List(&Table(&[things::CHANGE, things::LATER_OBJECT])) => like "[]", "What a program has changed of the objects";
    "felled": OneOrMore(&Text) => like "[]", "The ids of plants that do not grow";
    "buildings": List(&Table(&[things::BUILDING, things::TAG])) => like "[]", "Buildings from their footprints";
    "paths": List(&Table(&[scene::PATH, scene::CHASE])) => like "[]", "Flights of the camera";
};

/// The top-level keys of a biome's file.
pub const BIOME_FILE: &[Key] = keys! {
    "format": Integer(1.0, 1.0) => needs "1", "The version of the file's format";
    "weather": WEATHER => like "'clear'", "The weather that holds within it";
    "layers": List(&Table(&[ground::LAYER, ground::COVERAGE, ground::MATERIAL])) => like "[]", "Its layers of the ground";
    "foliage": List(&Table(&[plants::SPECIES])) => like "[]", "Its species";
};

pub(crate) fn names(keys: &[Key]) -> Vec<&'static str> {
    keys.iter().map(|key| key.name).collect()
}

pub(crate) fn has(keys: &[Key], name: &str) -> bool {
    keys.iter().any(|key| key.name == name)
}
