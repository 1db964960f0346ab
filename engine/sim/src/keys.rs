//! The keys that the simulation adds to the world file.

use rainshadow_core::fields::Shape::{self, *};
use rainshadow_core::fields::{Key, Named};
use rainshadow_core::keys;

const DATA_LAYERS: Shape = OneOrMore(&Name(Named::DataLayer));

pub const ROUTE: &[Key] = keys! {
    "points": List(&Place) => needs "[[0, 0], [10, 0]]", "Two or more. The object starts at the first";
    "speed": Number(0.0, 10_000.0) => or "1.4", "In m/s";
    "loop": Boolean => or "false", "Goes on from the last point to the first, in place of turning back";
};

pub const TRIGGER: &[Key] = keys! {
    "name": Text => needs "'trigger'", "Different for each";
    "position": Point => or "[0, 0, 0]", "Its centre";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "radius": Number(0.0, 1e7) => like "5", "Makes it a sphere";
    "size": Numbers(3, 0.0, 1e7) => like "[5, 5, 5]", "In place of a radius, the sides of a box";
    "rotation": Number(-1e9, 1e9) => or "0", "The box's turn, clockwise from above";
    "by": Choice(&["viewers", "objects", "all"]) => or "'viewers'", "Whose entering makes it act";
    "load": OneOrMore(&Area) => like "[]", "It holds the cells that reach into these areas";
    "release": OneOrMore(&Name(Named::Entry("triggers"))) => like "[]", "The triggers whose cells it lets go";
    "layers_on": DATA_LAYERS => like "[]", "The data layers that it switches on";
    "layers_off": DATA_LAYERS => like "[]", "The data layers that it switches off";
    "while_inside": Boolean => or "false", "It undoes all that once the last has left";
    "lonlat": LonLat => like "[0, 0]", "In place of a position, a longitude and a latitude";
};

pub const AGENTS: &[Key] = keys! {
    "name": Text => like "'people'", "No two groups share one";
    "position": Point => like "[0, 0, 0]", "Where they start";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath, for the goal too";
    "lonlat": LonLat => like "[0, 0]", "In place of a position, a longitude and a latitude";
    "goal_lonlat": LonLat => like "[0, 0]", "In place of a goal";
    "count": Integer(0.0, 1e6) => or "1", "How many there are";
    "goal": Point => like "[0, 0, 0]", "Where they go. With none they wander";
    "errands": List(&Place) => like "[[0, 0]]", "Places that each goes to in turn, by lot";
    "shelters": List(&Place) => like "[[0, 0]]", "Each hurries to the nearest of these while it rains";
};

/// What an encounter's group has in place of [`AGENTS`].
pub const ENCOUNTERED: &[Key] = keys! {
    "count": Either(&[Integer(1.0, 256.0), Numbers(2, 1.0, 256.0)]) => or "1", "How many there are, or the least and the most";
    "goal": Either(&[Choice(&["viewer"]), Point]) => like "'viewer'", "Where they go. With none they wander";
};

pub const TRAITS: &[Key] = keys! {
    "spread": Number(0.0, 1e6) => like "5", "They start and arrive within this many metres";
    "speed": Number(0.01, 30.0) => or "1.4", "In m/s";
    "model": OneOrMore(&Name(Named::Model)) => or "'builtin:person'", "One, or a list from which each takes one by lot";
    "gait": Map(&Number(0.0, 100.0)) => like "{}", "Clips, each with the speed at which its feet do not slide";
    "scale": Number(1e-4, 1e4) => or "1", "Of the model";
    "health": Number(1e-6, 1e9) => or "100", "What damage it can take";
};

pub const CROWD: &[Key] = keys! {
    "detail": Numbers(3, 0.0, 1e7) => or "[50, 100, 160]", "The distances at which agents drop to each lower level of detail";
    "encounters": Integer(0.0, 1024.0) => or "4", "The most that are under way at once";
};

pub const MARKER: &[Key] = keys! {
    "name": Text => like "'marker'", "For --set";
    "position": Point => like "[0, 0, 0]", "Where encounters may begin";
    "above_ground": Boolean => or "false", "Y counts from the ground beneath";
    "tags": OneOrMore(&Text) => like "[]", "By which encounters choose it";
    "radius": Number(0.0, 50.0) => or "5", "The room that it has";
    "lonlat": LonLat => like "[0, 0]", "In place of a position, a longitude and a latitude";
};

pub const ENCOUNTER: &[Key] = keys! {
    "name": Text => needs "'encounter'", "No two share one";
    "group": Table(&[ENCOUNTERED, TRAITS]) => needs "{}", "Who is met";
    "tags": OneOrMore(&Text) => like "[]", "The marker must have all of these";
    "radius": Number(0.0, 50.0) => or "0", "The marker must have this radius";
    "time": List(&Text) => like "['20:00', '05:00']", "From and until, in local time";
    "weather": OneOrMore(&Name(Named::Weather)) => like "[]", "One of these must be the nearest viewer's";
    "layers": DATA_LAYERS => like "[]", "Data layers that must be on";
    "distance": Numbers(2, 0.0, 1e4) => or "[30, 150]", "Of the marker from the nearest viewer";
    "cooldown": Number(0.0, 1e9) => or "300", "Seconds from one beginning to the next";
    "chance": Number(0.0, 1.0) => or "1", "In each second that it could begin";
};
