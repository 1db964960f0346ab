//! Whether an encounter may begin: now, at a marker, and unseen.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_navigation::internals::NavigationSettings;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{Flags, QueryFilter, World};

use super::file::{Encounter, Marker};

/// A viewer sees what is within this cosine of where it faces: 75°, which is more than a wide picture shows.
const FIELD_OF_VIEW: f64 = 0.26;

/// The viewers, and the way that each faces, as far as that is known.
#[derive(Clone, Copy)]
pub(crate) struct Onlookers<'a> {
    pub positions: &'a [DVec3],
    pub facings: &'a [DVec3],
}

impl Onlookers<'_> {
    /// The nearest to a point, by its number, and how far it is, seen from above.
    pub fn nearest(self, point: DVec3) -> Option<(usize, f64)> {
        let distances = self.positions.iter().map(|at| at.xz().distance(point.xz()));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Whether any has a clear line to the head of one who stands at a point. Nothing that moves hides it.
    pub fn see(self, world: &World, feet: DVec3) -> bool {
        let head = feet + DVec3::Y * NavigationSettings::of(world).height;
        let filter = QueryFilter::new().without_flags(Flags::MOVING).read_cells(true);
        self.positions.iter().enumerate().any(|(viewer, eyes)| {
            let (direction, distance) = (head - *eyes).normalize_and_length();
            let is_ahead =
                self.facings.get(viewer).is_none_or(|way| way.dot(direction) > FIELD_OF_VIEW);
            is_ahead
                && !world
                    .cast_ray(*eyes, direction, distance, &filter)
                    .is_ok_and(|ray| ray.hit.is_some())
        })
    }

    /// The same for the middle and the rim of a circle on the ground.
    pub fn see_any_of(self, world: &World, middle: DVec3, radius: f64) -> bool {
        let rim = (0..6)
            .map(|step| DVec2::from_angle(f64::from(step) * std::f64::consts::FRAC_PI_3) * radius);
        std::iter::once(DVec2::ZERO)
            .chain(rim)
            .any(|offset| self.see(world, middle + offset.extend(0.0).xzy()))
    }
}

impl Encounter {
    /// By the time of day and the data layers.
    pub fn is_due(&self, world: &World) -> bool {
        let is_time = self.hours.is_none_or(|[from, until]| {
            let span = (until - from).rem_euclid(24.0);
            span == 0.0 || (world.time().hours() - from).rem_euclid(24.0) < span
        });
        is_time
            && self
                .layers
                .iter()
                .all(|needed| world.layers().any(|(name, is_on)| is_on && name == *needed))
    }

    /// By a marker's tags, its room and its distance from the nearest viewer.
    pub fn fits(&self, world: &World, marker: &Marker, distance: f64) -> bool {
        let furthest = self.distance[1].min(ObjectView::of(world).streaming_radius());
        (self.distance[0]..=furthest).contains(&distance)
            && marker.radius >= self.radius
            && self.has_tags(marker)
    }

    pub fn has_tags(&self, marker: &Marker) -> bool {
        self.tags.iter().all(|tag| marker.tags.contains(tag))
    }

    pub fn suits_weather(&self, world: &World, viewer: usize) -> bool {
        self.weathers.is_empty()
            || world.viewer(viewer).is_some_and(|at| self.weathers.contains(&at.weather().name))
    }
}
