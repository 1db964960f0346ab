//! The keys of the terrain, of what is drawn on it, and of water.

use rainshadow_core::fields::Shape::{self, *};
use rainshadow_core::fields::{Key, Named};
use rainshadow_core::keys;

use super::{
    ALTITUDES, ANGLE, FACTORS, FILE, IMAGE, ON_EARTH, RASTER, SEED, SHARE, SLOPES, SOURCE,
};
use crate::decals::DECAL_SIZES;
use crate::terrain::{HEIGHTS, TERRAIN_SIDES};

const HEIGHT: Shape = Shape::number(HEIGHTS);
const ORDER: Shape = Integer(-1e9, 1e9);
const SIZE: Shape = Either(&[Shape::number(DECAL_SIZES), Shape::numbers(2, DECAL_SIZES)]);
const SCALAR_MAP: Shape = Either(&[SHARE, IMAGE, Table(&[CHANNEL])]);
const CLIMATES: Shape = Choice(&["auto", "temperate", "tropical", "arid", "none"]);

pub(crate) const TERRAIN: &[Key] = keys! {
    "heightmap": OneOrMore(&FILE) => like "'builtin:mountains'", "A heightmap's file, or its tiles. Left out, the ground is flat";
    "size": Either(&[Shape::numbers(2, TERRAIN_SIDES), Shape::number(TERRAIN_SIDES)]) => like "[4096, 4096]", "X and Z, in metres";
    "height_range": Either(&[Shape::numbers(2, HEIGHTS), Choice(&["guess"])]) => like "[0, 500]", "The heights of black and of white";
    "height_unit": Choice(&["metres", "feet"]) => like "'metres'", "The unit of the heightmap's values";
    "raw": Table(&[RAW]) => like "{}", "The layout of a file with no header";
    "encoding": Choice(&["red", "mapbox", "terrarium"]) => like "'red'", "How a colour image holds heights";
    "band": Integer(1.0, 1024.0) => or "1", "The band that holds the heights";
    "crs": Text => like "'EPSG:32612'", "The heightmap's coordinate system";
    "nodata": Number(f64::MIN, f64::MAX) => like "-9999", "A stored value that marks a void";
    "exaggeration": Number(0.001, 1000.0) => or "1", "Multiplies every height";
    "budget_mib": Number(0.0, 1e6) => like "96", "Heights that would take more than this stream from disk";
    "relief": Number(0.0, 4.0) => or "0", "Gullies and spurs between the samples";
    "horizon": Boolean => or "false", "Draws land beyond the edges";
    "landscape": Either(&[CLIMATES, Table(&[LANDSCAPE])]) => or "'none'", "Layers and plants that suit the place";
    "land_cover": RASTER => like "''", "A classified raster that says where the landscape's layers lie";
    "layers": List(&Table(&[LAYER, COVERAGE, MATERIAL])) => like "[]", "Materials of the ground. Later ones cover earlier ones";
    "splat": Either(&[IMAGE, List(&RASTER), Map(&Any)]) => like "''", "Images whose channels are the layers' weights";
    "holes": RASTER => like "''", "A mask that is white where there is no ground";
    "imagery": RASTER => like "''", "One huge colour image, draped over the terrain";
};

pub(crate) const RAW: &[Key] = keys! {
    "size": Either(&[Numbers(2, 2.0, 1e6), Number(2.0, 1e6)]) => like "[1025, 1025]", "Samples across and down";
    "type": Choice(&["u8", "u16", "i16", "f32"]) => like "'u16'", "The type of a sample";
    "byte_order": Choice(&["little", "big"]) => or "'little'", "The order of its bytes";
};

pub(crate) const LANDSCAPE: &[Key] = keys! {
    "climate": CLIMATES => or "'auto'", "Which layers and plants it has";
    "tree_line": HEIGHT => like "2000", "The altitude at which trees end";
    "snow_line": HEIGHT => like "3000", "The altitude at which snow begins";
};

