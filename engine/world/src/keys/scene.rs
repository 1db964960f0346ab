//! The keys of the sky, the weather, cameras, streaming and the renderer.

use rainshadow_core::clock::TIME_SCALES;
use rainshadow_core::fields::Shape::{self, *};
use rainshadow_core::fields::{Key, Named};
use rainshadow_core::keys;

use super::{FILE, SHARE, SOURCE, WEATHER};
use crate::camera::FIELDS_OF_VIEW;
use crate::camera_path::LONGEST_PATH;
use crate::settings;
use crate::weather::LONGEST_STEP;

const FOV: Shape = Shape::number(FIELDS_OF_VIEW);
const TRANSITION: Shape = Number(0.1, LONGEST_STEP);

pub(crate) const SKY: &[Key] = keys! {
    "time": Text => or "'08:00'", "Local, as HH:MM";
    "date": Text => or "'2026-06-21'", "As YYYY-MM-DD";
    "weather": WEATHER => or "'clear'", "The first weather";
    "latitude": Number(-90.0, 90.0) => like "45", "Left out, it is the heightmap's, or 45";
    "longitude": Number(-180.0, 180.0) => like "0", "Left out, it is the heightmap's, or 0";
    "utc_offset": Number(-14.0, 14.0) => like "0", "In hours. Left out, it follows from the longitude";
    "time_scale": Shape::number(TIME_SCALES) => or "0", "Seconds of the day for each of the clock";
    "sun": Table(&[SUN]) => like "{}", "Fixes the sun";
};

pub(crate) const SUN: &[Key] = keys! {
    "elevation": Number(-90.0, 90.0) => or "45", "Degrees above the horizon";
    "azimuth": Number(-360.0, 360.0) => or "180", "Degrees clockwise from north";
};

pub(crate) const WEATHER_PLAN: &[Key] = keys! {
    "folder": FILE => like "'weathers'", "Every .toml file in it is a weather";
    "regions": List(&Table(&[REGION])) => like "[]", "Places with a weather of their own";
    "schedule": Table(&[SCHEDULE]) => like "{ weathers = { clear = 1 } }", "Draws a weather by weight, again and again";
};

pub(crate) const REGION: &[Key] = keys! {
    "name": Text => like "'region'", "For --set";
    "weather": WEATHER => needs "'fog'", "The weather within it";
    "area": Area => like "[0, 0, 100, 100]", "Its rectangle";
    "centre": Place => like "[0, 0]", "With a radius, its circle";
    "radius": Number(0.0, 1e7) => like "100", "Round the centre or the area";
    "priority": Number(-1e6, 1e6) => or "0", "Higher holds over lower";
    "strength": SHARE => or "1", "How much of its weather it has";
    "transition": TRANSITION => or "20", "The seconds over which it comes on";
};

pub(crate) const SCHEDULE: &[Key] = keys! {
    "weathers": Map(&Number(0.0, 1e6)) => needs "{ clear = 1 }", "A weight for each weather";
    "period": Integer(1.0, 1e9) => or "600", "Seconds between draws";
    "transition": TRANSITION => or "60", "The seconds over which each comes on";
};

pub(crate) const SHOT: &[Key] = keys! {
    "name": Text => needs "'shot'", "For --shot";
    "camera": Point => like "[0, 10, 0]", "Where the camera is";
    "look_at": Point => like "[0, 0, 10]", "The point that it looks at";
    "above_ground": Boolean => or "false", "Both Ys count from the ground beneath";
    "fov": FOV => or "60", "The vertical field of view";
    "time": Text => like "'12:00'", "The time of day";
    "weather": WEATHER => like "'clear'", "The weather";
    "seconds": Number(0.0, LONGEST_STEP) => like "60", "Since the weather began on dry ground";
    "lonlat": LonLat => like "[0, 0]", "In place of the camera's point";
    "look_at_lonlat": LonLat => like "[0, 0]", "In place of the point that it looks at";
};

