//! The blasts that the user has asked for. Each waits until its pieces have been made on other threads.
//! A tick that had to wait for them would hold the world, and so the frames.

use rainshadow_physics::{Blast, Physics};
use rainshadow_world::World;
use rainshadow_world::glam::DVec3;

use crate::Result;

/// In metres.
const RADIUS: f64 = 3.0;

#[derive(Default)]
pub struct Fuses(Vec<Blast>);

impl Fuses {
    pub fn light(&mut self, position: DVec3) {
        self.0.push(Blast::new(position, RADIUS));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Sets off those that are ready.
    pub fn burn(&mut self, physics: &mut Physics, world: &World) -> Result<()> {
        for blast in std::mem::take(&mut self.0) {
            if physics.prepare_blast(world, blast)? {
                physics.blast(blast)?;
            } else {
                self.0.push(blast);
            }
        }
        Ok(())
    }
}
