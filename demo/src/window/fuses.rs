//! The blasts that the user has asked for. Each has a short fuse, in which its pieces are made on other
//! threads. A tick that had to wait for them would hold the world, and so the frames.

use rainshadow::World;
use rainshadow::glam::DVec3;
use rainshadow_physics::{Blast, Physics};

use crate::Result;

/// In metres.
const RADIUS: f64 = 3.0;
const FUSE_SECONDS: f64 = 0.5;

#[derive(Default)]
pub struct Fuses {
    /// Those that the physics has yet to hear of.
    lit: Vec<Blast>,
    /// With the seconds that are left.
    burning: Vec<(Blast, f64)>,
}

impl Fuses {
    pub fn light(&mut self, position: DVec3) {
        self.lit.push(Blast::new(position, RADIUS));
    }

    pub fn burn(&mut self, seconds: f64) {
        self.burning.iter_mut().for_each(|(_, left)| *left -= seconds);
    }

    pub fn set_off(&mut self, physics: &mut Physics, world: &World) -> Result<()> {
        for (blast, _) in self.burning.extract_if(.., |(_, left)| *left <= 0.0) {
            physics.blast(blast)?;
        }
        for blast in self.lit.drain(..) {
            physics.prepare_blast(world, blast)?;
            self.burning.push((blast, FUSE_SECONDS));
        }
        Ok(())
    }
}
