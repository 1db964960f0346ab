//! Point and spot lights.

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_core::id::ThingId;

slotmap::new_key_type! { pub struct LightKey; }

/// Names a light in the world that it was added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LightId {
    pub(crate) world: u64,
    pub(crate) key: LightKey,
    pub(crate) thing: ThingId,
}

impl From<LightId> for ThingId {
    fn from(handle: LightId) -> Self {
        handle.thing
    }
}

/// A lamp, a window or a torch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Light(pub(crate) PunctualLight);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PunctualLight {
    pub position: DVec3,
    pub candelas: f64,
    /// Linear.
    pub colour: Vec3,
    pub range: f64,
    /// A spot's axis, and the whole angles in degrees within which it is full and beyond which dark.
    pub cone: Option<(DVec3, [f64; 2])>,
    pub casts_shadows: bool,
}

/// A light that is always in memory.
#[derive(Clone, Copy)]
pub(crate) struct HeldLight {
    pub id: ThingId,
    /// Relative to its parent, if it has one.
    pub light: PunctualLight,
    pub parent: Option<ThingId>,
}

impl PunctualLight {
    /// Where an object at `pose` carries it.
    pub(crate) fn carried(self, pose: DAffine3) -> Self {
        let turned = |axis| pose.transform_vector3(axis).normalize_or(axis);
        let cone = self.cone.map(|(axis, angles)| (turned(axis), angles));
        Self { position: pose.transform_point3(self.position), cone, ..self }
    }
}

impl Light {
    /// A white light that shines all round and reaches 20 m. A candle is 1 cd, and a bulb 100.
    pub fn new(position: DVec3, candelas: f64) -> Self {
        Self(PunctualLight {
            position,
            candelas,
            colour: Vec3::ONE,
            range: 20.0,
            cone: None,
            casts_shadows: true,
        })
    }

    /// Sets its sRGB colour.
    pub fn colour(self, colour: [u8; 3]) -> Self {
        Self(PunctualLight { colour: colour.map(srgb_to_linear).into(), ..self.0 })
    }

    /// Sets the distance at which it has faded to nothing.
    pub fn range(self, metres: f64) -> Self {
        Self(PunctualLight { range: metres, ..self.0 })
    }

    /// Makes it a spot: full within a cone `inner` degrees wide, and dark beyond one `outer` wide.
    pub fn spot(self, direction: DVec3, inner: f64, outer: f64) -> Self {
        Self(PunctualLight {
            cone: Some((direction.normalize_or_zero(), [inner, outer])),
            ..self.0
        })
    }

    /// Says whether it may cast shadows, as it does by default. Only the few lights that matter most
    /// to a picture do: see [`Settings::lamp_shadows`](crate::Settings::lamp_shadows).
    pub fn shadows(self, casts_shadows: bool) -> Self {
        Self(PunctualLight { casts_shadows, ..self.0 })
    }

    pub(crate) fn checked(self) -> Result<PunctualLight> {
        let Self(light) = self;
        for coordinate in light.position.to_array() {
            check_range("light position", coordinate, COORDINATES)?;
        }
        check_range("light intensity", light.candelas, 0.0..=1e9)?;
        check_range("light range", light.range, 0.01..=10_000.0)?;
        if let Some((axis, [inner, outer])) = light.cone {
            check_range("light's outer angle", outer, 0.1..=180.0)?;
            check_range("light's inner angle", inner, 0.0..=outer)?;
            if axis == DVec3::ZERO {
                return Err(Error::argument("light direction", "it is zero or not finite"));
            }
        }
        Ok(light)
    }
}
