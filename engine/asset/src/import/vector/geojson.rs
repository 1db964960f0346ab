//! GeoJSON (RFC 7946), with the `crs` member of its first version, and sequences of it (RFC 8142).

use glam::DVec2;
use serde_json::Value;

use super::{Feature, MAX_NESTING, Shape, VectorFile};
use crate::import::Result;
use crate::import::crs::Crs;

pub(super) fn read(text: &str) -> Result<VectorFile> {
    let mut file = VectorFile { features: Vec::new(), crs: None };
    let values =
        text.split('\u{1E}').flat_map(|part| serde_json::Deserializer::from_str(part).into_iter());
    for root in values {
        let mut root: Value = root.map_err(|error| format!("it is not JSON: {error}"))?;
        let named = &root["crs"]["properties"];
        let name = named["name"].as_str().map(String::from);
        let name = name.or(named["code"].as_u64().map(|code| code.to_string()));
        file.crs = file.crs.or(name.map(|name| Crs::parse(&name)));
        let features = match (root["type"].as_str(), &root["features"]) {
            (Some("FeatureCollection"), Value::Array(_)) => root["features"].take(),
            (Some("FeatureCollection"), _) => return Err("it has no list of `features`".into()),
            (Some("Topology") | None, _) => {
                return Err(
                    "it is JSON, but not GeoJSON; convert it with ogr2ogr OUT.geojson IN".into()
                );
            }
            _ => Value::Array(vec![root]),
        };
        let Value::Array(features) = features else { continue };
        for value in features {
            let number = file.features.len() + 1;
            file.features
                .push(feature(value).map_err(|cause| format!("feature {number}: {cause}"))?);
        }
    }
    Ok(file)
}

fn feature(mut value: Value) -> Result<Feature> {
    let mut feature = Feature::default();
    if value["type"] != "Feature" && value.get("geometry").is_none() {
        return add_geometry(&value, 0, &mut feature.shapes).map(|()| feature);
    }
    if !value["geometry"].is_null() {
        add_geometry(&value["geometry"], 0, &mut feature.shapes)?;
    }
    if let Value::Object(properties) = value["properties"].take() {
        feature.properties = properties;
    }
    Ok(feature)
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    let items = value.as_array().ok_or("its `coordinates` are not nested as its type needs")?;
    items.iter().map(item).collect()
}

fn point(value: &Value) -> Result<DVec2> {
    let pair = value[0].as_f64().zip(value[1].as_f64());
    pair.map(DVec2::from).ok_or_else(|| format!("{:.60} is not a position", value.to_string()))
}

fn add_geometry(geometry: &Value, depth: usize, shapes: &mut Vec<Shape>) -> Result<()> {
    let line = |value: &Value| list(value, point);
    let (kind, coordinates) =
        (geometry["type"].as_str().unwrap_or_default(), &geometry["coordinates"]);
    let part = |value: &Value| match kind.trim_start_matches("Multi") {
        "Point" => point(value).map(Shape::Point),
        "LineString" => line(value).map(Shape::Line),
        "Polygon" => list(value, line).map(Shape::Polygon),
        _ => Err(format!("`{kind:.40}` is not a type of geometry")),
    };
    match kind {
        "GeometryCollection" if depth < MAX_NESTING => {
            let mut parts = geometry["geometries"].as_array().into_iter().flatten();
            parts.try_for_each(|part| add_geometry(part, depth + 1, shapes))?;
        }
        _ if coordinates.as_array().is_some_and(Vec::is_empty) => {}
        _ if kind.starts_with("Multi") => shapes.extend(list(coordinates, part)?),
        _ => shapes.push(part(coordinates)?),
    }
    Ok(())
}
