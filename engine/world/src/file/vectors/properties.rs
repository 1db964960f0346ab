//! Values that come from a feature's properties, as in `width = { property = "lanes", factor = 3.5 }`.

use crate::keys::PROPERTY;
use std::borrow::Cow;
use std::ops::RangeInclusive;

use rainshadow_asset::import::vector::Feature;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::document::{Node, Value as Toml};
use rainshadow_core::fields::{Field, Table};
use serde_json::Value;

use super::Selection;

/// The keys of things whose values are text, even if it looks like a number.
const TEXT_KEYS: [&str; 7] = ["name", "model", "kind", "group", "layers", "material", "mesh"];

/// An empty value is none. A Shapefile's names are often in upper case.
pub(super) fn find<'f>(feature: &'f Feature, name: &str) -> Option<&'f Value> {
    let alike =
        || Some(feature.properties.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1);
    feature.properties.get(name).or_else(alike).filter(|value| !value.is_null() && *value != "")
}

pub(super) fn as_text(value: &Value) -> Cow<'_, str> {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.trim().into(),
        (_, Some(number)) if value.is_f64() => number.to_string().into(),
        _ => value.to_string().into(),
    }
}

/// OpenStreetMap keeps numbers as text, perhaps with a unit: `7.5`, `7,5 m` or `24 ft`.
pub(super) fn as_number(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str() else { return value.as_f64() };
    let digits = text.trim().trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let metres = match text.trim()[digits.len()..].trim() {
        "" | "m" | "metres" | "meters" => 1.0,
        "ft" | "feet" | "'" => 0.3048,
        _ => return None,
    };
    // 1,200 could be either of two numbers.
    let is_ambiguous = digits.split_once(',').is_some_and(|(_, after)| after.len() == 3);
    let number = digits.replace(',', ".").parse::<f64>().ok();
    number.filter(|number| number.is_finite() && !is_ambiguous).map(|number| number * metres)
}

#[derive(Clone)]
enum Wanted {
    Text,
    Colour,
    Number(RangeInclusive<f64>),
    /// A number, or true or false.
    Setting,
    /// Of the type that the file has.
    Any,
}

/// One feature's. The default has none, and gives a table's values as they are written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Properties<'s>(Option<(&'s Selection, usize)>);

impl<'s> Properties<'s> {
    pub(super) fn of(selection: &'s Selection, index: usize) -> Self {
        Self(Some((selection, index)))
    }

    /// An error at `table` that names the feature too.
    pub fn error(self, table: &Table<'_>, cause: impl std::fmt::Display) -> Error {
        match self.0 {
            Some((from, index)) => {
                table.error(format!("{}, feature {}: {cause}", from.name, index + 1))
            }
            None => table.error(cause),
        }
    }

    pub fn number(
        self,
        table: &Table<'_>,
        key: &str,
        range: RangeInclusive<f64>,
    ) -> Result<Option<f64>> {
        let Some(field) = table.get(key) else { return Ok(None) };
        let node = self.resolve(&field, Wanted::Number(range.clone()))?;
        node.map(|node| field.standing_for(&node).number(range)).transpose()
    }

    pub fn colour(self, table: &Table<'_>, key: &str) -> Result<Option<[u8; 3]>> {
        let Some(field) = table.get(key) else { return Ok(None) };
        let node = self.resolve(&field, Wanted::Colour)?;
        node.map(|node| field.standing_for(&node).colour()).transpose()
    }

    /// The keys of a table that `keeps` is true of, with the feature's values in them.
    pub fn entries(
        self,
        table: &Field<'_>,
        keeps: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, Node)>> {
        let wanted = |key: &str| match key {
            "colour" | "tint" | "albedo" => Wanted::Colour,
            _ if TEXT_KEYS.contains(&key) => Wanted::Text,
            _ => Wanted::Setting,
        };
        self.resolve_all(table, &|key| keeps(key).then(|| wanted(key)))
    }

    fn resolve_all(
        self,
        table: &Field<'_>,
        wanted: &dyn Fn(&str) -> Option<Wanted>,
    ) -> Result<Vec<(String, Node)>> {
        let (Toml::Table(entries), mut all) = (&table.node.value, Vec::new()) else {
            return Ok(Vec::new());
        };
        for (key, _) in entries {
            if let Some((field, wanted)) = table.peek(key).zip(wanted(key)) {
                all.extend(self.resolve(&field, wanted)?.map(|node| (key.clone(), node)));
            }
        }
        Ok(all)
    }

    /// `None` if the feature has no fit value, and there is no default.
    fn resolve(self, field: &Field<'_>, wanted: Wanted) -> Result<Option<Node>> {
        let node = |value| Node { value, origin: field.node.origin.clone() };
        let Some((selection, index)) =
            self.0.filter(|_| matches!(field.node.value, Toml::Table(_)))
        else {
            return Ok(Some(field.node.clone()));
        };
        if field.peek("property").is_none() {
            return Ok(Some(node(Toml::Table(self.resolve_all(field, &|_| Some(Wanted::Any))?))));
        }
        let table = field.table(PROPERTY)?;
        let (name, factor) =
            (table.require("property")?.text()?, table.number("factor", -1e9..=1e9)?);
        let scaled = |value| as_number(value).map(|number| number * factor.unwrap_or(1.0));
        let own = match (find(selection.feature(index), name), table.get("values")) {
            (None, _) => None,
            (Some(value), Some(values)) => {
                values.peek(&as_text(value)).map(|found| found.node.clone())
            }
            (Some(value), None) => {
                let fit = match (&wanted, value) {
                    (Wanted::Text, _) | (Wanted::Any, Value::String(_)) => {
                        Some(Toml::Text(as_text(value).replace(char::is_control, " ")))
                    }
                    (Wanted::Colour, _) => {
                        let text = node(Toml::Text(as_text(value).into()));
                        field.standing_for(&text).colour().is_ok().then_some(text.value)
                    }
                    (Wanted::Number(range), _) => {
                        scaled(value).filter(|it| range.contains(it)).map(Toml::Number)
                    }
                    (_, Value::Bool(value)) => Some(Toml::Boolean(*value)),
                    _ => scaled(value).map(Toml::Number),
                };
                if fit.is_none() && !selection.has_warned.replace(true) {
                    let cause = format!(
                        "its `{name}` of {:.40} is unfit, so the default is used for it and any others",
                        value.to_string()
                    );
                    log::warn!("{}", self.error(&table, cause));
                }
                fit.map(node)
            }
        };
        match (own, table.get("default")) {
            (None, Some(default)) => self.resolve(&default, wanted),
            (own, _) => Ok(own),
        }
    }
}

impl Selection {
    /// Warns of each `property` under a field that no feature has.
    pub(super) fn check_properties(&self, field: &Field<'_>) {
        let Toml::Table(entries) = &field.node.value else { return };
        for (key, own) in entries.iter().filter_map(|(key, _)| Some((key, field.peek(key)?))) {
            match own.text() {
                Ok(name) if key == "property" => {
                    super::filter::warn_if_lacking(&own, name, &self.file)
                }
                _ if key == "source" => {}
                _ => self.check_properties(&own),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_in_text_may_have_a_unit_but_may_not_be_ambiguous() {
        let read = |text: &str| as_number(&text.into());
        assert_eq!(
            [read(" 7.5"), read("7,5 m"), read("10 ft")],
            [Some(7.5), Some(7.5), Some(3.048)]
        );
        assert_eq!([read("1,200"), read("wide"), read("2;3"), read("3 km"), read("")], [None; 5]);
    }
}
