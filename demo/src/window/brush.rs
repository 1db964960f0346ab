//! The chosen brush, and turning the mouse's path into dabs.

use rainshadow::glam::{DVec3, Vec3Swizzles};
use rainshadow::{Brush, Dab, RayHit, World};

/// Of a brush's radius: how far apart its dabs are along a drag.
const SPACING: f64 = 0.3;
/// Of a brush's radius: how far one dab at full strength moves the ground.
const LIFT: f64 = 0.1;
/// In degrees, so that no two stamps in a row look alike.
const GOLDEN_ANGLE: f64 = 137.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolKind {
    /// Dragging looks around, and a click stamps a decal.
    Look,
    Decal,
    Layer,
    Raise,
    Lower,
    Smooth,
    Flatten,
    Plant,
    Erase,
}

impl ToolKind {
    pub const ALL: [Self; 9] = {
        use ToolKind::{Decal, Erase, Flatten, Layer, Look, Lower, Plant, Raise, Smooth};
        [Look, Decal, Layer, Raise, Lower, Smooth, Flatten, Plant, Erase]
    };
}

pub struct Tool {
    pub kind: ToolKind,
    /// In metres.
    pub radius: f64,
    pub strength: f64,
    pub layer: String,
    pub species: Option<String>,
    pub decal: String,
    /// The first and the latest place of the stroke in hand.
    stroke: Option<[DVec3; 2]>,
    rotation: f64,
}

impl Tool {
    pub fn new(world: &World) -> Self {
        Self {
            kind: ToolKind::Look,
            radius: 20.0,
            strength: 0.7,
            layer: world.terrain().layers().last().unwrap_or_default().into(),
            species: None,
            decal: "builtin:scorch".into(),
            stroke: None,
            rotation: 0.0,
        }
    }

    /// A decal that is wide enough to be seen from where the camera is.
    pub fn stamp(&mut self, hit: RayHit) -> Dab {
        self.dab(hit.position, (hit.distance / 24.0).clamp(1.0, 500.0))
    }

    /// The dabs that take the stroke on to `place`, evenly spaced however slow the frames are.
    pub fn drag(&mut self, place: DVec3) -> Vec<Dab> {
        const LONGEST_RUN: usize = 32;
        let Some([first, latest]) = self.stroke else {
            self.stroke = Some([place; 2]);
            return vec![self.dab(place, self.radius)];
        };
        let spacing = self.radius * if self.kind == ToolKind::Decal { 1.5 } else { SPACING };
        let steps = (place.xz().distance(latest.xz()) / spacing) as usize;
        // Over a ridge the cursor leaps to far ground, and the land between is not meant.
        let run = if steps > LONGEST_RUN { 1 } else { steps };
        self.stroke = Some([first, if run > 0 { place } else { latest }]);
        let along = |step| latest.lerp(place, step as f64 / run as f64).with_y(first.y);
        (1..=run).map(|step| self.dab(along(step), self.radius)).collect()
    }

    pub fn lift(&mut self) {
        self.stroke = None;
    }

    fn dab(&mut self, place: DVec3, radius: f64) -> Dab {
        // To the millimetre, which keeps the saved file readable.
        let round = |value: f64| (value * 1000.0).round() / 1000.0;
        let (brush, scale) = match self.kind {
            ToolKind::Look | ToolKind::Decal => (Brush::Decal(self.decal.clone()), 1.0),
            ToolKind::Layer => (Brush::Layer(self.layer.clone()), 1.0),
            ToolKind::Raise => (Brush::Raise, radius * LIFT),
            ToolKind::Lower => (Brush::Raise, -radius * LIFT),
            ToolKind::Smooth => (Brush::Smooth, 1.0),
            ToolKind::Flatten => (Brush::Flatten(round(place.y)), 1.0),
            ToolKind::Plant => (Brush::Plants(self.species.clone()), 1.0),
            ToolKind::Erase => (Brush::Plants(self.species.clone()), -1.0),
        };
        let is_decal = matches!(brush, Brush::Decal(_));
        let dab = Dab::new(brush, place.xz().map(round), round(radius));
        self.rotation = (self.rotation + GOLDEN_ANGLE) % 360.0;
        if is_decal {
            dab.rotation(self.rotation)
        } else {
            dab.strength(round(self.strength * scale))
        }
    }
}
