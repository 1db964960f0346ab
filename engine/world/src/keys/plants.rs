//! The keys of species and biomes.

use rainshadow_core::fields::Shape::*;
use rainshadow_core::fields::{Key, Named};
use rainshadow_core::keys;

use super::ground::PATCHES;
use super::{ALTITUDES, FACTORS, RASTER, SHARE, SLOPES, SOURCE, WEATHER};

pub(crate) const SPECIES: &[Key] = keys! {
    "name": Text => like "'plant'", "It also picks the arrangement";
    "model": Name(Named::Model) => needs "'builtin:bush'", "With its foot at the origin";
    "density": Number(0.0, 1000.0) => or "0.1", "Plants a square metre where every rule allows";
    "spacing": Number(0.0, 10_000.0) => like "0.5", "The least distance between two";
    "scale": Either(&[Numbers(2, 0.001, 1000.0), Number(0.001, 1000.0)]) => or "[0.8, 1.2]", "The least and greatest";
    "tilt": Either(&[Numbers(2, 0.0, 60.0), Number(0.0, 60.0)]) => or "[0, 3]", "Degrees from upright";
    "follows_slope": SHARE => like "1", "How much it leans with the ground";
    "slope": SLOPES => like "[0, 30]", "The least and greatest slope on which it grows, in degrees";
    "altitude": ALTITUDES => like "[0, 1000]", "The least and greatest height at which it grows";
    "layers": OneOrMore(&Name(Named::GroundLayer)) => like "[]", "Its chance is the share of these that shows";
    "mask": RASTER => like "''", "A grey image that weights its chance";
    "area": Area => like "[0, 0, 100, 100]", "It grows only here, as in a field";
    "mask_area": Area => like "[0, 0, 100, 100]", "What the mask covers";
    "patches": Table(&[PATCHES]) => like "{}", "Keeps it to blotches";
    "wild": Boolean => or "true", "If not, it grows only where it is painted";
    "near": List(&Table(&[NEAR])) => like "[]", "Rules for the distance to other species";
    "shore": Number(0.0, 1000.0) => like "1", "Grows only by water, and at most this high above it";
    "clearance": Number(0.0, 1000.0) => like "1", "From roads and objects";
    "tint": FACTORS => or "[1, 1, 1]", "Linear factors on the albedo";
    "sway": Number(0.0, 10.0) => like "1", "A factor on the wind";
    "ground_colour": SHARE => like "0.5", "The share of its colour that it takes from the ground";
    "distance": Number(1.0, 20_000.0) => like "200", "How far off the last is drawn";
    "casts_shadow": Boolean => like "true", "Left out, it does if it is over 1 m";
};

pub(crate) const NEAR: &[Key] = keys! {
    "species": Name(Named::Species) => needs "''", "The other species";
    "min": Number(0.0, 1000.0) => like "1", "The least distance to its nearest plant";
    "max": Number(0.0, 1000.0) => like "10", "The greatest";
};

pub(crate) const BIOME: &[Key] = keys! {
    "name": Text => like "'biome'", "Goes before the names of its species and layers";
    "biome": Name(Named::Biome) => needs "'builtin:plains'", "A biome's file, or a built-in biome";
    "points": List(&Place) => like "[[0, 0], [50, 0], [0, 50]]", "Keeps it within this outline";
    "area": Area => like "[0, 0, 100, 100]", "Keeps it within this rectangle";
    "centre": Place => like "[0, 0]", "With a radius, keeps it within a circle";
    "radius": Number(0.0, 1e7) => like "50", "Round the centre or the area";
    "blend": Number(0.01, 1e5) => or "30", "How far its outline wanders and fades";
    "layers": Boolean => or "true", "Whether its layers of the ground are used";
    "weather": Either(&[WEATHER, Boolean]) => like "false", "Another weather than its file's, or none";
    "lonlat": LonLat => like "[0, 0]", "In place of the centre";
    "source": SOURCE => like "''", "Keeps it within the polygons of a vector file";
};
