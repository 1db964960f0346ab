//! Following the world's files while the window is open.

use std::time::{Duration, Instant};

use rainshadow::World;

const INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Live {
    checked: Option<Instant>,
    /// What is wrong with the latest save.
    pub fault: Option<String>,
}

impl Live {
    /// Returns whether the world has changed.
    pub fn poll(&mut self, world: &mut World) -> bool {
        if self.checked.is_some_and(|checked| checked.elapsed() < INTERVAL) {
            return false;
        }
        self.checked = Some(Instant::now());
        match world.reload() {
            Ok(false) => false,
            Ok(true) => {
                log::info!("reloaded the world");
                self.fault = None;
                true
            }
            Err(error) => {
                log::error!("{error}; the last good world stays");
                self.fault = Some(error.to_string());
                false
            }
        }
    }
}
