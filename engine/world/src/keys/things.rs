//! The keys of what stands at a place: objects, lights, emitters and items.

use rainshadow_animation::{BodyPart, MORPH_WEIGHTS, RATES, STARTS};
use rainshadow_core::fields::Shape::{self, *};
use rainshadow_core::fields::{Key, Named};
use rainshadow_core::keys;

use super::{ANGLE, DIRECTION, FILE, IMAGE, OBJECT, SHARE, SOURCE};
use crate::effects::EmitterKind;
use crate::objects::{EMISSIONS, TINTS};

const MODEL: Shape = Name(Named::Model);
const ONE_OR_THREE: Shape = Either(&[ANGLE, Numbers(3, -1e9, 1e9)]);
const FLAGS: Shape = OneOrMore(&Choice(&["moving", "dry", "foliage", "host-a", "host-b"]));
const CLIP: Shape = Either(&[Name(Named::Clip), Integer(0.0, 1e9)]);

/// What every thing in a cell may have.
pub(crate) const TAG: &[Key] = keys! {
    "name": Text => like "'thing'", "By which other tables and programs find it";
    "layers": OneOrMore(&Name(Named::DataLayer)) => like "[]", "It shows while any of these data layers is on";
    "group": Text => like "'group'", "Things of one group load together, and must share their layers";
};

/// What any of those that has a `position` may have in its place.
pub(crate) const PLACING: &[Key] = keys! {
    "lonlat": LonLat => like "[0, 0]", "In place of a position, a longitude and a latitude";
    "source": SOURCE => like "''", "Puts one at each point of a vector file";
};

pub(crate) const FIRST_OBJECT: &[Key] = keys! {
    "model": MODEL => like "'builtin:cottage'", "A glTF or USD file, or a built-in model";
    "position": Point => or "[0, 0, 0]", "Where the model's origin goes";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "rotation": ONE_OR_THREE => or "0", "Degrees clockwise from above; or that, pitch and roll";
    "scale": ONE_OR_THREE => or "1", "One number or three. A negative one mirrors";
    "flags": FLAGS => or "[]", "For the G-buffer";
    "casts_shadow": Boolean => or "true", "Whether it casts shadows";
    "blocks_rain": Boolean => or "true", "Whether it gives shelter";
    "clears_plants": Boolean => or "true", "Keeps plants off the rectangle under it";
    "ground_blend": Number(0.0, 1000.0) => or "0", "The height over which its surface fades into the ground's";
};

/// Those that came after the first release, which a host may have registered for itself.
pub(crate) const LATER_OBJECT: &[Key] = keys! {
    "tint": Either(&[Colour, Shape::number(TINTS), Shape::numbers(3, TINTS)]) => or "'#ffffff'", "Multiplies its base colour";
    "emission": Either(&[Shape::number(EMISSIONS), Shape::numbers(3, EMISSIONS), Colour]) => or "0", "Light that its surface adds, in cd/m²";
    "visible": Boolean => or "true", "A program can show it later";
    "parent": OBJECT => like "''", "The object that carries it, to which its pose is then relative";
    "joint": Text => like "''", "The joint of its parent that holds it";
    "animation": Either(&[Table(&[ANIMATION]), Name(Named::Clip), Integer(0.0, 1e9)]) => like "{}", "The clip that it plays";
    "morphs": Map(&Shape::number(MORPH_WEIGHTS)) => like "{}", "Weights, by the morphs' names";
    "tattoos": OneOrMore(&Table(&[TATTOO])) => like "[]", "From the lowest layer up";
    "garments": OneOrMore(&FILE) => like "[]", "Recipes of cloth that it wears";
    "cloth": FILE => like "'builtin:flag'", "In place of a model, a recipe for cloth with no body";
};

pub(crate) const ANIMATION: &[Key] = keys! {
    "clip": CLIP => like "0", "A name or an index. It loops";
    "start": Shape::number(STARTS) => or "0", "How many seconds in it is when the world starts";
    "speed": Shape::number(RATES) => or "1", "A negative factor plays it backwards";
    "from": MODEL => like "'builtin:person'", "Another file, whose clips it may play";
    "feet": OneOrMore(&Text) => like "[]", "The ankles that meet the ground";
};

