//! Ground on which nothing grows: roads, and the footprints of objects.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::{AABB, RTreeObject};

use crate::area::Area;
use crate::objects::Placed;

/// A rectangle, turned any way.
#[derive(Clone, Copy)]
pub(crate) struct Clearing {
    centre: DVec2,
    /// The unit vector along its first side.
    heading: DVec2,
    half_size: DVec2,
}

impl Clearing {
    pub fn strip([start, end]: [DVec2; 2], half_width: f64) -> Self {
        // A little longer than its stretch, to close the outside of a bend.
        let half_size = DVec2::new(start.distance(end) / 2.0 + 0.05 * half_width, half_width);
        Self {
            centre: start.midpoint(end),
            heading: (end - start).normalize_or(DVec2::X),
            half_size,
        }
    }

    pub fn under(object: &Placed) -> Option<Self> {
        let ([min, max], axes) = (object.model.bounds(), object.world_from_model.matrix3);
        let heading = axes.x_axis.xz().normalize_or(axes.z_axis.xz().normalize_or(DVec2::X));
        let reach = |side: DVec2| {
            (axes.transpose() * DVec3::new(side.x, 0.0, side.y)).abs().dot(max - min) / 2.0
        };
        let half_size = DVec2::new(reach(heading), reach(heading.perp()));
        object.clears_plants.then_some(Self { centre: object.centre.xz(), heading, half_size })
    }

    pub fn area(&self) -> Area {
        let along = self.heading.abs();
        Area::around(
            self.centre,
            along * self.half_size.x + DVec2::new(along.y, along.x) * self.half_size.y,
        )
    }

    pub fn distance_to(&self, point: DVec2) -> f64 {
        let offset = point - self.centre;
        let local = DVec2::new(offset.dot(self.heading), offset.dot(self.heading.perp()));
        (local.abs() - self.half_size).max(DVec2::ZERO).length()
    }
}

impl RTreeObject for Clearing {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.area().envelope()
    }
}
