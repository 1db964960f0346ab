//! The features of a GeoPackage (OGC 12-128).

use rainshadow_core::error::unknown;
use serde_json::Value;

use super::sqlite::{Database, SqlValue};
use super::{Feature, Shape, VectorFile, take, take_array, wkb};
use crate::import::Result;
use crate::import::crs::Crs;

/// With no `layer` it is all of them, which must then be in one system.
pub(super) fn read(bytes: &[u8], layer: Option<&str>) -> Result<VectorFile> {
    let database = Database::open(bytes)?;
    let listing = database.table("gpkg_geometry_columns")?.filter(|all| !all.rows.is_empty());
    let listing = listing.ok_or(
        "it has no layer of features; convert a raster with gdal_translate -of GTiff IN OUT.tif",
    )?;
    let (name, geometry) = (listing.column("table_name")?, listing.column("column_name")?);
    let system_id = listing.column("srs_id")?;
    let names = Vec::from_iter(listing.rows.iter().map(|row| row[name].text()));
    let is_chosen = |row: &&Vec<SqlValue>| {
        layer.is_none_or(|layer| row[name].text().eq_ignore_ascii_case(layer))
    };
    let chosen = Vec::from_iter(listing.rows.iter().filter(is_chosen));
    let first =
        chosen.first().ok_or_else(|| unknown("layer", layer.unwrap_or_default(), &names))?;
    if chosen.iter().any(|row| row[system_id] != first[system_id]) {
        return Err(format!(
            "its layers are in different systems; set `layer` to one of: {}",
            names.join(", ")
        ));
    }
    let mut features = Vec::new();
    for listed in &chosen {
        let name = listed[name].text();
        let table =
            database.table(name)?.ok_or(format!("its layer `{name}` is a view, or is missing"))?;
        let geometry = table.column(listed[geometry].text())?;
        for (index, mut row) in table.rows.into_iter().enumerate() {
            let shapes = shapes(std::mem::replace(&mut row[geometry], SqlValue::Null))
                .map_err(|cause| format!("layer `{name}`, feature {}: {cause}", index + 1))?;
            let property = |(name, cell): (&String, SqlValue)| {
                let value = match cell {
                    SqlValue::Integer(value) => Value::from(value),
                    SqlValue::Real(value) => value.into(),
                    SqlValue::Text(text) => text.into(),
                    SqlValue::Null | SqlValue::Blob(_) => return None,
                };
                Some((name.clone(), value))
            };
            let properties = table.columns.iter().zip(row).filter_map(property).collect();
            features.push(Feature { shapes, properties });
        }
    }
    Ok(VectorFile { features, crs: system(&database, &first[system_id])? })
}

fn system(database: &Database<'_>, wanted: &SqlValue) -> Result<Option<Result<Crs>>> {
    let Some(table) = database.table("gpkg_spatial_ref_sys")? else { return Ok(None) };
    let (id, authority) = (table.column("srs_id")?, table.column("organization")?);
    let (code, definition) =
        (table.column("organization_coordsys_id")?, table.column("definition")?);
    let Some(row) = table.rows.iter().find(|row| row[id] == *wanted) else { return Ok(None) };
    let by_code = match row[code] {
        SqlValue::Integer(code) if row[authority].text().eq_ignore_ascii_case("EPSG") => {
            Crs::from_epsg(code as u64).filter(Crs::is_known)
        }
        _ => None,
    };
    let text = row[definition].text();
    let is_undefined = text.eq_ignore_ascii_case("undefined") || text.starts_with("LOCAL_CS");
    Ok(by_code.map(Ok).or_else(|| (!is_undefined).then(|| Crs::parse(text))))
}

fn shapes(cell: SqlValue) -> Result<Vec<Shape>> {
    let mut shapes = Vec::new();
    let SqlValue::Blob(bytes) = cell else { return Ok(shapes) };
    let from = &mut &bytes[..];
    let [b'G', b'P', _, flags, ..]: [u8; 8] = take_array(from)? else {
        return Err("its geometry is damaged".into());
    };
    let envelope = [0, 32, 48, 48, 64].get(usize::from(flags >> 1 & 7));
    take(from, *envelope.ok_or("its geometry is damaged")?)?;
    wkb::add(from, 0, &mut shapes).map(|()| shapes)
}
