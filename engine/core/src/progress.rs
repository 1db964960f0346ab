//! Reports of long work.

use std::sync::Arc;

type Listener = dyn Fn(&str, f32) + Send + Sync;

#[derive(Clone, Default)]
pub struct Progress(pub Option<Arc<Listener>>);

impl Progress {
    pub fn report(&self, task: &str, fraction: f32) {
        if let Some(listener) = &self.0 {
            listener(task, fraction);
        }
    }
}
