//! Land beyond the terrain: mirrored copies of its own patches, which `terrain/horizon.wgsl` bends and
//! spreads. A mirror keeps every distance along the shared edge, so the copies meet with no crack.

use glam::{DVec2, IVec2};
use rainshadow_core::geometry::Area;

/// Copies on each side, and how far the shader's noise moves them, in sides of the terrain.
const RINGS: i32 = 2;
const BEND: f64 = 0.14;
/// The copies are spread until they reach this many metres, if the most spreading allows.
const REACH: f64 = 120_000.0;
const MAX_SPREAD: f64 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Horizon {
    size: DVec2,
    /// A place is 1 + spread × d² times as far from the middle, at d sides beyond the edge.
    pub spread: f64,
}

impl Horizon {
    pub fn new(size: DVec2) -> Self {
        let rings = f64::from(RINGS);
        let wanted = REACH / ((rings + 0.5) * size.min_element());
        Self { size, spread: ((wanted - 1.0) / (rings * rings)).clamp(0.0, MAX_SPREAD) }
    }

    /// Each by its column and row, the nearest first.
    pub fn copies() -> impl Iterator<Item = IVec2> {
        let square = |ring: i32| {
            (-ring..=ring).flat_map(move |z| (-ring..=ring).map(move |x| IVec2::new(x, z)))
        };
        (1..=RINGS)
            .flat_map(move |ring| square(ring).filter(move |at| at.abs().max_element() == ring))
    }

    fn mirror(self, copy: IVec2, position: DVec2) -> DVec2 {
        DVec2::select((copy & 1).cmpeq(IVec2::ONE), self.size - position, position)
    }

    /// Where a position lies as a copy sees it.
    pub fn seen_from(self, copy: IVec2, position: DVec2) -> DVec2 {
        self.mirror(copy, position - copy.as_dvec2() * self.size)
    }

    /// The place on the terrain that a position copies. No copy's eye is nearer to any ground.
    pub fn fold(self, position: DVec2) -> DVec2 {
        let copy = (position / self.size).floor().as_ivec2();
        self.seen_from(copy.clamp(IVec2::splat(-RINGS), IVec2::splat(RINGS)), position)
    }

    /// The box around where a copy draws an area of the terrain.
    pub fn drawn_area(self, copy: IVec2, area: Area) -> Area {
        // From the terrain's middle, in its sides.
        let [one, other] = [area.min, area.max]
            .map(|at| self.mirror(copy, at) / self.size + copy.as_dvec2() - 0.5);
        let Area { min, max } = Area::between(one, other);
        let spread = |extreme: DVec2| {
            let beyond = (extreme.abs() - 0.5).max(DVec2::ZERO).length().min(RINGS.into());
            let scale = 1.0 + self.spread * beyond * beyond;
            Area { min: min * scale, max: max * scale }
        };
        let drawn =
            spread(DVec2::ZERO.clamp(min, max)).union(spread(min.abs().max(max.abs()))).grown(BEND);
        Area { min: (drawn.min + 0.5) * self.size, max: (drawn.max + 0.5) * self.size }
    }
}
