//! A garment's maps. They are painted in space and not on vertices, so that they survive remeshing.

use glam::{Vec3, Vec4};
use rainshadow_core::math::smoothstep;

use super::GarmentRecipe;

/// One of the values that a recipe paints over a garment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GarmentMap {
    /// How far the cloth may stray from where skinning puts it. It is zero at a pin.
    MaxDistance,
    /// How far it may go from there towards the body.
    Backstop,
    /// How stiffly it bends, from 0 to 1.
    Bending,
}

/// Gives each point a share, from 0 to 1.
#[derive(Clone, Debug)]
pub enum Brush {
    Everywhere,
    Gradient([Vec3; 2]),
    /// Of the vertex colours.
    Channel(usize),
    /// Each is a centre and a radius.
    Dabs(Vec<Vec4>),
}

#[derive(Clone, Copy, Debug)]
pub enum Ink {
    /// Pins wherever the brush's share is a half or more.
    Pin,
    /// Mixed with what is there, by the brush's share.
    Value(GarmentMap, f32),
    /// The values at shares of 0 and 1.
    Ramp(GarmentMap, [f32; 2]),
}

#[derive(Clone, Debug)]
pub struct Stroke {
    pub ink: Ink,
    pub brush: Brush,
    /// Nothing outside this box is painted.
    pub within: [Vec3; 2],
}

impl Stroke {
    fn share(&self, point: Vec3, colour: Vec4) -> Option<f32> {
        let is_within = point.cmpge(self.within[0]).all() && point.cmple(self.within[1]).all();
        is_within.then(|| match &self.brush {
            Brush::Everywhere => 1.0,
            Brush::Gradient([from, to]) => {
                ((point - *from).dot(*to - *from) / from.distance_squared(*to)).clamp(0.0, 1.0)
            }
            Brush::Channel(channel) => colour[*channel],
            Brush::Dabs(dabs) => (dabs.iter())
                .map(|dab| smoothstep(dab.w, 0.5 * dab.w, point.distance(dab.truncate())))
                .fold(0.0, f32::max),
        })
    }

    pub fn is_pin(&self) -> bool {
        matches!(self.ink, Ink::Pin)
    }

    pub fn pins(&self, point: Vec3, colour: Vec4) -> bool {
        self.is_pin() && self.share(point, colour).is_some_and(|share| share >= 0.5)
    }

    /// The centres of its dabs, if it pins. Each holds the nearest particle, however small it is.
    pub fn pegs(&self) -> impl Iterator<Item = Vec3> {
        let dabs = match (&self.ink, &self.brush) {
            (Ink::Pin, Brush::Dabs(dabs)) => &dabs[..],
            _ => &[],
        };
        let centres = dabs.iter().map(|dab| dab.truncate());
        centres.filter(|centre| self.pins(*centre, Vec4::ONE))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MapValues {
    pub max_distance: f32,
    pub backstop: f32,
    pub bending: f32,
}

impl MapValues {
    pub fn of(&mut self, map: GarmentMap) -> &mut f32 {
        match map {
            GarmentMap::MaxDistance => &mut self.max_distance,
            GarmentMap::Backstop => &mut self.backstop,
            GarmentMap::Bending => &mut self.bending,
        }
    }

    pub fn is_pinned(&self) -> bool {
        self.max_distance == 0.0
    }
}

/// A recipe's maps over one mesh.
#[derive(Clone, Copy)]
pub struct Maps<'a> {
    recipe: &'a GarmentRecipe,
    /// A distance that sets no limit, as it is more than the mesh can swing through.
    pub free: f32,
}

impl<'a> Maps<'a> {
    pub fn new(recipe: &'a GarmentRecipe, [min, max]: [Vec3; 2]) -> Self {
        Self { recipe, free: 2.0 * min.distance(max) }
    }

    pub fn at(&self, point: Vec3, colour: Vec4) -> MapValues {
        let mut values = MapValues { max_distance: self.free, backstop: self.free, bending: 0.2 };
        let mut is_pinned = false;
        for (stroke, _) in &self.recipe.strokes {
            let Some(share) = stroke.share(point, colour) else { continue };
            let mix = |from: f32, to: f32| from * (1.0 - share) + to * share;
            match stroke.ink {
                Ink::Pin => is_pinned |= stroke.pins(point, colour),
                Ink::Value(map, value) => *values.of(map) = mix(*values.of(map), value),
                Ink::Ramp(map, [from, to]) => *values.of(map) = mix(from, to),
            }
        }
        values.max_distance = if is_pinned { 0.0 } else { values.max_distance.min(self.free) };
        values
    }
}
