//! The built-in people and animal, with their rigs, and the cloth that goes with them.

mod cloak;
mod deer;
mod linen;
mod person;
mod posing;
mod sculpt;

use rainshadow_core::error::{Error, Result};

use crate::model::Model;
use crate::rig::Rig;

pub(super) use cloak::cloak;
pub(super) use deer::deer;
pub(super) use linen::{flag, washing};
pub(super) use person::outfits;

pub(super) fn rigged(rig: Rig) -> Result<Model> {
    Model::from_rig(rig).map_err(|cause| Error::argument("model", cause))
}
