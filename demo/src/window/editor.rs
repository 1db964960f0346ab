//! What has been edited, and where it is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rainshadow::{Dab, WeatherCurve, World, WorldSource};

use super::brush::Tool;
use crate::Result;
use crate::output::unused;

pub struct Editor {
    pub tool: Tool,
    /// A pack has none.
    pub file: Option<PathBuf>,
    pub has_unsaved_strokes: bool,
    pub unsaved_weathers: BTreeSet<String>,
}

impl Editor {
    pub fn new(world: &World) -> Self {
        let file = match world.source() {
            WorldSource::File(path) => Some(path.clone()),
            WorldSource::Heightmap(path) => Some(unused(path.with_extension("toml"))),
            WorldSource::BuiltIn => Some(unused("rainshadow-world.toml".into())),
            _ => None,
        };
        Self {
            tool: Tool::new(world),
            file,
            has_unsaved_strokes: false,
            unsaved_weathers: BTreeSet::new(),
        }
    }

    pub fn dab(&mut self, world: &mut World, dab: Dab) -> Result<()> {
        world.dab(dab)?;
        self.has_unsaved_strokes = true;
        Ok(())
    }

    pub fn undo(&mut self, world: &mut World) {
        self.has_unsaved_strokes |= world.undo();
    }

    pub fn redo(&mut self, world: &mut World) -> Result<()> {
        self.has_unsaved_strokes |= world.redo()?;
        Ok(())
    }

    pub fn set_curve(
        &mut self,
        world: &mut World,
        weather: &str,
        curve: &WeatherCurve,
    ) -> Result<()> {
        world.set_weather_curve(weather, curve)?;
        self.unsaved_weathers.insert(weather.into());
        Ok(())
    }

    /// Its own file; or a new one, in the folder of the world's other weathers if it has any.
    pub fn weather_file(world: &World, weather: &str) -> PathBuf {
        let beside = world.weathers().find_map(|other| world.weather_file(other));
        let new =
            || unused(beside.unwrap_or(Path::new("")).with_file_name(format!("{weather}.toml")));
        world.weather_file(weather).map_or_else(new, Path::to_owned)
    }

    /// Returns what to tell the user. One file's failure does not stop the others.
    pub fn save(&mut self, world: &mut World) -> Result<String> {
        let mut outcomes =
            Vec::from_iter(self.has_unsaved_strokes.then(|| self.save_strokes(world)));
        for weather in self.unsaved_weathers.clone() {
            outcomes.push(self.save_weather(world, &weather));
        }
        let has_failed = outcomes.iter().any(Result::is_err);
        let told =
            outcomes.into_iter().map(|outcome| outcome.unwrap_or_else(|error| error.to_string()));
        match Vec::from_iter(told).join("; ") {
            message if has_failed => Err(message.into()),
            message if message.is_empty() => Ok("there is nothing to save".into()),
            message => Ok(message),
        }
    }

    fn save_strokes(&mut self, world: &World) -> Result<String> {
        let path = self.file.as_ref().ok_or("a pack cannot be saved to: open its world file")?;
        world.save_strokes(path)?;
        self.has_unsaved_strokes = false;
        Ok(format!("saved {}", path.display()))
    }

    fn save_weather(&mut self, world: &mut World, weather: &str) -> Result<String> {
        let path = Self::weather_file(world, weather);
        let hint = if path.exists() { "" } else { ", which --weather opens" };
        world.save_weather_curves(weather, &path)?;
        self.unsaved_weathers.remove(weather);
        world.load_weather(&path)?;
        Ok(format!("saved {}{hint}", path.display()))
    }

    /// Before a world closes, writes unsaved work to new files: beside its own, or failing that in
    /// the temporary folder.
    pub fn rescue(&mut self, world: &mut World) {
        if std::mem::take(&mut self.has_unsaved_strokes) {
            // Nobody who only tried the brush on the built-in world wants a file in their folder.
            let near = self.file.as_deref().filter(|_| *world.source() != WorldSource::BuiltIn);
            keep("strokes", near.map(|path| path.with_extension("unsaved.toml")), |path| {
                match (world.source(), &self.file) {
                    (WorldSource::File(own), _) => {
                        let start = std::fs::read(own).and_then(|text| std::fs::write(path, text));
                        if start.is_ok() && world.save_strokes(path).is_ok() {
                            return Ok(());
                        }
                    }
                    (_, Some(_)) => return Ok(world.save_strokes(path)?),
                    (_, None) => {}
                }
                // With no sound world file to copy, the strokes go alone.
                std::fs::write(path, "format = 1\n")?;
                Ok(world.save_strokes(path)?)
            });
        }
        for weather in std::mem::take(&mut self.unsaved_weathers) {
            // As a `.toml` it would be read as one more of its folder's weathers.
            let near = world.weather_file(&weather).map(|path| path.with_extension("unsaved"));
            keep(&weather, near, |path| Ok(world.save_weather_curves(&weather, path)?));
        }
    }
}

fn keep(what: &str, near: Option<PathBuf>, mut write: impl FnMut(&Path) -> Result<()>) {
    let spare = std::env::temp_dir().join(format!("rainshadow-{what}.unsaved.toml"));
    for path in near.map(crate::mirror::out_of_cache).into_iter().chain([spare]).map(unused) {
        match write(&path) {
            Ok(()) => return log::warn!("the unsaved edits are kept in {}", path.display()),
            Err(error) => log::error!("{}: {error}", path.display()),
        }
    }
}
