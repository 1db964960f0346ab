//! The value of a key, apart from how it is written.

use glam::{DVec2, DVec3};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::Shape;
use toml_edit::{Item, TableLike};

/// The value of a key of the world file. Two are equal if they mean the same, as 1 and 1.0 do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Boolean(bool),
    /// A number with no point.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// Text, a date or a time.
    Text(String),
    /// Values in order.
    List(Vec<Value>),
    /// Keys with their values.
    Table(Vec<(String, Value)>),
}

impl Value {
    /// Reads a value as it would stand after the `=` of a TOML file.
    pub fn parse(toml: &str) -> Result<Self> {
        let parsed = toml.trim().parse::<toml_edit::Value>();
        parsed
            .map(|value| Self::of_toml(&value))
            .map_err(|error| Error::argument(format!("`{toml}`"), error.message()))
    }

    /// A table of these keys.
    pub fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Table(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// A length or an angle to a thousandth, which keeps the file readable.
    pub fn rounded(number: f64) -> Self {
        ((number * 1000.0).round() / 1000.0).into()
    }

    /// The value of a table's key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The same, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Table(entries) = self else { return None };
        entries.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Gives a table's key a value. Anything but a table becomes one first.
    pub fn set(&mut self, key: &str, value: impl Into<Self>) {
        match (self.get(key).is_some(), &mut *self) {
            (true, _) => {
                self.get_mut(key).into_iter().zip([value.into()]).for_each(|(old, new)| *old = new)
            }
            (false, Self::Table(entries)) => entries.push((key.into(), value.into())),
            (false, _) => *self = Self::table([(key, value.into())]),
        }
    }

    /// Takes a key out of a table.
    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Self::Table(entries) = self else { return None };
        Some(entries.remove(entries.iter().position(|(name, _)| name == key)?).1)
    }

    /// A table's keys. Anything else has none.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// A list's items, or anything else as a list of one.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// If it is a number of either kind.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// If it is a list of `N` numbers.
    pub fn as_numbers<const N: usize>(&self) -> Option<[f64; N]> {
        let Self::List(items) = self else { return None };
        items.iter().map(Self::as_number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// If it is text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Whether it has the form of a shape. Ranges and the keys of tables are not looked at.
    pub fn fits(&self, shape: Shape) -> bool {
        let is_numbers = |count: usize| matches!(self, Self::List(items) if items.len() == count && items.iter().all(|item| item.as_number().is_some()));
        match (shape, self) {
            (Shape::Any, _) | (Shape::Boolean, Self::Boolean(_)) => true,
            (Shape::Number(..) | Shape::Integer(..), _) => self.as_number().is_some(),
            (Shape::Numbers(count, ..), _) => is_numbers(count),
            (Shape::Point, _) => is_numbers(3),
            (Shape::Place, _) => is_numbers(2),
            (Shape::Area, _) => is_numbers(4),
            (Shape::LonLat, _) => is_numbers(2) || is_numbers(3),
            (Shape::Text | Shape::Name(_), Self::Text(_)) => true,
            (Shape::Colour, Self::Text(text)) => text.starts_with('#'),
            (Shape::Choice(words), Self::Text(text)) => {
                words.iter().any(|word| word.eq_ignore_ascii_case(text))
            }
            (Shape::OneOrMore(item), _) => self.fits(*item) || self.fits(Shape::List(item)),
            (Shape::List(item), Self::List(items)) => items.iter().all(|own| own.fits(*item)),
            (Shape::Map(_) | Shape::Table(_), Self::Table(_)) => true,
            (Shape::Either(shapes), _) => shapes.iter().any(|shape| self.fits(*shape)),
            _ => false,
        }
    }

    pub(crate) fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |value, key| value.get(key))
    }

    pub(crate) fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_text()
    }

    pub(crate) fn of_table(table: &dyn TableLike) -> Self {
        Self::table(table.iter().filter_map(|(key, item)| Some((key, Self::of_item(item)?))))
    }

    pub(crate) fn of_item(item: &Item) -> Option<Self> {
        Some(match item {
            Item::None => return None,
            Item::Value(value) => Self::of_toml(value),
            Item::Table(table) => Self::of_table(table),
            Item::ArrayOfTables(tables) => {
                Self::List(tables.iter().map(|table| Self::of_table(table)).collect())
            }
        })
    }

    pub(crate) fn of_toml(value: &toml_edit::Value) -> Self {
        use toml_edit::Value as Toml;
        match value {
            Toml::String(text) => Self::Text(text.value().clone()),
            Toml::Integer(number) => Self::Integer(*number.value()),
            Toml::Float(number) => Self::Number(*number.value()),
            Toml::Boolean(flag) => Self::Boolean(*flag.value()),
            Toml::Datetime(moment) => Self::Text(moment.value().to_string()),
            Toml::Array(items) => Self::List(items.iter().map(Self::of_toml).collect()),
            Toml::InlineTable(table) => Self::of_table(table),
        }
    }

    pub(crate) fn to_toml(&self) -> toml_edit::Value {
        match self {
            Self::Boolean(flag) => (*flag).into(),
            Self::Integer(number) => (*number).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.into(),
            Self::List(items) => {
                let mut list = toml_edit::Array::from_iter(items.iter().map(Self::to_toml));
                if items.len() > 1 && matches!(items[0], Self::Table(_)) {
                    list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
                    list.set_trailing_comma(true);
                    list.set_trailing("\n");
                }
                list.into()
            }
            Self::Table(entries) => {
                entries.iter().map(|(key, value)| (key, value.to_toml())).collect()
            }
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Boolean(one), Self::Boolean(other)) => one == other,
            (Self::Integer(one), Self::Integer(other)) => one == other,
            (Self::Text(one), Self::Text(other)) => one == other,
            (Self::List(one), Self::List(other)) => one == other,
            (Self::Table(one), Self::Table(others)) => {
                one.len() == others.len()
                    && one.iter().all(|(key, value)| other.get(key) == Some(value))
            }
            _ => (self.as_number().zip(other.as_number()))
                .is_some_and(|(a, b)| a == b || a.is_nan() && b.is_nan()),
        }
    }
}

/// As TOML.
impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_toml().fmt(formatter)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Boolean(flag)
    }
}

/// A whole number is written with no point.
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            Self::Integer(number as i64)
        } else {
            Self::Number(number)
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// To the millimetre.
impl From<DVec2> for Value {
    fn from(place: DVec2) -> Self {
        place.to_array().map(Self::rounded).into_iter().collect()
    }
}

/// To the millimetre.
impl From<DVec3> for Value {
    fn from(point: DVec3) -> Self {
        point.to_array().map(Self::rounded).into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
