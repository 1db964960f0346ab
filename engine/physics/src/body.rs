//! A rigid body as a host or a world file describes it, and the solid that its model then is.

use std::f64::consts::PI;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DVec3;
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::Bounds;
use rainshadow_world::Model;
use rapier3d_f64::prelude::SharedShape;
use rustc_hash::FxHashMap;

use crate::hull::ConvexHull;
use crate::mass::MassProperties;
use crate::shapes::{Convex, PlacedShape, bounds_around, directions, solid_hull};

/// In kg/m³.
pub const DENSITIES: RangeInclusive<f64> = 0.1..=100_000.0;
pub const FRICTIONS: RangeInclusive<f64> = 0.0..=10.0;
pub const RESTITUTIONS: RangeInclusive<f64> = 0.0..=1.0;
/// Along each axis, in m/s. The solver lets nothing go faster.
pub const VELOCITIES: RangeInclusive<f64> = -400.0..=400.0;
/// The longest side of anything that moves or breaks, in metres.
pub const SIZES: RangeInclusive<f64> = 0.0..=1000.0;

/// What stands for a body's model in collisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyShape {
    /// The convex hull of its vertices.
    #[default]
    Hull,
    /// The box round it, along its own axes.
    Box,
    /// A ball as wide as that box's longest side.
    Sphere,
    /// A capsule along that side, as wide as the longer of the other two.
    Capsule,
}

pub const SHAPES: [(&str, BodyShape); 4] = [
    ("hull", BodyShape::Hull),
    ("box", BodyShape::Box),
    ("sphere", BodyShape::Sphere),
    ("capsule", BodyShape::Capsule),
];

/// What a thing is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matter {
    pub density: f64,
    pub friction: f64,
    pub restitution: f64,
}

impl Matter {
    /// About that of dry pine.
    pub const USUAL: Self = Self { density: 500.0, friction: 0.6, restitution: 0.0 };
    /// Of two frictions the lesser counts, so against this a body's own does.
    pub const SCENERY: Self = Self { friction: *FRICTIONS.end(), ..Self::USUAL };
}

/// Makes an object a rigid body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Body {
    pub(crate) matter: Matter,
    pub(crate) shape: BodyShape,
    pub(crate) velocity: DVec3,
    pub(crate) spin: DVec3,
    pub(crate) is_kinematic: bool,
}

impl Body {
    /// One that gravity, contacts and water move: a hull of 500 kg/m³, with a friction of 0.6 and no bounce.
    pub fn dynamic() -> Self {
        let (shape, velocity, spin) = Default::default();
        Self { matter: Matter::USUAL, shape, velocity, spin, is_kinematic: false }
    }

    /// One that the host or a route moves. It pushes and carries dynamic bodies, and nothing moves it.
    pub fn kinematic() -> Self {
        Self { is_kinematic: true, ..Self::dynamic() }
    }

    /// Sets its shape.
    pub fn shape(self, shape: BodyShape) -> Self {
        Self { shape, ..self }
    }

    /// Sets its density, from 0.1 to 100,000 kg/m³. Its mass is that times its shape's volume.
    pub fn density(self, density: f64) -> Self {
        Self { matter: Matter { density, ..self.matter }, ..self }
    }

    /// Sets its coefficient of friction, from 0 to 10. Of two bodies, the lesser counts.
    pub fn friction(self, friction: f64) -> Self {
        Self { matter: Matter { friction, ..self.matter }, ..self }
    }

    /// Sets the share of its speed that it keeps in a bounce. Of two bodies, the greater counts.
    pub fn restitution(self, restitution: f64) -> Self {
        Self { matter: Matter { restitution, ..self.matter }, ..self }
    }

    /// Sets the velocity that it starts with, in m/s.
    pub fn velocity(self, velocity: DVec3) -> Self {
        Self { velocity, ..self }
    }

    /// Sets the angular velocity that it starts with, in radians a second about the world's axes.
    pub fn spin(self, spin: DVec3) -> Self {
        Self { spin, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("body density", self.matter.density, DENSITIES)?;
        check_range("body friction", self.matter.friction, FRICTIONS)?;
        check_range("body restitution", self.matter.restitution, RESTITUTIONS)?;
        check_vector("body velocity", self.velocity, VELOCITIES)?;
        check_vector("body spin", self.spin, VELOCITIES)
    }

    pub(crate) fn write(&self, to: &mut Writer) {
        let Matter { density, friction, restitution } = self.matter;
        to.put([density, friction, restitution]);
        to.put(self.shape as u32);
        to.put([self.velocity, self.spin]);
        to.put(u8::from(self.is_kinematic));
    }

    pub(crate) fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let ([density, friction, restitution], (_, shape)) = (from.get()?, *from.pick(&SHAPES)?);
        let ([velocity, spin], is_kinematic) = (from.get()?, from.get::<u8>()? != 0);
        let matter = Matter { density, friction, restitution };
        let body = Self { matter, shape, velocity, spin, is_kinematic };
        body.check().map(|()| body).map_err(|error| error.to_string())
    }
}

