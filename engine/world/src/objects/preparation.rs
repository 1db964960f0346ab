//! Making a model's mesh levels and its hierarchy for rays, on another thread if it is large.

use std::sync::Arc;

use rainshadow_asset::model::Model;

use super::ObjectSet;
use crate::tasks::spawn_build;

/// A model of fewer triangles is prepared at once, and so shows in the next frame.
const LARGE: u64 = 10_000;

/// The large models that another thread has been given, and may not have finished.
#[derive(Default)]
pub(super) struct Preparation(Vec<Model>);

impl Preparation {
    pub fn start(&mut self, model: &Model) {
        if model.triangles() < LARGE {
            return model.prepare();
        }
        self.forget_finished();
        let is_known = self.0.iter().any(|other| Arc::ptr_eq(other.data(), model.data()));
        if !is_known && !is_finished(model) {
            self.0.push(model.clone());
            let model = model.clone();
            spawn_build(move || finish(&model));
        }
    }

    pub fn forget_finished(&mut self) {
        self.0.retain(|model| !is_finished(model));
    }
}

fn is_finished(model: &Model) -> bool {
    model.is_prepared() && model.has_collision_mesh()
}

fn finish(model: &Model) {
    model.prepare();
    model.collision_mesh();
}

impl ObjectSet {
    pub(crate) fn wait_for_models(&self) {
        self.preparation.0.iter().for_each(finish);
    }
}
