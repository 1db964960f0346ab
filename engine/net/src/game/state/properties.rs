//! A host's own values on things.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::game::player::{Audience, PlayerId};
use crate::game::wire::encode;

/// One thing's properties as a client has them.
pub type PropertyValues = BTreeMap<String, Vec<u8>>;

/// Saves hold this, so it can never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThingProperties {
    pub owner: Option<PlayerId>,
    pub priority: f32,
    pub values: BTreeMap<String, (Audience, Vec<u8>)>,
}

impl Default for ThingProperties {
    fn default() -> Self {
        Self { owner: None, priority: 1.0, values: BTreeMap::new() }
    }
}

impl ThingProperties {
    /// As [`PropertyValues`].
    pub fn bytes_for(&self, is_owner: bool) -> Vec<u8> {
        let shown = self
            .values
            .iter()
            .filter(|(_, (audience, _))| is_owner || *audience == Audience::Everyone);
        encode(&BTreeMap::from_iter(shown.map(|(name, (_, value))| (name, value))))
    }
}
