//! Poses as translation, rotation and scale (TRS).

use glam::{DAffine3, DQuat, DVec3};
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;

const LEAST_SCALE: f64 = 1e-9;
const MOST_SCALE: f64 = 1e9;

/// Scales a model, then turns it, then puts its origin at a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Where the model's origin goes.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Along the model's own axes. A negative scale mirrors it.
    pub scale: DVec3,
}

impl Transform {
    /// Neither scaled nor turned.
    pub fn at(x: f64, y: f64, z: f64) -> Self {
        Self { position: DVec3::new(x, y, z), rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// Sets the rotation.
    #[must_use]
    pub fn with_rotation(self, rotation: DQuat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the scale.
    #[must_use]
    pub fn with_scale(self, scale: DVec3) -> Self {
        Self { scale, ..self }
    }

    #[inline]
    pub(crate) fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        let size = self.scale.abs();
        let is_sound = self.position.abs().cmple(DVec3::splat(*COORDINATES.end())).all()
            && size.cmpge(DVec3::splat(LEAST_SCALE)).all()
            && size.cmple(DVec3::splat(MOST_SCALE)).all()
            && self.rotation.is_normalized();
        if is_sound { Ok(()) } else { self.fault() }
    }

    #[cold]
    fn fault(&self) -> Result<()> {
        for axis in 0..3 {
            check_range("object position", self.position[axis], COORDINATES)?;
            let size = self.scale[axis].abs();
            check_range("object scale, without its sign", size, LEAST_SCALE..=MOST_SCALE)?;
        }
        Err(Error::argument("object rotation", "not a unit quaternion"))
    }

    /// The pose of a child that is at `local` within this. Scales multiply axis by axis, so nothing shears.
    pub(crate) fn compose(&self, local: &Self) -> Self {
        Self {
            position: self.position + self.rotation * (self.scale * local.position),
            rotation: (self.rotation * self.mirrored(local.rotation)).normalize(),
            scale: self.scale * local.scale,
        }
    }

    /// The reverse of [`Self::compose`].
    pub(crate) fn local_of(&self, pose: &Self) -> Self {
        let back = self.rotation.normalize().inverse();
        Self {
            position: back * (pose.position - self.position) / self.scale,
            rotation: self.mirrored(back * pose.rotation).normalize(),
            scale: pose.scale / self.scale,
        }
    }

    /// A rotation as it looks in the mirror that negative scales make.
    fn mirrored(&self, rotation: DQuat) -> DQuat {
        let signs = self.scale.signum();
        DQuat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
    }

    /// The pose that is `share` of the way to `next`. One that mirrors does so at once.
    #[inline]
    pub(crate) fn towards(&self, next: &Self, share: f64) -> Self {
        Self {
            position: self.position.lerp(next.position, share),
            rotation: self.rotation.lerp(next.rotation, share),
            scale: self.scale.abs().lerp(next.scale.abs(), share).copysign(next.scale),
        }
    }
}
