//! A single decal.

use glam::DVec2;
use rainshadow_asset::material::Material;
use rainshadow_asset::mesh::Mesh;
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::COORDINATES;

use super::{DECAL_SIZES, DecalEntry, DecalPlacement, DecalShape};

/// An image or a mesh, projected straight down onto the ground.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decal {
    material: Material,
    mesh: Option<Mesh>,
    centre: DVec2,
    size: DVec2,
    rotation: f64,
    order: i32,
}

impl Decal {
    /// A flat decal, one metre square, at the origin. A texture will do for `material`.
    pub fn new(material: impl Into<Material>) -> Self {
        let material = material.into();
        Self {
            material,
            mesh: None,
            centre: DVec2::ZERO,
            size: DVec2::ONE,
            rotation: 0.0,
            order: 0,
        }
    }

    /// Flattens a mesh into the ground, with the material laid on it by its texture coordinates.
    pub fn mesh(self, mesh: Mesh) -> Self {
        Self { mesh: Some(mesh), ..self }
    }

    /// Sets the centre.
    pub fn at(self, x: f64, z: f64) -> Self {
        Self { centre: DVec2::new(x, z), ..self }
    }

    /// Sets the extent before rotation: the image's width and height in metres.
    pub fn size(self, x: f64, z: f64) -> Self {
        Self { size: DVec2::new(x, z), ..self }
    }

    /// Turns the decal clockwise as seen from above. At 0° the image's top is north.
    pub fn rotation(self, degrees: f64) -> Self {
        Self { rotation: degrees, ..self }
    }

    /// Higher orders cover lower ones; the default is 0. Within an order, scattered decals lie
    /// under splines and splines under single decals, and then the one added later wins.
    pub fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    pub(crate) fn into_entry(self) -> Result<DecalEntry> {
        let shape = DecalShape::Single(place(self.centre, self.size, self.rotation)?, self.mesh);
        Ok(DecalEntry { material: self.material, order: self.order, shape })
    }
}

pub(super) fn place(centre: DVec2, size: DVec2, rotation: f64) -> Result<DecalPlacement> {
    for axis in 0..2 {
        check_range("decal position", centre[axis], COORDINATES)?;
        check_range("decal size", size[axis], DECAL_SIZES)?;
    }
    check_range("decal rotation", rotation, -1e9..=1e9)?;
    let right = DVec2::from_angle(rotation.to_radians()).as_vec2();
    Ok(DecalPlacement { centre, size: size.as_vec2(), right, shade: 1.0 })
}
