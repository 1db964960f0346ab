//! The chosen brush, and turning the mouse's path and the time that it is held into dabs.

use std::time::{Duration, Instant};

use rainshadow::glam::{DVec3, Vec3Swizzles};
use rainshadow::{Brush, Dab, World};

use super::Workbench;
use crate::Result;

/// Of a brush's radius: how far apart its dabs are along a drag.
const SPACING: f64 = 0.3;
/// Of a brush's radius: how far one dab at full strength moves the ground.
const LIFT: f64 = 0.1;
/// In degrees, so that no two stamps in a row look alike.
const GOLDEN_ANGLE: f64 = 137.5;
/// A brush that is held still dabs again after the first of these, so that a click is one dab, and then at the second.
const PAUSE: Duration = Duration::from_millis(300);
const BEAT: Duration = Duration::from_millis(125);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BrushKind {
    Decal,
    Layer,
    Raise,
    Lower,
    Smooth,
    Flatten,
    Plant,
    Erase,
    Ramp,
    Noise,
    Erode,
    Hole,
    Mend,
}

impl BrushKind {
    pub const ALL: [Self; 13] = {
        use BrushKind::*;
        [Decal, Layer, Raise, Lower, Smooth, Flatten, Plant, Erase, Ramp, Noise, Erode, Hole, Mend]
    };

    /// Whether a second dab in one place does any more than the first.
    pub fn builds_up(self) -> bool {
        !matches!(self, Self::Decal | Self::Ramp | Self::Hole | Self::Mend)
    }
}

struct Stroke {
    first: DVec3,
    latest: DVec3,
    /// When it dabs again if it has not moved.
    due: Instant,
}

pub struct BrushTool {
    pub kind: BrushKind,
    /// In metres.
    pub radius: f64,
    pub strength: f64,
    pub layer: String,
    pub species: Option<String>,
    pub decal: String,
    stroke: Option<Stroke>,
    rotation: f64,
}

impl BrushTool {
    pub fn new(world: &World) -> Self {
        Self {
            kind: BrushKind::Raise,
            radius: 10.0,
            strength: 0.7,
            layer: world.terrain().layers().last().unwrap_or_default().into(),
            species: None,
            decal: "builtin:scorch".into(),
            stroke: None,
            rotation: 0.0,
        }
    }

    /// Where the ramp that is being dragged starts.
    pub fn ramp_start(&self) -> Option<DVec3> {
        self.stroke.as_ref().filter(|_| self.kind == BrushKind::Ramp).map(|stroke| stroke.first)
    }

    pub fn drag(&mut self, Workbench { editor, world, pointer }: &mut Workbench<'_>) -> Result<()> {
        let Some(place) = pointer.over_surface(world) else { return Ok(()) };
        Ok(self
            .dabs(place, Instant::now())
            .into_iter()
            .try_for_each(|dab| editor.dab(world, dab))?)
    }

    /// A ramp is made when the button is let go.
    pub fn finish(
        &mut self,
        Workbench { editor, world, pointer }: &mut Workbench<'_>,
    ) -> Result<()> {
        let Some((from, to)) = self.ramp_start().zip(pointer.over_surface(world)) else {
            return Ok(());
        };
        let ramp = Dab::new(
            Brush::Ramp(round(from.y), to.map(round)),
            from.xz().map(round),
            round(self.radius),
        );
        Ok(editor.dab(world, ramp)?)
    }

    pub fn lift(&mut self) {
        self.stroke = None;
    }

    /// Those that take the stroke on to `place` and to `now`, evenly spaced however slow the frames are.
    fn dabs(&mut self, place: DVec3, now: Instant) -> Vec<Dab> {
        const LONGEST_RUN: usize = 32;
        const MOST_OWED: u32 = 4;
        let Some(Stroke { first, latest, due }) = &mut self.stroke else {
            self.stroke = Some(Stroke { first: place, latest: place, due: now + PAUSE });
            return Vec::from_iter(self.dab(place));
        };
        let spacing = self.radius * if self.kind == BrushKind::Decal { 1.5 } else { SPACING };
        let (from, level, steps) =
            (*latest, first.y, (place.xz().distance(latest.xz()) / spacing) as usize);
        let places = if steps > 0 {
            // Over a ridge the cursor leaps to far ground, and the land between is not meant.
            let run = if steps > LONGEST_RUN { 1 } else { steps };
            (*latest, *due) = (place, now + BEAT);
            Vec::from_iter((1..=run).map(|step| from.lerp(place, step as f64 / run as f64)))
        } else if now >= *due && self.kind.builds_up() {
            let beats = ((now - *due).div_duration_f64(BEAT) as u32 + 1).min(MOST_OWED);
            *due = (*due + BEAT * beats).max(now);
            vec![from; beats as usize]
        } else {
            Vec::new()
        };
        places.into_iter().filter_map(|at| self.dab(at.with_y(level))).collect()
    }

    fn dab(&mut self, place: DVec3) -> Option<Dab> {
        let (radius, lift) = (self.radius, self.strength * self.radius * LIFT);
        let (brush, strength) = match self.kind {
            BrushKind::Decal => (Brush::Decal(self.decal.clone()), 1.0),
            BrushKind::Layer => (Brush::Layer(self.layer.clone()), self.strength),
            BrushKind::Raise => (Brush::Raise, lift),
            BrushKind::Lower => (Brush::Raise, -lift),
            BrushKind::Smooth => (Brush::Smooth, self.strength),
            BrushKind::Flatten => (Brush::Flatten(round(place.y)), self.strength),
            BrushKind::Plant => (Brush::Plants(self.species.clone()), self.strength),
            BrushKind::Erase => (Brush::Plants(self.species.clone()), -self.strength),
            BrushKind::Noise => (Brush::Noise(round(radius / 2.0)), lift / 3.0),
            BrushKind::Erode => (Brush::Erode, self.strength),
            BrushKind::Hole => (Brush::Hole, 1.0),
            BrushKind::Mend => (Brush::Hole, -1.0),
            BrushKind::Ramp => return None,
        };
        let dab = Dab::new(brush, place.xz().map(round), round(radius)).strength(round(strength));
        self.rotation = (self.rotation + GOLDEN_ANGLE) % 360.0;
        Some(if self.kind == BrushKind::Decal { dab.rotation(self.rotation) } else { dab })
    }
}

/// To the millimetre, which keeps the saved file readable.
fn round(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_brush_dabs_eight_times_a_second_at_any_rate_of_frames_and_a_stamp_once() {
        let world = rainshadow::OpenOptions::new()
            .parse("format = 1\nterrain = { size = 9, layers = [{}] }", ".")
            .unwrap();
        for (kind, frame, expected) in
            [(BrushKind::Raise, 10, 15), (BrushKind::Raise, 400, 15), (BrushKind::Decal, 10, 1)]
        {
            let (mut brush, start) = (BrushTool { kind, ..BrushTool::new(&world) }, Instant::now());
            let times = (0..=2000).step_by(frame).map(|time| start + Duration::from_millis(time));
            assert_eq!(
                times.flat_map(|now| brush.dabs(DVec3::ONE, now)).count(),
                expected,
                "{kind:?} at {frame} ms"
            );
        }
    }
}
