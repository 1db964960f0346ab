//! Giving a heightmap its size and its place, from its own tags or from the files beside it.

use glam::DVec2;
use rainshadow_core::fs::decode_text;

use super::place::{from_degrees, looks_like_degrees};
use super::{Heightmap, Sidecars};
use crate::import::Result;
use crate::import::crs::{self, Crs, FOOT, US_SURVEY_FOOT};

pub(super) const ROTATED: &str = "its grid is rotated; make it north-up with gdalwarp IN OUT.tif";

/// In the units of its coordinate system.
pub(super) struct GridPlace {
    /// East, and south. The second is negative if the first row is south.
    pub cell: DVec2,
    /// The outer corner of the first sample, or NaN if it is not known.
    pub corner: DVec2,
}

/// The metres in a unit, by the names that GDAL and Esri give it.
pub(super) fn unit_of_length(name: &str) -> Option<f64> {
    Some(match name.to_lowercase().replace([' ', '_', '-'], "").trim_end_matches('s') {
        "m" | "metre" | "meter" => 1.0,
        "ft" | "foot" | "feet" | "internationalfoot" | "internationalfeet" => FOOT,
        "ftu" | "usft" | "footu" | "ussurveyfoot" | "ussurveyfeet" => US_SURVEY_FOOT,
        "dm" | "decimetre" | "decimeter" => 0.1,
        "cm" | "centimetre" | "centimeter" => 0.01,
        "mm" | "millimetre" | "millimeter" => 0.001,
        "km" | "kilometre" | "kilometer" => 1000.0,
        _ => return None,
    })
}

/// An Esri world file: six numbers, which end with the centre of the first sample.
pub(super) fn world_file(sidecars: Sidecars<'_>, extensions: &[&str]) -> Result<Option<GridPlace>> {
    let Some((extension, bytes)) = extensions.iter().find_map(|at| Some((at, sidecars(at)?)))
    else {
        return Ok(None);
    };
    let text = decode_text(&bytes).unwrap_or_default();
    // Programs in much of Europe write a decimal comma.
    let numbers: Option<Vec<f64>> =
        text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, 0.0, 0.0, y, east, north]) => Ok(Some(GridPlace {
            cell: DVec2::new(x, -y),
            corner: DVec2::new(east - x / 2.0, north - y / 2.0),
        })),
        Some([_, _, _, _, _, _]) => Err(format!("the .{extension} file beside it turns the grid")),
        _ => Err(format!("the .{extension} file beside it is not six numbers")),
    }
}

/// It also sets the unit of height, if the file has one and the heightmap has none.
pub(super) fn prj_file(sidecars: Sidecars<'_>, map: &mut Heightmap) -> Option<Crs> {
    let text = sidecars("prj").map(|bytes| {
        decode_text(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into())
    })?;
    map.unit = map.unit.or(crs::vertical_unit(&text));
    let crs = Crs::from_prj(&text);
    if crs.is_none() {
        map.warnings.push("the .prj file beside it is not understood, so its unit is guessed; if that is wrong, set terrain.size".into());
    }
    crs
}

/// Sets the size and the location. World metres are the grid's own, but for degrees and stretched maps.
pub(super) fn apply(
    map: &mut Heightmap,
    GridPlace { mut cell, corner }: GridPlace,
    crs: Option<Crs>,
) -> Result<()> {
    let middle = corner + cell * map.count.as_dvec2() * DVec2::new(0.5, -0.5);
    if cell.y < 0.0 {
        map.samples = map.samples.rchunks(map.count.x as usize).flatten().copied().collect();
        cell.y = -cell.y;
    }
    if !(cell.cmpgt(DVec2::ZERO).all() && cell.is_finite()) {
        return Err(format!("its cell size is {cell}; mend it with gdalwarp IN OUT.tif"));
    }
    let (extent, is_degree_sized) =
        (cell * (map.count - 1).as_dvec2(), looks_like_degrees(cell, middle));
    let looks = format!("its cell size of {} looks like degrees", cell.x);
    let known = match &crs {
        Some(crs) if !crs.is_geographic() => crs.unit(),
        None if !is_degree_sized => Some(1.0),
        _ => {
            let degrees = crs.as_ref().and_then(Crs::unit).unwrap_or(1.0);
            (map.size, map.location) = from_degrees(extent * degrees, middle * degrees)?;
            let located = crs.as_ref().and_then(|crs| crs.to_lonlat(middle));
            map.location = located.map(|at| [at.y, at.x]).or(map.location);
            map.warnings.extend(
                crs.is_none()
                    .then(|| format!("{looks}, and is taken so; if it is not, set terrain.size")),
            );
            return Ok(());
        }
    };
    let is_in_feet = |unit: f64| (unit - FOOT).abs() < 1e-4;
    let unit = known.unwrap_or_else(|| {
        let unit = map.unit.filter(|unit| is_in_feet(*unit)).unwrap_or(1.0);
        let name = if unit == 1.0 { "metres" } else { "feet, like its heights" };
        map.warnings.push(format!("it does not give the unit of its grid, which is taken to be {name}; if it is not, set terrain.size"));
        unit
    });
    let crs = crs.map(|crs| crs.with_unit(unit));
    map.size = Some(extent * crs.as_ref().map_or(DVec2::ONE, |crs| crs.ground_scale(middle)));
    map.location = crs.and_then(|crs| crs.to_lonlat(middle)).map(|at| [at.y, at.x]);
    if is_in_feet(unit) && map.unit.is_none() {
        map.warnings.push("its grid is in feet, but its heights are taken for metres; if they are feet too, set terrain.height_unit = \"feet\"".into());
    }
    if is_degree_sized {
        map.warnings.push(format!("{looks}, though it says that it is not; set terrain.size"));
    }
    Ok(())
}
