//! What an editor needs of the world file's readers and writers.

pub use crate::file::changes::referred_to;
pub use crate::file::curves::{put as put_curve, template_of as weather_template};
pub use crate::file::description::Description;
pub use crate::file::materials::is_albedo;
pub use crate::file::rewrite::encode_like;
pub use crate::keys::{BIOME_FILE, PROPERTY};
pub use crate::world::{EditableWorld, Reading, Rereader};

/// The built-in biomes, by their `builtin:` names.
pub fn biomes() -> impl Iterator<Item = &'static str> {
    rainshadow_assets::BIOMES.iter().map(|(name, _)| *name)
}

/// A dab as a table of `[[strokes]]`.
pub fn stroke_table(dab: &crate::Dab) -> toml_edit::Table {
    crate::file::strokes::to_table(dab)
}

/// The keys that the worlds which `options` opens may have.
pub fn describe(options: &crate::OpenOptions) -> Vec<Description> {
    crate::file::description::describe(&options.registry)
}

/// The curves that a weather would have if its file held `text`. `path` is for errors.
pub fn read_curves(
    world: &crate::World,
    weather: &str,
    text: &str,
    path: &std::path::Path,
) -> rainshadow_core::error::Result<Vec<crate::WeatherCurve>> {
    crate::file::curves::read(&world.weather.climate.catalogue, weather, text, path)
}
