//! A TOML document as a tree that remembers where each value came from, and overrides to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};

pub const BACKSLASH_HINT: &str =
    "within double quotes a backslash starts an escape, so write a path with / or in single quotes";

/// A file that the world file names, and whose own paths start from its own folder.
#[derive(Debug)]
pub struct IncludedFile {
    pub path: PathBuf,
    /// From the world file's folder. It is empty or ends in a slash.
    pub folder: String,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Line(usize, Option<Arc<IncludedFile>>),
    /// The whole `KEY=VALUE`.
    Override(Arc<str>),
}

#[derive(Clone, Debug)]
pub enum Value {
    Boolean(bool),
    Integer(i128),
    Number(f64),
    /// Bare dates and times too.
    Text(String),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub origin: Origin,
}

pub fn parse(text: &str, path: &Path) -> Result<Node> {
    parse_in(text, path, None)
}

/// `name` is the file's path from the world file's folder.
pub fn parse_part(text: &str, path: &Path, name: &str) -> Result<Node> {
    parse_in(
        text,
        path,
        Some(Arc::new(IncludedFile { path: path.into(), folder: folder_of(name).into() })),
    )
}

pub fn folder_of(name: &str) -> &str {
    &name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)]
}

fn parse_in(text: &str, path: &Path, part: Option<Arc<IncludedFile>>) -> Result<Node> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let breaks: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line = |offset: usize| breaks.partition_point(|end| *end < offset) + 1;
    let table = DeTable::parse(text).map_err(|error| {
        let line = error.span().map(|span| line(span.start));
        let source = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default().trim();
        let hint =
            if source.contains('\\') { format!("; {BACKSLASH_HINT}") } else { String::new() };
        let excerpt: String = source.chars().take(80).collect();
        Error::File {
            path: path.to_owned(),
            line,
            cause: format!("{}, in `{excerpt}`{hint}", error.message()),
        }
    })?;
    Ok(convert(DeValue::Table(table.into_inner()), 0, &|offset| {
        Origin::Line(line(offset), part.clone())
    }))
}

fn convert(value: DeValue<'_>, offset: usize, origin: &impl Fn(usize) -> Origin) -> Node {
    let value = match value {
        DeValue::Boolean(value) => Value::Boolean(value),
        DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix())
            .map_or(Value::Number(f64::INFINITY), Value::Integer),
        DeValue::Float(digits) => Value::Number(digits.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Datetime(moment) => Value::Text(moment.to_string()),
        DeValue::Array(items) => Value::List(
            items
                .into_iter()
                .map(|item| (item.span().start, item.into_inner()))
                .map(|(at, item)| convert(item, at, origin))
                .collect(),
        ),
        DeValue::Table(entries) => {
            let mut entries: Vec<_> = entries.into_iter().collect();
            entries.sort_by_key(|(key, _)| key.span().start);
            let entry = |(key, value): (
                toml::Spanned<toml::de::DeString<'_>>,
                toml::Spanned<DeValue<'_>>,
            )| {
                (key.get_ref().to_string(), convert(value.into_inner(), key.span().start, origin))
            };
            Value::Table(entries.into_iter().map(entry).collect())
        }
    };
    Node { value, origin: origin(offset) }
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Boolean(value) => (*value).into(),
            Value::Integer(value) => {
                i64::try_from(*value).map_or((*value as f64).into(), Into::into)
            }
            Value::Number(value) => (*value).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(entries) => {
                entries.iter().map(|(key, node)| (key, node.to_json())).collect()
            }
        }
    }

    /// A document of those of its keys that `keeps` is true of.
    pub fn to_toml(&self, keeps: impl Fn(&str) -> bool) -> String {
        let Value::Table(entries) = &self.value else { return String::new() };
        entries.iter().filter(|(key, _)| keeps(key)).map(|entry| assignment(entry) + "\n").collect()
    }

    fn inline(&self) -> String {
        match &self.value {
            Value::Boolean(value) => value.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::Number(value) => format!("{value:?}").to_lowercase(),
            Value::Text(text) => quoted(text),
            Value::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(Self::inline)).join(", "))
            }
            Value::Table(entries) => {
                format!("{{ {} }}", Vec::from_iter(entries.iter().map(assignment)).join(", "))
            }
        }
    }

    /// Applies `KEY=VALUE`. A step of the key picks from a list by number or by `name`, and a
    /// value that is not TOML is text, so that it needs no quotes in a shell.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let fault = |cause: String| Error::argument(format!("`{assignment}`"), cause);
        let (_, text) =
            assignment.split_once('=').ok_or_else(|| fault("expected KEY=VALUE".into()))?;
        let origin = Origin::Override(assignment.into());
        let mut node = self;
        for step in steps(assignment) {
            node = node
                .enter(step, &origin)
                .ok_or_else(|| fault(format!("there is no `{step}` to set")))?;
        }
        *node = match DeValue::parse(text.trim()) {
            Ok(value) => convert(value.into_inner(), 0, &|_| origin.clone()),
            Err(_) => Self { value: Value::Text(text.trim().to_owned()), origin },
        };
        Ok(())
    }

    fn enter(&mut self, step: &str, origin: &Origin) -> Option<&mut Self> {
        match &mut self.value {
            Value::Table(entries) => {
                let index =
                    entries.iter().position(|(name, _)| name == step).unwrap_or_else(|| {
                        entries.push((
                            step.to_owned(),
                            Self { value: Value::Table(Vec::new()), origin: origin.clone() },
                        ));
                        entries.len() - 1
                    });
                Some(&mut entries[index].1)
            }
            Value::List(items) => {
                let is_named = |item: &Self| matches!(item.get("name"), Some(Self { value: Value::Text(name), .. }) if name == step);
                let index = step.parse().ok().or_else(|| items.iter().position(is_named))?;
                items.get_mut(index)
            }
            _ => None,
        }
    }
}

/// The steps of the key of a `KEY=VALUE`.
pub fn steps(assignment: &str) -> Vec<&str> {
    let key = assignment.split('=').next().unwrap_or_default();
    key.trim().split(['.', '[']).map(|step| step.trim_end_matches(']')).collect()
}

fn assignment((key, node): &(String, Node)) -> String {
    format!("{} = {}", quoted(key), node.inline())
}

pub fn quoted(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() || "\"\\".contains(c) {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.into()
        }
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
