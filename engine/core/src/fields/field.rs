//! Typed reading of a document, with errors that name the file, the line and the key.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use super::BUILT_IN;
use super::document::{BACKSLASH_HINT, Node, Origin, Value};
use crate::error::{Error, Result, range_fault, unknown};
use crate::geometry::{Area, COORDINATES};

/// One value of a world file, which knows its key and its line. Each reader fails with an error
/// that names them.
#[derive(Clone)]
pub struct Field<'a> {
    #[doc(hidden)]
    pub node: &'a Node,
    file: &'a Path,
    /// The whole key, such as `terrain.layers[2].slope`.
    key: String,
}

/// A field that is known to be a table with no stray keys.
pub struct Table<'a>(#[doc(hidden)] pub Field<'a>);

impl<'a> Field<'a> {
    #[doc(hidden)]
    pub fn root(node: &'a Node, file: &'a Path) -> Self {
        Self { node, file, key: String::new() }
    }

    /// Another value under this one's key, for one that is derived from it.
    #[doc(hidden)]
    pub fn standing_for(&self, node: &'a Node) -> Self {
        Self { node, ..self.clone() }
    }

    /// An error at this place.
    pub fn error(&self, cause: impl Display) -> Error {
        let cause =
            if self.key.is_empty() { cause.to_string() } else { format!("{}: {cause}", self.key) };
        match &self.node.origin {
            Origin::Line(line, part) => {
                let path = part.as_ref().map_or(self.file, |part| &part.path);
                Error::at_line(path, Some(*line), cause)
            }
            Origin::Override(assignment) => Error::argument(format!("`{assignment}`"), cause),
        }
    }

    /// Unless it comes from an override.
    #[doc(hidden)]
    pub fn line(&self) -> Option<usize> {
        match self.node.origin {
            Origin::Line(line, _) => Some(line),
            Origin::Override(_) => None,
        }
    }

    fn mismatch(&self, expected: &str) -> Error {
        let found = match &self.node.value {
            Value::Boolean(value) => value.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::Number(value) => value.to_string(),
            Value::Text(text) => format!("{text:?}"),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".to_owned(),
        };
        self.error(format!("expected {expected}, found {found}"))
    }

    /// Looks into a table without checking its other keys.
    #[doc(hidden)]
    pub fn peek(&self, key: &str) -> Option<Self> {
        let node = self.node.get(key)?;
        let key = if self.key.is_empty() { key.to_owned() } else { format!("{}.{key}", self.key) };
        Some(Self { node, file: self.file, key })
    }

