//! Heights, layer weights and albedo, as GeoTIFF or PNG.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};
use rainshadow_asset::export::{OutputRaster, RowSource, SampleKind};
use rainshadow_asset::texture::{Texture, to_byte};
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::{OutputFile, replace_file};
use rayon::prelude::*;

use super::{Export, Exported, ending};
use crate::terrain::narrow_seed;
use crate::terrain::tiles::HeightLevel;

const ENDINGS: &[&str] = &["tif", "tiff", "png"];
const MAX_SIDE: f64 = 131_073.0;

/// Places in rows, each in the middle of its pixel.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub first: DVec2,
    pub step: DVec2,
    pub count: UVec2,
    /// The heightmap's sample at its first place, if its places are that's samples.
    pub own: Option<UVec2>,
}

impl Lattice {
    pub fn at(&self, x: u32, z: u32) -> DVec2 {
        self.first + UVec2::new(x, z).as_dvec2() * self.step
    }

    pub fn corners(&self) -> [DVec2; 2] {
        [self.first, self.at(self.count.x - 1, self.count.y - 1)]
    }

    fn map<T: Send>(&self, rows: Range<u32>, value: impl Fn(u32, u32) -> T + Sync) -> Vec<T> {
        let value = &value;
        rows.into_par_iter()
            .flat_map_iter(|z| (0..self.count.x).map(move |x| value(x, z)))
            .collect()
    }
}

