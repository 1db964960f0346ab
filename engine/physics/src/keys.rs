//! The keys that physics adds to the world file.

use rainshadow_core::fields::Shape::{self, *};
use rainshadow_core::fields::{Key, Named};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_core::keys;

use crate::blast::{RADII, STRENGTHS};
use crate::body::{DENSITIES, FRICTIONS, RESTITUTIONS, SHAPES, VELOCITIES};
use crate::fracture::MAX_PIECES;

const OBJECT: Shape = Name(Named::Entry("objects"));

pub const BODY: &[Key] = keys! {
    "shape": Choice(&Shape::words(&SHAPES)) => or "'hull'", "What it collides as";
    "density": Shape::number(DENSITIES) => or "500", "In kg/m³";
    "friction": Shape::number(FRICTIONS) => or "0.6", "Of two bodies the lesser counts";
    "restitution": Shape::number(RESTITUTIONS) => or "0", "The share of its speed that it keeps in a bounce";
    "velocity": Shape::numbers(3, VELOCITIES) => or "[0, 0, 0]", "What it starts with, in m/s";
    "spin": Numbers(3, -20_000.0, 20_000.0) => or "[0, 0, 0]", "What it starts with, in degrees a second";
    "kinematic": Boolean => or "false", "No force moves it";
};

pub const FRACTURE: &[Key] = keys! {
    "pieces": Integer(1.0, MAX_PIECES as f64) => like "40", "That many Voronoi cells";
    "seed": Integer(i64::MIN as f64, u64::MAX as f64) => or "0", "Picks the cells";
    "recipe": Name(Named::File) => like "''", "In place of those, a recipe";
    "density": Shape::number(DENSITIES) => or "500", "Of the pieces, in kg/m³";
    "toughness": Number(0.01, 1000.0) => or "1", "A factor on the blow that frees a piece";
};

pub const BLAST: &[Key] = keys! {
    "name": Text => like "'blast'", "For --set";
    "position": Point => like "[0, 0, 0]", "Its centre";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "at": Number(0.0, 1e9) => or "0", "Seconds from the start";
    "radius": Shape::number(RADII) => needs "3", "Within which it frees every piece";
    "strength": Shape::number(STRENGTHS) => or "1", "A factor on the speed that it gives";
    "lonlat": LonLat => like "[0, 0]", "In place of a position, a longitude and a latitude";
};

pub const JOINT_KINDS: [&str; 5] = ["fixed", "ball", "hinge", "slider", "rope"];

pub const JOINT: &[Key] = keys! {
    "name": Text => like "'joint'", "For --set";
    "kind": Choice(&JOINT_KINDS) => needs "'ball'", "How it lets them move";
    "body": OBJECT => needs "''", "An object with a dynamic body";
    "to": OBJECT => like "''", "Any other object. Left out, the world";
    "position": Point => like "[0, 0, 0]", "Its place, with both objects where they start";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "axis": Shape::numbers(3, COORDINATES) => like "[0, 1, 0]", "Of a hinge or a slider";
    "end": Shape::numbers(3, COORDINATES) => like "[0, 2, 0]", "A rope's other end, from its position";
    "limits": Numbers(2, -1e4, 1e4) => like "[-45, 45]", "The least and most turn in degrees, or travel in metres";
    "motor": Table(&[MOTOR]) => like "{ speed = 1 }", "Drives a hinge or a slider";
    "lonlat": LonLat => like "[0, 0]", "In place of a position, a longitude and a latitude";
};

pub const MOTOR: &[Key] = keys! {
    "speed": Number(-1e5, 1e5) => needs "1", "In degrees or metres a second";
    "force": Number(0.0, 1e12) => like "1000", "In N·m or N. Left out, it has no limit";
};

pub const SETTINGS: &[Key] = keys! {
    "gravity": Number(0.0, 100.0) => or "9.81", "In m/s²";
    "breaks_per_step": Integer(1.0, 1e6) => or "32", "The most pieces that break in a tick";
    "break_patience": Integer(0.0, 1e6) => or "120", "The ticks for which the others wait";
    "merge_error": Number(0.0, 1.0) => or "0.02", "The gap between a merged hull and its pieces, as a share of its size";
    "impacts": Boolean => or "true", "Whether collisions break things";
    "busy_bodies": Integer(0.0, 1e6) => or "160", "While this many are awake, collisions break nothing";
};
