//! Cloth. A recipe turns a plain mesh into a garment (`build`), whose coarse mesh of particles is
//! simulated for each wearer (`solve`). The particles are then the bones of an ordinary skinned
//! model, so cloth needs no shader of its own.

mod background;
mod body;
mod build;
mod frames;
mod garment;
mod recipe;
mod solve;
mod worn;

pub use garment::{Garment, WeakGarment};
pub use recipe::{GarmentMap, GarmentRecipe};
pub use solve::ClothInputs;
pub use worn::Cloth;