impl Export<'_> {
    /// With no spacing it is the heightmap's own samples, out to those around the area.
    pub(super) fn samples(&self, spacing: Option<f64>) -> Result<Lattice> {
        let heights = &self.world.terrain.data.heights;
        let Some(spacing) = spacing else {
            let (step, last) = (heights.spacing(), heights.count() - 1);
            let first = (self.area.min / step + 1e-6).as_uvec2().min(last - 1);
            let end = (self.area.max / step - 1e-6).ceil().as_uvec2().clamp(first + 1, last);
            return Ok(Lattice {
                first: first.as_dvec2() * step,
                step,
                count: end - first + 1,
                own: Some(first),
            });
        };
        let cells = (self.extent() / spacing).round().max(DVec2::ONE);
        if cells.max_element() >= MAX_SIDE {
            return Err(Error::argument(
                "spacing",
                format!("it gives more than {MAX_SIDE} samples a side"),
            ));
        }
        Ok(Lattice {
            first: self.area.min,
            step: self.extent() / cells,
            count: cells.as_uvec2() + 1,
            own: None,
        })
    }

    pub(super) fn height_rows(&self, lattice: Lattice, rows: Range<u32>) -> Vec<f32> {
        let heights = &self.world.terrain.data.heights;
        match lattice.own {
            Some(first) => heights.copy(
                HeightLevel::FULL,
                first + UVec2::Y * rows.start,
                lattice.count.with_y(rows.end - rows.start),
            ),
            None => lattice.map(rows, |x, z| heights.height_at(lattice.at(x, z))),
        }
    }

    /// Writes the heights as a GeoTIFF of floats, which reads back equal, or as a 16-bit PNG.
    pub fn heights(&self, path: impl AsRef<Path>) -> Result<Exported> {
        let (path, lattice) = (path.as_ref(), self.samples(self.spacing)?);
        let is_png = ending(path, ENDINGS)? == "png";
        let [low, high] = self.world.terrain.height_range();
        let (low, high) = (low.floor(), high.floor() + 1.0);
        let rows = |rows| {
            let heights = self.height_rows(lattice, rows).into_iter();
            let level =
                |height: f32| ((f64::from(height) - low) / (high - low) * 65_535.0).round() as u16;
            match is_png {
                true => heights.flat_map(|height| level(height).to_be_bytes()).collect(),
                false => heights.flat_map(f32::to_le_bytes).collect(),
            }
        };
        let kind = if is_png { SampleKind::Levels } else { SampleKind::Metres };
        let written = self.write(path, lattice, (kind, &["height"]), &rows)?;
        Ok(Exported {
            corners: lattice.corners(),
            height_range: is_png.then_some([low, high]),
            ..written
        })
    }

    /// Writes each layer's share of the ground, from 0 to 255, as a band of a GeoTIFF. PNGs hold four
    /// layers each, as splat maps do, and the later ones have `-2`, `-3` and `-4` in their names.
    pub fn weights(&self, path: impl AsRef<Path>) -> Result<Exported> {
        let (path, ground, seed) =
            (path.as_ref(), &self.world.terrain.data, narrow_seed(self.world.seed));
        let count = (self.extent() / self.pixel()).round().max(DVec2::ONE);
        let step = self.extent() / count;
        let lattice =
            Lattice { first: self.area.min + step / 2.0, step, count: count.as_uvec2(), own: None };
        let names = Vec::from_iter(self.world.terrain.layers());
        let is_png = ending(path, ENDINGS)? == "png";
        let (per_file, mut all) = (if is_png { 4 } else { names.len() }, Exported::default());
        let name_of = |number: usize| match number {
            0 => path.to_owned(),
            _ => path.with_file_name(format!(
                "{}-{}.png",
                path.file_stem().unwrap_or_default().display(),
                number + 1
            )),
        };
        self.protect(&Vec::from_iter((0..names.len().div_ceil(per_file)).map(name_of)))?;
        for (number, own) in names.chunks(per_file).enumerate() {
            // A PNG of two channels would be grey with an alpha.
            let bands = [own, if is_png && own.len() == 2 { &[""] } else { &[] }].concat();
            let weights = |x, z| {
                let spot = ground.spot(lattice.at(x, z));
                let share = |band| ground.share_of_layers(&[number * per_file + band], spot, seed);
                Vec::from_iter((0..bands.len()).map(|band| to_byte(share(band))))
            };
            let rows = |rows| lattice.map(rows, weights).concat();
            let written =
                self.write(&name_of(number), lattice, (SampleKind::Bytes, &bands), &rows)?;
            all = Exported { files: [all.files, written.files].concat(), ..written };
        }
        Ok(all)
    }

    pub(super) fn check_picture(&self, picture: &Texture) -> Result<()> {
        let [width, height] = self.picture_size();
        let cause = || Error::argument("picture", format!("it must be {width}×{height} pixels"));
        (picture.size() == [width, height]).then_some(()).ok_or_else(cause)
    }

    /// Writes a picture of the area, of [`Self::picture_size`], as a GeoTIFF or a PNG.
    pub fn albedo(&self, picture: &Texture, path: impl AsRef<Path>) -> Result<Exported> {
        self.check_picture(picture)?;
        let (step, count) = (DVec2::splat(self.pixel()), UVec2::from(picture.size()));
        let lattice = Lattice { first: self.area.min + step / 2.0, step, count, own: None };
        let rows = |rows: Range<u32>| {
            let texels =
                &picture.texels()[(rows.start * count.x) as usize..(rows.end * count.x) as usize];
            texels.iter().flat_map(|[red, green, blue, _]| [*red, *green, *blue]).collect()
        };
        self.write(path.as_ref(), lattice, (SampleKind::Colour, &["red", "green", "blue"]), &rows)
    }

    fn write(
        &self,
        path: &Path,
        lattice: Lattice,
        (kind, bands): (SampleKind, &[&str]),
        rows: RowSource<'_>,
    ) -> Result<Exported> {
        let earth = self.world.terrain.data.georeference.as_ref();
        // A terrain with no grid of its own gets one of metres, whose Y runs north.
        let to_grid = |at: DVec2| earth.map_or(at.with_y(-at.y), |earth| earth.to_grid(at));
        let start = lattice.first - lattice.step / 2.0;
        let corners = [start, start + lattice.step * lattice.count.as_dvec2()];
        let cell = (to_grid(corners[1]) - to_grid(start)).abs() / lattice.count.as_dvec2();
        let crs = earth.map(|earth| earth.crs());
        let raster =
            OutputRaster { size: lattice.count, kind, bands, corner: to_grid(start), cell, crs };

        let is_png = ending(path, ENDINGS)? == "png";
        let mut beside = Vec::<(PathBuf, String)>::new();
        beside.extend(is_png.then(|| (path.with_extension("pgw"), raster.world_file())));
        let system = raster.auxiliary_file().filter(|_| is_png || raster.epsg_code().is_none());
        beside.extend(system.map(|text| (path.with_added_extension("aux.xml"), text)));
        let files = Vec::from_iter(
            [path.to_owned()].into_iter().chain(beside.iter().map(|file| file.0.clone())),
        );
        self.protect(&files)?;
        replace_file(path, |to| {
            if is_png { raster.write_png(to, rows) } else { raster.write_geotiff(to, rows) }
                .in_file(path)
        })?;
        beside
            .iter()
            .try_for_each(|(path, text)| OutputFile::check(path)?.write(text.as_bytes()))?;
        Ok(Exported { files, corners, size: lattice.count.as_u64vec2().into(), height_range: None })
    }
}
