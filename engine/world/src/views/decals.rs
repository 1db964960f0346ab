//! What is drawn onto the ground: decals, splines and scatter rules.

use rainshadow_core::geometry::Area;

use crate::world::World;

pub use crate::decals::{DecalDraw, DecalGeometry, DecalPlacement, SplineSample};

/// What is drawn onto the ground: decals, splines and scatter rules.
#[derive(Clone, Copy)]
pub struct DecalView<'a>(&'a World);

impl<'a> DecalView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// How many there are, loaded or not.
    pub fn count(self) -> usize {
        self.0.decal_count()
    }

    /// Hands `take` those that show in `area` at texels of `texel` metres, in the order of drawing.
    pub fn draws_in<T>(
        self,
        area: Area,
        texel: f64,
        take: impl FnOnce(Vec<DecalDraw<'_>>) -> T,
    ) -> T {
        self.0.decals_in(area, texel, take)
    }
}
