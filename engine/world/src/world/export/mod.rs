//! Taking a world's results out, in formats that other programs read.

mod mesh;
mod plants;
mod rasters;

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2, Vec3Swizzles};
use rainshadow_asset::import::extension;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::fs::check_outputs;
use rainshadow_core::geometry::{Area, COORDINATES};

use super::World;
use crate::camera::Camera;

/// In metres, between the highest thing and the camera of a picture.
const CAMERA_CLEARANCE: f64 = 100.0;

/// An area of a world, to be written to files. Each format follows from the file's name, and a file is
/// written whole or not at all.
#[derive(Clone, Debug)]
#[must_use]
pub struct Export<'a> {
    world: &'a World,
    area: Area,
    spacing: Option<f64>,
    pixels: u32,
}

/// What an [`Export`] wrote.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// The file that was asked for, and any that go with it.
    pub files: Vec<PathBuf>,
    /// The north-west and the south-east corner, in X and Z. Heights and meshes have samples on them.
    pub corners: [DVec2; 2],
    /// The samples, pixels or vertices across and down. For plants it is their count and 1.
    pub size: [u64; 2],
    /// For heights in a PNG, those of black and of white.
    pub height_range: Option<[f64; 2]>,
}

impl World {
    /// The whole terrain, with all its edits, at the heightmap's own spacing and 2,048 pixels across.
    pub fn export(&self) -> Export<'_> {
        Export { world: self, area: self.terrain.data.heights.area(), spacing: None, pixels: 2048 }
    }
}

impl Export<'_> {
    /// Keeps to the part of the terrain between two corners. It fails if there is none.
    pub fn area(self, corner: DVec2, opposite: DVec2) -> Result<Self> {
        let mut numbers = [corner, opposite].into_iter().flat_map(|at| at.to_array());
        numbers.try_for_each(|value| check_range("area", value, COORDINATES))?;
        let whole = self.world.terrain.data.heights.area();
        let area = Area::between(corner, opposite).intersection(whole);
        let area = area.filter(|area| (area.max - area.min).min_element() >= 0.01).ok_or_else(|| {
            let [x, z] = whole.max.into();
            Error::argument("area", format!("it holds none of the terrain, which runs from 0 to {x:.0} in X and to {z:.0} in Z"))
        })?;
        Ok(Self { area, ..self })
    }

    /// Sets the metres between the samples of heights, and the vertices of a mesh.
    pub fn spacing(self, metres: f64) -> Result<Self> {
        check_range("spacing", metres, 0.001..=1e6).map(|()| Self { spacing: Some(metres), ..self })
    }

    /// Sets the longer side of the weights and of a picture, up to 16,384.
    pub fn pixels(self, pixels: u32) -> Result<Self> {
        check_range("pixels", pixels.into(), 1.0..=16_384.0).map(|()| Self { pixels, ..self })
    }

    fn extent(&self) -> DVec2 {
        self.area.max - self.area.min
    }

    /// The side of a picture's pixels, which are square.
    fn pixel(&self) -> f64 {
        self.extent().max_element() / f64::from(self.pixels)
    }

    /// The size of the picture that [`Self::albedo`] and [`Self::mesh`] take. A renderer draws it.
    pub fn picture_size(&self) -> [u32; 2] {
        (self.extent() / self.pixel() + 1e-6).as_uvec2().max(UVec2::ONE).into()
    }

    /// The camera that shows `size` of that picture's pixels, from the pixel `first`.
    pub fn camera(&self, first: [u32; 2], size: [u32; 2]) -> Camera {
        let middle = UVec2::from(first).as_dvec2() + UVec2::from(size).as_dvec2() / 2.0;
        let above = (self.area.min + middle * self.pixel())
            .extend(self.world.bounds()[1].y + CAMERA_CLEARANCE);
        Camera::top_down(above.xzy(), f64::from(size[0]) * self.pixel())
    }

    /// Fails if one of them is a file of the world.
    fn protect(&self, files: &[PathBuf]) -> Result<()> {
        check_outputs(files.iter().cloned(), self.world.files())
    }
}

/// Which of `endings` a name has.
fn ending(path: &Path, endings: &[&'static str]) -> Result<&'static str> {
    let found = endings.iter().find(|ending| **ending == extension(path));
    found.copied().ok_or_else(|| {
        Error::file(path, format!("its name must end in .{}", endings.join(" or .")))
    })
}
