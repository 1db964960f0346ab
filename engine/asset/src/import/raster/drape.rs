//! Laying rasters on a terrain, where their own georeferencing says.

use std::rc::Rc;

use glam::{DAffine2, DVec2, UVec2, Vec2Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Area;

use super::{MAX_RASTER_SIDE, Piece, PixelWindow, Raster, RowReader, mosaic};
use crate::import::crs::{Crs, Georeference};

/// Along each side of the lattice by which an outline is found.
const PROBES: u32 = 32;
/// The whole of a terrain, in shares of its sides.
pub(super) const WHOLE: Area = Area { min: DVec2::ZERO, max: DVec2::ONE };
/// A mosaic has at most this many pixels for each one that it is made from.
const MAX_GROWTH: f64 = 8.0;

/// Where a terrain lies in the grid of its heightmap.
#[derive(Clone, Debug, PartialEq)]
pub struct TerrainGrid {
    /// The centres of the first sample and of the last, east and north.
    pub corners: [DVec2; 2],
    /// Without it, only files on the same grid can be placed.
    pub crs: Option<Crs>,
}

impl TerrainGrid {
    /// For a terrain of `size` metres.
    pub fn georeference(&self, size: DVec2) -> Option<Georeference> {
        let crs = self.crs.clone().filter(Crs::is_known)?;
        Some(Georeference::new(crs, self.corners[0], self.corners[1], size))
    }

    /// From shares of the terrain's sides.
    fn transform(&self) -> DAffine2 {
        let [first, last] = self.corners;
        DAffine2::from_scale_angle_translation(last - first, 0.0, first)
    }
}

/// From one system to another. Unless both are known they are taken to be the same. Of the
/// longitudes that name a place, the one nearest to `near` is given.
pub(in crate::import) fn convert(
    point: DVec2,
    [from, to]: [&Option<Crs>; 2],
    near: DVec2,
) -> Option<DVec2> {
    let (Some(from), Some(to)) = (from, to) else { return Some(point) };
    if !(from.is_known() && to.is_known()) {
        return Some(point);
    }
    let mut point = from.convert(point, to).filter(|point| point.is_finite())?;
    if let Some(turn) = to.unit().filter(|_| to.is_geographic()).map(|unit| 360.0 / unit) {
        point.x -= turn * ((point.x - near.x) / turn).round();
    }
    Some(point)
}

/// The box around what `map` makes of a lattice over `area`.
pub(in crate::import) fn outline(area: Area, map: impl Fn(DVec2) -> Option<DVec2>) -> Option<Area> {
    let shares = (0..=PROBES).flat_map(|y| (0..=PROBES).map(move |x| UVec2::new(x, y)));
    let points =
        shares.map(|at| area.min + (area.max - area.min) * at.as_dvec2() / f64::from(PROBES));
    points.filter_map(map).map(|point| Area::between(point, point)).reduce(Area::union)
}

/// A raster, and its place in shares of the terrain's sides.
pub(super) struct Draped {
    pub raster: Raster,
    to_pixels: Rc<dyn Fn(DVec2) -> Option<DVec2>>,
    /// The box around all of it, which touches the terrain.
    bounds: Area,
    /// Its pixels along the terrain's sides, were it that large.
    density: DVec2,
    /// Those of its pixels that lie on the terrain.
    pub window: PixelWindow,
    /// It has no place of its own, and covers the terrain exactly.
    pub is_stretched: bool,
}

/// Pixels over a part of the terrain.
pub struct DrapedRows {
    pub size: UVec2,
    /// In shares of the terrain's sides. It may reach a little beyond them.
    pub area: Area,
    pub rows: RowReader<[u8; 4]>,
}

/// Those of `rasters` that touch the terrain. The others get a warning.
pub fn on_terrain(rasters: &[Raster], terrain: Option<&TerrainGrid>) -> Result<Vec<Raster>> {
    Ok(Draped::all(rasters, terrain)?.into_iter().map(|draped| draped.raster).collect())
}

impl Draped {
    /// Those that lie wholly outside the terrain are left out, with a warning.
    pub fn all(rasters: &[Raster], terrain: Option<&TerrainGrid>) -> Result<Vec<Self>> {
        let (mut draped, mut outside) = (Vec::new(), Vec::new());
        for raster in rasters {
            match (raster.header.place(), terrain) {
                (Some(grid), Some(terrain)) => match Self::placed(raster, grid, terrain) {
                    Some(placed) => draped.push(placed),
                    None => outside.push((raster, grid, terrain)),
                },
                _ if rasters.len() == 1 => draped.push(Self::stretched(raster)),
                (None, _) => return Err(raster.error("it does not say where it lies, so it cannot be one of several")),
                (_, None) => return Err(raster.error("the heightmap does not say where it lies, so several files cannot be placed on it")),
            }
        }
        if let Some((raster, grid, terrain)) = outside.first() {
            let others = match outside.len() - 1 {
                0 => String::new(),
                count => format!(" ({count} more lie outside it too)"),
            };
            log::warn!("{}{others}", raster.error(why_outside(raster, *grid, terrain)));
        }
        Ok(draped)
    }

    fn stretched(raster: &Raster) -> Self {
        let (size, density) = (raster.header.size, raster.header.size.as_dvec2());
        Self {
            raster: raster.clone(),
            to_pixels: Rc::new(move |share| Some(share * density)),
            bounds: WHOLE,
            density,
            window: PixelWindow::whole(size),
            is_stretched: true,
        }
    }

    fn placed(raster: &Raster, grid: DAffine2, terrain: &TerrainGrid) -> Option<Self> {
        let pixels = Area::between(DVec2::ZERO, raster.header.size.as_dvec2());
        let (own, other, to_grid) =
            (raster.header.crs.clone(), terrain.crs.clone(), terrain.transform());
        let (from_grid, middle) = (grid.inverse(), grid.transform_point2(pixels.max / 2.0));
        let to_share = |pixel| {
            let near = to_grid.transform_point2(DVec2::splat(0.5));
            let point = convert(grid.transform_point2(pixel), [&own, &other], near)?;
            Some(to_grid.inverse().transform_point2(point))
        };
        let own_outline = outline(pixels, to_share);
        let to_pixels = move |share| {
            let point = convert(to_grid.transform_point2(share), [&other, &own], middle)?;
            Some(from_grid.transform_point2(point))
        };
        // Much of a map of the globe has no place in a local system, so the terrain is probed too.
        let hits = outline(WHOLE, |share| pixels.contains(to_pixels(share)?).then_some(share));
        let bounds = own_outline.into_iter().chain(hits).reduce(Area::union)?;
        let shared = bounds.intersection(WHOLE).filter(|area| area.min.cmplt(area.max).all())?;
        let seen = outline(shared, &to_pixels)?.intersection(pixels)?;
        let (first, end) = (seen.min.as_uvec2(), seen.max.ceil().as_uvec2());
        let (centre, step) = (shared.min.midpoint(shared.max), (shared.max - shared.min) / 8.0);
        let rate = |axis: DVec2| {
            Some(to_pixels(centre + axis * step)?.distance(to_pixels(centre)?) / axis.dot(step))
        };
        Some(Self {
            raster: raster.clone(),
            density: DVec2::new(rate(DVec2::X)?, rate(DVec2::Y)?),
            window: PixelWindow { first, size: end - first }
                .intersection(PixelWindow::whole(raster.header.size))?,
            to_pixels: Rc::new(to_pixels),
            bounds,
            is_stretched: false,
        })
    }

    /// As a piece of a mosaic of `size` pixels over `area`.
    pub fn piece(
        &self,
        (area, size): (Area, UVec2),
        open: impl Fn(&Raster, PixelWindow) -> Result<RowReader<[u8; 4]>> + 'static,
    ) -> Piece<[u8; 4]> {
        let (pixel, to_pixels) = ((area.max - area.min) / size.as_dvec2(), self.to_pixels.clone());
        let margin = pixel + self.density.recip();
        let first = ((self.bounds.min - margin - area.min) / pixel).as_uvec2().min(size);
        let end =
            ((self.bounds.max + margin - area.min) / pixel).ceil().as_uvec2().clamp(first, size);
        let raster = self.raster.clone();
        Piece {
            path: raster.path(),
            size: raster.header.size,
            reach: PixelWindow { first, size: end - first },
            to_source: Rc::new(move |at| to_pixels(area.min + at * pixel)),
            open: Rc::new(move |window| open(&raster, window)),
        }
    }
}

/// The pixels along the terrain's sides that keep the detail of the finest of `draped`.
pub(super) fn finest(draped: &[Draped]) -> DVec2 {
    draped.iter().map(|draped| draped.density).fold(DVec2::ONE, DVec2::max)
}

/// The area and the size of a mosaic that holds what they have on the terrain. Its pixels are a
/// raster's own, if that has the terrain's system, so that it is not blurred.
pub(super) fn frame(draped: &[Draped]) -> (Area, UVec2) {
    let bounds = draped.iter().map(|draped| draped.bounds).reduce(Area::union).unwrap_or(WHOLE);
    let shared = bounds.intersection(WHOLE).unwrap_or(WHOLE);
    let wanted = (shared.max - shared.min) * finest(draped);
    let given: f64 =
        draped.iter().map(|draped| draped.window.size.as_dvec2().element_product()).sum();
    let shrink = (wanted.element_product() / (MAX_GROWTH * given).max(16e6))
        .sqrt()
        .max(wanted.max_element() / f64::from(MAX_RASTER_SIDE - 4))
        .max(1.0);
    if let (true, Some(first)) = (shrink > 1.5, draped.first()) {
        let cause = format!(
            "the files differ so in detail that the finest is drawn {shrink:.1} times as coarse"
        );
        log::warn!("{}", first.raster.error(cause));
    }
    let pixel = shrink / finest(draped);
    let first = ((shared.min - bounds.min) / pixel + 1e-3).floor();
    let end = ((shared.max - bounds.min) / pixel - 1e-3).ceil().max(first + 1.0);
    (Area::between(bounds.min + first * pixel, bounds.min + end * pixel), (end - first).as_uvec2())
}

/// `open` gives the colours of a part of one raster.
pub(super) fn rows_over(
    draped: &[Draped],
    (area, size): (Area, UVec2),
    open: impl Fn(&Raster, PixelWindow) -> Result<RowReader<[u8; 4]>> + Clone + 'static,
) -> Result<DrapedRows> {
    let rows = match draped {
        [only] if only.is_stretched => open(&only.raster, only.window)?,
        _ => {
            let pieces = draped.iter().map(|draped| draped.piece((area, size), open.clone()));
            mosaic(pieces.collect(), PixelWindow::whole(size), false)
        }
    };
    Ok(DrapedRows { size, area, rows })
}

fn why_outside(raster: &Raster, grid: DAffine2, terrain: &TerrainGrid) -> String {
    let pixels = Area::between(DVec2::ZERO, raster.header.size.as_dvec2());
    let own = outline(pixels, |pixel| Some(grid.transform_point2(pixel))).unwrap_or(pixels);
    let crs = raster.header.crs.clone().filter(Crs::is_known);
    let explained = terrain.georeference(DVec2::ONE).and_then(|georeference| {
        georeference.why_outside([own.min, own.max], crs.as_ref().unwrap_or(georeference.crs()))
    });
    let cause = explained.unwrap_or_else(|| {
        let theirs = Area::between(terrain.corners[0], terrain.corners[1]);
        let swapped = Area::between(own.min.yx(), own.max.yx());
        let hint = if swapped.touches(theirs) { "; its axes look swapped" } else { "" };
        format!(
            "it lies at {:.1} in its grid, wholly outside the terrain at {:.1}{hint}",
            own.min, theirs.min
        )
    });
    let cure = match (crs.is_some(), terrain.crs.as_ref().is_some_and(Crs::is_known)) {
        (_, false) => "; the heightmap's system is not known, so set terrain.crs",
        (false, _) => "; it does not give its system, so set its `crs`",
        _ => "",
    };
    format!("{cause}{cure}; it is left out")
}
