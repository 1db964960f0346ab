//! A walker as a host describes it, what it is told to do, and the state that one step hands to the next.

use glam::{DVec2, DVec3};
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::COORDINATES;
use rainshadow_world::{ObjectId, ThingId};

use crate::body::check_vector;

/// Along each axis, in m/s.
const SPEEDS: std::ops::RangeInclusive<f64> = -100.0..=100.0;

/// An upright capsule that walks, jumps and swims where it is told to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Walker {
    pub(super) radius: f64,
    pub(super) height: f64,
    pub(super) slope: f64,
    pub(super) step: f64,
    pub(super) jump: f64,
    pub(super) strength: f64,
    pub(crate) object: Option<ObjectId>,
}

impl Default for Walker {
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.75,
            slope: 45.0,
            step: 0.4,
            jump: 0.9,
            strength: 600.0,
            object: None,
        }
    }
}

impl Walker {
    /// A person: 1.75 m tall, with a radius of 0.3 m.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets its size in metres: a radius from 0.1 to 5, and a height from twice that to 20.
    pub fn size(self, radius: f64, height: f64) -> Self {
        Self { radius, height, ..self }
    }

    /// Sets the steepest slope that it can stand on, from 1 to 80 degrees. It is 45 unless it is set.
    pub fn slope(self, degrees: f64) -> Self {
        Self { slope: degrees, ..self }
    }

    /// Sets the highest step that it walks up or down, which is at most its height. It is 0.4 m unless it is set.
    pub fn step(self, metres: f64) -> Self {
        Self { step: metres, ..self }
    }

    /// Sets how high it jumps, up to 100 m. It is 0.9 m unless it is set.
    pub fn jump(self, metres: f64) -> Self {
        Self { jump: metres, ..self }
    }

    /// Sets the most force with which it pushes a body, up to a million newtons. It is 600 unless it is set.
    pub fn strength(self, newtons: f64) -> Self {
        Self { strength: newtons, ..self }
    }

    /// Has it carry an object, whose origin is at its feet and whose +Z faces ahead. That object becomes
    /// [`Flags::MOVING`](rainshadow_world::Flags::MOVING), and collides as a capsule, so bodies, casts and other walkers meet it.
    pub fn carrying(self, object: ObjectId) -> Self {
        Self { object: Some(object), ..self }
    }

    /// Its radius, height, slope, step, jump and strength.
    #[doc(hidden)]
    pub fn figures(&self) -> [f64; 6] {
        [self.radius, self.height, self.slope, self.step, self.jump, self.strength]
    }

    #[doc(hidden)]
    pub fn of_figures([radius, height, slope, step, jump, strength]: [f64; 6]) -> Result<Self> {
        let own = Self { radius, height, slope, step, jump, strength, object: None };
        own.check().map(|()| own)
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("walker radius", self.radius, 0.1..=5.0)?;
        check_range("walker height", self.height, 2.0 * self.radius..=20.0)?;
        check_range("walker slope", self.slope, 1.0..=80.0)?;
        check_range("walker step", self.step, 0.0..=self.height)?;
        check_range("walker jump", self.jump, 0.0..=100.0)?;
        check_range("walker strength", self.strength, 0.0..=1e6)
    }

    pub(super) fn can_stand_on(&self, normal: DVec3) -> bool {
        normal.y >= self.slope.to_radians().cos() - 1e-6
    }
}

/// What a walker is told to do. By default it stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WalkerInput {
    /// The velocity that it wants, in m/s, over whatever it stands on or swims in. Y counts only in water.
    pub velocity: DVec3,
    /// It jumps if it is on the ground, or swimming at the surface.
    pub jumps: bool,
    /// The X and Z of the way that it should face. Without one, it turns to where it wants to go.
    pub facing: Option<DVec2>,
}

impl WalkerInput {
    /// Goes at a velocity of up to 100 m/s along each axis.
    pub fn moving(velocity: DVec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// Sets whether it jumps.
    #[must_use]
    pub fn jumping(self, jumps: bool) -> Self {
        Self { jumps, ..self }
    }

    /// Sets the way that it faces.
    #[must_use]
    pub fn facing(self, direction: DVec2) -> Self {
        Self { facing: Some(direction), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_vector("walker velocity", self.velocity, SPEEDS)?;
        check_vector("walker facing", self.facing.unwrap_or_default().extend(0.0), COORDINATES)
    }
}

/// What a walker stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Support {
    /// The object or plant, or `None` for the ground.
    pub thing: Option<ThingId>,
    /// Where the two touch.
    pub position: DVec3,
    /// The unit normal of the surface there.
    pub normal: DVec3,
}

impl Support {
    #[doc(hidden)]
    pub fn new(thing: Option<ThingId>, position: DVec3, normal: DVec3) -> Self {
        Self { thing, position, normal }
    }
}

/// All that a walker's next step depends on, but for its input and the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WalkerState {
    /// Of its feet.
    pub position: DVec3,
    /// In m/s. While it stands on something, it is level and relative to that.
    pub velocity: DVec3,
    /// The way that it faces, in radians about +Y from +Z.
    pub yaw: f64,
    /// How far its platform turned it in the latest step, in radians about +Y. A camera should turn too.
    pub turn: f64,
    /// It is `None` in the air, on too steep a slope, and while it swims.
    pub support: Option<Support>,
    /// Whether water holds it up.
    pub is_swimming: bool,
}

impl WalkerState {
    pub(super) fn check(&self) -> Result<()> {
        check_vector("walker position", self.position, COORDINATES)?;
        check_vector("walker velocity", self.velocity, crate::body::VELOCITIES)?;
        check_range("walker yaw", self.yaw, COORDINATES)?;
        let points =
            self.support.into_iter().flat_map(|support| [support.position, support.normal]);
        points.into_iter().try_for_each(|point| check_vector("walker support", point, COORDINATES))
    }
}
