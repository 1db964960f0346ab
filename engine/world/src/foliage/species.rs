//! A kind of plant, and the rules by which it grows.

use std::sync::Arc;

use glam::Vec3;
use rainshadow_asset::model::PlantModel;

use crate::terrain::{Patches, PlacedMask};

pub(crate) const MAX_SPECIES: usize = 256;

pub struct Species {
    pub name: Arc<str>,
    pub model: PlantModel,
    /// Plants a square metre, where every rule allows.
    pub density: f64,
    /// The least distance between two.
    pub(crate) spacing: f64,
    pub scale: [f32; 2],
    /// Degrees from upright.
    pub(crate) tilt: [f32; 2],
    /// The share of the ground's slope that it leans with.
    pub(crate) follows_slope: f32,
    pub(crate) slope: [f32; 2],
    pub(crate) altitude: [f32; 2],
    /// If there are any, it grows only where one of them shows.
    pub(crate) layers: Vec<usize>,
    /// Each weights its chance.
    pub(crate) masks: Vec<PlacedMask>,
    pub(crate) patches: Option<Patches>,
    /// Whether it grows where no brush has been.
    pub(crate) is_wild: bool,
    pub(crate) near: Vec<Affinity>,
    /// The greatest height above water.
    pub(crate) shore: Option<f64>,
    /// From roads and buildings.
    pub(crate) clearance: f64,
    pub look: Appearance,
}

impl Species {
    /// Whether its plants are so few that it is cheaper to place the `other` species of a rule around
    /// each of them than over all the ground between.
    pub(crate) fn looks_around_each(&self, rule: &Affinity, other: &Self) -> bool {
        // A search among a far denser species mostly ends long before the rule's reach.
        let most = if other.density > 1000.0 * self.density { 8.0 } else { 0.1 };
        self.density * (2.0 * rule.reach()).powi(2) * (self.near.len() as f64) < most
    }
}

/// How it is drawn.
#[derive(Clone, Copy)]
pub struct Appearance {
    /// Linear factors on the albedo.
    pub tint: Vec3,
    pub sway: f32,
    /// The share of its colour that it takes from the ground.
    pub ground_colour: f32,
    /// In metres.
    pub distance: f64,
    /// The distance beyond which there would be too many to hold.
    pub farthest: f64,
    pub casts_shadow: bool,
    /// Whether the camera sees procedural blades in place of its model.
    pub is_grass: bool,
}

/// The nearest plant of another species must stand between two distances.
#[derive(Clone, Copy)]
pub(crate) struct Affinity {
    pub species: usize,
    pub min: f64,
    pub max: Option<f64>,
}

impl Affinity {
    /// Plants farther off than this make no difference.
    pub fn reach(&self) -> f64 {
        self.max.unwrap_or(self.min)
    }
}

/// The species in an order in which each comes before those that it looks to; or a cycle among them.
pub(crate) fn dependents_first(species: &[Species]) -> Result<Vec<usize>, Vec<usize>> {
    fn visit(
        species: &[Species],
        index: usize,
        path: &mut Vec<usize>,
        order: &mut Vec<usize>,
    ) -> Result<(), Vec<usize>> {
        if let Some(start) = path.iter().position(|earlier| *earlier == index) {
            return Err([&path[start..], &[index]].concat());
        }
        if !order.contains(&index) {
            path.push(index);
            species[index]
                .near
                .iter()
                .try_for_each(|rule| visit(species, rule.species, path, order))?;
            path.pop();
            order.insert(0, index);
        }
        Ok(())
    }
    let mut order = Vec::new();
    (0..species.len()).try_for_each(|index| visit(species, index, &mut Vec::new(), &mut order))?;
    Ok(order)
}