pub(crate) const TATTOO: &[Key] = keys! {
    "image": IMAGE => needs "'builtin:sun'", "Its alpha says where the ink is";
    "part": Choice(&Shape::words(&BodyPart::ALL)) => or "'torso'", "Of the body";
    "position": Numbers(2, -100.0, 100.0) => or "[0.5, 0.25]", "A share of the way round the part, and down it";
    "size": Either(&[Number(-100.0, 100.0), Numbers(2, -100.0, 100.0)]) => or "0.25", "Its width, or its width and height";
    "rotation": Number(-1e6, 1e6) => or "0", "Degrees, clockwise";
    "tint": Either(&[Colour, Numbers(3, 0.0, 1.0)]) => or "'#ffffff'", "The colour of the ink";
    "opacity": SHARE => or "1", "Of the ink";
};

/// With the later keys of objects, all of which a change may have.
pub(crate) const CHANGE: &[Key] = keys! {
    "object": OBJECT => needs "''", "Its name, or # and its id";
    "removed": Boolean => or "false", "It is gone, with its children";
    "model": MODEL => like "'builtin:cottage'", "Replaces its own";
    "position": Point => like "[0, 0, 0]", "Replaces its own";
    "rotation": ONE_OR_THREE => like "0", "Replaces its own";
    "scale": ONE_OR_THREE => like "1", "Replaces its own";
    "flags": FLAGS => like "[]", "Replace its own";
};

pub(crate) const LIGHT: &[Key] = keys! {
    "position": Point => or "[0, 0, 0]", "Where it is";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "intensity": Number(0.0, 1e9) => or "100", "In candelas. A candle is 1";
    "colour": Colour => or "'#ffffff'", "Of its light";
    "range": Number(0.01, 10_000.0) => or "20", "The metres at which it has faded to nothing";
    "direction": DIRECTION => like "[0, -1, 0]", "Makes it a spot";
    "angle": Either(&[Numbers(2, 0.0, 180.0), Number(0.1, 180.0)]) => like "[60, 90]", "A spot's whole angle; or where it is full, and where dark";
    "shadows": Boolean => or "true", "Whether it may be among the lamps that cast shadows";
};

pub(crate) const LATER_LIGHT: &[Key] = keys! {
    "parent": OBJECT => like "''", "The object that carries it, in whose axes it then is";
};

pub(crate) const EMITTER: &[Key] = keys! {
    "name": Text => like "'emitter'", "By which a program finds it";
    "kind": Choice(&Shape::words(&EmitterKind::NAMES)) => needs "'fire'", "What it gives off";
    "position": Point => or "[0, 0, 0]", "Where it is";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "direction": DIRECTION => or "[0, 1, 0]", "The axis of the cone in which particles leave";
    "colour": Colour => like "'#808080'", "Replaces that of its kind";
    "scale": Number(0.02, 20.0) => or "1", "The size of the whole effect";
    "rate": Number(0.0, 10_000.0) => like "30", "Particles a second";
    "per_metre": Number(0.0, 1000.0) => or "0", "Particles for each metre that it moves";
    "size": Number(0.001, 100.0) => like "0.5", "A new particle's width";
    "lifetime": Number(0.05, 60.0) => like "2", "The seconds that the longest-lived last";
    "speed": Number(0.0, 200.0) => like "1", "At which the fastest leave, in m/s";
    "spread": Number(0.0, 360.0) => like "40", "The cone's whole angle";
    "radius": Number(0.0, 200.0) => like "0.3", "Of the disc from which they leave";
    "rise": Number(-100.0, 100.0) => like "1", "The upward speed that they settle to";
    "wind": Number(0.0, 2.0) => like "0.4", "The share of the wind's speed that they take on";
    "opacity": SHARE => like "1", "A new particle's";
    "light": Number(0.0, 1e9) => like "120", "The candelas of a flickering lamp";
    "parent": OBJECT => like "''", "The object that carries it, in whose axes it then is";
    "lonlat": LonLat => like "[0, 0]", "In place of a position, a longitude and a latitude";
};

pub(crate) const ITEM: &[Key] = keys! {
    "kind": Text => needs "'item'", "Any text, for a program to read";
    "position": Point => or "[0, 0, 0]", "Where it is";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "size": Numbers(3, 0.0, 1e7) => or "[0, 0, 0]", "The sides of its box";
    "data": Map(&Any) => like "{}", "A table of anything";
};

pub(crate) const BUILDING: &[Key] = keys! {
    "source": SOURCE => needs "''", "The footprints";
    "height": Number(0.1, 1000.0) => or "6.5", "Of its flat roof";
    "colour": Colour => like "'#c8c0b0'", "Of its walls";
    "roof_colour": Colour => like "'#5c5a58'", "Of its roof";
    "pad": Boolean => or "true", "Levels the ground under it";
};
