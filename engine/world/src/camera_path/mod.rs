//! Camera paths: keys joined by a Catmull-Rom spline in time, and lifted smoothly over the ground.

mod track;

use std::time::Duration;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::clock::TimeOfDay;

use crate::camera::Camera;

pub(crate) use track::{Chase, keys_along};

/// In seconds. The ground is looked at this often, and a climb over it takes `2 × LIFT_STEPS` of them.
const LIFT_STEP: f64 = 0.05;
const LIFT_STEPS: i32 = 20;
/// In seconds.
pub(crate) const LONGEST_PATH: f64 = 86_400.0;
/// In metres: about the height of an eye, and over the tallest trees.
const LEAST_CLEARANCE: f64 = 1.5;
pub(crate) const OVER_TREES: f64 = 35.0;

/// The clearance for a flight at some height. One that is meant to be in the air then clears the trees on
/// a ridge, and one that is meant to be low stays so.
pub(crate) fn clearance_at(height: f64) -> f64 {
    (0.7 * height).min(OVER_TREES)
}

#[derive(Clone, Debug)]
pub(crate) struct CameraKey {
    /// Seconds from the start.
    pub at: f64,
    pub position: DVec3,
    pub target: DVec3,
    pub fov: f64,
    pub time: Option<TimeOfDay>,
    pub weather: Option<String>,
}

/// A flight: a camera, a time of day and a weather for each moment.
/// [`World::follow_path`](crate::World::follow_path) flies it.
#[derive(Clone, Debug)]
pub struct CameraPath {
    pub(crate) name: String,
    /// Two or more, in order. The first is at 0.
    pub(crate) keys: Vec<CameraKey>,
    /// The least height over ground and water, in metres. Left out, it suits the lowest key.
    pub(crate) clearance: Option<f64>,
    /// Whether it starts and ends at rest.
    pub(crate) eases: bool,
    /// The seconds that it takes for each of its keys' seconds.
    pub(crate) stretch: f64,
}

impl CameraPath {
    /// What `--path` calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How long it takes.
    pub fn duration(&self) -> Duration {
        Duration::from_secs_f64(self.end() * self.stretch)
    }

    /// The same flight, made faster or slower to take `duration`: from a millisecond to ten days.
    #[must_use]
    pub fn lasting(self, duration: Duration) -> Self {
        Self {
            stretch: duration.as_secs_f64().clamp(1e-3, 10.0 * LONGEST_PATH) / self.end(),
            ..self
        }
    }

    fn end(&self) -> f64 {
        self.keys[self.keys.len() - 1].at
    }

    /// In its keys' seconds.
    fn moment(&self, elapsed: Duration) -> f64 {
        (elapsed.as_secs_f64() / self.stretch).min(self.end())
    }

    /// A cubic Hermite span. A tangent is no steeper than twice the gentler of its two chords, so the
    /// camera never swings past a key, and holds still between two that are alike.
    fn value(&self, at: f64, of: impl Fn(&CameraKey) -> DVec3) -> DVec3 {
        let (keys, last) = (&self.keys, self.keys.len() - 1);
        let chord = |span: usize| {
            (of(&keys[span + 1]) - of(&keys[span])) / (keys[span + 1].at - keys[span].at)
        };
        let tangent = |key: usize| match key {
            _ if key != 0 && key != last => {
                let (before, after) = (chord(key - 1), chord(key));
                before.midpoint(after).clamp_length_max(2.0 * before.length().min(after.length()))
            }
            _ if self.eases => DVec3::ZERO,
            _ => chord(key.min(last - 1)),
        };
        let span = keys.partition_point(|key| key.at <= at).clamp(1, last) - 1;
        let length = keys[span + 1].at - keys[span].at;
        let (t, mean) = (((at - keys[span].at) / length).clamp(0.0, 1.0), chord(span));
        let (leave, arrive) = (tangent(span), tangent(span + 1));
        let (square, cube) = (3.0 * mean - 2.0 * leave - arrive, leave + arrive - 2.0 * mean);
        of(&keys[span]) + (leave + (square + cube * t) * t) * t * length
    }

    /// `floor` is the height of the ground or the water.
    pub(crate) fn camera(&self, elapsed: Duration, floor: impl Fn(DVec2) -> f64) -> Camera {
        let at = self.moment(elapsed);
        let clearance = self.clearance.unwrap_or_else(|| {
            let heights = self.keys.iter().map(|key| key.position.y - floor(key.position.xz()));
            clearance_at(heights.fold(f64::INFINITY, f64::min)).max(LEAST_CLEARANCE)
        });
        let lack = |at: f64| {
            let position = self.value(at, |key| key.position);
            (floor(position.xz()) + clearance - position.y).max(0.0)
        };
        // A dilation and then a blur of the same reach, which is smooth and never less than the lack.
        let (now, reach) = ((at / LIFT_STEP) as i32, LIFT_STEPS + 1);
        let lacks = Vec::from_iter(
            (now - 2 * reach..=now + 2 * reach).map(|step| lack(f64::from(step) * LIFT_STEP)),
        );
        let (mut sum, mut weights) = (0.0, 0.0);
        for (step, around) in (now - reach..).zip(lacks.windows(2 * reach as usize + 1)) {
            let away = (f64::from(step) - at / LIFT_STEP) / f64::from(LIFT_STEPS);
            let weight = (1.0 - away * away).max(0.0).powi(2);
            (sum, weights) =
                (sum + weight * around.iter().copied().fold(0.0, f64::max), weights + weight);
        }
        let position = self.value(at, |key| key.position) + DVec3::Y * lack(at).max(sum / weights);
        let fov = self.value(at, |key| DVec3::X * key.fov).x.clamp(0.1, 170.0);
        Camera::look_at(position, self.value(at, |key| key.target)).with_fov(fov)
    }

    /// It runs forwards, through midnight if need be. `None` if no key has one.
    pub(crate) fn time(&self, elapsed: Duration) -> Option<TimeOfDay> {
        let (at, timed) =
            (self.moment(elapsed), || self.keys.iter().filter_map(|key| Some((key.at, key.time?))));
        match (timed().rfind(|key| key.0 <= at), timed().find(|key| key.0 > at)) {
            (Some((start, from)), Some((end, to))) => {
                let hours = (to.hours() - from.hours()).rem_euclid(24.0);
                Some(TimeOfDay::from_hours(from.hours() + hours * (at - start) / (end - start)))
            }
            (before, after) => before.or(after).map(|(_, time)| time),
        }
    }

    /// Each weather, with when it begins and how long it takes. It has arrived by its key.
    pub(crate) fn weathers(&self) -> impl Iterator<Item = (&str, Duration, Duration)> {
        let starts = [0.0].into_iter().chain(self.keys.iter().map(|key| key.at));
        let span = |seconds: f64| Duration::from_secs_f64(seconds * self.stretch);
        self.keys.iter().zip(starts).filter_map(move |(key, start)| {
            Some((key.weather.as_deref()?, span(start), span(key.at - start)))
        })
    }
}
