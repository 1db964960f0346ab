//! Writing edited curves into a weather file.

use std::path::Path;

use rainshadow_core::error::{Error, Result};
use rainshadow_core::fs::{read_file, text_of};
use toml_edit::{Array, DocumentMut, Item, Value};

use super::rewrite::rewrite;
use super::weather_file::parse;
use crate::weather::{Curve, WeatherCatalogue, WeatherCurve};

/// Holds a curve to the rules of a file, and returns it as a file would give it.
pub(crate) fn check(curve: &WeatherCurve) -> Result<Vec<(usize, Curve)>> {
    let mut document = DocumentMut::new();
    document["format"] = toml_edit::value(1);
    put(&mut document, curve);
    match parse(document.to_string().as_bytes(), Path::new("")) {
        Ok(definition) => Ok(definition.curves),
        Err(Error::File { cause, .. }) => Err(Error::argument("curve", cause)),
        Err(other) => Err(other),
    }
}

/// A file that does not exist starts as a copy of the weather `name`, whose own file is `own`.
pub(crate) fn save(
    path: &Path,
    (name, own): (&str, Option<&Path>),
    curves: &[&WeatherCurve],
) -> Result<()> {
    let template = || match own {
        Some(own) => text_of(&read_file(own)?, own).map(Some),
        None => Ok(Some(template_of(name))),
    };
    rewrite(path, "weather file", template, |mut document| {
        parse(document.to_string().as_bytes(), path)?;
        curves.iter().for_each(|curve| put(&mut document, curve));
        let text = document.to_string();
        parse(text.as_bytes(), path).map(|_| text)
    })
}

/// The curves of `weather`, with those of a file's `text` in place of its own.
pub(crate) fn read(
    catalogue: &WeatherCatalogue,
    weather: &str,
    text: &str,
    path: &Path,
) -> Result<Vec<WeatherCurve>> {
    let index = catalogue.find(weather).map_err(|cause| Error::argument("weather", cause))?;
    let mut catalogue = catalogue.clone();
    catalogue.amend(index, parse(text.as_bytes(), path)?.curves)?;
    Ok(catalogue.curves(index))
}

/// The text of a new file for a weather that has none.
pub fn template_of(weather: &str) -> String {
    match rainshadow_assets::WEATHERS.iter().find(|(built_in, _)| *built_in == weather) {
        Some((_, text)) => (*text).to_owned(),
        None => format!("format = 1\ninherits = {}\n", Value::from(weather)),
    }
}

/// Replaces a curve's key, and keeps the comments within it.
pub fn put(document: &mut DocumentMut, curve: &WeatherCurve) {
    // By way of its shortest digits, so that 0.1 is not written 0.10000000149.
    let number = |value: f32| Value::from(value.to_string().parse::<f64>().unwrap_or(f64::NAN));
    let value = |[red, green, blue]: [f32; 3]| match curve.is_colour && [green, blue] != [red; 2] {
        true => Value::from_iter([red, green, blue].map(number)),
        false => number(red),
    };
    let time = |time: f64| match (time * 60.0).round() {
        minutes
            if curve.builds_up
                || !(0.0..=24.0).contains(&time)
                || (minutes - time * 60.0).abs() > 1e-6 =>
        {
            Value::from(time)
        }
        minutes => format!("{:02}:{:02}", (minutes / 60.0).floor(), minutes % 60.0).into(),
    };
    let mut new = match curve.keys[..] {
        [(0.0, only)] if !curve.builds_up => value(only),
        _ => curve.keys.iter().map(|key| Value::from_iter([time(key.0), value(key.1)])).collect(),
    };
    let table = if curve.builds_up { "transition" } else { "day" };
    let item = &mut document.entry(table).or_insert_with(toml_edit::table)[curve.property];
    if let Some(old) = item.as_value() {
        *new.decor_mut() = old.decor().clone();
        match (old.as_array(), &mut new) {
            (Some(old), Value::Array(new)) => keep_layout(old, new),
            // A constant has no brackets to keep comments within.
            (Some(old), constant)
                if Value::from(old.clone()).decorated("", "").to_string().contains('#') =>
            {
                let mut keys = Array::from_iter([Value::from_iter([
                    time(0.0),
                    constant.clone().decorated("", ""),
                ])]);
                keep_layout(old, &mut keys);
                *keys.decor_mut() = old.decor().clone();
                new = keys.into();
            }
            _ => {}
        }
    }
    *item = Item::Value(new);
}

/// Gives each key the line breaks and comments that the key in its place had. The comments of keys
/// that have no successor move to the end.
fn keep_layout(old: &Array, new: &mut Array) {
    let text = |raw: Option<&toml_edit::RawString>| {
        raw.and_then(|raw| raw.as_str()).unwrap_or_default().to_owned()
    };
    let mut trailing = String::new();
    for (index, key) in old.iter().enumerate() {
        let around = text(key.decor().prefix()) + &text(key.decor().suffix());
        match new.get_mut(index) {
            Some(successor) => *successor.decor_mut() = key.decor().clone(),
            None if around.contains('#') => trailing += &around,
            None => {}
        }
    }
    new.set_trailing(trailing + &text(Some(old.trailing())));
    new.set_trailing_comma(old.trailing_comma());
}