pub(crate) const PATH: &[Key] = keys! {
    "name": Text => needs "'path'", "For --path";
    "keys": List(&Table(&[PATH_KEY])) => like "[{ camera = [0, 9, 0] }, { camera = [9, 9, 0] }]", "Two or more";
    "clearance": Number(0.0, 1e5) => like "2", "The least height over the ground and the water";
    "ease": Boolean => or "true", "Starts and ends at rest";
    "fov": FOV => or "60", "For the start";
    "time": OneOrMore(&Text) => like "'12:00'", "For the start; or for the start and the end";
    "weather": WEATHER => like "'clear'", "For the start";
    "source": SOURCE => like "''", "In place of keys, a track to fly along";
};

pub(crate) const CHASE: &[Key] = keys! {
    "height": Number(0.1, 1e5) => like "40", "With a source: above the track";
    "speed": Number(0.01, 1e5) => like "40", "With a source: in m/s";
    "seconds": Number(0.1, LONGEST_PATH) => like "60", "With a source: the whole flight's";
};

pub(crate) const PATH_KEY: &[Key] = keys! {
    "at": Number(0.0, LONGEST_PATH) => like "0", "Seconds from the start. Left out, 5 after the key before";
    "camera": Point => like "[0, 10, 0]", "Where the camera is";
    "look_at": Point => like "[0, 0, 10]", "Left out, it looks straight ahead";
    "above_ground": Boolean => or "false", "Both Ys count from the ground beneath";
    "fov": FOV => like "60", "Left out, that of the key before";
    "time": Text => like "'12:00'", "The time of day";
    "weather": WEATHER => like "'clear'", "It has arrived by this key";
    "shot": Name(Named::Entry("shots")) => like "''", "Gives whatever the key leaves unsaid";
    "lonlat": LonLat => like "[0, 0]", "In place of the camera's point";
    "look_at_lonlat": LonLat => like "[0, 0]", "In place of the point that it looks at";
};

pub(crate) const STREAMING: &[Key] = keys! {
    "budget_mib": Number(0.01, 1e6) => or "256", "For cells, proxies and their models";
    "max_objects": Integer(0.0, 1e12) => like "100000", "The most that are loaded";
    "cell_size": Number(8.0, 1e5) => or "256", "From the centre of one to the next";
    "cell_shape": Choice(&["square", "hexagon"]) => or "'square'", "Of the cells";
    "radius": Number(0.0, 1e7) => or "256", "Of the ring that loads around each viewer";
    "look_ahead": Number(0.0, 60.0) => or "2", "The ring reaches to where its viewer will be in this many seconds";
    "margin": Number(0.0, 1e5) => or "32", "What is loaded counts as this much nearer";
    "delay": Number(0.0, 86_400.0) => or "5", "The seconds that a cell stays after it was last wanted";
    "proxy_pixels": Number(0.0, 1e4) => or "1", "A cell loads once its proxy would be off by this much";
    "frame_ms": Number(0.01, 1000.0) => or "1", "The part of a frame that uploads may take";
};

pub(crate) const DATA_LAYER: &[Key] = keys! {
    "name": Text => needs "'layer'", "By which things join it";
    "on": Boolean => or "true", "Whether it starts switched on";
    "distance": Numbers(2, 0.0, 1e12) => like "[0, 1000]", "It is active only while the camera is this high above the ground";
    "hides": OneOrMore(&Text) => like "[]", "Things and groups that do not show while it is active";
};