    /// A table that has none but the `known` keys, which are names or [`Key`](super::Key)s.
    pub fn table(&self, known: &[impl AsRef<str>]) -> Result<Table<'a>> {
        let Value::Table(entries) = &self.node.value else { return Err(self.mismatch("a table")) };
        let names = || known.iter().map(AsRef::as_ref);
        match entries.iter().find(|(key, _)| names().all(|name| name != key)) {
            Some((key, node)) => {
                let cause = unknown("key", key, &Vec::from_iter(names()));
                Err(Self { node, ..self.clone() }.error(cause))
            }
            None => Ok(Table(self.clone())),
        }
    }

    /// A table's keys, whatever they are, each with its value.
    #[doc(hidden)]
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>> {
        let Value::Table(entries) = &self.node.value else { return Err(self.mismatch("a table")) };
        Ok(entries.iter().filter_map(|(key, _)| Some((key.as_str(), self.peek(key)?))).collect())
    }

    /// An error at this place, for a fault that a function found in its value.
    #[doc(hidden)]
    pub fn cause(&self, error: Error) -> Error {
        match error {
            Error::Argument { cause, .. } => self.error(cause),
            other => self.error(other),
        }
    }

    /// The items of a list.
    pub fn list(&self) -> Result<Vec<Self>> {
        let Value::List(items) = &self.node.value else { return Err(self.mismatch("a list")) };
        let item =
            |(index, node)| Self { node, file: self.file, key: format!("{}[{index}]", self.key) };
        Ok(items.iter().enumerate().map(item).collect())
    }

    /// The items of a list, or the field itself.
    pub fn one_or_more(&self) -> Vec<Self> {
        self.list().unwrap_or_else(|_| vec![self.clone()])
    }

    /// `true` or `false`.
    pub fn boolean(&self) -> Result<bool> {
        let Value::Boolean(value) = self.node.value else {
            return Err(self.mismatch("true or false"));
        };
        Ok(value)
    }

    /// Whether it is a number, whole or not.
    pub fn is_number(&self) -> bool {
        matches!(self.node.value, Value::Integer(_) | Value::Number(_))
    }

    /// A finite number within `range`.
    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let value = match self.node.value {
            Value::Integer(value) => value as f64,
            Value::Number(value) => value,
            _ => return Err(self.mismatch("a number")),
        };
        range_fault(value, &range).map_or(Ok(value), |cause| Err(self.error(cause)))
    }

    /// A whole number within `range`.
    pub fn integer(&self, range: RangeInclusive<f64>) -> Result<i64> {
        let value = self.number(range)?;
        if value.fract() == 0.0 { Ok(value as i64) } else { Err(self.mismatch("a whole number")) }
    }

    /// A whole number of any size, as the seed of a generator.
    pub fn seed(&self) -> Result<u64> {
        match self.node.value {
            Value::Integer(value) => Ok(value as u64),
            _ => Ok(self.integer(-1e15..=1e15)? as u64),
        }
    }

    /// A list of exactly `N` numbers within `range`.
    pub fn numbers<const N: usize>(&self, range: RangeInclusive<f64>) -> Result<[f64; N]> {
        let items = self.list().ok().filter(|items| items.len() == N);
        let items = items.ok_or_else(|| self.mismatch(&format!("a list of {N} numbers")))?;
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = item.number(range.clone())?;
        }
        Ok(numbers)
    }

    /// Two numbers, or one that stands for both.
    pub fn pair(&self, range: RangeInclusive<f64>) -> Result<[f64; 2]> {
        if self.is_number() { Ok([self.number(range)?; 2]) } else { self.numbers(range) }
    }

    /// Two numbers, the lesser first.
    pub fn interval(&self, range: RangeInclusive<f64>) -> Result<[f64; 2]> {
        let [min, max] = self.numbers(range)?;
        if min <= max {
            Ok([min, max])
        } else {
            Err(self.error(format!("{min} is greater than {max}")))
        }
    }

    /// `[X0, Z0, X1, Z1]`.
    #[doc(hidden)]
    pub fn area(&self) -> Result<Area> {
        let [x0, z0, x1, z1] = self.numbers(COORDINATES)?;
        if x0 >= x1 || z0 >= z1 {
            return Err(self.error("expected [X0, Z0, X1, Z1], with the lesser corner first"));
        }
        Ok(Area::between([x0, z0].into(), [x1, z1].into()))
    }

    /// An sRGB colour, as `#rrggbb`.
    pub fn colour(&self) -> Result<[u8; 3]> {
        self.colour_with_alpha().map(|[colour @ .., _]| colour)
    }

    /// `#rgb`, `#rrggbb` or `#rrggbbaa`.
    #[doc(hidden)]
    pub fn colour_with_alpha(&self) -> Result<[u8; 4]> {
        let text = self.text()?;
        let digits: Option<Vec<u8>> = text.strip_prefix('#').and_then(|digits| {
            digits.chars().map(|c| c.to_digit(16).map(|digit| digit as u8)).collect()
        });
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok([r * 17, g * 17, b * 17, 255]),
            Some(digits) if digits.len() == 6 || digits.len() == 8 => {
                Ok(std::array::from_fn(|i| {
                    digits.get(2 * i..2 * i + 2).map_or(255, |pair| pair[0] * 16 + pair[1])
                }))
            }
            _ => Err(self.error(format!("`{text}` is not a colour of the form #rrggbb"))),
        }
    }

    /// Text, which may hold no control character.
    pub fn text(&self) -> Result<&'a str> {
        let Value::Text(text) = &self.node.value else {
            return Err(self.mismatch("text in quotes"));
        };
        if text.contains(char::is_control) {
            return Err(self.error(format!("{text:?} holds a control character: {BACKSLASH_HINT}")));
        }
        Ok(text)
    }

    /// Text that names a file, as a path from the world file's folder.
    pub fn file_name(&self) -> Result<String> {
        let text = self.text()?;
        Ok(match &self.node.origin {
            Origin::Line(_, Some(part))
                if !text.starts_with(BUILT_IN) && Path::new(text).is_relative() =>
            {
                format!("{}{text}", part.folder)
            }
            _ => text.to_owned(),
        })
    }

    #[doc(hidden)]
    pub fn parse<T: FromStr<Err = Error>>(&self) -> Result<T> {
        self.text()?.parse().map_err(|error| self.error(error))
    }

    /// The value that goes with its text, in any case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>();
        chosen.map(|(_, value)| *value).ok_or_else(|| self.error(unknown("value", text, &names())))
    }
}

impl<'a> Table<'a> {
    /// An error at this table.
    pub fn error(&self, cause: impl Display) -> Error {
        self.0.error(cause)
    }

    /// The value of a key, if it is there.
    pub fn get(&self, key: &str) -> Option<Field<'a>> {
        self.0.peek(key)
    }

    /// The value of a key that must be there.
    pub fn require(&self, key: &str) -> Result<Field<'a>> {
        self.get(key).ok_or_else(|| self.0.error(format!("the key `{key}` is missing")))
    }

    /// What `read` makes of a key, if it is there.
    pub fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// A number within `range`, if the key is there.
    pub fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        self.read(key, |field| field.number(range))
    }

    /// A table that has none but the `known` keys, if the key is there.
    pub fn table(&self, key: &str, known: &[impl AsRef<str>]) -> Result<Option<Self>> {
        self.read(key, |field| field.table(known))
    }

    /// The tables of a `[[key]]` list; none if it is absent.
    pub fn tables(&self, key: &str, known: &[impl AsRef<str>]) -> Result<Vec<Self>> {
        self.read(key, Field::list)?
            .unwrap_or_default()
            .iter()
            .map(|item| item.table(known))
            .collect()
    }
}
