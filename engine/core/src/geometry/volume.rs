//! Spheres and oriented boxes, for overlaps and triggers.

use glam::{DMat3, DQuat, DVec3};

use super::{Bounds, COORDINATES};
use crate::error::{Error, Result, check_range};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VolumeShape {
    Sphere { radius: f64 },
    Box { half_size: DVec3, rotation: DQuat },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub centre: DVec3,
    pub shape: VolumeShape,
}

impl Volume {
    pub fn sphere(centre: DVec3, radius: f64) -> Self {
        Self { centre, shape: VolumeShape::Sphere { radius } }
    }

    pub fn cuboid(centre: DVec3, size: DVec3, rotation: DQuat) -> Self {
        Self { centre, shape: VolumeShape::Box { half_size: size / 2.0, rotation } }
    }

    pub fn checked(self) -> Result<Self> {
        let each = |name, all: DVec3, range: std::ops::RangeInclusive<f64>| {
            all.to_array().into_iter().try_for_each(|value| check_range(name, value, range.clone()))
        };
        each("centre", self.centre, COORDINATES)?;
        match self.shape {
            VolumeShape::Sphere { radius } => check_range("radius", radius, 0.0..=1e7)?,
            VolumeShape::Box { rotation, .. } if !rotation.is_normalized() => {
                return Err(Error::argument("rotation", "not a unit quaternion"));
            }
            VolumeShape::Box { half_size, .. } => each("size", 2.0 * half_size, 0.0..=1e7)?,
        }
        Ok(self)
    }

    pub fn bounds(&self) -> Bounds {
        let half_size = match self.shape {
            VolumeShape::Sphere { radius } => DVec3::splat(radius),
            VolumeShape::Box { half_size, rotation } => {
                DMat3::from_quat(rotation).abs() * half_size
            }
        };
        Bounds::around(self.centre, half_size)
    }

    /// A point in its own axes.
    pub fn local(&self, point: DVec3) -> DVec3 {
        match self.shape {
            VolumeShape::Sphere { .. } => point - self.centre,
            VolumeShape::Box { rotation, .. } => rotation.conjugate() * (point - self.centre),
        }
    }

    pub fn contains(&self, point: DVec3) -> bool {
        match self.shape {
            VolumeShape::Sphere { radius } => self.local(point).length() <= radius,
            VolumeShape::Box { half_size, .. } => self.local(point).abs().cmple(half_size).all(),
        }
    }
}