pub(crate) const LAYER: &[Key] = keys! {
    "name": Text => like "'layer'", "For painting, and for the rules of plants";
    "repeat": Number(0.001, 1e7) => or "4", "The side of a tile, in metres";
    "tint": FACTORS => or "[1, 1, 1]", "Linear factors on the albedo";
    "anti_tiling": Boolean => or "true", "Shifts and turns the texture, so that no repeat shows";
    "variation": SHARE => like "0.25", "How much colour and bumps vary over larger distances";
    "weight": RASTER => like "''", "Its splat weight, as its own image";
};

/// Where a layer or a biome lies.
pub(crate) const COVERAGE: &[Key] = keys! {
    "slope": SLOPES => like "[0, 30]", "The least and greatest slope on which it lies, in degrees";
    "slope_blend": Number(0.0, 1e5) => or "3", "How far that rule's edge wanders and fades";
    "altitude": ALTITUDES => like "[0, 1000]", "The least and greatest height at which it lies";
    "altitude_blend": Number(0.0, 1e5) => or "5", "How far that rule's edge wanders and fades";
    "patches": Table(&[PATCHES]) => like "{}", "Keeps it to blotches";
    "mask": RASTER => like "''", "A grey image that says where it lies";
};

pub(crate) const PATCHES: &[Key] = keys! {
    "size": Number(0.1, 1e6) => or "50", "Of a blotch, in metres";
    "cover": SHARE => or "0.5", "The share of the ground that they cover";
};

pub(crate) const MATERIAL: &[Key] = keys! {
    "material": Name(Named::Material) => like "'builtin:dirt'", "A folder of maps, or a built-in material";
    "albedo": Either(&[Colour, IMAGE]) => like "'#808080'", "A colour or an image, in place of the material's";
    "normal": IMAGE => like "''", "A normal map";
    "normal_convention": Choice(&["opengl", "directx"]) => or "'opengl'", "Which way its green points";
    "roughness": SCALAR_MAP => like "0.8", "A number, an image, or one channel of one";
    "height": SCALAR_MAP => like "0.5", "0 in cracks and 1 on bumps";
};

pub(crate) const CHANNEL: &[Key] = keys! {
    "file": IMAGE => needs "''", "The image";
    "channel": Choice(&["r", "g", "b", "a"]) => or "'r'", "Its channel";
    "invert": Boolean => or "false", "Takes one minus the value";
};

pub(crate) const DECAL: &[Key] = keys! {
    "position": Place => or "[0, 0]", "X and Z of the centre";
    "size": SIZE => or "1", "Width and height, in metres";
    "rotation": ANGLE => or "0", "Degrees, clockwise from above";
    "mesh": Name(Named::File) => like "'builtin:cobble'", "A mesh that is flattened into the ground";
    "opacity": SCALAR_MAP => like "1", "A number, an image, or one channel of one";
    "order": ORDER => or "0", "Higher covers lower";
};

pub(crate) const SPLINE: &[Key] = keys! {
    "name": Text => like "'road'", "By which another spline may follow it";
    "points": List(&Place) => like "[[0, 0], [10, 0]]", "The curve passes through them, and closes if the last is the first";
    "width": Shape::number(DECAL_SIZES) => or "4", "In metres";
    "level": Boolean => or "false", "Levels the terrain across it, and smooths it along";
    "shoulder": Number(0.0, 1000.0) => like "8", "Over which levelled ground returns to its own height";
    "bridge": Boolean => like "true", "Gives it a bridge wherever it crosses water";
    "offset": Number(-1000.0, 1000.0) => or "0", "A shift to the right of the curve";
    "repeat": Shape::number(DECAL_SIZES) => like "4", "The length of curve that the image covers";
    "softness": Number(0.0, 1000.0) => like "0.1", "Over which each edge fades, up to half the width";
    "opacity": SCALAR_MAP => like "1", "A number, an image, or one channel of one";
    "order": ORDER => or "0", "Higher covers lower";
    "follows": Name(Named::Entry("splines")) => like "''", "In place of points, a spline whose points to use";
    "lonlat": ON_EARTH => like "[]", "In place of points, longitudes and latitudes";
    "source": SOURCE => like "''", "In place of points, the lines of a vector file";
};

