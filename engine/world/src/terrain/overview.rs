//! Where the camera starts in a world that has no shots.

use glam::{DVec2, DVec3};

use super::Terrain;
use crate::camera::Camera;

/// Along each side of the grid on which the peak is looked for.
const PROBES: u32 = 48;
const HEADINGS: u32 = 32;
/// Along the line from an eye to the peak.
const STEPS: u32 = 48;

fn above(place: DVec2, altitude: f64) -> DVec3 {
    DVec3::new(place.x, altitude, place.y)
}

impl Terrain {
    /// Where land lies beyond its edges, the camera can stand within it and look level.
    pub(crate) fn overview(&self) -> Camera {
        if self.data.has_horizon { self.view_across_a_valley() } else { self.view_from_outside() }
    }

    fn rough_height(&self, place: DVec2) -> f64 {
        self.data.heights.rough_height_at(place).into()
    }

    /// The probe with the greatest `merit`, or the middle if none has more.
    fn best_place(&self, merit: impl Fn(DVec2) -> f64) -> DVec2 {
        let probe = |index: u32| {
            let share = (DVec2::new((index % PROBES).into(), (index / PROBES).into()) + 0.5)
                / f64::from(PROBES);
            share * self.size()
        };
        let better = |best, at| if merit(at) > merit(best) { at } else { best };
        (0..PROBES * PROBES).map(probe).fold(self.size() / 2.0, better)
    }

    /// It looks at the highest ground from the side with the most terrain before it.
    fn view_from_outside(&self) -> Camera {
        let (size, [low, high]) = (self.size(), self.height_range());
        let (middle, span, peak) =
            (size / 2.0, size.max_element(), self.best_place(|at| self.rough_height(at)));
        let distance = (6.5 * (high - low)).max(0.2 * span).min(0.6 * span + high - low);
        let eye = peak + (middle - peak + DVec2::Y * 0.05 * span).normalize_or(DVec2::Y) * distance;
        Camera::look_at(
            above(eye, high + 0.08 * distance),
            above(eye.lerp(peak, 0.8), low + 0.3 * (high - low)),
        )
    }

    /// It looks at a high peak near the middle, from the side on which the ground falls away most, and
    /// stands low enough for that peak to show against the sky.
    fn view_across_a_valley(&self) -> Camera {
        let (size, [low, high]) = (self.size(), self.height_range());
        let (relief, span) = (high - low, size.max_element());
        let from_middle = |at: DVec2| (at / size - 0.5).length_squared();
        let peak = self.best_place(|at| self.rough_height(at) - relief * from_middle(at));
        let (top, wanted) =
            (self.rough_height(peak), (4.5 * relief).clamp(0.1 * span, 0.6 * span).min(30_000.0));
        let candidate = |heading: u32| {
            let towards =
                DVec2::from_angle(std::f64::consts::TAU * f64::from(heading) / f64::from(HEADINGS));
            let eye = (peak + towards.perp() * wanted).clamp(0.04 * size, 0.96 * size);
            let share = |step: u32| f64::from(step) / f64::from(STEPS);
            let profile = Vec::from_iter(
                (0..STEPS).map(|step| self.rough_height(eye.lerp(peak, share(step)))),
            );
            let (distance, foot) =
                (eye.distance(peak), profile.iter().copied().fold(top, f64::min));
            // It sees over the nearer half of the ground to the middle of the peak's height.
            let over = |(step, ground): (u32, &f64)| {
                (ground - share(step) * foot.midpoint(top)) / (1.0 - share(step))
            };
            let least = (0..STEPS / 2).zip(&profile).map(over).fold(foot, f64::max);
            let altitude = (least + 0.035 * distance + 2.0).max(foot + 0.4 * (top - foot));
            let mean = profile.iter().sum::<f64>() / f64::from(STEPS);
            // From the south the sun is most often behind the camera, which settles a tie.
            let openness = (2.0 * top - mean - least) / relief.max(1.0) + 0.1 * towards.x + 1.0;
            (openness * (distance / wanted).min(1.0), above(eye, altitude))
        };
        let best = (0..HEADINGS).map(candidate).max_by(|a, b| a.0.total_cmp(&b.0));
        let eye = best.map_or(above(size, high), |(_, eye)| eye);
        let ground = self.height_at(eye.x, eye.z) + 0.02 * wanted;
        let eye = eye.with_y(eye.y.max(ground));
        let distance = above(peak, eye.y).distance(eye);
        Camera::look_at(eye, above(peak, top - 0.16 * distance))
    }
}
