//! Weather files: `docs/weather.md` describes every key.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::clock::TimeOfDay;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fields::{Field, document};
use rainshadow_core::fs::{read_file, text_of};

use crate::weather::{Curve, Definition, PROPERTIES, Property, PropertyKind, WeatherCatalogue};

/// The newest format that this release reads.
const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;
/// The seconds over which something builds up if only its final value is given.
const USUAL_BUILD_UP: f64 = 60.0;

pub(crate) fn built_in() -> &'static WeatherCatalogue {
    static CATALOGUE: LazyLock<WeatherCatalogue> = LazyLock::new(|| {
        let read = |(name, text): &(&str, &str)| {
            parse(text.as_bytes(), Path::new(&format!("built-in weathers/{name}.toml")))
        };
        let all: Result<Vec<_>> = rainshadow_assets::WEATHERS.iter().map(read).collect();
        all.and_then(|all| WeatherCatalogue::default().with(all)).expect("the tests read them all")
    });
    &CATALOGUE
}

/// The file's weather, and then those of its ancestors that lie beside it.
pub(crate) fn open(path: &Path) -> Result<Vec<Definition>> {
    let (mut line, mut next) = (Vec::<Definition>::new(), Some(path.to_owned()));
    let mut names = HashSet::new();
    while let Some(path) = next {
        check_size(path.metadata().in_file(&path)?.len(), &path)?;
        line.push(parse(&read_file(&path)?, &path)?);
        names.extend(line.last().map(|last| last.name.clone()));
        let parent = line.last().and_then(|last| last.parent.as_ref()).map(|(name, _)| name);
        next = parent
            .filter(|parent| !names.contains(*parent))
            .map(|parent| path.with_file_name(format!("{parent}.toml")))
            .filter(|path| path.is_file());
    }
    Ok(line)
}

fn check_size(bytes: u64, path: &Path) -> Result<()> {
    let cause = || Error::file(path, format!("a weather file is at most {} MiB", MAX_BYTES >> 20));
    (bytes <= MAX_BYTES).then_some(()).ok_or_else(cause)
}

pub(crate) fn parse(bytes: &[u8], path: &Path) -> Result<Definition> {
    check_size(bytes.len() as u64, path)?;
    let text = text_of(bytes, path)?;
    let document = document::parse(&text, path)?;
    let root = Field::root(&document, path);
    super::check_format(&root, FORMAT)?;
    let root = root.table(&["format", "inherits", "day", "transition"])?;
    root.require("format")?;

    let mut curves = Vec::new();
    for (key, other, builds_up) in [("day", "transition", false), ("transition", "day", true)] {
        let (own, others): (Vec<_>, Vec<_>) =
            PROPERTIES.iter().partition(|property| property.builds_up() == builds_up);
        let Some(field) = root.get(key) else { continue };
        if let Some(stray) = others.iter().find_map(|property| field.peek(property.name)) {
            return Err(stray.error(format!("this property belongs in [{other}]")));
        }
        let table = field.table(&Vec::from_iter(own.iter().map(|property| property.name)))?;
        for property in own {
            let read = if builds_up { transition_curve } else { day_curves };
            let given = table.read(property.name, |field| read(field, property))?;
            curves.extend(property.places().zip(given.into_iter().flatten()));
        }
    }
    Ok(Definition {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        path: path.to_owned(),
        parent: root.read("inherits", |field| Ok((field.text()?.to_owned(), field.line())))?,
        curves,
    })
}

/// A number three times over, or a linear colour.
fn value(field: &Field<'_>, property: &Property) -> Result<[f32; 3]> {
    let range = property.range[0].into()..=property.range[1].into();
    if property.kind != PropertyKind::Colour || field.is_number() {
        Ok([field.number(range)? as f32; 3])
    } else if field.list().is_ok() {
        Ok(field.numbers(range)?.map(|part| part as f32))
    } else {
        Ok(field.colour()?.map(srgb_to_linear))
    }
}

type Keys = Vec<(f64, [f32; 3])>;

/// The keys of a curve, if the field is a list of lists.
fn keys(
    field: &Field<'_>,
    property: &Property,
    time: impl Fn(&Field<'_>) -> Result<f64>,
) -> Result<Option<Keys>> {
    let items = field.list().unwrap_or_default();
    let mut keys = Keys::new();
    for item in items.iter().filter(|_| items[0].list().is_ok()) {
        let Ok([when, what]) = <[_; 2]>::try_from(item.list()?) else {
            return Err(item.error("expected [time, value]"));
        };
        let key = (time(&when)?, value(&what, property)?);
        if keys.last().is_some_and(|last| last.0 >= key.0) {
            return Err(when.error("each time must be later than the one before"));
        }
        keys.push(key);
    }
    Ok((!keys.is_empty()).then_some(keys))
}

fn split(keys: &Keys) -> [Curve; 3] {
    [0, 1, 2].map(|part| Curve(keys.iter().map(|(time, value)| (*time, value[part])).collect()))
}

fn day_curves(field: &Field<'_>, property: &Property) -> Result<[Curve; 3]> {
    let hour = |when: &Field<'_>| {
        if when.is_number() {
            when.number(0.0..=24.0)
        } else if when.text()?.starts_with("24:00") {
            Ok(24.0)
        } else {
            when.parse().map(TimeOfDay::hours)
        }
    };
    match keys(field, property, hour)? {
        Some(keys) => Ok(split(&keys)),
        None => Ok(value(field, property)?.map(Curve::constant)),
    }
}

fn transition_curve(field: &Field<'_>, property: &Property) -> Result<[Curve; 3]> {
    let mut keys = match keys(field, property, |when| when.number(0.0..=1e6))? {
        Some(keys) => keys,
        None => vec![(USUAL_BUILD_UP, value(field, property)?)],
    };
    if keys[0].0 > 0.0 {
        keys.insert(0, (0.0, [0.0; 3]));
    }
    if keys[0].1[0] != 0.0 || !keys.is_sorted_by_key(|(_, value)| value[0]) {
        return Err(field.error("what builds up must be 0 at 0 seconds, and must never fall"));
    }
    Ok(split(&keys))
}
