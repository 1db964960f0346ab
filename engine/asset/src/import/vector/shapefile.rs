//! Esri's Shapefile: the shapes of a `.shp`, the properties of its `.dbf` and the system of its `.prj`.

use glam::DVec2;

use super::{Feature, Shape, VectorFile, dbase, double_area, take, take_array};
use crate::import::Result;
use crate::import::crs::Crs;

pub(super) const MAGIC: [u8; 4] = 9994u32.to_be_bytes();
const HEADER_BYTES: usize = 100;

pub(super) fn read(bytes: &[u8], beside: &dyn Fn(&str) -> Option<Vec<u8>>) -> Result<VectorFile> {
    // Lengths count words of two bytes.
    let length = |word: [u8; 4]| 2 * u32::from_be_bytes(word) as usize;
    let declared = length(take_array(&mut bytes.get(24..).unwrap_or_default())?);
    let mut rest = take(&mut &bytes[..], declared)?;
    take(&mut rest, HEADER_BYTES)?;
    let mut features = Vec::new();
    while !rest.is_empty() {
        let mut next = || {
            take(&mut rest, 4)?;
            let size = length(take_array(&mut rest)?);
            shapes(take(&mut rest, size)?)
        };
        let shapes = next().map_err(|cause| format!("feature {}: {cause}", features.len() + 1))?;
        features.push(Feature { shapes, ..Feature::default() });
    }
    if let Some(table) = beside("dbf") {
        let rows =
            dbase::read(&table).map_err(|cause| format!("the .dbf file beside it: {cause}"))?;
        if rows.len() != features.len() {
            let (rows, shapes) = (rows.len(), features.len());
            return Err(format!("it has {shapes} shapes, and the .dbf file beside it {rows} rows"));
        }
        let kept = features.into_iter().zip(rows);
        features =
            kept.filter_map(|(own, row)| Some(Feature { properties: row?, ..own })).collect();
    }
    let system = |bytes: Vec<u8>| {
        let text =
            rainshadow_core::fs::decode_text(&bytes).unwrap_or_else(|_| super::latin_1(&bytes));
        let crs = Crs::from_prj(&text).filter(Crs::is_known);
        crs.map_or_else(|| Crs::parse(&text), Ok)
            .map_err(|cause| format!("the .prj file beside it: {cause}"))
    };
    Ok(VectorFile { features, crs: beside("prj").map(system) })
}

fn shapes(mut record: &[u8]) -> Result<Vec<Shape>> {
    let from = &mut record;
    let count = |from: &mut &[u8]| take_array(from).map(|word| u32::from_le_bytes(word) as usize);
    let points = |from: &mut &[u8], count: usize| -> Result<Vec<DVec2>> {
        let numbers = take(from, count.saturating_mul(16))?.as_chunks().0.as_chunks().0;
        Ok(numbers.iter().map(|pair: &[_; 2]| pair.map(f64::from_le_bytes).into()).collect())
    };
    // The kinds with heights are 10 more, and those with measures 20. Both follow the points.
    match count(from)? {
        0 => Ok(Vec::new()),
        1 | 11 | 21 => Ok(vec![Shape::Point(points(from, 1)?[0])]),
        8 | 18 | 28 => {
            take(from, 32)?;
            let all = count(from)?;
            Ok(points(from, all)?.into_iter().map(Shape::Point).collect())
        }
        kind @ (3 | 13 | 23 | 5 | 15 | 25) => {
            take(from, 32)?;
            let (parts, all) = (count(from)?, count(from)?);
            let mut starts = (0..parts).map(|_| count(from)).collect::<Result<Vec<_>>>()?;
            starts.push(all);
            let all = points(from, all)?;
            let parts = starts.windows(2).map(|ends| all.get(ends[0]..ends[1]).map(<[_]>::to_vec));
            let parts: Vec<_> = parts.collect::<Option<_>>().ok_or("its parts are out of order")?;
            Ok(if kind % 10 == 3 {
                parts.into_iter().map(Shape::Line).collect()
            } else {
                polygons(parts)
            })
        }
        kind => Err(format!(
            "shapes of type {kind} are not read; convert it with ogr2ogr -nlt MULTIPOLYGON OUT.gpkg IN"
        )),
    }
}

/// Outlines run clockwise. Each other ring is a hole in the smallest outline around it, if one is.
fn polygons(rings: Vec<Vec<DVec2>>) -> Vec<Shape> {
    let (mut outlines, holes): (Vec<_>, _) =
        rings.into_iter().partition(|ring| double_area(ring) < 0.0);
    outlines.sort_by(|a, b| double_area(b).total_cmp(&double_area(a)));
    let mut polygons = Vec::from_iter(outlines.into_iter().map(|outline| vec![outline]));
    for hole in holes {
        // A hole may touch its outline at a corner, but not along an edge.
        let [first, second, ..] = hole[..] else { continue };
        match polygons.iter_mut().find(|rings| surrounds(&rings[0], first.midpoint(second))) {
            Some(rings) => rings.push(hole),
            None => polygons.push(vec![hole]),
        }
    }
    polygons.into_iter().map(Shape::Polygon).collect()
}

fn surrounds(ring: &[DVec2], point: DVec2) -> bool {
    let is_crossed = |ends: &&[DVec2]| {
        let (from, to) = (ends[0] - point, ends[1] - point);
        (from.y > 0.0) != (to.y > 0.0) && (from.perp_dot(to) > 0.0) == (to.y > 0.0)
    };
    ring.windows(2).filter(is_crossed).count() % 2 == 1
}
