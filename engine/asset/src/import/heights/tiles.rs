//! Joining a heightmap's tiles into one grid: that of the finest, in the first one's system.

use std::rc::Rc;

use glam::{DAffine2, DVec2};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Area;

use super::MAX_HEIGHTMAP_SIDE;
use super::source::HeightFile;
use super::voids::UndeclaredVoids;
use crate::import::raster::{
    Piece, PixelWindow, RasterHeader, convert, map_rows, north_up, outline,
};

/// Tiles that cover less of their box than this do not belong together.
const LEAST_COVER: f64 = 0.01;

/// Whether its first row is south.
pub(super) fn is_upside_down(header: &RasterHeader) -> bool {
    header.place().is_some_and(|grid| grid.y_axis.x == 0.0 && grid.y_axis.y > 0.0)
}

/// A tile in the system of the whole.
struct Footprint {
    file: Rc<HeightFile>,
    grid: DAffine2,
    bounds: Area,
    cell: DVec2,
    /// Its samples lie in rows and columns of that system, so they can be kept exactly.
    is_square: bool,
}

impl Footprint {
    fn of(file: &Rc<HeightFile>, first: &RasterHeader) -> Result<Self> {
        let (header, error) = (&file.raster.header, |cause| file.raster.error(cause));
        let grid = header.place().ok_or_else(|| {
            error("it does not say where it lies, so it cannot be one of several tiles")
        })?;
        let near = first.place().unwrap_or(grid).translation;
        let place = |pixel| convert(grid.transform_point2(pixel), [&header.crs, &first.crs], near);
        let size = header.size.as_dvec2();
        let measure = || {
            let side = |axis: DVec2| Some(place(size / 2.0 + axis)? - place(size / 2.0)?);
            let [across, down] = [side(DVec2::X)?, side(DVec2::Y)?];
            let cell = DVec2::new(across.length(), down.length());
            let is_square = across.y.abs().max(down.x.abs()) < 1e-7 * cell.min_element();
            let bounds = outline(Area::between(DVec2::ZERO, size), place)?;
            Some(Self { file: file.clone(), grid, bounds, cell, is_square })
        };
        measure().ok_or_else(|| error("it has no place in the first tile's coordinate system"))
    }
}

/// The header of the whole, and its pieces.
pub(super) fn join(files: &[Rc<HeightFile>]) -> Result<(RasterHeader, Vec<Piece<f32>>)> {
    let mut header = files[0].raster.header.clone();
    header.crs = files.iter().find_map(|file| file.raster.header.crs.clone());
    let tiles =
        files.iter().map(|file| Footprint::of(file, &header)).collect::<Result<Vec<_>>>()?;
    // Cells that differ only by rounding or by reprojection count as equal.
    let finest = tiles.iter().fold(&tiles[0], |best, tile| {
        if tile.cell.element_product() < 0.9 * best.cell.element_product() { tile } else { best }
    });
    let cell = if finest.is_square && finest.file.raster.header.crs == header.crs {
        DVec2::new(finest.grid.x_axis.x, finest.grid.y_axis.y).abs()
    } else {
        finest.cell
    };
    let bounds = tiles.iter().map(|tile| tile.bounds).fold(finest.bounds, Area::union);
    let snap = |corner: DVec2| ((corner - finest.bounds.min) / cell).round();
    let (first, end) = (snap(bounds.min), snap(bounds.max));
    let size = end - first;
    let extent = |area: Area| (area.max - area.min).element_product();
    let cover = tiles.iter().map(|tile| extent(tile.bounds)).sum::<f64>() / extent(bounds);
    if !(size.max_element() <= MAX_HEIGHTMAP_SIDE.into() && cover >= LEAST_COVER) {
        let distance = |tile: &&Footprint| tile.bounds.distance_to(tiles[0].bounds.min);
        let farthest =
            tiles.iter().max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(finest);
        return Err(farthest.file.raster.error(format!(
            "with it the tiles span {}×{} samples, of which they cover {:.1}%; they have to lie together, within {MAX_HEIGHTMAP_SIDE} a side",
            size.x, size.y, 100.0 * cover.min(1.0)
        )));
    }
    let grid = north_up(finest.bounds.min + DVec2::new(first.x, end.y) * cell, cell);
    (header.grid, header.size) = (Some(grid), size.as_uvec2());
    for warning in files.iter().flat_map(|file| &file.raster.header.warnings) {
        header.warnings.extend((!header.warnings.contains(warning)).then(|| warning.clone()));
    }
    let pieces = tiles.iter().map(|tile| piece(tile, &header, grid)).collect();
    Ok((header, pieces))
}

fn piece(tile: &Footprint, whole: &RasterHeader, grid: DAffine2) -> Piece<f32> {
    let (file, header) = (tile.file.clone(), &tile.file.raster.header);
    let corners = [tile.bounds.min - tile.cell, tile.bounds.max + tile.cell];
    let [one, other] = corners.map(|corner| grid.inverse().transform_point2(corner));
    let (first, end) = (one.min(other).as_uvec2(), one.max(other).ceil().as_uvec2());
    let (systems, from_grid) = ([whole.crs.clone(), header.crs.clone()], tile.grid.inverse());
    let near = tile.grid.transform_point2(header.size.as_dvec2() / 2.0);
    let to_unit = (header.unit.unwrap_or(1.0) / whole.unit.unwrap_or(1.0)) as f32;
    Piece {
        path: file.raster.path(),
        size: header.size,
        reach: PixelWindow { first, size: end - first },
        to_source: Rc::new(move |at| {
            let point = convert(grid.transform_point2(at), systems.each_ref(), near)?;
            Some(from_grid.transform_point2(point))
        }),
        open: Rc::new(move |window| {
            Ok(map_rows(file.rows(window)?, move |mut row| {
                // A void must neither be blended nor hide the tile beneath.
                UndeclaredVoids::mark_in(&mut row, false);
                row.iter_mut().for_each(|sample| *sample *= to_unit);
                row
            }))
        }),
    }
}
