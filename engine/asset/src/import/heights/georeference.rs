//! Giving a heightmap its size and its place, from its grid and its coordinate system.

use glam::DVec2;

use super::HeightmapInfo;
use crate::import::Result;
use crate::import::crs::{Crs, FOOT};
use crate::import::raster::{RasterHeader, TerrainGrid};

/// World metres are the grid's own, but for degrees and stretched maps.
pub(super) fn apply(info: &mut HeightmapInfo, header: &RasterHeader) -> Result<()> {
    let Some(grid) = header.grid else { return Ok(()) };
    if grid.x_axis.y != 0.0 || grid.y_axis.x != 0.0 {
        let cause = "its grid is rotated, so it has no place; make it north-up with gdalwarp IN OUT.tif, or set terrain.size";
        info.warnings.push(cause.into());
        return Ok(());
    }
    let (cell, count) = (DVec2::new(grid.x_axis.x, grid.y_axis.y.abs()), info.count.as_dvec2());
    if !(cell.cmpgt(DVec2::ZERO).all() && cell.is_finite()) {
        return Err(format!("its cell size is {cell}; mend it with gdalwarp IN OUT.tif"));
    }
    let middle = grid.transform_point2(count / 2.0);
    let crs = choose_system(info, header.crs.clone(), cell, middle);
    if let Some(unit) = crs.as_ref().filter(|crs| crs.is_geographic()).and_then(Crs::unit) {
        let DVec2 { x, y } = middle * unit;
        if !(-90.0..=90.0).contains(&y) || !x.is_finite() {
            let hint = if x.abs() <= 90.0 { "; its axes look swapped" } else { "" };
            return Err(format!("it is in degrees, but lies at latitude {y}, longitude {x}{hint}"));
        }
    }
    let scale = crs.as_ref().map_or(DVec2::ONE, |crs| crs.ground_scale(middle));
    info.size = Some(cell * (count - 1.0) * scale);
    info.location = crs.as_ref().and_then(|crs| crs.to_lonlat(middle)).map(|at| [at.y, at.x]);
    let corners = [DVec2::splat(0.5), count - 0.5].map(|centre| grid.transform_point2(centre));
    info.grid = middle.is_finite().then_some(TerrainGrid { corners, crs });
    Ok(())
}

/// Guesses what the file does not say, with a warning for each guess.
fn choose_system(
    info: &mut HeightmapInfo,
    crs: Option<Crs>,
    cell: DVec2,
    middle: DVec2,
) -> Option<Crs> {
    // No survey has cells of a centimetre or so, within 360 m of the origin of its projection.
    let is_degree_sized =
        cell.max_element() < 0.05 && middle.x.abs() <= 360.0 && middle.y.abs() <= 90.0;
    let looks = format!("its cell size of {} looks like degrees", cell.x);
    let crs = match crs {
        Some(crs) if crs.is_geographic() => return Some(crs),
        Some(crs) => crs,
        None if is_degree_sized => {
            info.warnings.push(format!(
                "{looks}, and is taken so; if it is not, set terrain.size or terrain.crs"
            ));
            return Some(Crs::wgs84());
        }
        None => return None,
    };
    let is_in_feet = |unit: f64| (unit - FOOT).abs() < 1e-4;
    let unit = crs.unit().unwrap_or_else(|| {
        let unit = info.unit.filter(|unit| is_in_feet(*unit)).unwrap_or(1.0);
        let name = if unit == 1.0 { "metres" } else { "feet, like its heights" };
        info.warnings.push(format!("it does not give the unit of its grid, which is taken to be {name}; if it is not, set terrain.size or terrain.crs"));
        unit
    });
    if is_in_feet(unit) && info.unit.is_none() {
        info.warnings.push("its grid is in feet, but its heights are taken for metres; if they are feet too, set terrain.height_unit = \"feet\"".into());
    }
    if is_degree_sized {
        info.warnings.push(format!(
            "{looks}, though it says that it is not; set terrain.size or terrain.crs"
        ));
    }
    if !crs.is_known() {
        info.warnings.push("its coordinate system is not known, so nothing can be placed by longitude and latitude; set terrain.crs".into());
    }
    Some(crs.with_unit(unit))
}
