//! Things drawn onto the ground: flat and mesh decals, splines, and rules that scatter decals.

mod decal;
mod mesh;
mod scatter;
mod set;
mod spline;

use std::sync::Arc;

use glam::{DVec2, Vec2};

pub use decal::Decal;
pub use mesh::{Mesh, MeshData, mesh_data};
pub use scatter::Scatter;
pub(crate) use set::{DecalKey, DecalSet};
pub(crate) use spline::stations;
pub use spline::{Spline, Station};

use crate::area::Area;
use crate::error::{Error, Result};
use crate::foliage::Clearing;
use crate::material::Material;
use crate::terrain::RoadBed;

/// The sides of a decal and the width of a spline, in metres.
pub(crate) const DECAL_SIZES: std::ops::RangeInclusive<f64> = 0.001..=1_048_576.0;

/// Names a decal, spline or scatter rule in the world that it was added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DecalId {
    pub(crate) world: u64,
    pub(crate) key: DecalKey,
}

/// Where a flat or mesh decal lies.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub centre: DVec2,
    pub size: Vec2,
    /// The unit vector, in X and Z, along the image's rows.
    pub right: Vec2,
    /// A factor on the albedo.
    pub shade: f32,
}

impl Placement {
    pub(crate) fn area(&self) -> Area {
        let (right, half) = (self.right.abs(), self.size / 2.0);
        Area::around(
            self.centre,
            (right * half.x + Vec2::new(right.y, right.x) * half.y).as_dvec2(),
        )
    }
}

#[derive(Clone, Copy)]
pub enum Geometry<'a> {
    Flat(Placement),
    Mesh(Placement, &'a Mesh),
    /// The stretch of a spline between two stations.
    Ribbon {
        ends: [Station; 2],
        half_width: f32,
        softness: f32,
        repeat: f64,
    },
}

/// One thing to draw into a page.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub material: &'a Material,
    pub geometry: Geometry<'a>,
    /// The side of the largest texel in which it still shows, in metres.
    pub size: f64,
    pub group: set::Group,
    /// Breaks ties within a group.
    pub(crate) sequence: u64,
}

#[derive(Clone)]
pub(crate) enum Shape {
    Single(Placement, Option<Mesh>),
    Spline(Arc<spline::Path>),
    Scatter(Arc<scatter::Rule>),
}

/// A checked decal, spline or scatter rule.
#[derive(Clone)]
pub(crate) struct Entry {
    pub material: Material,
    pub order: i32,
    pub shape: Shape,
}

impl Entry {
    /// For one that is known to be a flat or mesh decal.
    pub fn single(&self) -> (&Placement, Option<&Mesh>) {
        let Shape::Single(placement, mesh) = &self.shape else { unreachable!("it is a rule") };
        (placement, mesh.as_ref())
    }

    /// The ground that each of its parts may draw on.
    pub fn areas(&self) -> Vec<Area> {
        match &self.shape {
            Shape::Single(placement, _) => vec![placement.area()],
            Shape::Spline(path) => path.areas().collect(),
            Shape::Scatter(rule) => vec![rule.area.grown(self.size())],
        }
    }

    /// The side of the largest texel in which it still shows, in metres.
    pub fn size(&self) -> f64 {
        match &self.shape {
            Shape::Single(placement, _) => placement.size.max_element().into(),
            Shape::Spline(path) => path.size(),
            Shape::Scatter(rule) => rule.largest().into(),
        }
    }

    pub fn road_beds(&self) -> &[RoadBed] {
        if let Shape::Spline(path) = &self.shape { &path.beds } else { &[] }
    }

    pub fn clearings(&self) -> Vec<Clearing> {
        if let Shape::Spline(path) = &self.shape { path.clearings().collect() } else { Vec::new() }
    }

    pub fn levelled_areas(&self) -> impl Iterator<Item = Area> {
        self.road_beds().iter().map(RoadBed::area)
    }

    pub fn moved(&self, centre: DVec2, rotation: f64) -> Result<Self> {
        let Shape::Single(placement, mesh) = &self.shape else {
            return Err(Error::argument("decal", "only flat and mesh decals can be moved"));
        };
        let placement = decal::place(centre, placement.size.as_dvec2(), rotation)?;
        Ok(Self { shape: Shape::Single(placement, mesh.clone()), ..self.clone() })
    }
}