pub(crate) const SCATTER: &[Key] = keys! {
    "name": Text => like "'scatter'", "For --set";
    "density": Number(1e-9, 10_000.0) => or "1", "Decals a square metre";
    "size": SIZE => or "1", "The smallest and largest of the longer side";
    "mesh": OneOrMore(&FILE) => like "'builtin:pebble'", "One mesh, or a list to pick from";
    "slope": SLOPES => like "[0, 30]", "Where they may lie, in degrees";
    "altitude": ALTITUDES => like "[0, 1000]", "Where they may lie, in metres";
    "mask": RASTER => like "''", "A grey image that thins them";
    "seed": SEED => like "0", "Picks the arrangement";
    "opacity": SCALAR_MAP => like "1", "A number, an image, or one channel of one";
    "order": ORDER => or "0", "Higher covers lower";
};

pub(crate) const BRUSHES: [&str; 10] =
    ["plants", "layer", "raise", "smooth", "flatten", "decal", "hole", "ramp", "noise", "erode"];

pub(crate) const STROKE: &[Key] = keys! {
    "brush": Choice(&BRUSHES) => or "'plants'", "What it does";
    "centre": Place => needs "[0, 0]", "X and Z";
    "radius": Number(0.001, 1e7) => needs "10", "In metres";
    "strength": Number(-10_000.0, 10_000.0) => or "1", "How much it does, in its brush's unit";
};

pub(crate) const BRUSH: &[Key] = keys! {
    "species": Name(Named::Species) => like "''", "Of plants. Left out, all of them";
    "layer": Name(Named::GroundLayer) => like "''", "The layer that it paints";
    "height": HEIGHT => like "0", "To flatten to, or at which a ramp starts";
    "material": Name(Named::Material) => like "'builtin:scorch'", "Of a decal";
    "rotation": ANGLE => or "0", "Of a decal";
    "to": Point => like "[0, 0, 0]", "Where a ramp ends";
    "size": Number(0.01, 1e6) => like "10", "Of the largest bumps of noise";
};

pub(crate) const WATER: &[Key] = keys! {
    "name": Text => like "'water'", "For --set";
    "colour": Colour => like "'#163030'", "Of deep water";
    "clarity": Number(0.01, 1000.0) => like "9", "The metres through which light falls to a twentieth";
    "waves": Number(0.0, 4.0) => like "0.3", "A factor on the length of the waves";
    "source": SOURCE => like "''", "Outlines or lines from a vector file";
};

pub(crate) const LAKE: &[Key] = keys! {
    "level": HEIGHT => like "0", "The height of its surface. A lake's follows from its shore";
    "points": List(&Place) => like "[[0, 0], [20, 0], [0, 20]]", "A lake's shore, within which a bed is dug";
    "dig": Number(0.0, 10_000.0) => like "4", "Digs a lake a basin this deep";
    "area": Area => like "[0, 0, 20, 20]", "A lake's bounds, as a rectangle";
    "centre": Place => like "[0, 0]", "With a radius, a lake's bounds";
    "radius": Number(0.0, 1e7) => like "20", "Round the centre or the area";
    "lonlat": LonLat => like "[0, 0]", "In place of the centre";
};

pub(crate) const RIVER: &[Key] = keys! {
    "points": List(&Place) => like "[[0, 0], [10, 0]]", "It runs from the higher end to the lower";
    "width": OneOrMore(&Number(0.1, 5000.0)) => or "8", "One number, one for each end, or one for each point";
    "flow": OneOrMore(&Number(0.0, 30.0)) => or "1", "In m/s, given as the width is";
    "depth": Number(0.01, 1000.0) => or "1", "In metres";
    "carve": Boolean => or "false", "Cuts a bed into the terrain";
    "lonlat": ON_EARTH => like "[]", "In place of points, longitudes and latitudes";
};