/// Refuses a vector that has a part outside the range.
pub fn check_vector(name: &str, vector: DVec3, range: RangeInclusive<f64>) -> Result<()> {
    vector.to_array().into_iter().try_for_each(|part| check_range(name, part, range.clone()))
}

pub fn check_size(model: &Model, scale: DVec3) -> Result<()> {
    let [min, max] = model.bounds();
    check_range("size in metres", ((max - min) * scale).abs().max_element(), SIZES)
}

/// A model as one convex solid, in its own axes and with its scale applied.
#[derive(Clone)]
pub struct BodySolid {
    pub convex: Arc<Convex>,
    pub mass: MassProperties,
}

impl BodySolid {
    fn new(model: &Model, scale: DVec3, shape: BodyShape) -> Result<Self> {
        check_size(model, scale)?;
        let vertices = model.data().submeshes.iter().flat_map(|submesh| &submesh.vertices);
        let points = Vec::from_iter(vertices.map(|vertex| vertex.position.as_dvec3() * scale));
        let bounds = bounds_around(points.iter().copied());
        let (half, longest) = (bounds.size() / 2.0, bounds.size().max_position());
        let axis = DVec3::AXES[longest];
        let hull = match shape {
            BodyShape::Hull => solid_hull(points)?,
            BodyShape::Box => solid_hull(corners(bounds).collect())?,
            BodyShape::Sphere => return Self::capsule(bounds.centre(), DVec3::ZERO, half[longest]),
            BodyShape::Capsule => {
                let radius = (half * (1.0 - axis)).max_element();
                return Self::capsule(bounds.centre(), axis * (half[longest] - radius), radius);
            }
        };
        let mass = hull.mass();
        Ok(Self { convex: Convex::new(hull, mass.volume).into(), mass })
    }

    /// Its ends' centres lie `half_axis` to either side of `centre`.
    pub fn capsule(centre: DVec3, half_axis: DVec3, radius: f64) -> Result<Self> {
        let radius = radius.max(0.005);
        let shape = match half_axis.length() {
            ..1e-6 => SharedShape::ball(radius),
            _ => SharedShape::capsule(-half_axis, half_axis, radius),
        };
        let volume = PI * radius * radius * (2.0 * half_axis.length() + 4.0 / 3.0 * radius);
        let inertia = shape.mass_properties(1.0).reconstruct_inertia_matrix();
        // The water sees a polyhedron, which is blown up to make up for its flat faces.
        let corner =
            |out: DVec3| centre + out * radius * 1.02 + half_axis * out.dot(half_axis).signum();
        let hull = ConvexHull::new(directions(96).map(corner))?;
        let convex = Convex::new(hull, volume).with_shape(PlacedShape::at(centre, shape));
        Ok(Self { convex: convex.into(), mass: MassProperties { volume, centre, inertia } })
    }
}

fn corners(Bounds { min, max }: Bounds) -> impl Iterator<Item = DVec3> {
    (0..8).map(move |bits| DVec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), max, min))
}

/// Bodies of one model, scale and shape share their solid.
#[derive(Default)]
pub struct SolidCache(FxHashMap<(usize, [u64; 3], BodyShape), (Model, BodySolid)>);

impl SolidCache {
    pub fn get(&mut self, model: &Model, scale: DVec3, shape: BodyShape) -> Result<BodySolid> {
        let key = (Arc::as_ptr(model.data()) as usize, scale.to_array().map(f64::to_bits), shape);
        if let Some((_, solid)) = self.0.get(&key) {
            return Ok(solid.clone());
        }
        if self.0.len() >= 64 && self.0.len().is_power_of_two() {
            self.0.retain(|_, (_, solid)| Arc::strong_count(&solid.convex) > 1);
        }
        let solid = BodySolid::new(model, scale, shape)?;
        self.0.insert(key, (model.clone(), solid.clone()));
        Ok(solid)
    }
}
