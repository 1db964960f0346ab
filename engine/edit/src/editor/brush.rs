//! The edits that are painted: dabs on the ground, a weather's curves, and a garment's maps.

use std::path::{Path, PathBuf};

use glam::DVec3;
use rainshadow_core::error::{Error, InFile, Result, check_range};
use rainshadow_core::fs::unused;
use rainshadow_core::fs::{is_same, read_file, text_of};
use rainshadow_world::views::editing::{put_curve, read_curves, stroke_table, weather_template};
use rainshadow_world::{Dab, GarmentMap, WeatherCurve, World};

use super::{Editor, MAIN};
use crate::entry::Entry;
use crate::kinds::Role;
use crate::value::Value;

/// A recipe's step takes more, but is then slow to write again for each.
const DABS_PER_STEP: usize = 200;

impl Editor {
    /// Touches the world with a brush, and adds that to the world file. The dabs until
    /// [`Self::end_gesture`] are one stroke.
    pub fn dab(&mut self, world: &mut World, dab: Dab) -> Result<()> {
        let kind = self.texts.kind_named("strokes").ok_or(Error::StaleHandle)?;
        let (patch, _) = self.texts.adding(MAIN, kind, &Value::of_table(&stroke_table(&dab)))?;
        world.dab(dab.clone())?;
        self.begin_gesture();
        self.step(world, "a stroke", |editor, world| {
            editor.apply(world, patch);
            editor.history.open.get_or_insert_default().dabs.push(dab);
            editor.follower.outrun();
            Ok(())
        })
    }

    /// The file that a weather's curves are saved in: its own, or a new one, which lies with the world's other
    /// weathers if it has any.
    pub fn weather_file(&self, world: &World, weather: &str) -> PathBuf {
        let known = self.weathers.get(weather).map(|file| self.texts.files[*file].path.as_path());
        let beside = || {
            world.weathers().find_map(|other| world.weather_file(other)).unwrap_or(Path::new(""))
        };
        let new = || unused(beside().with_file_name(format!("{weather}.toml")));
        known.or(world.weather_file(weather)).map_or_else(new, Path::to_owned)
    }

    /// Replaces one curve of a weather.
    pub fn set_curve(
        &mut self,
        world: &mut World,
        weather: &str,
        curve: &WeatherCurve,
    ) -> Result<()> {
        world.weather_curves(weather)?;
        let file = self.open_weather(world, weather)?;
        let mut document = self.texts.text(file).parse().in_file(&self.texts.files[file].path)?;
        put_curve(&mut document, curve);
        self.step(world, "a curve", |editor, world| {
            editor.step_curve(world, weather, curve.clone())?;
            editor
                .texts
                .becoming(file, &document.to_string(), false)
                .into_iter()
                .for_each(|patch| editor.apply(world, patch));
            Ok(())
        })
    }

    fn open_weather(&mut self, world: &World, weather: &str) -> Result<usize> {
        let file = self.texts.open(self.weather_file(world, weather), Role::Weather, || {
            Ok(weather_template(weather))
        })?;
        self.weathers.insert(weather.into(), file);
        Ok(file)
    }

    fn step_curve(&mut self, world: &mut World, weather: &str, curve: WeatherCurve) -> Result<()> {
        let before = self.show_curve(world, weather, curve)?;
        let curves = &mut self.history.open.get_or_insert_default().curves;
        if curves.iter().all(|(name, own)| name != weather || own.property != before.property) {
            curves.push((weather.into(), before));
        }
        Ok(())
    }

    /// Returns the curve that it replaces.
    pub(super) fn show_curve(
        &mut self,
        world: &mut World,
        weather: &str,
        curve: WeatherCurve,
    ) -> Result<WeatherCurve> {
        let before =
            world.weather_curves(weather)?.into_iter().find(|own| own.property == curve.property);
        world.set_weather_curve(weather, &curve)?;
        self.follower.outrun();
        Ok(before.unwrap_or(curve))
    }

    /// Shows the curves of a weather's unsaved copy, and opens its file.
    pub(super) fn recover_weather(
        &mut self,
        world: &mut World,
        file: &Path,
        copy: &Path,
    ) -> Result<usize> {
        let weather = world
            .weathers()
            .find(|own| self.weather_file(world, own) == file)
            .ok_or(Error::StaleHandle)?
            .to_owned();
        let text = self.keeper.with_earlier(copy, |path| text_of(&read_file(path)?, path))?;
        let now = world.weather_curves(&weather)?;
        for curve in read_curves(world, &weather, &text, copy)?
            .into_iter()
            .filter(|curve| !now.contains(curve))
        {
            self.step_curve(world, &weather, curve)?;
        }
        self.open_weather(world, &weather)
    }

    /// Paints one map of the garment whose recipe is the file `recipe`, which the world must name. `centre` and
    /// `radius` are in the units of its mesh, at rest.
    pub fn paint_garment(
        &mut self,
        world: &mut World,
        recipe: &Path,
        (map, value): (GarmentMap, f64),
        centre: DVec3,
        radius: f64,
    ) -> Result<()> {
        let (name, most) = match map {
            GarmentMap::MaxDistance => ("max_distance", 1e6),
            GarmentMap::Backstop => ("backstop", 1e6),
            _ => ("bending", 1.0),
        };
        check_range("value", value, 0.0..=most)?;
        check_range("radius", radius, 0.001..=1e6)?;
        centre.to_array().into_iter().try_for_each(|own| check_range("centre", own, -1e6..=1e6))?;
        let path = world.files().find(|own| is_same(own, recipe));
        let path =
            path.ok_or_else(|| Error::file(recipe, "it is not a file that the world names"))?;
        let file = self.texts.open(path.into(), Role::Garment, || Ok(String::new()))?;
        let kind = self.texts.kind_named("garment.steps").ok_or(Error::StaleHandle)?;

        let dab = Value::from_iter(centre.extend(radius).to_array().map(Value::rounded));
        let mut step = Value::table([("do", name.into()), ("value", Value::rounded(value))]);
        let rows = self.texts.files[file]
            .order
            .iter()
            .filter_map(|id| Some((*id, self.texts.now.get(*id)?)));
        let rows = rows.flat_map(|(chunk, own)| {
            own.rows.iter().map(move |row| Entry { kind: row.kind, chunk, index: row.index })
        });
        let last = rows.rev().find(|entry| entry.kind == kind);
        // A dab joins the last step if that paints the same.
        let joined = last.and_then(|entry| {
            let mut table = self.table(entry).ok()?;
            let dabs = table
                .remove("dabs")
                .filter(|dabs| table == step && dabs.items().len() < DABS_PER_STEP)?;
            Some((entry, dabs.items().to_vec()))
        });
        let (entry, earlier) = joined.unzip();
        step.set("dabs", Value::from_iter(earlier.unwrap_or_default().into_iter().chain([dab])));
        let patch = match entry {
            Some(entry) => self.texts.replacing(entry, &step)?,
            None => self.texts.adding(file, kind, &step)?.0,
        };
        self.step(world, "painting a garment", |editor, world| {
            editor.apply(world, patch);
            Ok(())
        })
    }
}
