//! Things drawn onto the ground: flat and mesh decals, splines, and rules that scatter decals.

mod decal;
mod scatter;
mod set;
mod spline;

use std::sync::Arc;

use glam::{DVec2, Vec2};
use rainshadow_asset::material::Material;
use rainshadow_asset::mesh::Mesh;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Area;
use rainshadow_core::id::ThingId;

use crate::terrain::{ExclusionZone, RoadBed};

pub use decal::Decal;
pub use scatter::Scatter;
pub(crate) use set::{DecalKey, DecalSet};
pub(crate) use spline::stations;
pub use spline::{Spline, SplineSample};

/// The sides of a decal and the width of a spline, in metres.
pub(crate) const DECAL_SIZES: std::ops::RangeInclusive<f64> = 0.001..=1_048_576.0;

/// Names a decal, spline or scatter rule in the world that it was added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DecalId {
    pub(crate) world: u64,
    pub(crate) key: DecalKey,
    pub(crate) thing: ThingId,
}

impl From<DecalId> for ThingId {
    fn from(handle: DecalId) -> Self {
        handle.thing
    }
}

/// Where a flat or mesh decal lies.
#[derive(Clone, Copy, Debug)]
pub struct DecalPlacement {
    pub centre: DVec2,
    pub size: Vec2,
    /// The unit vector, in X and Z, along the image's rows.
    pub right: Vec2,
    /// A factor on the albedo.
    pub shade: f32,
}

impl DecalPlacement {
    pub(crate) fn area(&self) -> Area {
        let (right, half) = (self.right.abs(), self.size / 2.0);
        Area::around(
            self.centre,
            (right * half.x + Vec2::new(right.y, right.x) * half.y).as_dvec2(),
        )
    }
}

#[derive(Clone, Copy)]
pub enum DecalGeometry<'a> {
    Flat(DecalPlacement),
    Mesh(DecalPlacement, &'a Mesh),
    /// The stretch of a spline between two stations.
    Ribbon {
        ends: [SplineSample; 2],
        half_width: f32,
        softness: f32,
        repeat: f64,
    },
}

/// One thing to draw into a page.
#[derive(Clone, Copy)]
pub struct DecalDraw<'a> {
    pub material: &'a Material,
    pub geometry: DecalGeometry<'a>,
    /// The side of the largest texel in which it still shows, in metres.
    pub size: f64,
    pub group: set::DepthGroup,
    /// Breaks ties within a group.
    pub(crate) sequence: u64,
}

#[derive(Clone)]
pub(crate) enum DecalShape {
    Single(DecalPlacement, Option<Mesh>),
    Spline(Arc<spline::SplinePath>),
    Scatter(Arc<scatter::ScatterRule>),
}

/// A checked decal, spline or scatter rule.
#[derive(Clone)]
pub(crate) struct DecalEntry {
    pub material: Material,
    pub order: i32,
    pub shape: DecalShape,
}

impl DecalEntry {
    /// For one that is known to be a flat or mesh decal.
    pub fn single(&self) -> (&DecalPlacement, Option<&Mesh>) {
        let DecalShape::Single(placement, mesh) = &self.shape else { unreachable!("it is a rule") };
        (placement, mesh.as_ref())
    }

    /// The ground that each of its parts may draw on.
    pub fn areas(&self) -> Vec<Area> {
        match &self.shape {
            DecalShape::Single(placement, _) => vec![placement.area()],
            DecalShape::Spline(path) => path.areas().collect(),
            DecalShape::Scatter(rule) => vec![rule.area.grown(self.size())],
        }
    }

    /// The side of the largest texel in which it still shows, in metres.
    pub fn size(&self) -> f64 {
        match &self.shape {
            DecalShape::Single(placement, _) => placement.size.max_element().into(),
            DecalShape::Spline(path) => path.size(),
            DecalShape::Scatter(rule) => rule.largest().into(),
        }
    }

    pub fn road_beds(&self) -> &[RoadBed] {
        if let DecalShape::Spline(path) = &self.shape { &path.beds } else { &[] }
    }

    pub fn exclusions(&self) -> Vec<ExclusionZone> {
        if let DecalShape::Spline(path) = &self.shape {
            path.exclusions().collect()
        } else {
            Vec::new()
        }
    }

    pub fn levelled_areas(&self) -> impl Iterator<Item = Area> {
        self.road_beds().iter().map(RoadBed::area)
    }

    pub fn moved(&self, centre: DVec2, rotation: f64) -> Result<Self> {
        let DecalShape::Single(placement, mesh) = &self.shape else {
            return Err(Error::argument("decal", "only flat and mesh decals can be moved"));
        };
        let placement = decal::place(centre, placement.size.as_dvec2(), rotation)?;
        Ok(Self { shape: DecalShape::Single(placement, mesh.clone()), ..self.clone() })
    }
}
