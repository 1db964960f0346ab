//! Data layers, which choose the content that shows.

pub(crate) const MAX_DATA_LAYERS: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DataLayer {
    pub name: String,
    pub is_on: bool,
    /// It shows only while the camera's distance from the ground is within these.
    pub distance: [f64; 2],
    /// The names of things and groups.
    pub hides: Vec<String>,
}

/// When a thing shows. Layers are given by their places in the world's list.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LayerCondition {
    /// Empty for base content.
    pub any_of: Vec<u32>,
    pub unless: Vec<u32>,
}

impl LayerCondition {
    pub fn is_always(&self) -> bool {
        self.any_of.is_empty() && self.unless.is_empty()
    }

    pub fn holds(&self, layers: &[DataLayer], distance: f64) -> bool {
        let is_active = |index: &u32| {
            let DataLayer { is_on, distance: [least, most], .. } = layers[*index as usize];
            is_on && (least..most).contains(&distance)
        };
        (self.any_of.is_empty() || self.any_of.iter().any(is_active))
            && !self.unless.iter().any(is_active)
    }
}
