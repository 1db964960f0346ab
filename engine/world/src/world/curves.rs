//! Editing a weather's curves, and saving them.

use std::path::Path;

use rainshadow_core::error::Result;

use super::World;
use crate::file;
use crate::weather::WeatherCurve;

impl World {
    /// Every property of a weather, with what it inherits filled in.
    pub fn weather_curves(&self, weather: &str) -> Result<Vec<WeatherCurve>> {
        Ok(self.weather.climate.catalogue.curves(self.find_weather(weather)?))
    }

    /// Replaces one curve of a weather, from this moment on. It is held to the rules of a weather file.
    pub fn set_weather_curve(&mut self, weather: &str, curve: &WeatherCurve) -> Result<()> {
        let index = self.find_weather(weather)?;
        self.weather.climate.catalogue.amend(index, file::check_curve(curve)?)?;
        let unsaved = &mut self.provenance.curves;
        unsaved.retain(|(name, old)| name != weather || old.property != curve.property);
        unsaved.push((weather.into(), curve.clone()));
        Ok(())
    }

    /// The file that a weather was read from, unless it is built in, in a pack or in memory.
    pub fn weather_file(&self, weather: &str) -> Option<&Path> {
        let index = self.find_weather(weather).ok()?;
        Some(self.weather.climate.catalogue.definition(index).path.as_path())
            .filter(|path| path.is_file())
    }

    /// Writes the curves that have been set since the last save into a weather file, whose other keys
    /// and comments stay. If there is no such file, it starts as a copy of the weather.
    pub fn save_weather_curves(&mut self, weather: &str, path: impl AsRef<Path>) -> Result<()> {
        self.find_weather(weather)?;
        let own = self.provenance.curves.iter().filter(|(name, _)| name == weather);
        let curves = Vec::from_iter(own.map(|(_, curve)| curve));
        file::save_curves(path.as_ref(), (weather, self.weather_file(weather)), &curves)?;
        self.provenance.curves.retain(|(name, _)| name != weather);
        Ok(())
    }

    /// Unsaved curves outlast a new reading of their files.
    pub(super) fn reapply_curves(&mut self) {
        for (weather, curve) in std::mem::take(&mut self.provenance.curves) {
            if let Err(error) = self.set_weather_curve(&weather, &curve) {
                log::warn!("an edit of `{}` no longer fits: {error}", curve.property);
            }
        }
    }
}
