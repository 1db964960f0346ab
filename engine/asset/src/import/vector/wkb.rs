//! Well-known binary (WKB) geometry, as ISO 13249-3 has it.

use glam::DVec2;

use super::{MAX_NESTING, Shape, take, take_array};
use crate::import::Result;

pub(super) fn add(from: &mut &[u8], depth: usize, shapes: &mut Vec<Shape>) -> Result<()> {
    let is_little_endian = take_array(from)? == [1];
    let count = |from: &mut &[u8]| {
        take_array(from).map(if is_little_endian { u32::from_le_bytes } else { u32::from_be_bytes })
    };
    let number = if is_little_endian { f64::from_le_bytes } else { f64::from_be_bytes };
    let kind = count(from)?;
    // The thousands say whether a point has a height, a measure or both.
    let extra = (kind as usize / 1000).div_ceil(2);
    let point = |from: &mut &[u8]| -> Result<DVec2> {
        let point = DVec2::new(number(take_array(from)?), number(take_array(from)?));
        take(from, 8 * extra).map(|_| point)
    };
    let line =
        |from: &mut &[u8]| (0..count(from)?).map(|_| point(from)).collect::<Result<Vec<_>>>();
    match kind % 1000 {
        _ if kind >= 4000 || depth > MAX_NESTING => return Err("its geometry is damaged".into()),
        // An empty point is not a number.
        1 => shapes.extend(Some(point(from)?).filter(|at| !at.is_nan()).map(Shape::Point)),
        2 => shapes.push(Shape::Line(line(from)?)),
        3 => shapes
            .push(Shape::Polygon((0..count(from)?).map(|_| line(from)).collect::<Result<_>>()?)),
        // Compound curves, and collections of curves or surfaces, often have only straight parts.
        4..=7 | 9 | 11 | 12 => (0..count(from)?).try_for_each(|_| add(from, depth + 1, shapes))?,
        _ => {
            return Err(
                "curves are not read; convert it with ogr2ogr -nlt CONVERT_TO_LINEAR OUT.gpkg IN"
                    .into(),
            );
        }
    }
    Ok(())
}