pub(crate) const RENDER: &[Key] = keys! {
    "exposure": Either(&[Choice(&["auto"]), Shape::number(settings::EXPOSURE)]) => or "'auto'", "Or an exposure value at ISO 100";
    "tone_map": Boolean => or "true", "Fits the light to the display";
    "local_tone_map": SHARE => like "0.5", "How far dark and bright parts are each exposed for themselves";
    "grade": Boolean => or "true", "The weather's colour grade";
    "bloom": Boolean => or "true", "The glow round bright things";
    "dither": Boolean => or "true", "Hides banding";
    "aperture": Either(&[Choice(&["off"]), Shape::number(settings::APERTURE)]) => or "'off'", "An f-number, for depth of field";
    "focus": Either(&[Choice(&["auto"]), Shape::number(settings::FOCUS)]) => or "'auto'", "The metres at which the picture is sharp";
    "motion_blur": SHARE => or "0", "The share of a frame for which the shutter is open";
    "flashes": SHARE => or "1", "How sharply lightning flashes";
    "taa": Boolean => or "true", "Temporal anti-aliasing";
    "anisotropy": Shape::integer(settings::ANISOTROPY) => like "4", "The most taps along slanted ground";
    "ao": Boolean => like "true", "Ambient occlusion and contact shadows";
    "gi": Boolean => like "true", "Sky visibility and bounced light";
    "gi_cascades": Shape::integer(settings::GI_CASCADES) => like "5", "Its grids of probes";
    "reflections": Boolean => like "true", "Screen-space reflections";
    "rough_reflections": Boolean => like "true", "Blurred reflections";
    "parallax": Boolean => like "true", "Depth in the near ground";
    "clouds": Boolean => or "true", "Raymarched clouds";
    "cloud_steps": Shape::integer(settings::CLOUD_STEPS) => like "160", "The most along a ray";
    "cloud_pixel": Shape::integer(settings::CLOUD_PIXEL) => like "2", "The side of the clouds' pixels";
    "fog": Boolean => or "true", "The weather's fog";
    "volumetric_fog": Boolean => like "true", "Shafts, mist and haloes";
    "lights": Boolean => or "true", "Whether lamps shine";
    "lamp_shadows": Shape::integer(settings::LAMP_SHADOWS) => like "8", "How many lamps cast shadows";
    "sea_cascades": Shape::integer(settings::SEA_CASCADES) => like "6", "Bands of waves";
    "foliage_distance": Shape::number(settings::FOLIAGE_FACTORS) => like "1", "A factor on how far off plants are drawn";
    "foliage_detail": Shape::number(settings::FOLIAGE_FACTORS) => like "1", "A factor on how far off they keep their meshes";
    "impostor_depth": Boolean => like "true", "Whether the nearer impostors have depth";
    "grass_blades": SHARE => like "0.5", "The share of its blades that grass has";
    "scale": Shape::number(settings::SCALE) => or "1", "The share of the picture's width and height that is drawn";
    "frame_time": Either(&[Choice(&["off"]), Shape::number(settings::FRAME_TIME)]) => or "'off'", "The GPU's milliseconds for a frame, which a lower scale holds";
    "shadows": Table(&[SHADOWS]) => like "{}", "The sun's shadow maps";
    "vt": Table(&[VIRTUAL_TEXTURE]) => like "{}", "The terrain's virtual texture";
};

pub(crate) const SHADOWS: &[Key] = keys! {
    "cascades": Shape::integer(settings::CASCADES) => like "4", "0 turns shadows off";
    "resolution": Shape::integer(settings::SHADOW_RESOLUTION) => like "2048", "The side of a map";
    "distance": Shape::number(settings::SHADOW_DISTANCE) => like "1000", "Left out, they reach across the whole terrain";
    "far": Boolean => or "true", "One more map for what lies beyond that distance";
};

pub(crate) const VIRTUAL_TEXTURE: &[Key] = keys! {
    "enabled": Boolean => or "true", "If not, layers are blended at every pixel, with no decals";
    "texels_per_metre": Shape::number(settings::TEXELS_PER_METRE) => or "1024", "At the finest mip";
    "cache_mib": Shape::integer(settings::CACHE_MIB) => like "96", "A cache that is too small blurs the ground";
    "compression": Choice(&["auto", "bc", "none"]) => or "'auto'", "Of its pages";
    "pages_per_frame": Shape::integer(settings::PAGES_PER_FRAME) => like "20", "The most that one frame bakes";
};
