//! The world file's keys as a JSON Schema (draft 7), which text editors complete and check TOML by.

use rainshadow_core::fields::{Key, Shape};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_world::OpenOptions;
use rainshadow_world::views::editing::{Description, PROPERTY, describe};
use serde_json::{Map, Value as Json, json};

use crate::value::Value;

/// The JSON Schema of the world files that `options` can open, with the keys that it has registered.
pub fn json_schema(options: &OpenOptions) -> String {
    let property = |Description { key, things }: Description| {
        let list = things.map(|keys| json!({ "type": "array", "items": table(&keys) }));
        (key.name.to_owned(), noted(list.unwrap_or_else(|| schema(key.shape)), &key))
    };
    // `format` is not required, as a file that another includes need not have it.
    let whole = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A Rainshadow world file",
        "type": "object",
        "properties": Map::from_iter(describe(options).into_iter().map(property)),
        "additionalProperties": false,
        "definitions": { "property": table(PROPERTY) },
    });
    format!("{whole:#}\n")
}

fn table(keys: &[Key]) -> Json {
    let has_source = keys.iter().any(|key| key.name == "source");
    let property = |key: &Key| {
        let own = schema(key.shape);
        let either = json!({ "anyOf": [own, { "$ref": "#/definitions/property" }] });
        (
            key.name.to_owned(),
            noted(if has_source && key.name != "source" { either } else { own }, key),
        )
    };
    let properties = Map::from_iter(keys.iter().map(property));
    let mut table =
        json!({ "type": "object", "properties": properties, "additionalProperties": false });
    let required = Vec::from_iter(keys.iter().filter(|key| key.is_required).map(|key| key.name));
    if !required.is_empty() {
        table["required"] = required.into();
    }
    table
}

fn noted(mut schema: Json, key: &Key) -> Json {
    if !key.help.is_empty() {
        schema["description"] = key.help.into();
    }
    if let (true, Ok(default)) = (key.is_default, Value::parse(key.sample)) {
        schema["default"] = to_json(&default);
    }
    schema
}

fn schema(shape: Shape) -> Json {
    let ranged = |kind, least: f64, most: f64| {
        let [least, most] = [least, most].map(|end| to_json(&end.into()));
        json!({ "type": kind, "minimum": least, "maximum": most })
    };
    let list = |item: Json, least: usize, most: usize| json!({ "type": "array", "items": item, "minItems": least, "maxItems": most });
    let coordinate = || schema(Shape::number(COORDINATES));
    match shape {
        Shape::Boolean => json!({ "type": "boolean" }),
        Shape::Number(least, most) => ranged("number", least, most),
        Shape::Integer(least, most) => ranged("integer", least, most),
        Shape::Numbers(count, least, most) => list(ranged("number", least, most), count, count),
        Shape::Text | Shape::Name(_) => json!({ "type": "string" }),
        Shape::Colour => {
            json!({ "type": "string", "pattern": "^#([0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$" })
        }
        Shape::Choice(words) => json!({ "enum": words }),
        Shape::Point => list(coordinate(), 3, 3),
        Shape::Place => list(coordinate(), 2, 2),
        Shape::Area => list(coordinate(), 4, 4),
        Shape::LonLat => list(coordinate(), 2, 3),
        Shape::List(item) => json!({ "type": "array", "items": schema(*item) }),
        Shape::OneOrMore(item) => json!({ "anyOf": [schema(*item), schema(Shape::List(item))] }),
        Shape::Map(item) => json!({ "type": "object", "additionalProperties": schema(*item) }),
        Shape::Table(lists) => table(&lists.concat()),
        Shape::Either(shapes) => {
            json!({ "anyOf": Vec::from_iter(shapes.iter().copied().map(schema)) })
        }
        _ => json!({}),
    }
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Boolean(flag) => (*flag).into(),
        Value::Integer(number) => (*number).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Table(entries) => entries.iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}
