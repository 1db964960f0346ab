//! Plants, placed by rule.

mod placer;
mod queue;
mod species;

use glam::DVec2;
use rainshadow_core::error::unknown;
use rainshadow_core::geometry::Area;
use rainshadow_core::math::smoothstep;

pub use crate::plant::Plant;
pub use placer::FoliagePlacer;
pub use queue::{FoliageCell, PlacementQueue};
pub(crate) use species::{Affinity, MAX_SPECIES, dependents_first};
pub use species::{Appearance, Species};

#[derive(Default)]
pub struct SpeciesSet {
    pub species: Vec<Species>,
    /// Each species comes before those that it looks to.
    pub(crate) order: Vec<usize>,
}

impl SpeciesSet {
    pub(crate) fn find(&self, name: &str) -> Result<usize, String> {
        let names = || self.species.iter().map(|species| &*species.name);
        names()
            .position(|known| known == name)
            .ok_or_else(|| unknown("species", name, &Vec::from_iter(names())))
    }

    /// A species, and then all that it depends on, each with how far around an area it matters.
    fn margins(&self, species: usize) -> Vec<(usize, f64)> {
        self.margins_by(species, |_, _| true)
    }

    /// The same for the species that are placed over a whole area along with it.
    pub(crate) fn placed_with(&self, species: usize) -> Vec<(usize, f64)> {
        self.margins_by(species, |species, rule| {
            !species.looks_around_each(rule, &self.species[rule.species])
        })
    }

    fn margins_by(
        &self,
        species: usize,
        follows: impl Fn(&Species, &Affinity) -> bool,
    ) -> Vec<(usize, f64)> {
        let mut margins = vec![None; self.species.len()];
        margins[species] = Some(0.0);
        for index in &self.order {
            let own = &self.species[*index];
            for rule in own.near.iter().filter(|rule| follows(own, rule)) {
                let needed = margins[*index].map(|margin| margin + rule.reach() + 1e-6);
                margins[rule.species] =
                    needed.into_iter().chain(margins[rule.species]).reduce(f64::max);
            }
        }
        self.order.iter().filter_map(|index| Some((*index, margins[*index]?))).collect()
    }

    /// How far from a change in the world a species' plants may change.
    pub fn influence(&self, species: usize) -> f64 {
        let reach = |(index, margin): (usize, f64)| {
            margin
                + self.species[index]
                    .clearance
                    .max(placer::SHORE_WIDTH * f64::from(self.species[index].shore.is_some()))
        };
        self.margins(species).into_iter().map(reach).fold(0.0, f64::max)
    }

    /// The candidates that placing a square of one species has to try.
    pub fn candidates(&self, species: usize, side: f64) -> f64 {
        let tried = |(index, margin): (usize, f64)| {
            self.species[index].density * (side + 2.0 * margin).powi(2)
        };
        self.margins(species).into_iter().map(tried).sum()
    }
}

/// One dab of the brush.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stroke {
    /// `None` for all of them.
    pub species: Option<usize>,
    pub centre: DVec2,
    pub radius: f64,
    /// From −1, which erases everything, to 1, which paints the species' full density.
    pub strength: f64,
}

impl Stroke {
    pub fn area(&self) -> Area {
        Area::around(self.centre, DVec2::splat(self.radius))
    }

    /// A plant's chance after the stroke. The brush fades over the last fifth of its radius.
    fn apply(&self, chance: f32, position: DVec2) -> f32 {
        let share = smoothstep(1.0, 0.8, (position.distance(self.centre) / self.radius) as f32);
        chance + (f32::from(self.strength > 0.0) - chance) * share * self.strength.abs() as f32
    }
}
